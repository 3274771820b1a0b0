#include "core/exec/execution.h"

#include <unordered_map>
#include <utility>

#include "core/exec/builder.h"

namespace tenon {
namespace {

class Measured final : public Operator {
 public:
  Measured(OperatorPtr inner, NodeMeasurement& measurement)
      : inner_(std::move(inner)), measurement_(measurement) {}

  void LimitRows(uint64_t rows) override { inner_->LimitRows(rows); }

  Status Open() override {
    ++measurement_.passes;
    has_given_rows_ = false;
    return Timed([&] { return inner_->Open(); });
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(Timed([&] { return inner_->Next(budget, out); }));
    has_given_rows_ = true;
    measurement_.rows += out.rows.count;
    return OkStatus();
  }

  void Close() override { inner_->Close(); }

 private:
  Status Timed(absl::FunctionRef<Status()> work) {
    const auto start = std::chrono::steady_clock::now();
    Status status = work();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    measurement_.total += elapsed;
    if (!has_given_rows_) measurement_.until_first_row += elapsed;
    return status;
  }

  const OperatorPtr inner_;
  NodeMeasurement& measurement_;
  bool has_given_rows_ = false;
};

class PlanExecution final : public Execution, private ScopeRoot {
 public:
  PlanExecution(SessionContext& session, NodePtr plan, std::span<const TypeRef> parameter_types,
                bool measure)
      : plan_(std::move(plan)), measure_(measure), scope_(*this, session) {
    allows_workers = (TraitsOf(*plan_) & Expr::kIsParallelUnsafe) == 0;
    for (const TypeRef& type : parameter_types) parameters.emplace_back(type.width);
    is_parallel_unsafe = (TraitsOf(*plan_) & Expr::kIsParallelUnsafe) != 0;
  }
  ~PlanExecution() override { Abandon(); }

  Status BuildRoot() {
    ASSIGN_OR_RETURN(root_, scope_.Build(*plan_));
    return OkStatus();
  }

  Constant& parameter(uint32_t index) override { return parameters[index]; }

  Status Start(const Snapshot& snapshot) override {
    Abandon();
    run = {snapshot, run.number + 1};
    running_ = true;
    ended_ = false;
    return root_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    out.rows = {};
    if (ended_) return OkStatus();
    Status status = root_->Next(budget, out);
    ended_ = !status.ok() || out.rows.empty();
    return status;
  }

  Status Finish() override {
    // A later one may read an earlier one, and PostgreSQL finishes the last first.
    for (auto cte = changing_ctes.rbegin(); running_ && cte != changing_ctes.rend(); ++cte) {
      for (bool more = true; more;) {
        ASSIGN_OR_RETURN(more, (*cte)->Extend(kBatchRows));
      }
    }
    Abandon();
    return OkStatus();
  }

  void Abandon() override {
    ended_ = true;
    if (!std::exchange(running_, false)) return;
    root_->Close();
    for (SubqueryPlan* subquery : subqueries) subquery->Close();
  }

  uint64_t rows_changed() const override { return run.rows_changed; }

  const NodeMeasurement* measurement(const Node& node) const override {
    const auto found = measurements_.find(&node);
    return found == measurements_.end() ? nullptr : &found->second;
  }

 private:
  StatusOr<OperatorPtr> Build(Scope& scope, const Node& node) override {
    ASSIGN_OR_RETURN(OperatorPtr built, BuildOperator(scope, node));
    if (!measure_) return built;
    return OperatorPtr(std::make_unique<Measured>(std::move(built), measurements_[&node]));
  }

  const NodePtr plan_;
  const bool measure_;
  std::unordered_map<const Node*, NodeMeasurement> measurements_;
  Scope scope_;
  OperatorPtr root_;
  bool running_ = false;
  bool ended_ = true;
};

}  // namespace

StatusOr<std::unique_ptr<Execution>> Execution::Create(SessionContext& session, NodePtr root,
                                                       std::span<const TypeRef> parameters,
                                                       bool measure) {
  auto execution = std::make_unique<PlanExecution>(session, std::move(root), parameters, measure);
  RETURN_IF_ERROR(execution->BuildRoot());
  return {std::move(execution)};
}

}  // namespace tenon
