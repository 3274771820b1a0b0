#include "services/shell/import/values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "absl/time/civil_time.h"
#include "core/base/text.h"

namespace tenon::shell {
namespace {

constexpr size_t kMaxIntegerDigits = 18;
constexpr size_t kMaxValueBytes = 100;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsLetter(char c) { return absl::ascii_isalpha(c); }

template <typename Predicate>
std::string_view TakeWhile(std::string_view& text, Predicate matches) {
  const std::string_view taken(text.begin(), std::find_if_not(text.begin(), text.end(), matches));
  text.remove_prefix(taken.size());
  return taken;
}

// Takes one of `set`, and gives it or NUL.
char TakeOne(std::string_view& text, std::string_view set) {
  if (text.empty() || std::count(set.begin(), set.end(), text[0]) == 0) return '\0';
  return std::exchange(text, text.substr(1))[0];
}

std::string Lowered(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

int ValueOf(std::string_view digits) {
  int value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// Thousands may be set off by the other mark, by spaces or by apostrophes.
std::string NumberWith(std::string_view text, char point) {
  std::string number = TakeOne(text, "+-") == '-' ? "-" : "";
  const std::string_view first = TakeWhile(text, IsDigit);
  number += first;
  while (TakeOne(text, point == '.' ? ", '" : ". '") != '\0') {
    const std::string_view group = TakeWhile(text, IsDigit);
    if (first.empty() || first.size() > 3 || first[0] == '0' || group.size() != 3) return "";
    number += group;
  }
  if (TakeOne(text, {&point, 1}) != '\0') Append(number, '.', TakeWhile(text, IsDigit));
  if (number.empty() || !IsDigit(number.back())) return "";
  if (TakeOne(text, "eE") != '\0') {
    Append(number, TakeOne(text, "+-") == '-' ? "e-" : "e", TakeWhile(text, IsDigit));
    if (!IsDigit(number.back())) return "";
  }
  return text.empty() ? number : "";
}

int MonthNamed(std::string_view word) {
  constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                          "may",       "june",     "july",     "august",
                                          "september", "october",  "november", "december"};
  for (int i = 0; i < 12 && word.size() >= 3; ++i) {
    if (kMonths[i].starts_with(Lowered(word))) return i + 1;
  }
  return 0;
}

// A year of two digits lies between 1970 and 2069.
std::string DateOf(std::string_view year_digits, std::string_view month_text,
                   std::string_view day_digits) {
  if ((year_digits.size() != 2 && year_digits.size() != 4) || !IsDigit(year_digits[0]) ||
      day_digits.size() > 2)
    return "";
  int year = ValueOf(year_digits);
  if (year_digits.size() == 2) year += year < 70 ? 2000 : 1900;
  const int month = month_text.size() <= 2 ? ValueOf(month_text) : MonthNamed(month_text);
  const absl::CivilDay day(year, month, ValueOf(day_digits));
  if (year < 1000 || day.month() != month || day.day() != ValueOf(day_digits)) return "";
  return Cat(year, '-', month, '-', day.day());
}

// h:mm[:ss[.f]] [am|pm] [Z|UTC|+hh[:mm]]. Empty if it is not that.
std::string TimeOf(std::string_view text, bool& zoned) {
  const auto take_space = [&] { TakeWhile(text, [](char c) { return c == ' '; }); };
  const auto take_two = [&](std::string& out, int limit) {
    const std::string_view digits = TakeWhile(text, IsDigit);
    Append(out, ':', digits);
    return digits.size() == 2 && ValueOf(digits) <= limit;
  };
  const std::string_view hour_digits = TakeWhile(text, IsDigit);
  int hour = ValueOf(hour_digits);
  std::string rest;
  if (hour_digits.empty() || hour_digits.size() > 2 || TakeOne(text, ":") == '\0' ||
      !take_two(rest, 59))
    return "";
  if (TakeOne(text, ":") != '\0') {
    if (!take_two(rest, 60)) return "";
    if (TakeOne(text, ".,") != '\0') Append(rest, '.', TakeWhile(text, IsDigit));
  }
  take_space();
  std::string word = Lowered(TakeWhile(text, IsLetter));
  if (word == "am" || word == "pm") {
    if (hour > 12) return "";
    hour = hour % 12 + (word == "pm" ? 12 : 0);
    take_space();
    word = Lowered(TakeWhile(text, IsLetter));
  }
  zoned = !word.empty() || !text.empty();
  const bool is_utc = text.empty() && (word == "z" || word == "utc" || word == "gmt");
  const bool is_offset = word.empty() && text.size() >= 3 && text.size() <= 6 &&
                         (text[0] == '+' || text[0] == '-') &&
                         text.find_first_not_of("0123456789:", 1) == std::string_view::npos;
  return hour > 23 || (zoned && !is_utc && !is_offset)
             ? ""
             : Cat(' ', hour, rest, is_utc ? "+00" : text);
}

}  // namespace

std::string_view Trim(std::string_view value) {
  TakeWhile(value, [](char c) { return c == ' ' || c == '\t'; });
  return value.substr(0, value.find_last_not_of(" \t") + 1);
}

Readings ReadTruth(std::string_view value) {
  const std::string word = value.size() <= 5 ? Lowered(value) : "";
  if (word != "true" && word != "false") return {};
  return {{word, word}};
}

Readings ReadNumber(std::string_view value) {
  if (value.empty() || value.size() > kMaxValueBytes) return {};
  if (value.size() <= kMaxIntegerDigits && std::all_of(value.begin(), value.end(), IsDigit))
    return {{std::string(value), std::string(value)}, 0, value.size() > 1 && value[0] == '0'};
  std::string plain;
  if (!std::all_of(value.begin(), value.end(), [](char c) { return absl::ascii_isascii(c); })) {
    // The minus sign, and the no-break spaces and the apostrophe that typesetting puts in numbers.
    plain =
        absl::StrReplaceAll({value.data(), value.size()},
                            {{"\u2212", "-"}, {"\u00A0", "'"}, {"\u202F", "'"}, {"\u2019", "'"}});
    value = plain;
  }
  const std::string_view digits = value.substr(value[0] == '-' ? 1 : 0);
  Readings readings{{NumberWith(value, '.'), NumberWith(value, ',')}};
  for (const std::string& text : readings.text) {
    if (text.size() > kMaxIntegerDigits || text.find_first_of(".e") != std::string::npos)
      readings.rank = 1;
  }
  // Digits around an E with neither a fraction nor a sign, as in 12E3, are more often a code.
  const size_t exponent = digits.find_first_of("eE");
  readings.is_code = value[0] == '+' ||
                     (digits.size() > 1 && digits[0] == '0' && IsDigit(digits[1])) ||
                     digits.find(' ') != std::string_view::npos ||
                     (exponent != std::string_view::npos &&
                      digits.find_first_of(".,+-") == std::string_view::npos);
  return readings;
}

Readings ReadMoment(std::string_view value) {
  if (value.size() > kMaxValueBytes) return {};
  std::array<std::string_view, 3> parts;
  for (std::string_view& part : parts) {
    if (&part != parts.data() && TakeWhile(value, [](char c) {
                                   return std::string_view("-/., ").find(c) !=
                                          std::string_view::npos;
                                 }).empty())
      return {};
    part = TakeWhile(value, !value.empty() && IsDigit(value[0]) ? IsDigit : IsLetter);
    if (part.empty()) return {};
  }
  Readings readings;
  std::string time;
  if (!value.empty()) {
    bool zoned = false;
    if (!TakeWhile(value, [](char c) { return c == ' ' || c == 'T' || c == ','; }).empty())
      time = TimeOf(value, zoned);
    if (time.empty()) return {};
    readings.rank = zoned ? 2 : 1;
  }
  if (parts[0].size() == 4 && IsDigit(parts[0][0])) {
    readings.text.fill(DateOf(parts[0], parts[1], parts[2]));
  } else {
    readings.text = {DateOf(parts[2], parts[0], parts[1]), DateOf(parts[2], parts[1], parts[0])};
    // A month's name leaves no doubt, whatever the other dates of the column are like.
    if (IsLetter(parts[0][0]) || IsLetter(parts[1][0]))
      readings.text.fill(readings.text[IsLetter(parts[0][0]) ? 0 : 1]);
    readings.is_code = parts[2].size() == 2;
  }
  for (std::string& text : readings.text) {
    if (!text.empty()) text += time;
  }
  return readings;
}

bool LooksLikeValue(std::string_view text) {
  return ReadNumber(Trim(text)).any() || ReadMoment(Trim(text)).any();
}

}  // namespace tenon::shell
