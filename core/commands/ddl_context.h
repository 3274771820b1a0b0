// What every DDL command works with: finding, placing and naming objects.
#ifndef TENON_CORE_COMMANDS_DDL_CONTEXT_H_
#define TENON_CORE_COMMANDS_DDL_CONTEXT_H_

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/commands/ddl.h"
#include "core/runtime/session_context.h"
#include "core/sql/parse/ast_ddl.h"
#include "core/txn/transaction.h"

namespace tenon {

// Tables in a chain of parents, and domains in a chain of base types. Commands recurse along both.
inline constexpr int kMaxDefinitionDepth = 100;

template <typename Items, typename Item>
bool Contains(const Items& items, const Item& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

// One running command.
struct Ddl {
  Ddl(SessionContext& context, DdlHost* engine)
      : session(context), catalog(context.catalog()), host(engine) {}

  Transaction& transaction() const { return session.transaction(); }

  template <typename... Pieces>
  void Notice(const Pieces&... message) const {
    session.Notify(MessageLevel::kNotice, SqlError(sqlstate::kSuccessfulCompletion, message...));
  }
  // What IF EXISTS and IF NOT EXISTS do: with `skip`, `error` is only a notice.
  Status FailUnless(bool skip, const Status& error) const;

  // The newest version of an object that is locked, so that it is there.
  template <typename T>
  Ref<T> Get(Oid oid) const {
    Ref<T> object = catalog.Find<T>(oid);
    TENON_CHECK(object != nullptr);
    return object;
  }
  // Puts a copy of it that `edit` has changed.
  template <typename T, typename Editor>
  Status Edit(Oid oid, Editor edit) const {
    T object = *Get<T>(oid);
    edit(object);
    return catalog.Put(std::move(object));
  }
  // The same for an object of any kind.
  Status EditAny(Oid oid, const std::function<void(CatalogObject&)>& edit) const;

  Status CheckOwns(const CatalogObject& object) const {
    return CheckOwner(catalog, catalog.role(), object);
  }
  Status CheckMay(Privileges needed, const CatalogObject& object) const {
    return CheckPrivileges(catalog, catalog.role(), object, needed);
  }
  // 55006 if a cursor or a deferred check still needs the table as it is.
  Status CheckUnused(const Table& table, std::string_view command) const {
    return host != nullptr ? host->RequireUnused(table, command) : OkStatus();
  }

  SessionContext& session;
  CatalogView& catalog;
  DdlHost* host;  // Null outside a statement.
};

// A copy of `object` that can be edited.
std::shared_ptr<CatalogObject> CopyObject(const CatalogObject& object);

// Gives a new object its OID, name, owner and schema, in which the role must be allowed to create.
Status Place(Ddl& ddl, CatalogObject& object, const ast::QualifiedName& name,
             ast::Persistence persistence = ast::Persistence::kPermanent);
// The same for an object that belongs to `holder`.
void PlaceBeside(Ddl& ddl, CatalogObject& object, const CatalogObject& holder, std::string name);
void AddRowType(Ddl& ddl, Relation& relation);

// True if a relation has the name of the placed `object` and `if_not_exists` excuses that; 42P07 if
// it does not.
StatusOr<bool> AlreadyExists(Ddl& ddl, const CatalogObject& object, bool if_not_exists);

// 42P01 if there is none, and 42501 for a virtual table, which nothing can change.
StatusOr<Ref<Relation>> LookUpRelation(Ddl& ddl, const ast::QualifiedName& name);
// Locks a relation that the role owns. Null, after a notice, if `if_exists` excuses its absence.
StatusOr<Ref<Relation>> LockOwnedRelation(Ddl& ddl, const ast::QualifiedName& name, LockMode mode,
                                          bool if_exists = false);
StatusOr<Ref<Table>> LockOwnedTable(Ddl& ddl, const ast::QualifiedName& name, LockMode mode);
// Locks a table on which the role holds `needed`.
StatusOr<Ref<Table>> LockTableFor(Ddl& ddl, const ast::QualifiedName& name, LockMode mode,
                                  Privileges needed);
// Locks the domain, enum or composite type of this name, which the role owns.
StatusOr<Ref<CatalogObject>> LockOwnedType(Ddl& ddl, const ast::QualifiedName& name);
// The direct children, locked.
StatusOr<std::vector<Oid>> LockChildren(Ddl& ddl, Oid table, LockMode mode);
// The table and its descendants, locked, with every parent among them before its children.
StatusOr<std::vector<Oid>> LockFamily(Ddl& ddl, Oid table, LockMode mode);

// "PUBLIC" is kPublicRole if `allow_public`. 42704 for an unknown role.
StatusOr<Oid> ResolveRole(Ddl& ddl, const ast::RoleName& name, bool allow_public = false);

// 42809 unless `relation` is of this kind.
Status RequireKind(const CatalogObject& object, ObjectKind kind);
// The kind that a statement names, if it is just one.
std::optional<ObjectKind> KindOf(ast::ObjectKind kind);

bool IsSystemColumn(std::string_view name);
// 42703, or 0A000 for a system column.
StatusOr<int> RequireColumn(const Relation& relation, std::string_view name);
// The position in `to` of each of these columns of `from`.
std::vector<int> MapColumns(const std::vector<int>& columns, const Relation& from,
                            const Relation& to);

// "first_second_label", cut to fit, with a number if the schema has a relation or a constraint of
// that name. `second` may be empty.
std::string ChooseRelationName(Ddl& ddl, Oid schema, std::string_view first,
                               std::string_view second, std::string_view label,
                               bool for_constraint = false);
std::string ChooseConstraintName(Ddl& ddl, Oid schema, std::string_view first,
                                 std::string_view second, std::string_view label);
std::string JoinNames(const std::vector<std::string>& names, std::string_view separator);

// As SQL text, with its schema.
std::string QualifiedSql(Ddl& ddl, const CatalogObject& object);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_DDL_CONTEXT_H_
