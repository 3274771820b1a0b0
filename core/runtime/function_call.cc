#include "core/runtime/function_call.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tenon {
namespace {

constexpr size_t kBatchResultBytes = 32 << 20;
constexpr char kOversizeMessage[] = "the values of one batch are too large";

Status ValueTooLarge() {
  return SqlError(sqlstate::kProgramLimitExceeded, "value is too large")
      .Detail("The limit is ", kMaxValueBytes, " bytes.");
}

size_t LogicalBytes(std::span<const Vector* const> args, Rows rows) {
  size_t bytes = 0;
  for (const Vector* arg : args) {
    for (const uint32_t row : rows) bytes += IsNull(*arg, row) ? 0 : RawAt(*arg, row).size();
  }
  return bytes;
}

class KernelCall final : public FunctionCall {
 public:
  KernelCall(SessionContext& session, const tenon_kernel& kernel, CallSite site)
      : FunctionCall(session, std::move(site)), run_(kernel.run) {}

 private:
  tenon_status Run(const Vector* const* args, Rows rows, Vector& result) override {
    return run_(this, state(), args, rows, &result);
  }

  decltype(tenon_kernel::run) run_;
};

}  // namespace

bool IsOversizeBatch(const Status& status) {
  return status.message() == kOversizeMessage && HasSqlState(status, sqlstate::kOutOfMemory);
}

FunctionCall::FunctionCall(SessionContext& session, CallSite site)
    : session_(session), site_(std::move(site)) {
  for (const TypeRef& arg : site_.args) arg_types_.push_back(arg.oid);
  abi_site_ = {.size = sizeof abi_site_,
               .flags = site_.flags,
               .arg_count = static_cast<uint32_t>(arg_types_.size()),
               .arg_types = arg_types_.data(),
               .result_type = site_.result.oid,
               .result_typmod = site_.result.typmod,
               .data = site_.data};
}

FunctionCall::~FunctionCall() {
  if (release_state_ != nullptr) release_state_(state_);
}

StatusOr<std::unique_ptr<FunctionCall>> FunctionCall::Open(SessionContext& session,
                                                           const tenon_kernel& kernel,
                                                           CallSite site) {
  std::unique_ptr<FunctionCall> call =
      std::make_unique<KernelCall>(session, kernel, std::move(site));
  RETURN_IF_ERROR(call->Prepare(kernel.state));
  return call;
}

Status FunctionCall::Prepare(const tenon_site_state& hooks) {
  if (hooks.prepare == nullptr) return OkStatus();
  RETURN_IF_ERROR(session_.ToStatus(hooks.prepare(this, &state_)));
  release_state_ = hooks.release;
  return OkStatus();
}

Rows FunctionCall::RowsToRun(const Vector* const* args, Rows rows) {
  if ((site_.function_flags & TENON_FN_TAKES_NULLS) != 0) return rows;
  for (uint32_t i = 0; i < abi_site_.arg_count; ++i) {
    const Vector arg = *args[i];
    if (arg.has_nulls == 0) [[likely]]
      continue;
    if (rows_without_nulls_.size() < rows.count) rows_without_nulls_.resize(rows.count);
    uint16_t* kept = rows_without_nulls_.data();
    uint32_t count = 0;
    for (const uint16_t row : rows) {
      kept[count] = row;
      count += IsNull(arg, row) ? 0 : 1;
    }
    rows = {kept, count};
  }
  return rows;
}

tenon_status FunctionCall::Invoke(const Vector* const* args, Rows rows, Vector& result,
                                  tenon_row_errors& errors) {
  const Rows to_run = RowsToRun(args, rows);
  if (to_run.count != rows.count) {
    for (const uint32_t row : rows) SetNull(result, row);
    for (const uint32_t row : to_run) result.nulls[row] = 0;
  }
  errors.failed_row = TENON_NO_ROW;
  if (to_run.empty()) return TENON_OK;
  results_.Reset();
  errors_ = &errors;
  result_ = &result;
  can_split_batch_ = to_run.count > 1;
  tenon_status status = Run(args, to_run, result);
  // Large results of arguments as large are no blow-up, and not every caller can split its batch.
  if (status != TENON_OK && IsOversizeBatch(session_.pending_error()) &&
      LogicalBytes({args, abi_site_.arg_count}, to_run) > kBatchResultBytes / 4) [[unlikely]] {
    session_.TakeError().IgnoreError();
    results_.Reset();
    can_split_batch_ = false;
    status = Run(args, to_run, result);
  }
  errors_ = nullptr;
  return status;
}

tenon_status FunctionCall::Run(const Vector* const*, Rows, Vector&) {
  return session_.Raise(
      SqlError(sqlstate::kInternalError, "this call is not of a scalar function"));
}

char* FunctionCall::Allocate(size_t size) {
  if (size > kMaxValueBytes) [[unlikely]] {
    session_.Raise(ValueTooLarge());
    return nullptr;
  }
  const size_t used = results_.used_bytes();
  if (used > kBatchResultBytes && (can_split_batch_ || used > 2 * kMaxValueBytes)) [[unlikely]] {
    session_.Raise(SqlError(sqlstate::kOutOfMemory, kOversizeMessage));
    return nullptr;
  }
  return results_.Allocate(std::max<size_t>(size, 1));
}

char* FunctionCall::AllocateForGroup(size_t size) {
  if (group_memory_ == nullptr) {
    session_.Raise(SqlError(sqlstate::kInternalError, "only an aggregate has memory for groups"));
    return nullptr;
  }
  // A group that doubles its buffer may ask for twice what its value takes.
  if (size > 2 * kMaxValueBytes) {
    session_.Raise(ValueTooLarge());
    return nullptr;
  }
  return group_memory_->Allocate(std::max<size_t>(size, 1));
}

bool FunctionCall::CatchRow(uint32_t row) {
  if (errors_ == nullptr) return false;
  if (errors_->caught == nullptr) {
    errors_->failed_row = row;
    return false;
  }
  errors_->caught[row] = 1;
  ++errors_->caught_count;
  SetNull(*result_, row);
  return true;
}

bool FunctionCall::FailRow(uint32_t row, Status error) {
  if (CatchRow(row)) return true;
  session_.Raise(std::move(error));
  return false;
}

bool FunctionCall::ForwardError(const tenon_row_errors& nested, uint32_t row) {
  if (nested.failed_row == TENON_NO_ROW || !CatchRow(row)) return false;
  session_.TakeError().IgnoreError();
  return true;
}

bool FunctionCall::SetResult(Vector& result, uint32_t row, std::string_view raw) {
  if (result.width == kVariableWidth && raw.size() > kInlineBytes) {
    char* copy = Allocate(raw.size());
    if (copy == nullptr) return false;
    raw = {static_cast<char*>(std::memcpy(copy, raw.data(), raw.size())), raw.size()};
  }
  SetRaw(result, row, raw);
  return true;
}

Status VectorCall::Run(const Vector* const* args, Rows rows) {
  result_.ClearNulls();
  tenon_row_errors errors{.size = sizeof errors};
  const tenon_status status = call_->Invoke(args, rows, result_, errors);
  failed_row_ = errors.failed_row;
  return call_->session().ToStatus(status);
}

StatusOr<Value> VectorCall::Apply(const Value& arg) {
  const Constant constant(call_->site().args[0].width, arg);
  RETURN_IF_ERROR(Run(constant, Rows::First(1)));
  return Value::At(result_, 0);
}

}  // namespace tenon
