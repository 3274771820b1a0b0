#include <cstring>
#include <utility>
#include <vector>

#include "core/host/host_tables.h"
#include "core/host/registrar.h"
#include "core/runtime/type_operations.h"
#include "core/sql/tree/callee.h"

namespace tenon {
namespace {

using CallPtr = std::unique_ptr<FunctionCall>;

template <typename Descriptor>
tenon_status Declare(tenon_registrar* handle, const Descriptor& descriptor, bool complete,
                     Function function) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  if (descriptor.name == nullptr || descriptor.signature == nullptr || !complete ||
      std::strlen(descriptor.name) > kMaxNameBytes) {
    return registrar.Refuse(SqlError(sqlstate::kInvalidFunctionDefinition,
                                     "the descriptor of function ",
                                     Quoted(descriptor.name == nullptr ? "" : descriptor.name),
                                     " is incomplete, or its name too long"));
  }
  function.name = descriptor.name;
  function.flags = descriptor.flags;
  function.data = descriptor.data;
  registrar.registrations.functions.push_back({std::move(function), descriptor.signature});
  return TENON_OK;
}

tenon_status AddFunction(tenon_registrar* registrar, const tenon_function* given) {
  const tenon_function function = ReadDescriptor(given);
  return Declare(registrar, function, true, {.kernel = function.kernel});
}

tenon_status AddAggregate(tenon_registrar* registrar, const tenon_aggregate* given) {
  const tenon_aggregate aggregate = ReadDescriptor(given);
  return Declare(registrar, aggregate, aggregate.update != nullptr && aggregate.finish != nullptr,
                 {.kind = FunctionKind::kAggregate, .aggregate = aggregate});
}

tenon_status AddTableFunction(tenon_registrar* registrar, const tenon_table_function* given) {
  const tenon_table_function table = ReadDescriptor(given);
  return Declare(registrar, table, table.start != nullptr && table.next != nullptr,
                 {.kind = FunctionKind::kTable, .table = table});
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
  RETURN_IF_ERROR(RequireCatalog(session));
  ASSIGN_OR_RETURN(const Ref<Type> source, RequireType(session, from));
  ASSIGN_OR_RETURN(const Ref<Type> target, RequireType(session, to));
  return session.server().resolver->OpenCast(session, source->ref(), target->ref(typmod),
                                             static_cast<CastContext>(context));
}

tenon_status SetEvaluator(tenon_registrar* handle, const tenon_evaluator* given) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  const tenon_evaluator evaluator = ReadDescriptor(given);
  if (evaluator.compile == nullptr || evaluator.run == nullptr || evaluator.list == nullptr ||
      evaluator.release == nullptr) {
    return registrar.Refuse(
        SqlError(sqlstate::kInvalidObjectDefinition, "the evaluator's descriptor is incomplete"));
  }
  registrar.registrations.evaluator = evaluator;
  return TENON_OK;
}

}  // namespace

Status RequireCatalog(const SessionContext& session) {
  if (session.has_catalog()) return OkStatus();
  return SqlError(sqlstate::kObjectNotInPrerequisiteState,
                  "names cannot be resolved while a plugin loads");
}

tenon_status HandOver(SessionContext& session, StatusOr<CallPtr> opened, tenon_call** call) {
  if (!opened.ok()) return session.Raise(opened.status());
  *call = opened->release();
  return TENON_OK;
}

const tenon_function_api& FunctionApi() {
  static constexpr tenon_function_api kTable = {
      .size = sizeof(tenon_function_api),
      .add_function = AddFunction,
      .add_aggregate = AddAggregate,
      .add_table_function = AddTableFunction,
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
      .invoke =
          [](tenon_call* call, const Vector* const* args, tenon_rows rows, Vector* result,
             tenon_row_errors* errors) {
            return FunctionCall::From(call).Invoke(args, rows, *result, *errors);
          },
      .close = [](tenon_call* call) { delete &FunctionCall::From(call); },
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
