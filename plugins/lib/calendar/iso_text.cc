#include "plugins/lib/calendar/iso_text.h"

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

constexpr size_t kDateSize = 10;
constexpr size_t kDateTimeSize = 19;
constexpr int kNotDigits = 10'000;  // Too large for any field.

int PairAt(std::string_view text, size_t at) {
  if (!IsDigit(text[at]) || !IsDigit(text[at + 1])) return kNotDigits;
  return (text[at] - '0') * 10 + text[at + 1] - '0';
}

std::optional<int> ParseOffset(std::string_view text) {
  if (text == "Z") return 0;
  const bool has_minutes = text.size() == 6 && text[3] == ':';
  if ((text.size() != 3 && !has_minutes) || (text[0] != '+' && text[0] != '-')) return std::nullopt;
  const int hours = PairAt(text, 1);
  const int minutes = has_minutes ? PairAt(text, 4) : 0;
  if (hours > 15 || minutes > 59) return std::nullopt;
  return (text[0] == '-' ? -60 : 60) * (hours * 60 + minutes);
}

}  // namespace

std::optional<Date> ParseIsoDate(std::string_view text) {
  if (text.size() != kDateSize || text[4] != '-' || text[7] != '-') return std::nullopt;
  const CivilDay day = {PairAt(text, 0) * 100 + PairAt(text, 2), PairAt(text, 5), PairAt(text, 8)};
  if (day.year == 0 || day.year > 9999 || day.month < 1 || day.month > 12 || day.day < 1 ||
      (day.day > 28 && day.day > DaysInMonth(day.year, day.month))) {
    return std::nullopt;
  }
  return static_cast<Date>(DaysOf(day));
}

std::optional<IsoInstant> ParseIsoInstant(std::string_view text) {
  if (text.size() < kDateTimeSize || (text[10] != ' ' && text[10] != 'T') || text[13] != ':' ||
      text[16] != ':') {
    return std::nullopt;
  }
  const std::optional<Date> date = ParseIsoDate(text.substr(0, kDateSize));
  Clock clock{PairAt(text, 11), PairAt(text, 14), PairAt(text, 17)};
  if (!date || clock.hour > 23 || clock.minute > 59 || clock.second > 59) return std::nullopt;
  text.remove_prefix(kDateTimeSize);
  if (text.size() > 1 && text[0] == '.' && IsDigit(text[1])) {
    text.remove_prefix(1);
    for (int unit = 100'000; unit > 0 && !text.empty() && IsDigit(text[0]); unit /= 10) {
      clock.micro += (text[0] - '0') * unit;
      text.remove_prefix(1);
    }
  }
  IsoInstant instant{*date * kDay + clock.time()};
  if (text.empty()) return instant;
  instant.offset = ParseOffset(text);
  return instant.offset ? std::optional(instant) : std::nullopt;
}

}  // namespace tenon::calendar
