// Splits date, time and interval input into fields, and reads the pieces that they share.
#ifndef TENON_PLUGINS_LIB_CALENDAR_TOKENS_H_
#define TENON_PLUGINS_LIB_CALENDAR_TOKENS_H_

#include <array>
#include <cstdint>
#include <string_view>

#include "plugins/lib/calendar/civil.h"

namespace tenon::calendar {

// Why input was refused. The caller words the message.
enum class Problem : uint8_t { kNone, kSyntax, kFieldRange, kOffsetRange, kUnknownZone };

#define CALENDAR_SCAN(expression) \
  if (const Problem problem_ = (expression); problem_ != Problem::kNone) return problem_

struct Token {
  enum Kind : uint8_t {
    kNumber,  // 19990108, 1999.008, .5
    kDate,    // 1999-01-08, jan-8-99, america/new_york
    kTime,    // 04:05:06.7
    kSigned,  // -08:00, +1-2
    kWord,    // january, -infinity
  };
  Kind kind;
  std::string_view text;  // In lower case.
};

class Tokens {
 public:
  Tokens() = default;
  Tokens(const Tokens&) = delete;
  Tokens& operator=(const Tokens&) = delete;

  // `is_keyword` tells a word that a digit may follow ("j2451187") from a zone's name ("est5edt").
  Problem Split(std::string_view input, bool (*is_keyword)(std::string_view));

  int size() const { return count_; }
  const Token& operator[](int i) const { return tokens_[i]; }

 private:
  std::array<Token, 25> tokens_;
  std::array<char, 256> text_;
  int count_ = 0;
};

// All of `text`, which is "." and any digits.
Problem ScanFraction(std::string_view text, double& fraction);
Problem ScanMicros(std::string_view text, int& micros);

// h:mm[:ss[.f]] or mm:ss.f, with no limit on the hour. `minutes_first` reads a:b as mm:ss.
Problem ScanClock(std::string_view text, bool minutes_first, Clock& clock);

// +h, -hhmm, +h:mm[:ss], as seconds east.
Problem ScanOffset(std::string_view text, int& offset);

inline constexpr int kMaxOffsetHours = 15;

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_TOKENS_H_
