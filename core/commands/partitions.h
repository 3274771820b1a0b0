// Partition keys and bounds, ATTACH and DETACH.
#ifndef TENON_CORE_COMMANDS_PARTITIONS_H_
#define TENON_CORE_COMMANDS_PARTITIONS_H_

#include "core/commands/ddl_context.h"

namespace tenon {

// For a table that has its columns and is not yet in the catalog.
Status SetPartitionKey(Ddl& ddl, const ast::PartitionBy& written, Table& table);

// The bound of a new partition `name` of the locked `parent`. 42P17 if it overlaps another's.
StatusOr<PartitionBound> ResolveBound(Ddl& ddl, const Table& parent, std::string_view name,
                                      const ast::PartitionBound& written);

// For a table that has just become a partition: checks its rows and those of the default
// partition, and gives it the parent's indexes and foreign keys.
Status JoinPartitionedTable(Ddl& ddl, Oid partition);

Status AttachPartition(Ddl& ddl, Oid parent, const ast::AlterTableAction& action);
Status DetachPartition(Ddl& ddl, Oid parent, const ast::AlterTableAction& action);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_PARTITIONS_H_
