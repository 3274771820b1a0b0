// The header-only C++20 wrapper of tenon/abi.h. A whole plugin:
//
//   int64_t Twice(int32_t x) { return int64_t{x} * 2; }
//
//   constexpr tenon::ScalarRow kFunctions[] = {
//       {"twice", "(int4) -> int8", tenon::kImmutable, tenon::Kernel<Twice>},
//   };
//
//   void Init(tenon::Registrar& registrar) { registrar.Add(kFunctions); }
//   TENON_PLUGIN(Init, .name = "twice", .version = "1.0")
#ifndef TENON_PLUGIN_H_
#define TENON_PLUGIN_H_

#include <cstddef>
#include <cstdint>

#include "tenon/aggregate.h"
#include "tenon/kernel.h"
#include "tenon/table_function.h"

namespace tenon {

inline constexpr uint32_t kImmutable = 0;
inline constexpr uint32_t kStable = TENON_FN_STABLE;
inline constexpr uint32_t kVolatile = TENON_FN_VOLATILE;
inline constexpr uint32_t kTakesNulls = TENON_FN_TAKES_NULLS;
inline constexpr uint32_t kNeverFails = TENON_FN_NEVER_FAILS;
inline constexpr uint32_t kKeyOrder = TENON_FN_KEY_ORDER | TENON_FN_NEVER_FAILS;
inline constexpr uint32_t kImplicitCast = TENON_FN_CAST_IMPLICIT;
inline constexpr uint32_t kAssignmentCast = TENON_FN_CAST_ASSIGNMENT;
inline constexpr uint32_t kExplicitCast = TENON_FN_CAST_EXPLICIT;
inline constexpr uint32_t kOrderedSet = TENON_FN_ORDERED_SET;
inline constexpr uint32_t kVirtualTable = TENON_FN_VIRTUAL_TABLE;
inline constexpr uint32_t kParallelUnsafe = TENON_FN_PARALLEL_UNSAFE;
inline constexpr uint32_t kFallback = TENON_FN_FALLBACK;

// One row of a table of functions.
template <typename Code>
struct FunctionRow {
  const char* name;
  const char* signature;
  uint32_t flags;
  Code code;
  const void* data = nullptr;
};
using ScalarRow = FunctionRow<tenon_kernel>;         // Kernel<...>; {} for a cast that relabels.
using AggregateRow = FunctionRow<tenon_aggregate>;   // Aggregate<...>
using TableRow = FunctionRow<tenon_table_function>;  // TableFunction<...>

// Registers things. The first failure sticks, and fails the load.
class Registrar {
 public:
  Registrar(tenon_registrar* handle, tenon_session* session) : handle_(handle), session_(session) {}

  tenon_registrar* handle() const { return handle_; }
  tenon_session* session() const { return session_; }
  tenon_status status() const { return status_; }

  // Takes the status of a host function that was called with handle().
  void Check(tenon_status status) {
    if (status != TENON_OK) status_ = status;
  }

  void Add(tenon_type type) {
    type.size = sizeof type;
    Check(host->types->add_type(handle_, &type));
  }
  void Add(const ScalarRow& row) {
    const tenon_function function{sizeof function, row.flags, row.name,
                                  row.signature,   row.data,  row.code};
    Check(host->functions->add_function(handle_, &function));
  }
  void Add(const AggregateRow& row) {
    const tenon_aggregate aggregate = Named(row);
    Check(host->functions->add_aggregate(handle_, &aggregate));
  }
  void Add(const TableRow& row) {
    const tenon_table_function function = Named(row);
    Check(host->functions->add_table_function(handle_, &function));
  }
  template <typename Row, size_t kCount>
  void Add(const Row (&rows)[kCount]) {
    for (const Row& row : rows) Add(row);
  }

 private:
  template <typename Descriptor>
  static Descriptor Named(const FunctionRow<Descriptor>& row) {
    Descriptor descriptor = row.code;
    descriptor.flags = row.flags;
    descriptor.name = row.name;
    descriptor.signature = row.signature;
    descriptor.data = row.data;
    return descriptor;
  }

  tenon_registrar* handle_;
  tenon_session* session_;
  tenon_status status_ = TENON_OK;
};

// Makes a tenon_plugin's `init` of a C++ function.
template <void (*Init)(Registrar&)>
tenon_status Initialize(tenon_registrar* handle, tenon_session* session) noexcept try {
  Registrar registrar(handle, session);
  Init(registrar);
  return registrar.status();
} catch (...) {
  return RaiseCurrentException(session);
}

// Fills in what TENON_PLUGIN's fields leave out.
template <void (*Init)(Registrar&)>
constexpr tenon_plugin CompletePlugin(tenon_plugin plugin) {
  plugin.size = sizeof plugin;
  if (plugin.abi_version == 0) plugin.abi_version = TENON_ABI_VERSION;
  plugin.init = Initialize<Init>;
  return plugin;
}

}  // namespace tenon

// Defines the entry point, at global scope. After the function come fields of tenon_plugin, in
// their order. The plugin needs the version of these headers, unless the first field names a lower
// one: `TENON_PLUGIN(Init, .abi_version = 1, .name = "twice")`.
// clang-format off
#define TENON_PLUGIN(init_function, ...)                                                           \
  _Pragma("GCC diagnostic push")                                                                   \
  _Pragma("GCC diagnostic ignored \"-Wmissing-field-initializers\"")                               \
  const tenon_plugin* tenon_plugin_entry(const tenon_host* host_functions) {                       \
    static constexpr tenon_plugin kPlugin = ::tenon::CompletePlugin<init_function>({__VA_ARGS__}); \
    ::tenon::host = host_functions;                                                                \
    return &kPlugin;                                                                               \
  }                                                                                                \
  _Pragma("GCC diagnostic pop")
// clang-format on

#endif  // TENON_PLUGIN_H_
