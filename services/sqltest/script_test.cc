#include "services/sqltest/script.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace tenon::test {
namespace {

TEST(ScriptTest, NoticesEveryKindOfMismatch) {
  const auto mismatches = [](const std::string& script, const Answer& answer) {
    return !Mismatch(ParseTestScript(script)->at(0), answer).empty();
  };
  const Answer two_rows{.tag = "SELECT 2", .column_count = 1, .rows = {"1", "2"}};
  EXPECT_FALSE(mismatches("query I rowsort\nq\n----\n2\n1", two_rows));
  EXPECT_TRUE(mismatches("query I nosort\nq\n----\n2\n1", two_rows));
  EXPECT_TRUE(mismatches("query II\nq\n----\n1\n2", two_rows));
  EXPECT_TRUE(mismatches("statement count 3\nq", two_rows));
  EXPECT_TRUE(mismatches("statement error 22012\nq", two_rows));
  EXPECT_TRUE(mismatches("statement ok\nq", {"22012"}));
  EXPECT_FALSE(ParseTestScript("statement error\nq").ok());
}

// Answers each statement with how many it has run.
class CountingConnection final : public Connection {
 public:
  Answer Run(const std::string& sql, const std::string& copy_data) override {
    if (sql == "hang up") return {sqlstate::kConnectionFailure};
    return {.column_count = 1, .rows = {Cat(++count_)}};
  }

 private:
  int count_ = 0;
};

std::vector<int> FailingLines(const std::string& script) {
  std::vector<int> lines;
  RunRecords(
      *ParseTestScript(script), [] { return std::make_unique<CountingConnection>(); },
      [&](const Record& record, const std::string&) { lines.push_back(record.line); });
  return lines;
}

TEST(ScriptTest, RepeatsOnlyWhatIsExpectedEventually) {
  EXPECT_THAT(FailingLines("query I eventually\nq\n----\n3"), testing::IsEmpty());
  EXPECT_THAT(FailingLines("query I\nq\n----\n3"), testing::ElementsAre(1));
}

TEST(ScriptTest, KeepsASessionForEachName) {
  EXPECT_THAT(FailingLines("statement ok\nq\n\nconnection b\nquery I\nq\n----\n1"),
              testing::IsEmpty());
}

TEST(ScriptTest, StopsAtALostConnection) {
  EXPECT_THAT(FailingLines("statement ok\nhang up\n\nquery I\nq\n----\n9"),
              testing::ElementsAre(1));
}

}  // namespace
}  // namespace tenon::test
