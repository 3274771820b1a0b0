#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/host/host_tables.h"
#include "core/host/registrar.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

// What the last `describe` points into.
struct Description : SessionContext::Attachment {
  Ref<Type> type;
  std::string name;
  std::vector<tenon_member> members;
  tenon_type_info info;
};

bool HasOwnInputAndOutput(const tenon_type& type) {
  return type.input.run != nullptr && type.output.run != nullptr;
}

tenon_status AddType(tenon_registrar* handle, const tenon_type* given) {
  HostRegistrar& registrar = HostRegistrar::From(handle);
  const tenon_type type = ReadDescriptor(given);
  const std::string name = type.name == nullptr ? "" : type.name;
  const bool good_width =
      type.width == kVariableWidth || (std::has_single_bit(type.width) && type.width <= 16);
  if (name.empty() || name.size() >= kMaxNameBytes || !good_width || !HasOwnInputAndOutput(type)) {
    return registrar.Refuse(SqlError(sqlstate::kInvalidObjectDefinition, "type ", Quoted(name),
                                     " needs a name, a width that vectors have, input and output"));
  }
  registrar.registrations.types.push_back(
      {.name = name,
       .sql_name = type.sql_name == nullptr ? name : type.sql_name,
       .behavior = {type, "", type.key_family == nullptr ? name : type.key_family}});
  return TENON_OK;
}

tenon_status Describe(tenon_session* handle, Oid oid, const tenon_type_info** info) {
  SessionContext& session = SessionContext::From(handle);
  StatusOr<Ref<Type>> found = RequireType(session, oid);
  if (!found.ok()) return session.Raise(found.status());
  Description& description = session.attachment<Description>();
  *info = &description.info;
  if (description.type == *found) return TENON_OK;  // Kernels ask again for each row.
  description.type = *std::move(found);
  const Type& type = *description.type;
  description.name =
      session.has_catalog() ? session.catalog().FormatType(type.ref()) : type.sql_name;
  description.members.clear();
  for (const Field& field : type.fields) {
    description.members.push_back({.name = field.name.c_str(),
                                   .type = field.dropped ? kNoOid : field.type.oid,
                                   .typmod = field.type.typmod,
                                   .width = field.type.width});
  }
  for (const EnumLabel& label : type.labels) {
    description.members.push_back({.name = label.label.c_str(), .rank = label.rank});
  }
  const TypeRef inner = type.kind == TypeKind::kDomain ? type.base : type.element;
  description.info = {.size = sizeof(tenon_type_info),
                      .flags = type.flags,
                      .oid = oid,
                      .client_oid = type.client_oid(),
                      .inner = inner.oid,
                      .inner_typmod = inner.typmod,
                      .array = type.array_type,
                      .kind = static_cast<uint8_t>(type.kind),
                      .width = type.width,
                      .category = type.category,
                      .name = description.name.c_str(),
                      .member_count = static_cast<uint32_t>(description.members.size()),
                      .members = description.members.data()};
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
  if (operation < TENON_OP_INPUT || operation > TENON_OP_FROM_KEY) {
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
