// GRANT and REVOKE on databases, schemas, tables, views and sequences.
#include "core/commands/statements.h"

namespace tenon {
namespace {

StatusOr<Privileges> ReadPrivileges(const ast::Grant& statement, const CatalogObject& object) {
  Privileges privileges = 0;
  for (const ast::Grant::Privilege& written : statement.privileges) {
    if (!written.columns.empty()) return NotSupported("a privilege on columns");
    const Privileges named =
        written.name == "all" ? AllPrivileges(object.kind) : PrivilegeNamed(written.name);
    if (named == 0 && written.name != "all") {
      return SqlError(sqlstate::kSyntaxError, "unrecognized privilege type ", Quoted(written.name));
    }
    if ((named & ~AllPrivileges(object.kind)) != 0) {
      return SqlError(sqlstate::kInvalidGrantOperation, "invalid privilege type ", written.name,
                      " for ", KindName(object.kind));
    }
    privileges |= named;
  }
  return privileges;
}

Status ListObjects(Ddl& ddl, const ast::Grant& statement, const ast::QualifiedName& name,
                   std::vector<Oid>& objects) {
  const std::optional<ObjectKind> kind = KindOf(statement.object);
  if (statement.all_in_schema) {
    ASSIGN_OR_RETURN(const Ref<Schema> schema, ddl.catalog.ResolveSchema(name.name));
    for (const Ref<CatalogObject>& member : ddl.catalog.Linked(schema->oid, Link::kInSchema)) {
      if (member->kind == kind || (kind == ObjectKind::kTable && member->As<SqlView>()))
        objects.push_back(member->oid);
    }
    return OkStatus();
  }
  Ref<CatalogObject> object;
  if (kind == ObjectKind::kDatabase) {
    object = ddl.catalog.FindDatabase(name.name);
    if (!object)
      return SqlError(sqlstate::kInvalidCatalogName, "database ", Quoted(name.name),
                      " does not exist");
  } else if (kind == ObjectKind::kSchema) {
    object = ddl.catalog.FindSchema(name.name);
    if (!object)
      return SqlError(sqlstate::kInvalidSchemaName, "schema ", Quoted(name.name),
                      " does not exist");
    if (object->database == kNoOid)
      return NotSupported("changing the privileges on a system schema");
  } else if (kind == ObjectKind::kTable || kind == ObjectKind::kSequence) {
    ASSIGN_OR_RETURN(object, LookUpRelation(ddl, name));
    if (kind == ObjectKind::kSequence || AllPrivileges(object->kind) == 0)
      RETURN_IF_ERROR(RequireKind(*object, *kind));
  } else {
    return NotSupported("a privilege on this kind of object");
  }
  objects.push_back(object->oid);
  return OkStatus();
}

// The role in whose name the current role grants: the owner, or a holder of the grant option.
Oid ChooseGrantor(Ddl& ddl, const CatalogObject& object, Privileges wanted) {
  const Oid role = ddl.catalog.role();
  if (HasPrivilegesOf(ddl.catalog, role, object.owner)) return object.owner;
  for (const Grant& grant : object.grants) {
    if ((grant.grantable & wanted) != 0 && HasPrivilegesOf(ddl.catalog, role, grant.grantee))
      return grant.grantee;
  }
  return role;
}

// Takes away what was granted by those who no longer hold the grant option, through any chain that
// starts at the owner. Returns whether there was any.
bool RevokeUnfounded(CatalogObject& object) {
  std::vector<Privileges> founded(object.grants.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = 0; i < founded.size(); ++i) {
      const Grant& grant = object.grants[i];
      Privileges options = grant.grantor == object.owner ? grant.privileges : 0;
      for (size_t j = 0; j < founded.size(); ++j) {
        if (object.grants[j].grantee == grant.grantor)
          options |= founded[j] & object.grants[j].grantable;
      }
      grew = grew || (options & grant.privileges) != founded[i];
      founded[i] = options & grant.privileges;
    }
  }
  bool revoked = false;
  for (size_t i = 0; i < founded.size(); ++i) {
    revoked = revoked || object.grants[i].privileges != founded[i];
    object.grants[i].privileges &= founded[i];
    object.grants[i].grantable &= founded[i];
  }
  std::erase_if(object.grants, [](const Grant& grant) { return grant.privileges == 0; });
  return revoked;
}

void Change(const ast::Grant& statement, const Grant& change, std::vector<Grant>& grants) {
  bool found = false;
  for (Grant& grant : grants) {
    if (grant.grantee != change.grantee || grant.grantor != change.grantor) continue;
    found = true;
    if (!statement.revoke) {
      grant.privileges |= change.privileges;
      grant.grantable |= change.grantable;
    } else {
      if (!statement.grant_option) grant.privileges &= ~change.privileges;
      grant.grantable &= ~change.privileges;
    }
  }
  if (!found && !statement.revoke) grants.push_back(change);
}

Status ApplyTo(Ddl& ddl, const ast::Grant& statement, const std::vector<Oid>& grantees, Oid oid) {
  const Ref<CatalogObject> found = ddl.catalog.FindObject(oid);
  if (!found) return OkStatus();
  ASSIGN_OR_RETURN(const Privileges wanted, ReadPrivileges(statement, *found));
  const Privileges grantable = PrivilegesOn(ddl.catalog, ddl.catalog.role(), *found, true);
  if (grantable == 0 && PrivilegesOn(ddl.catalog, ddl.catalog.role(), *found) == 0)
    return ddl.CheckMay(wanted, *found);
  if ((wanted & ~grantable) != 0) {
    ddl.session.Notify(MessageLevel::kWarning,
                       SqlError(sqlstate::kWarning, (wanted & grantable) != 0 ? "not all" : "no",
                                " privileges were ", statement.revoke ? "revoked" : "granted",
                                " for ", Quoted(found->name)));
  }
  if ((wanted & grantable) == 0) return OkStatus();
  ASSIGN_OR_RETURN(const Ref<CatalogObject> locked,
                   ddl.catalog.Lock(oid, LockMode::kShareUpdateExclusive));
  if (!locked) return OkStatus();
  const std::shared_ptr<CatalogObject> object = CopyObject(*locked);
  object->grants = EffectiveGrants(*object);
  object->has_grants = true;
  const Oid grantor = ChooseGrantor(ddl, *object, wanted);
  const Privileges changed = wanted & grantable;
  for (const Oid grantee : grantees) {
    Change(statement, {grantee, grantor, changed, statement.grant_option ? changed : 0},
           object->grants);
  }
  if (RevokeUnfounded(*object) && statement.revoke && !statement.cascade) {
    return SqlError(sqlstate::kDependentObjectsStillExist, "dependent privileges exist")
        .Hint("Use CASCADE to revoke them too.");
  }
  return ddl.catalog.PutObject(object);
}

}  // namespace

Status GrantPrivileges(Ddl& ddl, const ast::Grant& statement) {
  if (statement.grantor) {
    ASSIGN_OR_RETURN(const Oid grantor, ResolveRole(ddl, *statement.grantor));
    if (grantor != ddl.catalog.role()) return NotSupported("a grantor other than the current user");
  }
  std::vector<Oid> grantees;
  for (const ast::RoleName& name : statement.grantees) {
    ASSIGN_OR_RETURN(grantees.emplace_back(), ResolveRole(ddl, name, true));
  }
  if (statement.grant_option && !statement.revoke && Contains(grantees, kPublicRole)) {
    return SqlError(sqlstate::kInvalidGrantOperation, "grant options can only be granted to roles");
  }
  std::vector<Oid> objects;
  for (const ast::QualifiedName& name : statement.names)
    RETURN_IF_ERROR(ListObjects(ddl, statement, name, objects));
  for (const Oid object : objects) RETURN_IF_ERROR(ApplyTo(ddl, statement, grantees, object));
  return OkStatus();
}

}  // namespace tenon
