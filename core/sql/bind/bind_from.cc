// FROM clauses: joins, subqueries, aliases, LATERAL, and which rows FOR UPDATE locks.
#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"
#include "core/sql/parse/ast_json.h"

namespace tenon::binding {
namespace {

using JoinForm = ast::FromJoin::Form;

template <typename T>
void Extend(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

Status CheckJoinWidth(const Node& join) {
  constexpr size_t kMaxJoinColumns = 32767;
  if (join.output.size() <= kMaxJoinColumns) return OkStatus();
  return SqlError(sqlstate::kProgramLimitExceeded, "joins can have at most ", kMaxJoinColumns,
                  " columns");
}

// The position of a USING column in one side of a join.
StatusOr<size_t> FindJoinColumn(const ScopeItem& item, const std::string& name, const char* side) {
  std::optional<size_t> found;
  for (size_t i = 0; i < item.columns.size(); ++i) {
    if (!item.columns[i].in_star || item.columns[i].name != name) continue;
    if (found) {
      return SqlError(sqlstate::kAmbiguousColumn, "common column name ", Quoted(name),
                      " appears more than once in ", side, " table");
    }
    found = i;
  }
  if (found) return *found;
  return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(name),
                  " specified in USING clause does not exist in ", side, " table");
}

ast::NameList CommonNames(const ScopeItem& left, const ScopeItem& right) {
  ast::NameList names;
  for (const ScopeColumn& column : left.columns) {
    const auto matches = [&](const ScopeColumn& other) {
      return other.in_star && other.name == column.name;
    };
    if (column.in_star && std::any_of(right.columns.begin(), right.columns.end(), matches)) {
      names.push_back(column.name);
    }
  }
  return names;
}

class FromBinder {
 public:
  FromBinder(Scope& scope, RowLocks& locks)
      : scope_(scope), context_(scope.context), locks_(locks) {}

  // `padded` tells that an outer join may fill the item's columns with NULLs.
  StatusOr<BoundFrom> BindItem(const ast::FromItem& syntax, bool padded) {
    const Context::Nesting nesting(context_);
    RETURN_IF_ERROR(nesting.Check());
    if (const auto* join = syntax.TryAs<ast::FromJoin>())
      return At(join->offset, BindJoin(*join, padded));
    const auto* table = syntax.TryAs<ast::FromTable>();
    const std::string& name =
        table != nullptr && syntax.alias.name.empty() ? table->name.name : syntax.alias.name;
    const std::optional<ast::LockingClause> locking = LockingOf(name);
    const size_t table_count = scope_.tables.size();
    ASSIGN_OR_RETURN(BoundFrom from,
                     At(syntax.offset, BindLeaf(syntax, locking ? &*locking : nullptr)));
    ScopeItem& item = *from.items.back();
    RETURN_IF_ERROR(WithOffset(ApplyAlias(syntax.alias, item), syntax.offset));
    all_items_.push_back(from.items.back());
    if (padded && item.relation != nullptr) ComputeVirtualColumns(from);
    if (!locking || item.unlockable != nullptr) return from;
    if (padded) {
      return SqlError(sqlstate::kFeatureNotSupported,
                      "FOR UPDATE cannot be applied to the nullable side of an outer join");
    }
    if (scope_.tables.size() > table_count) {
      using Wait = ast::LockingClause::Wait;
      locks_.targets.push_back({scope_.tables.back(), static_cast<LockStrength>(locking->strength),
                                locking->wait == Wait::kBlock    ? LockWaiting::kWait
                                : locking->wait == Wait::kNoWait ? LockWaiting::kNoWait
                                                                 : LockWaiting::kSkipLocked});
    }
    return from;
  }

  Status CheckLockedNames() const {
    for (const ast::LockingClause& clause : locks_.clauses) {
      for (const ast::QualifiedName& name : clause.tables) {
        RETURN_IF_ERROR(WithOffset(CheckLockedName(name), name.offset));
      }
    }
    return OkStatus();
  }

 private:
  // Computed above an outer join, they would not be NULL in padded rows.
  void ComputeVirtualColumns(BoundFrom& table) {
    for (ScopeColumn& column : table.items.back()->columns) {
      if (column.value->kind == ExprKind::kColumn) continue;
      ExprList computed{column.value};
      table.node = Extended(scope_, table.node, computed);
      column.value = computed[0];
    }
  }

  Status CheckLockedName(const ast::QualifiedName& name) const {
    if (!name.schema.empty()) {
      return SqlError(sqlstate::kSyntaxError, "FOR UPDATE must specify unqualified relation names");
    }
    for (const auto& item : all_items_) {
      if (item->name != name.name) continue;
      if (item->unlockable == nullptr) return OkStatus();
      return SqlError(sqlstate::kFeatureNotSupported, "FOR UPDATE cannot be applied to ",
                      item->unlockable);
    }
    return SqlError(sqlstate::kUndefinedTable, "relation ", Quoted(name.name),
                    " in FOR UPDATE clause not found in FROM clause");
  }

  // The strongest of the clauses that cover an item.
  std::optional<ast::LockingClause> LockingOf(const std::string& name) const {
    std::optional<ast::LockingClause> merged;
    if (locks_.inherited != nullptr) merged = *locks_.inherited;
    for (const ast::LockingClause& clause : locks_.clauses) {
      const auto names_item = [&](const ast::QualifiedName& table) { return table.name == name; };
      if (!clause.tables.empty() &&
          std::none_of(clause.tables.begin(), clause.tables.end(), names_item)) {
        continue;
      }
      const ast::LockingClause so_far = merged.value_or(clause);
      merged = {std::max(so_far.strength, clause.strength), std::max(so_far.wait, clause.wait)};
    }
    return merged;
  }

  StatusOr<BoundFrom> BindLeaf(const ast::FromItem& syntax, const ast::LockingClause* locking) {
    if (const auto* table = syntax.TryAs<ast::FromTable>()) {
      ASSIGN_OR_RETURN(BoundFrom scan, BindCommonTableScan(scope_, *table));
      return scan.node != nullptr ? scan : BindRelation(scope_, *table, locking);
    }
    const auto* subquery = syntax.TryAs<ast::FromSubquery>();
    const Override<bool> lateral(scope_.in_lateral, syntax.lateral || subquery == nullptr);
    const Override<Clause> clause(
        scope_.clause, subquery != nullptr ? Clause::kFromSubquery : Clause::kFromFunction);
    if (subquery != nullptr) {
      ASSIGN_OR_RETURN(const BoundQuery query,
                       BindQuery(context_, &scope_, *subquery->query, {.locking = locking}));
      return AsFromItem(scope_, query);
    }
    const auto* functions = syntax.TryAs<ast::FromFunctions>();
    ASSIGN_OR_RETURN(BoundFrom from, functions != nullptr
                                         ? BindFromFunctions(scope_, *functions)
                                         : BindJsonTable(scope_, syntax.As<ast::FromJsonTable>()));
    from.items.back()->unlockable = "a function";
    return from;
  }

  StatusOr<BoundFrom> BindSide(const ast::FromItem& syntax, bool is_padded_here, bool padded) {
    const RecursionBarrier barrier(context_, is_padded_here ? "within an outer join" : nullptr);
    return BindItem(syntax, padded || is_padded_here);
  }

  // The right side, to which the left is visible only through LATERAL.
  StatusOr<BoundFrom> BindRightSide(const ast::FromJoin& join, const BoundFrom& left, bool padded) {
    const bool pads_left = join.form == JoinForm::kRight || join.form == JoinForm::kFull;
    for (const auto& item : left.items) {
      item->lateral_only = true;
      item->lateral_forbidden = pads_left;
    }
    const size_t item_count = scope_.items.size();
    Extend(scope_.items, left.items);
    StatusOr<BoundFrom> right =
        BindSide(*join.right, join.form == JoinForm::kLeft || join.form == JoinForm::kFull, padded);
    scope_.items.resize(item_count);
    for (const auto& item : left.items) item->lateral_only = item->lateral_forbidden = false;
    return right;
  }

  void MarkPadded(BoundFrom& side) {
    ExprList presence;
    if (context_.marks_padded_rows) presence = {MakeBool(true)};
    side.node = Extended(scope_, side.node, presence);
    side.conditions.clear();
    for (const auto& item : side.items) {
      if (!std::exchange(item->may_be_padded, true) && !presence.empty())
        item->presence = presence[0];
    }
  }

  StatusOr<ExprPtr> MergedColumn(JoinForm form, const ExprPtr& left, const ExprPtr& right) {
    ExprList pair{left, right};
    ASSIGN_OR_RETURN(const TypeRef type, Unify(context_, pair, "JOIN/USING"));
    if (form == JoinForm::kFull) return MakeExpr(ExprKind::kCoalesce, type, std::move(pair));
    const bool takes_right =
        form == JoinForm::kRight ||
        (form == JoinForm::kInner && left->type != type && right->type == type);
    return Relabel(pair[takes_right ? 1 : 0], type);
  }

  // The join's columns: those of USING once, then the others of each side.
  Status JoinColumns(const ast::FromJoin& join, const ScopeItem& left, const ScopeItem& right,
                     ScopeItem& joined, ExprList& conditions) {
    const ast::NameList names = join.natural ? CommonNames(left, right) : join.using_columns;
    for (const std::string& name : names) {
      ASSIGN_OR_RETURN(const size_t in_left, FindJoinColumn(left, name, "left"));
      ASSIGN_OR_RETURN(const size_t in_right, FindJoinColumn(right, name, "right"));
      if (std::count(names.begin(), names.end(), name) > 1) {
        return SqlError(sqlstate::kDuplicateColumn, "column name ", Quoted(name),
                        " appears more than once in USING clause");
      }
      const ExprPtr left_value = UseColumn(scope_, left, left.columns[in_left], join.offset);
      const ExprPtr right_value = UseColumn(scope_, right, right.columns[in_right], join.offset);
      ASSIGN_OR_RETURN(const ExprPtr merged, MergedColumn(join.form, left_value, right_value));
      joined.columns.push_back({name, merged});
      ASSIGN_OR_RETURN(conditions.emplace_back(),
                       Compare(context_, "=", left_value, right_value, join.offset));
    }
    for (const ScopeItem* side : {&left, &right}) {
      for (const ScopeColumn& column : side->columns) {
        if (column.in_star && std::count(names.begin(), names.end(), column.name) == 0) {
          joined.columns.push_back({column.name, column.value});
        }
      }
    }
    return OkStatus();
  }

  StatusOr<BoundFrom> BindJoin(const ast::FromJoin& join, bool padded) {
    const bool pads_left = join.form == JoinForm::kRight || join.form == JoinForm::kFull;
    const bool pads_right = join.form == JoinForm::kLeft || join.form == JoinForm::kFull;
    ASSIGN_OR_RETURN(BoundFrom left, BindSide(*join.left, pads_left, padded));
    ASSIGN_OR_RETURN(BoundFrom right, BindRightSide(join, left, padded));
    RETURN_IF_ERROR(CheckNameConflicts(left.items, right.items));
    BoundFrom result{.items = left.items};
    Extend(result.items, right.items);

    auto joined = std::make_shared<ScopeItem>();
    joined->unlockable = "a join";
    ExprList conditions;
    RETURN_IF_ERROR(
        JoinColumns(join, *left.items.back(), *right.items.back(), *joined, conditions));
    if (join.condition != nullptr) {
      const Override<ScopeItems> only_these(scope_.items, result.items);
      ASSIGN_OR_RETURN(conditions, BindConjuncts(scope_, Clause::kJoinCondition, join.condition));
    }
    if (pads_left) MarkPadded(left);
    if (pads_right) MarkPadded(right);
    result.conditions = std::move(left.conditions);
    Extend(result.conditions, right.conditions);
    if (join.form == JoinForm::kInner) Extend(result.conditions, conditions);
    result.node =
        Joined(static_cast<JoinType>(join.form), left.node, right.node, std::move(conditions));

    RETURN_IF_ERROR(CheckJoinWidth(*result.node));

    for (const auto& item : result.items) item->columns_visible = false;
    if (!join.using_alias.empty()) {
      auto shared = std::make_shared<ScopeItem>(*joined);
      shared->name = join.using_alias;
      shared->columns.resize(join.using_columns.size());
      shared->columns_visible = false;
      RETURN_IF_ERROR(CheckNameConflicts(result.items, {shared}));
      result.items.push_back(shared);
      if (join.alias.name.empty()) all_items_.push_back(shared);
    }
    // An alias hides the sides; and an inner join's own item is of no more use.
    std::erase_if(result.items,
                  [&](const auto& item) { return item->name.empty() || !join.alias.name.empty(); });
    RETURN_IF_ERROR(ApplyAlias(join.alias, *joined));
    result.items.push_back(joined);
    if (!joined->name.empty()) all_items_.push_back(joined);
    return result;
  }

  Scope& scope_;
  Context& context_;
  RowLocks& locks_;
  ScopeItems all_items_;  // Hidden ones too.
};

}  // namespace

StatusOr<BoundFrom> BindFrom(Scope& scope, const ast::FromList& from, NodePtr start,
                             RowLocks& locks) {
  FromBinder binder(scope, locks);
  BoundFrom whole{std::move(start)};
  for (const ast::FromItem* syntax : from) {
    ASSIGN_OR_RETURN(const BoundFrom next, binder.BindItem(*syntax, /*padded=*/false));
    RETURN_IF_ERROR(WithOffset(CheckNameConflicts(scope.items, next.items), syntax->offset));
    for (const auto& item : next.items) item->lateral_only = true;
    Extend(scope.items, next.items);
    Extend(whole.conditions, next.conditions);
    whole.node =
        whole.node == nullptr ? next.node : Joined(JoinType::kInner, whole.node, next.node);
    RETURN_IF_ERROR(CheckJoinWidth(*whole.node));
  }
  for (const auto& item : scope.items) item->lateral_only = item->lateral_forbidden = false;
  RETURN_IF_ERROR(binder.CheckLockedNames());
  if (whole.node == nullptr) whole.node = OneEmptyRow();
  return whole;
}

std::shared_ptr<ScopeItem> ItemOf(const BoundQuery& query) {
  auto item = std::make_shared<ScopeItem>();
  for (size_t i = 0; i < query.names.size(); ++i) {
    item->columns.push_back({query.names[i], MakeColumn(query.node->output[i])});
  }
  return item;
}

BoundFrom AsFromItem(Scope& scope, const BoundQuery& query) {
  for (const ColumnRef& column : query.node->output)
    scope.context.InfoToEdit(column.id).level = scope.level;
  return {query.node, {ItemOf(query)}};
}

}  // namespace tenon::binding
