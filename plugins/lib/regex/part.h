// The structure of a regular expression, as far as it decides what its groups hold.
#ifndef PLUGINS_LIB_REGEX_PART_H_
#define PLUGINS_LIB_REGEX_PART_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tenon::regex {

inline constexpr uint32_t kUnbounded = UINT32_MAX;

enum class Preference : uint8_t { kNone, kLongest, kShortest };

struct Part {
  // Without groups, only the pattern and the preference matter.
  enum class Kind : uint8_t { kSequence, kAlternatives, kGroup, kRepetition };

  std::string pattern;  // In PCRE2's syntax.
  Kind kind = Kind::kSequence;
  Preference preference = Preference::kNone;
  bool has_groups = false;
  bool has_both_preferences = false;
  bool is_constraint = false;  // It takes no quantifier.
  uint32_t group_number = 0;
  uint32_t most_repeats = 0;  // The fewest is 0.
  std::vector<Part> children;
};

struct Quantifier {
  uint32_t fewest = 0;
  uint32_t most = kUnbounded;
  Preference preference = Preference::kNone;
};

void AppendToSequence(Part& sequence, Part next);
void AppendAlternative(Part& alternatives, Part next);
// A group if `number` is not 0.
Part Parenthesized(Part inside, uint32_t number);
Part Repeated(Part atom, Quantifier quantifier);

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_PART_H_
