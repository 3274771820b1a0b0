#include "core/commands/indexes.h"

#include "core/commands/constraints.h"
#include "core/commands/drop.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_options.h"
#include "core/exec/index/index_commands.h"
#include "core/sql/parse/ast_expr.h"
#include "core/storage/data_file.h"
#include "core/txn/transaction_manager.h"

namespace tenon {
namespace {

constexpr std::string_view kDefaultMethod = "btree";

// What PostgreSQL would call an output column with this expression.
std::string NameOfExpression(const ast::Expr& expr) {
  if (const auto* call = expr.TryAs<ast::FunctionCall>()) {
    return call->label.empty() ? call->name.name : call->label;
  }
  if (const auto* column = expr.TryAs<ast::ColumnRef>(); column && !column->star) {
    return column->names.back();
  }
  if (const auto* collate = expr.TryAs<ast::Collate>()) return NameOfExpression(*collate->operand);
  if (const auto* cast = expr.TryAs<ast::Cast>()) {
    const std::string inner = NameOfExpression(*cast->operand);
    return inner == "expr" ? cast->type.name : inner;
  }
  return "expr";
}

Status AddIndexColumn(Index& index, std::string_view name, const TypeRef& type) {
  if (index.columns.size() == kMaxIndexColumns) {
    return SqlError(sqlstate::kTooManyColumns, "cannot use more than ", kMaxIndexColumns,
                    " columns in an index");
  }
  std::string chosen(name);
  for (int number = 1; index.FindColumn(chosen) != kNoColumn; ++number) {
    chosen = Cat(ClipName(name, kMaxNameBytes - std::to_string(number).size()), number);
  }
  index.columns.push_back({.name = std::move(chosen), .type = type});
  return OkStatus();
}

Status AddKey(Ddl& ddl, const Table& table, const ast::IndexElement& element, Index& index) {
  IndexKey key;
  ASSIGN_OR_RETURN(static_cast<KeyPart&>(key),
                   BindKeyPart(ddl, table, element, Clause::kIndexExpression));
  if (!element.operator_class_options.empty()) {
    return SqlError(sqlstate::kInvalidParameterValue, "operator class ",
                    element.operator_class.name, " has no options");
  }
  key.operator_class = element.operator_class.name;
  key.descending = element.direction == ast::SortDirection::kDescending;
  key.nulls_first = element.nulls == ast::NullsOrder::kDefault
                        ? key.descending
                        : element.nulls == ast::NullsOrder::kFirst;
  index.keys.push_back(key);
  return AddIndexColumn(
      index, element.expression ? NameOfExpression(*element.expression) : element.column, key.type);
}

Status AddIncluded(const Table& table, std::string_view name, Index& index) {
  ASSIGN_OR_RETURN(const int column, RequireColumn(table, name));
  index.included.push_back(column);
  return AddIndexColumn(index, name, table.columns[column].type);
}

Status CheckIndexable(const Table& table, const Index& index) {
  for (const int column : table.LiveColumns()) {
    if (table.columns[column].generated == Generated::kVirtual && UsesColumn(index, column)) {
      return NotSupported("an index on a virtual generated column");
    }
  }
  if (!index.unique || !table.is_partitioned()) return OkStatus();
  for (const KeyPart& part : table.partition_key->parts) {
    const auto is_part = [&](const IndexKey& key) { return key.column == part.column; };
    if (part.column == kNoColumn || std::none_of(index.keys.begin(), index.keys.end(), is_part)) {
      return SqlError(
                 sqlstate::kFeatureNotSupported,
                 "unique constraint on partitioned table must include all partitioning columns")
          .Detail("The index on table ", Quoted(table.name), " lacks ",
                  part.column == kNoColumn
                      ? "an expression"
                      : Cat("column ", Quoted(table.columns[part.column].name)),
                  ", which is part of the partition key.");
    }
  }
  return OkStatus();
}

std::string ChooseIndexName(Ddl& ddl, const Table& table, const IndexPlan& plan) {
  if (plan.index.primary)
    return ChooseRelationName(ddl, table.schema, table.name, {}, "pkey", true);
  std::vector<std::string> names;
  for (const Column& column : plan.index.columns) names.push_back(column.name);
  return ChooseRelationName(ddl, table.schema, table.name, JoinNames(names, "_"),
                            plan.constraint ? "key" : "idx", plan.constraint.has_value());
}

// Checks the plan, and gives its index a name and an OID.
Status Prepare(Ddl& ddl, const Table& table, IndexPlan& plan) {
  Index& index = plan.index;
  RETURN_IF_ERROR(CheckIndexable(table, index));
  if (index.primary && table.primary_key() != nullptr) {
    return SqlError(sqlstate::kInvalidTableDefinition, "multiple primary keys for table ",
                    Quoted(table.name), " are not allowed");
  }
  PlaceBeside(ddl, index, table,
              index.name.empty() ? ChooseIndexName(ddl, table, plan) : index.name);
  index.table = table.oid;
  RETURN_IF_ERROR(AlreadyExists(ddl, index, false).status());
  return ResolveIndexDefinition(ddl.session, index);
}

// Both are of one table.
bool SameDefinition(const Index& a, const Index& b) {
  const auto same_key = [](const IndexKey& x, const IndexKey& y) {
    return x.column == y.column && x.expression.sql == y.expression.sql &&
           x.operator_class == y.operator_class;
  };
  return a.method == b.method && a.unique == b.unique && a.included == b.included &&
         a.nulls_not_distinct == b.nulls_not_distinct && a.predicate.sql == b.predicate.sql &&
         std::equal(a.keys.begin(), a.keys.end(), b.keys.begin(), b.keys.end(), same_key);
}

bool CanServeAs(const Index& existing, const IndexPlan& wanted) {
  return SameDefinition(existing, wanted.index) &&
         (!wanted.constraint ||
          (existing.constraint != kNoOid && existing.primary == wanted.index.primary));
}

// With a null `parent`, it detaches.
Status SetParent(Ddl& ddl, const Index& index, const Index* parent) {
  RETURN_IF_ERROR(
      ddl.Edit<Index>(index.oid, [&](Index& it) { it.parent = parent ? parent->oid : kNoOid; }));
  if (index.constraint == kNoOid) return OkStatus();
  return EditConstraint(ddl, index.table, index.constraint, [&](Constraint& it) {
    it.parent = parent ? parent->constraint : kNoOid;
    it.inherit_count = it.parent != kNoOid ? 1 : 0;
    it.is_local = it.parent == kNoOid;
  });
}

Status InheritIndex(Ddl& ddl, const Index& parent, Oid partition) {
  IndexPlan plan = PlanCopyOfIndex(ddl, parent, *ddl.Get<Table>(partition));
  for (const Ref<Index>& existing : ddl.catalog.IndexesOf(partition)) {
    if (existing->parent != kNoOid || !existing->valid || !CanServeAs(*existing, plan)) continue;
    return SetParent(ddl, *existing, &parent);
  }
  plan.index.parent = parent.oid;
  if (plan.constraint) {
    plan.constraint->parent = parent.constraint;
    plan.constraint->is_local = false;
    plan.constraint->inherit_count = 1;
  }
  return AddIndex(ddl, partition, std::move(plan));
}

Status PutConstraintOf(Ddl& ddl, const Index& index, Constraint constraint) {
  RETURN_IF_ERROR(CheckConstraintNameIsFree(*ddl.Get<Table>(index.table), index.name));
  constraint.oid = index.constraint;
  constraint.name = index.name;
  constraint.index = index.oid;
  constraint.columns.clear();
  for (const IndexKey& key : index.keys) constraint.columns.push_back(key.column);
  return ddl.Edit<Table>(index.table, [&](Table& it) { it.constraints.push_back(constraint); });
}

Status RequireNotNull(Ddl& ddl, Oid table, const Index& primary_key, bool recurse) {
  for (const IndexKey& key : primary_key.keys) {
    const Constraint* existing = ddl.Get<Table>(table)->FindNotNull(key.column);
    if (existing == nullptr) {
      RETURN_IF_ERROR(SetNotNull(ddl, table, key.column, recurse));
    } else if (existing->no_inherit || !existing->validated) {
      return SqlError(sqlstate::kObjectNotInPrerequisiteState, "cannot create a primary key over ",
                      Quoted(existing->name), ", which is NO INHERIT or NOT VALID");
    }
  }
  return OkStatus();
}

Status AdoptIndex(Ddl& ddl, const Table& table, const ast::Constraint& written,
                  const Constraint& constraint, bool recurse) {
  const Ref<Relation> found = ddl.catalog.FindRelation(table.schema, written.using_index);
  const std::string name = Quoted(written.using_index);
  if (!found) return SqlError(sqlstate::kUndefinedObject, "index ", name, " does not exist");
  RETURN_IF_ERROR(RequireKind(*found, ObjectKind::kIndex));
  Index index = *found->As<Index>();
  if (index.constraint != kNoOid || index.table != table.oid || !index.valid) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "index ", name,
                    " is invalid, has a constraint already or belongs to another table");
  }
  const auto is_plain = [](const IndexKey& key) {
    return key.column != kNoColumn && !key.descending && !key.nulls_first;
  };
  Index with_defaults = index;
  for (IndexKey& key : with_defaults.keys) key.operator_class.clear();
  if (!index.unique || !index.predicate.empty() ||
      !std::all_of(index.keys.begin(), index.keys.end(), is_plain) ||
      !ResolveIndexDefinition(ddl.session, with_defaults).ok() ||
      !SameDefinition(index, with_defaults)) {
    return SqlError(sqlstate::kWrongObjectType, "index ", name, " cannot enforce a constraint")
        .Detail("It must be unique, on plain columns in their default order, and not partial.");
  }
  if (table.is_partitioned())
    return NotSupported("ADD CONSTRAINT USING INDEX on a partitioned table");
  index.primary = constraint.kind == ConstraintKind::kPrimaryKey;
  if (index.primary && (index.nulls_not_distinct || table.primary_key() != nullptr)) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    index.nulls_not_distinct ? "primary keys cannot use NULLS NOT DISTINCT indexes"
                                             : "a table can have only one primary key");
  }
  if (index.primary) RETURN_IF_ERROR(RequireNotNull(ddl, table.oid, index, recurse));
  if (!written.name.empty()) index.name = written.name;
  index.constraint = ddl.catalog.NewOid();
  index.deferrable = constraint.deferrable;
  RETURN_IF_ERROR(ddl.catalog.Put(index));
  return PutConstraintOf(ddl, index, constraint);
}

// A partitioned index becomes valid once every partition has a valid part of it.
Status ValidateIfComplete(Ddl& ddl, Oid oid) {
  for (Ref<Index> index = ddl.Get<Index>(oid); index && !index->valid;
       index = ddl.catalog.Find<Index>(index->parent)) {
    const auto parts = ddl.catalog.Linked(index->oid, Link::kChildOf);
    const auto is_valid = [](const Ref<CatalogObject>& part) { return part->As<Index>()->valid; };
    if (parts.size() != ddl.catalog.PartitionsOf(index->table)->size() ||
        !std::all_of(parts.begin(), parts.end(), is_valid)) {
      break;
    }
    RETURN_IF_ERROR(ddl.Edit<Index>(index->oid, [](Index& it) { it.valid = true; }));
  }
  return OkStatus();
}

}  // namespace

Status RebuildIndex(Ddl& ddl, Index index) {
  ASSIGN_OR_RETURN(const std::shared_ptr<DataFile> file, ddl.transaction().CreateFile());
  index.file = file->id();
  RETURN_IF_ERROR(ResolveIndexDefinition(ddl.session, index));
  ASSIGN_OR_RETURN(const IndexBuildResult built,
                   BuildIndex(ddl.session, *ddl.Get<Table>(index.table), index));
  index.ready = index.valid = true;
  index.usable_from_csn = built.lacks_old_versions ? ddl.transaction().manager().last_csn() : 0;
  return ddl.catalog.Put(std::move(index));
}

Status RebuildIndexes(Ddl& ddl, Oid table) {
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(table)) {
    if (!index->is_partitioned()) RETURN_IF_ERROR(RebuildIndex(ddl, *index));
  }
  return OkStatus();
}

Status AddIndex(Ddl& ddl, Oid table_oid, IndexPlan plan) {
  const Ref<Table> table = ddl.Get<Table>(table_oid);
  Index& index = plan.index;
  RETURN_IF_ERROR(Prepare(ddl, *table, plan));
  if (plan.constraint) index.constraint = ddl.catalog.NewOid();
  index.valid = !plan.only || !ddl.catalog.HasChildren(table_oid);
  RETURN_IF_ERROR(table->is_partitioned() ? ddl.catalog.Put(index) : RebuildIndex(ddl, index));
  if (plan.constraint) RETURN_IF_ERROR(PutConstraintOf(ddl, index, *plan.constraint));
  if (!table->is_partitioned() || plan.only) return OkStatus();

  const LockMode mode = plan.constraint ? LockMode::kAccessExclusive : LockMode::kShare;
  ASSIGN_OR_RETURN(const std::vector<Oid> partitions, LockChildren(ddl, table_oid, mode));
  for (const Oid partition : partitions) {
    RETURN_IF_ERROR(InheritIndex(ddl, index, partition));
  }
  return OkStatus();
}

IndexPlan PlanCopyOfIndex(Ddl& ddl, const Index& index, const Table& table) {
  const Ref<Table> source = ddl.Get<Table>(index.table);
  IndexPlan plan{index};
  Index& copy = plan.index;
  static_cast<CatalogObject&>(copy) = Index();
  copy.file = copy.usable_from_csn = 0;
  copy.parent = copy.constraint = kNoOid;
  copy.included = MapColumns(index.included, *source, table);
  copy.predicate = MapExpression(index.predicate, *source, table);
  for (IndexKey& key : copy.keys) {
    if (key.column != kNoColumn) key.column = table.FindColumn(source->columns[key.column].name);
    key.expression = MapExpression(key.expression, *source, table);
  }
  if (const Constraint* constraint = source->FindConstraint(index.constraint)) {
    plan.constraint = {.kind = constraint->kind,
                       .deferrable = constraint->deferrable,
                       .initially_deferred = constraint->initially_deferred};
  }
  return plan;
}

Status InheritIndexes(Ddl& ddl, Oid parent, Oid partition) {
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(parent)) {
    RETURN_IF_ERROR(InheritIndex(ddl, *index, partition));
  }
  return OkStatus();
}

Status DisinheritIndexes(Ddl& ddl, Oid partition) {
  for (const Ref<Index>& index : ddl.catalog.IndexesOf(partition)) {
    if (index->parent != kNoOid) RETURN_IF_ERROR(SetParent(ddl, *index, nullptr));
  }
  return OkStatus();
}

Status AttachIndex(Ddl& ddl, const Index& parent, const ast::QualifiedName& name) {
  ASSIGN_OR_RETURN(const Ref<Relation> found,
                   LockOwnedRelation(ddl, name, LockMode::kAccessExclusive));
  if (!parent.is_partitioned()) {
    return SqlError(sqlstate::kWrongObjectType, Quoted(parent.name), " is not a partitioned index");
  }
  RETURN_IF_ERROR(RequireKind(*found, ObjectKind::kIndex));
  const Index& index = *found->As<Index>();
  if (index.parent == parent.oid) return OkStatus();
  const auto refuse = [&](const char* sqlstate, std::string_view reason) {
    return SqlError(sqlstate, "cannot attach index ", Quoted(index.name),
                    " as a partition of index ", Quoted(parent.name))
        .Detail(reason);
  };
  const Ref<Table> table = ddl.Get<Table>(index.table);
  if (!table->is_partition() || table->parents.front() != parent.table) {
    return refuse(sqlstate::kObjectNotInPrerequisiteState, "Its table is not a partition there.");
  }
  for (const Ref<Index>& sibling : ddl.catalog.IndexesOf(table->oid)) {
    if (sibling->parent == parent.oid || index.parent != kNoOid) {
      return refuse(sqlstate::kObjectNotInPrerequisiteState, "One of them is attached already.");
    }
  }
  if (!CanServeAs(index, PlanCopyOfIndex(ddl, parent, *table))) {
    return refuse(sqlstate::kInvalidObjectDefinition, "The index definitions do not match.");
  }
  RETURN_IF_ERROR(SetParent(ddl, index, &parent));
  return ValidateIfComplete(ddl, parent.oid);
}

Status AddKeyConstraint(Ddl& ddl, Oid table_oid, const ast::Constraint& written, bool recurse) {
  const Ref<Table> table = ddl.Get<Table>(table_oid);
  const bool primary = written.form == ast::Constraint::Form::kPrimaryKey;
  IndexPlan plan{.constraint = Constraint{.kind = primary ? ConstraintKind::kPrimaryKey
                                                          : ConstraintKind::kUnique,
                                          .deferrable = written.deferrable,
                                          .initially_deferred = written.initially_deferred},
                 .only = !recurse};
  if (!written.using_index.empty())
    return AdoptIndex(ddl, *table, written, *plan.constraint, recurse);

  Index& index = plan.index;
  index.name = written.name;
  index.method = kDefaultMethod;
  index.unique = true;
  index.primary = primary;
  index.nulls_not_distinct = written.nulls_not_distinct;
  index.deferrable = written.deferrable;
  ASSIGN_OR_RETURN(index.options, ReadOptions(written.index_options));
  for (const std::string& name : written.columns) {
    if (index.FindColumn(name) != kNoColumn) {
      return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(name), " appears twice in ",
                      primary ? "primary key" : "unique", " constraint")
          .At(written.offset);
    }
    RETURN_IF_ERROR(AddKey(ddl, *table, {.column = name, .offset = written.offset}, index));
  }
  for (const std::string& name : written.include) RETURN_IF_ERROR(AddIncluded(*table, name, index));
  RETURN_IF_ERROR(AddIndex(ddl, table_oid, plan));
  return primary ? RequireNotNull(ddl, table_oid, index, recurse) : OkStatus();
}

Status CreateIndex(Ddl& ddl, const ast::CreateIndex& statement) {
  if (statement.concurrently) {
    RETURN_IF_ERROR(ddl.host->RequireOwnTransaction("CREATE INDEX CONCURRENTLY"));
  }
  const LockMode mode = statement.concurrently ? LockMode::kShareUpdateExclusive : LockMode::kShare;
  ASSIGN_OR_RETURN(const Ref<Table> table, LockOwnedTable(ddl, statement.table, mode));
  RETURN_IF_ERROR(ddl.CheckMay(kCreatePrivilege, *ddl.Get<Schema>(table->schema)));
  RETURN_IF_ERROR(ddl.CheckUnused(*table, "CREATE INDEX"));

  IndexPlan plan{.only = statement.table.only};
  Index& index = plan.index;
  index.name = statement.name;
  index.schema = table->schema;
  index.method = statement.method.empty() ? kDefaultMethod : statement.method;
  index.unique = statement.unique;
  index.nulls_not_distinct = statement.nulls_not_distinct;
  ASSIGN_OR_RETURN(index.options, ReadOptions(statement.options));
  for (const ast::IndexElement& key : statement.keys)
    RETURN_IF_ERROR(AddKey(ddl, *table, key, index));
  for (const ast::IndexElement& element : statement.include) {
    if (element.expression != nullptr) return NotSupported("an expression in INCLUDE");
    if (!element.collation.name.empty() || !element.operator_class.name.empty() ||
        element.direction != ast::SortDirection::kDefault ||
        element.nulls != ast::NullsOrder::kDefault) {
      return SqlError(sqlstate::kInvalidObjectDefinition,
                      "an included column takes no collation, operator class or order");
    }
    RETURN_IF_ERROR(AddIncluded(*table, element.column, index));
  }
  if (statement.predicate != nullptr) {
    ASSIGN_OR_RETURN(index.predicate,
                     StoreCondition(ddl, *statement.predicate, *table, Clause::kIndexPredicate));
  }
  ASSIGN_OR_RETURN(const bool exists, AlreadyExists(ddl, index, statement.if_not_exists));
  if (exists) return OkStatus();

  if (!statement.concurrently || table->temporary) {
    return AddIndex(ddl, table->oid, std::move(plan));
  }
  if (table->is_partitioned())
    return NotSupported("CREATE INDEX CONCURRENTLY on a partitioned table");
  RETURN_IF_ERROR(Prepare(ddl, *table, plan));
  return BuildIndexConcurrently(ddl, std::move(index));
}

}  // namespace tenon
