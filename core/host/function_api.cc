#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "core/base/sized_struct.h"
#include "core/host/host_tables.h"
#include "core/host/registrar.h"
#include "core/runtime/type_operations.h"
#include "core/sql/tree/callee.h"

namespace tenon {
namespace {

using CallPtr = std::unique_ptr<FunctionCall>;

constexpr uint32_t kCastFlags =
    TENON_FN_CAST_IMPLICIT | TENON_FN_CAST_ASSIGNMENT | TENON_FN_CAST_EXPLICIT;
constexpr uint32_t kCommonFlags = TENON_FN_STABLE | TENON_FN_VOLATILE | TENON_FN_TAKES_NULLS |
                                  TENON_FN_NEVER_FAILS | TENON_FN_PARALLEL_UNSAFE |
                                  TENON_FN_FALLBACK;
constexpr uint32_t kScalarFlags = kCommonFlags | kCastFlags | TENON_FN_KEY_ORDER;
constexpr uint32_t kAggregateFlags = kCommonFlags | TENON_FN_ORDERED_SET;
constexpr uint32_t kTableFlags = kCommonFlags | TENON_FN_VIRTUAL_TABLE;

Status BadFunction(std::string_view what, std::string_view problem) {
  return SqlError(sqlstate::kInvalidFunctionDefinition, what, " ", problem);
}

Status CheckFlags(uint32_t flags, uint32_t fitting, std::string_view what) {
  RETURN_IF_ERROR(CheckKnownFlags(flags, kScalarFlags | kAggregateFlags | kTableFlags, what));
  if ((flags & ~fitting) != 0) return BadFunction(what, "has a flag of another kind of function");
  if (std::popcount(flags & kCastFlags) > 1 ||
      std::popcount(flags & (TENON_FN_STABLE | TENON_FN_VOLATILE)) > 1) {
    return BadFunction(what, "has flags that exclude each other");
  }
  return OkStatus();
}

StatusOr<Function> CodeOf(const tenon_function& function, std::string_view what) {
  RETURN_IF_ERROR(CheckFlags(function.flags, kScalarFlags, what));
  RETURN_IF_ERROR(CheckReserved(function.kernel, what));
  return Function{.kernel = function.kernel};
}

StatusOr<Function> CodeOf(const tenon_aggregate& aggregate, std::string_view what) {
  RETURN_IF_ERROR(CheckFlags(aggregate.flags, kAggregateFlags, what));
  RETURN_IF_ERROR(CheckKnownFlags(aggregate.reserved, 0, what));
  RETURN_IF_ERROR(CheckReserved(aggregate.state, what));
  if (aggregate.update == nullptr || aggregate.finish == nullptr) {
    return BadFunction(what, "needs `update` and `finish`");
  }
  return Function{.kind = FunctionKind::kAggregate, .aggregate = aggregate};
}

StatusOr<Function> CodeOf(const tenon_table_function& table, std::string_view what) {
  RETURN_IF_ERROR(CheckFlags(table.flags, kTableFlags, what));
  RETURN_IF_ERROR(CheckReserved(table.state, what));
  if (table.start == nullptr || table.next == nullptr) {
    return BadFunction(what, "needs `start` and `next`");
  }
  return Function{.kind = FunctionKind::kTable, .table = table};
}

template <typename Descriptor>
StatusOr<Registrations::Declared> ReadFunction(const Descriptor* given) {
  ASSIGN_OR_RETURN(const Descriptor descriptor, CopySized(given, "the descriptor of a function"));
  const std::string name = descriptor.name == nullptr ? "" : descriptor.name;
  const std::string what = Cat("function ", Quoted(name));
  const bool is_nameless_cast = name.empty() && (descriptor.flags & kCastFlags) != 0;
  if ((name.empty() && !is_nameless_cast) || name.size() > kMaxNameBytes) {
    return BadFunction(what, Cat("needs a name of 1 to ", kMaxNameBytes, " bytes"));
  }
  if (descriptor.signature == nullptr) return BadFunction(what, "needs a signature");
  ASSIGN_OR_RETURN(Function function, CodeOf(descriptor, what));
  function.name = name;
  function.flags = descriptor.flags;
  function.data = descriptor.data;
  return Registrations::Declared{std::move(function), descriptor.signature};
}

template <typename Descriptor>
tenon_status AddFunction(tenon_registrar* handle, const Descriptor* given) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  StatusOr<Registrations::Declared> declared = ReadFunction(given);
  if (!declared.ok()) return registrar.Refuse(declared.status());
  registrar.registrations.functions.push_back(*std::move(declared));
  return TENON_OK;
}

StatusOr<CallPtr> ResolveFunction(SessionContext& session, const char* name,
                                  std::span<const Oid> oids) {
  RETURN_IF_ERROR(RequireCatalog(session));
  std::vector<TypeRef> args;
  for (const Oid oid : oids) {
    ASSIGN_OR_RETURN(const Ref<Type> type, RequireType(session, oid));
    args.push_back(type->ref());
  }
  return session.server().resolver->OpenFunction(session, name, args);
}

StatusOr<CallPtr> ResolveCast(SessionContext& session, Oid from, Oid to, int32_t typmod,
                              int32_t context) {
  if (context < TENON_CAST_IMPLICIT || context > TENON_CAST_EXPLICIT) {
    return NotSupported(Cat("cast context ", context));
  }
  RETURN_IF_ERROR(RequireCatalog(session));
  ASSIGN_OR_RETURN(const Ref<Type> source, RequireType(session, from));
  ASSIGN_OR_RETURN(const Ref<Type> target, RequireType(session, to));
  return session.server().resolver->OpenCast(session, source->ref(), target->ref(typmod),
                                             static_cast<CastContext>(context));
}

// For `errors` that are missing, or not of the host's size.
[[gnu::cold]] tenon_status InvokeWithOtherErrors(FunctionCall& call, const Vector* const* args,
                                                 Rows rows, Vector& result,
                                                 tenon_row_errors* given) {
  StatusOr<tenon_row_errors> errors = tenon_row_errors{.size = sizeof(tenon_row_errors)};
  if (given != nullptr) errors = CopySized(given, "a tenon_row_errors");
  if (!errors.ok()) {
    given->failed_row = TENON_NO_ROW;
    return call.session().Raise(errors.status());
  }
  const tenon_status status = call.Invoke(args, rows, result, *errors);
  if (given != nullptr) {
    errors->size = given->size;
    std::memcpy(given, &*errors, std::min<size_t>(given->size, sizeof *errors));
  }
  return status;
}

tenon_status Invoke(tenon_call* handle, const Vector* const* args, tenon_rows rows, Vector* result,
                    tenon_row_errors* errors) {
  FunctionCall& call = FunctionCall::From(handle);
  if (errors == nullptr || errors->size != sizeof *errors) {
    return InvokeWithOtherErrors(call, args, rows, *result, errors);
  }
  return call.Invoke(args, rows, *result, *errors);
}

StatusOr<tenon_evaluator> ReadEvaluator(const tenon_evaluator* given) {
  constexpr std::string_view kWhat = "the evaluator's descriptor";
  ASSIGN_OR_RETURN(const tenon_evaluator evaluator, CopySized(given, kWhat));
  RETURN_IF_ERROR(CheckKnownFlags(evaluator.reserved, 0, kWhat));
  if (evaluator.compile == nullptr || evaluator.run == nullptr || evaluator.list == nullptr ||
      evaluator.release == nullptr) {
    return SqlError(sqlstate::kInvalidObjectDefinition, kWhat, " is incomplete");
  }
  return evaluator;
}

tenon_status SetEvaluator(tenon_registrar* handle, const tenon_evaluator* given) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  const StatusOr<tenon_evaluator> evaluator = ReadEvaluator(given);
  if (!evaluator.ok()) return registrar.Refuse(evaluator.status());
  registrar.registrations.evaluator = *evaluator;
  return TENON_OK;
}

}  // namespace

Status CheckReserved(const tenon_site_state& state, std::string_view what) {
  if (state.reserved == nullptr) return OkStatus();
  return UsesLaterAbi(what, "a field");
}

Status CheckReserved(const tenon_kernel& kernel, std::string_view what) {
  for (const void* reserved : kernel.reserved) {
    if (reserved != nullptr) return UsesLaterAbi(what, "a field");
  }
  return CheckReserved(kernel.state, what);
}

Status RequireCatalog(const SessionContext& session) {
  if (session.has_catalog()) return OkStatus();
  return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                  "names cannot be resolved while a plugin loads, or in a background worker");
}

tenon_status HandOver(SessionContext& session, StatusOr<CallPtr> opened, tenon_call** call) {
  if (!opened.ok()) return session.Raise(opened.status());
  *call = opened->release();
  return TENON_OK;
}

const tenon_function_api& FunctionApi() {
  static constexpr tenon_function_api kTable = {
      .size = sizeof(tenon_function_api),
      .add_function = AddFunction<tenon_function>,
      .add_aggregate = AddFunction<tenon_aggregate>,
      .add_table_function = AddFunction<tenon_table_function>,
      .session = [](tenon_call* call) -> tenon_session* {
        return &FunctionCall::From(call).session();
      },
      .site = [](tenon_call* call) { return &FunctionCall::From(call).abi_site(); },
      .allocate = [](tenon_call* call,
                     size_t size) { return FunctionCall::From(call).Allocate(size); },
      .allocate_for_group =
          [](tenon_call* call, size_t size) {
            return FunctionCall::From(call).AllocateForGroup(size);
          },
      .catch_row = [](tenon_call* call, uint32_t row) -> int32_t {
        return FunctionCall::From(call).CatchRow(row);
      },
      .open_function =
          [](tenon_session* handle, const char* name, const Oid* types, uint32_t count,
             tenon_call** call) {
            SessionContext& session = SessionContext::From(handle);
            return HandOver(session, ResolveFunction(session, name, {types, count}), call);
          },
      .open_cast =
          [](tenon_session* handle, Oid from, Oid to, int32_t typmod, int32_t context,
             tenon_call** call) {
            SessionContext& session = SessionContext::From(handle);
            return HandOver(session, ResolveCast(session, from, to, typmod, context), call);
          },
      .invoke = Invoke,
      .close = [](tenon_call* call) { delete static_cast<FunctionCall*>(call); },
  };
  return kTable;
}

const tenon_evaluator_api& EvaluatorApi() {
  static constexpr tenon_evaluator_api kTable = {
      .size = sizeof(tenon_evaluator_api),
      .set_evaluator = SetEvaluator,
      .open_callee =
          [](const tenon_callee* callee, tenon_call** call) {
            return HandOver(*callee->session, callee->open(), call);
          },
  };
  return kTable;
}

}  // namespace tenon
