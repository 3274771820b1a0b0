// Parsing, printing and analysis. Evaluation needs a session, and is tested in SQL.
#include "plugins/sqljson/path/path.h"

#include <string>
#include <string_view>

#include "gtest/gtest.h"

namespace tenon::sqljson {
namespace {

// The canonical text, or the SQLSTATE.
std::string Canonical(std::string_view text) {
  Path path;
  if (const Fault fault = ParsePath(text, path)) return fault.sqlstate;
  std::string out;
  PrintPath(out, path);
  return out;
}

std::string Repeat(std::string_view text, int count) {
  std::string out;
  while (count-- > 0) out += text;
  return out;
}

TEST(Path, AFaultHasItsPlace) {
  for (const auto& [text, offset] : {std::pair(R"($.a."x\u00")", 4U),
                                     {"$.a +  last", 7U},
                                     {"$ ? (@ ==", 9U},
                                     {"$[1 2] + @", 4U}}) {
    Path path;
    EXPECT_TRUE(ParsePath(text, path)) << text;
    EXPECT_EQ(path.fault_offset, offset) << text;
  }
}

TEST(Path, PrintsCanonicalTextThatIsAFixedPoint) {
  constexpr std::string_view kCases[][2] = {
      {"LAX $.a /* note */ [0 to last, 0x1F].**{2}", R"($."a"[0 to last,31].**{2})"},
      {"strict $ ? (@.a>1 && !(@ starts with $x)).size()",
       R"(strict $?(@."a" > 1 && !(@ starts with $"x")).size())"},
      {"1 - (2 - -3) * -$", "(1 - (2 - -3) * -$)"},
      {"1 + (2 * 3).abs()", "(1 + (2 * 3).abs())"},
      {"(!(1 > 2)).type()", "(!(1 > 2)).type()"},
      {R"($.\u{1F600} like_regex "a" flag "qi")",
       "($.\"\xF0\x9F\x98\x80\" like_regex \"a\" flag \"iq\")"},
      {"(exists($.a)) is unknown", R"((exists ($."a")) is unknown)"},
  };
  for (const auto& [text, canonical] : kCases) {
    EXPECT_EQ(Canonical(text), canonical);
    EXPECT_EQ(Canonical(canonical), canonical);
  }
}

TEST(Path, RefusesBadSyntax) {
  for (const char* text :
       {"$.", "@", "last", "1a", "$ ? (1)", "1 < 2 < 3", "$.nothing()", "$[", "\"open", "$ && $"}) {
    EXPECT_EQ(Canonical(text), "42601") << text;
  }
  EXPECT_EQ(Canonical(" "), "22P02");
}

TEST(Path, LimitsNesting) {
  for (const char* start : {"(", "-", "!(", "$[", "$?(exists(", "1+"})
    EXPECT_EQ(Canonical(Repeat(start, 5000) + "1"), "54001") << start;
}

TEST(Path, KnowsWhenTheTimeZoneMatters) {
  const auto depends = [](std::string_view text) {
    Path path;
    return !ParsePath(text, path) && DependsOnTimeZone(path, Json());
  };
  EXPECT_FALSE(depends("$.a ? (@ < $.b.datetime())"));
  EXPECT_TRUE(depends("$.a.datetime() ? (@ < $.b.datetime())"));
  EXPECT_TRUE(depends(R"($.datetime("HH24 TZH") < $.datetime("HH24"))"));
}

}  // namespace

}  // namespace tenon::sqljson
