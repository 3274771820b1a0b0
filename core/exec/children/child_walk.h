#ifndef TENON_CORE_EXEC_CHILDREN_CHILD_WALK_H_
#define TENON_CORE_EXEC_CHILDREN_CHILD_WALK_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/exec/operator.h"
#include "core/plan/child_plans.h"
#include "core/runtime/open_table.h"

namespace tenon {

// What a session keeps of one table of the family, for one version of the catalog.
struct Child {
  Oid oid = kNoOid;
  uint64_t catalog_version = 0;
  Ref<Table> table;                             // Null if it is gone.
  std::shared_ptr<const ChildChooser> chooser;  // Of a partitioned table.
  std::unique_ptr<OpenTable> open;              // Of any other.
  std::vector<uint16_t> stored_columns;         // Where it has those of the scan's columns.
  NodePtr plan;                                 // Made when the table is first found large.
};

// Visits the tables that a ChildrenScanNode must read in one pass.
class ChildWalk {
 public:
  ChildWalk(OperatorBuilder& builder, const ChildrenScanNode& node);

  // Prunes, by the parameters and outer columns of the moment.
  Status Start();
  // The next table that holds rows, locked; or null. It lasts until the next Start.
  StatusOr<Child*> Next();
  // What Next will give after `skipped` more calls.
  StatusOr<Child*> Peek(size_t skipped);

 private:
  StatusOr<Child*> VisitNext();
  void PrefetchComing() const;
  Status Visit(Oid oid, Child*& child);
  Status Load(Oid oid, Child& child);
  void PushChosen(const ChildChooser& chooser);
  Status AppendKeys(const ExprPtr& value, bool elements, std::vector<std::string>& keys);

  OperatorBuilder& builder_;
  SessionContext& session_;
  const ChildrenScanNode& node_;
  PruningKeys keys_;
  absl::flat_hash_map<ExprPtr, std::unique_ptr<Program>> programs_;
  std::shared_ptr<const ChildChooser> root_;
  absl::flat_hash_map<Oid, std::unique_ptr<Child>> children_;
  std::vector<Oid> pending_;  // The next is last.
  std::deque<StatusOr<Child*>> peeked_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_CHILDREN_CHILD_WALK_H_
