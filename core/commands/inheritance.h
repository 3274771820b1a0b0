// Making one table the child of another, and undoing that: what INHERIT and partitions share.
#ifndef TENON_CORE_COMMANDS_INHERITANCE_H_
#define TENON_CORE_COMMANDS_INHERITANCE_H_

#include <optional>

#include "core/commands/ddl_context.h"

namespace tenon {

// What is true of the two tables as wholes: kinds, persistence, cycles and depth.
Status CheckCanBeChild(Ddl& ddl, const Table& child, const Table& parent, bool as_partition);

// 42804 unless a child's column can stand for its parent's.
Status CheckColumnsAgree(Ddl& ddl, const Column& parents, const Column& childs);

// The child must have the parent's columns and constraints already. With a bound it is a partition.
Status LinkToParent(Ddl& ddl, Oid child, const Table& parent, std::optional<PartitionBound> bound);
// What the child inherited becomes its own.
Status UnlinkFromParent(Ddl& ddl, Oid child, const Table& parent);

// ALTER TABLE ... INHERIT and NO INHERIT.
Status AddParent(Ddl& ddl, Oid child, const ast::QualifiedName& parent);
Status RemoveParent(Ddl& ddl, Oid child, const ast::QualifiedName& parent);

// For a change of one column throughout `family`, whose root is first: 42P16 if any member has the
// column from a parent outside it.
Status CheckColumnOriginatesIn(Ddl& ddl, const std::vector<Oid>& family, std::string_view column,
                               std::string_view verb);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_INHERITANCE_H_
