// The builder as the query operators see it: a chain of scopes that bind outer columns and CTEs.
#ifndef TENON_CORE_EXEC_QUERY_SCOPE_H_
#define TENON_CORE_EXEC_QUERY_SCOPE_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/exec/operator.h"
#include "core/exec/query/sieve.h"

namespace tenon {

class RowBuffer;
class Scope;

// What a CteScanNode reads.
class CteSource {
 public:
  virtual ~CteSource() = default;
  virtual const RowBuffer& rows() const = 0;
  // Adds to the rows. False if there are no more.
  virtual StatusOr<bool> Extend(uint32_t budget) = 0;
};

// A plan that an expression runs, outside the tree of operators.
class SubqueryPlan {
 public:
  virtual ~SubqueryPlan() = default;
  virtual void Close() = 0;
  // For one with a single result in a statement: computes that now, so that workers can read it.
  virtual Status Settle() = 0;
};

// What all scopes of one execution share.
class ScopeRoot {
 public:
  virtual ~ScopeRoot() = default;
  virtual StatusOr<OperatorPtr> Build(Scope& scope, const Node& node) = 0;

  RunState run;
  bool allows_workers = true;
  bool is_parallel_unsafe = false;
  std::deque<Constant> parameters;
  absl::flat_hash_set<SubqueryPlan*> subqueries;  // To close when the statement ends.
  std::vector<CteSource*> changing_ctes;          // To run to their end before that.
  // Of each subquery with a single result, the first plan that was built.
  absl::flat_hash_map<const Subquery*, SubqueryPlan*> constant_subqueries;
};

class Scope final : public OperatorBuilder {
 public:
  Scope(ScopeRoot& root, SessionContext& session) : root_(root), session_(session) {}

  // Every builder is a Scope.
  static Scope& Of(OperatorBuilder& builder) { return static_cast<Scope&>(builder); }

  // New scopes inside this one, which last as long as it does.
  Scope& WithOuterColumns(std::span<const ColumnRef> columns);
  Scope& ForCtePlan();
  Scope& ForWorker();
  Scope& WithSieve(SieveRequest request);

  // What enclosing scopes ask of this scan.
  std::vector<SieveRequest> SievesFor(const Node& scan) const;

  // Notes that a worker's expression reads the result of one of the leader's subqueries.
  void Borrow(SubqueryPlan& subquery);
  // Of a scope made by ForWorker: all such.
  std::span<SubqueryPlan* const> borrowed_subqueries() const { return borrowed_subqueries_; }

  // The value of the column at this position of WithOuterColumns.
  Constant& outer_value(size_t position) { return outer_values_[position]; }

  // `varies` says that the rows may change within a statement.
  void AddCte(uint32_t id, CteSource& source, bool varies) {
    ctes_.push_back({id, &source, varies});
  }
  CteSource* FindCte(uint32_t id) const;

  // True if `node`, built here, reads nothing that can change from one pass to the next.
  bool IsSameInEveryPass(const Node& node) const;
  bool ReadsVaryingCte(const Node& node) const;
  // True if its plan gives the same rows throughout a statement.
  bool IsConstant(const Subquery& subquery) const;

  // The rows of `node` as `exprs`.
  StatusOr<OperatorPtr> BuildAs(const Node& node, ExprList exprs);
  // `input`, whose columns are `columns`, with those of `output` instead.
  StatusOr<OperatorPtr> Arrange(OperatorPtr input, std::span<const ColumnRef> columns,
                                std::span<const ColumnRef> output) {
    return Select(std::move(input), columns, {}, ColumnExprs(output));
  }

  ScopeRoot& root() { return root_; }
  SessionContext& session() override { return session_; }
  RunState& run() override { return root_.run; }
  bool in_cte() const override { return in_cte_; }
  bool SuitsWorkers(std::span<const ExprPtr> exprs) const override;
  StatusOr<OperatorPtr> Build(const Node& node) override { return root_.Build(*this, node); }
  StatusOr<OperatorPtr> Select(OperatorPtr input, std::span<const ColumnRef> columns,
                               ExprList conditions, ExprList outputs) override;
  StatusOr<const Vector*> Parameter(uint32_t index) override;
  StatusOr<const Vector*> OuterColumn(ColumnId id) override;
  StatusOr<std::unique_ptr<FunctionCall>> OpenSubquery(const Expr& expr) override;

 private:
  struct Cte {
    uint32_t id;
    CteSource* source;
    bool varies;
  };

  Scope& NewChild(SessionContext& session);
  const Constant* FindOuterColumn(ColumnId id) const;
  const Cte* FindCteEntry(uint32_t id) const;

  ScopeRoot& root_;
  SessionContext& session_;
  Scope* parent_ = nullptr;
  bool in_cte_ = false;
  std::vector<ColumnId> outer_ids_;
  std::deque<Constant> outer_values_;
  std::vector<Cte> ctes_;
  SieveRequest sieve_;
  std::vector<SubqueryPlan*> borrowed_subqueries_;
  std::vector<std::unique_ptr<SessionContext>> worker_sessions_;
  std::vector<std::unique_ptr<Scope>> children_;
};

// Visits the id of every column that an expression in the tree reads.
void ForEachColumnRead(const Node& node, absl::FunctionRef<void(ColumnId)> visit);

// Those of `columns` that the tree reads, or that the expressions do.
std::vector<ColumnRef> ColumnsReadBy(const Node& node, std::span<const ColumnRef> columns);
std::vector<ColumnRef> ColumnsReadBy(std::span<const ExprPtr> exprs,
                                     std::span<const ColumnRef> columns);

template <typename T>
std::vector<T> Concatenated(std::vector<T> first, const std::vector<T>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// -1 if it is not there.
int PositionOf(ColumnId id, std::span<const ColumnRef> columns);

// Fails with 53200 if `bytes`, of something that cannot go to disk, are past the query's limit.
Status CheckQueryMemory(const SessionContext& session, size_t bytes);

// What one operator's hash tables may take. With the buffers of its files, that keeps it within
// work_mem times hash_mem_multiplier.
size_t HashMemoryBytes(const SessionContext& session);

// Holds an error back until the rows before it have been handed on.
class DeferredError {
 public:
  Status Defer(Status status, bool has_rows) {
    if (status.ok() || !has_rows) return status;
    error_ = std::move(status);
    return OkStatus();
  }
  Status Take() { return error_.ok() ? OkStatus() : std::exchange(error_, OkStatus()); }
  void Clear() { Take().IgnoreError(); }

 private:
  Status error_;
};

// Gives each batch of an open operator to `consume`.
Status Drain(Operator& input, absl::FunctionRef<Status(const Batch&)> consume);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SCOPE_H_
