#include "core/exec/modify/pending_checks.h"

#include <utility>

#include "core/txn/transaction.h"

namespace tenon {

void PendingChecks::Add(SessionContext& session, const CheckList::Subject& subject, RowId old_row,
                        RowId new_row) {
  auto& pending = session.attachment<PendingChecks>();
  if (pending.empty()) session.transaction().OnAbort([&pending] { pending.Take(); });
  const auto [position, added] =
      pending.positions_.try_emplace(subject.Tie(), pending.lists_.size());
  if (added) pending.lists_.push_back({subject});
  CheckList& list = pending.lists_[position->second];
  if (subject.old_table != 0) list.old_rows.push_back(old_row);
  if (subject.new_table != 0) list.new_rows.push_back(new_row);
}

std::vector<CheckList> PendingChecks::Take() {
  positions_.clear();
  return std::exchange(lists_, {});
}

}  // namespace tenon
