#include "core/commands/ddl_context.h"

#include "absl/container/flat_hash_map.h"
#include "core/catalog/registry.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

std::string Spelled(const ast::QualifiedName& name) {
  return Quoted(name.schema.empty() ? name.name : Cat(name.schema, '.', name.name));
}

Status CheckDatabase(Ddl& ddl, const ast::QualifiedName& name) {
  if (name.database.empty() ||
      name.database == ddl.Get<SqlDatabase>(ddl.catalog.database())->name) {
    return OkStatus();
  }
  return NotSupported("a reference to another database").At(name.offset);
}

Status NoSuchRelation(const ast::QualifiedName& name) {
  return SqlError(sqlstate::kUndefinedTable, "relation ", Spelled(name), " does not exist");
}

StatusOr<Oid> CreationSchema(Ddl& ddl, const ast::QualifiedName& name, bool temporary) {
  CatalogView& catalog = ddl.catalog;
  if (name.schema == "pg_temp" || (temporary && name.schema.empty())) {
    return catalog.EnsureTempSchema();
  }
  if (!name.schema.empty()) {
    if (const Ref<Schema> schema = catalog.FindSchema(name.schema)) return schema->oid;
    return SqlError(sqlstate::kInvalidSchemaName, "schema ", Quoted(name.schema), " does not exist")
        .At(name.offset);
  }
  const std::vector<Oid> path = catalog.SearchPath(false);
  const auto names = SplitNames(ddl.session.settings().search_path);
  for (const std::string& listed : names.value_or(std::vector<std::string>())) {
    if (listed == "pg_temp") return catalog.EnsureTempSchema();
    if (!path.empty() && (listed == catalog.SchemaName(path.front()) || listed == "$user")) {
      const Ref<Role> role = catalog.Find<Role>(catalog.role());
      if (listed != "$user" || (role && role->name == catalog.SchemaName(path.front()))) break;
    }
  }
  if (!path.empty()) return path.front();
  return SqlError(sqlstate::kInvalidSchemaName, "no schema has been selected to create in")
      .At(name.offset);
}

// Both names give way evenly, the longer first.
std::string MakeName(std::string_view first, std::string_view second, std::string_view label) {
  const size_t room = kMaxNameBytes - label.size() - (second.empty() ? 1 : 2);
  size_t first_size = first.size();
  size_t second_size = std::min(second.size(), kMaxNameBytes);
  while (first_size + second_size > room) --(first_size > second_size ? first_size : second_size);
  return Cat(ClipName(first, first_size), second.empty() ? "" : "_", ClipName(second, second_size),
             '_', label);
}

template <typename IsTaken>
std::string ChooseName(std::string_view first, std::string_view second, std::string_view label,
                       IsTaken is_taken) {
  std::string name = MakeName(first, second, label);
  for (int number = 1; is_taken(name); ++number) name = MakeName(first, second, Cat(label, number));
  return name;
}

template <typename... T>
std::shared_ptr<CatalogObject> CopyAmong(const CatalogObject& object) {
  std::shared_ptr<CatalogObject> copy;
  ((object.As<T>() ? void(copy = std::make_shared<T>(*object.As<T>())) : void()), ...);
  return copy;
}

}  // namespace

Status Ddl::FailUnless(bool skip, const Status& error) const {
  if (!skip) return error;
  const Report report = ReportOf(error);
  const bool is_duplicate = report.message.find("already exists") != std::string::npos;
  session.Notify(MessageLevel::kNotice,
                 SqlError(is_duplicate ? report.sqlstate.c_str() : sqlstate::kSuccessfulCompletion,
                          report.message, ", skipping"));
  return OkStatus();
}

std::shared_ptr<CatalogObject> CopyObject(const CatalogObject& object) {
  return CopyAmong<SqlDatabase, Role, Schema, Table, Index, SqlView, Sequence, CompositeType,
                   Domain, Enum, Statistics, Extension>(object);
}

Status Ddl::EditAny(Oid oid, const std::function<void(CatalogObject&)>& edit) const {
  std::shared_ptr<CatalogObject> object = CopyObject(*Get<CatalogObject>(oid));
  edit(*object);
  return catalog.PutObject(std::move(object));
}

Status Place(Ddl& ddl, CatalogObject& object, const ast::QualifiedName& name,
             ast::Persistence persistence) {
  RETURN_IF_ERROR(CheckDatabase(ddl, name));
  const bool temporary = persistence == ast::Persistence::kTemporary;
  ASSIGN_OR_RETURN(const Oid oid, CreationSchema(ddl, name, temporary));
  const Ref<Schema> schema = ddl.Get<Schema>(oid);
  if (schema->database == kNoOid) {
    return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to create ",
                    Quoted(Cat(schema->name, '.', name.name)))
        .Detail("The system schemas cannot be changed.");
  }
  const auto invalid = [&](std::string_view message) {
    return SqlError(sqlstate::kInvalidTableDefinition, message).At(name.offset);
  };
  if (schema->temporary && oid != ddl.catalog.temp_schema()) {
    return invalid("cannot create relations in temporary schemas of other sessions");
  }
  if (temporary && !schema->temporary) {
    return invalid("cannot create temporary relation in non-temporary schema");
  }
  if (schema->temporary && persistence == ast::Persistence::kUnlogged) {
    return invalid("only temporary relations may be created in temporary schemas");
  }
  RETURN_IF_ERROR(ddl.CheckMay(kCreatePrivilege, *schema));
  object.oid = ddl.catalog.NewOid();
  object.database = schema->database;
  object.schema = oid;
  object.name = name.name;
  object.owner = ddl.catalog.role();
  object.temporary = schema->temporary;
  return OkStatus();
}

void PlaceBeside(Ddl& ddl, CatalogObject& object, const CatalogObject& holder, std::string name) {
  object.oid = ddl.catalog.NewOid();
  object.database = holder.database;
  object.schema = holder.schema;
  object.name = std::move(name);
  object.owner = holder.owner;
  object.temporary = holder.temporary;
}

void AddRowType(Ddl& ddl, Relation& relation) {
  relation.array_type = ddl.catalog.NewOid();
  relation.row_type = ddl.catalog.NewOid();
}

StatusOr<bool> AlreadyExists(Ddl& ddl, const CatalogObject& object, bool if_not_exists) {
  if (!ddl.catalog.FindRelation(object.schema, object.name)) return false;
  RETURN_IF_ERROR(ddl.FailUnless(if_not_exists, SqlError(sqlstate::kDuplicateTable, "relation ",
                                                         Quoted(object.name), " already exists")));
  return true;
}

StatusOr<Ref<Relation>> LookUpRelation(Ddl& ddl, const ast::QualifiedName& name) {
  RETURN_IF_ERROR(CheckDatabase(ddl, name));
  ASSIGN_OR_RETURN(Ref<Relation> relation, ddl.catalog.LookUpRelation(name.schema, name.name));
  if (relation) return relation;
  if (ddl.session.registry().FindVirtualTable(name.schema.empty() ? "pg_catalog" : name.schema,
                                              name.name)) {
    return SqlError(sqlstate::kInsufficientPrivilege, "permission denied: ", Quoted(name.name),
                    " is a system catalog");
  }
  return NoSuchRelation(name);
}

StatusOr<Ref<Relation>> LockOwnedRelation(Ddl& ddl, const ast::QualifiedName& name, LockMode mode,
                                          bool if_exists) {
  // The check comes first too, so that nobody can block a table that is not theirs.
  StatusOr<Ref<Relation>> relation = LookUpRelation(ddl, name);
  if (relation.ok()) {
    RETURN_IF_ERROR(ddl.CheckOwns(**relation));
    // An index is read under its table's lock.
    if (const auto* index = (*relation)->As<Index>()) {
      RETURN_IF_ERROR(ddl.catalog.Lock(index->table, mode).status());
    }
    relation = ddl.catalog.LockRelation(name.schema, name.name, mode);
    if (relation.ok() && !*relation) relation = NoSuchRelation(name);
  }
  if (relation.ok()) {
    RETURN_IF_ERROR(ddl.CheckOwns(**relation));
    return relation;
  }
  const bool is_missing = HasSqlState(relation.status(), sqlstate::kUndefinedTable) ||
                          HasSqlState(relation.status(), sqlstate::kInvalidSchemaName);
  RETURN_IF_ERROR(ddl.FailUnless(if_exists && is_missing, relation.status()));
  return nullptr;
}

StatusOr<Ref<Table>> LockOwnedTable(Ddl& ddl, const ast::QualifiedName& name, LockMode mode) {
  ASSIGN_OR_RETURN(const Ref<Relation> relation, LockOwnedRelation(ddl, name, mode));
  RETURN_IF_ERROR(RequireKind(*relation, ObjectKind::kTable));
  return RefAs<Table>(relation);
}

StatusOr<Ref<Table>> LockTableFor(Ddl& ddl, const ast::QualifiedName& name, LockMode mode,
                                  Privileges needed) {
  ASSIGN_OR_RETURN(Ref<Relation> relation, LookUpRelation(ddl, name));
  RETURN_IF_ERROR(ddl.CheckMay(needed, *relation));
  ASSIGN_OR_RETURN(relation, ddl.catalog.LockRelation(name.schema, name.name, mode));
  if (!relation) return NoSuchRelation(name);
  RETURN_IF_ERROR(RequireKind(*relation, ObjectKind::kTable));
  RETURN_IF_ERROR(ddl.CheckMay(needed, *relation));
  return RefAs<Table>(relation);
}

StatusOr<Ref<CatalogObject>> LockOwnedType(Ddl& ddl, const ast::QualifiedName& name) {
  RETURN_IF_ERROR(CheckDatabase(ddl, name));
  for (;;) {
    ASSIGN_OR_RETURN(const Ref<Type> type, ddl.catalog.LookUpType(name.schema, name.name));
    if (!type)
      return SqlError(sqlstate::kUndefinedObject, "type ", Spelled(name), " does not exist");
    Ref<CatalogObject> object = ddl.catalog.FindObject(type->oid);
    if (!object) {
      return SqlError(sqlstate::kInsufficientPrivilege, "type ", Spelled(name),
                      " belongs to a plugin, and cannot be changed");
    }
    RETURN_IF_ERROR(ddl.CheckOwns(*object));
    if (type->kind == TypeKind::kArray || object->As<Table>() || object->As<SqlView>()) {
      return SqlError(sqlstate::kWrongObjectType, "type ", Spelled(name), " belongs to ",
                      KindName(object->kind), " ", object->name);
    }
    ASSIGN_OR_RETURN(object, ddl.catalog.Lock(object->oid, LockMode::kAccessExclusive));
    if (object && object->name == name.name) return object;
  }
}

StatusOr<std::vector<Oid>> LockChildren(Ddl& ddl, Oid table, LockMode mode) {
  std::vector<Oid> children;
  for (const Ref<Table>& listed : ddl.catalog.ChildrenOf(table)) {
    ASSIGN_OR_RETURN(const Ref<CatalogObject> child, ddl.catalog.Lock(listed->oid, mode));
    if (!child || !Contains(child->As<Table>()->parents, table)) continue;
    if (child->temporary && child->schema != ddl.catalog.temp_schema()) {
      return SqlError(sqlstate::kFeatureNotSupported,
                      "cannot change temporary tables of other sessions");
    }
    children.push_back(child->oid);
  }
  return children;
}

StatusOr<std::vector<Oid>> LockFamily(Ddl& ddl, Oid table, LockMode mode) {
  struct Member {
    std::vector<Oid> children;
    int unlisted_parents = 0;
  };
  absl::flat_hash_map<Oid, Member> members;
  std::vector<Oid> family = {table};
  for (size_t i = 0; i < family.size(); ++i) {
    ASSIGN_OR_RETURN(std::vector<Oid> children, LockChildren(ddl, family[i], mode));
    for (const Oid child : children) {
      if (members[child].unlisted_parents++ == 0) family.push_back(child);
    }
    members[family[i]].children = std::move(children);
  }
  family = {table};
  for (size_t i = 0; i < family.size(); ++i) {
    for (const Oid child : members.at(family[i]).children) {
      if (--members.at(child).unlisted_parents == 0) family.push_back(child);
    }
  }
  return family;
}

StatusOr<Oid> ResolveRole(Ddl& ddl, const ast::RoleName& name, bool allow_public) {
  using Form = ast::RoleName::Form;
  if (name.form == Form::kCurrentUser || name.form == Form::kSessionUser) {
    const Oid own = name.form == Form::kCurrentUser ? ddl.catalog.role() : ddl.session.login_role;
    if (ddl.catalog.Find<Role>(own)) return own;
    return SqlError(sqlstate::kUndefinedObject, "the session's role no longer exists");
  }
  if (name.form == Form::kPublic && allow_public) return kPublicRole;
  const std::string spelled = name.form == Form::kPublic ? "public" : name.name;
  if (const Ref<Role> role = ddl.catalog.FindRole(spelled)) return role->oid;
  return SqlError(sqlstate::kUndefinedObject, "role ", Quoted(spelled), " does not exist");
}

Status RequireKind(const CatalogObject& object, ObjectKind kind) {
  if (object.kind == kind) return OkStatus();
  std::string wanted = Cat(kind == ObjectKind::kIndex ? "an " : "a ", KindName(kind));
  if (kind == ObjectKind::kDomain) wanted = "a domain";
  if (kind == ObjectKind::kEnum) wanted = "an enum";
  if (kind == ObjectKind::kCompositeType) wanted = "a composite type";
  return SqlError(sqlstate::kWrongObjectType, Quoted(object.name), " is not ", wanted);
}

std::optional<ObjectKind> KindOf(ast::ObjectKind kind) {
  switch (kind) {
    case ast::ObjectKind::kTable:
      return ObjectKind::kTable;
    case ast::ObjectKind::kView:
      return ObjectKind::kView;
    case ast::ObjectKind::kIndex:
      return ObjectKind::kIndex;
    case ast::ObjectKind::kSequence:
      return ObjectKind::kSequence;
    case ast::ObjectKind::kSchema:
      return ObjectKind::kSchema;
    case ast::ObjectKind::kDatabase:
      return ObjectKind::kDatabase;
    case ast::ObjectKind::kDomain:
      return ObjectKind::kDomain;
    case ast::ObjectKind::kExtension:
      return ObjectKind::kExtension;
    case ast::ObjectKind::kRole:
      return ObjectKind::kRole;
    case ast::ObjectKind::kType:
      break;
  }
  return std::nullopt;
}

bool IsSystemColumn(std::string_view name) {
  constexpr std::string_view kNames[] = {"tableoid", "ctid", "xmin", "xmax", "cmin", "cmax"};
  return Contains(std::span(kNames), name);
}

StatusOr<int> RequireColumn(const Relation& relation, std::string_view name) {
  const int position = relation.FindColumn(name);
  if (position != kNoColumn) return position;
  if (IsSystemColumn(name))
    return NotSupported(Cat("this use of the system column ", Quoted(name)));
  return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(name), " of relation ",
                  Quoted(relation.name), " does not exist");
}

std::vector<int> MapColumns(const std::vector<int>& columns, const Relation& from,
                            const Relation& to) {
  std::vector<int> mapped;
  mapped.reserve(columns.size());
  for (const int column : columns) mapped.push_back(to.FindColumn(from.columns[column].name));
  return mapped;
}

std::string ChooseRelationName(Ddl& ddl, Oid schema, std::string_view first,
                               std::string_view second, std::string_view label,
                               bool for_constraint) {
  return ChooseName(first, second, label, [&](const std::string& name) {
    return ddl.catalog.FindRelation(schema, name) ||
           (for_constraint && ddl.catalog.HasConstraintName(schema, name));
  });
}

std::string ChooseConstraintName(Ddl& ddl, Oid schema, std::string_view first,
                                 std::string_view second, std::string_view label) {
  return ChooseName(first, second, label, [&](const std::string& name) {
    return ddl.catalog.HasConstraintName(schema, name);
  });
}

std::string JoinNames(const std::vector<std::string>& names, std::string_view separator) {
  std::string joined;
  for (const std::string& name : names)
    Append(joined, &name == names.data() ? "" : separator, name);
  return joined;
}

std::string QualifiedSql(Ddl& ddl, const CatalogObject& object) {
  return Cat(QuoteName(ddl.catalog.SchemaName(object.schema)), '.', QuoteName(object.name));
}

}  // namespace tenon
