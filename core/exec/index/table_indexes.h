#ifndef TENON_CORE_EXEC_INDEX_TABLE_INDEXES_H_
#define TENON_CORE_EXEC_INDEX_TABLE_INDEXES_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/catalog/relation.h"

namespace tenon {

class SessionContext;
struct OpenTable;

// Keeps all indexes of one table up to date for one session. It can be kept from statement to
// statement for as long as the table and its set of indexes are unchanged.
//
// A `batch` has one vector for each column of the table, by position; only those of columns_read()
// are looked at. Row ids are indexed by row number, like the vectors.
class TableIndexes {
 public:
  // An entry of a deferrable unique index whose key another row may have.
  struct Suspect {
    Oid index = kNoOid;
    uint64_t row = 0;
  };

  static StatusOr<std::unique_ptr<TableIndexes>> Open(SessionContext& session, Ref<Table> table);
  ~TableIndexes();

  bool empty() const { return members_.empty(); }

  // The columns that any key, INCLUDE list or predicate reads, ascending. An update that changes
  // none of them, and stays on its page, needs no new entries.
  std::span<const int> columns_read() const { return columns_read_; }

  // Adds the entries of rows that the session's transaction has just written. Waits for a
  // transaction that is inserting or deleting an equal unique key; a duplicate is 23505.
  Status Insert(const Batch& batch, const uint64_t* row_ids);

  // What Insert found in deferrable indexes. The caller empties it, and passes each item to
  // CheckSuspect when its constraint is due.
  std::vector<Suspect>& suspects() { return suspects_; }
  // 23505 if the row, or a later version with its key, is live and has a live duplicate.
  Status CheckSuspect(const Suspect& suspect);

  // For ON CONFLICT: a committed or own row that has the key of row `row` in one of `arbiters`
  // (empty for every unique index), after waiting for those in doubt.
  StatusOr<std::optional<uint64_t>> FindConflict(Columns columns, uint32_t row,
                                                 std::span<const Oid> arbiters);

  // Like Insert for one row, but returns false without waiting if an arbiter has, or may be about
  // to have, its key. The caller then kills the row and starts again with FindConflict.
  StatusOr<bool> TryInsert(Columns columns, uint32_t row, uint64_t row_id,
                           std::span<const Oid> arbiters);

 private:
  struct Member;
  explicit TableIndexes(SessionContext& session);
  Status InsertInto(const Member& member, const Batch& batch, const uint64_t* row_ids);

  SessionContext& session_;
  std::unique_ptr<OpenTable> table_;
  std::vector<std::unique_ptr<Member>> members_;
  std::vector<int> columns_read_;
  std::vector<Suspect> suspects_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_TABLE_INDEXES_H_
