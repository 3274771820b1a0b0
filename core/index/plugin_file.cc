#include "core/index/plugin_file.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <set>
#include <thread>

#include "absl/synchronization/mutex.h"
#include "core/base/sized_struct.h"
#include "core/heap/store.h"
#include "core/runtime/session_context.h"
#include "core/storage/atomic_change.h"

namespace tenon {
namespace {

enum class PageUse : uint64_t { kUnused = 0, kInUse = 1, kRetired = 2 };

// Follows the storage layer's header.
struct UseHeader {
  PageUse use;
  uint64_t stamp;  // Of a retired page.
};
static_assert(kPageHeaderSize + sizeof(UseHeader) == TENON_PAGE_HEADER_BYTES);
static_assert(kPageSize == TENON_PAGE_BYTES);

constexpr UseHeader kInUse{PageUse::kInUse, 0};

UseHeader UseOf(const char* page) { return Load<UseHeader>(page + kPageHeaderSize); }

Status Misuse(std::string_view name, std::string_view what) {
  return SqlError(sqlstate::kInternalError, "the method of index ", Quoted(name), " ", what);
}

bool IsWithinPage(size_t offset, size_t size) {
  return offset >= TENON_PAGE_HEADER_BYTES && offset + size <= kPageSize;
}

}  // namespace

// Pages that were unused when they were added: whoever takes one looks at it again. Thread-safe.
class PluginFile::UnusedPages {
 public:
  void Add(PageNumber page, UseHeader header) {
    const absl::MutexLock lock(&mutex_);
    if (header.use == PageUse::kUnused) free_.insert(page);
    if (header.use == PageUse::kRetired) retired_.emplace_back(page, header.stamp);
  }

  std::optional<PageNumber> Take(TransactionManager& transactions) {
    const absl::MutexLock lock(&mutex_);
    if (!free_.empty()) return free_.extract(free_.begin()).value();
    if (retired_.empty() || !transactions.HasPassed(retired_.front().second)) return std::nullopt;
    const PageNumber page = retired_.front().first;
    retired_.pop_front();
    return page;
  }

  std::atomic<bool> complete = false;

 private:
  absl::Mutex mutex_;
  std::set<PageNumber> free_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::pair<PageNumber, uint64_t>> retired_ ABSL_GUARDED_BY(mutex_);
};

PluginFile::PluginFile(SessionContext& session, std::shared_ptr<DataFile> data, std::string name)
    : session_(session), data_(std::move(data)), name_(std::move(name)) {}

PluginFile::~PluginFile() = default;

PluginFile::UnusedPages& PluginFile::unused() const { return data_->attachment<UnusedPages>(); }

Status PluginFile::CheckLatchCount() const {
  return latches_held_ < latches_.size() ? OkStatus() : Misuse(name_, "holds too many latches");
}

tenon_latch* PluginFile::Hold(WriteGuard exclusive, ReadGuard shared) {
  tenon_latch* latch = latches_.data();
  while (latch->file != nullptr) ++latch;
  latch->file = this;
  latch->exclusive = std::move(exclusive);
  latch->shared = std::move(shared);
  ++latches_held_;
  ++latches_taken_;
  return latch;
}

StatusOr<tenon_latch*> PluginFile::LatchPage(PageNumber page, uint32_t mode) {
  if (mode > TENON_LATCH_EXCLUSIVE) return UsesLaterAbi("an index method", "a latch mode");
  RETURN_IF_ERROR(CheckLatchCount());
  RETURN_IF_ERROR(EndBulkWriting());
  for (const tenon_latch& held : latches_) {
    if (held.file != nullptr && held.page() == page) return Damaged(page, "it leads to itself");
  }
  if (mode == TENON_LATCH_SHARED) {
    ASSIGN_OR_RETURN(ReadGuard guard, data_->LockForRead(page));
    return Hold({}, std::move(guard));
  }
  ASSIGN_OR_RETURN(WriteGuard guard, data_->LockForWrite(page));
  return Hold(std::move(guard));
}

tenon_latch* PluginFile::TryUpgrade(const tenon_page_view& view) {
  if (latches_held_ == latches_.size()) return nullptr;
  const OptimisticPage seen = OptimisticPageOf(view);
  WriteGuard guard = latches_held_ == 0 ? data_->Upgrade(seen) : data_->TryUpgrade(seen);
  if (guard.held()) return Hold(std::move(guard));
  if (seen.Validate()) std::this_thread::yield();  // The holder may need this core.
  return nullptr;
}

// It never waits for a latch: an entry may be stale, and its page then in use.
StatusOr<WriteGuard> PluginFile::TakeUnusedPage() {
  TransactionManager& transactions = session_.store().transactions();
  while (const std::optional<PageNumber> page = unused().Take(transactions)) {
    OptimisticPage seen;
    const Status read = data_->ReadOptimistic(*page, seen);
    WriteGuard guard = read.ok() ? data_->TryUpgrade(seen) : WriteGuard();
    if (!guard.held()) {
      unused().complete = false;
      RETURN_IF_ERROR(read);
      continue;
    }
    const UseHeader header = UseOf(guard.bytes());
    if (header.use == PageUse::kUnused ||
        (header.use == PageUse::kRetired && transactions.HasPassed(header.stamp))) {
      return guard;
    }
  }
  return data_->Extend();
}

StatusOr<tenon_latch*> PluginFile::Allocate() {
  RETURN_IF_ERROR(CheckLatchCount());
  RETURN_IF_ERROR(EndBulkWriting());
  ASSIGN_OR_RETURN(WriteGuard guard, TakeUnusedPage());
  tenon_latch* latch = Hold(std::move(guard));
  latch->may_be_unused = true;
  return latch;
}

void PluginFile::Unlatch(tenon_latch& latch) {
  const PageNumber page = latch.page();
  const UseHeader header = UseOf(latch.bytes());
  latch.exclusive.Release();
  latch.shared.Release();
  latch.file = nullptr;
  --latches_held_;
  if (std::exchange(latch.may_be_unused, false) && header.use != PageUse::kInUse) {
    unused().Add(page, header);
  }
}

void PluginFile::ReleaseLatches() {
  for (tenon_latch& latch : latches_) {
    if (latch.file != nullptr) Unlatch(latch);
  }
}

Status PluginFile::Change(std::span<const tenon_page_step> steps) {
  AtomicChange change(data_->storage());
  for (const tenon_page_step& step : steps) {
    if (step.page == nullptr || step.page->file != this || !step.page->exclusive.held()) {
      return Misuse(name_, "changes a page that it has not latched exclusively");
    }
    const WriteGuard& page = step.page->exclusive;
    if (step.kind == TENON_PAGE_WRITE && IsWithinPage(step.offset, step.size)) {
      change.Write(page, step.offset, {static_cast<const char*>(step.data), step.size});
    } else if (step.kind == TENON_PAGE_MOVE && IsWithinPage(step.offset, step.size) &&
               IsWithinPage(step.from, step.size)) {
      change.Move(page, step.offset, step.from, step.size);
    } else if (step.kind == TENON_PAGE_CLEAR) {
      change.Initialize(page);
      change.WriteValue(page, kPageHeaderSize, PageUse::kInUse);
    } else if (step.kind == TENON_PAGE_FREE) {
      change.Initialize(page);
      step.page->may_be_unused = true;
    } else if (step.kind == TENON_PAGE_RETIRE) {
      const UseHeader header{PageUse::kRetired, session_.store().transactions().ReuseStamp()};
      change.WriteValue(page, kPageHeaderSize, header);
      step.page->may_be_unused = true;
    } else if (step.kind > TENON_PAGE_RETIRE) {
      return UsesLaterAbi("an index method", "a kind of change");
    } else {
      return Misuse(name_, "makes a change outside its page");
    }
  }
  return change.Commit();
}

Status PluginFile::WriteNewPage(PageNumber page, const void* bytes) {
  if (!building_ || data_->page_count() != 0 || page == kNoPage) {
    return Misuse(name_, "writes past the log to a file that is not new");
  }
  ASSIGN_OR_RETURN(char* image, QueueNewPage(page));
  std::memcpy(image, bytes, kPageSize);
  std::memcpy(image + kPageHeaderSize, &kInUse, sizeof kInUse);
  return OkStatus();
}

Status PluginFile::EndBuild() {
  building_ = false;
  RETURN_IF_ERROR(EndBulkWriting());
  unused().complete = true;
  return OkStatus();
}

Status PluginFile::FindUnusedPages() {
  if (unused().complete.exchange(true)) return OkStatus();
  for (PageNumber page = 0, end = data_->page_count(); page < end; ++page) {
    const Status interrupted = session_.CheckInterrupt();
    const StatusOr<ReadGuard> guard =
        interrupted.ok() ? data_->LockForRead(page, Access::kBulk) : interrupted;
    if (!guard.ok()) {
      unused().complete = false;
      return guard.status();
    }
    unused().Add(page, UseOf(guard->bytes()));
  }
  return OkStatus();
}

Status PluginFile::Damaged(PageNumber page, std::string_view problem) const {
  return SqlError(sqlstate::kIndexCorrupted, "index ", Quoted(name_), " is damaged at page ", page,
                  " of ", data_->name(), ": ", problem)
      .Hint("Please REINDEX it.");
}

}  // namespace tenon
