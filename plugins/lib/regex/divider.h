// Divides a match among its groups as PostgreSQL does, where backtracking might do otherwise: from
// left to right, each part takes the longest (or shortest) text that lets the rest still match.
#ifndef PLUGINS_LIB_REGEX_DIVIDER_H_
#define PLUGINS_LIB_REGEX_DIVIDER_H_

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "plugins/lib/regex/program.h"
#include "plugins/lib/regex/translate.h"

namespace tenon::regex {

using Groups = std::vector<std::optional<Span>>;

// Keeps the programs of the parts that it has seen, which must outlive it.
class Divider {
 public:
  // `flags` are those of the whole pattern's program.
  explicit Divider(uint32_t flags) : flags_(flags) {}

  // Sets the groups within `part`, which matches `span` of the subject.
  Outcome Divide(const Subject& subject, const Part& part, Span span, Groups& groups);

 private:
  Outcome FindEnds(const Subject& subject, const Part& part, size_t begin,
                   const std::vector<size_t>*& ends);
  // Finds where each piece of a sequence or a repetition begins, and where the last ends.
  Outcome Cut(const Subject& subject, const Part& part, Span span, std::vector<size_t>& cuts);

  uint32_t flags_;
  std::unordered_map<const Part*, Program> programs_;
};

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_DIVIDER_H_
