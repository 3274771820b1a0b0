#ifndef TENON_SERVICES_PGWIRE_CONVERSATION_H_
#define TENON_SERVICES_PGWIRE_CONVERSATION_H_

#include <atomic>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "core/engine/client.h"
#include "core/engine/session.h"
#include "services/pgwire/channel.h"
#include "services/pgwire/dispatcher.h"
#include "services/pgwire/startup.h"

namespace tenon::pgwire {

// Translates between the messages of a client that has logged in and its session.
class Conversation final : public Client {
 public:
  Conversation(int fd, Channel& channel);

  // Returns when the client leaves (OK) or must go, with the reason to tell it.
  Status Run(Session& session, const CancelKey& key, Dispatcher& dispatcher);

  // Rises as the work on what was received starts and as it ends, so it is odd in between. Any
  // thread may read it.
  uint64_t activity() const { return activity_.load(std::memory_order_relaxed); }

  Status StartRows(std::span<const ResultField> fields, std::span<Format> formats) override;
  Status SendRows(const Batch& batch) override;
  Status Complete(const Completion& completion) override;
  void Notice(std::string_view severity, const Report& report) override;
  Status StartCopyIn(bool binary, size_t column_count) override;
  StatusOr<std::optional<std::string_view>> ReadCopyData() override;
  Status StartCopyOut(bool binary, size_t column_count) override;
  Status SendCopyData(std::string_view data) override;
  Status EndCopyOut() override;
  void SessionEnded() override;

 private:
  // What to do after the messages that have arrived.
  enum class Next : uint8_t { kReceive, kFlush, kFlushAndLeave, kLeave };

  // Answers all that has been received. False if the conversation is over.
  bool Answer();
  StatusOr<Next> HandleMessages();
  Status HandleExtended(char type, FieldReader& fields);
  Status HandleQuery(FieldReader& fields);
  Status HandleParse(FieldReader& fields);
  Status HandleBind(FieldReader& fields);
  Status HandleDescribe(FieldReader& fields);
  Status HandleExecute(FieldReader& fields);
  Status HandleClose(FieldReader& fields);

  // Ends the session unless the message was exactly its fields.
  Status CheckLayout(const FieldReader& fields) {
    return fields.exhausted() ? OkStatus() : Malformed();
  }
  Status Malformed();
  // Ends the session if `status` says that the connection is of no more use.
  Status EndIfBroken(Status status);
  Status FailRequest(Status error);
  Status FlushIfFull();

  void WriteError(const Status& error);
  void WriteRowDescription(std::span<const ResultField> fields, std::span<const Format> formats);
  void WriteCopyResponse(char type, bool binary, size_t column_count);
  void WriteChangedSettings();
  void WriteReady();

  const int fd_;
  Channel& channel_;
  ByteQueue& output_;
  Session* session_ = nullptr;
  Channel::Patience while_working_;
  Channel::Patience while_idle_;
  std::atomic<uint64_t> activity_ = 0;
  std::atomic<bool> session_ended_ = false;

  Status failure_;  // What ended the conversation, unless the client or the session did.
  bool in_simple_query_ = false;
  bool skips_until_sync_ = false;
  uint64_t reported_version_ = 0;
  std::vector<std::pair<std::string_view, std::optional<std::string>>> reported_settings_;

  // Reused from message to message.
  std::string query_text_;
  std::vector<Oid> parameter_types_;
  std::vector<Argument> arguments_;
  std::vector<Format> argument_formats_;
  std::vector<Format> result_formats_;
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_CONVERSATION_H_
