#ifndef TENON_CORE_CATALOG_CATALOG_H_
#define TENON_CORE_CATALOG_CATALOG_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/base/status.h"
#include "core/catalog/catalog_state.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/type.h"

namespace tenon {

class Heap;
class SequenceStore;
class DataStore;

// One transaction's changes, in a list that views with changes of their own follow.
struct CatalogCommit {
  ~CatalogCommit();

  std::vector<std::pair<Oid, Ref<CatalogObject>>> versions;  // In order. Null is a removal.
  std::shared_ptr<CatalogCommit> next;                       // Under the catalog's mutex.
};

// The committed objects of all databases: in memory, and stored in the root heap, a row each.
// Thread-safe. Sessions use it through a CatalogView.
class Catalog {
 public:
  // Loads the catalog, which needs no plugin, and drops the temporary objects that a crash left.
  // A new directory gets the database and the superuser `postgres`. The arguments outlive it.
  static StatusOr<std::unique_ptr<Catalog>> Open(DataStore& store, const Registry& registry);
  ~Catalog();
  // Before DataStore::Close, when no session is left: saves sequences' exact positions.
  Status Close();

  // A session's view of a database, which cannot be dropped while the view lasts. Call it outside a
  // transaction. Fails with 3D000, or with 55000 if the database takes no connections; the
  // CONNECT privilege and connection limits are the caller's to check.
  StatusOr<std::unique_ptr<CatalogView>> Connect(Transaction& transaction,
                                                 std::string_view database);

  // Frees the stored versions of objects that have since changed, if there are enough of them or
  // with `force`. Call it now and then, in a transaction.
  Status Vacuum(Transaction& transaction, bool force = false);

  DataStore& store() const { return store_; }
  const Registry& registry() const { return registry_; }
  SequenceStore& sequences() const { return *sequences_; }

 private:
  friend class CatalogView;

  Catalog(DataStore& store, const Registry& registry);
  Status Load(Transaction& transaction);
  Status Bootstrap(Transaction& transaction);
  Status DropLeftovers(Transaction& transaction);
  // Stores `object` in place of what is stored for `oid`. Returns its row, or 0 if it is null.
  StatusOr<uint64_t> Write(Transaction& transaction, Oid oid, const CatalogObject* object);
  uint64_t NewVersion() { return ++last_version_; }
  StatusOr<Ref<Type>> InternRecordType(std::span<const Field> fields);
  Ref<Type> FindRecordType(Oid oid) const;

  DataStore& store_;
  const Registry& registry_;
  std::shared_ptr<Heap> heap_;
  std::unique_ptr<SequenceStore> sequences_;
  std::atomic<Oid> next_oid_ = kFirstUserOid;
  std::atomic<uint64_t> last_version_ = 1;
  std::atomic<int64_t> dead_rows_ = 0;
  alignas(64) std::atomic<uint64_t> committed_version_ = 1;  // Written under `mu_`.

  alignas(64) absl::Mutex mu_;
  CatalogState committed_ ABSL_GUARDED_BY(mu_);
  std::shared_ptr<CatalogCommit> last_commit_ ABSL_GUARDED_BY(mu_);
  absl::flat_hash_map<Oid, uint64_t> rows_ ABSL_GUARDED_BY(mu_);

  mutable absl::Mutex records_mu_;
  // Each anonymous record type and then its array type, in the order of their OIDs.
  std::vector<Ref<Type>> record_types_ ABSL_GUARDED_BY(records_mu_);
  absl::flat_hash_map<std::string, Ref<Type>> records_by_shape_ ABSL_GUARDED_BY(records_mu_);
  size_t record_bytes_ ABSL_GUARDED_BY(records_mu_) = 0;
};

// The schema `public` of a new database.
Schema MakePublicSchema(Oid oid, const SqlDatabase& database);

// The array type of a type that is no plugin's.
Ref<Type> MakeArrayType(const Type& element);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_CATALOG_H_
