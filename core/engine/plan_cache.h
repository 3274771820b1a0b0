// The plans that sessions share.
#ifndef TENON_CORE_ENGINE_PLAN_CACHE_H_
#define TENON_CORE_ENGINE_PLAN_CACHE_H_

#include <cstdint>
#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/value.h"
#include "core/catalog/catalog_reads.h"
#include "core/engine/client.h"
#include "core/txn/lock.h"
#include "core/txn/snapshot.h"

namespace tenon {

struct Plan;

// All that binding and planning depend on, besides the statement and the catalog.
struct PlanContext {
  uint64_t registry_version = 0;
  uint64_t settings_fingerprint = 0;
  Oid database = 0;
  Oid role = 0;
  Oid temp_schema = 0;

  friend bool operator==(const PlanContext&, const PlanContext&) = default;
};

// The columns of a statement's result.
struct ResultShape {
  std::vector<ResultField> fields;
  std::vector<TypeRef> types;  // As the executor has them.
};

// A query, ready to run in any session of its context. Immutable.
struct CompiledQuery {
  // A literal that has become a parameter.
  struct Lifted {
    uint32_t literal = 0;
    bool negated = false;
  };

  PlanContext context;
  CatalogReads reads;  // It is good for as long as the catalog confirms these.
  // An older snapshot may see rows that an index of the plan lacks.
  Csn planned_at = 0;
  std::shared_ptr<const Plan> plan;
  std::vector<std::pair<Oid, LockMode>> locks;

  std::vector<TypeRef> parameter_types;  // The client's, then one for each of `lifted`.
  std::vector<Lifted> lifted;
  // The plan is correct only while these literals, and these parameters, are the same.
  std::vector<std::pair<uint32_t, std::string>> literal_guards;
  std::vector<std::pair<uint32_t, Value>> parameter_guards;

  ResultShape shape;
  bool returns_rows = false;
  bool counts_changes = false;     // Its row count is of the rows changed, not of those returned.
  std::string_view tag;            // "SELECT", "INSERT 0" and so on.
  std::string_view write_command;  // What a read-only transaction refuses it as, or empty.
  bool has_side_effects = false;   // It changes rows, so it must run to its end.
  bool locks_rows = false;
  // For a cursor: after its columns, the plan gives a tableoid and a ctid for each of these.
  std::vector<Oid> position_tables;
};

// Thread-safe, and bounded in plans and in the bytes of their keys. Sessions come here only for
// what they have not run before.
class PlanCache {
 public:
  using Variants = std::vector<std::shared_ptr<const CompiledQuery>>;

  // Of one key, for different contexts or guards.
  static constexpr size_t kMaxVariants = 8;

  struct Statistics {
    uint64_t plans = 0;
    uint64_t additions = 0;
  };

  explicit PlanCache(size_t max_plans) : max_plans_(max_plans) {}

  Variants Find(std::string_view key, const PlanContext& context);
  // Removes the `outdated` variants of the key.
  void Add(std::string_view key, std::shared_ptr<const CompiledQuery> query,
           const Variants& outdated);
  Statistics statistics() const;

 private:
  struct Entry {
    std::string key;
    Variants variants;
  };

  void EvictOldest() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const size_t max_plans_;
  mutable absl::Mutex mutex_;
  std::list<Entry> entries_ ABSL_GUARDED_BY(mutex_);  // The last used first.
  std::unordered_map<std::string_view, std::list<Entry>::iterator> by_key_ ABSL_GUARDED_BY(mutex_);
  size_t key_bytes_ ABSL_GUARDED_BY(mutex_) = 0;  // Counted once for each variant.
  Statistics statistics_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_PLAN_CACHE_H_
