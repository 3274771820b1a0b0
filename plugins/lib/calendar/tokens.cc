#include "plugins/lib/calendar/tokens.h"

#include <charconv>
#include <cmath>
#include <cstdint>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

// Takes a field that starts with a digit.
Token::Kind TakeNumeric(std::string_view& rest) {
  TakeWhile(rest, IsDigit);
  const char mark = Peek(rest);
  if (mark == ':') {
    TakeWhile(rest, [](char c) { return IsDigit(c) || c == ':' || c == '.'; });
    return Token::kTime;
  }
  if (mark != '-' && mark != '/' && mark != '.') return Token::kNumber;
  rest.remove_prefix(1);
  if (TakeWhile(rest, IsDigit).empty()) {
    TakeWhile(rest, [&](char c) { return IsAlnum(c) || c == mark; });
    return Token::kDate;
  }
  if (Peek(rest) != mark) return mark == '.' ? Token::kNumber : Token::kDate;
  TakeWhile(rest, [&](char c) { return IsDigit(c) || c == mark; });
  return Token::kDate;
}

Token::Kind TakeAlphabetic(std::string_view& rest, bool (*is_keyword)(std::string_view)) {
  const std::string_view word = TakeWhile(rest, IsAlpha);
  const char mark = Peek(rest);
  const bool joined = mark == '-' || mark == '/' || mark == '.' ||
                      ((mark == '+' || IsDigit(mark)) && !is_keyword(word));
  if (!joined) return Token::kWord;
  TakeWhile(rest, [](char c) {
    return IsAlnum(c) || std::string_view("+-/_.:").find(c) != std::string_view::npos;
  });
  return Token::kDate;
}

}  // namespace

Problem Tokens::Split(std::string_view rest, bool (*is_keyword)(std::string_view)) {
  size_t used = 0;
  while (!rest.empty()) {
    const char first = rest[0];
    const bool has_sign = first == '+' || first == '-';
    if (IsSpace(first) || (IsPunct(first) && !has_sign && first != '.')) {
      rest.remove_prefix(1);
      continue;
    }
    if (has_sign) {
      rest.remove_prefix(1);
      TakeWhile(rest, IsSpace);
    }
    const char* start = rest.data();
    Token::Kind kind = Token::kWord;
    if (has_sign && IsDigit(Peek(rest))) {
      kind = Token::kSigned;
      TakeWhile(rest, [](char c) { return IsDigit(c) || c == ':' || c == '.' || c == '-'; });
    } else if (has_sign) {
      TakeWhile(rest, IsAlpha);
    } else if (IsDigit(first)) {
      kind = TakeNumeric(rest);
    } else if (Take(rest, '.')) {
      kind = Token::kNumber;
      TakeWhile(rest, IsDigit);
    } else if (IsAlpha(first)) {
      kind = TakeAlphabetic(rest, is_keyword);
    }
    const size_t size = rest.data() - start + (has_sign ? 1 : 0);
    if (start == rest.data() || count_ == std::ssize(tokens_) || used + size > text_.size()) {
      return Problem::kSyntax;
    }
    tokens_[count_++] = {kind, {&text_[used], size}};
    if (has_sign) text_[used++] = first;
    while (start != rest.data()) text_[used++] = Lower(*start++);
  }
  return Problem::kNone;
}

Problem ScanFraction(std::string_view text, double& fraction) {
  fraction = 0;
  std::string_view rest = text;
  if (!Take(rest, '.')) return Problem::kSyntax;
  TakeWhile(rest, IsDigit);
  if (!rest.empty()) return Problem::kSyntax;
  std::from_chars(text.data(), text.data() + text.size(), fraction);
  return Problem::kNone;
}

Problem ScanMicros(std::string_view text, int& micros) {
  double fraction = 0;
  CALENDAR_SCAN(ScanFraction(text, fraction));
  micros = static_cast<int>(std::rint(fraction * kSecond));
  return Problem::kNone;
}

Problem ScanClock(std::string_view text, bool minutes_first, Clock& clock) {
  __int128 hour = TakeInteger(text);
  if (!FitsInt64(hour)) return Problem::kFieldRange;
  if (!Take(text, ':')) return Problem::kSyntax;
  __int128 minute = TakeInteger(text);
  __int128 second = 0;
  if (Take(text, ':')) {
    second = TakeInteger(text);
  } else if (minutes_first || Peek(text) == '.') {
    second = std::exchange(minute, std::exchange(hour, 0));
  }
  clock.micro = 0;
  if (!text.empty()) CALENDAR_SCAN(ScanMicros(text, clock.micro));
  if (hour < 0 || minute < 0 || minute > 59 || second < 0 || second > 60)
    return Problem::kFieldRange;
  clock = {static_cast<int64_t>(hour), static_cast<int>(minute), static_cast<int>(second),
           clock.micro};
  return Problem::kNone;
}

Problem ScanOffset(std::string_view text, int& offset) {
  const size_t size = text.size();
  const bool negative = Take(text, '-');
  if (!negative && !Take(text, '+')) return Problem::kSyntax;
  __int128 hour = TakeInteger(text);
  __int128 minute = 0;
  __int128 second = 0;
  if (Take(text, ':')) {
    minute = TakeInteger(text);
    if (Take(text, ':')) second = TakeInteger(text);
  } else if (text.empty() && size > 3) {
    minute = hour % 100;
    hour /= 100;
  }
  if (hour < 0 || hour > kMaxOffsetHours || minute < 0 || minute > 59 || second < 0 ||
      second > 59) {
    return Problem::kOffsetRange;
  }
  offset = static_cast<int>((hour * 60 + minute) * 60 + second) * (negative ? -1 : 1);
  return text.empty() ? Problem::kNone : Problem::kSyntax;
}

}  // namespace tenon::calendar
