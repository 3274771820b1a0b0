#include "plugins/lib/regex/program.h"

#include <algorithm>
#include <array>
#include <new>

#include "tenon/sqlstate.h"
#include "tenon/text.h"

namespace tenon::regex {
namespace {

constexpr uint32_t kMaxSteps = 10'000'000;  // From one starting point.
constexpr uint32_t kMaxHeapKb = 64 * 1024;
constexpr size_t kFirstWorkspace = 256;
constexpr size_t kMaxWorkspace = 1 << 22;

constexpr uint32_t kItemCallout = 255;  // What PCRE2_AUTO_CALLOUT inserts.

// Callouts surround the pattern: the first polls for interrupts, the second sees each end.
constexpr uint32_t kStartCallout = 1;

PCRE2_SPTR Units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

Outcome OutcomeOf(int code) {
  if (code >= 0) return Outcome::kMatch;
  if (code == PCRE2_ERROR_NOMATCH) return Outcome::kNoMatch;
  return code == PCRE2_ERROR_CALLOUT ? Outcome::kInterrupted : Outcome::kTooComplex;
}

Error CompileError(int code) {
  if (code == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH) {
    return {sqlstate::kFeatureNotSupported, "lookbehind of varying length is not supported"};
  }
  std::array<PCRE2_UCHAR, 128> reason{};
  pcre2_get_error_message(code, reason.data(), reason.size());
  return InvalidPattern(reinterpret_cast<const char*>(reason.data()));
}

}  // namespace

Error InvalidPattern(std::string_view reason) {
  return {sqlstate::kInvalidRegularExpression, Cat("invalid regular expression: ", reason)};
}

Program::Program(std::string_view pattern, uint32_t flags) {
  const std::string source = Cat("(?C1)(?:", pattern, ")(?C2)");
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  const auto compile = [&](uint32_t more_flags) {
    code_.reset(pcre2_compile(Units(source), source.size(),
                              flags | more_flags | PCRE2_UTF | PCRE2_DOTALL, &error, &error_offset,
                              nullptr));
  };
  compile(0);
  uint32_t highest_reference = 0;
  if (code_ != nullptr) pcre2_pattern_info(code_.get(), PCRE2_INFO_BACKREFMAX, &highest_reference);
  has_back_references_ = highest_reference > 0;
  // Only backtracking can match these, however long it takes, so it polls at every item.
  if (has_back_references_) compile(PCRE2_AUTO_CALLOUT);
  if (code_ == nullptr) {
    error_ = CompileError(error);
    return;
  }
  match_.reset(pcre2_match_data_create_from_pattern(code_.get(), nullptr));
  context_.reset(pcre2_match_context_create(nullptr));
  if (match_ == nullptr || context_ == nullptr) throw std::bad_alloc();
  pcre2_set_match_limit(context_.get(), has_back_references_ ? UINT32_MAX : kMaxSteps);
  pcre2_set_heap_limit(context_.get(), kMaxHeapKb);
  pcre2_set_callout(context_.get(), Callout, this);
}

void Program::CompileToMachineCode() { pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE); }

std::optional<Span> Program::group(uint32_t number) const {
  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(match_.get()) + size_t{2} * number;
  return offsets[0] == PCRE2_UNSET ? std::nullopt : std::optional(Span{offsets[0], offsets[1]});
}

Outcome Program::Backtrack(const Subject& subject, size_t offset, std::optional<size_t> end) {
  wanted_end_ = end;
  collects_ends_ = false;
  return RunBacktracking(subject, offset, end ? PCRE2_ANCHORED : 0);
}

Outcome Program::Locate(const Subject& subject, size_t offset) {
  if (has_back_references_) return Outcome::kTooComplex;
  wanted_end_.reset();
  collects_ends_ = false;
  return RunAllPaths(subject, offset, PCRE2_DFA_SHORTEST);
}

Outcome Program::FindEnds(const Subject& subject, size_t offset) {
  collects_ends_ = true;
  ends_.clear();
  const Outcome outcome = has_back_references_ ? RunBacktracking(subject, offset, PCRE2_ANCHORED)
                                               : RunAllPaths(subject, offset, PCRE2_ANCHORED);
  std::sort(ends_.begin(), ends_.end());
  ends_.erase(std::unique(ends_.begin(), ends_.end()), ends_.end());
  return outcome == Outcome::kNoMatch && !ends_.empty() ? Outcome::kMatch : outcome;
}

int Program::Callout(pcre2_callout_block* block, void* data) {
  constexpr int kAccept = 0;
  constexpr int kReject = 1;
  auto& self = *static_cast<Program*>(data);
  if (block->callout_number == kStartCallout || block->callout_number == kItemCallout)
    return (*self.keep_going_)() ? kAccept : PCRE2_ERROR_CALLOUT;
  const size_t end = block->current_position;
  if (!self.collects_ends_) return self.wanted_end_.value_or(end) == end ? kAccept : kReject;
  if (self.ends_.size() == kMaxSteps) return PCRE2_ERROR_MATCHLIMIT;
  try {
    self.ends_.push_back(end);
  } catch (const std::bad_alloc&) {
    return PCRE2_ERROR_NOMEMORY;
  }
  return kReject;
}

Outcome Program::RunBacktracking(const Subject& subject, size_t offset, uint32_t flags) {
  keep_going_ = &subject.keep_going;
  const auto run = [&](uint32_t more_flags) {
    return pcre2_match(code_.get(), Units(subject.text), subject.text.size(), offset,
                       flags | more_flags | PCRE2_NO_UTF_CHECK, match_.get(), context_.get());
  };
  const int code = run(0);
  return OutcomeOf(code == PCRE2_ERROR_JIT_STACKLIMIT ? run(PCRE2_NO_JIT) : code);
}

Outcome Program::RunAllPaths(const Subject& subject, size_t offset, uint32_t flags) {
  keep_going_ = &subject.keep_going;
  if (workspace_.empty()) workspace_.resize(kFirstWorkspace);
  while (true) {
    const int code = pcre2_dfa_match(code_.get(), Units(subject.text), subject.text.size(), offset,
                                     flags | PCRE2_NO_UTF_CHECK, match_.get(), context_.get(),
                                     workspace_.data(), workspace_.size());
    if (code != PCRE2_ERROR_DFA_WSSIZE || workspace_.size() >= kMaxWorkspace)
      return OutcomeOf(code);
    workspace_.resize(workspace_.size() * 4);
  }
}

}  // namespace tenon::regex
