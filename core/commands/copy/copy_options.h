#ifndef TENON_CORE_COMMANDS_COPY_COPY_OPTIONS_H_
#define TENON_CORE_COMMANDS_COPY_COPY_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/sql/parse/ast.h"

namespace tenon {

// What a file in the binary format starts with.
inline constexpr std::string_view kCopySignature("PGCOPY\n\xff\r\n\0", 11);

// The columns that an option names.
struct CopyColumnChoice {
  bool all = false;
  std::vector<std::string> names;

  bool given() const { return all || !names.empty(); }
};

struct CopyOptions {
  enum class Syntax : uint8_t { kText, kCsv, kBinary };
  enum class Header : uint8_t { kNone, kPresent, kMatch };
  enum class Verbosity : uint8_t { kSilent, kDefault, kVerbose };

  // Checks the options, each and together, as PostgreSQL does.
  static StatusOr<CopyOptions> Read(const ast::OptionList& list, bool is_from);

  bool is_csv() const { return syntax == Syntax::kCsv; }
  bool is_binary() const { return syntax == Syntax::kBinary; }

  Syntax syntax = Syntax::kText;
  Header header = Header::kNone;
  char delimiter = '\t';
  char quote = '"';
  char escape = '"';
  std::string null_marker = "\\N";
  std::optional<std::string> default_marker;
  CopyColumnChoice force_quote;
  CopyColumnChoice force_not_null;
  CopyColumnChoice force_null;
  bool freeze = false;
  bool skips_bad_rows = false;  // ON_ERROR ignore.
  uint64_t reject_limit = 0;    // 0 is none.
  Verbosity verbosity = Verbosity::kDefault;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COPY_COPY_OPTIONS_H_
