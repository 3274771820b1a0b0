#include "core/exec/query/scope.h"

#include <algorithm>

#include "core/exec/query/operators.h"
#include "core/runtime/function_call.h"
#include "core/sql/tree/relation.h"

namespace tenon {
namespace {

void ForEachSubquery(const Expr& expr, absl::FunctionRef<void(const Subquery&)> visit) {
  if (!expr.Has(Expr::kHasSubqueries)) return;
  if (expr.subquery != nullptr) visit(*expr.subquery);
  for (const ExprPtr& arg : expr.args) ForEachSubquery(*arg, visit);
}

std::vector<ColumnRef> Among(const absl::flat_hash_set<ColumnId>& ids,
                             std::span<const ColumnRef> columns) {
  std::vector<ColumnRef> found;
  for (const ColumnRef& column : columns) {
    if (ids.contains(column.id)) found.push_back(column);
  }
  return found;
}

}  // namespace

Scope& Scope::NewChild(SessionContext& session) {
  Scope& child = *children_.emplace_back(std::make_unique<Scope>(root_, session));
  child.parent_ = this;
  child.in_cte_ = in_cte_;
  return child;
}

Scope& Scope::WithOuterColumns(std::span<const ColumnRef> columns) {
  Scope& child = NewChild(session_);
  for (const ColumnRef& column : columns) {
    child.outer_ids_.push_back(column.id);
    child.outer_values_.emplace_back(column.type.width);
  }
  return child;
}

Scope& Scope::ForCtePlan() {
  Scope& child = NewChild(session_);
  child.in_cte_ = true;
  return child;
}

Scope& Scope::ForWorker() { return NewChild(*worker_sessions_.emplace_back(session_.NewWorker())); }

Scope& Scope::WithSieve(SieveRequest request) {
  Scope& child = NewChild(session_);
  child.sieve_ = std::move(request);
  return child;
}

std::vector<SieveRequest> Scope::SievesFor(const Node& scan) const {
  std::vector<SieveRequest> requests;
  for (const Scope* scope = this; scope != nullptr; scope = scope->parent_) {
    if (scope->sieve_.column.scan == &scan) requests.push_back(scope->sieve_);
  }
  return requests;
}

void Scope::Borrow(SubqueryPlan& subquery) {
  if (parent_->session_.is_worker()) return parent_->Borrow(subquery);
  borrowed_subqueries_.push_back(&subquery);
}

const Scope::Cte* Scope::FindCteEntry(uint32_t id) const {
  for (const Cte& cte : ctes_) {
    if (cte.id == id) return &cte;
  }
  return parent_ == nullptr ? nullptr : parent_->FindCteEntry(id);
}

CteSource* Scope::FindCte(uint32_t id) const {
  const Cte* cte = FindCteEntry(id);
  return cte == nullptr ? nullptr : cte->source;
}

const Constant* Scope::FindOuterColumn(ColumnId id) const {
  const auto found = std::find(outer_ids_.begin(), outer_ids_.end(), id);
  if (found != outer_ids_.end()) return &outer_values_[found - outer_ids_.begin()];
  return parent_ == nullptr ? nullptr : parent_->FindOuterColumn(id);
}

bool Scope::ReadsVaryingCte(const Node& node) const {
  bool found = false;
  if (node.kind == NodeKind::kCteScan) {
    const Cte* cte = FindCteEntry(node.As<CteScanNode>().cte);
    found = cte != nullptr && cte->varies;
  }
  node.ForEachExpr([&](const ExprPtr& expr) {
    ForEachSubquery(
        *expr, [&](const Subquery& subquery) { found = found || ReadsVaryingCte(*subquery.plan); });
  });
  for (const NodePtr& input : node.inputs) found = found || ReadsVaryingCte(*input);
  return found;
}

bool Scope::IsSameInEveryPass(const Node& node) const {
  bool reads_outer = false;
  ForEachColumnRead(
      node, [&](ColumnId id) { reads_outer = reads_outer || FindOuterColumn(id) != nullptr; });
  return !reads_outer && !ReadsVaryingCte(node);
}

bool Scope::IsConstant(const Subquery& subquery) const {
  return ColumnsReadBy(*subquery.plan, subquery.parameters).empty() &&
         !ReadsVaryingCte(*subquery.plan);
}

bool Scope::SuitsWorkers(std::span<const ExprPtr> exprs) const {
  bool suits = true;
  for (const ExprPtr& expr : exprs) {
    suits = suits && !expr->Has(Expr::kIsVolatile | Expr::kIsParallelUnsafe);
    ForEachSubquery(*expr, [&](const Subquery& subquery) {
      suits = suits && IsConstant(subquery) &&
              (subquery.test == nullptr || SuitsWorkers({&subquery.test, 1}));
    });
  }
  return suits;
}

StatusOr<OperatorPtr> Scope::BuildAs(const Node& node, ExprList exprs) {
  ASSIGN_OR_RETURN(OperatorPtr input, Build(node));
  return Select(std::move(input), node.output, {}, std::move(exprs));
}

StatusOr<OperatorPtr> Scope::Select(OperatorPtr input, std::span<const ColumnRef> columns,
                                    ExprList conditions, ExprList outputs) {
  return MakeSelect(*this, std::move(input),
                    {{columns.begin(), columns.end()}, std::move(conditions), std::move(outputs)});
}

StatusOr<const Vector*> Scope::Parameter(uint32_t index) {
  if (index < root_.parameters.size()) return &root_.parameters[index];
  return SqlError(sqlstate::kUndefinedParameter, "there is no parameter $", index + 1);
}

StatusOr<const Vector*> Scope::OuterColumn(ColumnId id) {
  if (const Constant* value = FindOuterColumn(id)) return value;
  return SqlError(sqlstate::kInternalError, "column #", id, " is not in the plan's scope");
}

StatusOr<std::unique_ptr<FunctionCall>> Scope::OpenSubquery(const Expr& expr) {
  return OpenSubqueryCall(*this, expr);
}

void ForEachColumnRead(const Node& node, absl::FunctionRef<void(ColumnId)> visit) {
  node.ForEachExpr([&](const ExprPtr& expr) {
    ForEachColumn(*expr, [&](const Expr& column) { visit(column.index); });
  });
  for (const NodePtr& input : node.inputs) ForEachColumnRead(*input, visit);
}

std::vector<ColumnRef> ColumnsReadBy(const Node& node, std::span<const ColumnRef> columns) {
  absl::flat_hash_set<ColumnId> ids;
  ForEachColumnRead(node, [&](ColumnId id) { ids.insert(id); });
  return Among(ids, columns);
}

std::vector<ColumnRef> ColumnsReadBy(std::span<const ExprPtr> exprs,
                                     std::span<const ColumnRef> columns) {
  absl::flat_hash_set<ColumnId> ids;
  for (const ExprPtr& expr : exprs) {
    ForEachColumn(*expr, [&](const Expr& column) { ids.insert(column.index); });
  }
  return Among(ids, columns);
}

int PositionOf(ColumnId id, std::span<const ColumnRef> columns) {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].id == id) return static_cast<int>(i);
  }
  return -1;
}

Status CheckQueryMemory(const SessionContext& session, size_t bytes) {
  const int64_t limit_kb = session.settings().query_memory_limit_kb;
  if (limit_kb <= 0 || bytes / 1024 <= static_cast<size_t>(limit_kb)) return OkStatus();
  return SqlError(sqlstate::kOutOfMemory, "out of memory")
      .Detail("The query needs more than tenon.query_memory_limit, which is ", limit_kb, " kB.");
}

size_t HashMemoryBytes(const SessionContext& session) {
  constexpr double kTableShare = 0.65;
  return static_cast<size_t>(static_cast<double>(session.work_mem_bytes()) *
                             session.settings().hash_mem_multiplier * kTableShare);
}

Status Drain(Operator& input, absl::FunctionRef<Status(const Batch&)> consume) {
  while (true) {
    Batch batch;
    RETURN_IF_ERROR(input.Next(kBatchRows, batch));
    if (batch.rows.empty()) return OkStatus();
    RETURN_IF_ERROR(consume(batch));
  }
}

}  // namespace tenon
