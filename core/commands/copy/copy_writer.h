// Joins fields into COPY output. It knows nothing of types.
#ifndef TENON_CORE_COMMANDS_COPY_COPY_WRITER_H_
#define TENON_CORE_COMMANDS_COPY_COPY_WRITER_H_

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value.h"
#include "core/commands/copy/copy_options.h"

namespace tenon {

// What it returns lasts until the next call.
class CopyWriter {
 public:
  // `options` must outlive it. `force_quote` has an entry for each column.
  CopyWriter(const CopyOptions& options, std::vector<bool> force_quote);

  // These two are empty where the format has none.
  std::string_view Header(std::span<const std::string> names);
  std::string_view Trailer() const { return options_.is_binary() ? "\xff\xff" : ""; }

  // The columns hold text, or for the binary format each type's binary form.
  std::string_view Row(Columns columns, uint32_t row);

 private:
  void AddText(std::string_view text, bool force_quote);
  void AddBinaryRow(Columns columns, uint32_t row);

  const CopyOptions& options_;
  const std::vector<bool> force_quote_;
  // For each byte, 0 if it is ordinary. Otherwise in text what follows its backslash.
  std::array<char, 256> special_{};
  std::string line_;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COPY_COPY_WRITER_H_
