// CREATE and DROP EXTENSION. A plugin serves all databases, and is never unloaded while running.
#include "core/catalog/registry.h"
#include "core/commands/drop.h"
#include "core/commands/statements.h"

namespace tenon {
namespace {

Status RequireSuperuser(Ddl& ddl) {
  if (IsSuperuser(ddl.catalog, ddl.catalog.role())) return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege,
                  "only a superuser may create or drop an extension");
}

// What has a type of the plugin.
std::vector<DropTarget> UsersOfTypes(Ddl& ddl, std::string_view plugin) {
  std::vector<DropTarget> users;
  for (const Ref<Type>& type : ddl.session.registry().types()) {
    if (type->behavior == nullptr || type->behavior->plugin != plugin) continue;
    for (const Oid oid : {type->oid, type->array_type}) {
      const std::vector<DropTarget> found = DependentsOf(ddl, {oid});
      users.insert(users.end(), found.begin(), found.end());
    }
  }
  return users;
}

}  // namespace

Status CreateExtension(Ddl& ddl, const ast::CreateExtension& statement) {
  RETURN_IF_ERROR(RequireSuperuser(ddl));
  if (ddl.catalog.FindExtension(statement.name)) {
    return ddl.FailUnless(statement.if_not_exists,
                          SqlError(sqlstate::kDuplicateObject, "extension ", Quoted(statement.name),
                                   " already exists"));
  }
  // A plugin's names are in pg_catalog, where every search path finds them.
  if (!statement.schema.empty())
    RETURN_IF_ERROR(ddl.catalog.ResolveSchema(statement.schema).status());
  Extension extension;
  extension.oid = ddl.catalog.NewOid();
  extension.name = statement.name;
  extension.owner = ddl.catalog.role();
  ASSIGN_OR_RETURN(extension.version, ddl.host->LoadPlugin(statement.name));
  if (!statement.version.empty() && statement.version != extension.version) {
    return SqlError(sqlstate::kInvalidParameterValue, "extension ", Quoted(statement.name),
                    " is at version ", Quoted(extension.version));
  }
  return ddl.catalog.Put(std::move(extension));
}

Status DropExtensions(Ddl& ddl, const ast::Drop& statement) {
  RETURN_IF_ERROR(RequireSuperuser(ddl));
  for (const ast::QualifiedName& name : statement.names) {
    const Ref<Extension> extension = ddl.catalog.FindExtension(name.name);
    if (!extension) {
      RETURN_IF_ERROR(
          ddl.FailUnless(statement.if_exists, SqlError(sqlstate::kUndefinedObject, "extension ",
                                                       Quoted(name.name), " does not exist")));
      continue;
    }
    std::vector<DropTarget> targets = UsersOfTypes(ddl, name.name);
    for (const DropTarget& target : targets) {
      const Ref<CatalogObject> user = ddl.Get<CatalogObject>(target.oid);
      if (statement.cascade && user->database == ddl.catalog.database()) continue;
      return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop extension ", name.name,
                      " because other objects depend on it")
          .Detail(KindName(user->kind), " ", user->name, " in database ",
                  ddl.Get<SqlDatabase>(user->database)->name, " uses one of its types");
    }
    targets.push_back({extension->oid});
    RETURN_IF_ERROR(DropWithDependents(ddl, targets, CascadeIf(statement.cascade)));
  }
  return OkStatus();
}

}  // namespace tenon
