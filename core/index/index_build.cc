#include <algorithm>
#include <array>
#include <atomic>
#include <deque>

#include "core/index/callbacks.h"
#include "core/index/index_maintenance.h"
#include "core/runtime/worker_pool.h"

namespace tenon {
namespace {

// A sort key is the entry's key and then its row, big-endian.
constexpr size_t kRowBytes = 6;

// One thread's part in a sorted build: it reads rows, and puts their entries in its own sorter.
struct Collector {
  Collector(SessionContext& owner, IndexRowSource rows, size_t memory_bytes)
      : session(owner), source(rows), sorter(owner, memory_bytes) {}

  // Stops early once `failed` is set.
  Status Run(const std::atomic<bool>& failed) {
    while (!failed.load(std::memory_order_relaxed)) {
      RETURN_IF_ERROR(session.CheckInterrupt());
      ASSIGN_OR_RETURN(const IndexRows rows, source());
      if (rows.batch.rows.empty()) break;
      ASSIGN_OR_RETURN(const tenon_index_entries entries, maker->Make(rows));
      for (uint32_t i = 0; i < entries.count; ++i) {
        const uint64_t row = __builtin_bswap64(entries.rows[i] << (64 - 8 * kRowBytes));
        RETURN_IF_ERROR(sorter.Add(View(entries.keys[i]),
                                   {reinterpret_cast<const char*>(&row), kRowBytes},
                                   View(entries.payloads[i])));
      }
    }
    return OkStatus();
  }

  SessionContext& session;
  IndexRowSource source;
  std::unique_ptr<EntryMaker> maker;
  Sorter sorter;
  Status outcome;
};

// Sorts entries and hands them out again, checking a unique index for duplicates on the way.
class SortedEntries {
 public:
  SortedEntries(OpenIndex& index, const Table& table)
      : index_(index), table_(table), sorter_(index.context(), 0) {}

  Status Sort(IndexRowSource source, std::span<const HelpingSource> helpers, size_t memory_bytes) {
    SessionContext& session = index_.context();
    const size_t share = memory_bytes / (helpers.size() + 1);
    std::deque<Collector> collectors;
    collectors.emplace_back(session, source, share);
    for (const HelpingSource& helper : helpers) {
      collectors.emplace_back(helper.session, helper.next, share);
    }
    for (Collector& collector : collectors) {
      ASSIGN_OR_RETURN(collector.maker, EntryMaker::Open(index_, collector.session));
    }
    std::atomic<bool> failed = false;
    const auto collect = [&](size_t thread) {
      Collector& collector = collectors[thread];
      try {
        collector.outcome = collector.Run(failed);
      } catch (const std::bad_alloc&) {
        collector.outcome = SqlError(sqlstate::kOutOfMemory, "out of memory");
      }
      if (!collector.outcome.ok()) failed = true;
    };
    if (helpers.empty()) {
      collect(0);
    } else {
      session.server().workers->Run(helpers.size(), collect);
    }
    for (Collector& collector : collectors) {
      RETURN_IF_ERROR(collector.outcome);
      sorter_.Absorb(collector.sorter);
    }
    return sorter_.Finish();
  }

  StatusOr<tenon_index_entries> Next() {
    count_ = 0;
    copies_.Reset();
    while (!ended_ && count_ < kEntriesPerCall) {
      ASSIGN_OR_RETURN(const bool found, sorter_.Next());
      ended_ = !found;
      if (found) Take();
    }
    if (index_.definition().unique) RETURN_IF_ERROR(CheckDistinct());
    return tenon_index_entries{sizeof(tenon_index_entries), count_, rows_.data(), keys_.data(),
                               payloads_.data()};
  }

 private:
  // Few enough for their bytes to be still in the first-level cache when the method reads them.
  static constexpr size_t kEntriesPerCall = 128;

  void Take() {
    const std::string_view record = sorter_.key();
    const std::string_view key = record.substr(0, record.size() - kRowBytes);
    // The record's header comes before even the shortest key, so there are eight bytes to load.
    const auto last_bytes = Load<uint64_t>(record.end() - sizeof(uint64_t));
    rows_[count_] = __builtin_bswap64(last_bytes) & ((uint64_t{1} << 8 * kRowBytes) - 1);
    const bool lasts = !sorter_.spilled();
    keys_[count_] = Slice(lasts ? key : copies_.Copy(key));
    payloads_[count_++] = Slice(lasts ? sorter_.payload() : copies_.Copy(sorter_.payload()));
  }

  Status CheckDistinct() {
    std::string_view previous = last_key_;
    for (size_t i = 0; i < count_; previous = View(keys_[i++])) {
      if (View(keys_[i]) == previous && !NullsExcuse(i)) return Duplicate(i);
    }
    if (count_ > 0) last_key_.assign(previous);
    return OkStatus();
  }

  bool NullsExcuse(size_t entry) const {
    StoredColumn columns[kMaxIndexColumns];
    const std::span<StoredColumn> key(columns, index_.column_count);
    return !index_.definition().nulls_not_distinct &&
           index_.layout().Split(View(keys_[entry]), View(payloads_[entry]), key) &&
           std::any_of(key.begin(), key.end(), std::mem_fn(&StoredColumn::is_null));
  }

  Status Duplicate(size_t entry) const {
    ASSIGN_OR_RETURN(const std::string key,
                     index_.DescribeKey(table_, keys_[entry], payloads_[entry]));
    return UniqueViolation(index_.context(), table_, index_.definition(),
                           SqlError(sqlstate::kUniqueViolation, "could not create unique index ",
                                    Quoted(index_.definition().name))
                               .Detail("Key ", key, " is duplicated."));
  }

  OpenIndex& index_;
  const Table& table_;
  Sorter sorter_;
  bool ended_ = false;
  std::string last_key_;
  uint32_t count_ = 0;
  std::array<RowId, kEntriesPerCall> rows_;
  std::array<tenon_slice, kEntriesPerCall> keys_;
  std::array<tenon_slice, kEntriesPerCall> payloads_;
  Arena copies_;
};

}  // namespace

StatusOr<uint64_t> FillIndex(OpenIndex& index, const Table& table, IndexRowSource source,
                             std::span<const HelpingSource> helpers) {
  SessionContext& session = index.context();
  const size_t memory_bytes = session.settings().maintenance_work_mem_kb * 1024;
  std::optional<SortedEntries> sorted;
  std::unique_ptr<EntryMaker> maker;
  if (index.method().Has(TENON_INDEX_SORTED_BUILD)) {
    RETURN_IF_ERROR(sorted.emplace(index, table).Sort(source, helpers, memory_bytes));
  } else {
    ASSIGN_OR_RETURN(maker, EntryMaker::Open(index));
  }
  const auto next_unsorted = [&]() -> StatusOr<tenon_index_entries> {
    ASSIGN_OR_RETURN(const IndexRows rows, source());
    if (rows.batch.rows.empty()) return tenon_index_entries{sizeof(tenon_index_entries)};
    return maker->Make(rows);
  };

  tenon_index_entries entries{};
  uint64_t row_count = 0;
  bool ended = false;
  const auto next = [&]() -> StatusOr<const tenon_index_entries*> {
    RETURN_IF_ERROR(session.CheckInterrupt());
    if (!ended) {
      ASSIGN_OR_RETURN(entries, sorted ? sorted->Next() : next_unsorted());
      row_count += entries.count;
      ended = entries.count == 0;
    }
    return &entries;
  };
  tenon_build build{session, memory_bytes, next};
  index.pages().BeginBuild();
  tenon_status built = TENON_FAILED;
  if (helpers.empty() || !sorted) {
    built = index.method().build(&index, &build);
  } else {
    session.server().workers->Run(1, [&](size_t thread) {
      if (thread != 0) return index.pages().ServeBuild();
      built = index.method().build(&index, &build);
      index.pages().DismissServer();
    });
  }
  RETURN_IF_ERROR(index.Returned(built));
  if (!ended) {
    return SqlError(sqlstate::kInternalError, "access method ", Quoted(index.method().name),
                    " built an index without reading all rows");
  }
  RETURN_IF_ERROR(index.pages().EndBuild());
  return row_count;
}

}  // namespace tenon
