// The format strings of to_char and to_number for numbers, such as 'FM999G990D00', in the C locale.
#ifndef PLUGINS_BUILTINS_NUMBER_NUMBER_PICTURE_H_
#define PLUGINS_BUILTINS_NUMBER_NUMBER_PICTURE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::builtins {

struct NumberPicture {
  enum class Token : uint8_t {
    kLiteral,
    kNine,
    kZero,
    kPoint,
    kGroupSeparator,
    kCurrency,
    kMinus,
    kPlus,
    kSign,
    kRoman,
    kOrdinal,
    // These only change how other tokens behave.
    kAnchoredSign,
    kBrackets,
    kCompact,
    kShift,
    kScientific,
    kBlank,
    kIgnored
  };
  struct Item {
    Token token;
    std::string text;  // As written; one character for a literal.
  };
  enum class Anchor : uint8_t { kNone, kBefore, kAfter };

  // Replaces the picture. Returns what is wrong with `format`, or null.
  const char* Parse(std::string_view format);

  bool Has(Token token) const { return (seen >> static_cast<int>(token) & 1) != 0; }
  bool has_minus() const { return Has(Token::kMinus) || Has(Token::kSign); }
  bool has_plus() const { return Has(Token::kPlus) || Has(Token::kSign); }

  std::vector<Item> items;
  uint32_t seen = 0;
  int32_t whole_digits = 0;
  int32_t fraction_digits = 0;
  int32_t shift_digits = 0;           // After V.
  std::optional<int32_t> first_zero;  // The place of the first 0 before the point.
  int32_t digits_to_last_zero = 0;
  Anchor anchor = Anchor::kNone;  // Which side of the point S is on.
  int32_t digits_before_anchor = 0;
};

// Fills the picture with a number written as [-]digits[.digits], rounded to fit it already.
std::string FillPicture(const NumberPicture& picture, std::string_view number,
                        int32_t fraction_digits);

// Picks a number out of `text`, and gives it as [sign]digits[.digits]. Empty for a bad Roman
// numeral.
std::optional<std::string> ReadPicture(const NumberPicture& picture, std::string_view text);

// Fifteen number signs unless the value is from 1 to 3999.
std::string RomanNumeral(int64_t value);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_NUMBER_PICTURE_H_
