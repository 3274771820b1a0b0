// Checks the matcher against the recursive definition of LIKE.
#include "plugins/builtins/string/like_pattern.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace tenon::builtins {
namespace {

using Outcome = LikePattern::Outcome;

Outcome Match(std::string_view text, std::string_view pattern, bool keep_going = true) {
  LikePattern compiled;
  compiled.Compile(pattern, Unit::kCharacter);
  return compiled.Match(text, [&] { return keep_going; });
}

bool ByDefinition(std::string_view text, std::string_view pattern) {
  if (pattern.empty()) return text.empty();
  const std::string_view wanted = FirstCharacter(pattern);
  const std::string_view next = FirstCharacter(text);
  if (wanted == "%") {
    return ByDefinition(text, pattern.substr(1)) ||
           (!text.empty() && ByDefinition(text.substr(next.size()), pattern));
  }
  return !text.empty() && (wanted == "_" || wanted == next) &&
         ByDefinition(text.substr(next.size()), pattern.substr(wanted.size()));
}

TEST(LikePattern, AgreesWithTheDefinition) {
  std::mt19937 random(11);
  const auto draw = [&](size_t choices) {
    const char* symbols[] = {"a", "b", "é", "%", "_", "%"};
    std::string text;
    for (size_t n = random() % 7; n > 0; --n) text += symbols[random() % choices];
    return text;
  };
  for (int i = 0; i < 20000; ++i) {
    const std::string text = draw(3);
    const std::string pattern = draw(6);
    ASSERT_EQ(Match(text, pattern) == Outcome::kYes, ByDefinition(text, pattern))
        << text << " LIKE " << pattern;
  }
}

TEST(LikePattern, Escapes) {
  EXPECT_EQ(Match("5%", "5\\%"), Outcome::kYes);
  EXPECT_EQ(Match("55", "5\\%"), Outcome::kNo);
  EXPECT_EQ(Match("ab", "a\\"), Outcome::kDanglingEscape);
  EXPECT_EQ(Match("b", "a\\"), Outcome::kNo);
}

TEST(LikePattern, LongSearchCanBeInterrupted) {
  EXPECT_EQ(Match(std::string(1000, 'a'), "%a_b%", false), Outcome::kInterrupted);
}

}  // namespace
}  // namespace tenon::builtins
