#include "plugins/lib/calendar/units.h"

#include <optional>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

// Each unit's spellings, in the order of the enumeration. Only ten characters of a word count.
constexpr std::string_view kSpellings[] = {"microsecon us usec usecs usecond useconds",
                                           "millisecon ms msec msecs msecond mseconds",
                                           "second seconds s sec secs",
                                           "minute minutes m min mins",
                                           "hour hours h hr hrs",
                                           "day days d",
                                           "week weeks w",
                                           "month months mon mons",
                                           "quarter qtr",
                                           "year years y yr yrs",
                                           "decade decades dec decs",
                                           "century centuries c cent",
                                           "millennium millennia mil mils",
                                           "timezone",
                                           "timezone_h",
                                           "timezone_m",
                                           "epoch",
                                           "julian j jd",
                                           "dow",
                                           "isodow",
                                           "doy",
                                           "isoyear"};

}  // namespace

std::optional<Unit> FindUnit(std::string_view word) {
  for (size_t unit = 0; unit < std::size(kSpellings); ++unit) {
    std::string_view rest = kSpellings[unit];
    do {
      if (SameIgnoringCase(word.substr(0, 10), TakeWhile(rest, [](char c) { return c != ' '; }))) {
        return static_cast<Unit>(unit);
      }
    } while (Take(rest, ' '));
  }
  return std::nullopt;
}

}  // namespace tenon::calendar
