// The host's side of tenon_call: one use of a function in one session.
#ifndef TENON_CORE_RUNTIME_FUNCTION_CALL_H_
#define TENON_CORE_RUNTIME_FUNCTION_CALL_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/base/status.h"
#include "core/base/value.h"
#include "core/catalog/function.h"
#include "core/runtime/session_context.h"
#include "tenon/abi/functions.h"

struct tenon_call {};

namespace tenon {

struct CallSite {
  std::vector<TypeRef> args;
  TypeRef result;
  uint32_t flags = 0;           // TENON_SITE_*.
  uint32_t function_flags = 0;  // TENON_FN_*.
  const void* data = nullptr;
};

// True for the error of a batch whose results together grew too large. Fewer rows may succeed.
bool IsOversizeBatch(const Status& status);

// By itself it serves aggregates and table functions; scalar functions override Run.
class FunctionCall : public tenon_call {
 public:
  FunctionCall(SessionContext& session, CallSite site);
  FunctionCall(const FunctionCall&) = delete;
  FunctionCall& operator=(const FunctionCall&) = delete;
  virtual ~FunctionCall();

  static FunctionCall& From(tenon_call* handle) { return *static_cast<FunctionCall*>(handle); }

  // A call of a plugin's kernel.
  static StatusOr<std::unique_ptr<FunctionCall>> Open(SessionContext& session,
                                                      const tenon_kernel& kernel, CallSite site);

  // Makes the plugin's state, which goes with this object.
  Status Prepare(const tenon_site_state& hooks);

  // As `invoke` in tenon/abi/functions.h.
  tenon_status Invoke(const Vector* const* args, Rows rows, Vector& result,
                      tenon_row_errors& errors);

  // Those of `rows` in which no argument is NULL, or all if the function takes NULLs.
  Rows RowsToRun(const Vector* const* args, Rows rows);

  SessionContext& session() const { return session_; }
  const CallSite& site() const { return site_; }
  const tenon_call_site& abi_site() const { return abi_site_; }
  void* state() const { return state_; }

  // What the ABI's functions of the same names do.
  char* Allocate(size_t size);
  char* AllocateForGroup(size_t size);
  bool CatchRow(uint32_t row);

  // For those who call an aggregate's or a table function's code.
  void ResetResults() { results_.Reset(); }
  size_t result_bytes() const { return results_.used_bytes(); }
  void set_group_memory(Arena* memory) { group_memory_ = memory; }

 protected:
  virtual tenon_status Run(const Vector* const* args, Rows rows, Vector& result);

  // For Run. Each returns false after it has raised an error, which Run then passes on.
  bool FailRow(uint32_t row, Status error);
  bool SetResult(Vector& result, uint32_t row, std::string_view raw);
  // After a nested call failed with `nested`: makes its error that of `row`.
  bool ForwardError(const tenon_row_errors& nested, uint32_t row);
  tenon_row_errors& errors() const { return *errors_; }

 private:
  SessionContext& session_;
  const CallSite site_;
  std::vector<Oid> arg_types_;
  tenon_call_site abi_site_;
  void* state_ = nullptr;
  void (*release_state_)(void*) = nullptr;
  Arena results_;
  Arena* group_memory_ = nullptr;
  // These three are set during Invoke.
  tenon_row_errors* errors_ = nullptr;
  Vector* result_ = nullptr;
  bool can_split_batch_ = false;
  std::vector<uint16_t> rows_without_nulls_;
};

// A call with a result vector of its own, for the core's use. It catches no error.
class VectorCall {
 public:
  explicit VectorCall(std::unique_ptr<FunctionCall> call, uint32_t capacity = kBatchRows)
      : call_(std::move(call)), result_(call_->site().result.width, capacity) {}

  // The result lasts until the next run, and no longer than the arguments.
  Status Run(const Vector* const* args, Rows rows);
  Status Run(const Vector& arg, Rows rows) {
    const Vector* args[] = {&arg};
    return Run(args, rows);
  }
  const Vector& result() const { return result_; }
  // After a failed run: the row at fault, or TENON_NO_ROW. Those before it have their results.
  uint32_t failed_row() const { return failed_row_; }

  // For one value.
  StatusOr<Value> Apply(const Value& arg);

  FunctionCall& call() const { return *call_; }

 private:
  std::unique_ptr<FunctionCall> call_;
  VectorBuffer result_;
  uint32_t failed_row_ = TENON_NO_ROW;
};

// Resolution by SQL's rules, which lies above this part.
class CallResolver {
 public:
  virtual ~CallResolver() = default;
  virtual StatusOr<std::unique_ptr<FunctionCall>> OpenFunction(
      SessionContext& session, std::string_view name, std::span<const TypeRef> args) const = 0;
  virtual StatusOr<std::unique_ptr<FunctionCall>> OpenCast(SessionContext& session, TypeRef from,
                                                           TypeRef to,
                                                           CastContext context) const = 0;
  virtual StatusOr<TypeRef> ParseTypeName(SessionContext& session, std::string_view name) const = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_FUNCTION_CALL_H_
