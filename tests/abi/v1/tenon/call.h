// What a C++ function has at hand while it runs: its call, types, and the calls of others.
#ifndef TENON_CALL_H_
#define TENON_CALL_H_

#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenon/host.h"

namespace tenon {

// What the failing methods of Call return. It converts to the zero of any type, so that a
// function can `return call.Fail(...)`; the value is not used.
struct Failure {
  template <typename T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    return T{};
  }
};

// A variable-length argument that is to be read as it lies in its vector, or returned unchanged.
using BytesRef = const Bytes&;

struct Member {
  std::string name;
  int64_t rank = 0;
  Oid type = 0;
  int32_t typmod = -1;
  uint8_t width = 0;
};

// A copy of a tenon_type_info.
struct TypeInfo {
  Oid oid = 0;
  Oid client_oid = 0;
  Oid inner = 0;
  int32_t inner_typmod = -1;
  Oid array = 0;
  uint32_t flags = 0;
  uint8_t kind = 0;
  uint8_t width = 0;
  char category = 0;
  std::string name;
  std::vector<Member> members;
};

// One batch of one call. A function returns at once after anything here has failed.
class Call {
 public:
  explicit Call(tenon_call* handle, const Vector* const* args = nullptr)
      : handle_(handle), args_(args) {}

  tenon_call* handle() const { return handle_; }
  tenon_session* session() const { return host->functions->session(handle_); }
  const tenon_call_site& site() const { return *host->functions->site(handle_); }

  // The row at hand, and the arguments of a function that takes any number or type of them.
  uint32_t row() const { return row_; }
  const Vector& arg(uint32_t position) const { return *args_[position]; }
  bool IsNullArg(uint32_t position) const { return IsNull(arg(position), row_); }
  std::string_view RawArg(uint32_t position) const { return RawAt(arg(position), row_); }

  // Makes the row's result NULL.
  Failure Null() { return Leave(kNull); }

  // An error in the row's values. If the caller catches it, the message is never put together.
  template <typename... Pieces>
  [[gnu::cold, gnu::noinline]] Failure Fail(const char* sqlstate, const Pieces&... message) {
    if (Caught()) return {};
    return Abort(sqlstate, Cat(message...));
  }
  Failure FailWithDetail(const char* sqlstate, std::string_view message, std::string_view detail,
                         std::string_view hint = {}) {
    if (Caught()) return {};
    return Abort(sqlstate, message, detail, hint);
  }

  // The first half of Fail, for a message that is costly to make. If it is false, call Abort.
  bool Caught() {
    if (host->functions->catch_row(handle_, row_) == 0) return false;
    Leave(kCaught);
    return true;
  }

  // An error that nobody may catch.
  Failure Abort(const char* sqlstate, std::string_view message, std::string_view detail = {},
                std::string_view hint = {}) {
    Raise(session(), sqlstate, message, detail, hint);
    return Leave(kStopped);
  }

  // Takes the status of a host function. False if it failed, which nobody may catch.
  bool Check(tenon_status status) {
    if (status != TENON_OK) Leave(kStopped);
    return status == TENON_OK;
  }

  // Makes the error that a host function has just raised the row's own.
  Failure Forward() {
    if (!Caught()) return Leave(kStopped);
    host->session->clear_error(session());
    return {};
  }

  bool CheckInterrupt() { return Check(host->session->check_interrupt(session())); }

  // Memory for a result or for an aggregate's group. Null after a failure.
  char* Allocate(size_t size) { return Allocated(host->functions->allocate(handle_, size)); }
  char* AllocateForGroup(size_t size) {
    return Allocated(host->functions->allocate_for_group(handle_, size));
  }

  // A result that holds a copy of `text`.
  Bytes Copy(std::string_view text) {
    if (text.size() <= kInlineBytes) return MakeBytes(text);
    char* copy = Allocate(text.size());
    if (copy == nullptr) return {};
    std::memcpy(copy, text.data(), text.size());
    return MakeBytes({copy, text.size()});
  }

  // Sets a row of any width to a copy of a stored form.
  void CopyRaw(Vector& vector, uint32_t row, std::string_view raw) {
    if (vector.width != kVariableWidth) return SetRaw(vector, row, raw);
    Values<Bytes>(vector)[row] = Copy(raw);
  }

  bool Describe(Oid type, TypeInfo& out) {
    const tenon_type_info* info = nullptr;
    if (!Check(host->types->describe(session(), type, &info))) return false;
    out = {info->oid,      info->client_oid, info->inner, info->inner_typmod,
           info->array,    info->flags,      info->kind,  info->width,
           info->category, info->name,       {}};
    for (const tenon_member* member : std::span(info->members, info->member_count)) {
      out.members.push_back(
          {member->name, member->rank, member->type, member->typmod, member->width});
    }
    return true;
  }

  // True from Null, or any failure, until the next row.
  bool failed() const { return outcome_ != kValue; }
  bool stopped() const { return outcome_ == kStopped; }
  tenon_status status() const { return stopped() ? TENON_FAILED : TENON_OK; }

  // For batch loops: names the row at hand; then, if it failed(), settles it. False means stop.
  void BeginRow(uint32_t row) { row_ = row; }
  bool SettleRow(Vector& result) {
    if (stopped()) return false;
    SetNull(result, row_);
    outcome_ = kValue;
    return true;
  }

 private:
  enum Outcome : uint32_t { kValue, kNull, kCaught, kStopped };

  Failure Leave(Outcome outcome) {
    if (outcome > outcome_) outcome_ = outcome;
    return {};
  }
  char* Allocated(char* memory) {
    if (memory == nullptr) Leave(kStopped);
    return memory;
  }

  tenon_call* handle_;
  const Vector* const* args_;
  uint32_t row_ = 0;
  Outcome outcome_ = kValue;
};

// An open call of another function, a cast or a type's operation, used one value at a time.
// Keep it in the site's state. Every method returns false after it has failed `call`.
class Callee {
 public:
  bool OpenOperation(Call& call, int32_t operation, Oid type, int32_t typmod = -1) {
    tenon_call* opened = nullptr;
    return call.Check(host->types->open(call.session(), operation, type, typmod, &opened)) &&
           Adopt(call, opened);
  }
  bool OpenCast(Call& call, Oid from, Oid to, int32_t typmod, int32_t context) {
    tenon_call* opened = nullptr;
    return call.Check(
               host->functions->open_cast(call.session(), from, to, typmod, context, &opened)) &&
           Adopt(call, opened);
  }
  bool OpenFunction(Call& call, const char* name, std::span<const Oid> types) {
    tenon_call* opened = nullptr;
    return call.Check(host->functions->open_function(
               call.session(), name, types.data(), static_cast<uint32_t>(types.size()), &opened)) &&
           Adopt(call, opened);
  }

  bool is_open() const { return handle_ != nullptr; }
  tenon_call* handle() const { return handle_.get(); }

  // Applies it to one row of `args`, which are usually constants. The callee's error becomes that
  // of the row at hand in `call`.
  bool Invoke(Call& call, const Vector* const* args) {
    result_null_ = 0;
    Vector result{&result_, &result_null_, kEveryRow, result_width_, 0, 0};
    tenon_row_errors errors = RowErrors();
    if (host->functions->invoke(handle(), args, Rows::First(1), &result, &errors) == TENON_OK) {
      return true;
    }
    if (errors.failed_row == TENON_NO_ROW) return call.Check(TENON_FAILED);
    call.Forward();
    return false;
  }

  // Applies it to one stored form, or to NULL.
  bool Apply(Call& call, std::string_view raw) { return ApplyTo(call, raw, 0); }
  bool ApplyToNull(Call& call) { return ApplyTo(call, {}, 1); }

  // The last result, valid until the next one and no longer than the argument.
  bool result_is_null() const { return result_null_ != 0; }
  std::string_view result() const {
    if (result_width_ == kVariableWidth) return View(result_);
    return {reinterpret_cast<const char*>(&result_), result_width_};
  }

 private:
  struct Closer {
    void operator()(tenon_call* call) const { host->functions->close(call); }
  };

  bool Adopt(Call& call, tenon_call* opened) {
    handle_.reset(opened);
    const tenon_call_site& site = *host->functions->site(opened);
    return WidthOf(call, site.result_type, result_width_) &&
           (site.arg_count == 0 || WidthOf(call, site.arg_types[0], arg_width_));
  }
  static bool WidthOf(Call& call, Oid type, uint8_t& width) {
    const tenon_type_info* info = nullptr;
    if (!call.Check(host->types->describe(call.session(), type, &info))) return false;
    width = info->width;
    return true;
  }
  bool ApplyTo(Call& call, std::string_view raw, uint8_t null) {
    Bytes value{};
    Vector arg{&value, &null, 0, arg_width_, null, 0};
    if (null == 0) SetRaw(arg, 0, raw);
    const Vector* args[] = {&arg};
    return Invoke(call, args);
  }

  std::unique_ptr<tenon_call, Closer> handle_;
  Bytes result_{};
  uint8_t result_null_ = 0;
  uint8_t result_width_ = 0;
  uint8_t arg_width_ = 0;
};

}  // namespace tenon

#endif  // TENON_CALL_H_
