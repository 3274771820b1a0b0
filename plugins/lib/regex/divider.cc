#include "plugins/lib/regex/divider.h"

#include <algorithm>
#include <set>
#include <utility>

namespace tenon::regex {
namespace {

constexpr size_t kMaxCandidates = 1 << 22;

}  // namespace

Outcome Divider::FindEnds(const Subject& subject, const Part& part, size_t begin,
                          const std::vector<size_t>*& ends) {
  Program& program = programs_.try_emplace(&part, part.pattern, flags_).first->second;
  if (program.error()) return Outcome::kTooComplex;
  ends = &program.ends();
  const Outcome outcome = program.FindEnds(subject, begin);
  return outcome == Outcome::kNoMatch ? Outcome::kMatch : outcome;
}

// A depth-first search that tries each place at most once for each piece.
Outcome Divider::Cut(const Subject& subject, const Part& part, Span span,
                     std::vector<size_t>& cuts) {
  using Candidate = std::pair<size_t, size_t>;  // So many pieces end at this offset.
  const bool repeats = part.kind == Part::Kind::kRepetition;
  const size_t most_pieces = repeats ? part.most_repeats : part.children.size();
  std::vector<Candidate> pending = {{0, span.begin}};
  std::set<Candidate> tried;
  while (!pending.empty()) {
    const auto [pieces, offset] = pending.back();
    pending.pop_back();
    cuts.resize(pieces);
    cuts.push_back(offset);
    if (offset == span.end && (repeats ? pieces > 0 : pieces == most_pieces))
      return Outcome::kMatch;
    if (pieces == most_pieces ||
        !tried.emplace(most_pieces == kUnbounded ? 0 : pieces, offset).second)
      continue;

    const Part& piece = part.children[repeats ? 0 : pieces];
    const std::vector<size_t>* ends = nullptr;
    if (const Outcome found = FindEnds(subject, piece, offset, ends); found != Outcome::kMatch)
      return found;
    const auto first = std::ssize(pending);
    for (const size_t end : *ends) {
      if (end <= span.end && (!repeats || end > offset || end == span.end))
        pending.emplace_back(pieces + 1, end);
    }
    if (piece.preference == Preference::kShortest)
      std::reverse(pending.begin() + first, pending.end());
    if (pending.size() + tried.size() > kMaxCandidates) return Outcome::kTooComplex;
  }
  return Outcome::kNoMatch;
}

Outcome Divider::Divide(const Subject& subject, const Part& part, Span span, Groups& groups) {
  if (!part.has_groups) return Outcome::kMatch;
  if (part.kind == Part::Kind::kGroup) {
    groups[part.group_number] = span;
    return Divide(subject, part.children.front(), span, groups);
  }
  if (part.kind == Part::Kind::kAlternatives) {
    for (const Part& child : part.children) {
      const std::vector<size_t>* ends = nullptr;
      if (const Outcome found = FindEnds(subject, child, span.begin, ends);
          found != Outcome::kMatch)
        return found;
      if (std::binary_search(ends->begin(), ends->end(), span.end))
        return Divide(subject, child, span, groups);
    }
    return Outcome::kNoMatch;
  }

  std::vector<size_t> cuts;
  Outcome outcome = Cut(subject, part, span, cuts);
  if (part.kind == Part::Kind::kRepetition) {
    const Part& piece = part.children.front();
    const bool skipped = outcome == Outcome::kNoMatch || piece.preference == Preference::kShortest;
    if (span.begin == span.end && skipped) return Outcome::kMatch;
    return outcome == Outcome::kMatch
               ? Divide(subject, piece, {cuts[cuts.size() - 2], span.end}, groups)
               : outcome;
  }
  for (size_t i = 0; i < part.children.size() && outcome == Outcome::kMatch; ++i) {
    outcome = Divide(subject, part.children[i], {cuts[i], cuts[i + 1]}, groups);
  }
  return outcome;
}

}  // namespace tenon::regex
