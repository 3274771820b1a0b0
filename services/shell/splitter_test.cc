#include "services/shell/splitter.h"

#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::shell {
namespace {

using testing::ElementsAre;

// The statements, and then what is left.
std::vector<std::string> Split(const std::vector<std::string>& lines) {
  Splitter splitter;
  std::vector<std::string> statements;
  for (const std::string& line : lines) {
    splitter.AddLine(line);
    while (const auto statement = splitter.Next()) statements.push_back(*statement);
  }
  statements.push_back(splitter.TakeRest());
  return statements;
}

TEST(Splitter, EndsAtSemicolons) {
  EXPECT_THAT(Split({"a; ;b", "c; d"}), ElementsAre("a;", "b\nc;", "d"));
  EXPECT_THAT(Split({"-- x;", "/* /* ; */", "; */ a; -- y"}), ElementsAre("a;", ""));
}

TEST(Splitter, PassesOverQuotesAndParentheses) {
  for (const std::string sql : {R"(a ';'';';)", R"(a ";";)", R"(a E'\';''\';';)", R"(a '\';)",
                                "a $$;$$;", "a $x$ $$; $x$;", "a$b$ $1 $2;", "a (;);"}) {
    EXPECT_THAT(Split({sql}), ElementsAre(sql, ""));
  }
}

}  // namespace
}  // namespace tenon::shell
