// Character classes and small scanners that ignore the locale.
#ifndef TENON_PLUGINS_LIB_CALENDAR_ASCII_H_
#define TENON_PLUGINS_LIB_CALENDAR_ASCII_H_

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenon::calendar {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsAlpha(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool IsAlnum(char c) { return IsDigit(c) || IsAlpha(c); }
constexpr bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool IsPunct(char c) { return c > ' ' && c < 0x7f && !IsAlnum(c); }
constexpr char Lower(char c) { return IsAlpha(c) ? static_cast<char>(c | 0x20) : c; }
constexpr char Upper(char c) { return IsAlpha(c) ? static_cast<char>(c & ~0x20) : c; }

inline bool SameIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return Lower(x) == Lower(y); });
}

// The first character, or NUL at the end.
constexpr char Peek(std::string_view text) { return text.empty() ? '\0' : text[0]; }

inline bool Take(std::string_view& text, char c) {
  if (text.empty() || text[0] != c) return false;
  text.remove_prefix(1);
  return true;
}

template <typename Predicate>
std::string_view TakeWhile(std::string_view& text, Predicate matches) {
  size_t size = 0;
  while (size < text.size() && matches(text[size])) ++size;
  const std::string_view taken = text.substr(0, size);
  text.remove_prefix(size);
  return taken;
}

// Takes an integer with an optional sign; takes nothing and gives 0 if no digit follows. A value
// past 64 bits stays past them.
inline __int128 TakeInteger(std::string_view& text) {
  std::string_view rest = text;
  const bool negative = Take(rest, '-');
  if (!negative) Take(rest, '+');
  if (!IsDigit(Peek(rest))) return 0;
  __int128 value = 0;
  for (const char digit : TakeWhile(rest, IsDigit)) {
    if (value <= UINT64_MAX) value = value * 10 + (digit - '0');
  }
  text = rest;
  return negative ? -value : value;
}

// Appends the digits of `value`, after zeros up to `width` characters, the sign included.
inline void AppendInteger(std::string& out, int64_t value, int width = 0) {
  char digits[24];
  const char* end = std::to_chars(digits, digits + sizeof digits, value).ptr;
  const char* start = digits;
  if (value < 0) out += *start++;
  if (end - digits < width) out.append(width - (end - digits), '0');
  out.append(start, end);
}

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_ASCII_H_
