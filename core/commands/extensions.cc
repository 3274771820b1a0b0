// CREATE and DROP EXTENSION. A plugin serves all databases, and is never unloaded while running.
#include <set>

#include "core/catalog/plugin_use.h"
#include "core/commands/drop.h"
#include "core/commands/statements.h"

namespace tenon {
namespace {

Status RequireSuperuser(Ddl& ddl) {
  if (IsSuperuser(ddl.catalog, ddl.catalog.role())) return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege,
                  "only a superuser may create or drop an extension");
}

// What must go before an extension does, each with a line that says why.
class Dependents {
 public:
  // `dropped` are the extensions that the statement names.
  Dependents(Ddl& ddl, std::vector<Ref<Extension>> dropped)
      : ddl_(ddl), extensions_(std::move(dropped)) {}

  // Fails for one in another database, which no statement here can drop.
  Status Find() {
    for (size_t i = 0; i < extensions_.size(); ++i) {
      const std::string name = extensions_[i]->name;
      const Ref<PluginRecord> record = FindPluginRecord(ddl_.catalog, name);
      if (record == nullptr) continue;
      // Waits for those who are creating something that calls its functions.
      RETURN_IF_ERROR(ddl_.catalog.Lock(record->oid, LockMode::kAccessExclusive).status());
      AddExtensionsThatNeed(name);
      for (const PluginUser& user : UsersOfPlugin(ddl_.catalog, *record)) {
        RETURN_IF_ERROR(Add(user, name));
      }
    }
    return OkStatus();
  }

  const std::vector<DropTarget>& targets() const { return targets_; }
  const std::string& reasons() const { return reasons_; }

 private:
  void AddExtensionsThatNeed(const std::string& name) {
    for (const Ref<PluginRecord>& other : ddl_.catalog.List<PluginRecord>()) {
      const Ref<Extension> extension = ddl_.catalog.FindExtension(other->name);
      if (!extension || !Contains(other->needs, name) || Contains(extensions_, extension)) continue;
      extensions_.push_back(extension);
      Note({extension->oid}, name);
    }
  }

  Status Add(const PluginUser& user, const std::string& extension) {
    const Dependency& it = user.dependency;
    const DropTarget target{user.object->oid, it.part, it.column, it.constraint};
    if (user.object->database == ddl_.catalog.database()) {
      Note(target, extension);
      return OkStatus();
    }
    return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop extension ", extension,
                    " because objects in another database depend on it")
        .Detail(DescribeTarget(ddl_, target), " in database ",
                ddl_.Get<SqlDatabase>(user.object->database)->name, " depends on extension ",
                extension);
  }

  void Note(const DropTarget& target, const std::string& extension) {
    if (!seen_.insert(target).second) return;
    targets_.push_back(target);
    if (targets_.size() > kMaxListedDependents) return;
    Append(reasons_, reasons_.empty() ? "" : "\n", DescribeTarget(ddl_, target),
           " depends on extension ", extension);
  }

  Ddl& ddl_;
  std::vector<Ref<Extension>> extensions_;
  std::set<DropTarget> seen_;
  std::vector<DropTarget> targets_;
  std::string reasons_;
};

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
  StatusOr<std::string> version = ddl.host->LoadPlugin(statement.name);
  if (HasSqlState(version.status(), sqlstate::kUndefinedFile)) {
    return SqlError(sqlstate::kFeatureNotSupported, "extension ", Quoted(statement.name),
                    " is not available: ", ReportOf(version.status()).message);
  }
  ASSIGN_OR_RETURN(extension.version, std::move(version));
  if (!statement.version.empty() && statement.version != extension.version) {
    return SqlError(sqlstate::kInvalidParameterValue, "extension ", Quoted(statement.name),
                    " is at version ", Quoted(extension.version));
  }
  return ddl.catalog.Put(std::move(extension));
}

Status DropExtensions(Ddl& ddl, const ast::Drop& statement) {
  RETURN_IF_ERROR(RequireSuperuser(ddl));
  std::vector<Ref<Extension>> extensions;
  for (const ast::QualifiedName& name : statement.names) {
    if (Ref<Extension> extension = ddl.catalog.FindExtension(name.name)) {
      extensions.push_back(std::move(extension));
      continue;
    }
    RETURN_IF_ERROR(ddl.FailUnless(
        statement.if_exists,
        SqlError(sqlstate::kUndefinedObject, "extension ", Quoted(name.name), " does not exist")));
  }
  Dependents dependents(ddl, extensions);
  RETURN_IF_ERROR(dependents.Find());
  std::vector<DropTarget> targets = dependents.targets();
  if (!targets.empty() && !statement.cascade) {
    const bool is_one = extensions.size() == 1;
    return SqlError(sqlstate::kDependentObjectsStillExist, "cannot drop ",
                    is_one ? "extension " + extensions[0]->name : "the extensions",
                    " because other objects depend on ", is_one ? "it" : "them")
        .Detail(dependents.reasons())
        .Hint("Use DROP ... CASCADE to drop the dependent objects too.");
  }
  if (!targets.empty()) {
    ddl.session.Notify(
        MessageLevel::kNotice,
        SqlError(sqlstate::kSuccessfulCompletion, "drop cascades to ", targets.size(),
                 targets.size() == 1 ? " other object" : " other objects")
            .Detail(dependents.reasons()));
  }
  for (const Ref<Extension>& extension : extensions) targets.push_back({extension->oid});
  return DropWithDependents(ddl, targets, CascadeIf(statement.cascade));
}

}  // namespace tenon
