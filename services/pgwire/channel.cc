#include "services/pgwire/channel.h"

#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "core/engine/session.h"

namespace tenon::pgwire {
namespace {

constexpr size_t kSmallMessageBytes = 10'000;
constexpr size_t kMaxTransferBytes = 1 << 20;
constexpr int kPatienceIntervalMs = 100;

Status ConnectionLost() {
  return SqlError(sqlstate::kConnectionFailure, "connection to client lost");
}

uint32_t LengthAt(const char* bytes) { return __builtin_bswap32(Load<uint32_t>(bytes)); }

}  // namespace

StatusOr<TlsContext> LoadTlsContext(const std::string& certificate_file,
                                    const std::string& key_file) {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* raw = context.get();
  if (raw == nullptr || SSL_CTX_use_certificate_chain_file(raw, certificate_file.c_str()) != 1 ||
      SSL_CTX_use_PrivateKey_file(raw, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(raw) != 1) {
    char cause[256];
    ERR_error_string_n(ERR_get_error(), cause, sizeof cause);
    return SqlError(sqlstate::kInvalidParameterValue, "cannot load the TLS certificate ",
                    Quoted(certificate_file), " with the key ", Quoted(key_file), ": ", cause);
  }
  SSL_CTX_set_min_proto_version(raw, TLS1_2_VERSION);
  SSL_CTX_set_options(raw, SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
  SSL_CTX_set_mode(raw, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                            SSL_MODE_RELEASE_BUFFERS);
  return context;
}

Channel::~Channel() {
  if (tls_ != nullptr) SSL_free(tls_);
}

Status Channel::StartTls(const TlsContext& context, const Patience& patience) {
  // These bytes would pass as encrypted, though anybody on the way could have added them.
  if (has_input()) return ProtocolViolation("received unencrypted data after SSL request");
  tls_ = SSL_new(context.get());
  if (tls_ == nullptr || SSL_set_fd(tls_, fd_) != 1 || fcntl(fd_, F_SETFL, O_NONBLOCK) != 0)
    return ConnectionLost();
  while (true) {
    const int result = SSL_accept(tls_);
    if (result == 1) return OkStatus();
    RETURN_IF_ERROR(AwaitRetry(result, POLLIN, &patience));
  }
}

// 0 for a type that no client sends.
size_t Channel::MaxBodyBytes(char type) const {
  if (!allows_large_) return kSmallMessageBytes;
  switch (type) {
    case 'Q':
    case 'P':
      return kMaxSqlBytes + kMaxTransferBytes;
    case 'B':
    case 'd':
    case 'F':
      return kMaxValueBytes + kMaxTransferBytes;
    case 'C':
    case 'D':
    case 'E':
    case 'H':
    case 'S':
    case 'X':
    case 'c':
    case 'f':
      return kSmallMessageBytes;
    default:
      return 0;
  }
}

StatusOr<bool> Channel::TakeMessage(Message& message) {
  const std::string_view queued = input_.data();
  if (queued.size() < 5) return false;
  const size_t length = LengthAt(queued.data() + 1);
  const size_t limit = MaxBodyBytes(queued[0]);
  if (limit == 0) [[unlikely]] {
    return ProtocolViolation(
        Cat("invalid frontend message type ", int{static_cast<uint8_t>(queued[0])}));
  }
  if (length < 4 || length - 4 > limit) [[unlikely]]
    return ProtocolViolation("invalid message length");
  if (queued.size() <= length) return false;
  message = {queued[0], {queued.data() + 5, length - 4}};
  input_.Consume(length + 1);
  return true;
}

Status Channel::Wait(short events, const Patience* patience) const {
  pollfd request{fd_, events, 0};
  do {
    if (patience != nullptr) RETURN_IF_ERROR((*patience)());
  } while (poll(&request, 1, patience != nullptr ? kPatienceIntervalMs : -1) <= 0);
  return OkStatus();
}

Status Channel::AwaitRetry(long result, short events, const Patience* patience) const {
  if (tls_ == nullptr) {
    if (result == 0 || (errno != EAGAIN && errno != EINTR)) return ConnectionLost();
    return Wait(events, patience);
  }
  const int error = SSL_get_error(tls_, static_cast<int>(result));
  ERR_clear_error();
  if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return ConnectionLost();
  return Wait(error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, patience);
}

Status Channel::Receive(const Patience* patience, bool may_poll) {
  // The buffer grows with what arrives, not with what a length announces.
  char* space = input_.Reserve(4 << 10);
  const size_t room = std::min(input_.room(), kMaxTransferBytes);
  long received = 0;
  const auto read = [&](int flags) {
    received = tls_ != nullptr ? SSL_read(tls_, space, static_cast<int>(room))
                               : recv(fd_, space, room, flags);
    return received >= 0 || errno != EAGAIN;
  };
  const bool polled =
      may_poll && busy_poll_ && busy_poll_->Await([&] { return read(MSG_DONTWAIT); });
  for (bool has_read = polled;; has_read = false) {
    if (!has_read) read(patience != nullptr ? MSG_DONTWAIT : 0);
    if (received > 0) [[likely]] {
      input_.Extend(received);
      // A full buffer means a bulk transfer, which larger reads serve better.
      if (input_.room() == 0 && room < (64 << 10)) input_.Reserve(2 * room);
      return tls_ != nullptr && SSL_pending(tls_) > 0 ? Receive(patience) : OkStatus();
    }
    RETURN_IF_ERROR(AwaitRetry(received, POLLIN, patience));
  }
}

bool Channel::ReceiveBefore(std::chrono::steady_clock::time_point deadline) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
  pollfd request{fd_, POLLIN, 0};
  if (left.count() <= 0 || poll(&request, 1, static_cast<int>(left.count())) <= 0) return false;
  const Patience none = [] { return absl::DeadlineExceededError(""); };
  return Receive(&none).ok();
}

StatusOr<Message> Channel::Await(const Patience& patience) {
  Message message;
  while (true) {
    ASSIGN_OR_RETURN(const bool taken, TakeMessage(message));
    if (taken) return message;
    RETURN_IF_ERROR(Receive(&patience));
  }
}

StatusOr<std::string_view> Channel::AwaitStartupPacket(const Patience& patience) {
  while (input_.size() < 4) RETURN_IF_ERROR(Receive(&patience));
  const size_t length = LengthAt(input_.data().data());
  if (length < 8 || length > kSmallMessageBytes)
    return ProtocolViolation("invalid length of startup packet");
  while (input_.size() < length) RETURN_IF_ERROR(Receive(&patience));
  const std::string_view body = input_.data().substr(4, length - 4);
  input_.Consume(length);
  return body;
}

Status Channel::Flush(const Patience& patience) {
  while (output_.size() != 0) {
    const std::string_view bytes = output_.data().substr(0, kMaxTransferBytes);
    const long sent = tls_ != nullptr
                          ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                          : send(fd_, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0) [[likely]] {
      output_.Consume(sent);
    } else {
      RETURN_IF_ERROR(AwaitRetry(sent, POLLOUT, &patience));
    }
  }
  return OkStatus();
}

}  // namespace tenon::pgwire
