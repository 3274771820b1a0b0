// Numbers, dates and truth values, as people write them.
#ifndef TENON_SERVICES_SHELL_IMPORT_VALUES_H_
#define TENON_SERVICES_SHELL_IMPORT_VALUES_H_

#include <array>
#include <string>
#include <string_view>

namespace tenon::shell {

// Some values read in two ways. Of a number the first has a decimal point and the second a decimal
// comma; of a date the first has the month first and the second the day.
struct Readings {
  std::array<std::string, 2> text;  // As SQL writes it; empty if there is no such reading.
  int rank = 0;                     // The first of the kind's types that holds it.
  bool is_code = false;             // Typing it would lose something, as with 007 or +4912.

  bool any() const { return !text[0].empty() || !text[1].empty(); }
};

inline constexpr std::string_view kNumberTypes[] = {"bigint", "numeric"};
inline constexpr std::string_view kMomentTypes[] = {"date", "timestamp", "timestamptz"};

// Each takes a value without spaces around it.
Readings ReadTruth(std::string_view value);
Readings ReadNumber(std::string_view value);
Readings ReadMoment(std::string_view value);

std::string_view Trim(std::string_view value);
bool LooksLikeValue(std::string_view text);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_VALUES_H_
