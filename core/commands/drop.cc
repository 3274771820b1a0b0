#include "core/commands/drop.h"

#include <deque>
#include <set>

#include "core/commands/indexes.h"

namespace tenon {
namespace {

using Part = Dependency::Part;

const std::vector<Constraint>& ConstraintsOf(const CatalogObject& holder) {
  const auto* table = holder.As<Table>();
  return table != nullptr ? table->constraints : holder.As<Domain>()->constraints;
}

const Constraint& ConstraintOf(const CatalogObject& holder, Oid oid) {
  const std::vector<Constraint>& constraints = ConstraintsOf(holder);
  return *std::find_if(constraints.begin(), constraints.end(),
                       [&](const Constraint& constraint) { return constraint.oid == oid; });
}

// A dropped column keeps its width, under a type that cannot be dropped.
TypeRef PlaceholderType(uint8_t width) {
  constexpr TypeRef kUuidType{2950, kNoTypmod, 16};
  for (const TypeRef& type : {kBoolType, kInt2Type, kInt4Type, kInt8Type, kUuidType}) {
    if (type.width == width) return type;
  }
  return kByteaType;
}

void RemovePart(CatalogObject& object, const DropTarget& target) {
  if (target.part == Part::kConstraint) {
    const Constraint removed = ConstraintOf(object, target.constraint);
    const auto is_removed = [&](const Constraint& it) { return it.oid == removed.oid; };
    const bool is_not_null = removed.kind == ConstraintKind::kNotNull;
    if (object.As<Domain>()) {
      auto& domain = static_cast<Domain&>(object);
      std::erase_if(domain.constraints, is_removed);
      if (is_not_null) domain.not_null = false;
    } else {
      auto& table = static_cast<Table&>(object);
      std::erase_if(table.constraints, is_removed);
      if (is_not_null) table.columns[removed.columns.front()].not_null = false;
    }
    return;
  }
  Column& column = static_cast<Relation&>(object).columns[target.column];
  if (target.part == Part::kDefault) {
    column.default_value = {};
  } else {
    column = {.type = PlaceholderType(column.type.width), .dropped = true};
  }
}

// Finds all that goes with some targets, and then removes it.
class Dropper {
 public:
  explicit Dropper(Ddl& ddl) : ddl_(ddl), catalog_(ddl.catalog) {}

  Status Run(std::span<const DropTarget> targets, DropBehavior behavior) {
    owned_.assign(targets.begin(), targets.end());
    RETURN_IF_ERROR(TakeOwned());
    std::string listing;
    size_t count = 0;
    for (; !dependents_.empty(); dependents_.pop_front()) {
      const auto [dependent, needed] = dependents_.front();
      if (IsDoomed(dependent) || !Exists(dependent)) continue;
      if (++count <= kMaxListedDependents) {
        Append(listing, count > 1 ? "\n" : "");
        behavior == DropBehavior::kRestrict
            ? Append(listing, DescribeTarget(ddl_, dependent), " depends on ",
                     DescribeTarget(ddl_, needed))
            : Append(listing, "drop cascades to ", DescribeTarget(ddl_, dependent));
      }
      if (behavior == DropBehavior::kRestrict) {
        doomed_.insert(dependent);
        continue;
      }
      owned_.push_back(dependent);
      RETURN_IF_ERROR(TakeOwned());
    }
    if (count > 0 && behavior == DropBehavior::kRestrict) {
      return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop ",
                      targets.size() == 1 ? DescribeTarget(ddl_, targets.front()) : "the objects",
                      " because other objects depend on ", targets.size() == 1 ? "it" : "them")
          .Detail(listing)
          .Hint("Use DROP ... CASCADE to drop the dependent objects too.");
    }
    if (count == 1 && behavior == DropBehavior::kCascade) ddl_.Notice(listing);
    if (count > 1 && behavior == DropBehavior::kCascade) {
      ddl_.session.Notify(
          MessageLevel::kNotice,
          SqlError(sqlstate::kSuccessfulCompletion, "drop cascades to ", count, " other objects")
              .Detail(listing));
    }
    return RemoveDoomed();
  }

 private:
  bool IsDoomed(const DropTarget& target) const {
    return doomed_.contains(target) || doomed_.contains(DropTarget::Whole(target.oid)) ||
           (target.part == Part::kDefault &&
            doomed_.contains(DropTarget::OfColumn(target.oid, target.column)));
  }

  // Others may have dropped it while this transaction waited for a lock.
  bool Exists(const DropTarget& target) const {
    const Ref<CatalogObject> object = catalog_.FindObject(target.oid);
    return object && (target.part != Part::kConstraint || catalog_.FindObject(target.constraint));
  }

  Status TakeOwned() {
    for (; !owned_.empty(); owned_.pop_front()) {
      const DropTarget target = owned_.front();
      if (IsDoomed(target)) continue;
      RETURN_IF_ERROR(LockWithHolder(target));
      if (!Exists(target)) continue;
      doomed_.insert(target);
      const Ref<CatalogObject> object = catalog_.FindObject(target.oid);
      if (target.part == Part::kWhole) RETURN_IF_ERROR(VisitWhole(*object));
      if (target.part == Part::kColumn) VisitColumn(*object->As<Relation>(), target);
      if (target.part == Part::kConstraint) RETURN_IF_ERROR(VisitConstraint(*object, target));
    }
    return OkStatus();
  }

  // Queries reach an index through its table, and a partition through its parent.
  Status LockWithHolder(const DropTarget& target) {
    const Ref<CatalogObject> object = catalog_.FindObject(target.oid);
    if (!object) return OkStatus();
    Oid holder = kNoOid;
    if (const auto* index = object->As<Index>()) holder = index->table;
    if (const auto* table = object->As<Table>(); table && table->is_partition()) {
      if (target.part == Part::kWhole) holder = table->parents.front();
    }
    RETURN_IF_ERROR(catalog_.Lock(holder, LockMode::kAccessExclusive).status());
    return catalog_.Lock(target.oid, LockMode::kAccessExclusive).status();
  }

  void AddDependents(ObjectRef needed, const DropTarget& cause) {
    for (const DropTarget& dependent : DependentsOf(ddl_, needed)) {
      dependents_.emplace_back(dependent, cause);
    }
  }

  Status VisitWhole(const CatalogObject& object) {
    const DropTarget self = DropTarget::Whole(object.oid);
    for (const Link link : {Link::kIndexOf, Link::kStatisticsOf, Link::kOwnedBy}) {
      for (const auto& owned : catalog_.Linked(object.oid, link)) owned_.push_back({owned->oid});
    }
    const auto* table = object.As<Table>();
    for (const auto& child : catalog_.Linked(object.oid, Link::kChildOf)) {
      if (table != nullptr && !table->is_partitioned()) {
        dependents_.emplace_back(DropTarget::Whole(child->oid), self);
      } else {
        owned_.push_back({child->oid});
      }
    }
    for (const auto& member : catalog_.Linked(object.oid, Link::kInSchema)) {
      const auto* sequence = member->As<Sequence>();
      if (member->As<Index>() || (sequence && sequence->owned_by.oid != kNoOid)) continue;
      dependents_.emplace_back(DropTarget::Whole(member->oid), self);
    }
    for (const Oid oid : std::set{object.oid, TypeDefinedBy(object), ArrayTypeDefinedBy(object)}) {
      if (oid != kNoOid) AddDependents({oid}, self);
    }
    if (const auto* index = object.As<Index>(); index && index->constraint != kNoOid) {
      owned_.push_back(DropTarget::OfConstraint(index->table, index->constraint));
    }
    if (table == nullptr) return OkStatus();
    if (table->is_partition() && !IsDoomed({table->parents.front()})) {
      for (const ReferencingKey& key : catalog_.KeysReferencing(*table)) {
        dependents_.emplace_back(DropTarget::OfConstraint(key.table->oid, key.constraint->oid),
                                 self);
      }
    }
    return ddl_.CheckUnused(*table, "DROP TABLE");
  }

  void VisitColumn(const Relation& relation, const DropTarget& self) {
    const int column = self.column;
    AddDependents({relation.oid, column}, self);
    const auto* table = relation.As<Table>();
    if (table == nullptr) return;
    if (IsInPartitionKey(*table, column)) owned_.push_back({table->oid});
    for (const Ref<Index>& index : catalog_.IndexesOf(table->oid)) {
      if (UsesColumn(*index, column)) owned_.push_back({index->oid});
    }
    for (const Constraint& constraint : table->constraints) {
      if (UsesColumn(constraint, column)) {
        owned_.push_back(DropTarget::OfConstraint(table->oid, constraint.oid));
      }
    }
    for (const auto& sequence : catalog_.Linked(table->oid, Link::kOwnedBy)) {
      if (sequence->As<Sequence>()->owned_by.column == column) owned_.push_back({sequence->oid});
    }
    for (const int other : table->LiveColumns()) {
      if (Contains(table->columns[other].default_value.columns, column)) {
        dependents_.emplace_back(DropTarget::OfColumn(table->oid, other), self);
      }
    }
  }

  Status VisitConstraint(const CatalogObject& holder, const DropTarget& self) {
    const Constraint& constraint = ConstraintOf(holder, self.constraint);
    if (constraint.index != kNoOid) owned_.push_back({constraint.index});
    if (constraint.kind != ConstraintKind::kForeignKey) return OkStatus();
    for (const Ref<Table>& partition : catalog_.ChildrenOf(holder.oid)) {
      for (const Constraint& copy : partition->constraints) {
        if (copy.parent != constraint.oid) continue;
        owned_.push_back(DropTarget::OfConstraint(partition->oid, copy.oid));
      }
    }
    // Writers of the referenced table act on the key.
    return catalog_.Lock(constraint.references.table, LockMode::kAccessExclusive).status();
  }

  Status RemoveDoomed() {
    for (const DropTarget& target : doomed_) {
      if (target.part == Part::kWhole) {
        RETURN_IF_ERROR(catalog_.Remove(target.oid));
      } else if (!doomed_.contains({target.oid})) {
        RETURN_IF_ERROR(
            ddl_.EditAny(target.oid, [&](CatalogObject& it) { RemovePart(it, target); }));
      }
    }
    return OkStatus();
  }

  Ddl& ddl_;
  CatalogView& catalog_;
  std::set<DropTarget> doomed_;
  std::deque<DropTarget> owned_;                              // Go without being asked for.
  std::deque<std::pair<DropTarget, DropTarget>> dependents_;  // Need CASCADE; each with its cause.
};

Status CheckCanBeDroppedAlone(Ddl& ddl, const CatalogObject& object) {
  std::string holder;
  if (const auto* index = object.As<Index>(); index && index->parent != kNoOid) {
    holder = DescribeTarget(ddl, {index->parent});
  } else if (index && index->constraint != kNoOid) {
    holder = DescribeTarget(ddl, DropTarget::OfConstraint(index->table, index->constraint));
  } else if (const auto* sequence = object.As<Sequence>(); sequence && sequence->is_identity) {
    holder = DescribeTarget(
        ddl, DropTarget::OfColumn(sequence->owned_by.oid, sequence->owned_by.column));
  } else if (object.database == kNoOid) {
    holder = "the database system";
  } else {
    return OkStatus();
  }
  return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop ", KindName(object.kind), " ",
                  object.name, " because ", holder, " requires it");
}

// The owner of a schema may drop anything in it.
Status CheckMayDrop(Ddl& ddl, const CatalogObject& object) {
  const Ref<Schema> schema = ddl.catalog.Find<Schema>(object.schema);
  if (schema && ddl.CheckOwns(*schema).ok()) return OkStatus();
  return ddl.CheckOwns(object);
}

StatusOr<Ref<CatalogObject>> FindToDrop(Ddl& ddl, ast::ObjectKind named,
                                        const ast::QualifiedName& name) {
  const std::optional<ObjectKind> kind = KindOf(named);
  if (kind == ObjectKind::kSchema) {
    if (Ref<Schema> schema = ddl.catalog.FindSchema(name.name)) return schema;
    return SqlError(sqlstate::kInvalidSchemaName, "schema ", Quoted(name.name), " does not exist");
  }
  Ref<CatalogObject> object;
  if (!kind || kind == ObjectKind::kDomain) {
    StatusOr<Ref<CatalogObject>> type = LockOwnedType(ddl, name);
    if (HasSqlState(type.status(), sqlstate::kWrongObjectType)) {
      return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop type ", name.name,
                      " alone")
          .Detail(ReportOf(type.status()).message);
    }
    ASSIGN_OR_RETURN(object, std::move(type));
  } else {
    StatusOr<Ref<Relation>> relation = LookUpRelation(ddl, name);
    if (HasSqlState(relation.status(), sqlstate::kUndefinedTable)) {
      return SqlError(
          kind == ObjectKind::kIndex ? sqlstate::kUndefinedObject : sqlstate::kUndefinedTable,
          KindName(*kind), " ", Quoted(name.name), " does not exist");
    }
    ASSIGN_OR_RETURN(object, std::move(relation));
  }
  if (kind) RETURN_IF_ERROR(RequireKind(*object, *kind));
  return object;
}

// Null if it does not exist and need not.
StatusOr<Ref<CatalogObject>> LockToDrop(Ddl& ddl, const ast::Drop& statement,
                                        const ast::QualifiedName& name) {
  const LockMode mode =
      statement.concurrently ? LockMode::kShareUpdateExclusive : LockMode::kAccessExclusive;
  for (Oid locked = kNoOid;;) {
    const StatusOr<Ref<CatalogObject>> found = FindToDrop(ddl, statement.object, name);
    if (!found.ok()) {
      const bool is_missing = HasSqlState(found.status(), sqlstate::kUndefinedTable) ||
                              HasSqlState(found.status(), sqlstate::kUndefinedObject) ||
                              HasSqlState(found.status(), sqlstate::kInvalidSchemaName);
      RETURN_IF_ERROR(ddl.FailUnless(statement.if_exists && is_missing, found.status()));
      return nullptr;
    }
    const CatalogObject& object = **found;
    RETURN_IF_ERROR(CheckMayDrop(ddl, object));
    RETURN_IF_ERROR(CheckCanBeDroppedAlone(ddl, object));
    if (object.temporary && object.schema != ddl.catalog.temp_schema()) {
      return NotSupported("dropping a temporary schema, or another session's temporary object,");
    }
    if (object.oid == locked) return found;
    if (const auto* index = object.As<Index>()) {
      RETURN_IF_ERROR(ddl.catalog.Lock(index->table, mode).status());
    } else if (const auto* table = object.As<Table>(); table && table->is_partition()) {
      RETURN_IF_ERROR(ddl.catalog.Lock(table->parents.front(), mode).status());
    }
    RETURN_IF_ERROR(ddl.catalog.Lock(object.oid, mode).status());
    locked = object.oid;
  }
}

}  // namespace

std::string DescribeTarget(Ddl& ddl, const DropTarget& target) {
  const Ref<CatalogObject> object = ddl.Get<CatalogObject>(target.oid);
  std::string whole = Cat(KindName(object->kind), ' ', object->name);
  if (target.part == Part::kWhole) return whole;
  if (target.part == Part::kConstraint) {
    return Cat("constraint ", ConstraintOf(*object, target.constraint).name, " on ", whole);
  }
  return Cat(target.part == Part::kDefault ? "default value for " : "", "column ",
             object->As<Relation>()->columns[target.column].name, " of ", whole);
}

bool UsesColumn(const Index& index, int column) {
  return Contains(index.included, column) || Contains(index.predicate.columns, column) ||
         std::any_of(index.keys.begin(), index.keys.end(), [&](const IndexKey& key) {
           return key.column == column || Contains(key.expression.columns, column);
         });
}

bool UsesColumn(const Constraint& constraint, int column) {
  return Contains(constraint.columns, column) || Contains(constraint.check.columns, column);
}

bool IsInPartitionKey(const Table& table, int column) {
  if (!table.partition_key) return false;
  const std::vector<KeyPart>& parts = table.partition_key->parts;
  return std::any_of(parts.begin(), parts.end(), [&](const KeyPart& part) {
    return part.column == column || Contains(part.expression.columns, column);
  });
}

std::vector<DropTarget> DependentsOf(Ddl& ddl, ObjectRef needed) {
  std::vector<DropTarget> dependents;
  for (const Link link : {Link::kUses, Link::kReferences}) {
    for (const Ref<CatalogObject>& object : ddl.catalog.Linked(needed.oid, link)) {
      for (const Dependency& it : DependenciesOf(*object)) {
        if (it.link != link || it.needs.oid != needed.oid) continue;
        if (needed.column != kNoColumn && it.needs.column != needed.column) continue;
        const int column = it.part == Part::kWhole ? kNoColumn : it.column;
        const DropTarget dependent{object->oid, it.part, column, it.constraint};
        if (dependents.empty() || dependents.back() != dependent) dependents.push_back(dependent);
      }
    }
  }
  return dependents;
}

Status DropWithDependents(Ddl& ddl, std::span<const DropTarget> targets, DropBehavior behavior) {
  return Dropper(ddl).Run(targets, behavior);
}

Status DropObjects(Ddl& ddl, const ast::Drop& statement) {
  if (statement.concurrently) {
    RETURN_IF_ERROR(ddl.host->RequireOwnTransaction("DROP INDEX CONCURRENTLY"));
    if (statement.names.size() > 1 || statement.cascade) {
      return NotSupported("DROP INDEX CONCURRENTLY with several indexes or with CASCADE");
    }
  }
  std::vector<DropTarget> targets;
  for (const ast::QualifiedName& name : statement.names) {
    ASSIGN_OR_RETURN(const Ref<CatalogObject> object, LockToDrop(ddl, statement, name));
    if (!object) continue;
    if (statement.concurrently && !object->temporary && DependentsOf(ddl, {object->oid}).empty()) {
      return DropIndexConcurrently(ddl, *object->As<Index>());
    }
    targets.push_back({object->oid});
  }
  return DropWithDependents(ddl, targets, CascadeIf(statement.cascade));
}

}  // namespace tenon
