#include "services/shell/top_view.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/shell/printer.h"

namespace tenon::shell {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;

std::vector<std::string> TextOf(const std::vector<TopLine>& lines) {
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const TopLine& line : lines) texts.push_back(line.text);
  return texts;
}

TopView Overview() {
  const auto table = [](const char* name) {
    return std::map<std::string, std::string>{{"database", "d"}, {"schema", "s"}, {"table", name}};
  };
  const std::map<std::string, std::string> statement = {{"query", "SELECT '表\x1b\n'"}};
  TopView view(/*overview=*/true);
  for (const double n : {100, 300, 1100}) {
    view.Add({{"tenon_database_commits_total", {{"database", "d"}}, n},
              {"tenon_database_commits_total", {{"database", "e"}}, n},
              {"tenon_table_rows_read_total", table("quiet"), 1e9},
              {"tenon_table_rows_inserted_total", table("busy"), n},
              {"tenon_table_rows_deleted_total", table("busy"), n},
              {"tenon_statement_calls_total", statement, n},
              {"tenon_statement_seconds_total", statement, n / 1e4},
              {"tenon_statement_p99_seconds", statement, 0.00025}},
             2);
  }
  return view;
}

TEST(TopView, SumsRatesAndPutsTheBusiestFirst) {
  const std::vector<std::string> lines = TextOf(Overview().Lines(24, 100));
  ASSERT_EQ(lines.size(), 13U);
  EXPECT_THAT(lines[2], ContainsRegex("^commits +2.2k +800  ▃█"));
  EXPECT_THAT(lines[9], ContainsRegex("^d.s.busy +0 +0 +0 +800  ▃█"));
  EXPECT_THAT(lines[10], ContainsRegex("^d.s.quiet +0 +0 +0 +0  ▁▁"));
  EXPECT_THAT(lines[12], ContainsRegex("^SELECT '表.x1b.*' +400 +40ms +0us +250us  ▃█"));
}

TEST(TopView, FitsAnyScreenAndHasNoControlCharacter) {
  const TopView view = Overview();
  for (const size_t height : {1, 9, 11, 50}) {
    for (const size_t width : {1, 9, 10, 40, 200}) {
      const std::vector<std::string> lines = TextOf(view.Lines(height, width));
      EXPECT_LE(lines.size(), height);
      for (const std::string& line : lines) {
        EXPECT_EQ(DisplayWidth(line), width);
        EXPECT_EQ(line.find_first_of("\x1b\n"), std::string::npos);
      }
    }
  }
}

TEST(TopView, ListsSingleMetricsByPace) {
  TopView view(/*overview=*/false);
  for (const double scans : {0, 1000, 5000}) {
    view.Add({{"tenon_idle_total", {}, 9},
              {"tenon_pages", {}, 3},
              {"tenon_scans_total", {{"table", "a"}}, scans}},
             2);
  }
  EXPECT_THAT(TextOf(view.Lines(3, 48)),
              ElementsAre("METRIC                  VALUE    PER S  RECENT  ",
                          "scans_total a              5k       2k  ▃█      ",
                          "pages                       3           ███     "));
}

}  // namespace
}  // namespace tenon::shell
