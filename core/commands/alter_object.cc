// RENAME, SET SCHEMA, OWNER TO and COMMENT, on objects of any kind.
#include <set>

#include "core/commands/constraints.h"
#include "core/commands/inheritance.h"
#include "core/commands/statements.h"
#include "core/commands/stored_expressions.h"

namespace tenon {
namespace {

constexpr LockMode kLock = LockMode::kAccessExclusive;

// Finds an object that the role may change, and locks it. Null if `if_exists` excuses its absence.
StatusOr<Ref<CatalogObject>> LockNamed(Ddl& ddl, ast::ObjectKind named,
                                       const ast::QualifiedName& name, LockMode mode,
                                       bool if_exists, bool any_relation) {
  const std::optional<ObjectKind> kind = KindOf(named);
  Ref<CatalogObject> object;
  if (!kind || kind == ObjectKind::kDomain) {
    ASSIGN_OR_RETURN(object, LockOwnedType(ddl, name));
  } else if (Relation::Includes(*kind)) {
    ASSIGN_OR_RETURN(object, LockOwnedRelation(ddl, name, mode, if_exists));
    if (!object || (any_relation && kind == ObjectKind::kTable && !object->As<CompositeType>()))
      return object;
  } else {
    const char* sqlstate = kind == ObjectKind::kSchema     ? sqlstate::kInvalidSchemaName
                           : kind == ObjectKind::kDatabase ? sqlstate::kInvalidCatalogName
                                                           : sqlstate::kUndefinedObject;
    if (kind == ObjectKind::kSchema) object = ddl.catalog.FindSchema(name.name);
    if (kind == ObjectKind::kDatabase) object = ddl.catalog.FindDatabase(name.name);
    if (kind == ObjectKind::kRole) object = ddl.catalog.FindRole(name.name);
    if (kind == ObjectKind::kExtension) object = ddl.catalog.FindExtension(name.name);
    if (object && object->As<Schema>() && (object->database == kNoOid || object->temporary)) {
      return SqlError(sqlstate::kInsufficientPrivilege, "schema ", Quoted(name.name),
                      " belongs to the system");
    }
    if (object) {
      RETURN_IF_ERROR(object->As<Role>() ? CheckAdministers(ddl, *object->As<Role>())
                                         : ddl.CheckOwns(*object));
      ASSIGN_OR_RETURN(object, ddl.catalog.Lock(object->oid, LockMode::kShareUpdateExclusive));
    }
    if (!object)
      return SqlError(sqlstate, KindName(*kind), " ", Quoted(name.name), " does not exist");
  }
  if (kind) RETURN_IF_ERROR(RequireKind(*object, *kind));
  return object;
}

// The indexes and sequences that have a table's schema and owner.
std::vector<Oid> WithBelongings(Ddl& ddl, Oid object) {
  std::vector<Oid> objects = {object};
  for (const Link link : {Link::kIndexOf, Link::kOwnedBy}) {
    for (const auto& owned : ddl.catalog.Linked(object, link)) objects.push_back(owned->oid);
  }
  return objects;
}

Status RequireIndependent(const CatalogObject& object) {
  const auto* sequence = object.As<Sequence>();
  if (!object.As<Index>() && (sequence == nullptr || sequence->owned_by.oid == kNoOid))
    return OkStatus();
  return SqlError(sequence != nullptr ? sqlstate::kFeatureNotSupported : sqlstate::kWrongObjectType,
                  KindName(object.kind), " ", Quoted(object.name),
                  " has the schema and the owner of its table");
}

// Runs `change`, which gives `objects` or their columns other names.
Status Renaming(Ddl& ddl, const std::vector<Oid>& objects, const std::function<Status()>& change) {
  std::set<Oid> users;
  for (const Oid oid : objects) {
    const Ref<CatalogObject> object = ddl.catalog.FindObject(oid);
    if (!object) continue;
    ASSIGN_OR_RETURN(const std::vector<Oid> found, LockUsersOf(ddl, *object));
    users.insert(found.begin(), found.end());
  }
  return RenameWithin(ddl, {users.begin(), users.end()}, change);
}

Status RenameIndex(Ddl& ddl, const Index& index, const std::string& name) {
  RETURN_IF_ERROR(ddl.Edit<Index>(index.oid, [&](Index& it) { it.name = name; }));
  if (index.constraint == kNoOid) return OkStatus();
  RETURN_IF_ERROR(CheckConstraintNameIsFree(*ddl.Get<Table>(index.table), name));
  return EditConstraint(ddl, index.table, index.constraint,
                        [&](Constraint& it) { it.name = name; });
}

Status Rename(Ddl& ddl, const CatalogObject& object, const std::string& name) {
  if (object.As<Relation>() && name == object.name)
    return AlreadyExists(ddl, object, false).status();
  if (const auto* index = object.As<Index>()) return RenameIndex(ddl, *index, name);
  if (const auto* database = object.As<SqlDatabase>())
    RETURN_IF_ERROR(LockOutSessions(ddl, *database));
  if (object.As<Role>() &&
      (object.oid == ddl.catalog.role() || object.oid == ddl.session.login_role)) {
    return NotSupported("renaming the current user");
  }
  if ((object.As<Schema>() || object.As<Role>()) && name.starts_with("pg_")) {
    return SqlError(sqlstate::kReservedName, "the name ", Quoted(name), " is reserved");
  }
  if (object.As<Schema>() && ddl.catalog.FindSchema(name)) {
    return SqlError(sqlstate::kDuplicateSchema, "schema ", Quoted(name), " already exists");
  }
  const auto rename = [&] {
    return ddl.EditAny(object.oid, [&](CatalogObject& it) { it.name = name; });
  };
  if (object.database == kNoOid) return rename();
  std::vector<Oid> affected = {object.oid};
  for (const auto& member : ddl.catalog.Linked(object.oid, Link::kInSchema))
    affected.push_back(member->oid);
  return Renaming(ddl, affected, rename);
}

Status RenameColumn(Ddl& ddl, const CatalogObject& object, const ast::AlterObject& statement) {
  const auto* relation = object.As<Relation>();
  if (relation == nullptr || object.As<Sequence>()) {
    return SqlError(sqlstate::kWrongObjectType, "cannot rename columns of ", Quoted(object.name));
  }
  RETURN_IF_ERROR(RequireColumn(*relation, statement.member).status());
  std::vector<Oid> family = {object.oid};
  if (object.As<Table>()) {
    ASSIGN_OR_RETURN(family, LockFamily(ddl, object.oid, kLock));
    if (statement.name.only && family.size() > 1) {
      return SqlError(sqlstate::kInvalidTableDefinition, "inherited column ",
                      Quoted(statement.member), " must be renamed in child tables too");
    }
    RETURN_IF_ERROR(CheckColumnOriginatesIn(ddl, family, statement.member, "rename"));
  }
  return Renaming(ddl, family, [&]() -> Status {
    for (const Oid oid : family) {
      const Ref<Relation> member = ddl.Get<Relation>(oid);
      if (member->FindColumn(statement.new_name) != kNoColumn ||
          (member->As<Table>() && IsSystemColumn(statement.new_name))) {
        return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(statement.new_name),
                        " of relation ", Quoted(member->name), " already exists");
      }
      RETURN_IF_ERROR(ddl.EditAny(oid, [&](CatalogObject& it) {
        static_cast<Relation&>(it).columns[member->FindColumn(statement.member)].name =
            statement.new_name;
      }));
    }
    return OkStatus();
  });
}

std::vector<Constraint>* ConstraintsOf(CatalogObject& holder) {
  if (holder.As<Table>()) return &static_cast<Table&>(holder).constraints;
  return holder.As<Domain>() ? &static_cast<Domain&>(holder).constraints : nullptr;
}

// Edits the constraint of this name of a table or a domain, and refuses a name that is then taken.
Status EditNamedConstraint(Ddl& ddl, Oid oid, std::string_view name,
                           const std::function<void(Constraint&)>& edit) {
  const std::shared_ptr<CatalogObject> holder = CopyObject(*ddl.Get<CatalogObject>(oid));
  std::vector<Constraint> none;
  std::vector<Constraint>& constraints = ConstraintsOf(*holder) ? *ConstraintsOf(*holder) : none;
  for (Constraint& constraint : constraints) {
    if (constraint.name != name) continue;
    edit(constraint);
    const auto is_namesake = [&](const Constraint& it) { return it.name == constraint.name; };
    if (std::count_if(constraints.begin(), constraints.end(), is_namesake) == 1)
      return ddl.catalog.PutObject(holder);
    return SqlError(sqlstate::kDuplicateObject, "constraint ", Quoted(constraint.name), " for ",
                    Quoted(holder->name), " already exists");
  }
  return SqlError(sqlstate::kUndefinedObject, "constraint ", Quoted(name), " for ",
                  KindName(holder->kind), " ", Quoted(holder->name), " does not exist");
}

Status RenameConstraint(Ddl& ddl, const CatalogObject& object, const ast::AlterObject& statement) {
  const auto rename = [&](Constraint& it) { it.name = statement.new_name; };
  const auto* table = object.As<Table>();
  const Constraint* constraint =
      table != nullptr ? table->FindConstraint(statement.member) : nullptr;
  if (constraint != nullptr && constraint->index != kNoOid) {
    return RenameIndex(ddl, *ddl.Get<Index>(constraint->index), statement.new_name);
  }
  if (constraint == nullptr || !IsInheritable(*constraint)) {
    return EditNamedConstraint(ddl, object.oid, statement.member, rename);
  }
  ASSIGN_OR_RETURN(const std::vector<Oid> family, LockFamily(ddl, object.oid, kLock));
  const std::set<Oid> members(family.begin(), family.end());
  for (const Oid oid : family) {
    const Ref<Table> member = ddl.Get<Table>(oid);
    const Constraint* copy = FindCounterpart(*constraint, *table, *member);
    const auto parents_within = std::count_if(member->parents.begin(), member->parents.end(),
                                              [&](Oid parent) { return members.contains(parent); });
    if (copy == nullptr) continue;
    if (copy->inherit_count > parents_within || (statement.name.only && family.size() > 1)) {
      return SqlError(sqlstate::kInvalidTableDefinition, "inherited constraint ",
                      Quoted(statement.member),
                      " can be renamed only together with all its copies");
    }
    RETURN_IF_ERROR(EditNamedConstraint(ddl, oid, copy->name, rename));
  }
  return OkStatus();
}

Status SetSchema(Ddl& ddl, const CatalogObject& object, const std::string& name) {
  if (object.schema == kNoOid)
    return NotSupported(Cat("SET SCHEMA on this ", KindName(object.kind)));
  RETURN_IF_ERROR(RequireIndependent(object));
  if (name == "pg_temp" || object.temporary)
    return NotSupported("moving into or out of a temporary schema");
  Schema placed;
  RETURN_IF_ERROR(Place(ddl, placed, {.schema = name, .name = object.name}));
  if (placed.temporary) return NotSupported("moving into a temporary schema");
  const std::vector<Oid> moved = WithBelongings(ddl, object.oid);
  return Renaming(ddl, moved, [&] {
    for (const Oid oid : moved) {
      RETURN_IF_ERROR(ddl.EditAny(oid, [&](CatalogObject& it) { it.schema = placed.schema; }));
    }
    return OkStatus();
  });
}

}  // namespace

Status ChangeOwner(Ddl& ddl, Oid oid, Oid owner) {
  const Ref<CatalogObject> object = ddl.Get<CatalogObject>(oid);
  if (object->owner == owner) return OkStatus();
  RETURN_IF_ERROR(RequireIndependent(*object));
  RETURN_IF_ERROR(CheckCanBecome(ddl, owner));
  const Ref<Schema> schema = ddl.catalog.Find<Schema>(object->schema);
  if (schema && !IsSuperuser(ddl.catalog, ddl.catalog.role())) {
    RETURN_IF_ERROR(CheckPrivileges(ddl.catalog, owner, *schema, kCreatePrivilege));
  }
  std::vector<Oid> members = WithBelongings(ddl, oid);
  // The schema `public` goes with its database, unless it was given to somebody else.
  for (const Ref<CatalogObject>& inner : ddl.catalog.Linked(oid, Link::kInDatabase)) {
    if (inner->name == "public" && inner->owner == object->owner) members.push_back(inner->oid);
  }
  for (const Oid member : members) {
    RETURN_IF_ERROR(ddl.EditAny(member, [&](CatalogObject& it) {
      for (Grant& grant : it.grants) {
        if (grant.grantee == it.owner) grant.grantee = owner;
        if (grant.grantor == it.owner) grant.grantor = owner;
      }
      it.owner = owner;
    }));
  }
  return OkStatus();
}

Status AlterObject(Ddl& ddl, const ast::AlterObject& statement) {
  using Form = ast::AlterObject::Form;
  ASSIGN_OR_RETURN(const Ref<CatalogObject> object, LockNamed(ddl, statement.object, statement.name,
                                                              kLock, statement.if_exists, true));
  if (!object) return OkStatus();
  switch (statement.form) {
    case Form::kRename:
      return Rename(ddl, *object, statement.new_name);
    case Form::kRenameColumn:
      RETURN_IF_ERROR(RenameColumn(ddl, *object, statement));
      return CheckViewsSurviveRename(ddl, statement.member);
    case Form::kRenameConstraint:
      return RenameConstraint(ddl, *object, statement);
    case Form::kSetSchema:
      return SetSchema(ddl, *object, statement.new_name);
    case Form::kSetOwner:
      break;
  }
  ASSIGN_OR_RETURN(const Oid owner, ResolveRole(ddl, statement.owner));
  return ChangeOwner(ddl, object->oid, owner);
}

Status SetComment(Ddl& ddl, const ast::Comment& statement) {
  const std::string text = statement.text.value_or("");
  if (!statement.column.empty()) {
    ASSIGN_OR_RETURN(const Ref<Relation> relation,
                     LockOwnedRelation(ddl, statement.name, LockMode::kShareUpdateExclusive));
    if (relation->row_type == kNoOid) return RequireKind(*relation, ObjectKind::kTable);
    ASSIGN_OR_RETURN(const int position, RequireColumn(*relation, statement.column));
    return ddl.EditAny(relation->oid, [&](CatalogObject& it) {
      static_cast<Relation&>(it).columns[position].comment = text;
    });
  }
  ASSIGN_OR_RETURN(const Ref<CatalogObject> object,
                   LockNamed(ddl, statement.object, statement.name, LockMode::kShareUpdateExclusive,
                             false, false));
  if (!statement.constraint.empty()) {
    return EditNamedConstraint(ddl, object->oid, statement.constraint,
                               [&](Constraint& it) { it.comment = text; });
  }
  return ddl.EditAny(object->oid, [&](CatalogObject& it) { it.comment = text; });
}

}  // namespace tenon
