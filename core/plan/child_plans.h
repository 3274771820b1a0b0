// The part of a plan that depends on a table's children. It is made piece by piece, as executions
// come to need it, so that planning opens a few partitions however many there are.
#ifndef TENON_CORE_PLAN_CHILD_PLANS_H_
#define TENON_CORE_PLAN_CHILD_PLANS_H_

#include <cstdint>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/plan/key_filter.h"
#include "core/plan/path.h"
#include "core/plan/physical.h"
#include "core/plan/pruning.h"
#include "core/plan/pruning_keys.h"

namespace tenon {

// How to choose among the direct partitions of a table, or among all of an inheritance tree.
struct ChildChooser {
  // Appends the tables that may hold matching rows. A partition may be partitioned in turn.
  // `source` makes its keys with `keys`.
  void Choose(KeyFilter::KeySource source, PruningKeys& keys, std::vector<Oid>& tables) const;

  // For each part of the partition key, or for each of `checks`. Empty if nothing can be ruled out.
  std::vector<KeyFilter> filters;
  std::vector<Oid> all;  // Unset for partitions with `filters`.
  Ref<PartitionMap> partitions;
  PartitionStrategy strategy = PartitionStrategy::kRange;
  std::vector<TypeRef> part_types;
  std::vector<CheckIndex> checks;  // Over `all`.
};

// Thread-safe. `scan` is always the node that holds it. Each piece is made again when something
// that it read in the catalog has changed.
class ChildPlans {
 public:
  explicit ChildPlans(const PlanContext& context);

  // For the scan's table, or for a partitioned descendant.
  StatusOr<std::shared_ptr<const ChildChooser>> ChooserFor(SessionContext& session,
                                                           const ChildrenScanNode& scan,
                                                           const Ref<Table>& table);
  // A plan with the scan's output and conditions, for one table that the caller has locked.
  StatusOr<NodePtr> PlanFor(SessionContext& session, const ChildrenScanNode& scan,
                            const Ref<Table>& table);

 private:
  template <typename T>
  struct Piece;
  template <typename T>
  using Pieces = std::unordered_map<Oid, std::shared_ptr<const Piece<T>>>;

  template <typename T, typename Make>
  StatusOr<T> FindOrMake(SessionContext& session, const ChildrenScanNode& scan,
                         Pieces<T> ChildPlans::*cache, const Ref<Table>& table, Make make);

  const uint64_t catalog_version_;
  const std::vector<Value> parameters_;
  const std::set<uint32_t> guarded_parameters_;
  absl::Mutex mutex_;  // Guards the two maps.
  Pieces<std::shared_ptr<const ChildChooser>> choosers_;
  Pieces<NodePtr> plans_;
};

// False for a table that has left the family since the plan was made, and lost a column.
bool HasColumnsOf(const TableAccess& scan, const Table& child);
// The sources of `scan`, as positions in `child`.
std::vector<TableScanNode::Source> SourcesIn(const TableAccess& scan, const Table& child);

// For a TableScanNode whose table has children.
Path PlanChildrenScan(PlanContext& context, const NodePtr& scan, const Goal& goal);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_CHILD_PLANS_H_
