// Untidy files must send a server what their clean twins do, or fail with a line and a remedy.
#include "services/shell/import/import.h"

#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "gmock/gmock.h"

namespace tenon::shell {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

// Writes down what it is sent.
class FakeRemote : public Remote {
 public:
  Status Execute(const std::string& sql, const std::vector<std::string>& /*parameters*/,
                 Receiver& receiver) override {
    if (sql.starts_with("SELECT")) {
      if (columns.empty()) return SqlError(sqlstate::kUndefinedTable, "no table");
      receiver.OnColumns(columns);
      return absl::OkStatus();
    }
    Append(log, sql, '\n');
    while (sql.starts_with("COPY")) {
      ASSIGN_OR_RETURN(const std::string data, receiver.NextCopyData());
      if (data.empty()) return copy_status;
      log += data;
    }
    return absl::OkStatus();
  }
  void Cancel() override {}
  StatusOr<std::vector<RemoteMetric>> Metrics(const std::string& /*prefix*/) override {
    return NotSupported("metrics");
  }
  StatusOr<std::vector<RemotePlugin>> Plugins() override { return NotSupported("plugins"); }
  Status LoadPlugin(const std::string& name) override { return NotSupported("plugins"); }
  bool connected() const override { return true; }
  std::string_view transaction_mark() const override { return ""; }

  std::vector<RemoteColumn> columns;
  Status copy_status;
  std::string log;
};

// What the server was sent, and then the error, if any.
std::string Sent(const std::string& content, ImportOptions options = {}, FakeRemote remote = {}) {
  if (options.path.empty()) options.path = "data/Sales.csv";
  std::istringstream file(content);
  const StatusOr<std::string> summary = Import(remote, file, options, [](double) {});
  if (summary.ok()) return remote.log;
  const Report report = ReportOf(summary.status());
  return Cat(remote.log, report.message, ' ', report.hint);
}

constexpr char kClean[] =
    "city,unit price,day,zip,paid\nKöln,1234.5,2024-03-25,01067,true\n\"a "
    "\"\"b\"\"\nc\",-2,2024-04-01,,false\n";

TEST(Import, InfersTypesAndKeepsLeadingZeros) {
  EXPECT_EQ(Sent(kClean),
            "BEGIN\n"
            "CREATE TABLE \"sales\" (\"city\" text, \"unit_price\" numeric, \"day\" date, \"zip\" "
            "text, \"paid\" boolean)\n"
            "COPY \"sales\" (\"city\", \"unit_price\", \"day\", \"zip\", \"paid\") FROM STDIN\n"
            "Köln\t1234.5\t2024-3-25\t01067\ttrue\n"
            "a \"b\"\\nc\t-2\t2024-4-1\t\\N\tfalse\n"
            "COMMIT\n");
}

TEST(Import, UntidyFilesLoadLikeTheCleanOne) {
  const std::string latin =
      "Sales, spring;;;;\r\n\r\nCity;Unit "
      "Price;DAY;Zip;Paid\r\nK\xF6ln;1.234,5;25.03.2024;01067;TRUE\r\n;;;;\r\n\"a "
      "\"\"b\"\"\r\nc\";-2;01.04.2024;;False";
  std::string little;
  std::string big;
  for (const char c : latin) {
    Append(little, c, '\0');
    Append(big, '\0', c);
  }
  for (const std::string& content :
       {latin, "\xFF\xFE" + little, little, "\xFE\xFF" + big, Cat("\xEF\xBB\xBF", kClean, "\n\n"),
        Cat("Sales, spring\n", kClean),
        Cat("city\tunit price\tday\tzip\tpaid\rKöln\t1,234.5\tMarch 25, 2024\t01067\ttrue\r\"a "
            "\"\"b\"\"\rc\"\t -2 \t1-apr-2024\t\tfalse\r")}) {
    EXPECT_EQ(Sent(content), Sent(kClean)) << content;
  }
}

TEST(Import, AmbiguityNamesLineColumnAndFlag) {
  const std::string dates = "id,day\n1,01/01/2024\n2,03/04/2024 1:05 pm\n";
  EXPECT_THAT(Sent(dates), AllOf(HasSubstr("line 3: column \"day\""), HasSubstr("--date_order"),
                                 Not(HasSubstr("BEGIN"))));
  EXPECT_THAT(Sent(dates, {.date_order = "dmy"}),
              AllOf(HasSubstr("\"day\" timestamp"), HasSubstr("2024-4-3 13:05")));
  EXPECT_THAT(Sent("id;n\n1;1.234\n"), HasSubstr("--decimal"));
  EXPECT_THAT(Sent("id;n\n1;1.234\n", {.decimal = "comma"}), HasSubstr("1\t1234\n"));
  EXPECT_THAT(Sent("m;n\n0,5;1.234\n"), HasSubstr("0.5\t1234\n"));
  EXPECT_THAT(Sent("m,n\n1,1.234\n"), HasSubstr("1\t1.234\n"));
  EXPECT_THAT(Sent("a,b;c\nd,e;f\n"), HasSubstr("--delimiter"));
  EXPECT_THAT(Sent("1,a\n2,b\n"), HasSubstr("--header_line"));
  EXPECT_THAT(Sent("1,a\n2,b\n", {.header_line = 0}), HasSubstr("STDIN\n1\ta\n2\tb\n"));
  EXPECT_THAT(Sent("a\nö\n\xF6\n"), AllOf(HasSubstr("line 3"), HasSubstr("--encoding")));
}

TEST(Import, SpacesAndSpareDelimitersAreNoData) {
  const std::string clean = Sent("name,zip,n\nAnn,01067,-1234.5\nBo,,2\n");
  EXPECT_EQ(Sent("name, zip, n\nAnn, 01067, -1234.5\nBo, , 2\n"), clean);
  EXPECT_EQ(Sent("name,zip,n,\nAnn,01067,-1234.5,\nBo,,2,\n"), clean);
  EXPECT_EQ(Sent("name;zip;n\nAnn;01067;\u22121\u00A0234,5\nBo;;2\n"), clean);
  EXPECT_EQ(Sent("name,zip,n\nAnn,01067,-1234.5\nBo,n/a,2\n", {.null = "n/a"}), clean);
}

TEST(Import, RowsThatMayNotBeDataNeedAFlag) {
  const std::string clean = Sent("name,a,b,c\nx,1,2,3\ny,4,5,6\n");
  const std::string totals = "name,a,b,c\nx,1,2,3\ny,4,5,6\nTotal:,5,7,\n";
  EXPECT_THAT(Sent(totals), AllOf(HasSubstr("--skip_lines=4"), Not(HasSubstr("BEGIN"))));
  EXPECT_EQ(Sent(totals, {.skip_lines = "4"}), clean);
  EXPECT_THAT(Sent(totals, {.skip_lines = "none"}), HasSubstr("Total:\t5"));
  const std::string units = "name,a,b,c\n,kg,$,\nx,1,2,3\ny,4,5,6\n";
  EXPECT_THAT(Sent(units), HasSubstr("--skip_lines=2"));
  EXPECT_EQ(Sent(units, {.skip_lines = "2"}), clean);
  const std::string groups = "Who,What,,\nname,a,b,c\nx,1,2,3\ny,4,5,6\n";
  EXPECT_THAT(Sent(groups), HasSubstr("--header_line"));
  EXPECT_EQ(Sent(groups, {.header_line = 2}), clean);
}

TEST(Import, SaysWhatKeptAColumnFromBeingTyped) {
  FakeRemote remote;
  std::istringstream file("name,early,late\nx,?,1\ny,2,2\n3,3,n/a\n");
  EXPECT_EQ(Import(remote, file, {.path = "t.csv"}, [](double) {}).value_or(""),
            R"(Imported 3 rows into the new table "t". Column "early" is text because of "?" on )"
            R"(line 2. Column "late" is text because of "n/a" on line 4.)");
}

TEST(Import, BadRowsStopItBeforeAnythingIsSent) {
  EXPECT_THAT(Sent("a,b\nx,y\nx,y\nz\n"),
              testing::StartsWith("line 4: there are 1 fields, not 2 "));
  EXPECT_THAT(Sent(Cat(kClean, '\0')), HasSubstr("line 5: a zero byte"));
  EXPECT_THAT(Sent("", {.path = "d.jsonl"}), HasSubstr("the file is empty"));
  EXPECT_THAT(Sent("a,b\nx,\"y\n"),
              AllOf(HasSubstr("line 2: a quote is never closed"), Not(HasSubstr("BEGIN"))));
}

TEST(Import, FillsAnExistingTableByName) {
  FakeRemote remote;
  remote.columns = {{"id", 23}, {"Co\"de", 25}, {"n", 1700}};
  EXPECT_EQ(Sent("N;co de\n007,5;1,5\nNaN;x\n", {.table = "s.t\"; --"}, remote),
            "BEGIN\nCOPY \"s\".\"t\"\"; --\" (\"n\", \"Co\"\"de\") FROM "
            "STDIN\n007.5\t1,5\nNaN\tx\nCOMMIT\n");
  EXPECT_THAT(Sent("id,other\n1,2\n", {}, remote),
              HasSubstr("\"other\", is not exactly one column"));
}

TEST(Import, JsonLinesAndArraysGiveARowForEachDocument) {
  const std::string lines = Sent("{\"a\": \"],\\\"\"}\r\n\n[1, 2]\n3", {.path = "d.jsonl"});
  EXPECT_THAT(lines, HasSubstr("(\"doc\" jsonb)\nCOPY \"d\" (\"doc\") FROM STDIN\n{\"a\": "
                               "\"],\\\\\"\"}\n[1, 2]\n3\nCOMMIT"));
  EXPECT_EQ(Sent(" [{\"a\": \"],\\\"\"} ,\n[1, 2],3]\n", {.path = "d.json"}), lines);
  EXPECT_THAT(Sent("[1,\n2", {.path = "d.json"}), HasSubstr("ROLLBACK\nline 2: expected"));
}

TEST(Import, AServersErrorNamesTheLineOfTheFile) {
  FakeRemote remote;
  remote.copy_status = WithContext(SqlError(sqlstate::kInvalidTextRepresentation, "bad"),
                                   "COPY d, line 2, column doc: \"x\"");
  EXPECT_THAT(Sent("1\n\n\nx\n", {.path = "d.jsonl"}, remote),
              HasSubstr("ROLLBACK\nline 4, column doc: bad"));
}

}  // namespace

}  // namespace tenon::shell
