// What happens to temporary objects at the end of a transaction and of a session.
#include "core/commands/temporary.h"

#include <map>

#include "core/commands/drop.h"
#include "core/commands/table_rows.h"
#include "core/commands/truncate.h"

namespace tenon {
namespace {

struct OnCommitActions : SessionContext::Attachment {
  std::map<Oid, ast::OnCommit> by_table;
};

}  // namespace

void RememberOnCommitAction(Ddl& ddl, Oid table, ast::OnCommit action) {
  if (action == ast::OnCommit::kDeleteRows || action == ast::OnCommit::kDrop) {
    ddl.session.attachment<OnCommitActions>().by_table[table] = action;
  }
}

Status RunOnCommitActions(SessionContext& session) {
  auto& actions = session.attachment<OnCommitActions>().by_table;
  Ddl ddl(session, nullptr);
  // Only a transaction that has written can have left something to do.
  if (actions.empty() || (!ddl.transaction().has_id() && !ddl.catalog.has_changes()))
    return OkStatus();
  std::vector<Oid> to_empty;
  std::vector<DropTarget> to_drop;
  bool has_rows = false;
  for (const auto& [oid, action] : actions) {
    const Ref<Table> table = ddl.catalog.Find<Table>(oid);
    if (!table) {
      ddl.transaction().OnCommit([&actions, gone = oid] { actions.erase(gone); });
    } else if (action == ast::OnCommit::kDrop) {
      to_drop.push_back({oid});
    } else {
      ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, *table));
      has_rows = has_rows || has_pages;
      to_empty.push_back(oid);
    }
  }
  if (has_rows) RETURN_IF_ERROR(EmptyTables(ddl, to_empty));
  return DropWithDependents(ddl, to_drop, DropBehavior::kCascadeQuietly);
}

Status DropTemporaryObjects(SessionContext& session, bool schema_too) {
  Ddl ddl(session, nullptr);
  const Oid schema = ddl.catalog.temp_schema();
  if (schema == kNoOid) return OkStatus();
  std::vector<DropTarget> targets;
  for (const auto& object : ddl.catalog.Linked(schema, Link::kInSchema))
    targets.push_back({object->oid});
  if (schema_too) targets.push_back({schema});
  return DropWithDependents(ddl, targets, DropBehavior::kCascadeQuietly);
}

}  // namespace tenon
