// The nodes that lock and change rows.
//
// READ COMMITTED's re-check needs no second plan. The input carries the target's row id, and every
// column, of any table, that `recheck` and the node's other expressions read. When a row has
// changed meanwhile, the operator puts the newest version's values in place of the target's
// columns, and evaluates those expressions again.
#ifndef TENON_CORE_SQL_TREE_MODIFICATION_H_
#define TENON_CORE_SQL_TREE_MODIFICATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/tree/relation.h"

namespace tenon {

// Columns of a table, under the ids by which expressions read one version of a row.
using RowImage = std::vector<TableScanNode::Source>;

// The table whose rows a node's input names.
struct RowSource {
  Ref<Table> table;
  ColumnRef row_id;     // NULL on the padded side of an outer join.
  ColumnRef table_oid;  // Which of its children holds the row.
  RowImage columns;     // The input's columns that come from that row.
};

enum class LockStrength : uint8_t { kKeyShare, kShare, kNoKeyUpdate, kUpdate };
enum class LockWaiting : uint8_t { kWait, kSkipLocked, kNoWait };

// FOR UPDATE and its like. It passes on its input's columns, and lies beneath the select list.
struct LockRowsNode : NodeOfKind<LockRowsNode, NodeKind::kLockRows> {
  void VisitExprs(ExprVisitor visit) override { VisitEach(recheck, visit); }

  struct Target : RowSource {
    LockStrength strength = LockStrength::kUpdate;
    LockWaiting waiting = LockWaiting::kWait;
  };

  std::vector<Target> targets;
  ExprList recheck;  // The conditions of WHERE and of inner joins.
};

// A value for a column, of exactly its type.
struct Assignment {
  int column = 0;
  ExprPtr value;
};

struct ConflictClause {
  // The unique indexes of the target that were inferred; empty for all of them.
  std::vector<Oid> arbiters;
  bool updates = false;
  RowImage existing;
  RowImage excluded;
  std::vector<Assignment> assignments;  // These two read `existing` and `excluded`.
  ExprPtr condition;
};

enum class ModifyKind : uint8_t { kInsert, kUpdate, kDelete };

// INSERT, UPDATE or DELETE. It gives a row for each that it changed if `returns_rows`, made of the
// input's columns, `old_row` and `new_row`; RETURNING is a ProjectNode above it. The operator
// computes stored generated columns and enforces constraints, for each child that it writes to.
struct ModifyNode : NodeOfKind<ModifyNode, NodeKind::kModify> {
  void VisitExprs(ExprVisitor visit) override {
    for (Assignment& assignment : assignments) visit(assignment.value);
    VisitEach(recheck, visit);
    if (!on_conflict) return;
    for (Assignment& assignment : on_conflict->assignments) visit(assignment.value);
    VisitIfSet(on_conflict->condition, visit);
  }

  ModifyKind operation = ModifyKind::kInsert;
  RowSource target;  // An INSERT sets only its table.
  std::string alias;
  // For INSERT, defaults included: a column without one is NULL or generated. For UPDATE, the
  // columns that change.
  std::vector<Assignment> assignments;
  ExprList recheck;
  std::optional<ConflictClause> on_conflict;
  bool returns_rows = false;
  RowImage old_row;  // All NULL where there is none.
  RowImage new_row;
};

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_MODIFICATION_H_
