#ifndef TENON_CORE_EXEC_MODIFY_PENDING_CHECKS_H_
#define TENON_CORE_EXEC_MODIFY_PENDING_CHECKS_H_

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/exec/modify/row_id_list.h"
#include "core/runtime/session_context.h"

namespace tenon {

// Row versions that one constraint has to look at once their statement, or transaction, ends.
struct CheckList {
  enum class Kind : uint8_t {
    kUniqueKey,     // `new_rows` may have duplicates in index `constraint`.
    kReferenceSet,  // `new_rows` need a parent, unless they have the key of `old_rows`.
    kKeyDeleted,    // `old_rows` may have children.
    kKeyUpdated,    // So too, and have become `new_rows`.
  };
  struct Subject {
    Kind kind = Kind::kUniqueKey;
    Oid holder = 0;  // The table that has the constraint.
    Oid constraint = 0;
    Oid old_table = 0;  // 0 if there are no such rows.
    Oid new_table = 0;

    auto Tie() const { return std::tuple(kind, holder, constraint, old_table, new_table); }
  };

  Subject subject;
  RowIdList old_rows;
  RowIdList new_rows;
};

// The checks that a session's current statement has called for. A rollback empties it.
class PendingChecks : public SessionContext::Attachment {
 public:
  static Status Add(SessionContext& session, const CheckList::Subject& subject, RowId old_row,
                    RowId new_row);

  bool empty() const { return lists_.empty(); }
  // In the order in which they were begun.
  std::vector<CheckList> Take();

 private:
  std::vector<CheckList> lists_;
  absl::flat_hash_map<decltype(CheckList::Subject().Tie()), size_t> positions_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_PENDING_CHECKS_H_
