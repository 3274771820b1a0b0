#include "services/shell/printer.h"

#include <utf8proc.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace tenon::shell {
namespace {

constexpr size_t kMaxHeldBytes = 4 << 20;
constexpr size_t kMaxPaddedWidth = 200;
constexpr size_t kContextCharacters = 60;

bool IsNumberType(uint32_t oid) {
  constexpr uint32_t kNumberOids[] = {20, 21, 23, 26, 700, 701, 1700};
  return std::count(std::begin(kNumberOids), std::end(kNumberOids), oid) != 0;
}
bool IsBoolType(uint32_t oid) { return oid == 16; }
bool IsJsonType(uint32_t oid) { return oid == 114 || oid == 3802; }

// Removes the first character of `text` and returns its bytes. A bad byte has the code -1.
std::string_view TakeCharacter(std::string_view& text, int32_t& code) {
  const utf8proc_ssize_t length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  const std::string_view character = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(character.size());
  return character;
}

// The bytes that the first `count` characters take.
size_t BytesOf(std::string_view text, size_t count) {
  std::string_view rest = text;
  for (int32_t code = 0; count > 0 && !rest.empty(); --count) TakeCharacter(rest, code);
  return text.size() - rest.size();
}

std::string JsonString(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted += '\\';
    if (character >= 0 && character < ' ') {
      absl::StrAppendFormat(&quoted, "\\u%04x", character);
    } else {
      quoted += character;
    }
  }
  return quoted + '"';
}

std::string Caret(std::string_view sql, size_t character) {
  const size_t at = BytesOf(sql, character);
  std::string_view before = sql.substr(0, at);
  const std::string label = Cat("LINE ", std::count(before.begin(), before.end(), '\n') + 1, ": ");
  before.remove_prefix(before.rfind('\n') + 1);
  const bool is_cut = before.size() > kContextCharacters;
  if (is_cut) before.remove_prefix(before.size() - kContextCharacters);
  while (!before.empty() && (before.front() & 0xC0) == 0x80) before.remove_prefix(1);
  const std::string_view after = sql.substr(at, sql.find('\n', at) - at);
  const size_t shown = BytesOf(after, kContextCharacters);
  const std::string start = Cat(label, is_cut ? "..." : "", Printable(before));
  return Cat(start, Printable(after.substr(0, shown)), shown < after.size() ? "...\n" : "\n",
             std::string(DisplayWidth(start), ' '), "^\n");
}

}  // namespace

std::optional<OutputFormat> ParseOutputFormat(std::string_view name) {
  if (name == "table") return OutputFormat::kTable;
  if (name == "csv") return OutputFormat::kCsv;
  if (name == "json") return OutputFormat::kJson;
  return std::nullopt;
}

std::string Printable(std::string_view text) {
  std::string shown;
  for (int32_t code = 0; !text.empty();) {
    const std::string_view character = TakeCharacter(text, code);
    if (code == '\n' || code == '\t') {
      shown += code == '\n' ? "\\n" : "\\t";
    } else if (code < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC) {
      absl::StrAppendFormat(&shown, "\\x%02x", static_cast<uint8_t>(character.back()));
    } else {
      shown += character;
    }
  }
  return shown;
}

size_t DisplayWidth(std::string_view text) {
  size_t width = 0;
  for (int32_t code = 0; !text.empty(); width += code < 0 ? 1 : utf8proc_charwidth(code))
    TakeCharacter(text, code);
  return width;
}

std::string FormatReport(std::string_view severity, const Report& report, std::string_view sql) {
  std::string text = Cat(severity, severity == "ERROR" ? " " + report.sqlstate : "", ": ",
                         Printable(report.message), '\n');
  if (report.offset >= 0 && !sql.empty()) text += Caret(sql, report.offset);
  const auto add = [&](std::string_view label, const std::string& lines) {
    for (const std::string& line :
         std::vector<std::string>(absl::StrSplit(lines, '\n', absl::SkipEmpty()))) {
      Append(text, label, Printable(line), '\n');
    }
  };
  add("DETAIL: ", report.detail);
  add("HINT: ", report.hint);
  add("CONTEXT: ", report.context);
  return text;
}

void Printer::OnColumns(const std::vector<RemoteColumn>& columns) {
  columns_ = columns;
  if (format_ != OutputFormat::kCsv) return;
  TextRow names;
  for (const RemoteColumn& column : columns) names.emplace_back(column.name);
  WriteCsv(names);
}

void Printer::OnRow(TextRow row) {
  if (format_ == OutputFormat::kCsv) return WriteCsv(row);
  if (format_ == OutputFormat::kJson) return WriteJson(row);
  if (held_bytes_ > kMaxHeldBytes) WriteTable();
  ++row_count_;
  std::vector<std::string>& cells = held_rows_.emplace_back();
  for (const Cell& cell : row)
    held_bytes_ +=
        cells.emplace_back(Printable(cell.value_or("NULL"))).size() + sizeof(std::string);
}

void Printer::OnCopyData(std::string_view data) {
  copied_out_ = true;
  out_ << data;
}

void Printer::OnNotice(std::string_view severity, const Report& notice) {
  err_ << FormatReport(severity, notice);
}

void Printer::OnComplete(const std::string& tag) {
  if (format_ == OutputFormat::kTable && !columns_.empty()) {
    WriteTable();
    out_ << '(' << row_count_ << (row_count_ == 1 ? " row)\n" : " rows)\n");
  } else if (format_ == OutputFormat::kTable && !copied_out_) {
    out_ << tag << '\n';
  }
  out_.flush();
  columns_.clear();
  row_count_ = 0;
  copied_out_ = false;
}

// NULL is an empty field, and an empty string a quoted one.
void Printer::WriteCsv(const TextRow& row) {
  for (const Cell& cell : row) {
    if (&cell != row.data()) out_ << ',';
    if (!cell) continue;
    if (!cell->empty() && cell->find_first_of(",\"\r\n") == std::string::npos) {
      out_ << *cell;
    } else {
      out_ << '"' << absl::StrReplaceAll(*cell, {{"\"", "\"\""}}) << '"';
    }
  }
  out_ << '\n';
}

void Printer::WriteJson(const TextRow& row) {
  out_ << '{';
  for (size_t i = 0; i < row.size(); ++i) {
    const uint32_t type = columns_[i].type_oid;
    const Cell& cell = row[i];
    out_ << (i == 0 ? "" : ", ") << JsonString(columns_[i].name) << ": ";
    if (!cell) {
      out_ << "null";
    } else if (IsBoolType(type)) {
      out_ << (*cell == "t" ? "true" : "false");
    } else if (IsJsonType(type) ||
               (IsNumberType(type) && cell->find_first_of("NI") == std::string::npos)) {
      out_ << absl::StrReplaceAll(*cell, {{"\n", " "}, {"\r", " "}});
    } else {
      out_ << JsonString(*cell);
    }
  }
  out_ << "}\n";
}

void Printer::WriteTable() {
  std::vector<std::string> names;
  std::vector<size_t> widths;
  for (const RemoteColumn& column : columns_)
    widths.push_back(DisplayWidth(names.emplace_back(Printable(column.name))));
  for (const std::vector<std::string>& cells : held_rows_) {
    for (size_t i = 0; i < widths.size(); ++i)
      widths[i] = std::max(widths[i], std::min(DisplayWidth(cells[i]), kMaxPaddedWidth));
  }
  const auto write_line = [&](const std::vector<std::string>& cells) {
    for (size_t i = 0; i < widths.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], DisplayWidth(cells[i])), ' ');
      out_ << (i == 0 ? " " : " | ");
      if (IsNumberType(columns_[i].type_oid)) {
        out_ << padding << cells[i];
      } else {
        out_ << cells[i] << (i + 1 < widths.size() ? padding : "");
      }
    }
    out_ << '\n';
  };
  write_line(names);
  for (size_t i = 0; i < widths.size(); ++i)
    out_ << (i == 0 ? "" : "+") << std::string(widths[i] + 2, '-');
  out_ << '\n';
  for (const std::vector<std::string>& cells : std::exchange(held_rows_, {})) write_line(cells);
  held_bytes_ = 0;
}

}  // namespace tenon::shell
