#include "plugins/sqljson/path/like_regex.h"

#include <string_view>

namespace tenon::sqljson {

bool RegexSet::Compile(Call& call, const Path& path) {
  regexes_.clear();
  for (const Step& step : path.steps) {
    if (step.op != Op::kLikeRegex) continue;
    const regex::Options options = {
        .syntax = step.has_flag('q') ? regex::Syntax::kLiteral : regex::Syntax::kAdvanced,
        .ignore_case = step.has_flag('i'),
        .dot_excludes_newline = !step.has_flag('s'),
        .anchors_at_newlines = step.has_flag('m')};
    if (const auto error = regexes_[&step].Compile(step.text, options))
      return call.Fail(error->sqlstate, error->message);
    if (!call.CheckInterrupt()) return false;
  }
  return true;
}

bool RegexSet::Matches(Call& call, const Step& step, std::string_view text) {
  const regex::Outcome outcome =
      regexes_[&step].Test(text, [&call] { return call.CheckInterrupt(); });
  if (outcome == regex::Outcome::kTooComplex)
    call.Abort(sqlstate::kInvalidRegularExpression, "regular expression is too complex");
  return outcome == regex::Outcome::kMatch;
}

}  // namespace tenon::sqljson
