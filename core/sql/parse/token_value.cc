// The values of tokens: escapes, bases and case folding.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/catalog/object.h"
#include "core/sql/parse/characters.h"
#include "core/sql/parse/lexer.h"

namespace tenon {
namespace {

using syntax::DigitValue;
using syntax::Lower;

constexpr size_t kMaxPrefixedDigits = 4096;  // Changing the base takes quadratic time.

StatusOr<std::string> DecodeNumber(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  const int base = digits.size() > 2 && digits[0] == '0' ? syntax::BaseOfPrefix(digits[1]) : 10;
  if (base == 10) return digits;
  if (digits.size() > kMaxPrefixedDigits) {
    return SqlError(sqlstate::kNumericValueOutOfRange, "integer constant has too many digits");
  }
  std::string decimal = "0";  // Least significant first.
  for (const char digit : std::string_view(digits).substr(2)) {
    int carry = DigitValue(digit);
    for (char& place : decimal) {
      carry += (place - '0') * base;
      place = static_cast<char>('0' + carry % 10);
      carry /= 10;
    }
    for (; carry != 0; carry /= 10) decimal.push_back(static_cast<char>('0' + carry % 10));
  }
  std::reverse(decimal.begin(), decimal.end());
  return decimal;
}

// Takes at least `fewest` and at most `most` digits from the front of `text`.
std::optional<uint32_t> TakeDigits(std::string_view& text, int base, size_t fewest, size_t most) {
  uint32_t value = 0;
  size_t count = 0;
  for (; count < most && count < text.size() && DigitValue(text[count]) < base; ++count) {
    value = value * base + DigitValue(text[count]);
  }
  if (count < fewest) return std::nullopt;
  text.remove_prefix(count);
  return value;
}

bool IsValidUtf8WithoutNul(std::string_view text) {
  constexpr uint32_t kSmallest[] = {1, 0x80, 0x800, 0x10000};
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    if ((lead & 0xC0) == 0x80 || lead > 0xF4) return false;
    const int trailing = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
    uint32_t code = trailing == 0 ? lead : lead & (0x3F >> trailing);
    for (int n = 0; n < trailing; ++n, ++i) {
      if (i == text.size() || (text[i] & 0xC0) != 0x80) return false;
      code = code << 6 | (text[i] & 0x3F);
    }
    if (code < kSmallest[trailing] || code > 0x10FFFF || (code & ~0x7FFU) == 0xD800) return false;
  }
  return true;
}

// Collects bytes and code points, pairing UTF-16 surrogates.
class Unescaped {
 public:
  void AddByte(char byte) {
    unpaired_ |= high_surrogate_ != 0;
    text_.push_back(byte);
  }

  void AddCodePoint(uint32_t code) {
    const bool is_low = (code & ~0x3FFU) == 0xDC00;
    unpaired_ |= is_low != (high_surrogate_ != 0);
    if (is_low) code = 0x10000 + ((high_surrogate_ & 0x3FF) << 10 | (code & 0x3FF));
    high_surrogate_ = (code & ~0x3FFU) == 0xD800 ? code : 0;
    out_of_range_ |= code == 0 || code > 0x10FFFF;
    if (high_surrogate_ != 0) return;
    constexpr uint8_t kLeads[] = {0, 0xC0, 0xE0, 0xF0};
    const int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text_.push_back(static_cast<char>(kLeads[trailing] | code >> (6 * trailing)));
    for (int n = trailing - 1; n >= 0; --n) {
      text_.push_back(static_cast<char>(0x80 | ((code >> (6 * n)) & 0x3F)));
    }
  }

  StatusOr<std::string> Finish() && {
    if (out_of_range_) return SqlError(sqlstate::kSyntaxError, "invalid Unicode escape value");
    if (unpaired_ || high_surrogate_ != 0) {
      return SqlError(sqlstate::kSyntaxError, "invalid Unicode surrogate pair");
    }
    if (!IsValidUtf8WithoutNul(text_)) {
      return SqlError(sqlstate::kCharacterNotInRepertoire,
                      "invalid byte sequence for encoding \"UTF8\"");
    }
    return std::move(text_);
  }

 private:
  std::string text_;
  uint32_t high_surrogate_ = 0;
  bool unpaired_ = false;
  bool out_of_range_ = false;
};

// Takes a quoted text, with its continuations, from the front of `text`. Doubled quotes become
// single, and backslash escapes stay as they are.
std::string TakeQuoted(std::string_view& text, bool has_backslashes) {
  const char quote = text[0];
  std::string body;
  for (size_t i = 1;; ++i) {
    if (has_backslashes && text[i] == '\\') {
      body.push_back(text[i++]);
    } else if (text[i] == quote && (++i == text.size() || text[i] != quote)) {
      while (i < text.size() && (syntax::IsBlank(text[i]) || text[i] == '-')) {
        i = text[i] == '-' ? text.find_first_of("\r\n", i) : i + 1;
      }
      if (i < text.size() && text[i] == quote) continue;
      text.remove_prefix(std::min(i, text.size()));
      return body;
    }
    body.push_back(text[i]);
  }
}

StatusOr<std::string> DecodeBackslashes(std::string_view text) {
  constexpr std::string_view kLetters = "bfnrtv";
  constexpr std::string_view kControls = "\b\f\n\r\t\v";
  Unescaped out;
  while (!text.empty()) {
    const bool escaped = text[0] == '\\';
    if (escaped) text.remove_prefix(1);
    const char c = text[0];
    if (escaped && DigitValue(c) < 8) {
      out.AddByte(static_cast<char>(TakeDigits(text, 8, 1, 3).value_or(0)));
      continue;
    }
    text.remove_prefix(1);
    if (!escaped) {
      out.AddByte(c);
    } else if (c == 'x') {
      out.AddByte(static_cast<char>(TakeDigits(text, 16, 1, 2).value_or('x')));
    } else if (Lower(c) == 'u') {
      const size_t length = c == 'u' ? 4 : 8;
      const std::optional<uint32_t> code = TakeDigits(text, 16, length, length);
      if (!code) {
        return SqlError(sqlstate::kInvalidEscapeSequence, "invalid Unicode escape")
            .Hint("Unicode escapes must be \\uXXXX or \\UXXXXXXXX.");
      }
      out.AddCodePoint(*code);
    } else {
      const size_t letter = kLetters.find(c);
      out.AddByte(letter == std::string_view::npos ? c : kControls[letter]);
    }
  }
  return std::move(out).Finish();
}

StatusOr<std::string> DecodeUnicodeEscapes(std::string_view text, char escape) {
  if (DigitValue(escape) < 16 || syntax::IsBlank(escape) || escape == '+' || escape == '\'' ||
      escape == '"') {
    return SqlError(sqlstate::kSyntaxError, "invalid Unicode escape character");
  }
  Unescaped out;
  while (!text.empty()) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c != escape || text.starts_with(escape)) {
      if (c == escape) text.remove_prefix(1);
      out.AddByte(c);
      continue;
    }
    const size_t length = text.starts_with('+') ? 6 : 4;
    if (length == 6) text.remove_prefix(1);
    const std::optional<uint32_t> code = TakeDigits(text, 16, length, length);
    if (!code) {
      return SqlError(sqlstate::kSyntaxError, "invalid Unicode escape")
          .Hint("Unicode escapes must be \\XXXX or \\+XXXXXX.");
    }
    out.AddCodePoint(*code);
  }
  return std::move(out).Finish();
}

StatusOr<std::string> DecodeQuoted(const Token& token) {
  std::string_view text = token.text;
  if (token.is_plain) return std::string(text.substr(1, text.size() - 2));
  const char prefix = Lower(text[0]);
  if (prefix == '$') {
    const size_t tag_size = text.find('$', 1) + 1;
    return std::string(text.substr(tag_size, text.size() - 2 * tag_size));
  }
  text.remove_prefix(text.find_first_of("'\""));
  std::string body = TakeQuoted(text, prefix == 'e');
  if (prefix == 'e') return DecodeBackslashes(body);
  if (prefix == 'u') return DecodeUnicodeEscapes(body, text.empty() ? '\\' : text[text.size() - 2]);
  return body;
}

StatusOr<std::string> DecodeWithoutOffset(const Token& token) {
  switch (token.kind) {
    case TokenKind::kWord: {
      std::string name(ClipName(token.text, kMaxNameBytes));
      for (char& c : name) c = Lower(c);
      return name;
    }
    case TokenKind::kQuotedName: {
      ASSIGN_OR_RETURN(const std::string name, DecodeQuoted(token));
      return std::string(ClipName(name, kMaxNameBytes));
    }
    case TokenKind::kString:
      return DecodeQuoted(token);
    case TokenKind::kInteger:
    case TokenKind::kDecimal:
      if (token.is_plain) return std::string(token.text);
      return DecodeNumber(token.text);
    default:
      return std::string(token.text == "!=" ? "<>" : token.text);
  }
}

}  // namespace

StatusOr<std::string> Decode(const Token& token) {
  StatusOr<std::string> value = DecodeWithoutOffset(token);
  if (!value.ok()) return WithOffset(value.status(), token.offset);
  return value;
}

}  // namespace tenon
