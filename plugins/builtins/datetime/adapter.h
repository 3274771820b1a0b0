// What the files of this package share: `Fn`, which makes a kernel of a calendar function.
#ifndef TENON_PLUGINS_BUILTINS_DATETIME_ADAPTER_H_
#define TENON_PLUGINS_BUILTINS_DATETIME_ADAPTER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/lib/calendar/convert.h"
#include "plugins/lib/calendar/interval.h"
#include "plugins/lib/calendar/session.h"
#include "tenon/plugin.h"

namespace tenon::datetime {

using namespace calendar;  // NOLINT(google-build-using-namespace): this package is its SQL face.

template <typename T>
T Settle(Call& /*call*/, T value) {
  return value;
}
template <typename T>
T Settle(Call& call, Checked<T> result) {
  return Unwrap(call, result);
}

template <auto Function, typename = decltype(Function)>
struct Adapter;

template <auto Function, typename Result, typename... Args>
struct Adapter<Function, Result (*)(Args...)> {
  static auto Run(Call& call, Args... args) { return Settle(call, Function(args...)); }
};

template <auto Function, typename Result, typename... Args>
struct Adapter<Function, Result (*)(const Context&, Args...)> {
  auto Run(Call& call, Args... args) { return Settle(call, Function(context.Get(call), args...)); }

  ContextCache context;
};

// `Function` may take the session's Context first, and may return a Checked.
template <auto Function>
inline constexpr tenon_kernel Fn = Kernel<&Adapter<Function>::Run>;

inline constexpr uint32_t kTotal = kImmutable | kNeverFails;

// Keeps what was made from an argument for as long as the argument stays the same.
template <typename T>
class LastResult {
 public:
  // `make` gets a copy of `key` that lasts as long as its result.
  template <typename Make>
  const T& Get(std::string_view key, Make make) {
    if (!value_ || key != key_) {
      key_ = key;
      value_ = make(std::string_view(key_));
    }
    return *value_;
  }

 private:
  std::string key_;
  std::optional<T> value_;
};

void RegisterTypes(Registrar& registrar);
void RegisterComparisons(Registrar& registrar);
void RegisterConversions(Registrar& registrar);
void RegisterArithmetic(Registrar& registrar);
void RegisterFields(Registrar& registrar);
void RegisterConstructors(Registrar& registrar);
void RegisterFormatting(Registrar& registrar);
void RegisterSeries(Registrar& registrar);
void RegisterZoneSetting(Registrar& registrar);

}  // namespace tenon::datetime

#endif  // TENON_PLUGINS_BUILTINS_DATETIME_ADAPTER_H_
