// One level of a query: the names that it offers, and the calls that it must compute.
#ifndef TENON_CORE_SQL_BIND_SCOPE_H_
#define TENON_CORE_SQL_BIND_SCOPE_H_

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/sql/bind/context.h"
#include "core/sql/bind/standalone.h"
#include "core/sql/parse/ast_query.h"
#include "core/sql/tree/modification.h"
#include "core/sql/tree/relation.h"

namespace tenon::binding {

struct ScopeColumn {
  std::string name;
  ExprPtr value;
  int position = kNoColumn;  // In the item's relation, or a system column.
  bool in_star = true;       // Part of `*` and of the whole row.
};

// Something in FROM, or what stands in for it.
struct ScopeItem {
  std::string name;    // Empty for a join or a subquery without an alias.
  std::string schema;  // Of a relation without an alias.
  std::vector<ScopeColumn> columns;
  const Relation* relation = nullptr;
  Ref<Relation> relation_owner;
  ExprPtr whole_row;  // Of a function, whose row is its result.

  // On the padded side of an outer join; `presence` is then NULL in padded rows.
  bool may_be_padded = false;
  ExprPtr presence;

  bool name_visible = true;
  bool columns_visible = true;  // Without the item's name.
  bool lateral_only = false;
  bool lateral_forbidden = false;
  bool checks_select = false;        // Reading a column needs the SELECT privilege.
  const char* unlockable = nullptr;  // What it is, if FOR UPDATE OF refuses it: "a join".
};
using ScopeItems = std::vector<std::shared_ptr<ScopeItem>>;

struct CommonTable {
  enum class State : uint8_t { kPending, kInFirstTerm, kInRecursiveTerm, kBound };

  const ast::CommonTable* syntax = nullptr;
  State state = State::kPending;
  uint32_t id = 0;
  std::vector<Field> columns;
  size_t star_columns = 0;  // In the recursive term, `*` leaves out those of SEARCH and CYCLE.
  bool returns_rows = true;
  size_t barrier_count = 0;
  std::vector<ColumnRef> recursive_scan;  // Set by the recursive reference.

  bool is_scanned_recursively = false;
};

struct NamedWindow {
  const ast::Window* syntax = nullptr;
  size_t position = 0;  // In Scope::windows.
};

struct PendingSetFunction {
  ExpandNode::Source source;
  int nesting = 0;  // How many such calls lie beneath it.
  bool expanded = false;
};

struct Scope {
  Scope(Context& statement, Scope* outer)
      : context(statement), parent(outer), level(outer == nullptr ? 1 : outer->level + 1) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  ColumnRef NewColumn(TypeRef type, ColumnRole role = ColumnRole::kPlain) const {
    return context.NewColumn(type, {level, role});
  }

  Context& context;
  Scope* parent;
  int level;
  Clause clause = Clause::kSelectList;

  ScopeItems items;
  bool in_lateral = false;  // Items that are `lateral_only` can be seen.
  std::deque<CommonTable> common_tables;
  ExprPtr domain_value;

  std::vector<AggregateCall> aggregates;
  ExprList direct_arguments;  // Of ordered-set aggregates; they must be grouped.
  std::vector<std::shared_ptr<WindowNode>> windows;  // Still without inputs.
  std::vector<NamedWindow> named_windows;
  std::vector<PendingSetFunction> set_functions;
  int set_function_uses = 0;
  // Those of the select list and its like, which a repetition must match as one expression.
  std::vector<std::pair<const ast::Subquery*, ExprPtr>> subqueries;

  // The tables of FROM, hidden by an alias or not.
  std::vector<RowSource> tables;

  bool scans_recursively = false;
};

// Null if no level has a column of that name.
StatusOr<ExprPtr> FindColumn(Scope& scope, std::string_view name, int offset,
                             bool this_level_only = false);
// Null if there is none.
StatusOr<const ScopeItem*> FindItem(Scope& scope, std::string_view schema, std::string_view name,
                                    int offset);
// The column as an expression at `offset`, with the dependency noted.
ExprPtr UseColumn(Scope& scope, const ScopeItem& item, const ScopeColumn& column, int offset);
StatusOr<ExprPtr> WholeRow(Scope& scope, const ScopeItem& item, int offset);
StatusOr<ExprPtr> BindColumnRef(Scope& scope, const ast::ColumnRef& reference);

// The columns of `*` or `t.*`.
StatusOr<std::vector<ScopeColumn>> ExpandStar(Scope& scope, const ast::ColumnRef& star);

// Renames an item and its columns. 42P10 if there are too many names.
Status ApplyAlias(const ast::Alias& alias, ScopeItem& item);

// 42712 if an item of `added` has the name of one of `present`.
Status CheckNameConflicts(const ScopeItems& present, const ScopeItems& added);

// A relation whose columns are `image`. Virtual generated columns come as their expressions.
StatusOr<std::shared_ptr<ScopeItem>> RelationItem(Context& context, const Relation& relation,
                                                  const RowImage& image);
// New columns for all that a table stores, then with `system_columns` for ctid and tableoid.
RowImage NewRowImage(Scope& scope, const Relation& relation, bool system_columns = true);

// 42P10 if `expr`, the argument of `construct`, reads a column of this level.
Status CheckReadsNoRow(const Scope& scope, const Expr& expr, std::string_view construct);

// As messages name it: "WHERE".
std::string_view ClauseName(Clause clause);

}  // namespace tenon::binding

#endif  // TENON_CORE_SQL_BIND_SCOPE_H_
