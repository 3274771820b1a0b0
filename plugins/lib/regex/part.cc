#include "plugins/lib/regex/part.h"

#include <utility>

#include "tenon/text.h"

namespace tenon::regex {
namespace {

bool Clash(Preference a, Preference b) {
  return a != b && a != Preference::kNone && b != Preference::kNone;
}

// The first preference within a part is the part's own.
void Absorb(Part& whole, const Part& next) {
  whole.pattern += next.pattern;
  whole.has_groups |= next.has_groups;
  whole.has_both_preferences |=
      next.has_both_preferences || Clash(whole.preference, next.preference);
  if (whole.preference == Preference::kNone) whole.preference = next.preference;
}

bool IsPlain(const Part& part) { return !part.has_groups && !part.has_both_preferences; }

// The repetition's pattern and preference, without its structure.
Part Outline(const Part& atom, Quantifier quantifier) {
  Part outline{.preference = quantifier.preference};
  Absorb(outline, atom);
  Append(outline.pattern, '{', quantifier.fewest, ',',
         quantifier.most == kUnbounded ? "" : Cat(quantifier.most),
         quantifier.preference == Preference::kShortest ? "}?" : "}");
  return outline;
}

}  // namespace

// Neighbours without groups that agree in their preference count as one part.
void AppendToSequence(Part& sequence, Part next) {
  Absorb(sequence, next);
  Part* last = sequence.children.empty() ? nullptr : &sequence.children.back();
  if (last != nullptr && IsPlain(*last) && IsPlain(next) &&
      !Clash(last->preference, next.preference)) {
    Absorb(*last, next);
    return;
  }
  if (!next.has_groups) next.children.clear();
  sequence.children.push_back(std::move(next));
}

void AppendAlternative(Part& alternatives, Part next) {
  alternatives.kind = Part::Kind::kAlternatives;
  alternatives.preference = Preference::kLongest;
  if (!alternatives.children.empty()) alternatives.pattern += '|';
  Absorb(alternatives, next);
  alternatives.children.push_back(std::move(next));
}

Part Parenthesized(Part inside, uint32_t number) {
  if (number == 0) {
    inside.pattern = Cat("(?:", inside.pattern, ')');
    return inside;
  }
  Part group{
      .pattern = "(", .kind = Part::Kind::kGroup, .has_groups = true, .group_number = number};
  Absorb(group, inside);
  group.pattern += ')';
  group.children.push_back(std::move(inside));
  return group;
}

// Groups hold what the last turn matched. If there must be a turn, the earlier ones choose first.
Part Repeated(Part atom, Quantifier quantifier) {
  Part repeated = Outline(atom, quantifier);
  if (quantifier.most == 0) return {.pattern = repeated.pattern};
  if (!atom.has_groups) return repeated;
  if (quantifier.fewest == 0) {
    repeated.kind = Part::Kind::kRepetition;
    repeated.most_repeats = quantifier.most;
  } else {
    --quantifier.fewest;
    if (quantifier.most != kUnbounded) --quantifier.most;
    repeated.children.push_back(Outline(atom, quantifier));
    repeated.children.back().has_groups = false;
  }
  repeated.children.push_back(std::move(atom));
  return repeated;
}

}  // namespace tenon::regex
