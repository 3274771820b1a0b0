#include "core/heap/heap_writer.h"

#include <algorithm>

#include "core/heap/large_value.h"
#include "core/heap/page_editor.h"
#include "core/heap/prune.h"
#include "core/heap/row_lock_table.h"
#include "core/heap/stored_value.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

constexpr uint32_t kBulkInsertRows = 256;
// A page whose chains have used up its slots is pruned each time it has grown by this many, which
// keeps a hot row's chain short long before the page is full.
constexpr uint32_t kPruneEverySlots = 32;

void Count(std::atomic<int64_t>& counter, int64_t amount) {
  counter.fetch_add(amount, std::memory_order_relaxed);
}

RowOutcome OutcomeOfCommitted(const RowHeader& version) {
  if (version.Has(RowHeader::kMovedAway)) return {RowOutcome::kMoved};
  if (version.next() == kNoRow) return {RowOutcome::kDeleted};
  return {.kind = RowOutcome::kUpdated, .row = version.next()};
}

}  // namespace

// A version on its latched page.
struct HeapWriter::Claim {
  Status Latch(HeapFile& file, RowId version) {
    id = version;
    ASSIGN_OR_RETURN(guard, file.data->LockForWrite(PageOf(version)));
    slot = page().FindSlot(SlotOf(version));
    if (slot.size < sizeof(RowHeader) || slot.offset + slot.size > kPageSize) {
      return file.data->Corrupt(PageOf(version), Cat("row ", SlotOf(version), " is missing"));
    }
    header = page().row_header(slot);
    return OkStatus();
  }
  HeapPage page() const { return HeapPage(guard.bytes()); }
  const char* row() const { return page().row(slot); }

  void SetDeleter(TxnId deleter, CommandId command, uint8_t flags, RowId next) {
    header.deleter = deleter;
    header.delete_command = command;
    header.flags = (header.flags & ~RowHeader::kDeleterFlags) | flags;
    header.set_next(next);
  }

  WriteGuard guard;
  RowId id;
  Slot slot;
  RowHeader header;
};

Status HeapWriter::Insert(Columns columns, Rows rows, RowId* ids) {
  if (rows.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const TxnId id, transaction_->IdForWrite());
  const Access access = rows.count >= kBulkInsertRows ? Access::kBulk : Access::kNormal;
  HeapFile& file = heap_->rows();
  WriteGuard guard;
  PageEditor editor(file);
  const auto finish_page = [&] {
    Status status = guard.held() ? editor.Commit() : OkStatus();
    guard.Release();
    return status;
  };
  Count(heap_->activity().inserts_since_vacuum, rows.count);
  Count(heap_->activity().changes_since_analyze, rows.count);
  for (const uint16_t row : rows) {
    encoder_.Gather(*layout_, columns, row);
    if (encoder_.is_large()) {
      RETURN_IF_ERROR(finish_page());
      RETURN_IF_ERROR(encoder_.Shrink(*transaction_, id, heap_->large_values()));
    }
    char* out = guard.held() ? editor.AddRow(encoder_.size(), spare_bytes_, ids[row]) : nullptr;
    if (out == nullptr) {
      RETURN_IF_ERROR(finish_page());
      ASSIGN_OR_RETURN(guard, FindRoom(file, encoder_.size(), spare_bytes_, access));
      editor.Begin(guard);
      out = editor.AddRow(encoder_.size(), 0, ids[row]);
      if (out == nullptr) return file.data->Corrupt(guard.page(), "its free space is miscounted");
    }
    encoder_.Encode(id, transaction_->command(), 0, out);
  }
  return finish_page();
}

Status HeapWriter::Retract(RowId row) {
  ASSIGN_OR_RETURN(const TxnId id, transaction_->IdForWrite());
  Claim claim;
  RETURN_IF_ERROR(claim.Latch(heap_->rows(), row));
  old_row_.assign(claim.row(), claim.slot.size);
  AtomicChange change(transaction_->storage());
  change.WriteValue(claim.guard, claim.slot.offset + offsetof(RowHeader, inserter), TxnId{0});
  RETURN_IF_ERROR(change.Commit());
  claim.guard.Release();
  heap_->NoteRetraction(*transaction_);
  Count(heap_->activity().dead_rows, 1);
  return DeleteLargeValues(id, /*only_replaced=*/false);
}

// With kDone, `claim` holds the version, and nobody's lock or change conflicts with `mode`.
StatusOr<RowOutcome> HeapWriter::ClaimVersion(RowId version, RowLockMode mode, bool wait,
                                              Claim& claim) {
  const uint32_t session = transaction_->session_number();
  for (TxnId last_blocker = 0;;) {
    RETURN_IF_ERROR(claim.Latch(heap_->rows(), version));
    TxnId blocker = 0;
    if (claim.header.deleter != 0) {
      const TxnState deleter = heap_->transactions().StateOf(claim.header.deleter);
      const bool conflicts =
          mode != RowLockMode::kKeyShare || claim.header.Has(RowHeader::kKeyGone);
      if (deleter.RunsIn(session)) return RowOutcome{RowOutcome::kSelfModified};
      if (deleter.committed() && conflicts) return OutcomeOfCommitted(claim.header);
      if (deleter.running() && conflicts) {
        blocker = claim.header.deleter;
        if (may_overtake_ && !claim.header.Has(RowHeader::kKeyGone) &&
            transaction_->Overtake(blocker)) {
          return OutcomeOfCommitted(claim.header);
        }
      }
      if (deleter.aborted()) claim.SetDeleter(0, 0, 0, kNoRow);
    }
    if (blocker == 0) blocker = heap_->row_locks().FindConflict(*heap_, version, mode, session);
    if (blocker == 0) return RowOutcome{};
    claim.guard.Release();
    if (!wait) return RowOutcome{RowOutcome::kWouldWait};
    const bool first_wait = std::exchange(last_blocker, blocker) != blocker;
    RETURN_IF_ERROR(may_overtake_ && first_wait ? transaction_->WaitToOvertake(blocker)
                                                : transaction_->WaitFor(blocker));
  }
}

StatusOr<RowOutcome> HeapWriter::Lock(RowId version, RowLockMode mode, bool wait) {
  ASSIGN_OR_RETURN(const TxnId id, transaction_->IdForWrite());
  // A key-share lock can stand beside updates, so it must reach the versions that they have made.
  RowId second_version = kNoRow;
  TxnId updater = 0;
  while (version != kNoRow) {
    Claim claim;
    StatusOr<RowOutcome> outcome = ClaimVersion(version, mode, wait, claim);
    // The later version may have been pruned, and its slot reused, if its update was rolled back.
    if (updater != 0 && heap_->transactions().StateOf(updater).aborted()) {
      claim.guard.Release();
      RETURN_IF_ERROR(transaction_->interrupt().Check());
      break;
    }
    RETURN_IF_ERROR(outcome.status());
    if (outcome->kind != RowOutcome::kDone) {
      if (second_version == kNoRow || outcome->kind == RowOutcome::kWouldWait) return outcome;
      if (outcome->kind == RowOutcome::kSelfModified) break;
      return RowOutcome{.kind = RowOutcome::kUpdated, .row = second_version};
    }
    heap_->row_locks().Add(*heap_, version, mode, id);
    updater = claim.header.deleter;
    version = claim.header.next();
    if (second_version == kNoRow) second_version = version;
  }
  return RowOutcome{};
}

Status HeapWriter::MarkDeleted(Claim& claim, TxnId id, uint8_t flags, RowId next) {
  claim.SetDeleter(id, transaction_->command(), flags, next);
  PageEditor editor(heap_->rows());
  editor.Begin(claim.guard);
  editor.SetDeleter(claim.slot, claim.header);
  return editor.Commit();
}

// Of `old_row_`: all, or those that the encoder has not kept.
Status HeapWriter::DeleteLargeValues(TxnId id, bool only_replaced) {
  if (!Load<RowHeader>(old_row_.data()).Has(RowHeader::kHasLargeValues)) return OkStatus();
  for (const uint16_t column : layout_->variable_columns()) {
    if (only_replaced && encoder_.WasKept(column)) continue;
    const StoredValue value = ReadStoredValue(*layout_, column, old_row_.data(), old_row_.size());
    const std::optional<PackedHeader> header =
        value.packed ? ParsePacked(value.bytes) : std::nullopt;
    if (!header.has_value() || header->first_chunk == kNoRow) continue;
    ASSIGN_OR_RETURN(const int chunks, DeleteChunks(heap_->large_values(), *header, id));
    Count(heap_->activity().dead_rows, chunks);
  }
  return OkStatus();
}

StatusOr<RowOutcome> HeapWriter::Delete(RowId version, bool moving_to_other_partition) {
  ASSIGN_OR_RETURN(const TxnId id, transaction_->IdForWrite());
  Claim claim;
  ASSIGN_OR_RETURN(const RowOutcome outcome,
                   ClaimVersion(version, RowLockMode::kUpdate, /*wait=*/true, claim));
  if (outcome.kind != RowOutcome::kDone) return outcome;
  const uint8_t flags =
      RowHeader::kKeyGone | (moving_to_other_partition ? RowHeader::kMovedAway : 0);
  RETURN_IF_ERROR(MarkDeleted(claim, id, flags, kNoRow));
  Count(heap_->activity().dead_rows, 1);
  Count(heap_->activity().deletes_since_vacuum, 1);
  Count(heap_->activity().changes_since_analyze, 1);
  if (claim.header.Has(RowHeader::kHasLargeValues)) {
    old_row_.assign(claim.row(), claim.slot.size);
    claim.guard.Release();
    RETURN_IF_ERROR(DeleteLargeValues(id, /*only_replaced=*/false));
  }
  return outcome;
}

ColumnUse HeapWriter::StrongestChange(Columns changes, std::span<const ColumnUse> uses,
                                      const Claim& claim) const {
  ColumnUse strongest = ColumnUse::kUnindexed;
  for (size_t column = 0; column < uses.size(); ++column) {
    if (uses[column] > strongest && changes[column] != nullptr &&
        !encoder_.IsUnchanged(column, claim.row(), claim.slot.size)) {
      strongest = uses[column];
    }
  }
  return strongest;
}

Status HeapWriter::PruneIfUseful(Claim& claim, TxnId id) {
  const HeapPageHeader page = claim.page().header();
  const bool chains_have_grown = claim.header.Has(RowHeader::kChainMember) &&
                                 page.slot_count % kPruneEverySlots == 0 &&
                                 (page.flags & HeapPageHeader::kMayHaveUnusedSlots) == 0;
  const bool full = claim.page().room() < encoder_.size();
  if (!(full || chains_have_grown) || claim.page().all_visible() ||
      unprunable_ == std::pair(id, PageOf(claim.id))) {
    return OkStatus();
  }
  ASSIGN_OR_RETURN(const PruneResult pruned,
                   PrunePage(*heap_, heap_->rows(), claim.guard,
                             {.horizon = heap_->transactions().RefreshHorizonIfStale()}));
  if (pruned.removed_rows == 0) unprunable_ = {id, PageOf(claim.id)};
  // Dead slots still need a vacuum, but the versions that a chain loses do not.
  const int freed = pruned.removed_rows - static_cast<int>(pruned.dead_slots.count());
  if (freed > 0) Count(heap_->activity().dead_rows, -freed);
  claim.slot = claim.page().slot(SlotOf(claim.id));
  return OkStatus();
}

StatusOr<RowOutcome> HeapWriter::Update(RowId version, Columns changes, uint32_t row,
                                        std::span<const ColumnUse> uses) {
  ASSIGN_OR_RETURN(const TxnId id, transaction_->IdForWrite());
  Claim claim;
  ColumnUse change = ColumnUse::kUnindexed;
  for (const RowLockMode mode : {RowLockMode::kNoKeyUpdate, RowLockMode::kUpdate}) {
    claim.guard.Release();
    ASSIGN_OR_RETURN(const RowOutcome outcome, ClaimVersion(version, mode, /*wait=*/true, claim));
    if (outcome.kind != RowOutcome::kDone) return outcome;
    old_row_.assign(claim.row(), claim.slot.size);
    encoder_.Gather(*layout_, changes, row, old_row_.data(), claim.slot.size);
    change = StrongestChange(changes, uses, claim);
    if (change != ColumnUse::kKey || !heap_->has_had_row_locks()) break;
  }
  if (!encoder_.is_large()) RETURN_IF_ERROR(PruneIfUseful(claim, id));
  const bool fits = !encoder_.is_large() && claim.page().room() >= encoder_.size();
  ASSIGN_OR_RETURN(const RowOutcome outcome,
                   fits ? UpdateInPage(claim, id, change) : UpdateElsewhere(claim, id, change));
  heap_->row_locks().Inherit(*heap_, version, outcome.row);
  claim.guard.Release();
  Count(heap_->activity().dead_rows, 1);
  Count(heap_->activity().changes_since_analyze, 1);
  RETURN_IF_ERROR(DeleteLargeValues(id, /*only_replaced=*/true));
  return outcome;
}

StatusOr<RowOutcome> HeapWriter::UpdateInPage(Claim& claim, TxnId id, ColumnUse change) {
  RowOutcome outcome{.same_chain = change == ColumnUse::kUnindexed,
                     .key_changed = change == ColumnUse::kKey};
  PageEditor editor(heap_->rows());
  editor.Begin(claim.guard);
  char* out = editor.AddRow(encoder_.size(), 0, outcome.row);
  if (out == nullptr) {
    return heap_->rows().data->Corrupt(PageOf(claim.id), "its free space is miscounted");
  }
  encoder_.Encode(id, transaction_->command(), outcome.same_chain ? RowHeader::kChainMember : 0,
                  out);
  const uint8_t flags = (outcome.same_chain ? RowHeader::kChainContinues : 0) |
                        (change == ColumnUse::kKey ? RowHeader::kKeyGone : 0);
  claim.SetDeleter(id, transaction_->command(), flags, outcome.row);
  editor.SetDeleter(claim.slot, claim.header);
  RETURN_IF_ERROR(editor.Commit());
  return outcome;
}

// One page at a time: the old version is marked, which keeps other writers off it; the new one is
// inserted; the old is pointed at it. Nobody follows the pointer before the transaction ends, but
// key-share lockers, whose locks the new version inherits.
StatusOr<RowOutcome> HeapWriter::UpdateElsewhere(Claim& claim, TxnId id, ColumnUse change) {
  const uint8_t flags = change == ColumnUse::kKey ? RowHeader::kKeyGone : 0;
  RETURN_IF_ERROR(MarkDeleted(claim, id, flags, kNoRow));
  claim.guard.Release();
  if (encoder_.is_large())
    RETURN_IF_ERROR(encoder_.Shrink(*transaction_, id, heap_->large_values()));

  RowOutcome outcome{.key_changed = change == ColumnUse::kKey};
  HeapFile& file = heap_->rows();
  ASSIGN_OR_RETURN(WriteGuard guard,
                   FindRoom(file, encoder_.size(), spare_bytes_, Access::kNormal));
  PageEditor editor(file);
  editor.Begin(guard);
  char* out = editor.AddRow(encoder_.size(), 0, outcome.row);
  if (out == nullptr) return file.data->Corrupt(guard.page(), "its free space is miscounted");
  encoder_.Encode(id, transaction_->command(), 0, out);
  RETURN_IF_ERROR(editor.Commit());
  guard.Release();

  RETURN_IF_ERROR(claim.Latch(file, claim.id));
  RETURN_IF_ERROR(MarkDeleted(claim, id, flags, outcome.row));
  return outcome;
}

StatusOr<HeapWriter::Origin> HeapWriter::OriginOf(RowId version) {
  Claim claim;
  RETURN_IF_ERROR(claim.Latch(heap_->rows(), version));
  const TxnState inserter = heap_->transactions().StateOf(claim.header.inserter);
  if (!inserter.RunsIn(transaction_->session_number())) {
    return inserter.CommittedBy(transaction_->snapshot().csn) ? Origin::kBeforeSnapshot
                                                              : Origin::kAfterSnapshot;
  }
  return claim.header.insert_command >= transaction_->snapshot().command ? Origin::kThisCommand
                                                                         : Origin::kEarlierCommand;
}

}  // namespace tenon
