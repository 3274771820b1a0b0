#include "plugins/builtins/number/integer_codec.h"

#include "plugins/builtins/common/ascii.h"

namespace tenon::builtins {
namespace {

int ConsumeBase(std::string_view& text) {
  if (text.size() < 2 || text[0] != '0') return 10;
  const char letter = ToLower(text[1]);
  if (letter != 'x' && letter != 'o' && letter != 'b') return 10;
  text.remove_prefix(2);
  return letter == 'x' ? 16 : (letter == 'o' ? 8 : 2);
}

// The usual form: perhaps a minus, and too few digits to overflow.
bool ParseShortDecimal(std::string_view text, int64_t& value) {
  constexpr size_t kMaxDigits = 18;
  const bool negative = Consume(text, '-');
  if (text.empty() || text.size() > kMaxDigits) return false;
  int64_t magnitude = 0;
  for (const char character : text) {
    const auto digit = static_cast<uint8_t>(character - '0');
    if (digit > 9) return false;
    magnitude = magnitude * 10 + digit;
  }
  value = negative ? -magnitude : magnitude;
  return true;
}

}  // namespace

ParseOutcome ParseInteger(std::string_view text, int64_t lowest, int64_t highest, int64_t& value) {
  if (ParseShortDecimal(text, value))
    return value < lowest || value > highest ? ParseOutcome::kOutOfRange : ParseOutcome::kOk;

  text = TrimSpaces(text);
  const bool negative = !Consume(text, '+') && Consume(text, '-');
  const int base = ConsumeBase(text);
  if (text.empty() || (base == 10 && text.front() == '_')) return ParseOutcome::kBadSyntax;
  const __int128 limit = negative ? -static_cast<__int128>(lowest) : highest;
  __int128 magnitude = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    Consume(text, '_');
    if (text.empty() || DigitValue(text.front()) >= base) return ParseOutcome::kBadSyntax;
    magnitude = magnitude * base + DigitValue(text.front());
    if (magnitude > limit) return ParseOutcome::kOutOfRange;
  }
  value = static_cast<int64_t>(negative ? -magnitude : magnitude);
  return ParseOutcome::kOk;
}

}  // namespace tenon::builtins
