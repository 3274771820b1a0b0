#include "core/txn/transaction_manager.h"

#include <algorithm>

#include "core/storage/encoding.h"
#include "core/storage/wal.h"
#include "core/txn/lock_manager.h"

namespace tenon {
namespace {

enum ClientRecordKind : uint8_t { kReserveIds = 1, kCommit };

// Ids are logged as used in batches, before use, so that none is given out again after a crash.
constexpr TxnId kIdBatch = 4096;
constexpr TxnId kMaxId = TxnId{1} << 47;
// Refreshing the horizon reads a cache line a session; each commit pays for this many.
constexpr size_t kSessionsPerCommit = 8;

void BeginRecord(std::string& record, ClientRecordKind kind) {
  record.assign({static_cast<char>(RecordKind::kClient), static_cast<char>(kind)});
}

Status Damaged() {
  return SqlError(sqlstate::kDataCorrupted, "the record of committed transactions is damaged");
}

}  // namespace

TransactionManager::TransactionManager() : locks_(std::make_unique<LockManager>()) {}
TransactionManager::~TransactionManager() = default;

void TransactionManager::Attach(Storage& storage) {
  storage_ = &storage;
  // Each CSN so far came with many bytes of log, so this is above all of them.
  last_csn_ = horizon_ = storage.wal().end();
}

TxnState TransactionManager::StateOf(TxnId id) const {
  const TxnState state = commit_log_.Get(id);
  return state.committed() && !state.CommittedBy(last_csn()) ? TxnState::Running(0) : state;
}

SessionSlot& TransactionManager::AddSession() {
  absl::MutexLock lock(&sessions_mutex_);
  if (free_slots_.empty()) {
    slots_.emplace_back();
    slots_.back().number = static_cast<uint32_t>(slots_.size());
    return slots_.back();
  }
  SessionSlot* slot = free_slots_.back();
  free_slots_.pop_back();
  return *slot;
}

void TransactionManager::RemoveSession(SessionSlot& slot) {
  absl::MutexLock lock(&sessions_mutex_);
  slot.oldest_snapshot = SessionSlot::kNoSnapshot;
  free_slots_.push_back(&slot);
}

// A session announces a snapshot and then reads the CSN that it will use; we read the CSN and then
// the announcements. So a snapshot that we miss is no older than our result.
Csn TransactionManager::RefreshHorizon() {
  absl::MutexLock lock(&sessions_mutex_);
  Csn oldest = last_csn();
  horizon_stale_at_.store(oldest + 1 + slots_.size() / kSessionsPerCommit,
                          std::memory_order_relaxed);
  for (const SessionSlot& slot : slots_) oldest = std::min(oldest, slot.oldest_snapshot.load());
  if (oldest > horizon()) horizon_.store(oldest, std::memory_order_release);
  return horizon();
}

Csn TransactionManager::RefreshHorizonIfStale() {
  return last_csn() >= horizon_stale_at_.load(std::memory_order_relaxed) ? RefreshHorizon()
                                                                         : horizon();
}

uint32_t TransactionManager::SessionWithSnapshotBefore(Csn csn, uint32_t asker) {
  absl::MutexLock lock(&sessions_mutex_);
  for (const SessionSlot& slot : slots_) {
    if (slot.number != asker && slot.oldest_snapshot < csn) return slot.number;
  }
  return 0;
}

uint64_t TransactionManager::ReuseStamp() {
  LatchHolder hold(commit_latch_);
  return Publish({});
}

bool TransactionManager::HasPassed(uint64_t stamp) {
  return stamp <= horizon() || stamp <= RefreshHorizon();
}

StatusOr<TxnId> TransactionManager::AssignId(uint32_t session) {
  LatchHolder hold(id_latch_);
  if (commit_log_.next_id() >= reserved_ids_end_) [[unlikely]] {
    const TxnId end = commit_log_.next_id() + kIdBatch;
    if (end > kMaxId) {
      return SqlError(sqlstate::kProgramLimitExceeded, "all transaction ids have been used");
    }
    std::string record;
    BeginRecord(record, kReserveIds);
    PutNumber(record, end);
    RETURN_IF_ERROR(storage_->wal().Append(record).status());
    reserved_ids_end_ = end;
    if (commit_log_.worth_compacting()) commit_log_.Compact(RefreshHorizon());
  }
  return commit_log_.Assign(TxnState::Running(session));
}

Status TransactionManager::Log(PendingCommit& commit, std::string& scratch) {
  BeginRecord(scratch, kCommit);
  for (const std::span<const FileId> files : {commit.created_files, commit.dropped_files}) {
    PutNumber(scratch, files.size());
    for (const FileId file : files) PutNumber(scratch, file);
  }
  TxnId previous = 0;
  for (const TxnId id : commit.ids) PutNumber(scratch, id - std::exchange(previous, id));
  checkpoint_gate_.LockShared();
  const StatusOr<Lsn> end = storage_->wal().Append(scratch);
  if (end.ok()) {
    commit.end = *end;
    LatchHolder hold(commit_latch_);
    commit.synchronous ? pending_.push_back(&commit) : void(Publish(commit));
  }
  checkpoint_gate_.UnlockShared();
  return end.status();
}

Status TransactionManager::Complete(const PendingCommit& commit) {
  Status flushed = PublishUpTo(commit.end);
  if (flushed.ok()) return flushed;
  LatchHolder hold(commit_latch_);
  // Another sync may have covered the record before the log failed.
  return std::erase(pending_, &commit) == 0 ? OkStatus() : flushed;
}

Status TransactionManager::PublishUpTo(Lsn lsn) {
  RETURN_IF_ERROR(storage_->wal().FlushTo(lsn));
  LatchHolder hold(commit_latch_);
  const Lsn durable = storage_->wal().durable();
  size_t kept = 0;
  for (const PendingCommit* commit : pending_) {
    if (commit->end <= durable) {
      Publish(*commit);
    } else {
      pending_[kept++] = commit;
    }
  }
  pending_.resize(kept);
  return OkStatus();
}

Csn TransactionManager::Publish(const PendingCommit& commit) {
  for (const FileId file : commit.created_files) storage_->KeepFile(file, true);
  for (const FileId file : commit.dropped_files) storage_->KeepFile(file, false);
  const Csn csn = last_csn_.load(std::memory_order_relaxed) + 1;
  for (const TxnId id : commit.ids) commit_log_.Set(id, TxnState::Committed(csn));
  last_csn_ = csn;
  return csn;
}

Lsn TransactionManager::OvertakableCommit(TxnId id) {
  LatchHolder hold(commit_latch_);
  for (const PendingCommit* commit : pending_) {
    if (std::binary_search(commit->ids.begin(), commit->ids.end(), id)) {
      return commit->may_be_overtaken ? commit->end : 0;
    }
  }
  return 0;
}

// Newest first: whoever finds a version aborted must find those made from it aborted too, or
// pruning could redirect a chain to a version that it then removes.
void TransactionManager::Abort(std::span<const TxnId> ids) {
  for (auto id = ids.rbegin(); id != ids.rend(); ++id) commit_log_.Set(*id, TxnState::Aborted());
}

std::vector<LockReport> TransactionManager::ListLocks() const { return locks_->List(); }
uint64_t TransactionManager::deadlock_count() const { return locks_->deadlock_count(); }

std::string TransactionManager::SaveState() {
  // Once through the gate, every commit logged before the checkpoint began is pending or published.
  checkpoint_gate_.Lock();
  checkpoint_gate_.Unlock();
  PublishUpTo(storage_->wal().end()).IgnoreError();  // The checkpoint checks the log's health.
  LatchHolder hold(id_latch_);
  std::string state;
  PutNumber(state, reserved_ids_end_);
  commit_log_.Save(state);
  return state;
}

Status TransactionManager::RestoreState(std::string_view state) {
  Decoder decoder(state);
  const TxnId reserved_end = decoder.Number();
  if (!state.empty() && !commit_log_.Restore(decoder.rest())) return Damaged();
  commit_log_.AbortUpTo(std::max<TxnId>(reserved_end, 1));
  return OkStatus();
}

Status TransactionManager::Replay(Storage& storage, std::string_view record) {
  Decoder decoder(record);
  const uint64_t kind = decoder.Number();
  if (kind == kReserveIds) {
    commit_log_.AbortUpTo(decoder.Number());
  } else if (kind == kCommit) {
    for (uint64_t n = decoder.Number(); n > 0 && decoder.ok(); --n) {
      storage.KeepFile(static_cast<FileId>(decoder.Number()), true);
    }
    for (uint64_t n = decoder.Number(); n > 0 && decoder.ok(); --n) {
      storage.DropFile(static_cast<FileId>(decoder.Number()));
    }
    for (TxnId id = 0; decoder.more();) commit_log_.MarkCommitted(id += decoder.Number());
  } else {
    return Damaged();
  }
  return decoder.ok() ? OkStatus() : Damaged();
}

}  // namespace tenon
