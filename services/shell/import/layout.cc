#include "services/shell/import/layout.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "services/shell/import/values.h"

namespace tenon::shell {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kSampleBytes = size_t{1} << 20;
constexpr size_t kMaxNameBytes = 63;

// The first rows, as one delimiter splits them.
struct Sample {
  char delimiter;
  std::vector<Record> rows;
  Status status;
  size_t header = 0;   // Index into `rows`.
  size_t width = 0;    // The most common number of fields.
  size_t misfits = 0;  // Rows after the header that have another number.

  // Lower is more likely.
  auto rank() const { return std::tuple(width <= 1, !status.ok(), misfits, header); }
};

size_t CountFilled(const Record& row) {
  return std::count_if(row.fields.begin(), row.fields.end(),
                       [](const auto& field) { return field && !field->empty(); });
}

Sample TakeSample(std::istream& file, const std::string& encoding, Dialect dialect,
                  int64_t header_line) {
  Sample sample{dialect.delimiter};
  TextSource text(file, encoding);
  while (text.line() < header_line && text.Take() != TextSource::kEnd) {
  }
  const int64_t start = text.bytes_read();
  std::map<size_t, size_t> counts;
  for (Record row; sample.rows.size() < kSampleRows &&
                   (sample.rows.size() < 2 ||
                    text.bytes_read() - start < static_cast<int64_t>(kSampleBytes));) {
    const StatusOr<bool> found = ReadRow(text, dialect, row);
    sample.status = found.status();
    if (!found.value_or(false)) break;
    if (++counts[row.fields.size()] >= counts[sample.width]) sample.width = row.fields.size();
    sample.rows.push_back(std::move(row));
  }
  // A title fills few fields, and is either short of fields or fills only the first.
  const auto is_title = [&](const Record& row) {
    const size_t filled = CountFilled(row);
    return sample.width > 1 && (row.fields.size() == sample.width ? filled == 1 && row.fields[0]
                                                                  : filled <= sample.width / 2);
  };
  while (header_line < 0 && sample.header + 1 < sample.rows.size() &&
         is_title(sample.rows[sample.header]))
    ++sample.header;
  for (size_t i = sample.header; i < sample.rows.size(); ++i)
    sample.misfits += sample.rows[i].fields.size() != sample.width ? 1 : 0;
  return sample;
}

StatusOr<Sample> BestSample(std::istream& file, const std::string& encoding,
                            const ImportOptions& options) {
  const std::string delimiters = options.delimiter == "tab"   ? "\t"
                                 : !options.delimiter.empty() ? options.delimiter
                                 : options.input == "tsv"     ? "\t"
                                                              : ",;\t|";
  Sample best = TakeSample(file, encoding, {delimiters[0], options.quotes}, options.header_line);
  char rival = 0;
  for (const char delimiter : delimiters.substr(1)) {
    Sample sample = TakeSample(file, encoding, {delimiter, options.quotes}, options.header_line);
    if (sample.rank() == best.rank() && best.width > 1) rival = delimiter;
    if (sample.rank() < best.rank()) {
      best = std::move(sample);
      rival = 0;
    }
  }
  RETURN_IF_ERROR(best.status);
  if (best.rows.empty()) return SqlError(sqlstate::kBadCopyFileFormat, "the file has no rows");
  if (rival != 0) {
    return BadFile(best.rows[best.header].line, "both '", best.delimiter, "' and '", rival,
                   "' could be the delimiter")
        .Hint("Choose with --delimiter.");
  }
  return best;
}

bool IsBlank(const std::optional<std::string>& field) { return !field || Trim(*field).empty(); }

bool HoldsValue(const std::optional<std::string>& field) { return field && LooksLikeValue(*field); }

Status DoubtfulRow(const Record& row, std::string_view kind) {
  return BadFile(row.line, "this looks like a row of ", kind)
      .Hint("Leave it out with --skip_lines=", row.line, ", or keep it with --skip_lines=none.");
}

// Group names above the real ones leave gaps, where the row below has a word in each field.
Status CheckSingleHeader(const Record& header, const Record& below) {
  const auto& fields = below.fields;
  if (CountFilled(header) + 2 > header.fields.size() ||
      std::any_of(fields.begin(), fields.end(), IsBlank) ||
      std::any_of(fields.begin(), fields.end(), HoldsValue)) {
    return absl::OkStatus();
  }
  return BadFile(header.line, "either this or line ", below.line, " could be the header")
      .Hint("Choose with --header_line.");
}

// Units are words that stand only above numbers and dates.
Status CheckNoUnits(std::span<const Record> rows) {
  if (rows.size() < 2) return absl::OkStatus();
  const Record& first = rows.front();
  for (size_t i = 0; i < first.fields.size(); ++i) {
    if (IsBlank(first.fields[i])) continue;
    const auto has_value = [&](const Record& row) {
      return i < row.fields.size() && HoldsValue(row.fields[i]);
    };
    if (has_value(first) || !std::all_of(rows.begin() + 1, rows.end(), has_value))
      return absl::OkStatus();
  }
  return first.fields.size() > 1 ? DoubtfulRow(first, "units") : absl::OkStatus();
}

}  // namespace

StatusOr<std::set<int64_t>> ParseLineList(const std::string& list) {
  std::set<int64_t> lines;
  if (list.empty() || list == "none") return lines;
  for (const absl::string_view item : absl::StrSplit(list, ',')) {
    int64_t line = 0;
    if (!absl::SimpleAtoi(item, &line) || line < 1)
      return SqlError(sqlstate::kInvalidParameterValue, "--skip_lines is line numbers, or none");
    lines.insert(line);
  }
  return lines;
}

Status CheckNoTotals(const Record& last_row) {
  const auto& fields = last_row.fields;
  const auto label = std::find_if_not(fields.begin(), fields.end(), IsBlank);
  if (label == fields.end()) return absl::OkStatus();
  const std::string word = SimplifyName(label->value_or(""));
  const bool sums = word == "total" || word == "totals" || word == "grand_total" || word == "sum";
  return sums && std::any_of(label, fields.end(), HoldsValue) ? DoubtfulRow(last_row, "totals")
                                                              : absl::OkStatus();
}

std::string SimplifyName(std::string_view name) {
  std::string simple;
  bool gap = false;
  for (const char c : name) {
    const bool kept = absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c);
    if (kept) Append(simple, gap && !simple.empty() ? "_" : "", absl::ascii_tolower(c));
    gap = !kept;
  }
  size_t size = std::min(simple.size(), kMaxNameBytes);
  while (size < simple.size() && size > 0 && (simple[size] & 0xc0) == 0x80) --size;
  return simple.substr(0, size);
}

StatusOr<Layout> FindLayout(std::istream& file, const std::string& encoding,
                            const ImportOptions& options) {
  ASSIGN_OR_RETURN(const Sample sample, BestSample(file, encoding, options));
  const Record& header = sample.rows[sample.header];
  const bool has_header = options.header_line != 0;
  Layout layout{{sample.delimiter, options.quotes}, has_header ? header.line : 0};
  ASSIGN_OR_RETURN(layout.skipped_lines, ParseLineList(options.skip_lines));
  const std::span<const Record> rows = std::span(sample.rows).subspan(sample.header + 1);
  if (options.header_line < 0 && !rows.empty())
    RETURN_IF_ERROR(CheckSingleHeader(header, rows.front()));
  if (has_header && options.skip_lines.empty() && options.null.empty())
    RETURN_IF_ERROR(CheckNoUnits(rows));
  std::span<const std::optional<std::string>> fields = header.fields;
  const auto ends_blank = [](const Record& row) { return IsBlank(row.fields.back()); };
  layout.ends_with_delimiter =
      has_header && ends_blank(header) && std::all_of(rows.begin(), rows.end(), ends_blank);
  if (layout.ends_with_delimiter) fields = fields.first(fields.size() - 1);
  layout.dialect.skips_spaces =
      fields.size() > 1 && std::all_of(fields.begin() + 1, fields.end(), [](const auto& field) {
        return field && field->starts_with(' ');
      });
  for (const std::optional<std::string>& field : fields) {
    const size_t number = layout.names.size() + 1;
    const std::string text = has_header ? field.value_or("") : "";
    if (options.header_line < 0 && LooksLikeValue(text)) {
      return BadFile(header.line, "the name of column ", number, ", ", Quoted(text),
                     ", looks like a value")
          .Hint(
              "Give the header's line with --header_line, or 0 if there is none; or the "
              "--delimiter.");
    }
    std::string name = SimplifyName(text);
    if (name.empty()) name = Cat("column", number);
    if (std::find(layout.names.begin(), layout.names.end(), name) != layout.names.end()) {
      return BadFile(header.line, "column ", number, " repeats the name ", Quoted(name));
    }
    layout.names.push_back(std::move(name));
  }
  return layout;
}

}  // namespace tenon::shell
