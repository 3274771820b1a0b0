// Turns a C++ class into a table function.
#ifndef TENON_TABLE_FUNCTION_H_
#define TENON_TABLE_FUNCTION_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tenon/kernel.h"

namespace tenon {

// The row that a table function is writing. Values are copied.
class OutputRow {
 public:
  OutputRow(Call& call, Vector* const* columns, uint32_t row)
      : call_(call), columns_(columns), row_(row) {}

  // Takes what a kernel may return, a std::string_view, or a std::optional of those.
  template <typename T>
  void Set(uint32_t column, const T& value) {
    Vector& vector = *columns_[column];
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      Values<Bytes>(vector)[row_] = call_.Copy(value);
    } else {
      internal::Write(call_, vector, vector.values, row_, value);
    }
  }
  template <typename T>
  void Set(uint32_t column, const std::optional<T>& value) {
    value ? Set(column, *value) : SetNull(column);
  }
  void SetNull(uint32_t column) { tenon::SetNull(*columns_[column], row_); }

  // Sets the columns in order.
  template <typename... Ts>
  void SetAll(const Ts&... values) {
    uint32_t column = 0;
    (Set(column++, values), ...);
  }

 private:
  Call& call_;
  Vector* const* columns_;
  uint32_t row_;
};

namespace internal {

template <typename Source, typename Args = typename Shape<decltype(&Source::Start)>::Args,
          typename Positions = typename Shape<decltype(&Source::Start)>::Positions>
struct SourceLoop;

template <typename Source, typename... Args, size_t... Positions>
struct SourceLoop<Source, List<Args...>, std::index_sequence<Positions...>> {
  static tenon_status Start(tenon_call* handle, void* state, const Vector* const* args,
                            uint32_t row) noexcept try {
    Call call(handle, args);
    call.BeginRow(row);
    Apply<&Source::Start>(call, state, Reader<Args>(*args[Positions])(row)...);
    return call.status();
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }

  static tenon_status Next(tenon_call* handle, void* state, tenon_table_output* output) noexcept
      try {
    Call call(handle);
    uint32_t count = output->count;
    for (const uint32_t capacity = output->capacity; count < capacity; ++count) {
      OutputRow row(call, output->columns, count);
      const bool wrote = Apply<&Source::Next>(call, state, row);
      if (!wrote || call.stopped()) {
        output->done = 1;
        break;
      }
    }
    output->count = count;
    return call.status();
  } catch (...) {
    return RaiseCurrentException(host->functions->session(handle));
  }
};

}  // namespace internal

// `TableFunction<Series>`. One Source is made for each call site, as in kernel.h, with
//   void Start([Call&,] arguments...);
//   bool Next([Call&,] OutputRow& row);   false, with nothing written, at the end
// and optionally `static constexpr double kEstimatedRows`.
template <typename Source>
inline constexpr tenon_table_function TableFunction = [] {
  tenon_table_function function{};
  function.size = sizeof function;
  function.state = internal::SiteState<Source>();
  if constexpr (requires { Source::kEstimatedRows; }) {
    function.estimated_rows = Source::kEstimatedRows;
  }
  function.start = internal::SourceLoop<Source>::Start;
  function.next = internal::SourceLoop<Source>::Next;
  return function;
}();

}  // namespace tenon

#endif  // TENON_TABLE_FUNCTION_H_
