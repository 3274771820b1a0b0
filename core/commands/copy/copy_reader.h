// Splits COPY input into rows and fields. It knows nothing of types.
#ifndef TENON_CORE_COMMANDS_COPY_COPY_READER_H_
#define TENON_CORE_COMMANDS_COPY_COPY_READER_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/commands/copy/copy_options.h"

namespace tenon {

// The next piece of input, cut anywhere and valid until the next call; nullopt at the end.
using CopySource = std::function<StatusOr<std::optional<std::string_view>>()>;

struct CopyField {
  enum class Kind : uint8_t { kValue, kNull, kDefault };

  std::string_view text;
  Kind kind = Kind::kValue;
};

class CopyReader {
 public:
  // `options` must outlive it. A row may have no more than `column_count` fields.
  CopyReader(const CopyOptions& options, size_t column_count, CopySource source)
      : options_(options), column_count_(column_count), source_(std::move(source)) {}

  // Reads a row, whose text goes into `memory` and is valid unless the format is binary. Returns
  // false at the end, by when the source has ended too.
  StatusOr<bool> Next(Arena& memory, std::vector<CopyField>& fields);

  // Of the row last read or failed, from 1.
  uint64_t line() const { return line_; }

 private:
  enum class LineEnd : uint8_t { kUnknown, kNewline, kReturn, kReturnNewline };

  std::string_view pending() const { return std::string_view(buffer_).substr(start_); }
  // False if the source ends before that many bytes are pending.
  StatusOr<bool> Need(size_t size);
  Status DiscardRest();

  // A plain line is all in the buffer, is not too wide, and has no quote or backslash. This gives
  // its length and sets `field_ends_`; or 0 for any other line.
  size_t FindPlainLine(bool& is_ascii);
  void SplitPlain(const char* line, std::vector<CopyField>& fields) const;

  // Nullopt at the end.
  StatusOr<std::optional<std::string_view>> NextLine();
  StatusOr<size_t> ScanToLineEnd();
  StatusOr<size_t> CheckLineEnd(size_t position);

  CopyField::Kind KindOf(std::string_view raw) const;
  Status AddField(std::string_view raw, std::string_view text,
                  std::vector<CopyField>& fields) const;
  Status SplitText(std::string_view line, char* out, std::vector<CopyField>& fields) const;
  Status SplitCsv(std::string_view line, char* out, std::vector<CopyField>& fields) const;

  Status ReadBinaryHeader();
  StatusOr<bool> NextBinary(Arena& memory, std::vector<CopyField>& fields);
  StatusOr<std::string_view> TakeBytes(size_t size);

  const CopyOptions& options_;
  const size_t column_count_;
  const CopySource source_;
  std::string buffer_;
  size_t start_ = 0;
  std::vector<size_t> field_ends_;
  bool source_ended_ = false;
  LineEnd line_end_ = LineEnd::kUnknown;
  uint64_t line_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_COPY_COPY_READER_H_
