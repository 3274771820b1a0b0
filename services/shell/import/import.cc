#include "services/shell/import/import.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "services/shell/import/columns.h"
#include "services/shell/import/layout.h"

namespace tenon::shell {
namespace {

constexpr size_t kPieceBytes = size_t{512} << 10;
constexpr uint32_t kJsonOid = 114;
constexpr uint32_t kJsonbOid = 3802;

std::string SqlName(std::string_view name) {
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

// In COPY's text format.
void AppendField(std::string& out, std::optional<std::string_view> field) {
  const auto is_special = [](char c) { return c == '\\' || c == '\n' || c == '\t'; };
  const std::string_view text = field.value_or("\\N");
  if (!field || std::none_of(text.begin(), text.end(), is_special)) return Append(out, text);
  for (const char c : text) {
    if (is_special(c)) out += '\\';
    out += c == '\n' ? 'n' : c == '\t' ? 't' : c;
  }
}

// One pass over the file's data.
class Pass {
 public:
  Pass(std::istream& file, const ImportOptions& options, const std::optional<Layout>& layout)
      : text_(file, options.encoding),
        layout_(layout),
        null_(options.null),
        documents_(text_, options.input == "jsonl" ? DocumentReader::Layout::kLines
                                                   : DocumentReader::Layout::kValues) {}

  StatusOr<bool> Next() {
    if (!layout_) return documents_.Read(record_);
    while (text_.line() < layout_->header_line && text_.Take() != TextSource::kEnd) {
    }
    do {
      ASSIGN_OR_RETURN(const bool found, ReadRow(text_, layout_->dialect, record_));
      if (!found) return false;
    } while (record_.line <= layout_->header_line || layout_->skipped_lines.contains(record_.line));
    auto& fields = record_.fields;
    if (layout_->ends_with_delimiter && fields.size() == layout_->names.size() + 1 &&
        Trim(fields.back().value_or("")).empty()) {
      fields.pop_back();
    }
    if (fields.size() != layout_->names.size()) {
      return BadFile(record_.line, "there are ", fields.size(), " fields, not ",
                     layout_->names.size())
          .Hint("If the line holds no data, leave it out with --skip_lines.");
    }
    if (!null_.empty()) std::replace(fields.begin(), fields.end(), Cell(null_), Cell());
    return true;
  }

  const Record& record() const { return record_; }
  int64_t bytes_read() const { return text_.bytes_read(); }

 private:
  TextSource text_;
  const std::optional<Layout>& layout_;
  const std::string& null_;
  DocumentReader documents_;
  Record record_;
};

class Importer : Receiver {
 public:
  Importer(Remote& remote, std::istream& file, ImportOptions options,
           const ImportProgress& progress)
      : remote_(remote), file_(file), options_(std::move(options)), progress_(progress) {}

  StatusOr<std::string> Run() {
    RETURN_IF_ERROR(ExamineFile());
    RETURN_IF_ERROR(FindTable());
    RETURN_IF_ERROR(layout_ ? PlanColumns() : PlanDocumentColumn());
    RETURN_IF_ERROR(remote_.Query("BEGIN").status());
    if (const Status status = Load(); !status.ok()) {
      remote_.Query("ROLLBACK").IgnoreError();  // A lost connection has rolled back too.
      return status;
    }
    RETURN_IF_ERROR(remote_.Query("COMMIT").status());
    std::string summary = Cat("Imported ", rows_, rows_ == 1 ? " row into " : " rows into ",
                              exists_ ? "" : "the new table ", table_);
    if (options_.encoding != "UTF-8") Append(summary, ", read as ", options_.encoding);
    if (layout_ && layout_->header_line > 1)
      Append(summary, ", with the header on line ", layout_->header_line);
    summary += '.';
    for (const ColumnReader& column : columns_) {
      if (const std::string remark = column.Remark(); !remark.empty()) Append(summary, ' ', remark);
    }
    return summary;
  }

 private:
  Status ExamineFile() {
    size_ = std::max<int64_t>(file_.seekg(0, std::ios::end).tellg(), 1);
    if (options_.encoding.empty()) {
      ASSIGN_OR_RETURN(options_.encoding, DetectEncoding(file_));
    }
    if (options_.input.empty()) {
      const std::string extension =
          absl::AsciiStrToLower(std::filesystem::path(options_.path).extension().string());
      options_.input = extension == ".jsonl" || extension == ".ndjson" ? "jsonl"
                       : extension == ".json"                          ? "json"
                       : extension == ".tsv"                           ? "tsv"
                                                                       : "csv";
    }
    if (options_.input.starts_with("json")) {
      if (!options_.skip_lines.empty() || !options_.null.empty())
        return SqlError(sqlstate::kInvalidParameterValue,
                        "--skip_lines and --null are not for JSON files");
      TextSource text(file_, options_.encoding);
      if (text.Peek() != TextSource::kEnd || !text.status().ok()) return text.status();
      return SqlError(sqlstate::kBadCopyFileFormat, "the file is empty");
    }
    if (!options_.column.empty())
      return SqlError(sqlstate::kInvalidParameterValue, "--column is only for JSON files");
    ASSIGN_OR_RETURN(layout_, FindLayout(file_, options_.encoding, options_));
    return absl::OkStatus();
  }

  Status FindTable() {
    const std::string_view name = options_.table;
    const size_t dot = name.find('.');
    if (name.empty()) {
      table_ = SqlName(SimplifyName(std::filesystem::path(options_.path).stem().string()));
    } else {
      table_ = dot == std::string_view::npos
                   ? SqlName(name)
                   : Cat(SqlName(name.substr(0, dot)), '.', SqlName(name.substr(dot + 1)));
    }
    const Status status = remote_.Execute(Cat("SELECT * FROM ", table_, " LIMIT 0"), {}, *this);
    exists_ = status.ok();
    return HasSqlState(status, sqlstate::kUndefinedTable) ? absl::OkStatus() : status;
  }

  Status PlanDocumentColumn() {
    std::string name = options_.column;
    if (name.empty() && exists_) {
      const auto is_json = [](const RemoteColumn& column) {
        return column.type_oid == kJsonOid || column.type_oid == kJsonbOid;
      };
      if (std::count_if(existing_.begin(), existing_.end(), is_json) != 1) {
        return SqlError(sqlstate::kUndefinedColumn, "table ", table_,
                        " does not have exactly one JSON column")
            .Hint("Name the column with --column.");
      }
      name = std::find_if(existing_.begin(), existing_.end(), is_json)->name;
    }
    columns_.emplace_back(name.empty() ? "doc" : name, kJsonbOid, options_);
    return absl::OkStatus();
  }

  // By the header's names, or else by position.
  StatusOr<RemoteColumn> ColumnFor(const Layout& layout, size_t i) const {
    if (!exists_) return RemoteColumn{layout.names[i]};
    if (layout.header_line == 0 && i < existing_.size()) return existing_[i];
    const auto matches = [&](const RemoteColumn& column) {
      return SimplifyName(column.name) == layout.names[i];
    };
    if (std::count_if(existing_.begin(), existing_.end(), matches) == 1)
      return *std::find_if(existing_.begin(), existing_.end(), matches);
    return BadFile(std::max<int64_t>(layout.header_line, 1), "column ", i + 1, ", ",
                   Quoted(layout.names[i]), ", is not exactly one column of ", table_)
        .Hint("If the file has no header, use --header_line=0.");
  }

  Status PlanColumns() {
    const Layout layout = layout_.value_or(Layout());
    for (size_t i = 0; i < layout.names.size(); ++i) {
      ASSIGN_OR_RETURN(const RemoteColumn column, ColumnFor(layout, i));
      columns_.emplace_back(column.name, column.type_oid, options_);
    }
    Pass pass(file_, options_, layout_);
    Status totals;
    while (true) {
      ASSIGN_OR_RETURN(const bool found, pass.Next());
      if (!found) break;
      const Record& record = pass.record();
      if (options_.skip_lines.empty()) totals = CheckNoTotals(record);
      for (size_t i = 0; i < columns_.size(); ++i) {
        if (const auto& field = record.fields[i])
          RETURN_IF_ERROR(columns_[i].Observe(record.line, *field));
      }
      ShowProgress(pass.bytes_read());
    }
    RETURN_IF_ERROR(totals);
    return ColumnReader::Settle(columns_, layout.dialect.delimiter == ',');
  }

  Status Load() {
    std::string names;
    std::string definitions;
    for (const ColumnReader& column : columns_) {
      Append(definitions, names.empty() ? "" : ", ", SqlName(column.name()), ' ',
             layout_ ? column.TypeName() : "jsonb");
      Append(names, names.empty() ? "" : ", ", SqlName(column.name()));
    }
    if (!exists_)
      RETURN_IF_ERROR(remote_.Query(Cat("CREATE TABLE ", table_, " (", definitions, ')')).status());
    loading_ = std::make_unique<Pass>(file_, options_, layout_);
    const Status status =
        remote_.Execute(Cat("COPY ", table_, " (", names, ") FROM STDIN"), {}, *this);
    return status.ok() ? status : WithFileLine(status);
  }

  // The server counts the rows that it was sent, where the user needs the file's line.
  Status WithFileLine(const Status& error) {
    constexpr std::string_view kMark = ", line ";
    const Report report = ReportOf(error);
    const size_t mark = report.context.find(kMark);
    if (mark == std::string::npos) return error;
    int64_t row = 0;
    const char* end = report.context.data() + report.context.size();
    const std::string_view rest(std::from_chars(&report.context[mark + kMark.size()], end, row).ptr,
                                end);
    Pass pass(file_, options_, layout_);
    for (; row > 0; --row) {
      if (!pass.Next().value_or(false)) return error;
    }
    const std::string_view column =
        rest.starts_with(", column ") ? rest.substr(0, rest.find(':')) : "";
    return SqlError(report.sqlstate.c_str(), "line ", pass.record().line, column, ": ",
                    report.message)
        .Detail(report.detail)
        .Hint(!layout_ && pass.record().fields[0] == "[" ? "For an array, use --input=json."
                                                         : report.hint);
  }

  void OnColumns(const std::vector<RemoteColumn>& columns) override { existing_ = columns; }

  StatusOr<std::string> NextCopyData() override {
    std::string data;
    std::string scratch;
    while (data.size() < kPieceBytes) {
      ASSIGN_OR_RETURN(const bool found, loading_->Next());
      if (!found) break;
      for (size_t i = 0; i < columns_.size(); ++i) {
        const std::optional<std::string>& field = loading_->record().fields[i];
        AppendField(data, field ? columns_[i].Convert(*field, scratch) : std::nullopt);
        data += i + 1 < columns_.size() ? '\t' : '\n';
      }
      ++rows_;
    }
    ShowProgress(loading_->bytes_read() + (layout_ ? size_ : 0));
    return data;
  }

  // A delimited file is gone through twice.
  void ShowProgress(int64_t bytes) {
    if (std::exchange(shown_, bytes) != bytes)
      progress_(static_cast<double>(bytes) / static_cast<double>(layout_ ? 2 * size_ : size_));
  }

  Remote& remote_;
  std::istream& file_;
  ImportOptions options_;
  const ImportProgress& progress_;
  int64_t size_ = 1;
  int64_t shown_ = 0;
  std::optional<Layout> layout_;  // Empty for JSON.
  std::string table_;             // As SQL writes it.
  bool exists_ = false;
  std::vector<RemoteColumn> existing_;
  std::vector<ColumnReader> columns_;
  std::unique_ptr<Pass> loading_;
  int64_t rows_ = 0;
};

Status CheckChoice(std::string_view flag, std::string_view value,
                   std::initializer_list<std::string_view> choices) {
  if (value.empty() || std::find(choices.begin(), choices.end(), value) != choices.end())
    return absl::OkStatus();
  std::string list;
  for (const std::string_view choice : choices) Append(list, list.empty() ? "" : ", ", choice);
  return SqlError(sqlstate::kInvalidParameterValue, flag, " is one of ", list);
}

}  // namespace

Status CheckImportOptions(const ImportOptions& options) {
  RETURN_IF_ERROR(CheckChoice("--input", options.input, {"csv", "tsv", "jsonl", "json"}));
  RETURN_IF_ERROR(ParseLineList(options.skip_lines).status());
  RETURN_IF_ERROR(CheckChoice("--decimal", options.decimal, {"point", "comma"}));
  RETURN_IF_ERROR(CheckChoice("--date_order", options.date_order, {"mdy", "dmy"}));
  if (options.delimiter != "tab" &&
      (options.delimiter.size() > 1 ||
       options.delimiter.find_first_of("\"\r\n") != std::string::npos)) {
    return SqlError(sqlstate::kInvalidParameterValue, "--delimiter is one ASCII character, or tab");
  }
  return absl::OkStatus();
}

StatusOr<std::string> Import(Remote& remote, std::istream& file, ImportOptions options,
                             const ImportProgress& progress) {
  RETURN_IF_ERROR(CheckImportOptions(options));
  return Importer(remote, file, std::move(options), progress).Run();
}

}  // namespace tenon::shell
