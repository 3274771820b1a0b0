#include "services/shell/printer.h"

#include <sstream>

#include "gtest/gtest.h"

namespace tenon::shell {
namespace {

std::string Print(OutputFormat format) {
  std::ostringstream out;
  Printer printer(format, out, out);
  printer.OnColumns({{"n", 1700}, {"text", 25}, {"ok", 16}});
  printer.OnRow({"10.5", "漢\"\x1b", "t"});
  printer.OnRow({"NaN", "", std::nullopt});
  printer.OnComplete("SELECT 2");
  return out.str();
}

TEST(Printer, AlignsTablesAndDefusesControlCharacters) {
  EXPECT_EQ(Print(OutputFormat::kTable),
            "    n | text    | ok\n"
            "------+---------+------\n"
            " 10.5 | 漢\"\\x1b | t\n"
            "  NaN |         | NULL\n"
            "(2 rows)\n");
}

TEST(Printer, TellsNullFromEmptyInCsv) {
  EXPECT_EQ(Print(OutputFormat::kCsv), "n,text,ok\n10.5,\"漢\"\"\x1b\",t\nNaN,\"\",\n");
}

TEST(Printer, WritesTypedJson) {
  EXPECT_EQ(Print(OutputFormat::kJson),
            "{\"n\": 10.5, \"text\": \"漢\\\"\\u001b\", \"ok\": true}\n"
            "{\"n\": \"NaN\", \"text\": \"\", \"ok\": null}\n");
}

TEST(FormatReport, PutsACaretUnderTheError) {
  EXPECT_EQ(FormatReport("ERROR", {.sqlstate = "42703", .message = "no", .offset = 12},
                         "SELECT\n'漢', x\nFROM t"),
            "ERROR 42703: no\n"
            "LINE 2: '漢', x\n"
            "              ^\n");
}

}  // namespace
}  // namespace tenon::shell
