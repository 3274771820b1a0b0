// LOCK TABLE.
#include "absl/container/flat_hash_set.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/engine/statements.h"

namespace tenon {
namespace {

Status LockRelation(SessionContext& session, const Relation& relation, LockMode mode, bool nowait) {
  const LockTag tag = LockTagOf(relation);
  if (!nowait) return session.transaction().Lock(tag, mode);
  if (session.transaction().TryLock(tag, mode)) return OkStatus();
  return SqlError(sqlstate::kLockNotAvailable, "could not obtain lock on relation ",
                  Quoted(relation.name));
}

Status CheckMayLock(const CatalogView& catalog, Oid role, const Relation& relation, LockMode mode) {
  if (relation.kind != ObjectKind::kTable && relation.kind != ObjectKind::kView) {
    return SqlError(sqlstate::kWrongObjectType, "cannot lock relation ", Quoted(relation.name));
  }
  Privileges any_of = kMaintainPrivilege | kUpdatePrivilege | kDeletePrivilege | kTruncatePrivilege;
  if (mode <= LockMode::kRowExclusive) any_of |= kInsertPrivilege;
  if (mode == LockMode::kAccessShare) any_of |= kSelectPrivilege;
  if ((PrivilegesOn(catalog, role, relation) & any_of) != 0) return OkStatus();
  return CheckPrivileges(catalog, role, relation, any_of);
}

// A table's descendants, or all that a view reads.
Status LockBeneath(SessionContext& session, const Relation& relation, LockMode mode, bool nowait) {
  CatalogView& catalog = session.catalog();
  std::vector<Oid> pending = {relation.oid};
  absl::flat_hash_set<Oid> seen;
  while (!pending.empty()) {
    const Ref<Relation> next = catalog.Find<Relation>(pending.back());
    pending.pop_back();
    if (next == nullptr || !seen.insert(next->oid).second) continue;
    if (const auto* view = next->As<SqlView>()) {
      for (const ObjectRef& use : view->uses) {
        const Ref<Relation> used = catalog.Find<Relation>(use.oid);
        if (used == nullptr ||
            (used->kind != ObjectKind::kTable && used->kind != ObjectKind::kView))
          continue;
        RETURN_IF_ERROR(CheckMayLock(catalog, view->owner, *used, mode));
        pending.push_back(use.oid);
      }
    }
    RETURN_IF_ERROR(LockRelation(session, *next, mode, nowait));
    catalog.Refresh();
    for (const Ref<Table>& child : catalog.ChildrenOf(next->oid)) pending.push_back(child->oid);
  }
  return OkStatus();
}

}  // namespace

// It takes no snapshot, so that a REPEATABLE READ transaction can lock first and look afterwards.
Status RunLock(SessionState& session, const ast::Lock& lock) {
  RETURN_IF_ERROR(session.block.RequireBlock("LOCK TABLE"));
  CatalogView& catalog = session.context.catalog();
  const auto mode = static_cast<LockMode>(lock.mode);
  for (const ast::RelationName& name : lock.tables) {
    Ref<Relation> locked;
    while (true) {  // Until the name means the same after the wait as before it.
      ASSIGN_OR_RETURN(const Ref<Relation> found, catalog.LookUpRelation(name.schema, name.name));
      if (found == nullptr)
        return SqlError(sqlstate::kUndefinedTable, "relation ", Quoted(name.name),
                        " does not exist");
      if (locked != nullptr && locked->oid == found->oid) break;
      RETURN_IF_ERROR(CheckMayLock(catalog, catalog.role(), *found, mode));
      RETURN_IF_ERROR(LockRelation(session.context, *found, mode, lock.nowait));
      catalog.Refresh();
      locked = found;
    }
    if (!name.only || locked->kind == ObjectKind::kView)
      RETURN_IF_ERROR(LockBeneath(session.context, *locked, mode, lock.nowait));
  }
  return OkStatus();
}

}  // namespace tenon
