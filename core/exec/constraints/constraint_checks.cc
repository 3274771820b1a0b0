#include "core/exec/constraints/constraint_checks.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/catalog/catalog_view.h"
#include "core/exec/constraints/foreign_key.h"
#include "core/exec/index/table_indexes.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// What SET CONSTRAINTS has said in this transaction.
struct Timing {
  std::optional<bool> all_deferred;
  absl::flat_hash_map<Oid, bool> deferred;
};

struct DeferredList {
  CheckList list;
  bool done = false;
};

// Each change comes with an abort hook that undoes it, so savepoints need nothing else.
class Constraints : public SessionContext::Attachment {
 public:
  Status RunPending(SessionContext& session) {
    auto& pending = session.attachment<PendingChecks>();
    // An action's changes call for more checks, which take their turn after those before them.
    while (!pending.empty()) {
      for (CheckList& list : pending.Take()) {
        if (IsDeferred(session.catalog(), list.subject)) {
          Defer(session, std::move(list));
        } else {
          RETURN_IF_ERROR(Run(session, list));
        }
      }
    }
    return OkStatus();
  }

  Status SetTiming(SessionContext& session, const std::vector<Oid>& constraints, bool deferred) {
    session.transaction().OnAbort([this, before = timing_] { timing_ = before; });
    session.transaction().OnCommit([this] { timing_ = {}; });
    if (constraints.empty()) timing_ = {deferred};
    for (const Oid oid : constraints) timing_.deferred[oid] = deferred;
    return RunDeferred(session, /*all=*/false);
  }

  bool Reads(Oid table) const {
    return std::any_of(deferred_.begin(), deferred_.end(), [table](const DeferredList& each) {
      const CheckList::Subject& subject = each.list.subject;
      return !each.done && (subject.old_table == table || subject.new_table == table);
    });
  }

 private:
  // Null if it has been dropped.
  static const Constraint* Find(const CatalogView& catalog, const CheckList::Subject& subject,
                                Ref<Table>& holder) {
    holder = catalog.Find<Table>(subject.holder);
    if (holder == nullptr) return nullptr;
    if (subject.kind != CheckList::Kind::kUniqueKey)
      return holder->FindConstraint(subject.constraint);
    const Ref<Index> index = catalog.Find<Index>(subject.constraint);
    return index == nullptr ? nullptr : holder->FindConstraint(index->constraint);
  }

  bool IsDeferred(const CatalogView& catalog, const CheckList::Subject& subject) const {
    Ref<Table> holder;
    const Constraint* constraint = Find(catalog, subject, holder);
    if (constraint == nullptr || !constraint->deferrable ||
        ForeignKeyEnforcer::ActionFor(*constraint, subject.kind) != ReferentialAction::kNoAction) {
      return false;
    }
    const bool by_default = timing_.all_deferred.value_or(constraint->initially_deferred);
    // A partition's copy of a constraint follows the original.
    while (constraint != nullptr) {
      const auto found = timing_.deferred.find(constraint->oid);
      if (found != timing_.deferred.end()) return found->second;
      const Oid parent = constraint->parent;
      holder = parent == kNoOid ? nullptr : catalog.Find<Table>(parent);
      constraint = holder == nullptr ? nullptr : holder->FindConstraint(parent);
    }
    return by_default;
  }

  void Defer(SessionContext& session, CheckList list) {
    Transaction& transaction = session.transaction();
    if (deferred_.empty()) {
      transaction.BeforeCommit([this, &session] { return RunDeferred(session, /*all=*/true); });
      transaction.OnCommit([this] { deferred_.clear(); });
    }
    deferred_.push_back({std::move(list)});
    transaction.OnAbort([this] { deferred_.pop_back(); });
  }

  // Only checks are deferred, and they change no row.
  Status RunDeferred(SessionContext& session, bool all) {
    for (DeferredList& each : deferred_) {
      if (each.done || (!all && IsDeferred(session.catalog(), each.list.subject))) continue;
      RETURN_IF_ERROR(Run(session, each.list));
      each.done = true;
      session.transaction().OnAbort([&each] { each.done = false; });
    }
    return OkStatus();
  }

  Status Run(SessionContext& session, const CheckList& list) {
    CatalogView& catalog = session.catalog();
    const CheckList::Subject& subject = list.subject;
    Ref<Table> holder;
    const Constraint* constraint = Find(catalog, subject, holder);
    if (constraint == nullptr || !constraint->enforced) return OkStatus();
    const HeldSnapshot snapshot = session.transaction().HoldLatest();
    if (subject.kind == CheckList::Kind::kUniqueKey) {
      ASSIGN_OR_RETURN(const auto indexes, TableIndexes::Open(session, holder));
      for (size_t position = 0; position < list.new_rows.size(); ++position) {
        RETURN_IF_ERROR(session.CheckInterrupt());
        ASSIGN_OR_RETURN(const RowId row, list.new_rows.At(position));
        RETURN_IF_ERROR(indexes->CheckSuspect({subject.constraint, row}));
      }
      return OkStatus();
    }

    const ReferentialAction action = ForeignKeyEnforcer::ActionFor(*constraint, subject.kind);
    const bool acts =
        action != ReferentialAction::kNoAction && action != ReferentialAction::kRestrict;
    Transaction& transaction = session.transaction();
    RETURN_IF_ERROR(
        transaction.Lock(LockTag::Relation(constraint->references.table), LockMode::kRowShare));
    RETURN_IF_ERROR(transaction.Lock(LockTag::Relation(subject.holder),
                                     acts ? LockMode::kRowExclusive : LockMode::kRowShare));
    catalog.Refresh();
    if (std::exchange(catalog_version_, catalog.version()) != catalog.version()) enforcers_.clear();
    constraint = Find(catalog, subject, holder);
    if (constraint == nullptr) return OkStatus();
    std::unique_ptr<ForeignKeyEnforcer>& enforcer = enforcers_[constraint->oid];
    if (enforcer == nullptr)
      enforcer = std::make_unique<ForeignKeyEnforcer>(session, holder, *constraint);
    return enforcer->Enforce(list);
  }

  Timing timing_;
  std::deque<DeferredList> deferred_;
  uint64_t catalog_version_ = 0;
  absl::flat_hash_map<Oid, std::unique_ptr<ForeignKeyEnforcer>> enforcers_;
};

// Those of this name in the first schema that has any.
Status FindNamed(const CatalogView& catalog, const ast::QualifiedName& name, bool deferring,
                 std::vector<Oid>& found) {
  std::vector<Oid> schemas = catalog.SearchPath();
  if (!name.schema.empty()) {
    ASSIGN_OR_RETURN(const Ref<Schema> schema, catalog.ResolveSchema(name.schema));
    schemas = {schema->oid};
  }
  for (const Oid schema : schemas) {
    if (!catalog.HasConstraintName(schema, name.name)) continue;
    for (const Ref<Table>& table : catalog.List<Table>()) {
      const Constraint* constraint =
          table->schema == schema ? table->FindConstraint(name.name) : nullptr;
      if (constraint == nullptr) continue;
      if (deferring && !constraint->deferrable) {
        return SqlError(sqlstate::kWrongObjectType, "constraint ", Quoted(name.name),
                        " is not deferrable");
      }
      found.push_back(constraint->oid);
    }
    if (!found.empty()) return OkStatus();
  }
  return SqlError(sqlstate::kUndefinedObject, "constraint ", Quoted(name.name), " does not exist");
}

}  // namespace

Status RunStatementChecks(SessionContext& session) {
  if (session.attachment<PendingChecks>().empty()) return OkStatus();
  return session.attachment<Constraints>().RunPending(session);
}

Status SetConstraints(SessionContext& session, const ast::SetConstraints& statement) {
  std::vector<Oid> constraints;
  for (const ast::QualifiedName& name : statement.names) {
    std::vector<Oid> named;
    RETURN_IF_ERROR(FindNamed(session.catalog(), name, statement.deferred, named));
    constraints.insert(constraints.end(), named.begin(), named.end());
  }
  return session.attachment<Constraints>().SetTiming(session, constraints, statement.deferred);
}

bool HasDeferredChecks(SessionContext& session, Oid table) {
  return session.attachment<Constraints>().Reads(table);
}

}  // namespace tenon
