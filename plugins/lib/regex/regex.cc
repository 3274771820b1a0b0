// PCRE2's backtracking matcher, compiled to machine code, does most of the work. Its other matcher,
// which follows all paths at once, settles the extent of an ambiguous match, and takes over when
// backtracking runs out of steps.
#include "plugins/lib/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>
#include <vector>

#include "plugins/lib/regex/translate.h"
#include "tenon/sqlstate.h"
#include "tenon/text.h"

namespace tenon::regex {
namespace {

constexpr size_t kMaxPatternBytes = 64 * 1024;
constexpr uint32_t kMaxSteps = 10'000'000;  // From one starting point.
constexpr uint32_t kMaxHeapKb = 64 * 1024;
constexpr size_t kFirstWorkspace = 1024;
constexpr size_t kMaxWorkspace = 1 << 22;

// Callouts surround the pattern: the first polls for interrupts, the second chooses among ends.
constexpr uint32_t kStartCallout = 1;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR Units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Outcome OutcomeOf(int code) {
  if (code >= 0) return Outcome::kMatch;
  if (code == PCRE2_ERROR_NOMATCH) return Outcome::kNoMatch;
  return code == PCRE2_ERROR_CALLOUT ? Outcome::kInterrupted : Outcome::kTooComplex;
}

Error Invalid(std::string_view reason) {
  return {sqlstate::kInvalidRegularExpression, Cat("invalid regular expression: ", reason)};
}

Error CompileError(int code) {
  if (code == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH) {
    return {sqlstate::kFeatureNotSupported, "lookbehind of varying length is not supported"};
  }
  std::array<PCRE2_UCHAR, 128> reason{};
  pcre2_get_error_message(code, reason.data(), reason.size());
  return Invalid(reinterpret_cast<const char*>(reason.data()));
}

}  // namespace

class Regex::Matcher {
 public:
  Matcher(Owned<pcre2_code> code, Translation translation)
      : translation_(std::move(translation)),
        code_(std::move(code)),
        match_(pcre2_match_data_create_from_pattern(code_.get(), nullptr), pcre2_match_data_free),
        context_(pcre2_match_context_create(nullptr), pcre2_match_context_free) {
    if (match_ == nullptr || context_ == nullptr) throw std::bad_alloc();
    pcre2_set_match_limit(context_.get(), kMaxSteps);
    pcre2_set_heap_limit(context_.get(), kMaxHeapKb);
    pcre2_set_callout(context_.get(), Callout, this);
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);  // If it fails, PCRE2 interprets.
  }

  uint32_t group_count() const { return pcre2_get_ovector_count(match_.get()) - 1; }

  std::optional<Span> group(uint32_t number) const {
    const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get()) + size_t{2} * number;
    return offsets[0] == PCRE2_UNSET ? std::nullopt : std::optional(Span{offsets[0], offsets[1]});
  }

  Outcome Test(std::string_view text, const KeepGoing& keep_going) {
    keep_going_ = &keep_going;
    const Outcome outcome = Backtrack(text, 0, 0, Goal::kAnyEnd);
    if (outcome != Outcome::kTooComplex) return outcome;
    return FollowAllPaths(text, 0, PCRE2_DFA_SHORTEST);
  }

  Outcome Search(std::string_view text, size_t offset, const KeepGoing& keep_going) {
    keep_going_ = &keep_going;
    Outcome outcome = Backtrack(text, offset, 0, Goal::kAnyEnd);
    const uint32_t shortest = translation_.prefers_shortest ? PCRE2_DFA_SHORTEST : 0;
    if (outcome == Outcome::kTooComplex) {
      outcome = FollowAllPaths(text, offset, shortest);
      if (outcome != Outcome::kMatch) return outcome;
      wanted_end_ = whole().end;
      return Divide(text, whole().begin);
    }
    if (outcome != Outcome::kMatch || !translation_.extent_is_ambiguous) return outcome;

    const Span first = whole();
    if (first.end == (translation_.prefers_shortest ? first.begin : text.size())) return outcome;
    wanted_end_ = first.end;
    if (translation_.has_back_references) {
      outcome = Backtrack(text, first.begin, PCRE2_ANCHORED, Goal::kSurveyEnds);
      if (outcome != Outcome::kNoMatch) return outcome;
    } else {
      outcome = FollowAllPaths(text, first.begin, PCRE2_ANCHORED | shortest);
      if (outcome != Outcome::kMatch) return outcome;
      wanted_end_ = whole().end;
    }
    return Divide(text, first.begin);
  }

 private:
  enum class Goal { kAnyEnd, kWantedEnd, kSurveyEnds };

  static int Callout(pcre2_callout_block* block, void* data) {
    constexpr int kAccept = 0;
    constexpr int kReject = 1;
    auto& self = *static_cast<Matcher*>(data);
    if (block->callout_number == kStartCallout)
      return (*self.keep_going_)() ? kAccept : PCRE2_ERROR_CALLOUT;
    const size_t end = block->current_position;
    if (self.goal_ == Goal::kSurveyEnds) {
      if ((end < self.wanted_end_) == self.translation_.prefers_shortest) self.wanted_end_ = end;
      return kReject;
    }
    return self.goal_ == Goal::kAnyEnd || end == self.wanted_end_ ? kAccept : kReject;
  }

  Span whole() const { return group(0).value_or(Span{}); }

  // Finds the groups of the match from `begin` to the wanted end.
  Outcome Divide(std::string_view text, size_t begin) {
    if (group_count() == 0 && !translation_.has_back_references) return Outcome::kMatch;
    return Backtrack(text, begin, PCRE2_ANCHORED, Goal::kWantedEnd);
  }

  Outcome Backtrack(std::string_view text, size_t offset, uint32_t flags, Goal goal) {
    goal_ = goal;
    const auto run = [&](uint32_t more_flags) {
      return pcre2_match(code_.get(), Units(text), text.size(), offset,
                         flags | more_flags | PCRE2_NO_UTF_CHECK, match_.get(), context_.get());
    };
    const int code = run(0);
    return OutcomeOf(code == PCRE2_ERROR_JIT_STACKLIMIT ? run(PCRE2_NO_JIT) : code);
  }

  // Sets only the whole match.
  Outcome FollowAllPaths(std::string_view text, size_t offset, uint32_t flags) {
    if (translation_.has_back_references) return Outcome::kTooComplex;
    goal_ = Goal::kAnyEnd;
    if (workspace_.empty()) workspace_.resize(kFirstWorkspace);
    while (true) {
      const int code =
          pcre2_dfa_match(code_.get(), Units(text), text.size(), offset, flags | PCRE2_NO_UTF_CHECK,
                          match_.get(), context_.get(), workspace_.data(), workspace_.size());
      if (code != PCRE2_ERROR_DFA_WSSIZE || workspace_.size() >= kMaxWorkspace)
        return OutcomeOf(code);
      workspace_.resize(workspace_.size() * 4);
    }
  }

  Translation translation_;
  Owned<pcre2_code> code_;
  Owned<pcre2_match_data> match_;
  Owned<pcre2_match_context> context_;
  std::vector<int> workspace_;
  const KeepGoing* keep_going_ = nullptr;
  Goal goal_ = Goal::kAnyEnd;
  size_t wanted_end_ = 0;
};

Regex::Regex() = default;
Regex::Regex(Regex&& other) noexcept = default;
Regex& Regex::operator=(Regex&& other) noexcept = default;
Regex::~Regex() = default;

std::optional<Error> Regex::Compile(std::string_view pattern, Options options) {
  if (pattern.size() > kMaxPatternBytes) return Invalid("regular expression is too complex");
  Translation translation = Translate(pattern, options);
  if (translation.error != nullptr) return Invalid(translation.error);
  const std::string source = Cat("(?C1)(?:", translation.pattern, ")(?C2)");
  // Possessive repeats would hide the shorter matches that an ambiguous pattern chooses among.
  const uint32_t flags = PCRE2_UTF | PCRE2_DOTALL | (translation.ignore_case ? PCRE2_CASELESS : 0) |
                         (translation.extent_is_ambiguous ? PCRE2_NO_AUTO_POSSESS : 0);
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  Owned<pcre2_code> code(
      pcre2_compile(Units(source), source.size(), flags, &error, &error_offset, nullptr),
      pcre2_code_free);
  if (code == nullptr) return CompileError(error);
  matcher_ = std::make_unique<Matcher>(std::move(code), std::move(translation));
  return std::nullopt;
}

Outcome Regex::Test(std::string_view text, const KeepGoing& keep_going) {
  return matcher_->Test(text, keep_going);
}

Outcome Regex::Search(std::string_view text, size_t offset, const KeepGoing& keep_going) {
  return matcher_->Search(text, offset, keep_going);
}

uint32_t Regex::group_count() const { return matcher_->group_count(); }

std::optional<Span> Regex::group(uint32_t number) const { return matcher_->group(number); }

}  // namespace tenon::regex
