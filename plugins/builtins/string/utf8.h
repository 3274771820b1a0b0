// Counting and stepping through characters. Text is valid UTF-8 unless a function says otherwise.
#ifndef PLUGINS_BUILTINS_STRING_UTF8_H_
#define PLUGINS_BUILTINS_STRING_UTF8_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

inline bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

// The bytes of the character that starts with `lead`.
inline size_t CharacterSize(char lead) {
  return std::max(std::countl_one(static_cast<uint8_t>(lead)), 1);
}

inline std::string_view FirstCharacter(std::string_view text) {
  return text.substr(0, text.empty() ? 0 : CharacterSize(text.front()));
}

inline bool IsAscii(std::string_view text) {
  constexpr size_t kWord = sizeof(uint64_t);
  uint64_t bits = 0;
  if (text.size() < kWord) {
    for (const char c : text) bits |= static_cast<uint8_t>(c);
  } else {
    bits = Load<uint64_t>(text.data() + text.size() - kWord);
#pragma clang loop vectorize(disable) unroll(disable)  // Most texts are too short to gain.
    for (size_t i = 0; i + kWord < text.size(); i += kWord) bits |= Load<uint64_t>(text.data() + i);
  }
  return (bits & 0x8080808080808080) == 0;
}

inline int32_t CharacterCount(std::string_view text) {
  if (IsAscii(text)) return static_cast<int32_t>(text.size());
  int32_t count = 0;
  for (const char byte : text) count += IsContinuation(byte) ? 0 : 1;
  return count;
}

// The offset past the first `count` characters, or the end. 0 for a negative count.
inline size_t CharacterOffset(std::string_view text, int64_t count) {
  if (count >= std::ssize(text)) return text.size();
  if (count <= 0) return 0;
  if (IsAscii(text.substr(0, count))) return count;
  size_t offset = 0;
  for (; count > 0 && offset < text.size(); --count) offset += CharacterSize(text[offset]);
  return offset;
}

// The longest run of whole characters at the start that has at most `size` bytes.
inline std::string_view ClipToBytes(std::string_view text, size_t size) {
  if (size >= text.size()) return text;
  while (IsContinuation(text[size])) --size;
  return text.substr(0, size);
}

// Removes the first character, which must be there, and returns its code point.
int32_t ConsumeCodePoint(std::string_view& text);
void AppendCodePoint(std::string& out, int32_t code_point);

// Fails the row unless `bytes` is valid UTF-8 without NUL.
bool CheckText(Call& call, std::string_view bytes);

// Map each character to one character, as the C.UTF-8 locale does.
// Writes ASCII `text` to `out` in the other case: its capitals if `lower`, else its small letters.
void ChangeAsciiCase(std::string_view text, bool lower, char* out);
std::string Lowercase(std::string_view text);
std::string Uppercase(std::string_view text);
std::string Capitalized(std::string_view text);
std::string CaseFolded(std::string_view text);

// Whether Unicode has given every code point a meaning.
bool IsAssigned(std::string_view text);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_UTF8_H_
