// Subqueries in expressions. The evaluator sees each as a call over its outer values.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/exec/query/key_table.h"
#include "core/exec/query/operators.h"
#include "core/runtime/row_buffer.h"
#include "core/runtime/type_operations.h"
#include "tenon/array.h"

namespace tenon {
namespace {

CallSite SiteOfSubquery(const Expr& expr) {
  return {.args = TypesOf(expr.args), .result = expr.type, .function_flags = TENON_FN_TAKES_NULLS};
}

// Runs the plan for each row; or, if it reads no parameter, once in a statement. On a worker thread
// it has no plan, and reads the result of its `source`.
class SubqueryCall : public FunctionCall, public SubqueryPlan {
 public:
  SubqueryCall(Scope& scope, const Expr& expr)
      : FunctionCall(scope.session(), SiteOfSubquery(expr)),
        subquery_(expr.subquery),
        inner_(scope.WithOuterColumns(subquery_->parameters)),
        is_constant_(scope.IsConstant(*subquery_)) {}
  ~SubqueryCall() override {
    ScopeRoot& root = inner_.root();
    root.subqueries.erase(this);
    const auto first = root.constant_subqueries.find(subquery_.get());
    if (first != root.constant_subqueries.end() && first->second == this)
      root.constant_subqueries.erase(first);
  }

  void Close() override { plan_->Close(); }

  Status Settle() final {
    const uint64_t run = inner_.run().number;
    if (source_ != this || (is_constant_ && result_of_run_ == run)) return OkStatus();
    RETURN_IF_ERROR(Compute());
    result_of_run_ = run;
    return OkStatus();
  }

  Status BuildPlan(Scope& scope, ExprList outputs) {
    ScopeRoot& root = scope.root();
    if (session().is_worker()) {
      const auto first = root.constant_subqueries.find(subquery_.get());
      if (first == root.constant_subqueries.end())
        return SqlError(sqlstate::kInternalError, "a worker was given a subquery to run");
      source_ = static_cast<SubqueryCall*>(first->second);
      scope.Borrow(*first->second);
      return OkStatus();
    }
    ASSIGN_OR_RETURN(plan_, inner_.BuildAs(*subquery_->plan, std::move(outputs)));
    root.subqueries.insert(this);
    if (is_constant_) root.constant_subqueries.try_emplace(subquery_.get(), this);
    return OkStatus();
  }

 protected:
  // Runs the plan, and keeps what it gives.
  virtual Status Compute() = 0;

  void SetParameters(const Vector* const* args, uint32_t row) {
    for (size_t i = 0; i < subquery_->parameters.size(); ++i)
      inner_.outer_value(i).Set(*args[i], row);
  }

  // An error in a subquery belongs to its row, but no TRY may catch it: it could be a fault.
  tenon_status Fail(uint32_t row, Status error) {
    errors().failed_row = row;
    return session().Raise(std::move(error));
  }

  const std::shared_ptr<const Subquery> subquery_;
  Scope& inner_;
  const bool is_constant_;
  OperatorPtr plan_;
  const SubqueryCall* source_ = this;

 private:
  uint64_t result_of_run_ = 0;
};

// A scalar, EXISTS or ARRAY subquery.
class ValueSubquery final : public SubqueryCall {
 public:
  ValueSubquery(Scope& scope, const Expr& expr, TypeRef element)
      : SubqueryCall(scope, expr), element_(element), value_(expr.type.width) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    const Vector& value = static_cast<const ValueSubquery*>(source_)->value_;
    for (const uint32_t row : rows) {
      if (!is_constant_) SetParameters(args, row);
      if (Status status = Settle(); !status.ok()) return Fail(row, std::move(status));
      if (is_constant_ || IsNull(value, 0)) {
        CopyElement(value, 0, result, row);
      } else if (!SetResult(result, row, RawAt(value, 0))) {
        return TENON_FAILED;
      }
    }
    return TENON_OK;
  }

  Status Compute() override {
    RETURN_IF_ERROR(plan_->Open());
    if (subquery_->kind == SubqueryKind::kArray) return ComputeArray();
    Batch batch;
    RETURN_IF_ERROR(plan_->Next(subquery_->kind == SubqueryKind::kExists ? 1 : 2, batch));
    if (subquery_->kind == SubqueryKind::kExists) {
      value_.Set(Value::Of(!batch.rows.empty()));
      return OkStatus();
    }
    value_.SetToNull();
    if (batch.rows.empty()) return OkStatus();
    value_.Set(*batch.columns[0], batch.rows[0]);
    if (batch.rows.count == 1) RETURN_IF_ERROR(plan_->Next(1, batch));
    if (batch.rows.empty()) return OkStatus();
    return SqlError(sqlstate::kCardinalityViolation,
                    "more than one row returned by a subquery used as an expression");
  }

  Status ComputeArray() {
    const bool stacks = subquery_->plan->output[0].type.oid == site().result.oid;
    ArrayBuilder array(element_.oid, element_.width);
    ArrayShape inner;
    uint32_t count = 0;
    RETURN_IF_ERROR(Drain(*plan_, [&](const Batch& batch) -> Status {
      for (const uint32_t row : batch.rows) {
        if (stacks) {
          RETURN_IF_ERROR(AddSubarray(*batch.columns[0], row, count == 0, inner, array));
        } else {
          array.AddRow(*batch.columns[0], row);
        }
        ++count;
        if (array.TooLarge())
          return SqlError(sqlstate::kProgramLimitExceeded,
                          "array size exceeds the maximum allowed");
      }
      return OkStatus();
    }));
    ArrayShape shape = ArrayShape::List(count);
    for (int d = 0; d < inner.rank; ++d) shape.dimensions[shape.rank++] = inner.dimensions[d];
    value_.SetToRaw(array.Finish(shape));
    return OkStatus();
  }

  static Status AddSubarray(const Vector& column, uint32_t row, bool is_first, ArrayShape& shape,
                            ArrayBuilder& array) {
    if (IsNull(column, row))
      return SqlError(sqlstate::kNullValueNotAllowed, "cannot accumulate null arrays");
    const ArrayView part(RawAt(column, row));
    if (is_first) shape = part.shape();
    if (part.empty() || part.shape() != shape) {
      return SqlError(sqlstate::kArraySubscriptError,
                      "cannot accumulate empty arrays, or arrays of different dimensionality");
    }
    if (shape.rank == kMaxArrayDimensions) {
      return SqlError(sqlstate::kProgramLimitExceeded,
                      "number of array dimensions exceeds the maximum allowed");
    }
    array.AddElements(part, 0, part.size());
    return OkStatus();
  }

  const TypeRef element_;
  Constant value_;
};

// The two sides of a test that is key equalities and nothing else.
struct Equalities {
  ExprList outer;
  ExprList inner;
};

std::optional<Equalities> EqualitiesOf(const Subquery& subquery) {
  ExprList terms;
  SplitConjuncts(subquery.test, terms);
  Equalities sides;
  for (const ExprPtr& term : terms) {
    if (term->kind != ExprKind::kCall || term->function->comparison != KeyComparison::kEqual ||
        term->Has(Expr::kIsVolatile) ||
        !ColumnsReadBy({&term->args[0], 1}, subquery.plan->output).empty() ||
        !ColumnsReadBy({&term->args[1], 1}, subquery.parameters).empty()) {
      return std::nullopt;
    }
    sides.outer.push_back(term->args[0]);
    sides.inner.push_back(term->args[1]);
  }
  return sides;
}

// ANY and IN. The rows of a plan without parameters are kept, and hashed if the test allows it.
class AnySubquery final : public SubqueryCall {
 public:
  AnySubquery(Scope& scope, const Expr& expr)
      : SubqueryCall(scope, expr), kept_(session(), WidthsOf(subquery_->plan->output)) {}

  Status Build(Scope& scope) {
    const std::vector<ColumnRef>& output = subquery_->plan->output;
    RETURN_IF_ERROR(BuildPlan(scope, ColumnExprs(output)));
    reader_.emplace(source().kept_);
    ASSIGN_OR_RETURN(test_, inner_.Compile(output, {}, {&subquery_->test, 1}));
    const std::optional<Equalities> sides = EqualitiesOf(*subquery_);
    if (!is_constant_ || !sides) return OkStatus();
    ASSIGN_OR_RETURN(auto outer, inner_.Compile(subquery_->parameters, {}, sides->outer));
    ASSIGN_OR_RETURN(auto inner, inner_.Compile(output, {}, sides->inner));
    ASSIGN_OR_RETURN(KeyHasher outer_hasher,
                     KeyHasher::Open(session(), TypesOf(sides->outer), TypesOf(sides->inner)));
    ASSIGN_OR_RETURN(KeyHasher inner_hasher,
                     KeyHasher::Open(session(), TypesOf(sides->inner), TypesOf(sides->outer)));
    table_.emplace(inner_hasher.widths());
    outer_keys_ = {std::move(outer), std::move(outer_hasher)};
    inner_keys_ = {std::move(inner), std::move(inner_hasher)};
    return OkStatus();
  }

  void Close() override {
    SubqueryCall::Close();
    kept_.Clear();
    if (table_) table_->Clear();
  }

 private:
  enum class Truth : uint8_t { kFalse, kTrue, kUnknown };

  const AnySubquery& source() const { return *static_cast<const AnySubquery*>(source_); }

  struct Keys {
    // Returns the rows without a NULL key.
    StatusOr<Rows> Prepare(const Batch& batch) {
      Batch values;
      RETURN_IF_ERROR(program->Run(batch, values));
      RETURN_IF_ERROR(hasher.Prepare(values.columns, values.rows));
      return hasher.WithoutNulls(values.rows);
    }
    std::unique_ptr<Program> program;
    KeyHasher hasher;
  };

  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    uint32_t numbers[kBatchRows];
    Status status = is_constant_ ? Settle() : OkStatus();
    if (status.ok() && table_) status = LookUp({{args, site().args.size()}, rows}, numbers);
    if (!status.ok()) return Fail(rows[0], std::move(status));
    for (const uint32_t row : rows) {
      const StatusOr<Truth> truth =
          table_ ? FromLookUp(args, row, numbers[row]) : Search(args, row);
      if (!truth.ok()) return Fail(row, truth.status());
      Values<bool>(result)[row] = *truth == Truth::kTrue;
      if (*truth == Truth::kUnknown) SetNull(result, row);
    }
    return TENON_OK;
  }

  Status Compute() override {
    kept_.Clear();
    has_null_key_ = false;
    if (table_) table_->Clear();
    RETURN_IF_ERROR(plan_->Open());
    return Drain(*plan_, [&](const Batch& batch) {
      // With one key, a look-up settles every row but for whether there are any.
      if (!table_ || inner_keys_.hasher.keys().size() > 1 || kept_.size() == 0)
        RETURN_IF_ERROR(kept_.Append(batch));
      if (!table_) return OkStatus();
      uint32_t numbers[kBatchRows];
      ASSIGN_OR_RETURN(const Rows keyed, inner_keys_.Prepare(batch));
      has_null_key_ = has_null_key_ || keyed.count < batch.rows.count;
      table_->Insert(inner_keys_.hasher, keyed, numbers);
      return CheckQueryMemory(session(), table_->memory_bytes());
    });
  }

  static constexpr uint32_t kNullKey = KeyTable::kAbsent - 1;

  Status LookUp(const Batch& batch, uint32_t* numbers) {
    ASSIGN_OR_RETURN(const Rows keyed, outer_keys_.Prepare(batch));
    for (const uint32_t row : batch.rows) numbers[row] = kNullKey;
    source().table_->Find(outer_keys_.hasher, keyed, numbers);
    return OkStatus();
  }

  StatusOr<Truth> FromLookUp(const Vector* const* args, uint32_t row, uint32_t number) {
    if (number < kNullKey) return Truth::kTrue;
    if (source().kept_.size() == 0 || (number != kNullKey && !source().has_null_key_))
      return Truth::kFalse;
    return inner_keys_.hasher.keys().size() == 1 ? Truth::kUnknown : Search(args, row);
  }

  StatusOr<Truth> Search(const Vector* const* args, uint32_t row) {
    SetParameters(args, row);
    reader_->Rewind();
    if (!is_constant_) RETURN_IF_ERROR(plan_->Open());
    Truth truth = Truth::kFalse;
    for (Batch batch;;) {
      RETURN_IF_ERROR(session().CheckInterrupt());
      RETURN_IF_ERROR(is_constant_ ? reader_->Next(kBatchRows, batch)
                                   : plan_->Next(kBatchRows - 1, batch));
      if (batch.rows.empty()) return truth;
      Batch tested;
      const Status status = test_->Run(batch, tested);
      for (const uint32_t candidate : tested.rows) {
        if (IsNull(*tested.columns[0], candidate)) {
          truth = Truth::kUnknown;
        } else if (ValueAt<bool>(*tested.columns[0], candidate)) {
          return Truth::kTrue;
        }
      }
      RETURN_IF_ERROR(status);
    }
  }

  std::unique_ptr<Program> test_;
  RowBuffer kept_;
  std::optional<RowBuffer::Reader> reader_;
  std::optional<KeyTable> table_;
  Keys outer_keys_;
  Keys inner_keys_;
  bool has_null_key_ = false;
};

}  // namespace

StatusOr<std::unique_ptr<FunctionCall>> OpenSubqueryCall(Scope& scope, const Expr& expr) {
  const Subquery& subquery = *expr.subquery;
  if (subquery.kind == SubqueryKind::kAny) {
    auto call = std::make_unique<AnySubquery>(scope, expr);
    RETURN_IF_ERROR(call->Build(scope));
    return {std::move(call)};
  }
  ExprList outputs = ColumnExprs(subquery.plan->output);
  if (subquery.as_record) outputs = {MakeExpr(ExprKind::kRecord, expr.type, std::move(outputs))};
  ASSIGN_OR_RETURN(const Ref<Type> type, RequireType(scope.session(), expr.type.oid));
  auto call = std::make_unique<ValueSubquery>(scope, expr, type->element);
  RETURN_IF_ERROR(call->BuildPlan(scope, std::move(outputs)));
  return {std::move(call)};
}

}  // namespace tenon
