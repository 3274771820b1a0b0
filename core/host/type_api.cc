#include <bit>
#include <string>
#include <utility>

#include "core/base/sized_struct.h"
#include "core/host/host_tables.h"
#include "core/host/registrar.h"
#include "core/host/type_descriptions.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr uint32_t kTypeFlags = TENON_TYPE_PREFERRED | TENON_TYPE_BITWISE_EQUAL |
                                TENON_TYPE_COLLATABLE | TENON_TYPE_BITWISE_EQUAL_IN_TYPMOD;

Status CheckType(const tenon_type& type, std::string_view name) {
  const std::string what = Cat("type ", Quoted(name));
  RETURN_IF_ERROR(CheckKnownFlags(type.flags, kTypeFlags, what));
  RETURN_IF_ERROR(CheckKnownFlags(type.io_flags, TENON_FN_STABLE, what));
  RETURN_IF_ERROR(CheckKnownFlags(type.reserved, 0, what));
  for (const tenon_kernel* kernel : {&type.input, &type.output, &type.receive, &type.send,
                                     &type.key, &type.from_key, &type.apply_typmod, &type.hash}) {
    RETURN_IF_ERROR(CheckReserved(*kernel, what));
  }
  const auto refuse = [&](const auto&... problem) -> Status {
    return SqlError(sqlstate::kInvalidObjectDefinition, what, " ", problem...);
  };
  // One byte is left for the array type's underscore.
  if (name.empty() || name.size() >= kMaxNameBytes) {
    return refuse("needs a name of 1 to ", kMaxNameBytes - 1, " bytes");
  }
  if (type.width != kVariableWidth && (!std::has_single_bit(type.width) || type.width > 16)) {
    return refuse("needs a width of 1, 2, 4, 8 or 16 bytes, or a variable one");
  }
  if (type.input.run == nullptr || type.output.run == nullptr) {
    return refuse("needs `input` and `output`");
  }
  if (type.older_formats > type.format_version) return refuse("reads formats before version 0");
  return OkStatus();
}

StatusOr<Registrations::DeclaredType> ReadType(const tenon_type* given) {
  ASSIGN_OR_RETURN(const tenon_type type, CopySized(given, "the descriptor of a type"));
  const std::string name = type.name == nullptr ? "" : type.name;
  RETURN_IF_ERROR(CheckType(type, name));
  return Registrations::DeclaredType{
      .name = name,
      .sql_name = type.sql_name == nullptr ? name : type.sql_name,
      .behavior = {type, "", type.key_family == nullptr ? name : type.key_family}};
}

tenon_status AddType(tenon_registrar* handle, const tenon_type* given) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  StatusOr<Registrations::DeclaredType> declared = ReadType(given);
  if (!declared.ok()) return registrar.Refuse(declared.status());
  registrar.registrations.types.push_back(*std::move(declared));
  return TENON_OK;
}

tenon_status Describe(tenon_session* handle, Oid oid, const tenon_type_info** info) {
  SessionContext& session = SessionContext::From(handle);
  StatusOr<Ref<Type>> type = RequireType(session, oid);
  if (!type.ok()) return session.Raise(type.status());
  *info = &session.attachment<TypeDescriptions>().Describe(session, *std::move(type));
  return TENON_OK;
}

tenon_status ParseName(tenon_session* handle, tenon_slice name, Oid* oid, int32_t* typmod) {
  SessionContext& session = SessionContext::From(handle);
  if (Status status = RequireCatalog(session); !status.ok()) return session.Raise(status);
  const StatusOr<TypeRef> type = session.server().resolver->ParseTypeName(session, View(name));
  if (!type.ok()) return session.Raise(type.status());
  *oid = type->oid;
  *typmod = type->typmod;
  return TENON_OK;
}

tenon_status OpenOperation(tenon_session* handle, int32_t operation, Oid oid, int32_t typmod,
                           tenon_call** call) {
  SessionContext& session = SessionContext::From(handle);
  if (operation < TENON_OP_INPUT || operation > TENON_OP_HASH) {
    return session.Raise(NotSupported(Cat("type operation ", operation)));
  }
  return HandOver(
      session, OpenTypeCall(session, static_cast<TypeOperation>(operation), {oid, typmod}), call);
}

}  // namespace

const tenon_type_api& TypeApi() {
  static constexpr tenon_type_api kTable = {
      .size = sizeof(tenon_type_api),
      .add_type = AddType,
      .describe = Describe,
      .parse_name = ParseName,
      .open = OpenOperation,
  };
  return kTable;
}

}  // namespace tenon
