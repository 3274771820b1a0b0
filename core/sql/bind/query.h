// Binding queries and their clauses.
#ifndef TENON_CORE_SQL_BIND_QUERY_H_
#define TENON_CORE_SQL_BIND_QUERY_H_

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/sql/bind/scope.h"
#include "core/sql/parse/ast_query.h"

namespace tenon::ast {
struct FromJsonTable;
}

namespace tenon::binding {

struct BoundQuery {
  // Column i as an expression over `node`, or the untyped literal that it stands for.
  ExprPtr ValueOf(size_t i) const {
    return i < untyped.size() && untyped[i] != nullptr ? untyped[i] : MakeColumn(node->output[i]);
  }

  NodePtr node;
  std::vector<std::string> names;  // Of the first columns of its output.
  ExprList untyped;
};

struct QueryOptions {
  bool is_statement = false;
  bool keep_untyped = false;                    // The caller casts BoundQuery::ValueOf.
  const ast::LockingClause* locking = nullptr;  // An enclosing query's, for all tables of this one.
  // The recursive term of this table, whose SEARCH and CYCLE columns end the output.
  const CommonTable* carries = nullptr;
};

struct BoundFrom {
  NodePtr node;
  ScopeItems items;     // The last stands for the whole.
  ExprList conditions;  // Those of inner joins that no outer join pads.
};

// nodes.cc
NodePtr OneEmptyRow();
NodePtr Filtered(NodePtr input, ExprList conditions);
NodePtr Joined(JoinType type, NodePtr left, NodePtr right, ExprList conditions = {});
NodePtr Sorted(NodePtr input, std::vector<SortKey> keys);
// `exprs` alone, as new columns.
NodePtr Projected(Scope& scope, NodePtr input, ExprList exprs);
// The input's columns, then `exprs`, which are replaced with their new columns.
NodePtr Extended(Scope& scope, NodePtr input, ExprList& exprs);
ExprList ColumnsOf(const Node& node);
// Runs the pending set-returning functions that `needed` read; with null, all of them.
NodePtr ExpandSetFunctions(Scope& scope, NodePtr input, const ExprList* needed);

// bind_select.cc. The query is a new level beneath `parent`, which may be null.
StatusOr<BoundQuery> BindQuery(Context& context, Scope* parent, const ast::Select& select,
                               const QueryOptions& options = {});
// The same, in a level that the caller has made.
StatusOr<BoundQuery> BindQueryIn(Scope& scope, const ast::Select& select,
                                 const QueryOptions& options);
StatusOr<std::vector<ScopeColumn>> BindTargets(Scope& scope, Clause clause,
                                               std::span<const ast::Target> targets);

// bind_grouping.cc. `above` are the expressions evaluated after grouping; they are rewritten.
StatusOr<NodePtr> AddGrouping(Scope& scope, NodePtr input, const ExprList& keys,
                              std::span<ExprPtr* const> above);

// bind_window.cc
Status DefineNamedWindows(Scope& scope, std::span<const ast::Window* const> windows);
NodePtr AddWindows(Scope& scope, NodePtr input);

// bind_set_operation.cc
StatusOr<BoundQuery> BindSetOperation(Scope& scope, const ast::Select& select);
StatusOr<BoundQuery> BindValues(Scope& scope, const ast::Select& select);
// Casts the columns of both sides to their common types.
StatusOr<std::vector<TypeRef>> MatchColumns(Scope& scope, BoundQuery& left, BoundQuery& right,
                                            const ast::Select& select);

// bind_with.cc. The node is null if there is no WITH; else AttachWith completes it.
StatusOr<std::shared_ptr<WithNode>> BindWith(Scope& scope, const ast::With& with,
                                             bool is_statement);
NodePtr AttachWith(std::shared_ptr<WithNode> with, NodePtr body);
// Its node is null if no WITH query has that name.
StatusOr<BoundFrom> BindCommonTableScan(Scope& scope, const ast::FromTable& syntax);

// bind_recursion.cc
StatusOr<NodePtr> BindRecursiveQuery(Scope& outer, CommonTable& table);
Status NameCommonTable(CommonTable& table, const BoundQuery& query);

// bind_from.cc. Adds the items to `scope`, and joins them to `start`, which may be null.
struct RowLocks {
  std::span<const ast::LockingClause> clauses;
  const ast::LockingClause* inherited = nullptr;
  std::vector<LockRowsNode::Target> targets;
};
StatusOr<BoundFrom> BindFrom(Scope& scope, const ast::FromList& from, NodePtr start,
                             RowLocks& locks);
std::shared_ptr<ScopeItem> ItemOf(const BoundQuery& query);
// The columns of a subquery become those of `scope`.
BoundFrom AsFromItem(Scope& scope, const BoundQuery& query);

// bind_relation.cc
// Null for a virtual table.
StatusOr<Ref<Relation>> OpenRelation(Context& context, const ast::QualifiedName& name,
                                     LockMode mode, Privileges privileges);
StatusOr<BoundFrom> ScanTable(Scope& scope, const Ref<Table>& table, const ast::RelationName& name,
                              const std::string& alias);
StatusOr<BoundFrom> BindRelation(Scope& scope, const ast::FromTable& syntax,
                                 const ast::LockingClause* locking);

// bind_from_function.cc
StatusOr<BoundFrom> BindFromFunctions(Scope& scope, const ast::FromFunctions& syntax);
// The columns of one call's results.
StatusOr<BoundFrom> ScanFunction(Scope& scope, const ExprPtr& call, const std::string& name);

// json_table.cc. Gives one item, without its alias; the items before it are visible, as with
// LATERAL.
StatusOr<BoundFrom> BindJsonTable(Scope& scope, const ast::FromJsonTable& table);

// bind_modification.cc. `names` is empty without RETURNING.
StatusOr<BoundQuery> BindModification(Context& context, Scope* parent,
                                      const ast::Modification& statement);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_QUERY_H_
