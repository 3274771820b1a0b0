// The encoding of the PostgreSQL protocol's messages.
#ifndef TENON_SERVICES_PGWIRE_MESSAGE_H_
#define TENON_SERVICES_PGWIRE_MESSAGE_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "core/base/status.h"
#include "tenon/vector.h"

namespace tenon::pgwire {

struct Message {
  char type = 0;
  std::string_view body;
};

// Reads a message's fields. Past the end it yields zeros and empty strings, and remembers that.
class FieldReader {
 public:
  explicit FieldReader(std::string_view body) : rest_(body) {}

  std::string_view Bytes(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      overrun_ = true;
      rest_ = {};
      return {};
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }
  char Byte() { return Fixed<char>(); }
  uint16_t Uint16() { return __builtin_bswap16(Fixed<uint16_t>()); }
  int32_t Int32() { return static_cast<int32_t>(__builtin_bswap32(Fixed<uint32_t>())); }
  std::string_view String() {
    const std::string_view text = Bytes(rest_.starts_with('\0') ? 0 : rest_.find('\0'));
    Bytes(1);
    return text;
  }

  bool overrun() const { return overrun_; }
  // True if the fields read were exactly the message.
  bool exhausted() const { return !overrun_ && rest_.empty(); }

 private:
  template <typename T>
  T Fixed() {
    const std::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? T{} : Load<T>(bytes.data());
  }

  std::string_view rest_;
  bool overrun_ = false;
};

// A queue of bytes: written at the back, consumed from the front.
class ByteQueue {
 public:
  std::string_view data() const { return {storage_.get() + begin_, end_ - begin_}; }
  size_t size() const { return end_ - begin_; }

  // Makes room for at least `size` more bytes, which may move those that are queued.
  char* Reserve(size_t size) {
    if (size > room()) [[unlikely]]
      MakeRoom(size);
    return storage_.get() + end_;
  }
  size_t room() const { return capacity_ - end_; }
  void Extend(size_t size) { end_ += size; }

  // The bytes stay readable until the next Reserve or Shrink.
  void Consume(size_t size) {
    begin_ += size;
    if (begin_ == end_) begin_ = end_ = 0;
  }

  // Gives back the memory of a large transfer once it is over.
  void Shrink() {
    if (capacity_ > kKeptBytes && end_ == 0) [[unlikely]]
      *this = ByteQueue();
  }

 private:
  static constexpr size_t kKeptBytes = 32 << 10;

  void MakeRoom(size_t size);

  std::unique_ptr<char[]> storage_;
  size_t capacity_ = 0;
  size_t begin_ = 0;
  size_t end_ = 0;
};

// Appends one message to a queue, and fills in its length when it goes out of scope.
class MessageWriter {
 public:
  MessageWriter(ByteQueue& queue, char type) : queue_(queue), start_(queue.size() + 1) {
    *queue_.Reserve(5) = type;
    queue_.Extend(5);
  }
  MessageWriter(const MessageWriter&) = delete;
  MessageWriter& operator=(const MessageWriter&) = delete;
  ~MessageWriter() {
    const size_t length = queue_.size() - start_;
    Store(queue_.Reserve(0) - length, __builtin_bswap32(static_cast<uint32_t>(length)));
  }

  MessageWriter& Bytes(std::string_view bytes) {
    if (!bytes.empty()) std::memcpy(queue_.Reserve(bytes.size()), bytes.data(), bytes.size());
    queue_.Extend(bytes.size());
    return *this;
  }
  MessageWriter& Byte(char byte) { return Fixed(byte); }
  MessageWriter& Int16(int64_t number) {
    return Fixed(__builtin_bswap16(static_cast<uint16_t>(number)));
  }
  MessageWriter& Int32(int64_t number) {
    return Fixed(__builtin_bswap32(static_cast<uint32_t>(number)));
  }
  MessageWriter& String(std::string_view text) {
    return Bytes(text.substr(0, text.find('\0'))).Byte(0);
  }

 private:
  template <typename T>
  MessageWriter& Fixed(T value) {
    Store(queue_.Reserve(sizeof value), value);
    queue_.Extend(sizeof value);
    return *this;
  }

  ByteQueue& queue_;
  size_t start_;  // Of the length, counted from the front of the queue.
};

// Appends a message without fields.
inline void WriteEmpty(ByteQueue& queue, char type) { const MessageWriter writer(queue, type); }

// Appends an ErrorResponse, or with a lesser severity than "ERROR" and "FATAL" a NoticeResponse.
void WriteReport(ByteQueue& queue, std::string_view severity, const Report& report,
                 int position = 0);

Status ProtocolViolation(std::string_view what);

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_MESSAGE_H_
