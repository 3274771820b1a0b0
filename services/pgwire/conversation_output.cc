// The replies of a conversation.
#include <charconv>

#include "services/pgwire/conversation.h"

namespace tenon::pgwire {
namespace {

constexpr size_t kMaxRowBytes = size_t{1} << 30;

// PostgreSQL's typlen, which differs from the stored width for a few types.
int WireLength(TypeRef type) {
  constexpr Oid kTimeWithZone = 1266;
  if (type.oid == TENON_OID_NAME) return 64;
  if (type.oid == TENON_OID_VOID) return 4;
  if (type.oid == TENON_OID_TID) return 6;
  if (type.oid == kTimeWithZone) return 12;
  return type.width == kVariableWidth ? -1 : type.width;
}

char* PutInt32(char* out, uint32_t number) {
  Store(out, __builtin_bswap32(number));
  return out + sizeof number;
}

}  // namespace

Status Conversation::StartRows(std::span<const ResultField> fields, std::span<Format> formats) {
  if (in_simple_query_) WriteRowDescription(fields, formats);
  return OkStatus();
}

Status Conversation::SendRows(const Batch& batch) {
  for (const uint32_t row : batch.rows) {
    size_t size = 7 + 4 * batch.columns.size();
    for (const Vector* column : batch.columns) {
      if (!IsNull(*column, row)) size += ValueAt<Bytes>(*column, row).small.size;
    }
    if (size > kMaxRowBytes)
      return SqlError(sqlstate::kProgramLimitExceeded, "row is too large to send");
    char* out = output_.Reserve(size + kInlineBytes);
    *out = 'D';
    out = PutInt32(out + 1, size - 1);
    Store(out, __builtin_bswap16(batch.columns.size()));
    out += 2;
    for (const Vector* column : batch.columns) {
      if (IsNull(*column, row)) {
        out = PutInt32(out, UINT32_MAX);
        continue;
      }
      const auto& value = ValueAt<Bytes>(*column, row);
      out = PutInt32(out, value.small.size);
      if (IsInline(value)) {
        std::memcpy(out, value.small.data, kInlineBytes);
      } else {
        std::memcpy(out, value.large.data, value.large.size);
      }
      out += value.small.size;
    }
    output_.Extend(size);
    RETURN_IF_ERROR(FlushIfFull());
  }
  return OkStatus();
}

Status Conversation::Complete(const Completion& completion) {
  if (completion.tag.empty()) {
    WriteEmpty(output_, 'I');
    return OkStatus();
  }
  MessageWriter message(output_, 'C');
  message.Bytes(completion.tag);
  if (completion.row_count) {
    char digits[24] = {' '};
    const char* end = std::to_chars(digits + 1, digits + sizeof digits, *completion.row_count).ptr;
    message.Bytes({digits, static_cast<size_t>(end - digits)});
  }
  message.Byte(0);
  return OkStatus();
}

void Conversation::Notice(std::string_view severity, const Report& report) {
  WriteReport(output_, severity, report);
  FlushIfFull().IgnoreError();  // A lost connection ends the session, which stops the statement.
}

Status Conversation::StartCopyIn(bool binary, size_t column_count) {
  WriteCopyResponse('G', binary, column_count);
  return EndIfBroken(channel_.Flush(while_working_));
}

Status Conversation::StartCopyOut(bool binary, size_t column_count) {
  WriteCopyResponse('H', binary, column_count);
  return OkStatus();
}

Status Conversation::SendCopyData(std::string_view data) {
  MessageWriter(output_, 'd').Bytes(data);
  return FlushIfFull();
}

Status Conversation::EndCopyOut() {
  WriteEmpty(output_, 'c');
  return OkStatus();
}

void Conversation::WriteError(const Status& error) {
  session_->Fail();
  WriteReport(output_, "ERROR", ReportOf(error), session_->error_position());
}

void Conversation::WriteRowDescription(std::span<const ResultField> fields,
                                       std::span<const Format> formats) {
  MessageWriter message(output_, 'T');
  message.Int16(std::ssize(fields));
  for (size_t i = 0; i < fields.size(); ++i) {
    const ResultField& field = fields[i];
    message.Bytes(field.name).Byte(0).Int32(field.table).Int16(field.column);
    message.Int32(field.type.oid).Int16(WireLength(field.type)).Int32(field.type.typmod);
    message.Int16(i < formats.size() && formats[i] == Format::kBinary ? 1 : 0);
  }
}

void Conversation::WriteCopyResponse(char type, bool binary, size_t column_count) {
  const char format = binary ? 1 : 0;
  MessageWriter message(output_, type);
  message.Byte(format).Int16(static_cast<int64_t>(column_count));
  for (size_t i = 0; i < column_count; ++i) message.Int16(format);
}

void Conversation::WriteChangedSettings() {
  const Settings& settings = session_->settings();
  if (settings.version() == reported_version_) [[likely]]
    return;
  reported_version_ = settings.version();
  for (auto& [name, reported] : reported_settings_) {
    std::string value = settings.Show(name).value_or("");
    if (reported == value) continue;
    MessageWriter(output_, 'S').String(name).String(value);
    reported = std::move(value);
  }
}

void Conversation::WriteReady() {
  WriteChangedSettings();
  MessageWriter(output_, 'Z').Byte(static_cast<char>(session_->transaction_state()));
}

}  // namespace tenon::pgwire
