#include "core/txn/transaction.h"

#include <span>
#include <thread>
#include <utility>

#include "core/storage/data_file.h"
#include "core/storage/file_table.h"
#include "core/storage/wal.h"
#include "core/txn/lock_manager.h"
#include "core/txn/transaction_manager.h"

namespace tenon {

HeldSnapshot& HeldSnapshot::operator=(HeldSnapshot&& other) noexcept {
  Release();
  transaction_ = std::exchange(other.transaction_, nullptr);
  snapshot_ = other.snapshot_;
  return *this;
}

void HeldSnapshot::Release() {
  Transaction* transaction = std::exchange(transaction_, nullptr);
  if (transaction == nullptr) return;
  std::vector<Csn>& held = transaction->held_csns_;
  *std::find(held.rbegin(), held.rend(), snapshot_.csn) = held.back();
  held.pop_back();
  transaction->PublishOldestSnapshot();
}

Transaction::Transaction(TransactionManager& manager, Interrupt& interrupt)
    : manager_(manager),
      interrupt_(interrupt),
      slot_(manager.AddSession()),
      locker_(std::make_unique<Locker>(*manager.locks_, slot_.number, interrupt, options_)) {
  snapshot_.session = slot_.number;
}

Transaction::~Transaction() {
  Abort();
  locker_.reset();
  manager_.RemoveSession(slot_);
}

Storage& Transaction::storage() const { return manager_.storage(); }

void Transaction::Begin(Isolation isolation, bool read_only) {
  TENON_CHECK(!active_);
  active_ = true;
  isolation_ = isolation;
  read_only_ = read_only;
}

Status Transaction::LogAndPublish() {
  // NOLINTNEXTLINE(modernize-loop-convert): a hook may add hooks.
  for (size_t i = 0; i < before_commit_.size(); ++i) {
    RETURN_IF_ERROR(std::exchange(before_commit_[i], nullptr)());
  }
  if (!ids_.empty() || !created_files_.empty() || !dropped_files_.empty()) {
    // A dropped file is unlinked next, which must not come before its commit.
    const bool synchronous = options_.synchronous_commit || !dropped_files_.empty();
    if (!synchronous) RETURN_IF_ERROR(AwaitOvertaken());
    // What hooks and files stand for, such as a changed catalog, others must not run ahead of.
    const bool only_rows = on_commit_.empty() && created_files_.empty() && dropped_files_.empty();
    TransactionManager::PendingCommit commit{ids_, created_files_, dropped_files_, synchronous,
                                             synchronous && only_rows};
    RETURN_IF_ERROR(manager_.Log(commit, commit_record_));
    if (!synchronous) return OkStatus();
    if (commit.may_be_overtaken) WakeWaiters();
    return manager_.Complete(commit);
  }
  if (flush_at_commit_ == 0 || !options_.synchronous_commit) return OkStatus();
  return storage().wal().FlushTo(flush_at_commit_);
}

Status Transaction::Commit() {
  TENON_CHECK(active_);
  if (Status status = LogAndPublish(); !status.ok()) {
    // If the log has failed, the commit may be on disk all the same: recovery decides on the files.
    if (!storage().wal().health().ok()) created_files_.clear();
    Abort();
    return status;
  }
  // NOLINTNEXTLINE(modernize-loop-convert): a hook may add hooks.
  for (size_t i = 0; i < on_commit_.size(); ++i) std::exchange(on_commit_[i], nullptr)();
  EndResourcesSince(1, /*release=*/false);
  if (resources_.size() != 0) resources_.ReleaseAll(options_.report_leak);
  if (!dropped_files_.empty()) storage().files().DropAll(dropped_files_);
  if (!ids_.empty()) WakeWaiters();
  locker_->ReleaseTo(0);
  Finish();
  return OkStatus();
}

void Transaction::Abort() {
  if (!active_) return;
  EndResourcesSince(1, /*release=*/true);
  resources_.ReleaseAll(options_.report_leak);
  UndoTo({});
  Finish();
}

void Transaction::UndoTo(const Mark& mark) {
  AwaitOvertaken().IgnoreError();  // The error that led here may tell of an overtaken row.
  manager_.Abort(std::span(ids_).subspan(mark.ids));
  while (on_abort_.size() > mark.on_abort) {
    const std::function<void()> hook = std::move(on_abort_.back());
    on_abort_.pop_back();
    hook();
  }
  storage().files().DropAll(std::span(created_files_).subspan(mark.created_files));
  if (ids_.size() > mark.ids) WakeWaiters();
  locker_->ReleaseTo(mark.locks);
  ids_.resize(mark.ids);
  current_id_ = 0;
  created_files_.resize(mark.created_files);
  dropped_files_.resize(mark.dropped_files);
  before_commit_.resize(mark.before_commit);
  on_commit_.resize(mark.on_commit);
}

void Transaction::Finish() {
  active_ = has_taken_snapshot_ = holds_snapshot_ = command_wrote_ = false;
  command_ = 0;
  current_id_ = flush_at_commit_ = overtaken_ = 0;
  ids_.clear();
  savepoints_.clear();
  created_files_.clear();
  dropped_files_.clear();
  before_commit_.clear();
  on_commit_.clear();
  on_abort_.clear();
  PublishOldestSnapshot();
}

size_t Transaction::DefineSavepoint() {
  savepoints_.push_back({ids_.size(), locker_->mark(), created_files_.size(), dropped_files_.size(),
                         before_commit_.size(), on_commit_.size(), on_abort_.size()});
  current_id_ = 0;
  return savepoints_.size();
}

void Transaction::RollbackTo(size_t savepoint) {
  TENON_CHECK(savepoint >= 1 && savepoint <= savepoints_.size());
  savepoints_.resize(savepoint);
  // A held snapshot is an older cursor's, which may go on using what it has acquired since.
  EndResourcesSince(savepoint, /*release=*/held_csns_.empty());
  UndoTo(savepoints_.back());
}

// The current id is newer than every savepoint that remains, so writes can go on under it.
void Transaction::ReleaseSavepoint(size_t savepoint) {
  TENON_CHECK(savepoint >= 1 && savepoint <= savepoints_.size());
  savepoints_.resize(savepoint - 1);
  EndResourcesSince(savepoint, /*release=*/false);
}

ResourceOwner& Transaction::resources() {
  const bool nested = !nested_resources_.empty();
  ResourceOwner& newest = nested ? *nested_resources_.back().owner : resources_;
  if (savepoints_.size() == (nested ? nested_resources_.back().savepoint : 0)) return newest;
  nested_resources_.push_back({savepoints_.size(), std::make_unique<ResourceOwner>(&newest)});
  return *nested_resources_.back().owner;
}

// What is not released comes to belong to the savepoint before.
void Transaction::EndResourcesSince(size_t savepoint, bool release) {
  while (!nested_resources_.empty() && nested_resources_.back().savepoint >= savepoint) {
    NestedResources& newest = nested_resources_.back();
    const size_t outer = nested_resources_.size() > 1 ? nested_resources_.end()[-2].savepoint : 0;
    if (!release && outer + 1 < savepoint) {
      newest.savepoint = savepoint - 1;
      return;
    }
    release ? newest.owner->ReleaseAll(options_.report_leak) : newest.owner->PassToParent();
    nested_resources_.pop_back();
  }
}

Csn Transaction::AcquireCsn() {
  // Announced first: see TransactionManager::RefreshHorizon.
  if (slot_.oldest_snapshot.load(std::memory_order_relaxed) == SessionSlot::kNoSnapshot) {
    slot_.oldest_snapshot = manager_.last_csn();
  }
  return manager_.last_csn();
}

void Transaction::PublishOldestSnapshot() {
  Csn oldest = holds_snapshot_ ? snapshot_.csn : SessionSlot::kNoSnapshot;
  for (const Csn csn : held_csns_) oldest = std::min(oldest, csn);
  slot_.oldest_snapshot.store(oldest, std::memory_order_release);
}

CommandId Transaction::NextCommand() {
  if (std::exchange(command_wrote_, false)) ++command_;
  return command_;
}

void Transaction::BeginStatement() {
  AwaitOvertaken().IgnoreError();  // A failed log stops the server.
  BeginBlindStatement();
}

void Transaction::BeginBlindStatement() {
  snapshot_.command = NextCommand();
  if (has_taken_snapshot_ && isolation_ == Isolation::kRepeatableRead) return;
  snapshot_.csn = AcquireCsn();
  has_taken_snapshot_ = holds_snapshot_ = true;
  PublishOldestSnapshot();
}

void Transaction::EndStatement() {
  if (isolation_ == Isolation::kRepeatableRead) return;
  holds_snapshot_ = false;
  PublishOldestSnapshot();
}

HeldSnapshot Transaction::Hold(const Snapshot& snapshot) {
  HeldSnapshot held;
  held.transaction_ = this;
  held.snapshot_ = snapshot;
  held_csns_.push_back(snapshot.csn);
  return held;
}

HeldSnapshot Transaction::HoldLatest() {
  AwaitOvertaken().IgnoreError();
  return Hold({AcquireCsn(), NextCommand(), session_number()});
}

Status Transaction::AssignId() {
  TENON_CHECK(active_);
  if (ids_.empty()) {
    ASSIGN_OR_RETURN(const TxnId top, manager_.AssignId(session_number()));
    ids_.push_back(top);
    for (Mark& savepoint : savepoints_) savepoint.ids = 1;
    if (savepoints_.empty()) current_id_ = top;
  }
  if (current_id_ == 0) {
    ASSIGN_OR_RETURN(current_id_, manager_.AssignId(session_number()));
    ids_.push_back(current_id_);
  }
  return OkStatus();
}

StatusOr<TxnId> Transaction::IdForWrite() {
  if (current_id_ == 0) RETURN_IF_ERROR(AssignId());
  if (command_ == UINT32_MAX) {
    return SqlError(sqlstate::kProgramLimitExceeded,
                    "cannot have more than 2^32-2 commands in a transaction");
  }
  command_wrote_ = true;
  return current_id_;
}

StatusOr<TxnId> Transaction::TopId() {
  if (ids_.empty()) RETURN_IF_ERROR(AssignId());
  return ids_.front();
}

Status Transaction::Lock(const LockTag& tag, LockMode mode, LockScope scope) {
  return locker_->Lock(tag, mode, scope, /*wait=*/true).status();
}

bool Transaction::TryLock(const LockTag& tag, LockMode mode, LockScope scope) {
  return locker_->Lock(tag, mode, scope, /*wait=*/false).value_or(false);
}

bool Transaction::UnlockSession(const LockTag& tag, LockMode mode) {
  return locker_->UnlockSession(tag, mode);
}

void Transaction::UnlockSessionAdvisory() { locker_->UnlockAllOfSession(/*only_advisory=*/true); }
void Transaction::UnlockEarly(const LockTag& tag, LockMode mode) {
  locker_->UnlockEarly(tag, mode);
}
bool Transaction::Holds(const LockTag& tag, LockMode mode) const {
  return locker_->Holds(tag, mode);
}
uint64_t Transaction::lock_waits() const { return locker_->wait_count(); }

bool Transaction::IsBlockingOthers() const { return manager_.locks_->IsBlockingOthers(*locker_); }

Status Transaction::WaitFor(TxnId id) {
  return WaitFor(id, [] { return false; });
}

Status Transaction::WaitToOvertake(TxnId id) {
  return WaitFor(id, [this, id] { return manager_.OvertakableCommit(id) != 0; });
}

Status Transaction::WaitFor(TxnId id, const std::function<bool()>& done) {
  while (true) {
    const TxnState state = manager_.StateOf(id);
    if (!state.running() || done()) return OkStatus();
    TENON_CHECK(state.session() != session_number());
    if (state.session() == 0) {
      std::this_thread::yield();  // It is being published.
      continue;
    }
    RETURN_IF_ERROR(manager_.locks_->AwaitSession(*locker_, state.session(), id, [&] {
      return !manager_.commit_log().Get(id).running() || done();
    }));
  }
}

void Transaction::WakeWaiters() { manager_.locks_->WakeWatchers(*locker_); }

bool Transaction::Overtake(TxnId id) {
  const Lsn end = manager_.OvertakableCommit(id);
  overtaken_ = std::max(overtaken_, end);
  return end != 0;
}

Status Transaction::FlushOvertaken() { return manager_.PublishUpTo(std::exchange(overtaken_, 0)); }

Status Transaction::WaitForLockHolders(const LockTag& tag, LockMode mode) {
  return manager_.locks_->AwaitHolders(*locker_, tag, mode);
}

Status Transaction::WaitForSnapshotsBefore(Csn csn) {
  const auto first_blocker = [&] {
    return manager_.SessionWithSnapshotBefore(csn, session_number());
  };
  while (const uint32_t session = first_blocker()) {
    RETURN_IF_ERROR(manager_.locks_->AwaitSession(*locker_, session, 0,
                                                  [&] { return first_blocker() != session; }));
  }
  return OkStatus();
}

StatusOr<std::shared_ptr<DataFile>> Transaction::CreateFile() {
  TENON_CHECK(active_);
  ASSIGN_OR_RETURN(std::shared_ptr<DataFile> file, storage().CreateFile());
  created_files_.push_back(file->id());
  return file;
}

void Transaction::DropFileAtCommit(FileId id) { dropped_files_.push_back(id); }

void Transaction::BeforeCommit(std::function<Status()> hook) {
  before_commit_.push_back(std::move(hook));
}
void Transaction::OnCommit(std::function<void()> hook) { on_commit_.push_back(std::move(hook)); }
void Transaction::OnAbort(std::function<void()> hook) { on_abort_.push_back(std::move(hook)); }

}  // namespace tenon
