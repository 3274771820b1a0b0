// LIKE and ILIKE.
#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/string/like_pattern.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

constexpr size_t kMaxPatternBytes = 1 << 20;

// Keeps the last pattern compiled.
class Matcher {
 public:
  template <Unit kUnit, bool kIgnoresCase, bool kNegated>
  bool Like(Call& call, std::string_view text, std::string_view pattern) {
    if (pattern != source_) {
      if (pattern.size() > kMaxPatternBytes) {
        return call.Fail(sqlstate::kProgramLimitExceeded, "LIKE pattern is too long");
      }
      source_ = pattern;
      pattern_.Compile(kIgnoresCase ? Lowercase(pattern) : source_, kUnit);
    }
    return (kIgnoresCase ? Match(call, Lowered(text)) : Match(call, text)) != kNegated;
  }

 private:
  std::string_view Lowered(std::string_view text) {
    if (!IsAscii(text)) return lowered_ = Lowercase(text);
    if (lowered_.size() < text.size()) lowered_.resize(text.size());
    ChangeAsciiCase(text, /*lower=*/true, lowered_.data());
    return {lowered_.data(), text.size()};
  }

  bool Match(Call& call, std::string_view text) const {
    const auto outcome = pattern_.Match(text, [&] { return call.CheckInterrupt(); });
    if (outcome == LikePattern::Outcome::kDanglingEscape) {
      return call.Fail(sqlstate::kInvalidEscapeSequence,
                       "LIKE pattern must not end with escape character");
    }
    return outcome == LikePattern::Outcome::kYes;
  }

  std::string source_;
  std::string lowered_;
  LikePattern pattern_;
};

// Rewrites a pattern so that a backslash is its escape character.
template <Unit kUnit>
std::string LikeEscape(Call& call, std::string_view pattern, std::string_view escape) {
  if (Sequence<kUnit>::Length(escape) > 1) {
    return call.Fail(sqlstate::kInvalidEscapeSequence, "invalid escape string");
  }
  std::string out;
  for (bool escaped = false; !pattern.empty();) {
    const std::string_view unit = Sequence<kUnit>::Take(pattern, 1);
    pattern.remove_prefix(unit.size());
    if (!escaped && (unit == escape || unit == "\\")) out += '\\';
    escaped = !escaped && unit == escape;
    if (!escaped) out += unit;
  }
  return out;
}

constexpr ScalarRow kTextOperators[] = {
    {"~~", "($, text) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kCharacter, false, false>>},
    {"!~~", "($, text) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kCharacter, false, true>>},
    {"~~*", "($, text) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kCharacter, true, false>>},
    {"!~~*", "($, text) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kCharacter, true, true>>},
};

constexpr ScalarRow kOthers[] = {
    {"~~", "(bytea, bytea) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kByte, false, false>>},
    {"!~~", "(bytea, bytea) -> bool", kImmutable, Kernel<&Matcher::Like<Unit::kByte, false, true>>},
    {"like_escape", "(text, text) -> text", kImmutable, Kernel<LikeEscape<Unit::kCharacter>>},
    {"like_escape", "(bytea, bytea) -> bytea", kImmutable, Kernel<LikeEscape<Unit::kByte>>},
};

}  // namespace

void RegisterLike(Registrar& registrar) {
  for (const char* type : {"text", "bpchar", "name"}) AddFor(registrar, type, kTextOperators);
  registrar.Add(kOthers);
}

}  // namespace tenon::builtins
