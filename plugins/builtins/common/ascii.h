// ASCII character classes, whatever the process's locale.
#ifndef PLUGINS_BUILTINS_COMMON_ASCII_H_
#define PLUGINS_BUILTINS_COMMON_ASCII_H_

#include <algorithm>
#include <string_view>

namespace tenon::builtins {

inline constexpr std::string_view kHexDigits = "0123456789abcdef";

constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char ToUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

// The value of a hexadecimal digit; 16 for any other character.
constexpr int DigitValue(char c) {
  if (IsDigit(c)) return c - '0';
  return ToLower(c) >= 'a' && ToLower(c) <= 'f' ? ToLower(c) - 'a' + 10 : 16;
}

inline void SkipSpaces(std::string_view& text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
}

inline std::string_view TrimSpaces(std::string_view text) {
  SkipSpaces(text);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

inline bool Consume(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

inline bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return ToLower(x) == ToLower(y); });
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_ASCII_H_
