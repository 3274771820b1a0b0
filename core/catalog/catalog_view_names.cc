// A view's search path, and its look-ups by name.
#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/catalog/catalog_state.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/catalog/registry.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

void SkipSpaces(std::string_view& text) {
  while (!text.empty() && absl::ascii_isspace(text.front())) text.remove_prefix(1);
}

std::optional<std::string> TakeName(std::string_view& text, char separator) {
  std::string name;
  if (text.starts_with('"')) {
    for (size_t i = 1; i < text.size(); ++i) {
      if (text[i] == '"' && (++i == text.size() || text[i] != '"')) {
        text.remove_prefix(i);
        return name;
      }
      name.push_back(text[i]);
    }
    return std::nullopt;
  }
  while (!text.empty() && text.front() != separator && !absl::ascii_isspace(text.front())) {
    name.push_back(absl::ascii_tolower(text.front()));
    text.remove_prefix(1);
  }
  return name.empty() ? std::nullopt : std::optional(name);
}

bool Contains(const std::vector<Oid>& path, Oid schema) {
  return std::find(path.begin(), path.end(), schema) != path.end();
}

}  // namespace

std::optional<std::vector<std::string>> SplitNames(std::string_view list, char separator) {
  std::vector<std::string> names;
  SkipSpaces(list);
  if (list.empty()) return names;
  for (;;) {
    const std::optional<std::string> name = TakeName(list, separator);
    if (!name) return std::nullopt;
    names.emplace_back(ClipName(*name, kMaxNameBytes));
    SkipSpaces(list);
    if (list.empty()) return names;
    if (list.front() != separator) return std::nullopt;
    list.remove_prefix(1);
    SkipSpaces(list);
  }
}

void CatalogView::SetIdentity(Oid role, std::string_view search_path) {
  if (role == role_ && search_path == search_path_) return;
  role_ = role;
  search_path_ = search_path;
  absl::MutexLock lock(&mu_);
  path_names_ = SplitNames(search_path).value_or(std::vector<std::string>());
  path_version_ = 0;
}

std::vector<Oid> CatalogView::ResolveSearchPath(const std::vector<std::string>& names) const {
  std::vector<Oid> path;
  const Ref<Role> user = Find<Role>(role_);
  for (const std::string& name : names) {
    const Ref<Schema> schema = FindSchema(name == "$user" && user ? user->name : name);
    if (schema && !Contains(path, schema->oid) &&
        (PrivilegesOn(*this, role_, *schema) & kUsagePrivilege) != 0) {
      path.push_back(schema->oid);
    }
  }
  return path;
}

std::vector<Oid> CatalogView::SearchPath(bool implicit) const {
  const uint64_t current = version();
  std::vector<Oid> path;
  std::optional<std::vector<std::string>> unresolved;
  {
    absl::ReaderMutexLock lock(&mu_);
    // A recorder must see the look-ups that lead to the path.
    if (path_version_ == current && recorders_.empty()) {
      path = path_;
    } else {
      unresolved = path_names_;
    }
  }
  if (unresolved) {
    path = ResolveSearchPath(*unresolved);
    absl::MutexLock lock(&mu_);
    path_ = path;
    path_version_ = current;
  }
  if (!implicit) return path;
  for (const Oid schema : {kPgCatalogSchema, temp_schema()}) {
    if (schema != kNoOid && !Contains(path, schema)) path.insert(path.begin(), schema);
  }
  return path;
}

Ref<SqlDatabase> CatalogView::FindDatabase(std::string_view name) const {
  return RefAs<SqlDatabase>(FindByName(NameKey(NameSet::kDatabase, kNoOid, name)));
}

Ref<Role> CatalogView::FindRole(std::string_view name) const {
  return RefAs<Role>(FindByName(NameKey(NameSet::kRole, kNoOid, name)));
}

Ref<Extension> CatalogView::FindExtension(std::string_view name) const {
  return RefAs<Extension>(FindByName(NameKey(NameSet::kExtension, kNoOid, name)));
}

Ref<Schema> CatalogView::FindSchema(std::string_view name) const {
  if (name == "pg_temp") return Find<Schema>(temp_schema());
  Ref<CatalogObject> schema = FindByName(NameKey(NameSet::kSchema, database_, name));
  return RefAs<Schema>(schema ? schema : FindByName(NameKey(NameSet::kSchema, kNoOid, name)));
}

StatusOr<Ref<Schema>> CatalogView::ResolveSchema(std::string_view name) const {
  Ref<Schema> schema = FindSchema(name);
  if (!schema) {
    return SqlError(sqlstate::kInvalidSchemaName, "schema ", Quoted(name), " does not exist");
  }
  RETURN_IF_ERROR(CheckPrivileges(*this, role_, *schema, kUsagePrivilege));
  return schema;
}

std::string CatalogView::SchemaName(Oid schema) const {
  const Ref<CatalogObject> found = FindObject(schema);
  return found ? found->name : std::string();
}

Ref<Relation> CatalogView::FindRelation(Oid schema, std::string_view name) const {
  return RefAs<Relation>(FindByName(NameKey(NameSet::kRelation, schema, name)));
}

Ref<CatalogObject> CatalogView::FindTypeDefinition(Oid schema, std::string_view name) const {
  return FindByName(NameKey(NameSet::kType, schema, name));
}

StatusOr<Ref<Relation>> CatalogView::LookUpRelation(std::string_view schema,
                                                    std::string_view name) const {
  if (schema == "pg_temp") return FindRelation(temp_schema(), name);
  if (!schema.empty()) {
    ASSIGN_OR_RETURN(const Ref<Schema> found, ResolveSchema(schema));
    return FindRelation(found->oid, name);
  }
  for (const Oid searched : SearchPath()) {
    if (searched == kPgCatalogSchema && registry().FindVirtualTable("pg_catalog", name)) break;
    if (Ref<Relation> relation = FindRelation(searched, name)) return relation;
  }
  return nullptr;
}

StatusOr<Ref<Relation>> CatalogView::LockRelation(std::string_view schema, std::string_view name,
                                                  LockMode mode) {
  Refresh();
  ASSIGN_OR_RETURN(Ref<Relation> relation, LookUpRelation(schema, name));
  while (relation) {
    if (relation->temporary && relation->schema != temp_schema()) {
      return SqlError(sqlstate::kFeatureNotSupported,
                      "cannot access temporary tables of other sessions");
    }
    const LockTag tag = LockTagOf(*relation);
    const bool held = transaction_.Holds(tag, mode);
    RETURN_IF_ERROR(transaction_.Lock(tag, mode));
    const uint64_t looked_up_at = version();
    Refresh();
    if (version() == looked_up_at) break;
    const Oid locked = relation->oid;
    ASSIGN_OR_RETURN(relation, LookUpRelation(schema, name));
    if (relation && relation->oid == locked) break;
    if (!held) transaction_.UnlockEarly(tag, mode);
  }
  return relation;
}

}  // namespace tenon
