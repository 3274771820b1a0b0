#include "core/commands/copy/copy_batches.h"

#include <algorithm>
#include <utility>

#include "core/commands/copy/copy_from.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr size_t kBatchBytes = 1 << 20;
constexpr size_t kShownValueBytes = 100;

template <typename... Pieces>
SqlError BadFormat(const Pieces&... message) {
  return SqlError(sqlstate::kBadCopyFileFormat, message...);
}

std::string Shown(const Vector& text, uint32_t row) {
  if (IsNull(text, row)) return "null input";
  const std::string_view value = RawAt(text, row);
  return Cat('"', ClipName(value, kShownValueBytes),
             value.size() > kShownValueBytes ? "...\"" : "\"");
}

// As opposed to a fault of the server, which ON_ERROR must not hide.
bool IsBadValue(const Status& error) {
  const std::string state = ReportOf(error).sqlstate;
  return state.starts_with("22") || state.starts_with("23") || state == sqlstate::kSyntaxError;
}

}  // namespace

CopyBatches::CopyBatches(SessionContext& session, const Table& table, size_t column_count,
                         const CopyOptions& options, CopySource source)
    : session_(session),
      table_(table),
      options_(options),
      reader_(options, column_count, std::move(source)) {}

StatusOr<std::unique_ptr<CopyBatches>> CopyBatches::Open(SessionContext& session,
                                                         const Table& table,
                                                         const std::vector<int>& columns,
                                                         const CopyOptions& options,
                                                         CopySource source) {
  std::vector<std::string> names;
  for (const int position : columns) names.push_back(table.columns[position].name);
  RETURN_IF_ERROR(ResolveCopyColumns(table, options.force_not_null.names).status());
  RETURN_IF_ERROR(ResolveCopyColumns(table, options.force_null.names).status());
  ASSIGN_OR_RETURN(const std::vector<bool> not_null,
                   ChooseCopyColumns(options.force_not_null, "FORCE_NOT_NULL", names));
  ASSIGN_OR_RETURN(const std::vector<bool> null,
                   ChooseCopyColumns(options.force_null, "FORCE_NULL", names));

  std::unique_ptr<CopyBatches> batches(
      new CopyBatches(session, table, columns.size(), options, std::move(source)));
  const TypeOperation operation =
      options.is_binary() ? TypeOperation::kReceive : TypeOperation::kInput;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Column& column = table.columns[columns[i]];
    ASSIGN_OR_RETURN(VectorCall convert, OpenTypeOperation(session, operation, column.type));
    batches->inputs_.push_back({column, std::move(convert), not_null[i], null[i]});
    batches->vectors_.push_back(&batches->inputs_.back().convert.result());
  }
  for (const Input& input : batches->inputs_) batches->vectors_.push_back(&input.wants_default);
  return batches;
}

StatusOr<bool> CopyBatches::Next(Batch& batch) {
  RETURN_IF_ERROR(next_error_);
  if (at_end_) return false;
  if (Status status = ReadRows(); !status.ok())
    next_error_ = AtLine(std::move(status), reader_.line());
  for (Input& input : inputs_) RETURN_IF_ERROR(Convert(input));
  // A bad value in a short row counts before the fields that it lacks.
  const Column* missing = std::exchange(first_missing_, nullptr);
  if (missing != nullptr && !rows_.empty() && first_line_ + rows_.back() == reader_.line()) {
    rows_.pop_back();
    next_error_ =
        AtLine(BadFormat("missing data for column ", Quoted(missing->name)), reader_.line());
  }
  batch = {vectors_, Rows(rows_.data(), rows_.size())};
  return true;
}

Status CopyBatches::ReadHeader() {
  const StatusOr<bool> read = reader_.Next(memory_, fields_);
  at_end_ = read.ok() && !*read;
  if (options_.header != CopyOptions::Header::kMatch) {
    // The line has been consumed, and its number of fields does not matter.
    return HasSqlState(read.status(), sqlstate::kBadCopyFileFormat) &&
                   fields_.size() == inputs_.size()
               ? OkStatus()
               : read.status();
  }
  RETURN_IF_ERROR(read.status());
  if (fields_.size() != inputs_.size()) {
    return BadFormat("wrong number of fields in header line: got ", fields_.size(), ", expected ",
                     inputs_.size());
  }
  for (size_t i = 0; i < fields_.size(); ++i) {
    const std::string& expected = inputs_[i].column.name;
    if (fields_[i].kind == CopyField::Kind::kNull || fields_[i].text != expected) {
      return BadFormat("column name mismatch in header line field ", i + 1, ": got ",
                       Quoted(fields_[i].text), ", expected ", Quoted(expected));
    }
  }
  return OkStatus();
}

Status CopyBatches::ReadRows() {
  rows_.clear();
  memory_.Reset();
  for (Input& input : inputs_) input.text.ClearNulls();
  if (reader_.line() == 0 && options_.header != CopyOptions::Header::kNone)
    RETURN_IF_ERROR(ReadHeader());
  first_line_ = reader_.line() + 1;
  while (!at_end_ && first_missing_ == nullptr && rows_.size() < session_.batch_rows() &&
         memory_.used_bytes() < kBatchBytes) {
    ASSIGN_OR_RETURN(const bool has_row, reader_.Next(memory_, fields_));
    at_end_ = !has_row;
    if (at_end_) break;
    RETURN_IF_ERROR(StoreFields(rows_.size()));
    rows_.push_back(rows_.size());
  }
  return OkStatus();
}

Status CopyBatches::StoreFields(uint32_t row) {
  size_t position = 0;
  for (Input& input : inputs_) {
    if (position == fields_.size()) {
      Values<uint8_t>(input.wants_default)[row] = 1;  // Keeps it from being converted.
      if (first_missing_ == nullptr) first_missing_ = &input.column;
      continue;
    }
    const auto [text, kind] = fields_[position++];
    const bool wants_default = kind == CopyField::Kind::kDefault;
    if (wants_default && input.column.default_value.empty()) {
      return BadFormat("unexpected default marker in COPY data")
          .Detail("Column ", Quoted(input.column.name), " has no default value.");
    }
    Values<uint8_t>(input.wants_default)[row] = wants_default ? 1 : 0;
    const bool is_null = kind == CopyField::Kind::kNull
                             ? !input.force_not_null
                             : input.force_null && text == options_.null_marker;
    if (is_null) {
      SetNull(input.text, row);
    } else {
      Values<Bytes>(input.text)[row] = MakeBytes(text);
    }
  }
  return OkStatus();
}

Rows CopyBatches::RowsWithValues(const Input& input, uint32_t first_row) {
  if (first_row == 0 && !options_.default_marker && first_missing_ == nullptr)
    return {rows_.data(), static_cast<uint32_t>(rows_.size())};
  chosen_rows_.clear();
  for (const uint16_t row : rows_) {
    if (row >= first_row && ValueAt<uint8_t>(input.wants_default, row) == 0)
      chosen_rows_.push_back(row);
  }
  return {chosen_rows_.data(), static_cast<uint32_t>(chosen_rows_.size())};
}

// After bad rows it goes on behind each, and in the end converts all the good ones together.
Status CopyBatches::Convert(Input& input) {
  for (uint32_t first_row = 0;;) {
    const Rows rows = RowsWithValues(input, first_row);
    const Status status = rows.empty() ? OkStatus() : input.convert.Run(input.text, rows);
    if (status.ok() && first_row == 0) return status;
    if (status.ok()) {
      first_row = 0;
      continue;
    }
    const uint32_t row = input.convert.failed_row();
    if (row == TENON_NO_ROW) return status;
    Reject(input, row, status);
    first_row = row + 1;
  }
}

void CopyBatches::Reject(const Input& input, uint32_t row, const Status& error) {
  const uint64_t line = first_line_ + row;
  const auto position = std::lower_bound(rows_.begin(), rows_.end(), row);
  const bool skips = options_.skips_bad_rows && IsBadValue(error);
  if (skips && (options_.reject_limit == 0 || skipped_rows_ < options_.reject_limit)) {
    rows_.erase(position);
    ++skipped_rows_;
    if (options_.verbosity != CopyOptions::Verbosity::kVerbose) return;
    return session_.Notify(
        MessageLevel::kNotice,
        SqlError(sqlstate::kSuccessfulCompletion,
                 "skipping row due to data type incompatibility at line ", line, " for column ",
                 Quoted(input.column.name), ": ", Shown(input.text, row)));
  }
  rows_.erase(position, rows_.end());
  const Status too_many =
      SqlError(sqlstate::kInvalidTextRepresentation, "skipped more than REJECT_LIMIT (",
               options_.reject_limit, ") rows due to data type incompatibility");
  next_error_ = AtLine(skips ? too_many : error, line,
                       Cat(", column ", input.column.name,
                           options_.is_binary() ? "" : ": " + Shown(input.text, row)));
}

Status CopyBatches::AtLine(Status error, uint64_t line, std::string_view more) const {
  return WithContext(std::move(error), Cat("COPY ", table_.name, ", line ", line, more));
}

}  // namespace tenon
