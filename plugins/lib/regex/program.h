// One pattern as PCRE2 has compiled it, and the ways of running it.
#ifndef PLUGINS_LIB_REGEX_PROGRAM_H_
#define PLUGINS_LIB_REGEX_PROGRAM_H_

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "plugins/lib/regex/regex.h"

namespace tenon::regex {

// What is being searched.
struct Subject {
  std::string_view text;
  const KeepGoing& keep_going;
};

class Program {
 public:
  // `flags` are PCRE2's. If this leaves an error, no other method may be called.
  Program(std::string_view pattern, uint32_t flags);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  const std::optional<Error>& error() const { return error_; }

  // Makes backtracking quicker, where the machine allows.
  void CompileToMachineCode();

  // The first match that backtracking finds at or after `offset`; or, given `end`, the first that
  // runs exactly from `offset` to there.
  Outcome Backtrack(const Subject& subject, size_t offset,
                    std::optional<size_t> end = std::nullopt);

  // Finds where the leftmost match begins, in polynomial time. Not for back-references.
  Outcome Locate(const Subject& subject, size_t offset);

  // Sets `ends()` to where the matches that begin at `offset` end, in ascending order.
  Outcome FindEnds(const Subject& subject, size_t offset);
  const std::vector<size_t>& ends() const { return ends_; }

  uint32_t group_count() const { return pcre2_get_ovector_count(match_.get()) - 1; }
  // After `Backtrack`; after `Locate`, only the beginning of group 0.
  std::optional<Span> group(uint32_t number) const;

 private:
  template <typename T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  static int Callout(pcre2_callout_block* block, void* data);
  Outcome RunBacktracking(const Subject& subject, size_t offset, uint32_t flags);
  Outcome RunAllPaths(const Subject& subject, size_t offset, uint32_t flags);

  std::optional<Error> error_;
  Owned<pcre2_code> code_{nullptr, pcre2_code_free};
  Owned<pcre2_match_data> match_{nullptr, pcre2_match_data_free};
  Owned<pcre2_match_context> context_{nullptr, pcre2_match_context_free};
  bool has_back_references_ = false;
  std::vector<int> workspace_;

  // For the callouts of the run under way.
  const KeepGoing* keep_going_ = nullptr;
  std::optional<size_t> wanted_end_;
  bool collects_ends_ = false;
  std::vector<size_t> ends_;
};

Error InvalidPattern(std::string_view reason);

}  // namespace tenon::regex

#endif  // PLUGINS_LIB_REGEX_PROGRAM_H_
