// The values that INSERT and UPDATE give to columns.
#ifndef TENON_CORE_SQL_BIND_ASSIGNMENT_H_
#define TENON_CORE_SQL_BIND_ASSIGNMENT_H_

#include <span>
#include <vector>

#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {

// Collects assignments. Several to the parts of one column become one.
class ColumnWriter {
 public:
  // `old_row` is null for an INSERT, where parts are added to a NULL.
  ColumnWriter(Scope& scope, const Table& table, const ScopeItem* old_row)
      : scope_(scope), table_(table), old_row_(old_row) {}

  // 42703 if the table has no such column.
  StatusOr<int> Find(const ast::AssignedColumn& target) const;
  Status Write(const ast::AssignedColumn& target, ValueOfType value);
  // A value of the type that `target` has, which is its default if `value` is null.
  StatusOr<ExprPtr> Fit(const ast::AssignedColumn& target, const ExprPtr& value, TypeRef type);
  // In the order of the columns.
  StatusOr<std::vector<Assignment>> Finish();

 private:
  struct Written {
    Assignment assignment;
    bool is_partial = false;
  };

  Scope& scope_;
  const Table& table_;
  const ScopeItem* old_row_;
  std::vector<Written> written_;
};

// See BindColumnDefault.
StatusOr<ExprPtr> DefaultOf(Context& context, const Column& column);

// A row of VALUES or of SET, with null for DEFAULT.
StatusOr<ExprList> BindValuesOrDefaults(Scope& scope, const ast::ExprList& exprs);

// The SET list of UPDATE or of ON CONFLICT.
StatusOr<std::vector<Assignment>> BindAssignments(Scope& scope, const Table& table,
                                                  const ScopeItem& old_row,
                                                  std::span<const ast::Assignment> assignments);

// bind_insert.cc. Sets the input and the assignments of `modify`, whose target is set.
Status BindInsertSource(Scope& scope, const ast::Insert& insert, ModifyNode& modify);

// bind_conflict.cc
StatusOr<ConflictClause> BindOnConflict(Scope& scope, const ast::Insert& insert,
                                        const Table& table);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_ASSIGNMENT_H_
