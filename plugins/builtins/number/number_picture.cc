#include "plugins/builtins/number/number_picture.h"

#include <algorithm>
#include <utility>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/string/utf8.h"

namespace tenon::builtins {
namespace {

using Token = NumberPicture::Token;
using Anchor = NumberPicture::Anchor;

constexpr size_t kRomanWidth = 15;
constexpr int64_t kLargestRoman = 3999;

constexpr std::pair<std::string_view, Token> kKeywords[] = {
    {"9", Token::kNine},     {"0", Token::kZero},           {".", Token::kPoint},
    {"D", Token::kPoint},    {",", Token::kGroupSeparator}, {"G", Token::kGroupSeparator},
    {"L", Token::kCurrency}, {"MI", Token::kMinus},         {"PL", Token::kPlus},
    {"SG", Token::kSign},    {"RN", Token::kRoman},         {"TH", Token::kOrdinal},
    {"SP", Token::kIgnored}, {"S", Token::kAnchoredSign},   {"PR", Token::kBrackets},
    {"FM", Token::kCompact}, {"V", Token::kShift},          {"EEEE", Token::kScientific},
    {"B", Token::kBlank},    {"C", Token::kIgnored}};

constexpr std::pair<int64_t, std::string_view> kRomanParts[] = {
    {1000, "M"}, {900, "CM"}, {500, "D"}, {400, "CD"}, {100, "C"}, {90, "XC"}, {50, "L"},
    {40, "XL"},  {10, "X"},   {9, "IX"},  {5, "V"},    {4, "IV"},  {1, "I"}};

// Why `token` cannot follow what the picture has so far, or null.
const char* Conflict(const NumberPicture& picture, Token token) {
  const bool signed_by_column = picture.has_minus() || picture.has_plus();
  const bool anchored = picture.Has(Token::kAnchoredSign);
  const bool has_any_sign = signed_by_column || anchored || picture.Has(Token::kBrackets);
  const auto when = [](bool condition, const char* problem) {
    return condition ? problem : nullptr;
  };
  if (picture.Has(Token::kScientific)) return "\"EEEE\" must be the last pattern used";
  switch (token) {
    case Token::kNine:
    case Token::kZero:
      return when(picture.Has(Token::kBrackets), "digits must be ahead of \"PR\"");
    case Token::kPoint:
      if (picture.Has(Token::kPoint)) return "multiple decimal points";
      return when(picture.Has(Token::kShift), "cannot use \"V\" and decimal point together");
    case Token::kShift:
      return when(picture.Has(Token::kPoint), "cannot use \"V\" and decimal point together");
    case Token::kAnchoredSign:
      return when(has_any_sign, "cannot use \"S\" with another sign pattern");
    case Token::kMinus:
    case Token::kPlus:
    case Token::kSign:
      return when(anchored, "cannot use \"S\" with another sign pattern");
    case Token::kBrackets:
      return when(anchored || signed_by_column, "cannot use \"PR\" with another sign pattern");
    case Token::kRoman:
      return when(picture.Has(Token::kRoman), "cannot use \"RN\" twice");
    case Token::kScientific:
      return when(has_any_sign || picture.Has(Token::kCompact) || picture.Has(Token::kRoman) ||
                      picture.Has(Token::kShift) || picture.Has(Token::kBlank),
                  "\"EEEE\" is incompatible with other formats");
    default:
      return nullptr;
  }
}

void Note(NumberPicture& picture, Token token) {
  const bool after_point = picture.Has(Token::kPoint);
  if (token == Token::kNine && picture.Has(Token::kShift)) {
    ++picture.shift_digits;
  } else if (token == Token::kNine || token == Token::kZero) {
    if (token == Token::kZero && !after_point && !picture.first_zero)
      picture.first_zero = picture.whole_digits;
    ++(after_point ? picture.fraction_digits : picture.whole_digits);
    if (token == Token::kZero)
      picture.digits_to_last_zero = picture.whole_digits + picture.fraction_digits;
  } else if (token == Token::kAnchoredSign) {
    picture.anchor = after_point ? Anchor::kAfter : Anchor::kBefore;
    picture.digits_before_anchor = picture.whole_digits;
  }
  picture.seen |= 1U << static_cast<int>(token);
}

// Writes a number through a picture, one column at a time.
class Filler {
 public:
  Filler(const NumberPicture& picture, std::string_view number, int32_t fraction_digits)
      : picture_(picture),
        compact_(picture.Has(Token::kCompact)),
        negative_(Consume(number, '-')),
        digits_(number),
        has_fraction_(fraction_digits > 0) {
    const int32_t whole_columns = picture.whole_digits + picture.shift_digits;
    padding_ = whole_columns - static_cast<int32_t>(std::min(digits_.find('.'), digits_.size()));
    if (padding_ < 0) {
      digits_ = Cat(std::string(whole_columns, '#'), '.', std::string(fraction_digits, '#'));
      padding_ = 0;
    }

    brackets_ = picture.Has(Token::kBrackets);
    anchor_ = picture.anchor;
    if (picture.has_minus() || picture.has_plus()) {
      sign_is_pending_ = !picture.has_minus();
    } else {
      sign_is_pending_ = negative_ || !compact_ || anchor_ != Anchor::kNone;
      brackets_ = brackets_ && (negative_ || !compact_);
      if (anchor_ == Anchor::kBefore && picture.digits_before_anchor == whole_columns)
        anchor_ = Anchor::kAfter;
    }

    columns_ = whole_columns + fraction_digits + (picture.Has(Token::kPoint) ? 1 : 0);
    if (padding_ == 0 && !sign_is_pending_) --columns_;
    if (compact_ && picture.Has(Token::kPoint) && digits_.find('.') != std::string::npos) {
      const size_t last_zero = std::max(picture.digits_to_last_zero - padding_, 0);
      last_shown_ =
          std::max(digits_.find_last_not_of('0'), std::min(last_zero, digits_.size() - 1));
    }
  }

  std::string Run() && {
    for (const NumberPicture::Item& item : picture_.items) Write(item);
    return out_.substr(0, out_.find('\0'));
  }

 private:
  void Blank() { out_.append(compact_ ? 0 : 1, ' '); }
  void WriteOrBlank(bool condition, char c) { condition ? out_.push_back(c) : Blank(); }
  char sign() const { return negative_ ? '-' : '+'; }

  void Write(const NumberPicture::Item& item) {
    const bool lower = item.text.front() >= 'a';
    switch (item.token) {
      case Token::kLiteral:
        return Append(out_, item.text);
      case Token::kNine:
      case Token::kZero:
      case Token::kPoint:
        return WriteColumn(item.token);
      case Token::kGroupSeparator:
        return WriteOrBlank(wrote_digit_, ',');
      case Token::kCurrency:
        return out_.push_back(' ');
      case Token::kMinus:
        return WriteOrBlank(negative_, '-');
      case Token::kPlus:
        return WriteOrBlank(!negative_, '+');
      case Token::kSign:
        return out_.push_back(sign());
      case Token::kOrdinal:
        if (negative_ || !IsDigit(digits_.back()) || picture_.Has(Token::kPoint)) return;
        return Append(out_, lower ? OrdinalSuffix() : Uppercase(OrdinalSuffix()));
      default:
        return;
    }
  }

  std::string OrdinalSuffix() const {
    if (digits_.size() > 1 && digits_[digits_.size() - 2] == '1') return "th";
    const char last = digits_.back();
    return last == '1' ? "st" : (last == '2' ? "nd" : (last == '3' ? "rd" : "th"));
  }

  // The zero of 0.5, which is shown only for a 0 in the picture or if no fraction is.
  bool AtOptionalZero() const {
    return !picture_.first_zero && next_ == 0 && digits_[0] == '0' && has_fraction_;
  }
  bool FractionIsHidden() const { return last_shown_ && digits_[*last_shown_] == '.'; }

  void WriteLeadingSign() {
    if (anchor_ == Anchor::kAfter) return;
    sign_is_pending_ = false;
    if (anchor_ == Anchor::kBefore) return out_.push_back(sign());
    WriteOrBlank(negative_, brackets_ ? '<' : '-');
  }

  void WriteColumn(Token token) {
    const bool zero_filled = picture_.first_zero && *picture_.first_zero <= column_;
    if (sign_is_pending_ && (column_ >= padding_ || zero_filled) &&
        (!AtOptionalZero() || FractionIsHidden())) {
      WriteLeadingSign();
    }
    if (column_ < padding_) {
      wrote_digit_ = zero_filled;
      WriteOrBlank(zero_filled, '0');
    } else {
      WriteDigit(token);
    }
    ++column_;
    if (last_shown_ == next_ || column_ != columns_) return;
    if (brackets_ && !sign_is_pending_) out_ += negative_ ? '>' : ' ';
    if (anchor_ == Anchor::kAfter) out_ += sign();
  }

  void WriteDigit(Token token) {
    const char digit = digits_[next_];  // NUL past the end, where the result then ends.
    wrote_digit_ = false;
    if (digit == '.') {
      out_ += digit;
    } else if (last_shown_ && next_ > *last_shown_ && token != Token::kZero) {
      // A trailing zero, which FM drops.
    } else if (AtOptionalZero()) {
      WriteOrBlank(FractionIsHidden(), '0');
    } else {
      out_ += digit;
      wrote_digit_ = true;
    }
    if (next_ < digits_.size()) ++next_;
  }

  const NumberPicture& picture_;
  const bool compact_;
  const bool negative_;
  std::string digits_;
  const bool has_fraction_;
  int32_t padding_ = 0;  // Columns before the first digit.
  int32_t columns_ = 0;  // After this many comes a trailing sign.
  std::optional<size_t> last_shown_;
  Anchor anchor_ = Anchor::kNone;
  bool brackets_ = false;
  bool sign_is_pending_ = false;

  std::string out_;
  int32_t column_ = 0;
  size_t next_ = 0;
  bool wrote_digit_ = false;
};

// Reads leniently: each token takes about one character, and keeps it if it belongs to a number.
class Scanner {
 public:
  Scanner(const NumberPicture& picture, std::string_view text) : picture_(picture), rest_(text) {}

  std::optional<std::string> Run() && {
    for (const NumberPicture::Item& item : picture_.items) {
      if (rest_.empty()) break;
      if (item.token == Token::kRoman) return ReadRoman();
      Read(item.token);
    }
    if (digits_.ends_with('.')) digits_.pop_back();
    return sign_ + digits_;
  }

 private:
  void Skip() { rest_.remove_prefix(FirstCharacter(rest_).size()); }
  void SkipDecoration() {
    if (rest_.find_first_of("0123456789.,+-") != 0) Skip();
  }
  bool TakeSign(std::string_view allowed) {
    if (rest_.empty() || allowed.find(rest_.front()) == std::string_view::npos) return false;
    sign_ = rest_.front() == '+' ? '+' : '-';
    Skip();
    return true;
  }

  void Read(Token token) {
    switch (token) {
      case Token::kLiteral:
        return Skip();
      case Token::kNine:
      case Token::kZero:
      case Token::kPoint:
        return ReadColumn(token);
      case Token::kGroupSeparator:
        if (!picture_.Has(Token::kCompact)) Consume(rest_, ',');
        return;
      case Token::kCurrency:
        return SkipDecoration();
      case Token::kOrdinal:
        for (int i = 0; i < 2 && !picture_.Has(Token::kPoint); ++i) SkipDecoration();
        return;
      case Token::kMinus:
      case Token::kPlus:
      case Token::kSign:
        if (!TakeSign(token == Token::kSign ? "+-" : (token == Token::kPlus ? "+" : "-")))
          SkipDecoration();
        return;
      default:
        return;
    }
  }

  void ReadColumn(Token token) {
    Consume(rest_, ' ');
    if (sign_ == ' ' && token != Token::kPoint && digit_count_ == 0) {
      TakeSign(picture_.Has(Token::kBrackets) ? "+-<" : "+-");
    }
    if (rest_.empty()) return;
    const char c = rest_.front();
    const size_t point = digits_.find('.');
    const bool in_fraction = point != std::string::npos;
    const bool belongs = IsDigit(c) || (c == '.' && picture_.Has(Token::kPoint) && !in_fraction);
    if (belongs && in_fraction &&
        std::cmp_equal(digits_.size() - point - 1, picture_.fraction_digits)) {
      return Skip();
    }
    if (belongs) digits_ += c;
    if (IsDigit(c)) ++digit_count_;
    const bool wants_sign = sign_ == ' ' && digit_count_ > 0;
    if (wants_sign && !belongs && (picture_.has_minus() || picture_.has_plus()) && TakeSign("+-"))
      return;
    Skip();
    if (wants_sign && belongs && picture_.anchor != Anchor::kNone) TakeSign("+-");
  }

  std::optional<std::string> ReadRoman() {
    SkipSpaces(rest_);
    const std::string numeral = Uppercase(
        rest_.substr(0, std::min(rest_.find_first_not_of("IVXLCDMivxlcdm"), kRomanWidth)));
    std::string_view unread = numeral;
    int64_t value = 0;
    for (const auto& [worth, letters] : kRomanParts) {
      for (; unread.starts_with(letters); unread.remove_prefix(letters.size())) value += worth;
    }
    return RomanNumeral(value) == numeral ? std::optional(Cat(value)) : std::nullopt;
  }

  const NumberPicture& picture_;
  std::string_view rest_;
  char sign_ = ' ';
  std::string digits_;
  int32_t digit_count_ = 0;
};

}  // namespace

const char* NumberPicture::Parse(std::string_view format) {
  *this = {};
  for (bool quoted = false; !format.empty();) {
    const auto* keyword =
        std::find_if(std::begin(kKeywords), std::end(kKeywords), [&](const auto& entry) {
          return format.starts_with(entry.first) || format.starts_with(Lowercase(entry.first));
        });
    if (Consume(format, '"')) {
      quoted = !quoted;
      continue;
    }
    if (!quoted && keyword != std::end(kKeywords)) {
      if (const char* problem = Conflict(*this, keyword->second)) return problem;
      Note(*this, keyword->second);
      items.push_back({keyword->second, std::string(format.substr(0, keyword->first.size()))});
    } else {
      if (format.size() > 1 && (quoted || format[1] == '"')) Consume(format, '\\');
      items.push_back({Token::kLiteral, std::string(FirstCharacter(format))});
    }
    format.remove_prefix(items.back().text.size());
  }
  const bool decorated = first_zero || has_minus() || has_plus() || Has(Token::kPoint) ||
                         Has(Token::kAnchoredSign) || Has(Token::kBrackets) || Has(Token::kShift) ||
                         Has(Token::kBlank);
  return Has(Token::kRoman) && decorated ? "\"RN\" is incompatible with other formats" : nullptr;
}

std::string FillPicture(const NumberPicture& picture, std::string_view number,
                        int32_t fraction_digits) {
  return Filler(picture, number, fraction_digits).Run();
}

std::optional<std::string> ReadPicture(const NumberPicture& picture, std::string_view text) {
  return Scanner(picture, text).Run();
}

std::string RomanNumeral(int64_t value) {
  std::string numeral;
  if (value < 1 || value > kLargestRoman) return numeral.assign(kRomanWidth, '#');
  for (const auto& [worth, letters] : kRomanParts) {
    for (; value >= worth; value -= worth) numeral += letters;
  }
  return numeral;
}

}  // namespace tenon::builtins
