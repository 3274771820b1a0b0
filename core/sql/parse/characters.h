// The classes of characters that tokens are made of.
#ifndef TENON_CORE_SQL_PARSE_CHARACTERS_H_
#define TENON_CORE_SQL_PARSE_CHARACTERS_H_

namespace tenon::syntax {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsNewline(char c) { return c == '\n' || c == '\r'; }
constexpr bool IsBlank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char Lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool StartsName(char c) {
  return (Lower(c) >= 'a' && Lower(c) <= 'z') || c == '_' || (c & 0x80) != 0;
}
constexpr bool ContinuesName(char c) { return StartsName(c) || IsDigit(c) || c == '$'; }

// The value of a hexadecimal digit, or 16.
constexpr int DigitValue(char c) {
  if (IsDigit(c)) return c - '0';
  return Lower(c) >= 'a' && Lower(c) <= 'f' ? Lower(c) - 'a' + 10 : 16;
}

// The base that the letter after a leading 0 selects, or 10.
constexpr int BaseOfPrefix(char letter) {
  switch (Lower(letter)) {
    case 'x':
      return 16;
    case 'o':
      return 8;
    case 'b':
      return 2;
    default:
      return 10;
  }
}

}  // namespace tenon::syntax

#endif  // TENON_CORE_SQL_PARSE_CHARACTERS_H_
