// WITH and WITH RECURSIVE.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/exec/query/key_table.h"
#include "core/exec/query/operators.h"
#include "core/runtime/row_buffer.h"

namespace tenon {
namespace {

// The rows of a CTE's plan, as far as any scan has read them.
class SharedRows final : public CteSource {
 public:
  SharedRows(SessionContext& session, OperatorPtr plan, std::vector<uint8_t> widths)
      : plan_(std::move(plan)), rows_(session, std::move(widths)) {}

  const RowBuffer& rows() const override { return rows_; }

  StatusOr<bool> Extend(uint32_t budget) override {
    if (error_.ok() && !ended_) error_ = ReadBatch(budget);
    RETURN_IF_ERROR(error_);
    return !ended_;
  }

  void Forget() {
    rows_.Clear();
    opened_ = ended_ = false;
    error_ = OkStatus();
  }

  void Close() {
    plan_->Close();
    Forget();
  }

 private:
  Status ReadBatch(uint32_t budget) {
    if (!std::exchange(opened_, true)) RETURN_IF_ERROR(plan_->Open());
    Batch batch;
    RETURN_IF_ERROR(plan_->Next(budget, batch));
    ended_ = batch.rows.empty();
    return rows_.Append(batch);
  }

  const OperatorPtr plan_;
  RowBuffer rows_;
  Status error_;  // A plan that has failed cannot go on, but a subquery may ask again.
  bool opened_ = false;
  bool ended_ = false;
};

class With final : public Operator {
 public:
  struct Cte {
    std::unique_ptr<SharedRows> rows;
    bool varies;
  };

  With(std::vector<Cte> ctes, OperatorPtr body) : ctes_(std::move(ctes)), body_(std::move(body)) {}

  void LimitRows(uint64_t rows) override { body_->LimitRows(rows); }

  Status Open() override {
    for (const Cte& cte : ctes_) {
      if (cte.varies) cte.rows->Forget();
    }
    return body_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override { return body_->Next(budget, out); }

  void Close() override {
    body_->Close();
    for (const Cte& cte : ctes_) cte.rows->Close();
  }

 private:
  const std::vector<Cte> ctes_;
  const OperatorPtr body_;
};

// It copies its rows, since another scan may extend the buffer while they are in use.
class CteScan final : public Operator {
 public:
  CteScan(SessionContext& session, CteSource& source, const CteScanNode& node)
      : session_(session), source_(source), copy_(WidthsOf(node.output)) {}

  Status Open() override {
    reader_.emplace(source_.rows());
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    if (reader_->position() == source_.rows().size())
      RETURN_IF_ERROR(source_.Extend(budget).status());
    RETURN_IF_ERROR(reader_->Next(session_.batch_rows(), out));
    copy_.Clear();
    copy_.Append(out.columns, out.rows);
    out = copy_.batch();
    return OkStatus();
  }

  void Close() override { reader_.reset(); }

 private:
  SessionContext& session_;
  CteSource& source_;
  std::optional<RowBuffer::Reader> reader_;
  RowChunk copy_;
};

class RecursiveUnion final : public Operator, public CteSource {
 public:
  RecursiveUnion(SessionContext& session, const RecursiveUnionNode& node)
      : session_(session),
        last_round_(std::make_unique<RowBuffer>(session, WidthsOf(node.output))),
        this_round_(std::make_unique<RowBuffer>(session, WidthsOf(node.output))) {}

  Status Build(Scope& scope, const RecursiveUnionNode& node) {
    ASSIGN_OR_RETURN(start_, scope.Build(node.input(0)));
    Scope& inner = scope.WithOuterColumns({});
    inner.AddCte(node.cte, *this, true);
    ASSIGN_OR_RETURN(step_, inner.Build(node.input(1)));
    if (!node.distinct) return OkStatus();
    ASSIGN_OR_RETURN(hasher_, KeyHasher::Open(session_, TypesOf(node.output)));
    seen_.emplace(hasher_->widths());
    return OkStatus();
  }

  const RowBuffer& rows() const override { return *last_round_; }
  StatusOr<bool> Extend(uint32_t) override { return false; }

  Status Open() override {
    Forget();
    current_ = start_.get();
    return current_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    while (true) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      RETURN_IF_ERROR(current_->Next(budget, out));
      if (out.rows.empty()) {
        if (this_round_->size() == 0) return OkStatus();
        std::swap(last_round_, this_round_);
        this_round_->Clear();
        current_ = step_.get();
        RETURN_IF_ERROR(current_->Open());
        continue;
      }
      if (seen_) RETURN_IF_ERROR(DropSeen(out));
      if (!out.rows.empty()) return this_round_->Append(out);
    }
  }

  void Close() override {
    start_->Close();
    step_->Close();
    Forget();
  }

 private:
  Status DropSeen(Batch& batch) {
    RETURN_IF_ERROR(hasher_->Prepare(batch.columns, batch.rows));
    batch.rows = seen_->InsertUnseen(*hasher_, batch.rows);
    return CheckQueryMemory(session_, seen_->memory_bytes());
  }

  void Forget() {
    last_round_->Clear();
    this_round_->Clear();
    if (seen_) seen_->Clear();
  }

  SessionContext& session_;
  std::unique_ptr<RowBuffer> last_round_;
  std::unique_ptr<RowBuffer> this_round_;
  OperatorPtr start_;
  OperatorPtr step_;
  Operator* current_ = nullptr;
  std::optional<KeyHasher> hasher_;
  std::optional<KeyTable> seen_;
};

}  // namespace

StatusOr<OperatorPtr> BuildWith(Scope& scope, const WithNode& node) {
  Scope& inner = scope.WithOuterColumns({});
  std::vector<With::Cte> ctes;
  for (size_t i = 0; i < node.ctes.size(); ++i) {
    const bool varies = !inner.IsSameInEveryPass(node.input(i));
    ASSIGN_OR_RETURN(OperatorPtr plan, inner.ForCtePlan().Build(node.input(i)));
    ctes.push_back({std::make_unique<SharedRows>(scope.session(), std::move(plan),
                                                 WidthsOf(node.input(i).output)),
                    varies});
    inner.AddCte(node.ctes[i].id, *ctes.back().rows, varies);
    if (node.ctes[i].changes_data) scope.root().changing_ctes.push_back(ctes.back().rows.get());
  }
  const Node& body = *node.inputs.back();
  ASSIGN_OR_RETURN(OperatorPtr rows, inner.BuildAs(body, ColumnExprs(node.output)));
  return OperatorPtr(std::make_unique<With>(std::move(ctes), std::move(rows)));
}

StatusOr<OperatorPtr> BuildCteScan(Scope& scope, const CteScanNode& node) {
  CteSource* source = scope.FindCte(node.cte);
  if (source == nullptr)
    return SqlError(sqlstate::kInternalError, "CTE ", Quoted(node.alias),
                    " is not in the plan's scope");
  return OperatorPtr(std::make_unique<CteScan>(scope.session(), *source, node));
}

StatusOr<OperatorPtr> BuildRecursiveUnion(Scope& scope, const RecursiveUnionNode& node) {
  auto recursion = std::make_unique<RecursiveUnion>(scope.session(), node);
  RETURN_IF_ERROR(recursion->Build(scope, node));
  return OperatorPtr(std::move(recursion));
}

}  // namespace tenon
