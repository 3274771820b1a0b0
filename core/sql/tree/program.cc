#include "core/sql/tree/program.h"

#include <algorithm>
#include <utility>

#include "core/catalog/registry.h"
#include "core/sql/tree/lowering.h"

namespace tenon {
namespace {

class CompiledProgram final : public Program {
 public:
  explicit CompiledProgram(SessionContext& session) : session_(session) {}
  ~CompiledProgram() override {
    if (program_ != nullptr) evaluator_->release(program_);
  }

  Status Compile(const ProgramSpec& spec) {
    evaluator_ = session_.registry().evaluator();
    if (evaluator_ == nullptr) {
      return SqlError(sqlstate::kObjectNotInPrerequisiteState, "no expression evaluator is loaded")
          .Hint("Put expr.so in the plugin folder.");
    }
    Lowering lowering(session_, spec, inputs_);
    std::vector<const tenon_node*> roots;
    for (const std::span<const ExprPtr> exprs : {spec.conditions, spec.outputs}) {
      for (const ExprPtr& expr : exprs) {
        ASSIGN_OR_RETURN(roots.emplace_back(), lowering.Lower(*expr));
      }
    }
    output_count_ = spec.outputs.size();
    const tenon_program_source source{sizeof source,
                                      lowering.node_count(),
                                      static_cast<uint32_t>(inputs_.vectors.size()),
                                      spec.capacity,
                                      static_cast<uint32_t>(spec.conditions.size()),
                                      static_cast<uint32_t>(output_count_),
                                      roots.data(),
                                      roots.data() + spec.conditions.size()};
    return session_.ToStatus(evaluator_->compile(&session_, &source, &program_));
  }

  Status Run(const Batch& input, Batch& output) override {
    return session_.ToStatus(RunRaw(input.columns.data(), input.rows, output));
  }

  // Leaves an error on the session.
  tenon_status RunRaw(const Vector* const* columns, Rows rows, Batch& output) {
    for (const ProgramInputs::FromBatch& link : inputs_.from_batch) {
      inputs_.vectors[link.input] = columns[link.column];
    }
    tenon_program_result result{.size = sizeof result};
    const tenon_status status = evaluator_->run(program_, inputs_.vectors.data(), rows, &result);
    output = {{result.outputs, output_count_}, result.rows};
    failed_row_ = result.failed_row;
    return status;
  }

  uint32_t failed_row() const override { return failed_row_; }
  std::string_view Listing() override { return View(evaluator_->list(program_)); }

 private:
  SessionContext& session_;
  const tenon_evaluator* evaluator_ = nullptr;
  void* program_ = nullptr;
  ProgramInputs inputs_;
  size_t output_count_ = 0;
  uint32_t failed_row_ = TENON_NO_ROW;
};

class BodyCall final : public FunctionCall {
 public:
  BodyCall(SessionContext& session, CallSite site)
      : FunctionCall(session, std::move(site)), program_(session) {}

  Status Compile(const ExprPtr& body) {
    return program_.Compile({.outputs = {&body, 1}, .variables = site().args});
  }

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    while (!rows.empty()) {
      Batch output;
      const tenon_status status = program_.RunRaw(args, rows, output);
      for (const uint32_t row : output.rows) {
        if (IsNull(*output.columns[0], row)) {
          SetNull(result, row);
        } else if (!SetResult(result, row, RawAt(*output.columns[0], row))) {
          return TENON_FAILED;
        }
      }
      if (status == TENON_OK) break;
      const uint32_t failed = program_.failed_row();
      if (!ForwardError({.failed_row = failed}, failed)) return TENON_FAILED;
      rows = rows.Slice(output.rows.count + 1, rows.count - output.rows.count - 1);
    }
    return TENON_OK;
  }

  CompiledProgram program_;
};

// Whether `body` is one kernel over its variables, in their order.
bool IsBareCall(const Expr& body, size_t variable_count) {
  if (body.kind != ExprKind::kCall || body.function->is_relabel() ||
      body.args.size() != variable_count) {
    return false;
  }
  uint32_t position = 0;
  return std::all_of(body.args.begin(), body.args.end(), [&](const ExprPtr& arg) {
    return arg->kind == ExprKind::kVariable && arg->index == position++;
  });
}

}  // namespace

StatusOr<std::unique_ptr<Program>> Program::Compile(SessionContext& session,
                                                    const ProgramSpec& spec) {
  auto program = std::make_unique<CompiledProgram>(session);
  RETURN_IF_ERROR(program->Compile(spec));
  return std::unique_ptr<Program>(std::move(program));
}

StatusOr<Value> Evaluate(SessionContext& session, const ExprPtr& expr, ProgramScope* scope) {
  if (expr->kind == ExprKind::kConstant) return expr->value;
  CompiledProgram program(session);
  RETURN_IF_ERROR(program.Compile({.outputs = {&expr, 1}, .scope = scope, .capacity = 1}));
  Batch output;
  RETURN_IF_ERROR(program.Run({{}, Rows::First(1)}, output));
  return Value::At(*output.columns[0], 0);
}

StatusOr<std::unique_ptr<FunctionCall>> OpenBody(SessionContext& session, const ExprPtr& body,
                                                 std::span<const TypeRef> variables) {
  if (IsBareCall(*body, variables.size())) return OpenCallOf(session, *body);
  auto call =
      std::make_unique<BodyCall>(session, CallSite{.args = {variables.begin(), variables.end()},
                                                   .result = body->type,
                                                   .function_flags = TENON_FN_TAKES_NULLS});
  RETURN_IF_ERROR(call->Compile(body));
  return std::unique_ptr<FunctionCall>(std::move(call));
}

}  // namespace tenon
