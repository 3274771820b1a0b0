#ifndef TENON_CORE_CATALOG_CATALOG_VIEW_H_
#define TENON_CORE_CATALOG_CATALOG_VIEW_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/catalog/dependency.h"
#include "core/catalog/object.h"
#include "core/catalog/partition_map.h"
#include "core/catalog/relation.h"
#include "core/catalog/statistics.h"
#include "core/catalog/type.h"
#include "core/catalog/user_type.h"
#include "core/txn/lock.h"

namespace tenon {

class Catalog;
class CatalogReads;
class CatalogState;
struct CatalogCommit;
class Registry;
class SessionSequences;
class Transaction;

// What a lock on `object` goes by.
LockTag LockTagOf(const CatalogObject& object);

// A foreign key, and the table that has it.
struct ReferencingKey {
  Ref<Table> table;
  const Constraint* constraint = nullptr;  // Points into `table`.
};

// One session's view of the catalog: what was committed at the last Refresh, and the changes of
// its own transaction. As in PostgreSQL it ignores the isolation level.
//
// Const methods may be called by any thread, also while the owner calls the others. They take no
// lock that another session takes. Look-ups cost O(log n), and give null for what is not there.
class CatalogView {
 public:
  // Without a database, for logins and background work, it finds what is outside databases, and
  // anything by OID. Its changes commit and roll back with `transaction`, which outlives it.
  CatalogView(Catalog& catalog, Transaction& transaction, Oid database = kNoOid);
  ~CatalogView();
  CatalogView(const CatalogView&) = delete;
  CatalogView& operator=(const CatalogView&) = delete;

  Catalog& catalog() const { return catalog_; }
  const Registry& registry() const;
  Transaction& transaction() const { return transaction_; }
  Oid database() const { return database_; }

  // --- Staying current ---

  // Takes in what others have committed. One atomic load if that is nothing. Call it at the start
  // of a statement, and after taking locks other than through this class.
  void Refresh() {
    if (committed_version_.load(std::memory_order_acquire) != base_version_) [[unlikely]]
      CatchUp();
  }

  // Two views with the same version have the same contents.
  uint64_t version() const { return version_.load(std::memory_order_relaxed); }

  // While true, version() is this view's alone: what is planned now is of no use to others.
  bool has_changes() const { return !changes_.empty(); }

  // While it lasts, every look-up in the view is noted in `reads`. Any thread may make one.
  class Recorder {
   public:
    Recorder(const CatalogView& view, CatalogReads& reads);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

   private:
    const CatalogView& view_;
    CatalogReads& reads_;
  };

  // True if each of those look-ups would give the same now. What was made from them, such as a
  // plan, is then still good. Ask after taking its locks and a Refresh.
  bool Confirms(const CatalogReads& reads) const;

  // --- Names ---

  // The current role, and the value of search_path. Cheap if neither has changed.
  void SetIdentity(Oid role, std::string_view search_path);
  Oid role() const { return role_; }

  // The schemas to search, in order: those of search_path that exist and that the role may use,
  // and with `implicit` the temporary schema and pg_catalog unless it places them itself.
  std::vector<Oid> SearchPath(bool implicit = true) const;
  // This session's temporary schema, or kNoOid until it has one. It decides what names mean, so
  // it belongs in the key of a shared plan.
  Oid temp_schema() const { return temp_schema_; }

  Ref<SqlDatabase> FindDatabase(std::string_view name) const;
  Ref<Role> FindRole(std::string_view name) const;
  Ref<Extension> FindExtension(std::string_view name) const;
  Ref<Schema> FindSchema(std::string_view name) const;  // "pg_temp" is the session's own.
  // As FindSchema, but fails with 3F000, or with 42501 if the role may not use the schema.
  StatusOr<Ref<Schema>> ResolveSchema(std::string_view name) const;

  Ref<Relation> FindRelation(Oid schema, std::string_view name) const;
  // The domain, enum or relation whose type has this name.
  Ref<CatalogObject> FindTypeDefinition(Oid schema, std::string_view name) const;

  // These search the path if `schema` is empty. They fail as ResolveSchema does, and give null
  // for an unknown name. Virtual tables are the registry's, and are not found; but one of them
  // hides relations that come after pg_catalog in the path.
  StatusOr<Ref<Relation>> LookUpRelation(std::string_view schema, std::string_view name) const;
  // Plugins' types are in pg_catalog. "_name" is the array type of "name".
  StatusOr<Ref<Type>> LookUpType(std::string_view schema, std::string_view name) const;

  // LookUpRelation, then a lock until the transaction ends. If the name has come to mean
  // something else by then, it starts again. Refuses other sessions' temporary relations.
  StatusOr<Ref<Relation>> LockRelation(std::string_view schema, std::string_view name,
                                       LockMode mode);
  // Locks an object and gives its newest version, or null if it was dropped in the meantime.
  StatusOr<Ref<CatalogObject>> Lock(Oid oid, LockMode mode);

  std::string SchemaName(Oid schema) const;

  // --- Objects ---

  // An object of any database. The OID of a type, a constraint or an enum member finds its holder.
  Ref<CatalogObject> FindObject(Oid oid) const;
  template <typename T>
  Ref<T> Find(Oid oid) const {
    return RefAs<T>(FindObject(oid));
  }

  // Any type: a plugin's, a user's, a row type, an array of one of these or an interned record.
  Ref<Type> FindType(Oid oid) const;

  // The anonymous record type with these fields. The same fields give the same type, until the
  // server stops.
  StatusOr<Ref<Type>> InternRecordType(std::span<const Field> fields) const;

  // As messages show it: "character varying(5)[]". A user's type has its schema if the search path
  // does not find it, or with `qualify`. `quote` is applied to such names.
  std::string FormatType(const TypeRef& type, bool qualify = false,
                         std::string (*quote)(std::string_view) = nullptr) const;

  // By OID: what this database holds, and the objects outside databases.
  std::vector<Ref<CatalogObject>> ListObjects(ObjectKind kind) const;
  template <typename T>
  std::vector<Ref<T>> List() const {
    return AllAs<T>(ListObjects(T().kind));
  }

  // By OID: the objects tied to `oid` by `link`.
  std::vector<Ref<CatalogObject>> Linked(Oid oid, Link link) const;
  bool HasLinked(Oid oid, Link link) const;

  std::vector<Ref<Index>> IndexesOf(Oid table) const {
    return AllAs<Index>(Linked(table, Link::kIndexOf));
  }
  // Direct inheritance children or partitions, by OID.
  std::vector<Ref<Table>> ChildrenOf(Oid table) const {
    return AllAs<Table>(Linked(table, Link::kChildOf));
  }
  bool HasChildren(Oid table) const { return HasLinked(table, Link::kChildOf); }
  // The table, then its descendants breadth first, each once.
  std::vector<Ref<Table>> WithDescendants(Oid table) const;
  // Never null. It is empty if the table has no partitions.
  Ref<PartitionMap> PartitionsOf(Oid table) const;
  // The foreign keys that reference `table`, or a table of which it is a partition at any level.
  // Partitions' copies of a key are left out, so the referencing table may be partitioned.
  std::vector<ReferencingKey> KeysReferencing(const Table& table) const;
  Ref<Statistics> StatisticsOf(Oid relation) const;
  // Whether a constraint of some table or domain of the schema has this name.
  bool HasConstraintName(Oid schema, std::string_view name) const;

  // --- Changes. Others see them when the transaction commits. ---

  Oid NewOid();

  // Adds an object, or replaces the version of the same OID. Lock an existing object before
  // reading the version to edit. If another transaction is taking the same name, or dropping
  // something that the object needs, this waits for it; a taken name then fails with 42P07 or its
  // like. The file of a relation that is removed, or gets another, is dropped at commit.
  Status PutObject(Ref<CatalogObject> object);
  template <typename T>
  Status Put(T object) {
    return PutObject(std::make_shared<const T>(std::move(object)));
  }
  // Removes one object. The caller has locked it, and removes what depends on it too.
  Status Remove(Oid oid);
  // Removes a database or a schema with all that is in it. Nothing outside may need any of that.
  Status RemoveWithContents(Oid oid);

  // Makes the session's temporary schema if there is none.
  StatusOr<Oid> EnsureTempSchema();

  SessionSequences& sequences() { return *sequences_; }

 private:
  friend class Catalog;

  struct Change {
    Ref<CatalogObject> before;  // Null if it is new.
    Ref<CatalogObject> after;   // Null if it is removed.
  };

  template <typename T>
  static std::vector<Ref<T>> AllAs(const std::vector<Ref<CatalogObject>>& objects) {
    std::vector<Ref<T>> result;
    result.reserve(objects.size());
    for (const Ref<CatalogObject>& object : objects) {
      if (Ref<T> typed = RefAs<T>(object)) result.push_back(std::move(typed));
    }
    return result;
  }

  struct CachedType {
    Ref<CatalogObject> definition;
    Ref<Type> type;
  };

  void CatchUp();
  void Apply(const Ref<CatalogObject>& from, const Ref<CatalogObject>& to);
  Status Record(Change change);
  void UndoLastChange();
  Status WriteChanges();
  void Publish();
  Status LockForWrite(const Ref<CatalogObject>& current);
  Status ClaimNames(const CatalogObject& object, const CatalogObject* before);
  Status LockNeededObjects(const CatalogObject& object, const CatalogObject* before);
  Ref<CatalogObject> FindByName(const std::string& name_key) const;
  Ref<Type> FindTypeIn(Oid schema, std::string_view name) const;
  Ref<Type> MakeType(Oid oid, const CatalogObject& definition) const;
  std::vector<Oid> ResolveSearchPath(const std::vector<std::string>& names) const;

  Catalog& catalog_;
  Transaction& transaction_;
  const Oid database_;
  bool holds_database_ = false;  // It has a session lock on it.
  const std::atomic<uint64_t>& committed_version_;
  uint64_t base_version_ = 0;  // Of the committed state beneath `state_`.
  std::atomic<uint64_t> version_ = 0;
  std::atomic<Oid> role_ = kFirstSuperuser;
  std::string search_path_ = R"("$user", public)";
  std::unique_ptr<SessionSequences> sequences_;

  std::vector<Change> changes_;
  absl::flat_hash_set<Oid> created_;     // By this transaction, so that nobody else can lock them.
  std::shared_ptr<CatalogCommit> base_;  // While there are changes: the last commit taken in.
  std::vector<std::pair<Oid, uint64_t>> written_rows_;  // From WriteChanges, for Publish.

  mutable absl::Mutex mu_;
  std::unique_ptr<CatalogState> state_ ABSL_GUARDED_BY(mu_);
  std::vector<std::string> path_names_ ABSL_GUARDED_BY(mu_) = {"$user", "public"};
  mutable std::vector<CatalogReads*> recorders_ ABSL_GUARDED_BY(mu_);
  mutable std::vector<Oid> path_ ABSL_GUARDED_BY(mu_);
  mutable uint64_t path_version_ ABSL_GUARDED_BY(mu_) = 0;  // The version() that `path_` is for.
  mutable absl::flat_hash_map<Oid, CachedType> types_ ABSL_GUARDED_BY(mu_);
  std::atomic<Oid> temp_schema_ = kNoOid;
};

// The names in a value of search_path. Null if it is no list of identifiers.
std::optional<std::vector<std::string>> SplitNames(std::string_view list, char separator = ',');

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_CATALOG_VIEW_H_
