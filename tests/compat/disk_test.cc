// Today's server must open the data directory that format version 1 wrote, and find all in it.
#include <csignal>
#include <filesystem>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/sqltest/script.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class DiskFormatTest : public testing::Test {
 protected:
  void SetUp() override {
    fs::copy(BuiltFile("plugins/examples/citext/citext.so"), server_.plugin_dir());
    const ProgramResult unpacked =
        RunProgram({"tar", "--no-same-owner", "-xzf", "tests/compat/disk_v1/data.tar.gz", "-C",
                    server_.home()});
    ASSERT_EQ(unpacked.exit_code, 0) << unpacked.err;
  }

  // Empty if each record gives what it expects.
  std::string Mismatches(const std::string& file) {
    const auto records = ParseTestScript(ReadFile("tests/compat/disk_v1/" + file));
    if (!records.ok() || records->empty()) return "cannot read " + file;
    std::string all;
    RunRecords(
        *records, [&] { return std::make_unique<PgConnection>(server_.dsn()); },
        [&](const Record& record, const std::string& mismatch) {
          Append(all, file, ':', record.line, ": ", mismatch, '\n');
        });
    return all;
  }

  // Each B-tree's keys are made again from the rows, and must be the stored ones.
  void ExpectSoundIndexes() {
    const Answer checked =
        PgConnection(server_.dsn())
            .Run(
                "SELECT tenon_check_index(oid::regclass::text) FROM pg_class "
                "WHERE relkind = 'i' AND relnamespace <> 'pg_catalog'::regnamespace",
                "");
    EXPECT_EQ(checked.message, "");
    EXPECT_EQ(checked.rows.size(), 16U);
  }

  TestServer server_;
};

TEST_F(DiskFormatTest, Version1OpensWholeAndTakesChanges) {
  ASSERT_OK(server_.Start());
  EXPECT_EQ(Mismatches("contents.test"), "");
  ExpectSoundIndexes();
  EXPECT_EQ(Mismatches("changes.test"), "");
  ExpectSoundIndexes();
  ASSERT_EQ(server_.Stop(SIGTERM), 0);
  const ProgramResult checked = RunProgram({BuiltFile("services/daemon/tenond"), "--check",
                                            "--data_dir=" + server_.data_dir().string(),
                                            "--plugin_dir=" + server_.plugin_dir().string()});
  EXPECT_EQ(checked.exit_code, 0) << checked.out << checked.err;
}

TEST_F(DiskFormatTest, Version1KeepsItsRolesAndDatabases) {
  ASSERT_OK(server_.Start({"--auth=password"}));
  PgConnection reader(server_.dsn() + " user=reader password=frozen");
  EXPECT_EQ(reader.Ask("SHOW work_mem"), "5MB");
  EXPECT_EQ(reader.Ask("SELECT count(*) FROM shop.kinds"), "5");
  EXPECT_EQ(reader.Ask("SELECT * FROM shop.items"), "ERROR 42501");
  EXPECT_TRUE(PgConnection(server_.dsn("other") + " user=reader password=frozen").ok());
}

// Otherwise the tests above would say nothing about the log's format.
TEST_F(DiskFormatTest, Version1NeedsItsLog) {
  for (const fs::directory_entry& segment : fs::directory_iterator(server_.data_dir() / "wal"))
    WriteFile(segment, std::string(segment.file_size(), '\0'));
  const Status started = server_.Start();
  if (started.ok()) {
    EXPECT_THAT(Mismatches("contents.test"), HasSubstr("\"logged\" does not exist"));
  } else {
    EXPECT_THAT(ReportOf(started).message, HasSubstr("log"));
  }
}

}  // namespace
}  // namespace tenon::test
