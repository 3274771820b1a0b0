#include "core/sql/tree/quantified_call.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "core/runtime/type_operations.h"
#include "core/sql/tree/program.h"
#include "tenon/array.h"

namespace tenon {
namespace {

constexpr uint32_t kChunk = 128;

// Whether `body` is variable 0 compared with variable 1 by their key bytes.
bool IsKeyComparison(const Expr& body, KeyComparison comparison) {
  if (body.kind != ExprKind::kCall || body.function->comparison != comparison) return false;
  for (uint32_t i = 0; i < 2; ++i) {
    if (body.args[i]->kind != ExprKind::kVariable || body.args[i]->index != i) return false;
  }
  return true;
}

class QuantifiedCall final : public FunctionCall {
 public:
  QuantifiedCall(SessionContext& session, const Expr& expr, TypeRef element,
                 std::unique_ptr<FunctionCall> compare)
      : FunctionCall(session, {.args = {expr.args[0]->type, expr.args[1]->type},
                               .result = kBoolType,
                               .function_flags = TENON_FN_TAKES_NULLS}),
        decisive_(expr.kind == ExprKind::kAny),
        compare_(std::move(compare), kChunk),
        elements_(element.width, kChunk) {}

  // For = ANY and <> ALL, which can look a value up among the keys of a constant array.
  void EnableHashing(VectorCall value_key, VectorCall element_key) {
    value_key_.emplace(std::move(value_key));
    element_key_.emplace(std::move(element_key));
  }

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    if (value_key_ && IsConstant(*args[1]) && !IsNull(*args[1], 0) && rows.count > 1) {
      return session().FromStatus(LookUp(*args[0], RawAt(*args[1], 0), rows, result));
    }
    for (const uint32_t row : rows) {
      if (IsNull(*args[1], row)) {
        SetNull(result, row);
        continue;
      }
      Status status =
          Compare(ConstantOf(*args[0], row), ArrayView(RawAt(*args[1], row)), result, row);
      if (status.ok()) continue;
      if (compare_.failed_row() == TENON_NO_ROW) return session().Raise(std::move(status));
      if (!FailRow(row, std::move(status))) return TENON_FAILED;
    }
    return TENON_OK;
  }

  Status Compare(const Vector& value, const ArrayView& array, Vector& result, uint32_t row) {
    const Vector* operands[] = {&value, &elements_};
    bool saw_null = false;
    for (uint32_t start = 0; start < array.size(); start += kChunk) {
      const uint32_t count = std::min(kChunk, array.size() - start);
      for (uint32_t i = 0; i < count; ++i) array.CopyTo(start + i, elements_, i);
      RETURN_IF_ERROR(compare_.Run(operands, Rows::First(count)));
      for (uint32_t i = 0; i < count; ++i) {
        if (IsNull(compare_.result(), i)) {
          saw_null = true;
        } else if (ValueAt<bool>(compare_.result(), i) == decisive_) {
          Values<bool>(result)[row] = decisive_;
          return OkStatus();
        }
      }
      RETURN_IF_ERROR(session().CheckInterrupt());
    }
    Values<bool>(result)[row] = !decisive_;
    if (saw_null) SetNull(result, row);
    return OkStatus();
  }

  Status Hash(std::string_view stored) {
    hashed_array_.clear();
    keys_.clear();
    key_memory_.Reset();
    const ArrayView array(stored);
    for (uint32_t start = 0; start < array.size(); start += kChunk) {
      const uint32_t count = std::min(kChunk, array.size() - start);
      for (uint32_t i = 0; i < count; ++i) array.CopyTo(start + i, elements_, i);
      RETURN_IF_ERROR(element_key_->Run(elements_, Rows::First(count)));
      for (uint32_t i = 0; i < count; ++i) {
        if (!IsNull(elements_, i)) keys_.insert(key_memory_.Copy(RawAt(element_key_->result(), i)));
      }
    }
    hashed_array_ = stored;
    return OkStatus();
  }

  Status LookUp(const Vector& values, std::string_view stored, Rows rows, Vector& result) {
    if (stored != hashed_array_) RETURN_IF_ERROR(Hash(stored));
    RETURN_IF_ERROR(value_key_->Run(values, rows));
    const ArrayView array(stored);
    for (const uint32_t row : rows) {
      const bool is_null = IsNull(values, row);
      const bool found = !is_null && keys_.contains(RawAt(value_key_->result(), row));
      Values<bool>(result)[row] = found == decisive_;
      if (!found && (array.has_nulls() || (is_null && !array.empty()))) SetNull(result, row);
    }
    return OkStatus();
  }

  const bool decisive_;  // The comparison's result that settles a row.
  VectorCall compare_;
  VectorBuffer elements_;
  std::optional<VectorCall> value_key_;
  std::optional<VectorCall> element_key_;
  std::string hashed_array_;
  Arena key_memory_;
  absl::flat_hash_set<std::string_view> keys_;
};

}  // namespace

StatusOr<std::unique_ptr<FunctionCall>> OpenQuantifiedCall(SessionContext& session,
                                                           const Expr& expr, TypeRef element) {
  const TypeRef operands[] = {expr.args[0]->type, element};
  ASSIGN_OR_RETURN(std::unique_ptr<FunctionCall> compare,
                   OpenBody(session, expr.args[2], operands));
  auto call = std::make_unique<QuantifiedCall>(session, expr, element, std::move(compare));
  const KeyComparison membership =
      expr.kind == ExprKind::kAny ? KeyComparison::kEqual : KeyComparison::kNotEqual;
  const KeyTraits traits = KeyTraitsOf(session, element.oid);
  if (IsKeyComparison(*expr.args[2], membership) && traits.has_key &&
      traits.family == KeyTraitsOf(session, operands[0].oid).family) {
    ASSIGN_OR_RETURN(VectorCall value_key,
                     OpenTypeOperation(session, TypeOperation::kKey, operands[0]));
    ASSIGN_OR_RETURN(VectorCall element_key,
                     OpenTypeOperation(session, TypeOperation::kKey, element, kChunk));
    call->EnableHashing(std::move(value_key), std::move(element_key));
  }
  return std::unique_ptr<FunctionCall>(std::move(call));
}

}  // namespace tenon
