// Runs a seeded workload of row changes, created and dropped files, bulk writes, vacuums and
// checkpoints, and fails its Nth I/O for every N. Then the power goes: unsynced sectors and
// directory changes survive at random. Recovery is interrupted in the same way. What it finally
// gives must be the acknowledged commits, with or without the one that was in doubt.
#include <atomic>
#include <thread>

#include "core/base/test_util.h"
#include "core/heap/heap_check.h"
#include "core/heap/test_table.h"
#include "core/heap/vacuum.h"
#include "core/storage/bulk_writer.h"
#include "core/storage/wal_format.h"

namespace tenon {
namespace {

using Contents = TestTable::Contents;

// The rows with these keys hold the ids of a side heap, with a copy of the text, and of a bulk
// file.
constexpr int32_t kSideHeapKey = -1;
constexpr int32_t kBulkFileKey = -2;
constexpr PageNumber kBulkPages = 66;
constexpr int kTransactions = 14;

class Scenario {
 public:
  explicit Scenario(uint32_t seed) : random_(seed) {
    options_ = {.directory = "/db", .file_system = &disk_, .buffer_pool_bytes = 0};
    options_.wal_segment_bytes = kMinSegmentBytes;
    options_.max_wal_bytes = 3 * kMinSegmentBytes;
    options_.background_threads = false;
    options_.on_fatal_error = [](const Status&) {};
  }

  MemoryFileSystem& disk() { return disk_; }

  // Goes on after errors, as a server would.
  void Run() {
    const auto store = DataStore::Open(options_);
    if (!store.ok()) return;
    TestSession session(**store);
    for (int number = 0; number < kTransactions && !in_doubt_; ++number) {
      Transact(**store, session.Begin(), number).IgnoreError();
      session.transaction.Abort();
      if (number % 5 == 3) (*store)->storage().Checkpoint().IgnoreError();
    }
  }

  Status RecoverAndVerify() {
    ASSIGN_OR_RETURN(const auto store, DataStore::Open(options_));
    TestSession session(*store);
    const TestTable table{*store->OpenHeap(DataStore::kRootHeap)};
    ASSIGN_OR_RETURN(const Contents found, table.Scan(session.Begin()));
    if (found != committed_ && found != in_doubt_) return Wrong("rows");
    committed_ = found;
    in_doubt_.reset();
    size_t files = 2;
    if (const FileId id = FileIn(found, kSideHeapKey)) {
      ASSIGN_OR_RETURN(const std::shared_ptr<Heap> side, store->OpenHeap(id));
      ASSIGN_OR_RETURN(const Contents rows, TestTable{side}.Scan(session.transaction));
      if (rows != Contents{{0, Noise(9000, id)}}) return Wrong("side heap");
      files += 2;
    }
    if (const FileId id = FileIn(found, kBulkFileKey)) {
      ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> bulk, store->storage().OpenFile(id));
      for (PageNumber page = 0; page < kBulkPages; ++page) {
        RETURN_IF_ERROR(bulk->LockForRead(page).status());
      }
      files += 2;
    }
    if (store->storage().ListFiles().size() != files) return Wrong("set of files");
    std::vector<std::string> faults;
    CheckHeap(*table.heap, table.layout, faults);
    return faults.empty() || disk_.fault_was_hit() ? OkStatus() : Wrong(faults[0]);
  }

 private:
  static Status Wrong(std::string_view what) {
    return SqlError(sqlstate::kInternalError, "wrong after recovery: ", what);
  }
  static FileId FileIn(const Contents& rows, int32_t key) {
    return rows.contains(key) ? std::stoi(*rows.at(key)) : 0;
  }

  static StatusOr<FileId> MakeFile(DataStore& store, Transaction& transaction, int32_t key) {
    if (key == kSideHeapKey) {
      ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap, store.CreateHeap(transaction));
      RETURN_IF_ERROR(TestTable{heap}.Insert(transaction, 0, Noise(9000, heap->id())).status());
      return heap->id();
    }
    ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, transaction.CreateFile());
    BulkWriter writer(*file);
    for (PageNumber page = 0; page < kBulkPages; ++page) writer.Allocate();
    RETURN_IF_ERROR(writer.Finish());
    return file->id();
  }

  Status Transact(DataStore& store, Transaction& transaction, int number) {
    const TestTable table{*store.OpenHeap(DataStore::kRootHeap)};
    if (number % 4 == 2) {
      RETURN_IF_ERROR(
          VacuumHeap(transaction, *table.heap, {.try_lock_exclusively = [] { return true; }})
              .status());
    }
    std::map<int32_t, RowId> ids;
    ASSIGN_OR_RETURN(Contents rows, table.Scan(transaction, &ids));
    const auto put = [&](int32_t key, const std::string& text) {
      rows[key] = text;
      return ids.contains(key) ? table.SetText(transaction, ids[key], text).status()
                               : table.Insert(transaction, key, text).status();
    };
    if (number % 3 == 1) {
      const int32_t key = number == 7 ? kBulkFileKey : kSideHeapKey;
      if (const FileId old = FileIn(rows, key)) transaction.DropFileAtCommit(old);
      ASSIGN_OR_RETURN(const FileId id, MakeFile(store, transaction, key));
      RETURN_IF_ERROR(put(key, Cat(id)));
    }
    for (auto key = static_cast<int32_t>(random_() % 3); key < 12; key += 3) {
      if (ids.contains(key) && random_() % 3 == 0) {
        rows.erase(key);
        RETURN_IF_ERROR(table.Writer(transaction).Delete(ids[key]).status());
      } else {
        RETURN_IF_ERROR(put(key, Noise(random_() % 6 == 0 ? 20'000 : random_() % 1900, random_())));
      }
    }
    if (random_() % 6 == 0) return OkStatus();
    in_doubt_ = std::move(rows);
    RETURN_IF_ERROR(transaction.Commit());
    committed_ = *std::exchange(in_doubt_, std::nullopt);
    return OkStatus();
  }

  MemoryFileSystem disk_;
  StorageOptions options_;
  std::minstd_rand random_;
  Contents committed_;
  std::optional<Contents> in_doubt_;
};

// Returns the first failure, and counts the faults that were tried.
Status FailEachOperation(const std::string& ignored_syncs, int& faults) {
  for (faults = 1;; ++faults) {
    const auto seed = static_cast<uint32_t>(faults);
    Scenario scenario(1);
    MemoryFileSystem& disk = scenario.disk();
    disk.IgnoreSyncsOf(ignored_syncs);
    disk.FailOperation(faults, /*lasting=*/faults % 4 != 0);
    scenario.Run();
    const bool finished = !disk.fault_was_hit();
    // Every third time only the process dies at first, and leaves its unsynced writes behind.
    if (faults % 3 != 0) disk.LosePower(seed);
    disk.FailOperation(1 + faults % 37, /*lasting=*/true);
    const Status interrupted = scenario.RecoverAndVerify();
    if (!disk.fault_was_hit()) RETURN_IF_ERROR(interrupted);
    disk.LosePower(seed + 1);
    RETURN_IF_ERROR(scenario.RecoverAndVerify());
    if (finished) return OkStatus();
  }
}

TEST(PowerLossTest, KeepsExactlyWhatWasCommitted) {
  int faults = 0;
  EXPECT_OK(FailEachOperation("", faults)) << "at operation " << faults;
  EXPECT_GT(faults, 100);
}

TEST(PowerLossTest, NoticesAMissingSync) {
  for (const char* path :
       {"/db/wal/*", "/db/wal", "/db/data/*", "/db/data", "/db/control.new", "/db"}) {
    int faults = 0;
    EXPECT_FALSE(FailEachOperation(path, faults).ok()) << path;
  }
}

// A writer keeps two rows equal, and replaces a bulk file, between checkpoints.
TEST(BackupTest, CopyTakenDuringWritesIsConsistent) {
  TestStore store(0);
  const TestTable table{*store->OpenHeap(DataStore::kRootHeap)};
  std::atomic<int> commits = 0;
  std::atomic<bool> done = false;
  std::thread writer([&] {
    TestSession session(*store);
    for (FileId last_file = 0; !done; ++commits) {
      Transaction& transaction = session.Begin();
      std::map<int32_t, RowId> ids;
      ASSERT_OK(table.Scan(transaction, &ids));
      const std::shared_ptr<DataFile> file = *transaction.CreateFile();
      BulkWriter pages(*file);
      for (PageNumber page = 0; page < kBulkPages; ++page) pages.Allocate();
      ASSERT_OK(pages.Finish());
      if (last_file != 0) transaction.DropFileAtCommit(last_file);
      last_file = file->id();
      const std::string text = Cat(file->id(), " ", Noise(1500));
      for (const int32_t key : {1, 2}) {
        ASSERT_OK(ids.empty() ? table.Insert(transaction, key, text).status()
                              : table.SetText(transaction, ids[key], text).status());
      }
      ASSERT_OK(transaction.Commit());
      if (commits % 3 == 0) ASSERT_OK(store->storage().Checkpoint());
    }
  });
  Interrupt interrupt;
  constexpr int kBackups = 8;
  for (int i = 0; i < kBackups; ++i) {
    while (commits <= i) std::this_thread::yield();
    EXPECT_OK(store->storage().Backup(Cat("/copy", i), interrupt));
  }
  done = true;
  writer.join();
  EXPECT_EQ(SqlStateOf(store->storage().Backup("/copy0", interrupt)), "58P02");

  for (int i = 0; i < kBackups; ++i) {
    StorageOptions options = store.options();
    options.directory = Cat("/copy", i);
    ASSERT_OK_AND_ASSIGN(const auto copy, DataStore::Open(options));
    TestSession session(*copy);
    ASSERT_OK_AND_ASSIGN(const Contents rows,
                         TestTable{*copy->OpenHeap(DataStore::kRootHeap)}.Scan(session.Begin()));
    ASSERT_EQ(rows.size(), 2);
    EXPECT_EQ(rows.at(1), rows.at(2));
    ASSERT_OK_AND_ASSIGN(const auto file, copy->storage().OpenFile(std::stoi(*rows.at(1))));
    for (PageNumber page = 0; page < kBulkPages; ++page) EXPECT_OK(file->LockForRead(page));
  }
}

}  // namespace
}  // namespace tenon
