// A session's output as the API's results.
#include <algorithm>

#include "services/grpc/errors.h"
#include "services/grpc/executor.h"

namespace tenon::rpc {
namespace {

// A part holds less than kPartBytes, and then one addition of at most as much.
constexpr size_t kPartBytes = 1 << 20;
constexpr size_t kMaxUnaryBytes = 3 << 20;
constexpr size_t kMaxNoticeFieldBytes = 8 << 10;

// Upper bounds of what Protobuf adds.
constexpr size_t kValueOverhead = 12;
constexpr size_t kMessageOverhead = 32;

size_t RowBytes(const Batch& batch, uint32_t row) {
  size_t bytes = 4;
  for (const Vector* column : batch.columns) {
    bytes += kValueOverhead;
    if (column->width == kVariableWidth && !IsNull(*column, row))
      bytes += ValueAt<Bytes>(*column, row).small.size;
  }
  return bytes;
}

void PackColumn(const Vector& vector, Rows rows, uint32_t rows_before, v1::PackedColumn& column) {
  std::string& data = *column.mutable_data();
  column.set_width(vector.width);
  if (vector.width == kVariableWidth) {
    std::string& ends = *column.mutable_ends();
    ends.resize(4 * size_t{rows_before + rows.count});
    for (uint32_t i = 0; i < rows.count; ++i) {
      if (!IsNull(vector, rows[i])) data.append(RawAt(vector, rows[i]));
      Store(&ends[4 * size_t{rows_before + i}], static_cast<uint32_t>(data.size()));
    }
  } else {
    data.resize(vector.width * size_t{rows_before + rows.count});
    VisitElement(vector.width, [&]<typename T>(T) {
      char* out = &data[sizeof(T) * rows_before];
      for (const uint32_t row : rows) {
        Store(out, IsNull(vector, row) ? T{} : Load<T>(&ValueAt<T>(vector, row)));
        out += sizeof(T);
      }
    });
  }
  if (vector.has_nulls == 0 && column.nulls().empty()) return;
  std::string& nulls = *column.mutable_nulls();
  nulls.resize(rows_before);
  for (const uint32_t row : rows) nulls.push_back(IsNull(vector, row) ? 1 : 0);
}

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
  if (!repeats_statement_ || !std::equal(fields.begin(), fields.end(), column_types_.begin(),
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
  if (request_->encoding() != v1::ENCODING_PACKED) return AddRows(batch, batch.rows);
  uint32_t start = 0;
  size_t bytes = 0;
  for (uint32_t i = 0; i < batch.rows.count; ++i) {
    const size_t row_bytes = RowBytes(batch, batch.rows[i]);
    if (bytes + row_bytes > kPartBytes) {
      Pack(batch, batch.rows.Slice(start, i - start));
      RETURN_IF_ERROR(Account(bytes));
      start = i;
      bytes = 0;
    }
    if (row_bytes > kPartBytes && outlet_->streams()) {
      RETURN_IF_ERROR(SendInFragments(batch, batch.rows[i]));
      start = i + 1;
    } else {
      bytes += row_bytes;
    }
  }
  Pack(batch, batch.rows.Slice(start, batch.rows.count - start));
  return Account(bytes);
}

Status Executor::AddRows(const Batch& batch, Rows rows) {
  for (const uint32_t row : rows) {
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

void Executor::Pack(const Batch& batch, Rows rows) {
  if (rows.empty()) return;
  v1::PackedRows& packed = *CurrentResult().mutable_packed();
  for (int i = 0; i < std::ssize(batch.columns); ++i) {
    if (i == packed.columns_size()) packed.add_columns();
    PackColumn(*batch.columns[i], rows, packed.row_count(), *packed.mutable_columns(i));
  }
  packed.set_row_count(packed.row_count() + rows.count);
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
