// The requests of a conversation. Its replies are in conversation_output.cc.
#include "services/pgwire/conversation.h"

#include <sys/socket.h>

#include <mutex>

namespace tenon::pgwire {
namespace {

// How long an error in a pipeline waits to leave with the answer to its Sync. Drivers such as
// psycopg raise a different exception if it overtakes statements that they are still queueing.
constexpr std::chrono::milliseconds kErrorDelay(20);

// False if a code is neither text nor binary.
bool ReadFormats(FieldReader& fields, std::vector<Format>& formats) {
  bool valid = true;
  formats.clear();
  for (int left = fields.Uint16(); left > 0 && !fields.overrun(); --left) {
    const uint16_t code = fields.Uint16();
    valid &= code <= 1;
    formats.push_back(code == 1 ? Format::kBinary : Format::kText);
  }
  return valid;
}

}  // namespace

Conversation::Conversation(int fd, Channel& channel)
    : fd_(fd),
      channel_(channel),
      output_(channel.output()),
      while_working_([this] { return session_->CheckInterrupt(); }),
      while_idle_([this] { return session_ended_ ? absl::CancelledError() : OkStatus(); }) {}

Status Conversation::Run(Session& session, const CancelKey& key, Dispatcher& dispatcher) {
  session_ = &session;
  {
    const std::lock_guard lock(session);
    for (const SettingRow& row : session.settings().List()) {
      if ((row.definition->flags & kSettingReported) != 0)
        reported_settings_.emplace_back(row.definition->name, std::nullopt);
    }
    WriteChangedSettings();
    MessageWriter(output_, 'K').Int32(key.session_id).Bytes(key.secret);
    WriteReady();
  }
  if (channel_.Flush(while_idle_).ok() && Answer()) {
    dispatcher.Serve(fd_, [&] {
      return channel_.Receive(nullptr, /*may_poll=*/!dispatcher.is_crowded()).ok() && Answer();
    });
  }
  RETURN_IF_ERROR(failure_);
  const std::lock_guard lock(session);
  return session.end_reason();
}

bool Conversation::Answer() {
  while (channel_.has_input()) {
    std::unique_lock lock(*session_);
    activity_.store(activity() + 1, std::memory_order_relaxed);
    const StatusOr<Next> next = HandleMessages();
    activity_.store(activity() + 1, std::memory_order_relaxed);
    lock.unlock();
    if (!next.ok()) failure_ = next.status();
    if (!next.ok() || *next == Next::kLeave) return false;
    if (*next == Next::kReceive) break;
    if (!channel_.Flush(while_idle_).ok() || *next == Next::kFlushAndLeave) return false;
  }
  channel_.Shrink();
  return true;
}

StatusOr<Conversation::Next> Conversation::HandleMessages() {
  const Status& end_reason = session_->end_reason();
  std::optional<std::chrono::steady_clock::time_point> error_due;
  while (end_reason.ok()) {
    Message message;
    ASSIGN_OR_RETURN(const bool taken, channel_.TakeMessage(message));
    if (!taken && !error_due) return Next::kReceive;
    if (!taken) {
      if (channel_.ReceiveBefore(*error_due)) continue;
      return Next::kFlush;
    }
    if (message.type == 'X') return error_due ? Next::kFlushAndLeave : Next::kLeave;
    if (skips_until_sync_ && message.type != 'S' && message.type != 'H') continue;
    FieldReader fields(message.body);
    Status status;
    switch (message.type) {
      case 'Q':
        status = HandleQuery(fields);
        break;
      case 'S':
        skips_until_sync_ = false;
        status = session_->Sync();
        break;
      case 'F':
        status = FailRequest(NotSupported("the function call message"));
        break;
      case 'H':
        return Next::kFlush;
      case 'c':
      case 'd':
      case 'f':
        continue;  // The rest of a COPY that failed.
      default:
        status = HandleExtended(message.type, fields);
        if (status.ok()) [[likely]]
          continue;
        skips_until_sync_ = true;
    }
    if (!end_reason.ok()) break;
    if (!status.ok()) WriteError(status);
    if (skips_until_sync_) {
      error_due = std::chrono::steady_clock::now() + kErrorDelay;
      continue;
    }
    WriteReady();
    return Next::kFlush;
  }
  return end_reason;
}

Status Conversation::HandleExtended(char type, FieldReader& fields) {
  switch (type) {
    case 'B':
      return HandleBind(fields);
    case 'E':
      return HandleExecute(fields);
    case 'D':
      return HandleDescribe(fields);
    case 'P':
      return HandleParse(fields);
    default:
      return HandleClose(fields);
  }
}

Status Conversation::HandleQuery(FieldReader& fields) {
  // A COPY receives more, which overwrites the message.
  query_text_ = fields.String();
  RETURN_IF_ERROR(CheckLayout(fields));
  in_simple_query_ = true;
  Status status = session_->Execute(query_text_, /*sync=*/true);
  in_simple_query_ = false;
  if (query_text_.size() > (16 << 10)) std::string().swap(query_text_);
  return status;
}

Status Conversation::HandleParse(FieldReader& fields) {
  const std::string_view name = fields.String();
  const std::string_view sql = fields.String();
  parameter_types_.clear();
  for (int left = fields.Uint16(); left > 0 && !fields.overrun(); --left)
    parameter_types_.push_back(fields.Int32());
  RETURN_IF_ERROR(CheckLayout(fields));
  RETURN_IF_ERROR(session_->Prepare(name, sql, parameter_types_));
  WriteEmpty(output_, '1');
  return OkStatus();
}

Status Conversation::HandleBind(FieldReader& fields) {
  const std::string_view portal = fields.String();
  const std::string_view statement = fields.String();
  bool formats_valid = ReadFormats(fields, argument_formats_);
  const size_t count = fields.Uint16();
  const size_t format_count = argument_formats_.size();
  arguments_.clear();
  for (size_t i = 0; i < count && !fields.overrun(); ++i) {
    Argument& argument = arguments_.emplace_back();
    if (format_count != 0) argument.format = argument_formats_[i < format_count ? i : 0];
    const int32_t size = fields.Int32();
    argument.is_null = size == -1;
    if (!argument.is_null) argument.data = fields.Bytes(static_cast<uint32_t>(size));
  }
  formats_valid &= ReadFormats(fields, result_formats_);
  RETURN_IF_ERROR(CheckLayout(fields));
  if (!formats_valid)
    return FailRequest(SqlError(sqlstate::kInvalidParameterValue, "unsupported format code"));
  if (format_count > 1 && format_count != count) {
    return FailRequest(ProtocolViolation(
        Cat("bind message has ", format_count, " parameter formats but ", count, " parameters")));
  }
  RETURN_IF_ERROR(session_->Bind(portal, statement, arguments_, result_formats_));
  WriteEmpty(output_, '2');
  return OkStatus();
}

Status Conversation::HandleDescribe(FieldReader& fields) {
  const char kind = fields.Byte();
  const std::string_view name = fields.String();
  if (!fields.exhausted() || (kind != 'S' && kind != 'P')) return Malformed();
  ASSIGN_OR_RETURN(const Description description, kind == 'S' ? session_->DescribeStatement(name)
                                                              : session_->DescribePortal(name));
  if (kind == 'S') {
    MessageWriter types(output_, 't');
    types.Int16(std::ssize(description.parameter_types));
    for (const Oid type : description.parameter_types) types.Int32(type);
  }
  if (description.returns_rows) {
    WriteRowDescription(description.fields, description.formats);
  } else {
    WriteEmpty(output_, 'n');
  }
  return FlushIfFull();
}

Status Conversation::HandleExecute(FieldReader& fields) {
  const std::string_view portal = fields.String();
  const int32_t max_rows = fields.Int32();
  RETURN_IF_ERROR(CheckLayout(fields));
  ASSIGN_OR_RETURN(const bool finished, session_->Run(portal, max_rows > 0 ? max_rows : 0));
  if (!finished) WriteEmpty(output_, 's');
  return FlushIfFull();
}

Status Conversation::HandleClose(FieldReader& fields) {
  const char kind = fields.Byte();
  const std::string_view name = fields.String();
  if (!fields.exhausted() || (kind != 'S' && kind != 'P')) return Malformed();
  kind == 'S' ? session_->CloseStatement(name) : session_->ClosePortal(name);
  WriteEmpty(output_, '3');
  return FlushIfFull();
}

StatusOr<std::optional<std::string_view>> Conversation::ReadCopyData() {
  while (true) {
    StatusOr<Message> message = channel_.Await(while_working_);
    if (!message.ok()) return EndIfBroken(std::move(message).status());
    switch (message->type) {
      case 'd':
        return message->body;
      case 'c':
        return std::nullopt;
      case 'f':
        return SqlError(sqlstate::kQueryCanceled,
                        "COPY from stdin failed: ", FieldReader(message->body).String());
      case 'H':
      case 'S':
        continue;  // Sent by a client that did not know that its statement was a COPY.
      default:
        return EndIfBroken(ProtocolViolation("unexpected message during COPY from stdin"));
    }
  }
}

Status Conversation::Malformed() {
  return EndIfBroken(ProtocolViolation("invalid message format"));
}

Status Conversation::EndIfBroken(Status status) {
  if (HasSqlState(status, sqlstate::kProtocolViolation) ||
      HasSqlState(status, sqlstate::kConnectionFailure)) {
    session_->Terminate(status);
    session_->CheckInterrupt().IgnoreError();  // Makes it the session's end reason.
  }
  return status;
}

Status Conversation::FailRequest(Status error) {
  session_->Fail();
  return error;
}

Status Conversation::FlushIfFull() {
  constexpr size_t kFullBytes = 64 << 10;
  if (output_.size() < kFullBytes) [[likely]]
    return OkStatus();
  Status status = channel_.Flush(while_working_);
  return status.ok() ? status : EndIfBroken(std::move(status));
}

void Conversation::SessionEnded() {
  session_ended_ = true;
  shutdown(fd_, SHUT_RD);  // Wakes the receiver, and leaves the way open for the reason.
}

}  // namespace tenon::pgwire
