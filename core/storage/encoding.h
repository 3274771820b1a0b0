// Variable-length integers, for log records and the control file.
#ifndef TENON_CORE_STORAGE_ENCODING_H_
#define TENON_CORE_STORAGE_ENCODING_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace tenon {

inline void PutNumber(std::string& out, uint64_t number) {
  for (; number >= 0x80; number >>= 7) out.push_back(static_cast<char>(number | 0x80));
  out.push_back(static_cast<char>(number));
}

inline void PutBytes(std::string& out, std::string_view bytes) {
  PutNumber(out, bytes.size());
  out.append(bytes);
}

// Reads what the above wrote. Past the end it yields zeros, and `ok` turns false.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  uint64_t Number() {
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return number;
    }
    ok_ = false;
    return 0;
  }

  std::string_view Bytes() {
    const uint64_t size = Number();
    if (size > rest_.size()) ok_ = false;
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(bytes.size());
    return bytes;
  }

  bool ok() const { return ok_; }
  bool more() const { return ok_ && !rest_.empty(); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_ENCODING_H_
