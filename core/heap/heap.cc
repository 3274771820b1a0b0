#include "core/heap/heap.h"

#include <utility>

#include "core/heap/visibility.h"
#include "core/txn/transaction.h"
#include "core/txn/transaction_manager.h"

namespace tenon {

Heap::Heap(TransactionManager& transactions, RowLockTable& row_locks,
           std::shared_ptr<DataFile> rows, std::shared_ptr<DataFile> large_values)
    : transactions_(transactions), row_locks_(row_locks) {
  rows_.data = std::move(rows);
  large_values_.data = std::move(large_values);
}

StatusOr<EntryStatus> Heap::CheckEntry(const Transaction& asker, RowId entry) {
  EntryStatus status;
  if (PageOf(entry) >= page_count()) return status;
  ASSIGN_OR_RETURN(const ReadGuard guard, rows_.data->LockForRead(PageOf(entry)));
  const HeapPage page(guard.bytes());
  const uint32_t session = asker.session_number();
  uint32_t number = page.ChainStart(SlotOf(entry));
  for (uint32_t steps = 0; number != 0 && steps < kMaxRowsPerPage; ++steps) {
    const RowHeader& version = page.row_header(page.slot(number));
    const TxnState inserter = transactions_.StateOf(version.inserter);
    if (inserter.aborted()) break;
    const RowId row = MakeRowId(PageOf(entry), number);
    if (inserter.running() && !inserter.RunsIn(session)) {
      return EntryStatus{EntryStatus::kInDoubt, row, version.inserter, retractions_};
    }
    const TxnState deleter = transactions_.StateOf(version.deleter);
    if (deleter.aborted()) return EntryStatus{EntryStatus::kLive, row};
    if (deleter.running() && !deleter.RunsIn(session)) {
      return EntryStatus{EntryStatus::kInDoubt, row, version.deleter, retractions_};
    }
    if (!deleter.CommittedBy(transactions_.horizon())) status.kind = EntryStatus::kDeleted;
    number = page.ChainNext(version);
  }
  return status;
}

Status Heap::AwaitEntry(Transaction& asker, const EntryStatus& status) {
  return asker.WaitFor(status.wait_for, [&] { return retractions_ != status.retractions; });
}

void Heap::NoteRetraction(Transaction& writer) {
  ++retractions_;
  writer.WakeWaiters();
}

StatusOr<RowId> Heap::FindVisibleVersion(const Snapshot& snapshot, RowId version) {
  VersionJudge judge(transactions_.commit_log(), snapshot);
  for (TxnId updater = 0; version != kNoRow && PageOf(version) < page_count();) {
    ASSIGN_OR_RETURN(const ReadGuard guard, rows_.data->LockForRead(PageOf(version)));
    const HeapPage page(guard.bytes());
    const Slot slot = page.FindSlot(SlotOf(version));
    if (!slot.has_row()) break;
    const RowHeader& header = page.row_header(slot);
    if (updater != 0 && header.inserter != updater) break;
    if (judge.Sees(header)) return version;
    updater = header.deleter;
    version = header.next();
  }
  return kNoRow;
}

}  // namespace tenon
