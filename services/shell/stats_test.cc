#include "services/shell/stats.h"

#include <sstream>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::shell {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string Printed(OutputFormat format) {
  std::ostringstream out;
  PrintMetrics({{"tenon_sessions", {}, 3},
                {"tenon_table_live_rows", {{"table", "a\x1b[2J"}, {"schema", "s"}}, 70},
                {"tenon_table_scans_total", {{"table", "a\x1b[2J"}, {"schema", "s"}}, 5},
                {"tenon_statement_calls_total", {{"query", "SELECT $1"}, {"role", "r"}}, 8}},
               format, out);
  return out.str();
}

TEST(PrintMetrics, GivesEachSubjectOneRow) {
  const std::string text = Printed(OutputFormat::kTable);
  EXPECT_THAT(text, ContainsRegex("tenon_sessions[ |]+3"));
  EXPECT_THAT(text, ContainsRegex("tenon_table\n *schema[ |]+table[ |]+live_rows[ |]+scans"));
  EXPECT_THAT(text, ContainsRegex("s[ |]+a.x1b.2J[ |]+70[ |]+5"));
  EXPECT_THAT(text, ContainsRegex("r[ |]+8[ |]+SELECT .1"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

TEST(PrintMetrics, CsvHasARowForEachSample) {
  EXPECT_THAT(Printed(OutputFormat::kCsv),
              HasSubstr("\ntenon_statement_calls_total,query=SELECT $1 role=r,8\n"));
}

}  // namespace
}  // namespace tenon::shell
