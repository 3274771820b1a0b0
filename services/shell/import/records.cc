#include "services/shell/import/records.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

namespace tenon::shell {
namespace {

constexpr int kEnd = TextSource::kEnd;
constexpr size_t kMaxFields = 1600;

Status TooLong(int64_t line) {
  return BadFile(line, "what starts here is longer than 16 MiB")
      .Hint("Is a closing quote missing?");
}

// After the opening quote.
Status ReadQuoted(TextSource& text, size_t room, std::string& field) {
  const int64_t line = text.line();
  for (int byte = text.Take(); byte != '"' || text.Skip('"'); byte = text.Take()) {
    if (byte == kEnd) {
      RETURN_IF_ERROR(text.status());
      return BadFile(line, "a quote is never closed")
          .Hint("If quotes are ordinary text, use --quotes=false.");
    }
    field += static_cast<char>(byte);
    field += text.TakeRun('"');
    if (field.size() > room) return TooLong(line);
  }
  return absl::OkStatus();
}

Status ReadFields(TextSource& text, Dialect dialect, Record& record) {
  const int delimiter = static_cast<unsigned char>(dialect.delimiter);
  const auto ends_field = [&](int byte) {
    return byte == delimiter || byte == '\n' || byte == kEnd;
  };
  record.line = text.line();
  record.fields.clear();
  size_t room = kMaxRecordBytes;
  do {
    if (record.fields.size() == kMaxFields)
      return BadFile(record.line, "there are more than 1600 fields");
    std::string field;
    while (delimiter != ' ' && text.Skip(' ') && field.size() < room) field += ' ';
    const bool quoted = dialect.quotes && text.Skip('"');
    if (quoted || dialect.skips_spaces) field.clear();
    if (quoted) {
      RETURN_IF_ERROR(ReadQuoted(text, room, field));
      while (delimiter != ' ' && text.Skip(' ')) {
      }
      if (!ends_field(text.Peek())) {
        return BadFile(text.line(), "text follows the closing quote of column ",
                       record.fields.size() + 1)
            .Hint("If quotes are ordinary text, use --quotes=false.");
      }
    }
    while (!ends_field(text.Peek())) {
      field += text.TakeRun(dialect.delimiter);
      if (field.size() > room) return TooLong(record.line);
    }
    room -= field.size();
    record.fields.emplace_back(quoted || !field.empty() ? std::optional(std::move(field))
                                                        : std::nullopt);
  } while (text.Take() == delimiter);
  return text.status();
}

bool IsSpace(int byte) { return byte == ' ' || byte == '\t' || byte == '\n'; }

}  // namespace

StatusOr<bool> ReadRow(TextSource& text, Dialect dialect, Record& record) {
  while (text.Peek() != kEnd) {
    RETURN_IF_ERROR(ReadFields(text, dialect, record));
    for (const std::optional<std::string>& field : record.fields) {
      if (field && field->find_first_not_of(" \t") != std::string::npos) return true;
    }
  }
  RETURN_IF_ERROR(text.status());
  return false;
}

void DocumentReader::SkipSpace() {
  while (IsSpace(text_.Peek())) text_.Take();
}

StatusOr<bool> DocumentReader::Advance() {
  SkipSpace();
  const bool first = state_ == State::kStart;
  if (first)
    state_ = layout_ == Layout::kValues && text_.Skip('[') ? State::kInArray : State::kSequence;
  if (state_ != State::kInArray) return text_.Peek() != kEnd;
  SkipSpace();
  if (text_.Skip(']')) {
    SkipSpace();
    state_ = State::kSequence;
    if (text_.Peek() == kEnd) return false;
    return BadFile(text_.line(), "text follows the array")
        .Hint("If each line is a document, use --input=jsonl.");
  }
  if (!first && !text_.Skip(',')) {
    RETURN_IF_ERROR(text_.status());
    return BadFile(text_.line(), R"(expected "," or "]")");
  }
  SkipSpace();
  return true;
}

Status DocumentReader::TakeValue(std::string& out) {
  const int64_t line = text_.line();
  int depth = 0;
  bool in_string = false;
  bool escaped = false;
  for (int byte = text_.Peek(); byte != kEnd; byte = text_.Peek()) {
    const bool outside = !in_string && depth == 0 && (IsSpace(byte) || byte == ',' || byte == ']');
    if (layout_ == Layout::kLines ? byte == '\n' : outside) break;
    if (out.size() == kMaxRecordBytes) return TooLong(line);
    out += static_cast<char>(text_.Take());
    if (!in_string) depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    in_string = in_string != (byte == '"' && !escaped);
    escaped = in_string && byte == '\\' && !escaped;
  }
  RETURN_IF_ERROR(text_.status());
  return out.empty() ? BadFile(line, "expected a JSON value") : absl::OkStatus();
}

StatusOr<bool> DocumentReader::Read(Record& record) {
  ASSIGN_OR_RETURN(const bool found, Advance());
  RETURN_IF_ERROR(text_.status());
  record.line = text_.line();
  record.fields.resize(1);
  if (found) RETURN_IF_ERROR(TakeValue(record.fields[0].emplace()));
  return found;
}

}  // namespace tenon::shell
