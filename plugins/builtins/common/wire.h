// Big-endian values, as PostgreSQL's binary format and key bytes have them.
#ifndef PLUGINS_BUILTINS_COMMON_WIRE_H_
#define PLUGINS_BUILTINS_COMMON_WIRE_H_

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/builtins/common/errors.h"
#include "tenon/call.h"

namespace tenon::builtins {

template <typename T>
T ByteSwapped(T value) {
  auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
  std::reverse(bytes.begin(), bytes.end());
  return std::bit_cast<T>(bytes);
}

template <typename T>
void AppendBigEndian(std::string& out, T value) {
  const T swapped = ByteSwapped(value);
  out.append(reinterpret_cast<const char*>(&swapped), sizeof swapped);
}

// A length and that many bytes, or the length -1.
inline void AppendField(std::string& out, std::optional<std::string_view> field) {
  AppendBigEndian(out, field ? static_cast<int32_t>(field->size()) : -1);
  out += field.value_or("");
}

// The `send` of a fixed-width number, and the key of an unsigned one.
template <typename T>
Bytes SendFixed(T value) {
  Bytes bytes{};
  bytes.small.size = sizeof value;
  Store(bytes.small.data, ByteSwapped(value));
  return bytes;
}

template <typename T>
T ReceiveFixed(Call& call, std::string_view bytes) {
  if (bytes.size() != sizeof(T)) return BadBinary(call);
  return ByteSwapped(Load<T>(bytes.data()));
}

template <size_t kLength>
size_t FixedKeyLength(const char* /*bytes*/, size_t available) {
  return available >= kLength ? kLength : 0;
}

inline Bytes Unchanged(BytesRef value) { return value; }

// Reads a message. A read past its end gives nothing, and the reader is then no longer ok().
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  bool done() const { return ok_ && rest_.empty(); }

  std::string_view Take(size_t size) {
    ok_ = ok_ && size <= rest_.size();
    if (!ok_) return {};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename T>
  T Read() {
    const std::string_view bytes = Take(sizeof(T));
    return ok_ ? ByteSwapped(Load<T>(bytes.data())) : T{};
  }

  // A length and that many bytes; empty for the length -1.
  std::optional<std::string_view> ReadField() {
    const auto length = Read<int32_t>();
    if (length == -1) return std::nullopt;
    return Take(static_cast<uint32_t>(length));
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_WIRE_H_
