// Expected results are PostgreSQL's.
#include "plugins/lib/regex/regex.h"

#include <gtest/gtest.h>

#include <string>

namespace tenon::regex {
namespace {

bool Always() { return true; }

// The match and its groups between bars, "none", or the SQLSTATE of a bad pattern.
std::string Find(std::string_view text, std::string_view pattern, std::string_view letters = "") {
  Options options;
  for (const char letter : letters) EXPECT_TRUE(options.Set(letter));
  Regex regex;
  if (const auto error = regex.Compile(pattern, options)) return error->sqlstate;
  const Outcome outcome = regex.Search(text, 0, Always);
  if (outcome != Outcome::kMatch) return outcome == Outcome::kNoMatch ? "none" : "gave up";
  std::string found;
  for (uint32_t i = 0; i <= regex.group_count(); ++i) {
    found.append(i == 0 ? "" : "|").append(regex.group(i) ? regex.group(i)->Of(text) : "NULL");
  }
  return found;
}

TEST(Regex, TakesTheLongestMatchNotTheFirstAlternative) {
  EXPECT_EQ(Find("xabcd", "a|ab|abc"), "abc");
  EXPECT_EQ(Find("abz", "(a?)(ab)?"), "ab||ab");
  EXPECT_EQ(Find("aaabz", "(a)\\1(a|ab)"), "aaab|a|ab");
}

TEST(Regex, FirstQuantifierDecidesBetweenLongestAndShortest) {
  EXPECT_EQ(Find("XY1234Z", "Y*([0-9]{1,3})"), "Y123|123");
  EXPECT_EQ(Find("XY1234Z", "Y*?([0-9]{1,3})"), "Y1|1");
  EXPECT_EQ(Find("abc01234xyz", "(.*?)(\\d+)(.*)"), "abc0|abc|0|");
  EXPECT_EQ(Find("abc01234xyz", "(?:(.*?)(\\d+)(.*)){1,1}"), "abc01234xyz|abc|01234|xyz");
}

TEST(Regex, EarlierGroupsChooseFirst) {
  EXPECT_EQ(Find("abcd", "(a|ab)(c|bcd)(d*)"), "abcd|ab|c|d");
  EXPECT_EQ(Find("abc", "(.+)+"), "abc|c");
  EXPECT_EQ(Find("abc", "(.*)*"), "abc|abc");
  EXPECT_EQ(Find("ab", "(?:(a)|b)*"), "ab|NULL");
}

TEST(Regex, TranslatesEscapesAndClasses) {
  EXPECT_EQ(Find("a bc d", "\\m\\w\\w\\M"), "bc");
  EXPECT_EQ(Find("a\\b", "\\B"), "\\");
  EXPECT_EQ(Find("1é2", "[[:alpha:]]"), "é");
  EXPECT_EQ(Find("ab-1", "[\\W\\d]+"), "-1");
  EXPECT_EQ(Find("a]b", "[]a]+"), "a]");
  EXPECT_EQ(Find("a{b", "a{b"), "a{b");
}

TEST(Regex, HonoursOptions) {
  EXPECT_EQ(Find("a\nb", "a.b"), "a\nb");
  EXPECT_EQ(Find("a\nb", "a.b", "n"), "none");
  EXPECT_EQ(Find("a\nb\n", "^b$", "n"), "b");
  EXPECT_EQ(Find("b\n", "b$"), "none");
  EXPECT_EQ(Find("ÉA", "(?ix) é a # comment"), "ÉA");
  EXPECT_EQ(Find("a+aa", "\\(a\\)+\\1*", "b"), "a+aa|a");
  EXPECT_EQ(Find("ab a.", "***=a."), "a.");
}

TEST(Regex, RejectsBadPatterns) {
  for (const char* pattern : {"(", ")", "[a", "a**", "*", "\\", "\\q", "(a\\1)", "a{3,2}", "a{256}",
                              "[b-a]", "[[:nope:]]", "(?z)", "(?<n>a)", "(?="}) {
    EXPECT_EQ(Find("", pattern), "2201B") << pattern;
  }
  EXPECT_EQ(Find("", std::string(5000, '(')), "2201B");
  EXPECT_EQ(Find("", "(?<=a+)b"), "0A000");
}

TEST(Regex, SurvivesExponentialBacktracking) {
  EXPECT_EQ(Find(std::string(40, 'a') + "cb", "^(?:a*)*b"), "none");
}

TEST(Regex, StopsWhenInterrupted) {
  Regex regex;
  ASSERT_FALSE(regex.Compile("a.", {}));
  EXPECT_EQ(regex.Test("ab", [] { return false; }), Outcome::kInterrupted);
}

}  // namespace
}  // namespace tenon::regex
