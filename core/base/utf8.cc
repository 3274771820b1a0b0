#include "core/base/utf8.h"

#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace tenon {
namespace {

// The length of the longest valid start. Most text is ASCII, which passes a word at a time.
size_t ValidLength(std::string_view text) {
  constexpr uint64_t kOnes = 0x0101010101010101;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const size_t size = text.size();
  size_t at = 0;
  while (at < size) {
    if (at + 8 <= size) {
      uint64_t word = 0;
      std::memcpy(&word, bytes + at, 8);
      if (((word | (word - kOnes)) & kOnes << 7) == 0) {
        at += 8;
        continue;
      }
    }
    if (bytes[at] == 0) break;
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length =
        bytes[at] < 0x80
            ? 1
            : utf8proc_iterate(bytes + at, static_cast<utf8proc_ssize_t>(size - at), &code_point);
    if (length <= 0) break;
    at += length;
  }
  return at;
}

}  // namespace

bool IsValidText(std::string_view text) { return ValidLength(text) == text.size(); }

Status CheckText(std::string_view text) {
  const size_t valid = ValidLength(text);
  if (valid == text.size()) [[likely]]
    return OkStatus();
  constexpr std::string_view kHex = "0123456789abcdef";
  const int announced = std::countl_one(static_cast<uint8_t>(text[valid]));
  std::string shown;
  for (const unsigned char byte :
       text.substr(valid, announced >= 2 && announced <= 4 ? announced : 1)) {
    Append(shown, " 0x", kHex[byte >> 4], kHex[byte & 15]);
  }
  return SqlError(sqlstate::kCharacterNotInRepertoire,
                  "invalid byte sequence for encoding \"UTF8\":", shown);
}

std::string Excerpt(std::string_view bytes, size_t max_bytes) {
  constexpr size_t kMaxContinuationBytes = 3;
  size_t end = std::min(bytes.size(), max_bytes);
  while (end > 0 && end < bytes.size() && max_bytes - end < kMaxContinuationBytes &&
         (bytes[end] & 0xC0) == 0x80) {
    --end;
  }
  std::string text(bytes.substr(0, end));
  for (size_t at = 0; (at += ValidLength(std::string_view(text).substr(at))) < text.size();)
    text[at] = '?';
  return text;
}

size_t CountCharacters(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace tenon
