// What SQL sees of a disk that is full.
#include "core/base/test_util.h"
#include "tests/storage/embedded_server.h"

namespace tenon::test {
namespace {

class FullDiskTest : public testing::Test {
 protected:
  MemoryFileSystem disk_;
  const std::unique_ptr<Database> database_ = OpenInMemory(disk_);
  EmbeddedSession session_{*database_};
};

TEST_F(FullDiskTest, ReadsGoOnAndACheckpointMakesRoomToDropATable) {
  ASSERT_EQ(session_.Ask("CREATE TABLE t AS SELECT generate_series(1, 5000) n"), "");
  disk_.LimitFreeSpace(0);
  EXPECT_EQ(session_.Ask("INSERT INTO t TABLE t"), "ERROR 53100");
  EXPECT_EQ(session_.Ask("DELETE FROM t"), "ERROR 53100");
  EXPECT_EQ(session_.Ask("SELECT count(*)::text FROM t"), "5000");
  EXPECT_EQ(session_.Ask("CHECKPOINT"), "");
  EXPECT_EQ(session_.Ask("DROP TABLE t"), "");
  EXPECT_EQ(session_.Ask("CREATE TABLE u AS SELECT generate_series(1, 1000) n"), "");
}

TEST_F(FullDiskTest, LongListsOfPendingChecksGoToDisk) {
  ASSERT_EQ(session_.Ask("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1);"
                         "CREATE TABLE child (id int REFERENCES parent INITIALLY DEFERRED)"),
            "");
  // The one row at fault is in the second block of the file.
  ASSERT_EQ(session_.Ask("BEGIN; INSERT INTO child SELECT CASE n WHEN 9000 THEN 2 ELSE 1 END "
                         "FROM generate_series(1, 17000) n"),
            "");
  EXPECT_EQ(disk_.List("/db/tmp")->size(), 1);
  EXPECT_EQ(session_.Ask("COMMIT"), "ERROR 23503");
  EXPECT_EQ(disk_.List("/db/tmp")->size(), 0);
}

}  // namespace
}  // namespace tenon::test
