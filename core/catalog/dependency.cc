#include "core/catalog/dependency.h"

#include <algorithm>

#include "core/catalog/relation.h"
#include "core/catalog/statistics.h"
#include "core/catalog/user_type.h"

namespace tenon {
namespace {

using Part = Dependency::Part;

class Collector {
 public:
  explicit Collector(Oid self) : self_(self) {}

  // What follows is needed by this part.
  void For(Part part, int column = kNoColumn, Oid constraint = kNoOid) {
    next_.part = part;
    next_.column = column;
    next_.constraint = constraint;
  }

  void Add(ObjectRef needs, Link link) {
    if (needs.oid == kNoOid) return;
    if (link == Link::kUses && (needs.oid < kFirstUserOid || needs.oid == self_)) return;
    next_.needs = needs;
    next_.link = link;
    found_.push_back(next_);
  }

  void Add(const std::vector<ObjectRef>& uses) {
    for (const ObjectRef& use : uses) Add(use, Link::kUses);
  }

  void Add(const KeyPart& part) {
    Add(part.expression.uses);
    Add({part.type.oid}, Link::kUses);
  }

  void Add(const std::vector<Constraint>& constraints) {
    for (const Constraint& constraint : constraints) {
      For(Part::kConstraint, kNoColumn, constraint.oid);
      Add(constraint.check.uses);
      if (constraint.kind != ConstraintKind::kForeignKey || constraint.parent != kNoOid) continue;
      for (const int column : constraint.references.columns) {
        Add({constraint.references.table, column}, Link::kReferences);
      }
      Add({constraint.references.index}, Link::kUses);
    }
  }

  void AddColumns(const Relation& relation) {
    for (const int position : relation.LiveColumns()) {
      const Column& column = relation.columns[position];
      For(relation.kind == ObjectKind::kView ? Part::kWhole : Part::kColumn, position);
      Add({column.type.oid}, Link::kUses);
      // An identity column owns its sequence; it does not use it.
      if (column.identity != Identity::kNone) continue;
      For(column.generated == Generated::kNone ? Part::kDefault : Part::kColumn, position);
      Add(column.default_value.uses);
    }
  }

  std::vector<Dependency> Take() { return std::move(found_); }

 private:
  Oid self_;
  Dependency next_;
  std::vector<Dependency> found_;
};

}  // namespace

std::vector<Dependency> DependenciesOf(const CatalogObject& object) {
  Collector needs(object.oid);
  needs.Add({object.schema}, Link::kInSchema);
  needs.Add({object.owner}, Link::kRole);
  for (const Grant& grant : object.grants) needs.Add({grant.grantee}, Link::kRole);
  if (object.kind == ObjectKind::kSchema) needs.Add({object.database}, Link::kInDatabase);

  if (const auto* role = object.As<Role>()) {
    for (const RoleMembership& membership : role->member_of) {
      needs.Add({membership.role}, Link::kRole);
    }
  } else if (const auto* table = object.As<Table>()) {
    for (const Oid parent : table->parents) needs.Add({parent}, Link::kChildOf);
    if (table->partition_key) {
      for (const KeyPart& part : table->partition_key->parts) needs.Add(part);
    }
    needs.AddColumns(*table);
    needs.Add(table->constraints);
  } else if (const auto* index = object.As<Index>()) {
    needs.Add({index->table}, Link::kIndexOf);
    needs.Add({index->parent}, Link::kChildOf);
    for (const IndexKey& key : index->keys) needs.Add(key.expression.uses);
    needs.Add(index->predicate.uses);
  } else if (const auto* view = object.As<SqlView>()) {
    needs.Add(view->uses);
    needs.AddColumns(*view);
  } else if (const auto* sequence = object.As<Sequence>()) {
    needs.Add(sequence->owned_by, Link::kOwnedBy);
  } else if (const auto* composite = object.As<CompositeType>()) {
    needs.AddColumns(*composite);
  } else if (const auto* domain = object.As<Domain>()) {
    needs.Add({domain->base.oid}, Link::kUses);
    needs.Add(domain->default_value.uses);
    needs.Add(domain->constraints);
  } else if (const auto* statistics = object.As<Statistics>()) {
    needs.Add({statistics->relation}, Link::kStatisticsOf);
  }
  return needs.Take();
}

Oid TypeDefinedBy(const CatalogObject& object) {
  if (const auto* relation = object.As<Relation>()) return relation->row_type;
  return object.As<Domain>() || object.As<Enum>() ? object.oid : kNoOid;
}

Oid ArrayTypeDefinedBy(const CatalogObject& object) {
  if (const auto* relation = object.As<Relation>()) return relation->array_type;
  if (const auto* domain = object.As<Domain>()) return domain->array_type;
  if (const auto* enumeration = object.As<Enum>()) return enumeration->array_type;
  return kNoOid;
}

std::vector<Oid> AliasesOf(const CatalogObject& object) {
  std::vector<Oid> aliases = {TypeDefinedBy(object), ArrayTypeDefinedBy(object)};
  if (const auto* table = object.As<Table>()) {
    for (const Constraint& constraint : table->constraints) aliases.push_back(constraint.oid);
  } else if (const auto* domain = object.As<Domain>()) {
    for (const Constraint& constraint : domain->constraints) aliases.push_back(constraint.oid);
  } else if (const auto* enumeration = object.As<Enum>()) {
    for (const EnumMember& member : enumeration->members) aliases.push_back(member.oid);
  }
  std::erase_if(aliases, [&](Oid oid) { return oid == kNoOid || oid == object.oid; });
  return aliases;
}

}  // namespace tenon
