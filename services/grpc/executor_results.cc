// A session's output as the API's results.
#include <algorithm>

#include "services/grpc/errors.h"
#include "services/grpc/executor.h"
#include "services/grpc/packed_columns.h"

namespace tenon::rpc {
namespace {

// A part holds less than kPartBytes, and then one addition of at most as much.
constexpr size_t kPartBytes = 1 << 20;
constexpr size_t kMaxUnaryBytes = 3 << 20;
constexpr size_t kMaxNoticeFieldBytes = 8 << 10;

// Upper bounds of what Protobuf adds.
constexpr size_t kValueOverhead = 12;
constexpr size_t kMessageOverhead = 32;

}  // namespace

v1::Result& Executor::CurrentResult() {
  if (result_ == nullptr) result_ = outlet_->results().Add();
  return *result_;
}

Status Executor::Account(size_t bytes) {
  unsent_bytes_ += bytes;
  if (outlet_->streams()) return unsent_bytes_ < kPartBytes ? OkStatus() : SendPart();
  if (unsent_bytes_ <= kMaxUnaryBytes) return OkStatus();
  return SqlError(sqlstate::kProgramLimitExceeded, "the reply is too large for Execute")
      .Hint("Use ExecuteStream.");
}

Status Executor::SendPart() {
  result_ = nullptr;
  unsent_bytes_ = 0;
  return outlet_->results().empty() ? OkStatus() : outlet_->SendPart();
}

Status Executor::StartRows(std::span<const ResultField> fields, std::span<Format> formats) {
  const auto same_type = [](const ResultField& field, TypeRef type) { return field.type == type; };
  size_t bytes = 0;
  if (!repeats_statement() || !std::equal(fields.begin(), fields.end(), column_types_.begin(),
                                          column_types_.end(), same_type)) {
    column_types_.clear();
    codecs_.clear();
    for (const ResultField& field : fields) {
      v1::Column& column = *CurrentResult().add_columns();
      DescribeColumn(field.name, field.type, column);
      bytes += column.name().size() + column.type().size() + kMessageOverhead;
      column_types_.push_back(field.type);
      codecs_.emplace_back(field.type, request_->encoding(), *session_);
    }
  }
  for (size_t i = 0; i < formats.size(); ++i) formats[i] = codecs_[i].format();
  return Account(bytes);
}

Status Executor::SendRows(const Batch& batch) {
  return request_->encoding() == v1::ENCODING_PACKED ? Pack(batch) : AddRows(batch);
}

Status Executor::AddRows(const Batch& batch) {
  for (const uint32_t row : batch.rows) {
    v1::Row& message = *CurrentResult().add_rows();
    ConvertRow(batch, row, message);
    const size_t bytes = message.ByteSizeLong() + 4;
    if (bytes > kPartBytes && outlet_->streams()) {
      result_->mutable_rows()->DeleteSubrange(result_->rows_size() - 1, 1);
      RETURN_IF_ERROR(SendInFragments(batch, row));
    } else {
      RETURN_IF_ERROR(Account(bytes));
    }
  }
  return OkStatus();
}

void Executor::ConvertRow(const Batch& batch, uint32_t row, v1::Row& message) const {
  for (size_t i = 0; i < codecs_.size(); ++i)
    codecs_[i].Convert(*batch.columns[i], row, *message.add_values());
}

Status Executor::Pack(const Batch& batch) {
  const Rows rows = batch.rows;
  if (rows.empty()) return OkStatus();
  size_t bytes = PackedBytes(batch);
  if (bytes > kPartBytes && outlet_->streams()) {
    if (rows.count == 1) return SendInFragments(batch, rows[0]);
    const uint32_t half = rows.count / 2;
    RETURN_IF_ERROR(Pack({batch.columns, rows.Slice(0, half)}));
    return Pack({batch.columns, rows.Slice(half, rows.count - half)});
  }
  v1::PackedRows& packed = *CurrentResult().mutable_packed();
  AppendPacked(batch, packed);
  if (packed.row_count() == rows.count) {
    bytes += (batch.columns.size() + 1) * kMessageOverhead;
    // After one full batch, more are likely to follow.
    if (rows.count == kBatchRows) ReservePacked(kPartBytes / bytes + 2, packed);
  }
  return Account(bytes);
}

Status Executor::SendInFragments(const Batch& batch, uint32_t row) {
  std::string whole;
  {
    v1::Row message;
    ConvertRow(batch, row, message);
    if (!message.SerializeToString(&whole))
      return SqlError(sqlstate::kProgramLimitExceeded, "row is too large to send");
  }
  for (size_t start = 0; start < whole.size(); start += kPartBytes) {
    RETURN_IF_ERROR(SendPart());
    CurrentResult().set_row_fragment(whole.substr(start, kPartBytes));
  }
  CurrentResult().set_ends_row(true);
  return SendPart();
}

Status Executor::SendCopyData(std::string_view data) {
  for (size_t start = 0; start < data.size(); start += kPartBytes) {
    const std::string_view piece = data.substr(start, kPartBytes);
    CurrentResult().mutable_copy_data()->append(piece);
    RETURN_IF_ERROR(Account(piece.size()));
  }
  return OkStatus();
}

Status Executor::Complete(const Completion& completion) {
  if (completion.tag.empty()) return OkStatus();

  v1::Result& result = CurrentResult();
  result.mutable_command()->assign(completion.tag);
  if (completion.row_count) {
    Append(*result.mutable_command(), ' ', *completion.row_count);
    result.set_row_count(*completion.row_count);
  }
  result_ = nullptr;
  // The transaction may have committed, so this must not fail. Whatever follows it will.
  Account(result.command().size() + kValueOverhead).IgnoreError();
  return OkStatus();
}

void Executor::Notice(std::string_view severity, const Report& report) {
  if (outlet_ == nullptr || unsent_bytes_ > kMaxUnaryBytes) return;
  v1::Notice& notice = *CurrentResult().add_notices();
  notice.mutable_severity()->assign(severity);
  notice.set_sqlstate(report.sqlstate);
  notice.set_message(Abridged(report.message, kMaxNoticeFieldBytes));
  notice.set_detail(Abridged(report.detail, kMaxNoticeFieldBytes));
  notice.set_hint(Abridged(report.hint, kMaxNoticeFieldBytes));
  Account(notice.ByteSizeLong() + kValueOverhead).IgnoreError();  // The next output fails too.
}

}  // namespace tenon::rpc
