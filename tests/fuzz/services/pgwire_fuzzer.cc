// Feeds bytes to the PostgreSQL protocol's decoders through a socket pair. The first byte picks the
// stage: the greeting with its password exchange, or the conversation after it.
#include <sys/socket.h>
#include <unistd.h>

#include "services/pgwire/conversation.h"

namespace tenon::pgwire {
namespace {

// Touches all that it is given, and takes a text that starts with "c" for a COPY.
class ReadingSession final : public Session {
 public:
  explicit ReadingSession(Client& client) : client_(client) {}

  void lock() override {}
  void unlock() override {}
  Status Execute(std::string_view sql, bool /*sync*/) override {
    while (sql.starts_with('c')) {
      ASSIGN_OR_RETURN(const auto piece, client_.ReadCopyData());
      if (!piece) break;
      seen_ = *piece;
    }
    return Read(sql);
  }
  Status Prepare(std::string_view name, std::string_view sql,
                 std::span<const Oid> /*types*/) override {
    return Read(Cat(name, sql));
  }
  Status Bind(std::string_view portal, std::string_view statement,
              std::span<const Argument> arguments, std::span<const Format> /*formats*/) override {
    for (const Argument& argument : arguments) seen_ = argument.data;
    return Read(Cat(portal, statement));
  }
  StatusOr<bool> Run(std::string_view portal, uint64_t /*max_rows*/) override {
    return Read(portal).ok();
  }
  StatusOr<Description> DescribeStatement(std::string_view name) override {
    return DescribePortal(name);
  }
  StatusOr<Description> DescribePortal(std::string_view name) override {
    RETURN_IF_ERROR(Read(name));
    return Description{};
  }
  void CloseStatement(std::string_view name) override { seen_ = name; }
  void ClosePortal(std::string_view name) override { seen_ = name; }
  Status Sync() override { return end_reason_; }
  void Fail() override {}
  Status Reset() override { return OkStatus(); }
  Status Set(std::string_view name, std::string_view value, bool local) override {
    return OkStatus();
  }
  TransactionState transaction_state() const override { return TransactionState::kIdle; }
  const Settings& settings() const override { return settings_; }
  std::string TypeName(TypeRef type) override { return ""; }
  Oid ElementType(Oid type) override { return 0; }
  StatusOr<Oid> FindType(std::string_view name) override { return 0; }
  int error_position() const override { return 0; }
  const Status& end_reason() const override { return end_reason_; }
  Status CheckInterrupt() override { return end_reason_; }
  int32_t id() const override { return 1; }
  void Cancel() override {}
  void Terminate(Status reason) override { end_reason_ = std::move(reason); }

 private:
  Status Read(std::string_view text) {
    seen_ = text;
    return text.starts_with('!') ? SqlError(sqlstate::kSyntaxError, text) : OkStatus();
  }

  Client& client_;
  Settings settings_;
  Status end_reason_;
  std::string seen_;
};

void Serve(int fd, bool greets) {
  Channel channel(fd);
  if (greets) {
    const auto verifier = [](std::string_view) {
      return ScramVerifier::ForPassword("secret", "salt", 1);
    };
    const auto greeting = Greet(channel, nullptr, verifier, [] { return OkStatus(); });
    TENON_CHECK(!greeting.ok() || !std::holds_alternative<Login>(*greeting));
    return;
  }
  channel.AllowLargeMessages();
  Conversation conversation(fd, channel);
  ReadingSession session(conversation);
  Dispatcher dispatcher(1);
  conversation.Run(session, {1, "abcd"}, dispatcher).IgnoreError();
}

}  // namespace
}  // namespace tenon::pgwire

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // The replies, which nobody reads, must fit the socket's buffer.
  if (size < 2 || size > 512) return 0;
  int ends[2];
  TENON_CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  TENON_CHECK(write(ends[0], data + 1, size - 1) == static_cast<ssize_t>(size - 1));
  shutdown(ends[0], SHUT_WR);
  tenon::pgwire::Serve(ends[1], data[0] % 2 == 0);
  close(ends[0]);
  close(ends[1]);
  return 0;
}
