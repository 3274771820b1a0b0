// Dropping objects and parts of objects, with all that depends on them.
#ifndef TENON_CORE_COMMANDS_DROP_H_
#define TENON_CORE_COMMANDS_DROP_H_

#include <span>

#include "core/commands/ddl_context.h"

namespace tenon {

// An object, or one column, default or constraint of it.
struct DropTarget {
  using Part = Dependency::Part;

  static DropTarget Whole(Oid oid) { return {oid}; }
  static DropTarget OfColumn(Oid relation, int column) { return {relation, Part::kColumn, column}; }
  static DropTarget OfConstraint(Oid holder, Oid constraint) {
    return {holder, Part::kConstraint, kNoColumn, constraint};
  }
  friend auto operator<=>(const DropTarget&, const DropTarget&) = default;

  Oid oid = kNoOid;
  Part part = Part::kWhole;
  int column = kNoColumn;
  Oid constraint = kNoOid;
};

// As messages show it: "column a of table t".
std::string DescribeTarget(Ddl& ddl, const DropTarget& target);

inline constexpr size_t kMaxListedDependents = 100;

enum class DropBehavior : uint8_t { kRestrict, kCascade, kCascadeQuietly };

inline DropBehavior CascadeIf(bool cascade) {
  return cascade ? DropBehavior::kCascade : DropBehavior::kRestrict;
}

// Locks and drops the targets with what belongs to them, such as a table's indexes. What else
// depends on them goes too, or makes it fail with 2BP01. The caller has checked ownership.
Status DropWithDependents(Ddl& ddl, std::span<const DropTarget> targets, DropBehavior behavior);

// Whether the index or the constraint reads this column of its table.
bool UsesColumn(const Index& index, int column);
bool UsesColumn(const Constraint& constraint, int column);
bool IsInPartitionKey(const Table& table, int column);

// The parts of other objects that need `needed`: with kNoColumn, any of it.
std::vector<DropTarget> DependentsOf(Ddl& ddl, ObjectRef needed);

// DROP of anything but databases, roles and extensions.
Status DropObjects(Ddl& ddl, const ast::Drop& statement);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_DROP_H_
