#include "core/exec/query/top_bound.h"

#include <optional>
#include <utility>

#include "core/exec/query/key_hasher.h"

namespace tenon {
namespace {

constexpr Oid kVarcharOid = 1043;  // It has the bytes, and borrows the operators, of text.

std::optional<VectorCall> OpenComparison(SessionContext& session, const char* name, TypeRef type) {
  const TypeRef operand = type.oid == kVarcharOid ? kTextType : type;
  const TypeRef operands[] = {operand, operand};
  StatusOr<std::unique_ptr<FunctionCall>> call =
      session.server().resolver->OpenFunction(session, name, operands);
  if (!call.ok() || ((*call)->site().function_flags & TENON_FN_KEY_ORDER) == 0) return std::nullopt;
  return VectorCall(*std::move(call));
}

}  // namespace

class TopBound::Test final : public Sieve {
 public:
  Test(SessionContext& session, TopBound& bound)
      : bound_(bound),
        value_(bound.key_.expr->type.width),
        within_(
            OpenComparison(session, bound.key_.descending ? ">=" : "<=", bound.key_.expr->type)) {}

  StatusOr<Rows> Sift(const Vector& column, Rows rows, uint16_t* storage) override {
    if (version_ != bound_.version_.load(std::memory_order_relaxed)) {
      const std::lock_guard lock(bound_.mutex_);
      version_ = bound_.version_;
      value_.Set(bound_.value_);
    }
    if (IsNull(value_, 0) || !within_) return rows;
    const Vector* args[] = {&column, &value_};
    RETURN_IF_ERROR(within_->Run(args, rows));
    const Vector within = within_->result();
    const bool nulls_first = bound_.key_.nulls_first;
    return ChooseRows(rows, storage, [&](uint32_t row) {
      return within.nulls[row] != 0 ? nulls_first : Values<uint8_t>(within)[row] != 0;
    });
  }

 private:
  TopBound& bound_;
  uint64_t version_ = 0;
  Constant value_;
  std::optional<VectorCall> within_;
};

void TopBound::Clear() {
  const std::lock_guard lock(mutex_);
  value_ = {};
  ++version_;
}

void TopBound::Offer(std::string_view keys, const Vector& first_key, uint32_t row) {
  if (IsNull(first_key, row)) return;
  const std::lock_guard lock(mutex_);
  if (!value_.is_null() && keys >= keys_) return;
  keys_ = keys;
  value_ = Value::At(first_key, row);
  ++version_;
}

std::unique_ptr<Sieve> TopBound::OpenSieve(SessionContext& session) {
  return std::make_unique<Test>(session, *this);
}

}  // namespace tenon
