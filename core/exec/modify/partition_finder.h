#ifndef TENON_CORE_EXEC_MODIFY_PARTITION_FINDER_H_
#define TENON_CORE_EXEC_MODIFY_PARTITION_FINDER_H_

#include <memory>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/partition_map.h"
#include "core/catalog/relation.h"
#include "core/runtime/partition_key.h"
#include "core/sql/tree/program.h"

namespace tenon {

// Tells which direct partition of one table takes a row. Valid while the catalog stays the same.
class PartitionFinder {
 public:
  // Rows come in the columns of `source`, any table of the same partition tree.
  static StatusOr<std::unique_ptr<PartitionFinder>> Open(SessionContext& session,
                                                         Ref<Table> partitioned,
                                                         const Table& source);

  Status ComputeKeys(Columns columns, Rows rows);
  // For a row of the last ComputeKeys. kNoOid if no partition takes it.
  Oid PartitionOf(uint32_t row) const;
  // 23514.
  Status NoPartitionError(uint32_t row) const;

  // Whether the key depends on this column of `source`.
  bool Reads(int column) const;

 private:
  PartitionFinder(SessionContext& session, Ref<Table> table);

  SessionContext& session_;
  const Ref<Table> table_;
  const Ref<PartitionMap> partitions_;
  std::vector<int> source_columns_;  // Those that the key reads.
  std::vector<const Vector*> input_;
  std::unique_ptr<Program> parts_;
  Batch part_values_;
  PartitionRouter router_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_MODIFY_PARTITION_FINDER_H_
