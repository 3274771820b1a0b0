#include "core/commands/copy/copy_reader.h"

#include <emmintrin.h>

#include <bit>
#include <charconv>

#include "core/base/utf8.h"

namespace tenon {
namespace {

constexpr size_t kMaxRowBytes = kMaxValueBytes;
constexpr size_t kNotFound = std::string_view::npos;

template <typename... Pieces>
SqlError BadFormat(const Pieces&... message) {
  return SqlError(sqlstate::kBadCopyFileFormat, message...);
}

SqlError RowTooLong() {
  return SqlError(sqlstate::kProgramLimitExceeded, "COPY row is longer than ", kMaxRowBytes,
                  " bytes");
}

int32_t BigEndian32(std::string_view bytes) {
  return static_cast<int32_t>(__builtin_bswap32(Load<uint32_t>(bytes.data())));
}

// Decodes what follows a backslash, and moves `at` past it.
char Unescape(std::string_view line, size_t& at) {
  const char letter = line[at];
  const bool is_hex = letter == 'x';
  const std::string_view digits = is_hex ? line.substr(at + 1, 2) : line.substr(at, 3);
  unsigned code = 0;
  const auto parsed =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (parsed.ec == std::errc()) {
    at = parsed.ptr - line.data();
    return static_cast<char>(code);
  }
  ++at;
  const size_t known = std::string_view("bfnrtv").find(letter);
  return known == kNotFound ? letter : "\b\f\n\r\t\v"[known];
}

}  // namespace

StatusOr<bool> CopyReader::Need(size_t size) {
  while (buffer_.size() - start_ < size) {
    if (source_ended_) return false;
    if (size > kMaxRowBytes) return RowTooLong();
    ASSIGN_OR_RETURN(const std::optional<std::string_view> piece, source_());
    source_ended_ = !piece;
    buffer_.erase(0, std::exchange(start_, 0));
    buffer_.append(piece.value_or(""));
  }
  return true;
}

Status CopyReader::DiscardRest() {
  for (start_ = buffer_.size(); !source_ended_; start_ = buffer_.size())
    RETURN_IF_ERROR(Need(1).status());
  return OkStatus();
}

StatusOr<bool> CopyReader::Next(Arena& memory, std::vector<CopyField>& fields) {
  fields.clear();
  ++line_;
  if (options_.is_binary()) return NextBinary(memory, fields);
  bool is_ascii = true;
  if (const size_t length = FindPlainLine(is_ascii); length != 0) {
    const std::string_view line = memory.Copy(pending().substr(0, length));
    start_ += length + (line_end_ == LineEnd::kReturnNewline ? 2 : 1);
    if (!is_ascii) RETURN_IF_ERROR(CheckText(line));
    SplitPlain(line.data(), fields);
    return true;
  }
  ASSIGN_OR_RETURN(const std::optional<std::string_view> line, NextLine());
  if (!line) return false;
  if (!options_.is_csv() && *line == "\\.") {
    RETURN_IF_ERROR(DiscardRest());
    return false;
  }
  RETURN_IF_ERROR(CheckText(*line));
  if (column_count_ == 0 && line->empty()) return true;
  char* out = memory.Allocate(line->size());
  RETURN_IF_ERROR(options_.is_csv() ? SplitCsv(*line, out, fields) : SplitText(*line, out, fields));
  return true;
}

size_t CopyReader::FindPlainLine(bool& is_ascii) {
  if (line_end_ != LineEnd::kNewline && line_end_ != LineEnd::kReturnNewline) return 0;
  const std::string_view rest = pending();
  const char special = options_.is_csv() ? options_.quote : '\\';
  field_ends_.clear();
  for (size_t at = 0; at + sizeof(__m128i) < rest.size(); at += sizeof(__m128i)) {
    const __m128i bytes = Load<__m128i>(rest.data() + at);
    const auto bits_of = [bytes](char wanted) -> uint32_t {
      return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted)));
    };
    const uint32_t stops = bits_of('\n') | bits_of('\r') | bits_of(special) | bits_of('\0');
    const uint32_t before_stop = (stops & -stops) - 1;
    is_ascii = is_ascii && (_mm_movemask_epi8(bytes) & before_stop) == 0;
    for (uint32_t ends = bits_of(options_.delimiter) & before_stop; ends != 0; ends &= ends - 1)
      field_ends_.push_back(at + std::countr_zero(ends));
    if (field_ends_.size() >= column_count_) return 0;
    if (stops == 0) continue;
    const size_t length = at + std::countr_zero(stops);
    field_ends_.push_back(length);
    const bool is_line_end = line_end_ == LineEnd::kNewline
                                 ? rest[length] == '\n'
                                 : rest[length] == '\r' && rest[length + 1] == '\n';
    return is_line_end ? length : 0;
  }
  return 0;
}

void CopyReader::SplitPlain(const char* line, std::vector<CopyField>& fields) const {
  fields.resize(field_ends_.size());
  size_t start = 0;
  for (size_t i = 0; i < field_ends_.size(); ++i) {
    const std::string_view text(line + start, field_ends_[i] - start);
    fields[i].text = text;
    fields[i].kind = KindOf(text);
    start = field_ends_[i] + 1;
  }
}

StatusOr<std::optional<std::string_view>> CopyReader::NextLine() {
  ASSIGN_OR_RETURN(const size_t length, ScanToLineEnd());
  if (pending().empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const size_t end_length, CheckLineEnd(length));
  const std::string_view line = pending().substr(0, length);
  start_ += length + end_length;
  return line;
}

// Returns the position in pending() of the first line break that is not data, or else its size.
StatusOr<size_t> CopyReader::ScanToLineEnd() {
  const bool is_csv = options_.is_csv();
  bool quoted = false;
  bool escaped = false;
  for (size_t at = 0;;) {
    ASSIGN_OR_RETURN(const bool more, Need(at + 1));
    if (!more) return at;
    for (const std::string_view rest = pending(); at < rest.size(); ++at) {
      const char character = rest[at];
      if (std::exchange(escaped, false)) continue;
      if (!is_csv) {
        escaped = character == '\\';
      } else if (character == options_.quote) {
        quoted = !quoted;
      } else {
        escaped = quoted && character == options_.escape;
      }
      if (!quoted && (character == '\n' || character == '\r')) return at;
    }
  }
}

// Returns the length of the line break at `position`, which must be like the first one.
StatusOr<size_t> CopyReader::CheckLineEnd(size_t position) {
  if (position == pending().size()) return 0;
  LineEnd found = pending()[position] == '\n' ? LineEnd::kNewline : LineEnd::kReturn;
  if (found == LineEnd::kReturn && line_end_ != LineEnd::kReturn) {
    ASSIGN_OR_RETURN(const bool more, Need(position + 2));
    if (more && pending()[position + 1] == '\n') found = LineEnd::kReturnNewline;
  }
  if (line_end_ == LineEnd::kUnknown) line_end_ = found;
  if (found == line_end_) return found == LineEnd::kReturnNewline ? 2 : 1;
  const bool is_newline = found == LineEnd::kNewline;
  const std::string_view name = is_newline ? "newline" : "carriage return";
  if (options_.is_csv()) {
    return BadFormat("unquoted ", name, " found in data")
        .Hint("Use quoted CSV field to represent ", name, ".");
  }
  return BadFormat("literal ", name, " found in data")
      .Hint("Use \"\\", is_newline ? 'n' : 'r', "\" to represent ", name, ".");
}

// The markers are matched against the field as it was written.
inline CopyField::Kind CopyReader::KindOf(std::string_view raw) const {
  if (raw == options_.null_marker) return CopyField::Kind::kNull;
  return options_.default_marker == raw ? CopyField::Kind::kDefault : CopyField::Kind::kValue;
}

Status CopyReader::AddField(std::string_view raw, std::string_view text,
                            std::vector<CopyField>& fields) const {
  if (fields.size() == column_count_) [[unlikely]]
    return BadFormat("extra data after last expected column");
  CopyField& field = fields.emplace_back();
  field.text = text;
  field.kind = KindOf(raw);
  return OkStatus();
}

Status CopyReader::SplitText(std::string_view line, char* out,
                             std::vector<CopyField>& fields) const {
  for (size_t at = 0; at <= line.size(); ++at) {
    const size_t raw_start = at;
    const char* start = out;
    bool has_escapes = false;
    while (at < line.size() && line[at] != options_.delimiter) {
      const char character = line[at++];
      if (character != '\\') {
        *out++ = character;
      } else if (at < line.size()) {
        if (line[at] == '.') return BadFormat("end-of-copy marker is not alone on its line");
        *out++ = Unescape(line, at);
        has_escapes = true;
      }
    }
    RETURN_IF_ERROR(AddField(line.substr(raw_start, at - raw_start),
                             {start, static_cast<size_t>(out - start)}, fields));
    if (has_escapes && fields.back().kind == CopyField::Kind::kValue)
      RETURN_IF_ERROR(CheckText(fields.back().text));
  }
  return OkStatus();
}

Status CopyReader::SplitCsv(std::string_view line, char* out,
                            std::vector<CopyField>& fields) const {
  for (size_t at = 0; at <= line.size(); ++at) {
    const size_t raw_start = at;
    const char* start = out;
    bool quoted = false;
    while (at < line.size() && (quoted || line[at] != options_.delimiter)) {
      const char character = line[at++];
      if (quoted && character == options_.escape && at < line.size() &&
          (line[at] == options_.quote || line[at] == options_.escape)) {
        *out++ = line[at++];
      } else if (character == options_.quote) {
        quoted = !quoted;
      } else {
        *out++ = character;
      }
    }
    if (quoted) return BadFormat("unterminated CSV quoted field");
    RETURN_IF_ERROR(AddField(line.substr(raw_start, at - raw_start),
                             {start, static_cast<size_t>(out - start)}, fields));
  }
  return OkStatus();
}

StatusOr<std::string_view> CopyReader::TakeBytes(size_t size) {
  ASSIGN_OR_RETURN(const bool available, Need(size));
  if (!available) return BadFormat("unexpected EOF in COPY data");
  const std::string_view bytes = pending().substr(0, size);
  start_ += size;
  return bytes;
}

Status CopyReader::ReadBinaryHeader() {
  RETURN_IF_ERROR(Need(kCopySignature.size()).status());
  if (!pending().starts_with(kCopySignature))
    return BadFormat("COPY file signature not recognized");
  start_ += kCopySignature.size();
  ASSIGN_OR_RETURN(const std::string_view header, TakeBytes(8));
  if (BigEndian32(header) >> 16 != 0)
    return BadFormat("unrecognized critical flags in COPY file header");
  const int32_t extension_bytes = BigEndian32(header.substr(4));
  if (extension_bytes < 0) return BadFormat("invalid COPY file header (wrong length)");
  return TakeBytes(extension_bytes).status();
}

StatusOr<bool> CopyReader::NextBinary(Arena& memory, std::vector<CopyField>& fields) {
  if (line_ == 1) RETURN_IF_ERROR(ReadBinaryHeader());
  ASSIGN_OR_RETURN(const bool has_row, Need(1));
  if (!has_row) return false;
  ASSIGN_OR_RETURN(const std::string_view count_bytes, TakeBytes(2));
  const auto count = static_cast<int16_t>(__builtin_bswap16(Load<uint16_t>(count_bytes.data())));
  if (count == -1) {
    ASSIGN_OR_RETURN(const bool has_more, Need(1));
    if (has_more) return BadFormat("received copy data after EOF marker");
    return false;
  }
  if (static_cast<size_t>(count) != column_count_)
    return BadFormat("row field count is ", count, ", expected ", column_count_);
  size_t row_bytes = 0;
  while (fields.size() < column_count_) {
    ASSIGN_OR_RETURN(const std::string_view size_bytes, TakeBytes(4));
    const int32_t size = BigEndian32(size_bytes);
    if (size == -1) {
      fields.push_back({{}, CopyField::Kind::kNull});
      continue;
    }
    if (size < 0) return BadFormat("invalid field size");
    row_bytes += size;
    if (row_bytes > kMaxRowBytes) return RowTooLong();
    ASSIGN_OR_RETURN(const std::string_view bytes, TakeBytes(size));
    fields.push_back({memory.Copy(bytes)});
  }
  return true;
}

}  // namespace tenon
