#include "core/commands/inheritance.h"

#include "absl/container/flat_hash_set.h"
#include "core/commands/constraints.h"

namespace tenon {
namespace {

// The number of generations from `table` on, counting itself, along `next`.
template <typename Next>
int CountGenerations(Oid table, Next next) {
  int count = 0;
  for (absl::flat_hash_set<Oid> generation = {table}; !generation.empty(); ++count) {
    absl::flat_hash_set<Oid> following;
    for (const Oid member : generation) next(member, following);
    generation = std::move(following);
  }
  return count;
}

Status CheckHasConstraint(const Table& child, const Constraint& wanted, const Constraint* found) {
  const std::string table = Quoted(child.name);
  if (found == nullptr || found->kind != wanted.kind) {
    return SqlError(sqlstate::kDatatypeMismatch, "child table ", table, " is missing constraint ",
                    Quoted(wanted.name));
  }
  if (found->check.sql != wanted.check.sql) {
    return SqlError(sqlstate::kDatatypeMismatch, "child table ", table,
                    " has different definition for check constraint ", Quoted(wanted.name));
  }
  if (found->no_inherit || (wanted.validated && found->enforced && !found->validated) ||
      (wanted.enforced && !found->enforced)) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "constraint ", Quoted(found->name),
                    " on child table ", table, " is NO INHERIT, NOT VALID or NOT ENFORCED");
  }
  return OkStatus();
}

Constraint& Editable(Table& table, const Constraint* constraint) {
  return table.constraints[constraint - table.constraints.data()];
}

// A partition and those beneath it take their identity columns from above, or lose them.
Status ShareIdentity(Ddl& ddl, Oid partition, const Table& parent, bool share) {
  for (const Column& source : parent.columns) {
    if (source.identity == Identity::kNone) continue;
    for (const Ref<Table>& table : ddl.catalog.WithDescendants(partition)) {
      RETURN_IF_ERROR(ddl.Edit<Table>(table->oid, [&](Table& it) {
        Column& column = it.columns[it.FindColumn(source.name)];
        column.identity = share ? source.identity : Identity::kNone;
        column.default_value = share ? source.default_value : StoredExpr();
      }));
    }
  }
  return OkStatus();
}

}  // namespace

Status CheckCanBeChild(Ddl& ddl, const Table& child, const Table& parent, bool as_partition) {
  const auto wrong = [&](std::string_view problem) {
    return SqlError(sqlstate::kWrongObjectType, "cannot make ", Quoted(child.name),
                    as_partition ? " a partition of " : " inherit from ", Quoted(parent.name), ": ",
                    problem);
  };
  if (as_partition && !parent.is_partitioned()) {
    return SqlError(sqlstate::kInvalidObjectDefinition, Quoted(parent.name), " is not partitioned");
  }
  if (!as_partition && (parent.is_partitioned() || parent.is_partition() ||
                        child.is_partitioned() || child.is_partition())) {
    return wrong("partitions and partitioned tables take no part in inheritance");
  }
  if (parent.temporary != child.temporary && (as_partition || parent.temporary)) {
    return wrong("only one of them is temporary");
  }
  if (Contains(child.parents, parent.oid)) {
    return SqlError(sqlstate::kDuplicateTable, "relation ", Quoted(parent.name),
                    " would be inherited from more than once");
  }
  bool is_circular = false;
  const int above = CountGenerations(parent.oid, [&](Oid table, absl::flat_hash_set<Oid>& next) {
    is_circular = is_circular || table == child.oid;
    const Ref<Table> found = ddl.Get<Table>(table);
    next.insert(found->parents.begin(), found->parents.end());
  });
  if (is_circular) return SqlError(sqlstate::kDuplicateTable, "circular inheritance not allowed");
  const int below = CountGenerations(child.oid, [&](Oid table, absl::flat_hash_set<Oid>& next) {
    for (const Ref<Table>& found : ddl.catalog.ChildrenOf(table)) next.insert(found->oid);
  });
  if (above + below <= kMaxDefinitionDepth) return OkStatus();
  return SqlError(sqlstate::kStatementTooComplex, "tables can be nested at most ",
                  kMaxDefinitionDepth, " deep");
}

Status CheckColumnsAgree(Ddl& ddl, const Column& parents, const Column& childs) {
  if (parents.type != childs.type) {
    return SqlError(sqlstate::kDatatypeMismatch, "column ", Quoted(parents.name),
                    " has a type conflict")
        .Detail(ddl.catalog.FormatType(parents.type), " versus ",
                ddl.catalog.FormatType(childs.type));
  }
  if (parents.generated == childs.generated) return OkStatus();
  return SqlError(sqlstate::kDatatypeMismatch, "column ", Quoted(parents.name),
                  " has a generation conflict");
}

Status LinkToParent(Ddl& ddl, Oid oid, const Table& parent, std::optional<PartitionBound> bound) {
  Table child = *ddl.Get<Table>(oid);
  const bool as_partition = bound.has_value();
  for (const int position : parent.LiveColumns()) {
    const Column& theirs = parent.columns[position];
    const int own = child.FindColumn(theirs.name);
    if (own == kNoColumn) {
      return SqlError(sqlstate::kDatatypeMismatch, "child table is missing column ",
                      Quoted(theirs.name));
    }
    RETURN_IF_ERROR(CheckColumnsAgree(ddl, theirs, child.columns[own]));
    ++child.columns[own].inherit_count;
    if (as_partition) child.columns[own].is_local = false;
  }
  for (const Constraint& wanted : parent.constraints) {
    if (!IsInheritable(wanted)) continue;
    const Constraint* found = FindCounterpart(wanted, parent, child);
    RETURN_IF_ERROR(CheckHasConstraint(child, wanted, found));
    ++Editable(child, found).inherit_count;
    if (as_partition) Editable(child, found).is_local = false;
  }
  child.parents.push_back(parent.oid);
  child.partition_bound = std::move(bound);
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(child)));
  return as_partition ? ShareIdentity(ddl, oid, parent, true) : OkStatus();
}

Status UnlinkFromParent(Ddl& ddl, Oid oid, const Table& parent) {
  Table child = *ddl.Get<Table>(oid);
  const auto release = [](auto& inherited) {
    if (inherited.inherit_count > 0 && --inherited.inherit_count == 0) inherited.is_local = true;
  };
  for (const int position : MapColumns(parent.LiveColumns(), parent, child)) {
    release(child.columns[position]);
  }
  for (const Constraint& constraint : parent.constraints) {
    const Constraint* found =
        IsInheritable(constraint) ? FindCounterpart(constraint, parent, child) : nullptr;
    if (found != nullptr) release(Editable(child, found));
  }
  std::erase(child.parents, parent.oid);
  child.partition_bound.reset();
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(child)));
  return parent.is_partitioned() ? ShareIdentity(ddl, oid, parent, false) : OkStatus();
}

Status AddParent(Ddl& ddl, Oid child, const ast::QualifiedName& name) {
  ASSIGN_OR_RETURN(const Ref<Table> parent,
                   LockOwnedTable(ddl, name, LockMode::kShareUpdateExclusive));
  RETURN_IF_ERROR(LockFamily(ddl, child, LockMode::kAccessShare).status());
  RETURN_IF_ERROR(CheckCanBeChild(ddl, *ddl.Get<Table>(child), *parent, false));
  return LinkToParent(ddl, child, *parent, std::nullopt);
}

Status RemoveParent(Ddl& ddl, Oid oid, const ast::QualifiedName& name) {
  ASSIGN_OR_RETURN(const Ref<Table> parent, LockTableFor(ddl, name, LockMode::kAccessShare, 0));
  const Ref<Table> child = ddl.Get<Table>(oid);
  if (child->is_partition()) {
    return SqlError(sqlstate::kWrongObjectType, "cannot change inheritance of a partition");
  }
  if (!Contains(child->parents, parent->oid)) {
    return SqlError(sqlstate::kUndefinedTable, "relation ", Quoted(parent->name),
                    " is not a parent of relation ", Quoted(child->name));
  }
  return UnlinkFromParent(ddl, oid, *parent);
}

Status CheckColumnOriginatesIn(Ddl& ddl, const std::vector<Oid>& family, std::string_view column,
                               std::string_view verb) {
  const absl::flat_hash_set<Oid> members(family.begin(), family.end());
  for (const Oid oid : family) {
    const Ref<Table> table = ddl.Get<Table>(oid);
    const auto parents_within = std::count_if(table->parents.begin(), table->parents.end(),
                                              [&](Oid parent) { return members.contains(parent); });
    if (table->columns[table->FindColumn(column)].inherit_count > parents_within) {
      return SqlError(sqlstate::kInvalidTableDefinition, "cannot ", verb, " inherited column ",
                      Quoted(column), " of relation ", Quoted(table->name));
    }
  }
  return OkStatus();
}

}  // namespace tenon
