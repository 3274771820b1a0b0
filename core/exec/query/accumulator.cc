#include "core/exec/query/accumulator.h"

#include <cstring>

#include "core/exec/query/scope.h"
#include "core/exec/query/sorted_rows.h"
#include "core/sql/tree/callee.h"

namespace tenon {

ExprList InputsOf(const AggregateCall& aggregate) {
  ExprList inputs = Concatenated(aggregate.call->args, ExprsOf(aggregate.order));
  if (aggregate.filter == nullptr) return inputs;
  ExprPtr filter = aggregate.filter;
  // Named, so that the guards and the test all see one evaluation.
  if (filter->Has(Expr::kIsVolatile)) filter = MakeLet({filter}, MakeVariable(0, kBoolType), "$0");
  for (ExprPtr& input : inputs) {
    if (!input->Has(Expr::kCanFail | Expr::kIsVolatile)) continue;
    input = MakeExpr(ExprKind::kCase, input->type, {filter, input, MakeNull(input->type)});
  }
  inputs.push_back(filter);
  return inputs;
}

Rows RowsWhere(const Vector& condition, Rows rows, uint16_t* storage) {
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    storage[count] = row;
    count += !IsNull(condition, row) && ValueAt<bool>(condition, row) ? 1 : 0;
  }
  return {storage, count};
}

StatusOr<Accumulator> Accumulator::Open(SessionContext& session, const Expr& call,
                                        Arena& group_memory) {
  auto site = std::make_unique<FunctionCall>(session, SiteOf(session, call));
  site->set_group_memory(&group_memory);
  RETURN_IF_ERROR(site->Prepare(call.function->aggregate.state));
  return Accumulator(call.function->aggregate, std::move(site));
}

Status Accumulator::Update(const Vector* const* args, Rows rows, const Vector& groups) {
  rows = call_->RowsToRun(args, rows);
  if (rows.empty()) return OkStatus();
  call_->ResetResults();
  return call_->session().ToStatus(code_->update(call_.get(), call_->state(), args, rows, &groups));
}

Status Accumulator::Update(const Vector* const* args, Rows rows, void* group) {
  uint8_t not_null = 0;
  return Update(args, rows, Vector{&group, &not_null, 0, sizeof group, 0, 0});
}

Status Accumulator::Merge(void* const* into, void* const* from, uint32_t count) {
  return call_->session().ToStatus(code_->merge(call_.get(), call_->state(), into, from, count));
}

StatusOr<bool> Accumulator::Remove(const Vector* const* args, Rows rows, void* group) {
  rows = call_->RowsToRun(args, rows);
  if (rows.empty()) return true;
  call_->ResetResults();
  uint32_t gave_up = 0;
  RETURN_IF_ERROR(call_->session().ToStatus(
      code_->remove(call_.get(), call_->state(), args, rows, group, &gave_up)));
  return gave_up == 0;
}

Status Accumulator::Finish(void* const* groups, uint32_t count, VectorBuffer& result) {
  call_->ResetResults();
  result.ClearNulls();
  return call_->session().ToStatus(
      code_->finish(call_.get(), call_->state(), groups, count, &result));
}

char* AllocateGroups(Arena& memory, size_t bytes) {
  char* start = memory.Allocate(bytes + Accumulator::kAlignment);
  start += -reinterpret_cast<uintptr_t>(start) % Accumulator::kAlignment;
  return static_cast<char*>(std::memset(start, 0, bytes));
}

}  // namespace tenon
