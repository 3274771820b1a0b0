// Indexes, and the primary keys and unique constraints that they enforce.
#ifndef TENON_CORE_COMMANDS_INDEXES_H_
#define TENON_CORE_COMMANDS_INDEXES_H_

#include <optional>

#include "core/commands/ddl_context.h"

namespace tenon {

// An index that is yet to be made.
struct IndexPlan {
  Index index;                           // Without identity or file. Its name may be empty.
  std::optional<Constraint> constraint;  // The same.
  bool only = false;                     // Partitions get no index, so it starts out invalid.
};

// Checks the plan, builds the index and adds it to the catalog. A partitioned table's partitions
// each get one, unless they have its like already. The caller has locked writers out of `table`.
Status AddIndex(Ddl& ddl, Oid table, IndexPlan plan);

// The like of `index`, and of its constraint, for another table that has its columns.
IndexPlan PlanCopyOfIndex(Ddl& ddl, const Index& index, const Table& table);

// Gives a new partition a part of each index of its parent.
Status InheritIndexes(Ddl& ddl, Oid parent, Oid partition);
// Makes the indexes of a partition that is being detached its own.
Status DisinheritIndexes(Ddl& ddl, Oid partition);
// ALTER INDEX ... ATTACH PARTITION.
Status AttachIndex(Ddl& ddl, const Index& parent, const ast::QualifiedName& name);

// ADD PRIMARY KEY or UNIQUE. `written.columns` is filled in for a column's own constraint.
Status AddKeyConstraint(Ddl& ddl, Oid table, const ast::Constraint& written, bool recurse);

// Gives an index a new file, built from what its table holds now.
Status RebuildIndex(Ddl& ddl, Index index);
Status RebuildIndexes(Ddl& ddl, Oid table);

Status CreateIndex(Ddl& ddl, const ast::CreateIndex& statement);
Status Reindex(Ddl& ddl, const ast::Reindex& statement);

// These commit several times, and let writers go on meanwhile.
Status BuildIndexConcurrently(Ddl& ddl, Index index);
Status RebuildIndexConcurrently(Ddl& ddl, Oid index);
Status DropIndexConcurrently(Ddl& ddl, const Index& index);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_INDEXES_H_
