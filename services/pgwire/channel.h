#ifndef TENON_SERVICES_PGWIRE_CHANNEL_H_
#define TENON_SERVICES_PGWIRE_CHANNEL_H_

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/base/status.h"
#include "services/common/busy_poll.h"
#include "services/pgwire/message.h"

struct ssl_st;
struct ssl_ctx_st;

namespace tenon::pgwire {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

StatusOr<TlsContext> LoadTlsContext(const std::string& certificate_file,
                                    const std::string& key_file);

// A socket, perhaps under TLS, that carries messages. One thread at a time uses it.
class Channel {
 public:
  // Asked ten times a second during a wait, which ends with its error.
  using Patience = std::function<Status()>;

  // Does not own `fd`, which must be a blocking socket.
  explicit Channel(int fd) : fd_(fd) {}
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel();

  Status StartTls(const TlsContext& context, const Patience& patience);
  bool uses_tls() const { return tls_ != nullptr; }

  // Takes the next message if all of it has arrived. Its body lasts until the next Receive. Fails
  // with 08P01 on a type that clients do not send, or a length that the type cannot have.
  StatusOr<bool> TakeMessage(Message& message);

  // From now on, a Receive with `may_poll` may do so before it sleeps.
  void AllowPolling(PollBudget& budget) { busy_poll_.emplace(budget); }

  // Waits for more bytes. Without `patience`, that is one blocking system call. No byte is left
  // between the socket and the input, so more input always shows as a readable socket.
  Status Receive(const Patience* patience, bool may_poll = false);

  // Receives if bytes arrive before `deadline`, and says whether they did. A failure is left for
  // the next Receive to meet.
  bool ReceiveBefore(std::chrono::steady_clock::time_point deadline);

  // Takes the next message, waiting as needed.
  StatusOr<Message> Await(const Patience& patience);
  // The same for the start-up packet, which has no type.
  StatusOr<std::string_view> AwaitStartupPacket(const Patience& patience);

  // Until this is called, only small messages are accepted.
  void AllowLargeMessages() { allows_large_ = true; }
  bool has_input() const { return input_.size() != 0; }

  ByteQueue& output() { return output_; }
  // Sends the output. What is left when `patience` runs out stays queued.
  Status Flush(const Patience& patience);

  // Frees the buffers of a large transfer that is over.
  void Shrink() {
    input_.Shrink();
    output_.Shrink();
  }

 private:
  size_t MaxBodyBytes(char type) const;
  Status Wait(short events, const Patience* patience) const;
  // Waits until the call that returned `result`, which moved no bytes, is worth another try.
  Status AwaitRetry(long result, short events, const Patience* patience) const;

  const int fd_;
  ssl_st* tls_ = nullptr;
  bool allows_large_ = false;
  std::optional<BusyPoll> busy_poll_;
  ByteQueue input_;
  ByteQueue output_;
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_CHANNEL_H_
