// Backtracking, compiled to machine code, finds where a match begins, and for most patterns all of
// it. For the others, the ends that a match can have are listed, and the preferred one is divided.
#include "plugins/lib/regex/regex.h"

#include <utility>

#include "plugins/lib/regex/divider.h"
#include "plugins/lib/regex/program.h"
#include "plugins/lib/regex/translate.h"

namespace tenon::regex {
namespace {

constexpr size_t kMaxPatternBytes = 64 * 1024;

// Possessive repeats would hide the shorter matches that an ambiguous pattern chooses among.
uint32_t FlagsOf(const Translation& translation, bool ambiguous) {
  return (translation.ignore_case ? PCRE2_CASELESS : 0) | (ambiguous ? PCRE2_NO_AUTO_POSSESS : 0);
}

}  // namespace

class Regex::Matcher {
 public:
  explicit Matcher(Translation translation)
      : translation_(std::move(translation)),
        program_(translation_.whole.pattern, FlagsOf(translation_, translation_.is_ambiguous)),
        divider_(FlagsOf(translation_, true)) {
    if (program_.error()) return;
    program_.CompileToMachineCode();
    groups_.resize(program_.group_count() + 1);
  }

  const std::optional<Error>& error() const { return program_.error(); }
  const Groups& groups() const { return groups_; }

  Outcome Test(const Subject& subject) {
    const Outcome outcome = program_.Backtrack(subject, 0);
    return outcome == Outcome::kTooComplex ? program_.Locate(subject, 0) : outcome;
  }

  Outcome Search(const Subject& subject, size_t offset) {
    Outcome outcome = program_.Backtrack(subject, offset);
    if (outcome == Outcome::kMatch && !translation_.is_ambiguous) return TakeGroups(outcome);
    if (outcome == Outcome::kTooComplex) outcome = program_.Locate(subject, offset);
    if (outcome != Outcome::kMatch) return outcome;

    const size_t begin = program_.group(0).value_or(Span{}).begin;
    outcome = program_.FindEnds(subject, begin);
    if (outcome != Outcome::kMatch) return outcome;
    const bool shortest = translation_.whole.preference == Preference::kShortest;
    const Span whole{begin, shortest ? program_.ends().front() : program_.ends().back()};
    if (translation_.has_back_references)
      return TakeGroups(program_.Backtrack(subject, begin, whole.end));
    groups_.assign(groups_.size(), std::nullopt);
    groups_[0] = whole;
    return divider_.Divide(subject, translation_.whole, whole, groups_);
  }

 private:
  Outcome TakeGroups(Outcome outcome) {
    for (uint32_t i = 0; i < groups_.size(); ++i) groups_[i] = program_.group(i);
    return outcome;
  }

  Translation translation_;
  Program program_;
  Divider divider_;
  Groups groups_;
};

Regex::Regex() = default;
Regex::Regex(Regex&& other) noexcept = default;
Regex& Regex::operator=(Regex&& other) noexcept = default;
Regex::~Regex() = default;

std::optional<Error> Regex::Compile(std::string_view pattern, Options options) {
  if (pattern.size() > kMaxPatternBytes) return InvalidPattern("regular expression is too complex");
  Translation translation = Translate(pattern, options);
  if (translation.error != nullptr) return InvalidPattern(translation.error);
  matcher_ = std::make_unique<Matcher>(std::move(translation));
  return matcher_->error();
}

Outcome Regex::Test(std::string_view text, const KeepGoing& keep_going) {
  return matcher_->Test({text, keep_going});
}

Outcome Regex::Search(std::string_view text, size_t offset, const KeepGoing& keep_going) {
  return matcher_->Search({text, keep_going}, offset);
}

uint32_t Regex::group_count() const { return static_cast<uint32_t>(matcher_->groups().size() - 1); }

std::optional<Span> Regex::group(uint32_t number) const { return matcher_->groups()[number]; }

}  // namespace tenon::regex
