#ifndef TENON_CORE_HEAP_HEAP_WRITER_H_
#define TENON_CORE_HEAP_HEAP_WRITER_H_

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/heap/heap.h"
#include "core/heap/row_encoder.h"
#include "core/heap/row_layout.h"
#include "core/txn/lock.h"
#include "core/txn/transaction.h"

namespace tenon {

// What came of trying to update, delete or lock one version of a row.
struct RowOutcome {
  enum Kind : uint8_t {
    kDone,
    kSelfModified,  // This transaction has already updated or deleted the version.
    kUpdated,       // Another has, and committed. `row` is the next version.
    kDeleted,       // Another has deleted it, and committed.
    kMoved,         // Another has moved it to a different partition, and committed.
    kWouldWait,     // Only if the caller chose not to wait.
  };
  Kind kind = kDone;
  // After an update: true if the row's index entries lead to the new version too.
  bool same_chain = false;
  bool key_changed = false;
  RowId row = kNoRow;  // After an update: the new version.
};

// How a table's indexes use a column, which decides what an update of it takes.
enum class ColumnUse : uint8_t {
  kUnindexed,
  kIndexed,  // A change needs new index entries.
  kKey,      // So too, and it conflicts with FOR KEY SHARE.
};

// Writes a heap's rows for one transaction, under its current command. It keeps no index. Waits
// fail as Transaction::Lock does. After any failure the transaction must roll back.
class HeapWriter {
 public:
  HeapWriter() = default;
  HeapWriter(Transaction& transaction, Heap& heap, const RowLayout& layout) {
    Bind(transaction, heap, layout);
  }
  // Cheap. All are kept by reference.
  void Bind(Transaction& transaction, Heap& heap, const RowLayout& layout) {
    transaction_ = &transaction;
    heap_ = &heap;
    layout_ = &layout;
  }
  // The percentage of a page that inserts fill.
  void set_fill_factor(int percent) { spare_bytes_ = kPageSize * (100 - percent) / 100; }
  // Lets Update and Lock go past an update of no key whose commit only waits for the disk. The
  // caller takes on the duties that Transaction::Overtake states.
  void set_may_overtake(bool may) { may_overtake_ = may; }

  // `columns` has a vector for each column of the layout, or null for a dropped one. Sets `ids[r]`
  // for each r of `rows`. Large values are compressed or moved out of line. One log record a page.
  Status Insert(Columns columns, Rows rows, RowId* ids);
  // Makes a row that this command inserted as if it had never been: for ON CONFLICT.
  Status Retract(RowId row);

  // These three wait for whoever is changing the version or has a conflicting lock on it.
  // `changes` has a vector for each column, whose row `row` is the new value, or null to keep the
  // old one. `uses` has an element for each column, or none if there is no index.
  StatusOr<RowOutcome> Update(RowId version, Columns changes, uint32_t row,
                              std::span<const ColumnUse> uses = {});
  StatusOr<RowOutcome> Delete(RowId version, bool moving_to_other_partition = false);
  // Held until the transaction ends or rolls back past it. Dirties no page.
  StatusOr<RowOutcome> Lock(RowId version, RowLockMode mode, bool wait = true);

  // Who wrote a version, relative to this transaction and its snapshot.
  enum class Origin : uint8_t { kBeforeSnapshot, kAfterSnapshot, kEarlierCommand, kThisCommand };
  StatusOr<Origin> OriginOf(RowId version);

 private:
  struct Claim;

  StatusOr<RowOutcome> ClaimVersion(RowId version, RowLockMode mode, bool wait, Claim& claim);
  ColumnUse StrongestChange(Columns changes, std::span<const ColumnUse> uses,
                            const Claim& claim) const;
  Status PruneIfUseful(Claim& claim, TxnId id);
  StatusOr<RowOutcome> UpdateInPage(Claim& claim, TxnId id, ColumnUse change);
  StatusOr<RowOutcome> UpdateElsewhere(Claim& claim, TxnId id, ColumnUse change);
  Status MarkDeleted(Claim& claim, TxnId id, uint8_t flags, RowId next);
  Status DeleteLargeValues(TxnId id, bool only_replaced);

  Transaction* transaction_ = nullptr;
  Heap* heap_ = nullptr;
  const RowLayout* layout_ = nullptr;
  size_t spare_bytes_ = 0;
  bool may_overtake_ = false;
  // Where pruning last freed nothing, which stays so while that writer runs, as a rule.
  std::pair<TxnId, PageNumber> unprunable_{};
  RowEncoder encoder_;
  std::string old_row_;
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_HEAP_WRITER_H_
