#include "core/storage/storage.h"

#include <atomic>
#include <random>
#include <thread>

#include "core/base/memory_file_system.h"
#include "core/base/test_util.h"
#include "core/storage/atomic_change.h"
#include "core/storage/bulk_writer.h"
#include "core/storage/temp_file.h"
#include "core/storage/wal.h"
#include "gmock/gmock.h"
#include "tenon/vector.h"

namespace tenon {
namespace {

using testing::HasSubstr;

constexpr size_t kFirst = kPageHeaderSize;
constexpr size_t kLast = kPageSize - sizeof(uint64_t);

class StorageTest : public testing::Test, public LogClient {
 protected:
  StorageTest() {
    options_ = {.directory = "/db", .file_system = &disk_, .buffer_pool_bytes = 0};
    options_.wal_segment_bytes = kMinSegmentBytes;
    options_.max_open_files = 4;
    options_.background_threads = false;
    options_.on_fatal_error = [this](const Status&) { stopped_ = true; };
    EXPECT_OK(Open());
  }

  std::string SaveState() override { return {}; }
  Status RestoreState(std::string_view) override { return OkStatus(); }
  Status Replay(Storage&, std::string_view) override { return OkStatus(); }

  void Kill() {
    file_.reset();
    storage_.reset();
  }
  Status Open() {
    Kill();
    ASSIGN_OR_RETURN(storage_, Storage::Open(options_, *this));
    ASSIGN_OR_RETURN(file_, storage_->OpenFile(Storage::kRootFile));
    return OkStatus();
  }
  Status Flush() { return storage_->wal().FlushTo(storage_->wal().end()); }

  // Writes `value` at both ends of a page, which is added if need be.
  Status Put(DataFile& file, PageNumber page, uint64_t value) {
    ASSIGN_OR_RETURN(const WriteGuard guard,
                     page < file.page_count() ? file.LockForWrite(page) : file.Extend());
    AtomicChange change(*storage_);
    change.WriteValue(guard, kFirst, value);
    change.Move(guard, kLast, kFirst, sizeof value);
    return change.Commit();
  }
  void Fill(PageNumber pages) {
    for (PageNumber page = 0; page < pages; ++page) ASSERT_OK(Put(*file_, page, page + 100));
  }
  static uint64_t Get(DataFile& file, PageNumber page) {
    const StatusOr<ReadGuard> guard = file.LockForRead(page);
    EXPECT_OK(guard);
    return guard.ok() ? Load<uint64_t>(guard->bytes() + kLast) : 0;
  }
  void Overwrite(const std::string& path, uint64_t offset, std::string_view bytes) {
    ASSERT_OK_AND_ASSIGN(const auto file, disk_.Open(path, OpenMode::kExisting));
    ASSERT_OK(file->Write(offset, bytes));
  }

  MemoryFileSystem disk_;
  StorageOptions options_;
  bool stopped_ = false;
  std::unique_ptr<Storage> storage_;
  std::shared_ptr<DataFile> file_;
};

TEST_F(StorageTest, FlushedChangesSurvivePowerLossWithDataLargerThanThePool) {
  Fill(100);
  ASSERT_OK(storage_->Checkpoint());
  for (PageNumber page = 0; page < 100; page += 2) ASSERT_OK(Put(*file_, page, page));
  ASSERT_OK(Flush());
  Kill();
  disk_.LosePower(7);
  ASSERT_OK(Open());
  ASSERT_EQ(file_->page_count(), 100);
  for (PageNumber page = 0; page < 100; ++page) EXPECT_EQ(Get(*file_, page), page + page % 2 * 100);
}

TEST_F(StorageTest, DamagedMisplacedAndZeroedPagesAreRefused) {
  Fill(4);
  ASSERT_OK(storage_->Close());
  ASSERT_OK_AND_ASSIGN(const std::string contents, disk_.ReadAll("/db/data/2"));
  Overwrite("/db/data/2", 4000, "x");
  Overwrite("/db/data/2", kPageSize, contents.substr(3 * kPageSize));
  Overwrite("/db/data/2", 2 * kPageSize, std::string(kPageSize, '\0'));
  ASSERT_OK(Open());
  for (const PageNumber page : {0, 1, 2, 0, 4}) {
    const Report report = ReportOf(file_->LockForRead(page).status());
    EXPECT_EQ(report.sqlstate, "XX001");
    EXPECT_THAT(report.message, HasSubstr(Cat("page ", page, " in file \"data/2\"")));
  }
  EXPECT_EQ(Get(*file_, 3), 103);
}

TEST_F(StorageTest, BadRecordIsDamageOnlyIfItWasDurable) {
  Fill(1);
  const Lsn second = storage_->wal().end();
  ASSERT_OK(Put(*file_, 0, 2));
  ASSERT_OK(Put(*file_, 0, 3));
  ASSERT_OK(Flush());
  const std::string segment = storage_->wal().identity().SegmentPath(1);
  Overwrite(segment, second % kMinSegmentBytes + 30, "x");
  ASSERT_OK(Open());
  EXPECT_EQ(Get(*file_, 0), 100);

  // This record takes the bad one's place exactly, and the third must not come back behind it.
  ASSERT_OK(Put(*file_, 0, 4));
  ASSERT_OK(Flush());
  ASSERT_OK(Open());
  EXPECT_EQ(Get(*file_, 0), 4);

  ASSERT_OK(Put(*file_, 0, 5));
  ASSERT_OK(Flush());
  Overwrite(segment, second % kMinSegmentBytes + 30, "x");
  EXPECT_EQ(SqlStateOf(Open()), "XX001");
}

TEST_F(StorageTest, FullDiskFailsTheChangeAndWritingResumes) {
  Fill(1);
  disk_.LimitFreeSpace(0);
  EXPECT_EQ(SqlStateOf(file_->Extend()), "53100");
  uint64_t value = 0;
  Status status;
  while (status.ok()) status = Put(*file_, 0, ++value);
  EXPECT_EQ(SqlStateOf(status), "53100");
  EXPECT_EQ(Get(*file_, 0), value - 1);
  EXPECT_OK(Flush());
  disk_.LimitFreeSpace(-1);
  EXPECT_OK(Put(*file_, 1, 1));
  EXPECT_FALSE(stopped_);
}

TEST_F(StorageTest, LackOfDescriptorsFailsTheChangeAndWritingResumes) {
  Fill(1);
  for (const int spare : {0, 1}) {
    disk_.LimitDescriptors(disk_.open_file_count() + spare);
    Status status;
    for (uint64_t value = 0; status.ok(); ++value) status = Put(*file_, 0, value);
    EXPECT_EQ(SqlStateOf(status), "53000");
    EXPECT_OK(Flush());
  }
  disk_.LimitDescriptors(disk_.open_file_count());
  EXPECT_EQ(SqlStateOf(storage_->Checkpoint()), "53000");
  disk_.LimitDescriptors(100);
  EXPECT_OK(Put(*file_, 1, 1));
  EXPECT_OK(storage_->Checkpoint());
  EXPECT_FALSE(stopped_);
}

TEST_F(StorageTest, LogWithoutRoomCallsACheckpoint) {
  options_.background_threads = true;
  ASSERT_OK(Open());
  for (uint64_t value = 0; storage_->statistics().wal_bytes < uint64_t{2} * kMinSegmentBytes;) {
    ASSERT_OK(Put(*file_, 0, ++value));
  }
  disk_.LimitFreeSpace(0);
  Status status;
  while (status.ok()) status = Put(*file_, 0, 1);
  EXPECT_EQ(SqlStateOf(status), "53100");
  for (int tries = 0; tries < 3000 && !status.ok(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    status = Put(*file_, 0, 2);
  }
  EXPECT_OK(status);
  EXPECT_GT(storage_->statistics().checkpoints, 0);
}

TEST_F(StorageTest, ReadAheadCachesARunButNoDamagedPage) {
  options_.buffer_pool_bytes = 8 << 20;
  Fill(6);
  ASSERT_OK(storage_->Close());
  Overwrite("/db/data/2", 3 * kPageSize + 100, "x");
  ASSERT_OK(Open());
  file_->ReadAhead(1, kNoPage, Access::kBulk);
  for (PageNumber page = 0; page < 7; ++page) {
    EXPECT_EQ(file_->Peek(page) != nullptr, page != 0 && page != 3 && page != 6) << page;
  }
  EXPECT_EQ(Get(*file_, 5), 105);
  EXPECT_EQ(SqlStateOf(file_->LockForRead(3)), "XX001");
}

TEST_F(StorageTest, FailedSyncStopsAllWriting) {
  Fill(1);
  ASSERT_OK(Flush());
  ASSERT_OK(Put(*file_, 0, 1));
  disk_.FailOperation(2, /*lasting=*/false);
  EXPECT_EQ(SqlStateOf(Flush()), "58030");
  EXPECT_TRUE(stopped_);
  EXPECT_EQ(SqlStateOf(Put(*file_, 0, 2)), "58030");
  EXPECT_EQ(SqlStateOf(storage_->Checkpoint()), "58030");
}

TEST_F(StorageTest, ChangeOutOfBoundsTouchesNothing) {
  Fill(1);
  {
    ASSERT_OK_AND_ASSIGN(const WriteGuard guard, file_->LockForWrite(0));
    AtomicChange change(*storage_);
    change.WriteValue(guard, kLast, uint64_t{1});
    change.WriteValue(guard, kLast + 1, uint64_t{1});
    EXPECT_EQ(SqlStateOf(change.Commit()), "XX000");
  }
  EXPECT_EQ(Get(*file_, 0), 100);
}

TEST_F(StorageTest, RefusesDirectoriesThatAreNotItsToUse) {
  EXPECT_EQ(SqlStateOf(Storage::Open(options_, *this)), "55006");
  Overwrite("/db/control", std::string_view("tenon data directory, format ").size(), "7");
  EXPECT_THAT(ReportOf(Open()).message, HasSubstr("version 7, but this server reads version 1"));
  ASSERT_OK(disk_.Remove("/db/control"));
  EXPECT_THAT(ReportOf(Open()).message, HasSubstr("is not a data directory"));
}

TEST_F(StorageTest, ManyFilesShareFewDescriptorsAndOnlyKeptOnesSurvive) {
  std::vector<FileId> ids;
  for (int i = 0; i < 50; ++i) {
    ASSERT_OK_AND_ASSIGN(const auto file, storage_->CreateFile());
    ASSERT_OK(Put(*file, 0, file->id()));
    storage_->KeepFile(file->id(), i % 2 == 0);
    ids.push_back(file->id());
  }
  ASSERT_OK(storage_->Checkpoint());
  EXPECT_LE(disk_.open_file_count(), 4 + 2);
  ASSERT_OK(Open());
  for (size_t i = 0; i < ids.size(); i += 2) {
    EXPECT_EQ(Get(**storage_->OpenFile(ids[i]), 0), ids[i]);
    EXPECT_EQ(SqlStateOf(storage_->OpenFile(ids[i + 1])), "58P01");
  }
  EXPECT_EQ(disk_.List("/db/data")->size(), 25);
}

TEST_F(StorageTest, BulkPagesInAnyOrderSurvivePowerLoss) {
  constexpr PageNumber kPages = 200;
  BulkWriter writer(*file_);
  std::string image(kPageSize, '\0');
  for (PageNumber i = 0; i < kPages; ++i) writer.Allocate();
  for (PageNumber i = 1; i <= kPages; ++i) {
    Store<uint64_t>(&image[kLast], i % kPages + 1);
    ASSERT_OK(writer.Write(i % kPages, image.data()));
  }
  ASSERT_OK(writer.Finish());
  EXPECT_LT(storage_->statistics().wal_bytes, 100);
  ASSERT_OK(Flush());
  Kill();
  disk_.LosePower(3);
  ASSERT_OK(Open());
  for (PageNumber page = 0; page < kPages; ++page) EXPECT_EQ(Get(*file_, page), page + 1);
}

TEST_F(StorageTest, BulkPassLeavesHotPagesCached) {
  Fill(300);
  for (PageNumber page = 0; page < 300; ++page) {
    ASSERT_OK(file_->LockForRead(page, Access::kBulk));
    if (page == 50) Get(*file_, 0);
  }
  EXPECT_NE(file_->Peek(0), nullptr);
}

class RescanTest : public StorageTest {
 protected:
  static constexpr PageNumber kPoolPages = 256;

  // Fills the pool with the pages of another file.
  void Prepare(PageNumber pages) {
    options_.buffer_pool_bytes = kPoolPages * kPageSize;
    ASSERT_OK(Open());
    Fill(pages);
    ASSERT_OK_AND_ASSIGN(other_, storage_->CreateFile());
    for (PageNumber page = 0; page < 3 * kPoolPages; ++page) ASSERT_OK(Put(*other_, page, 1));
    ReadOther();
  }
  void ReadOther() {
    for (PageNumber page = 0; page < other_->page_count(); ++page) Get(*other_, page);
  }
  // Returns the pages that came from disk.
  uint64_t Scan() {
    const uint64_t before = file_->disk_reads();
    const Access access = file_->BeginScan(0);
    for (PageNumber page = 0; page < file_->page_count(); ++page) {
      EXPECT_OK(file_->LockForRead(page, access));
    }
    return file_->disk_reads() - before;
  }

  std::shared_ptr<DataFile> other_;
};

TEST_F(RescanTest, FileThatFitsIsCachedByItsSecondScan) {
  Prepare(kPoolPages / 2);
  EXPECT_EQ(Scan(), kPoolPages / 2);
  EXPECT_GT(Scan(), kPoolPages / 4);
  EXPECT_EQ(Scan(), 0);
}

TEST_F(RescanTest, ScansFarApartStayBulkPasses) {
  Prepare(kPoolPages / 2);
  for (int i = 0; i < 3; ++i) Scan();
  for (int i = 0; i < 3; ++i) {
    ReadOther();
    EXPECT_EQ(file_->BeginScan(0), Access::kBulk);
    Scan();
  }
}

TEST_F(RescanTest, FileThatDoesNotFitNeverTakesThePool) {
  Prepare(2 * kPoolPages);
  for (int i = 0; i < 4; ++i) Scan();
  EXPECT_NE(other_->Peek(other_->page_count() - 1), nullptr);
}

TEST_F(StorageTest, CheckpointsRecycleTheLog) {
  options_.max_wal_bytes = 4 * kMinSegmentBytes;
  ASSERT_OK(Open());
  for (uint64_t value = 1; value <= 10'000; ++value) {
    ASSERT_OK(Put(*file_, 0, value));
    if (value % 1000 == 0) ASSERT_OK(storage_->Checkpoint());
  }
  EXPECT_GT(storage_->statistics().wal_bytes, 8 * kMinSegmentBytes);
  EXPECT_LE(disk_.List("/db/wal")->size(), 4);
  ASSERT_OK(Open());
  EXPECT_EQ(Get(*file_, 0), 10'000);
}

TEST_F(StorageTest, TempFileGoesWithItsObject) {
  {
    TempFile temp(*storage_);
    ASSERT_OK(temp.Append("hello world"));
    std::string read(5, ' ');
    ASSERT_OK(temp.Read(6, read));
    EXPECT_EQ(read, "world");
  }
  EXPECT_TRUE(disk_.List("/db/tmp")->empty());
}

// Writers keep each page's ends equal and congruent to its number, while pages come and go.
TEST_F(StorageTest, ValidatedOptimisticReadsAreNeverTornOrOfAnotherPage) {
  constexpr PageNumber kPages = 48;
  options_.background_threads = true;
  options_.max_wal_bytes = 2 * kMinSegmentBytes;
  options_.wal_writer_delay = std::chrono::milliseconds(1);
  ASSERT_OK(Open());
  for (PageNumber page = 0; page < kPages; ++page) ASSERT_OK(Put(*file_, page, page));
  std::atomic<int> validated = 0;
  std::vector<std::thread> threads;
  for (uint32_t seed = 0; seed < 4; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (uint64_t step = 0; step < 4000; ++step) {
        const PageNumber page = random() % kPages;
        if (step % 4 == 0) ASSERT_OK(Put(*file_, page, step * kPages + page));
        if (step % 64 == 0) ASSERT_OK(Flush());
        OptimisticPage view;
        ASSERT_OK(file_->ReadOptimistic(page, view));
        [[maybe_unused]] const RacyReads racy;
        const auto first = Load<uint64_t>(view.bytes + kFirst);
        const auto last = Load<uint64_t>(view.bytes + kLast);
        if (!view.Validate()) continue;
        ++validated;
        ASSERT_EQ(first, last);
        ASSERT_EQ(first % kPages, page);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_GT(validated, 0);
  EXPECT_GT(storage_->statistics().evictions, 0);
}

}  // namespace
}  // namespace tenon
