// Turns a C++ function of one row into a kernel: `Kernel<AddInt4>`.
//
//   int32_t Negate(Call& call, int32_t x) {
//     if (x == INT32_MIN) return call.Fail(sqlstate::kNumericValueOutOfRange, "out of range");
//     return -x;
//   }
//
// The function may take a `Call&` first. Its other parameters are the first arguments, as:
//   bool, integers, floats, plain structs   a fixed-width value of that size
//   std::string_view, BytesRef              a variable-length value
//   Raw                                     the stored form of a value of any width
//   std::optional<T>                        one that may be NULL, with TENON_FN_TAKES_NULLS
// and further arguments are at hand through the Call. It returns a fixed-width value, or:
//   Bytes                                   from Call::Copy, MakeBytes or an argument
//   std::string                             which is copied
//   Raw                                     a stored form of any width, which is copied
// A member function keeps state for its call site: the object is made before the first batch,
// from a `Call&` if it has such a constructor.
#ifndef TENON_KERNEL_H_
#define TENON_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tenon/call.h"

namespace tenon {

struct Raw {
  std::string_view bytes;
};

namespace internal {

// Reads one argument. It copies the vector's fields, which the loop's stores could otherwise alias.
template <typename T>
struct Reader {
  explicit Reader(const Vector& vector)
      : values(static_cast<const T*>(vector.values)), mask(vector.row_mask) {}
  const T& operator()(uint32_t row) const { return values[row & mask]; }
  const T* values;
  uint32_t mask;
};
template <>
struct Reader<std::string_view> : Reader<Bytes> {
  using Reader<Bytes>::Reader;
  std::string_view operator()(uint32_t row) const { return View(values[row & mask]); }
};
template <>
struct Reader<Raw> {
  explicit Reader(const Vector& source) : vector(source) {}
  Raw operator()(uint32_t row) const { return {RawAt(vector, row)}; }
  const Vector& vector;
};
template <typename T>
struct Reader<std::optional<T>> {
  explicit Reader(const Vector& source) : vector(source), read(source) {}
  std::optional<T> operator()(uint32_t row) const {
    return IsNull(vector, row) ? std::nullopt : std::optional<T>(read(row));
  }
  const Vector& vector;
  Reader<T> read;
};

template <typename T>
void Write(Call& call, Vector& result, void* values, uint32_t row, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (!call.failed()) static_cast<Bytes*>(values)[row] = call.Copy(value);
  } else if constexpr (std::is_same_v<T, Raw>) {
    if (!call.failed()) call.CopyRaw(result, row, value.bytes);
  } else {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= 16 &&
                  !std::is_same_v<T, std::string_view>);
    static_cast<T*>(values)[row] = value;
  }
}

template <typename... Ts>
struct List {};

// The class of a function (or void), whether it takes a Call, and its other parameters.
template <typename Function>
struct Shape;
template <typename Result, typename... Parameters>
struct Shape<Result (*)(Parameters...)> {
  using Class = void;
  using Args = List<std::remove_cvref_t<Parameters>...>;
  using Positions = std::index_sequence_for<Parameters...>;
  static constexpr bool kTakesCall = false;
};
template <typename Result, typename... Parameters>
struct Shape<Result (*)(Call&, Parameters...)> : Shape<Result (*)(Parameters...)> {
  static constexpr bool kTakesCall = true;
};
template <typename Result, typename Owner, typename... Parameters>
struct Shape<Result (Owner::*)(Parameters...)> : Shape<Result (*)(Parameters...)> {
  using Class = Owner;
};
template <typename Result, typename Owner, typename... Parameters>
struct Shape<Result (Owner::*)(Parameters...) const> : Shape<Result (Owner::*)(Parameters...)> {};

template <auto Function, typename... Args>
[[gnu::always_inline]] inline decltype(auto) Apply(Call& call, void* object, Args&&... args) {
  using Traits = Shape<decltype(Function)>;
  using Class = typename Traits::Class;
  if constexpr (std::is_void_v<Class> && Traits::kTakesCall) {
    return Function(call, args...);
  } else if constexpr (std::is_void_v<Class>) {
    return Function(args...);
  } else if constexpr (Traits::kTakesCall) {
    return (static_cast<Class*>(object)->*Function)(call, args...);
  } else {
    return (static_cast<Class*>(object)->*Function)(args...);
  }
}

template <auto Function, typename Args = typename Shape<decltype(Function)>::Args,
          typename Positions = typename Shape<decltype(Function)>::Positions>
struct RowLoop;

template <auto Function, typename... Args, size_t... Positions>
struct RowLoop<Function, List<Args...>, std::index_sequence<Positions...>> {
  static tenon_status Run(tenon_call* handle, void* state, const Vector* const* args,
                          tenon_rows rows, Vector* result) noexcept try {
    return Each(Call(handle, args), state, rows, *result, Reader<Args>(*args[Positions])...);
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }

  [[gnu::always_inline]] static tenon_status Each(Call call, void* state, Rows rows, Vector& result,
                                                  const Reader<Args>... readers) {
    void* const values = result.values;
    for (const uint32_t row : rows) {
      call.BeginRow(row);
      Write(call, result, values, row, Apply<Function>(call, state, readers(row)...));
      if (call.failed() && !call.SettleRow(result)) [[unlikely]]
        return TENON_FAILED;
    }
    return TENON_OK;
  }
};

template <typename State>
tenon_status Prepare(tenon_call* handle, void** state) noexcept try {
  Call call(handle);
  std::unique_ptr<State> made;
  if constexpr (std::is_constructible_v<State, Call&> && !std::is_aggregate_v<State>) {
    made = std::make_unique<State>(call);
  } else {
    made = std::make_unique<State>();
  }
  if (call.stopped()) return TENON_FAILED;
  *state = made.release();
  return TENON_OK;
} catch (...) {
  return RaiseCurrentException(host->functions->session(handle));
}

template <typename State>
constexpr tenon_site_state SiteState() {
  if constexpr (std::is_void_v<State>) {
    return {};
  } else {
    return {Prepare<State>, [](void* state) { delete static_cast<State*>(state); }, nullptr};
  }
}

template <auto Function>
tenon_status RunBatch(tenon_call* handle, void* state, const Vector* const* args, tenon_rows rows,
                      Vector* result) noexcept try {
  Call call(handle, args);
  Apply<Function>(call, state, Rows(rows), *result);
  return call.status();
} catch (...) {
  return RaiseCurrentException(host->functions->session(handle));
}

}  // namespace internal

template <auto Function>
inline constexpr tenon_kernel Kernel = {
    internal::RowLoop<Function>::Run,
    internal::SiteState<typename internal::Shape<decltype(Function)>::Class>(),
    {}};

// For a function or member `void (Call&, Rows, Vector& result)` that has its own loop.
template <auto Function>
inline constexpr tenon_kernel BatchKernel = {
    internal::RunBatch<Function>,
    internal::SiteState<typename internal::Shape<decltype(Function)>::Class>(),
    {}};

}  // namespace tenon

#endif  // TENON_KERNEL_H_
