#include "core/exec/modify/pending_checks.h"

#include <utility>

#include "core/txn/transaction.h"

namespace tenon {

Status PendingChecks::Add(SessionContext& session, const CheckList::Subject& subject, RowId old_row,
                          RowId new_row) {
  auto& pending = session.attachment<PendingChecks>();
  if (pending.empty()) session.transaction().OnAbort([&pending] { pending.Take(); });
  const auto [position, added] =
      pending.positions_.try_emplace(subject.Tie(), pending.lists_.size());
  if (added) pending.lists_.push_back({subject});
  CheckList& list = pending.lists_[position->second];
  Storage& storage = session.transaction().storage();
  if (subject.old_table != 0) RETURN_IF_ERROR(list.old_rows.Append(storage, old_row));
  return subject.new_table != 0 ? list.new_rows.Append(storage, new_row) : OkStatus();
}

std::vector<CheckList> PendingChecks::Take() {
  positions_.clear();
  return std::exchange(lists_, {});
}

}  // namespace tenon
