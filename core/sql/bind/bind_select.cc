// One SELECT: its clauses are bound in turn, and then stacked in the order in which they run.
#include <algorithm>
#include <charconv>
#include <memory>
#include <optional>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

constexpr size_t kMaxTargets = 1664;
constexpr int kQueryNestingCost = 3;

using Form = ast::Select::Form;

// A sort key that is one of the query's values.
struct Ordering {
  size_t value = 0;
  bool descending = false;
  bool nulls_first = false;
};

class SelectBinder {
 public:
  SelectBinder(Scope& scope, const ast::Select& select, const QueryOptions& options)
      : scope_(scope), context_(scope.context), select_(select), options_(options) {
    locks_.clauses = select.locking;
    locks_.inherited = options.locking;
  }

  StatusOr<BoundQuery> Run() {
    RETURN_IF_ERROR(select_.form == Form::kPlain ? BindPlainSource() : BindOtherSource());
    RETURN_IF_ERROR(BindOrderBy());
    RETURN_IF_ERROR(BindGroupBy());
    RETURN_IF_ERROR(BindDistinct());
    ASSIGN_OR_RETURN(limit_, BindCount(select_.limit, Clause::kLimit));
    ASSIGN_OR_RETURN(skip_, BindCount(select_.skip, Clause::kOffset));
    RETURN_IF_ERROR(SettleUntyped());
    RETURN_IF_ERROR(CheckLocking());
    RETURN_IF_ERROR(Group());
    node_ = AddWindows(scope_, node_);
    AddPositions();
    if (select_.distinct && distinct_on_.empty()) {
      StackDistinct();
    } else {
      StackSorted();
    }
    StackLimit();
    result_.node = node_;
    return std::move(result_);
  }

 private:
  Status BindPlainSource() {
    ASSIGN_OR_RETURN(BoundFrom from, BindFrom(scope_, select_.from, nullptr, locks_));
    recheck_ = std::move(from.conditions);
    RETURN_IF_ERROR(DefineNamedWindows(scope_, select_.windows));
    ASSIGN_OR_RETURN(std::vector<ScopeColumn> targets,
                     BindTargets(scope_, Clause::kSelectList, select_.targets));
    for (ScopeColumn& target : targets) {
      result_.names.push_back(std::move(target.name));
      values_.push_back(std::move(target.value));
    }
    CarryRecursionColumns();
    ASSIGN_OR_RETURN(const ExprList where, BindConjuncts(scope_, Clause::kWhere, select_.where));
    recheck_.insert(recheck_.end(), where.begin(), where.end());
    node_ = Filtered(from.node, where);
    ASSIGN_OR_RETURN(having_, BindConjuncts(scope_, Clause::kHaving, select_.having));
    return OkStatus();
  }

  void CarryRecursionColumns() {
    const CommonTable* table = options_.carries;
    if (table != nullptr && scope_.scans_recursively) {
      for (size_t i = table->star_columns; i < table->recursive_scan.size(); ++i) {
        values_.push_back(MakeColumn(table->recursive_scan[i]));
      }
    }
    output_count_ = values_.size();
  }

  Status BindOtherSource() {
    const bool is_values = select_.form == Form::kValues;
    if (!select_.locking.empty() || (options_.locking != nullptr && !is_values)) {
      return SqlError(sqlstate::kFeatureNotSupported, "FOR UPDATE is not allowed with ",
                      is_values ? "VALUES" : "UNION/INTERSECT/EXCEPT");
    }
    ASSIGN_OR_RETURN(result_,
                     is_values ? BindValues(scope_, select_) : BindSetOperation(scope_, select_));
    node_ = result_.node;
    values_ = ColumnsOf(*node_);
    output_count_ = values_.size();
    scope_.items = {ItemOf(result_)};
    return OkStatus();
  }

  // The position in the select list that a bare name or a number means, if it is one.
  StatusOr<std::optional<size_t>> FindOutput(const ast::Expr& expr, Clause clause) {
    const std::vector<std::string>& names = result_.names;
    if (const auto* literal = expr.TryAs<ast::Literal>()) {
      int32_t position = 0;
      const std::string& text = literal->text;
      if (literal->form != ast::Literal::Form::kInteger ||
          std::from_chars(text.data(), text.data() + text.size(), position).ec != std::errc()) {
        return SqlError(sqlstate::kSyntaxError, "non-integer constant in ", ClauseName(clause));
      }
      if (position >= 1 && static_cast<size_t>(position) <= names.size()) return position - 1;
      return SqlError(sqlstate::kInvalidColumnReference, ClauseName(clause), " position ", position,
                      " is not in select list");
    }
    const auto* reference = expr.TryAs<ast::ColumnRef>();
    if (reference == nullptr || reference->star || reference->names.size() != 1)
      return std::nullopt;
    const std::string& name = reference->names[0];
    if (clause == Clause::kGroupBy) {
      ASSIGN_OR_RETURN(const ExprPtr column, FindColumn(scope_, name, expr.offset, true));
      if (column != nullptr) return std::nullopt;
    }
    std::optional<size_t> found;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i] != name) continue;
      if (found && !SameExpr(*values_[*found], *values_[i])) {
        return SqlError(sqlstate::kAmbiguousColumn, ClauseName(clause), " ", Quoted(name),
                        " is ambiguous");
      }
      if (!found) found = i;
    }
    return found;
  }

  // The position of `expr` among the values, to which it is added if need be.
  StatusOr<size_t> FindValue(const ast::Expr& expr, Clause clause) {
    ASSIGN_OR_RETURN(std::optional<size_t> position, At(expr.offset, FindOutput(expr, clause)));
    if (!position) {
      ASSIGN_OR_RETURN(const ExprPtr bound, BindIn(scope_, clause, expr));
      position = std::find_if(values_.begin(), values_.end(),
                              [&](const ExprPtr& value) { return SameExpr(*value, *bound); }) -
                 values_.begin();
      if (*position == values_.size()) values_.push_back(bound);
      if (values_.size() > kMaxTargets) return TooManyTargets();
    }
    ASSIGN_OR_RETURN(values_[*position], TextIfUntyped(context_, values_[*position]));
    return *position;
  }

  static Status TooManyTargets() {
    return SqlError(sqlstate::kTooManyColumns, "target lists can have at most ", kMaxTargets,
                    " entries");
  }

  Status BindOrderBy() {
    if (values_.size() > kMaxTargets) return TooManyTargets();
    for (const ast::SortKey& syntax : select_.order_by) {
      ASSIGN_OR_RETURN(const size_t value, FindValue(*syntax.expression, Clause::kOrderBy));
      if (value >= output_count_ && select_.form > Form::kValues) {
        return SqlError(sqlstate::kFeatureNotSupported,
                        "invalid UNION/INTERSECT/EXCEPT ORDER BY clause")
            .Detail("Only result column names can be used, not expressions or functions.")
            .At(syntax.expression->offset);
      }
      ASSIGN_OR_RETURN(const SortKey key, MakeSortKey(context_, values_[value], syntax));
      if (!IsOrderedBy(value)) order_.push_back({value, key.descending, key.nulls_first});
    }
    return OkStatus();
  }

  bool IsOrderedBy(size_t value) const {
    return std::any_of(order_.begin(), order_.end(),
                       [&](const Ordering& key) { return key.value == value; });
  }

  Status AddGroupKey(const ast::Expr& syntax) {
    // GROUP BY (a, b) lists two keys.
    if (const auto* row = syntax.TryAs<ast::Row>(); row != nullptr && !row->has_keyword) {
      for (const ast::Expr* field : row->fields) RETURN_IF_ERROR(AddGroupKey(*field));
      return OkStatus();
    }
    const size_t value_count = values_.size();
    ASSIGN_OR_RETURN(const size_t position, FindValue(syntax, Clause::kGroupBy));
    const ExprPtr key = values_[position];
    values_.resize(value_count);
    Status status = RequireKey(context_, key, "equality");
    ForEachColumn(*key, [&](const Expr& column) {
      const ColumnInfo info = context_.InfoOf(column.index);
      if (info.level != scope_.level) return;
      if (info.role == ColumnRole::kAggregate) {
        status =
            SqlError(sqlstate::kGroupingError, "aggregate functions are not allowed in GROUP BY");
      } else if (info.role == ColumnRole::kWindow) {
        status =
            SqlError(sqlstate::kWindowingError, "window functions are not allowed in GROUP BY");
      }
    });
    group_keys_.push_back(key);
    return WithOffset(status, syntax.offset);
  }

  Status BindGroupBy() {
    for (const ast::Expr* key : select_.group_by) RETURN_IF_ERROR(AddGroupKey(*key));
    return OkStatus();
  }

  Status BindDistinct() {
    if (!select_.distinct) return OkStatus();
    if (!select_.distinct_on.empty()) return BindDistinctOn();
    if (values_.size() > output_count_) {
      return SqlError(sqlstate::kInvalidColumnReference,
                      "for SELECT DISTINCT, ORDER BY expressions must appear in select list")
          .At(values_.back()->offset);
    }
    for (ExprPtr& value : values_) {
      ASSIGN_OR_RETURN(value, TextIfUntyped(context_, value));
      RETURN_IF_ERROR(RequireKey(context_, value, "equality"));
    }
    return OkStatus();
  }

  Status BindDistinctOn() {
    for (const ast::Expr* key : select_.distinct_on) {
      ASSIGN_OR_RETURN(const size_t value, FindValue(*key, Clause::kDistinctOn));
      RETURN_IF_ERROR(RequireKey(context_, values_[value], "equality"));
      distinct_on_.push_back(value);
      if (!IsOrderedBy(value)) order_.push_back({value});
    }
    const auto is_distinct_key = [&](const Ordering& key) {
      return std::count(distinct_on_.begin(), distinct_on_.end(), key.value) != 0;
    };
    if (std::is_partitioned(order_.begin(), order_.end(), is_distinct_key)) return OkStatus();
    return SqlError(sqlstate::kInvalidColumnReference,
                    "SELECT DISTINCT ON expressions must match initial ORDER BY expressions")
        .At(select_.distinct_on[0]->offset);
  }

  StatusOr<ExprPtr> BindCount(const ast::Expr* syntax, Clause clause) {
    if (syntax == nullptr) return nullptr;
    ASSIGN_OR_RETURN(ExprPtr count, BindIn(scope_, clause, *syntax));
    if (select_.with_ties && clause == Clause::kLimit && IsUntyped(count) &&
        count->kind == ExprKind::kConstant && count->value.is_null()) {
      return SqlError(sqlstate::kInvalidRowCountInLimitClause,
                      "row count cannot be null in FETCH FIRST ... WITH TIES clause");
    }
    ASSIGN_OR_RETURN(count, RequireType(context_, count, kInt8Type, ClauseName(clause)));
    RETURN_IF_ERROR(CheckReadsNoRow(scope_, *count, ClauseName(clause)));
    return count;
  }

  Status SettleUntyped() {
    for (size_t i = 0; i < values_.size(); ++i) {
      if (!IsUntyped(values_[i])) continue;
      if (options_.keep_untyped) {
        result_.untyped.resize(values_.size());
        result_.untyped[i] = std::exchange(values_[i], MakeNull(kTextType));
      } else {
        ASSIGN_OR_RETURN(values_[i], TextIfUntyped(context_, values_[i]));
      }
    }
    return OkStatus();
  }

  bool is_grouped() const {
    return select_.has_group_by || select_.having != nullptr || !scope_.aggregates.empty();
  }

  // What makes the query's rows other than those of its tables; null if nothing does.
  const char* RowChanger() const {
    if (select_.distinct) return "DISTINCT clause";
    if (is_grouped()) return "GROUP BY, HAVING or aggregate functions";
    for (const auto& window : scope_.windows) {
      if (!window->functions.empty()) return "window functions";
    }
    return scope_.set_functions.empty() ? nullptr : "set-returning functions in the target list";
  }

  Status CheckLocking() {
    rows_are_tables_ = RowChanger() == nullptr;
    if (rows_are_tables_ || (select_.locking.empty() && options_.locking == nullptr))
      return OkStatus();
    return SqlError(sqlstate::kFeatureNotSupported, "FOR UPDATE is not allowed with ",
                    RowChanger());
  }

  Status Group() {
    if (!is_grouped()) return OkStatus();
    if (scope_.scans_recursively && !scope_.aggregates.empty()) {
      return SqlError(sqlstate::kInvalidRecursion,
                      "aggregate functions are not allowed in a recursive query's recursive term");
    }
    std::vector<ExprPtr*> above;
    for (ExprPtr& value : values_) above.push_back(&value);
    for (ExprPtr& condition : having_) above.push_back(&condition);
    ASSIGN_OR_RETURN(node_, AddGrouping(scope_, node_, group_keys_, above));
    node_ = Filtered(node_, having_);
    return OkStatus();
  }

  // WHERE CURRENT OF needs a cursor that locks its rows, or that simply scans one table.
  void AddPositions() {
    if (!options_.is_statement || !context_.options.track_positions || !rows_are_tables_) return;
    std::vector<RowSource> sources(locks_.targets.begin(), locks_.targets.end());
    if (sources.empty() && scope_.items.size() == 1) sources = scope_.tables;
    ExprList columns;
    for (const RowSource& source : sources) {
      context_.result.positions.push_back(source.table->oid);
      columns.insert(columns.end(), {MakeColumn(source.table_oid), MakeColumn(source.row_id)});
    }
    values_.insert(values_.begin() + static_cast<ptrdiff_t>(output_count_), columns.begin(),
                   columns.end());
    const auto shift = [&](size_t& value) { value += value >= output_count_ ? columns.size() : 0; };
    for (Ordering& key : order_) shift(key.value);
    output_count_ += columns.size();
  }

  std::vector<SortKey> SortKeys() const {
    std::vector<SortKey> keys;
    for (const Ordering& key : order_)
      keys.push_back({values_[key.value], key.descending, key.nulls_first});
    return keys;
  }

  void ProjectValues(size_t count) {
    values_.resize(count);
    node_ = Projected(scope_, node_, values_);
    values_ = ColumnsOf(*node_);
  }

  void AddDistinct(ExprList keys, bool sorted) {
    auto distinct = std::make_shared<DistinctNode>();
    distinct->keys = std::move(keys);
    distinct->sorted = sorted;
    distinct->output = node_->output;
    distinct->inputs = {node_};
    node_ = distinct;
  }

  void StackDistinct() {
    node_ = ExpandSetFunctions(scope_, node_, nullptr);
    ProjectValues(values_.size());
    AddDistinct(values_, /*sorted=*/false);
    node_ = Sorted(node_, SortKeys());
  }

  // What the sort does not need is computed after it, and so only for the rows that are read.
  void StackSorted() {
    bool sorts_by_set_function = false;
    for (const Ordering& key : order_) {
      ForEachColumn(*values_[key.value], [&](const Expr& column) {
        sorts_by_set_function |= context_.InfoOf(column.index).role == ColumnRole::kSetFunction;
      });
    }
    if (sorts_by_set_function) node_ = ExpandSetFunctions(scope_, node_, nullptr);
    ComputeSortKeys();
    node_ = Sorted(node_, SortKeys());
    if (!distinct_on_.empty()) {
      ExprList keys;
      for (const size_t value : distinct_on_) keys.push_back(values_[value]);
      AddDistinct(std::move(keys), /*sorted=*/true);
    }
    if (!locks_.targets.empty()) {
      auto lock = std::make_shared<LockRowsNode>();
      lock->targets = std::move(locks_.targets);
      lock->recheck = std::move(recheck_);
      lock->output = node_->output;
      lock->inputs = {node_};
      node_ = lock;
      context_.result.locks_rows = true;
    }
    node_ = ExpandSetFunctions(scope_, node_, nullptr);
    const bool is_as_wanted = node_ == result_.node || (select_.form > Form::kValues);
    if (!is_as_wanted) ProjectValues(select_.with_ties ? values_.size() : output_count_);
  }

  // A locked row may be replaced by a newer version, so its values are computed again.
  void ComputeSortKeys() {
    std::vector<size_t> positions;
    ExprList computed;
    for (const Ordering& key : order_) {
      const ExprPtr& value = values_[key.value];
      if (value->kind == ExprKind::kColumn) continue;
      if (!locks_.targets.empty() && !value->Has(Expr::kIsVolatile)) continue;
      positions.push_back(key.value);
      computed.push_back(value);
    }
    node_ = Extended(scope_, node_, computed);
    for (size_t i = 0; i < positions.size(); ++i) values_[positions[i]] = computed[i];
  }

  void StackLimit() {
    if (limit_ == nullptr && skip_ == nullptr) return;
    auto limit = std::make_shared<LimitNode>();
    limit->limit = limit_;
    limit->offset = skip_;
    if (select_.with_ties) {
      for (const SortKey& key : SortKeys()) limit->ties.push_back(key.expr);
    }
    limit->output = node_->output;
    limit->inputs = {node_};
    node_ = limit;
    if (node_->output.size() > output_count_) ProjectValues(output_count_);
  }

  Scope& scope_;
  Context& context_;
  const ast::Select& select_;
  const QueryOptions& options_;

  BoundQuery result_;
  NodePtr node_;
  ExprList values_;  // The outputs, then what only the sort needs.
  size_t output_count_ = 0;
  RowLocks locks_;
  ExprList recheck_;
  bool rows_are_tables_ = false;
  ExprList group_keys_;
  ExprList having_;
  std::vector<Ordering> order_;
  std::vector<size_t> distinct_on_;
  ExprPtr limit_;
  ExprPtr skip_;
};

}  // namespace

StatusOr<std::vector<ScopeColumn>> BindTargets(Scope& scope, Clause clause,
                                               std::span<const ast::Target> targets) {
  const Override<Clause> in_clause(scope.clause, clause);
  std::vector<ScopeColumn> columns;
  for (const ast::Target& target : targets) {
    RETURN_IF_ERROR(BindExpanding(scope, *target.expression, columns));
    if (!target.alias.empty() && !Expands(*target.expression)) columns.back().name = target.alias;
    if (columns.size() > kMaxTargets) {
      return SqlError(sqlstate::kTooManyColumns, "target lists can have at most ", kMaxTargets,
                      " entries");
    }
  }
  return columns;
}

StatusOr<BoundQuery> BindQueryIn(Scope& scope, const ast::Select& select,
                                 const QueryOptions& options) {
  const Context::Nesting nesting(scope.context,
                                 select.form > Form::kValues ? 1 : kQueryNestingCost);
  RETURN_IF_ERROR(nesting.Check());
  const Override<bool> hiding(scope.context.may_hide_literals, false);
  ASSIGN_OR_RETURN(std::shared_ptr<WithNode> with,
                   BindWith(scope, select.with, options.is_statement));
  ASSIGN_OR_RETURN(BoundQuery query, std::make_unique<SelectBinder>(scope, select, options)->Run());
  query.node = AttachWith(std::move(with), query.node);
  return query;
}

StatusOr<BoundQuery> BindQuery(Context& context, Scope* parent, const ast::Select& select,
                               const QueryOptions& options) {
  Scope scope(context, parent);
  return BindQueryIn(scope, select, options);
}

}  // namespace tenon::binding
