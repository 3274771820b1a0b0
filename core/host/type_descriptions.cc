#include "core/host/type_descriptions.h"

#include <utility>

#include "core/catalog/catalog_view.h"

namespace tenon {
namespace {

constexpr size_t kMaxKeptBetweenStatements = 1024;

std::string NameOf(SessionContext& session, const Type& type) {
  return session.has_catalog() ? session.catalog().FormatType(type.ref()) : type.sql_name;
}

}  // namespace

TypeDescriptions::Description::Description(SessionContext& session, Ref<Type> described)
    : type(std::move(described)),
      name(NameOf(session, *type)),
      settings_version(session.settings().version()) {
  for (const Field& field : type->fields) {
    members.push_back({.size = sizeof(tenon_member),
                       .type = field.dropped ? kNoOid : field.type.oid,
                       .typmod = field.type.typmod,
                       .width = field.type.width,
                       .name = field.name.c_str()});
  }
  for (const EnumLabel& label : type->labels) {
    members.push_back({.size = sizeof(tenon_member),
                       .flags = label.uncommitted ? uint8_t{TENON_MEMBER_UNCOMMITTED} : uint8_t{0},
                       .name = label.label.c_str(),
                       .rank = label.rank});
  }
  for (const tenon_member& member : members) member_pointers.push_back(&member);
  const TypeRef inner = type->kind == TypeKind::kDomain ? type->base : type->element;
  info = {.size = sizeof(tenon_type_info),
          .flags = type->flags,
          .oid = type->oid,
          .client_oid = type->client_oid(),
          .inner = inner.oid,
          .inner_typmod = inner.typmod,
          .array = type->array_type,
          .kind = static_cast<uint8_t>(type->kind),
          .width = type->width,
          .category = type->category,
          .name = name.c_str(),
          .format_version = type->behavior == nullptr ? 0U : type->behavior->format_version,
          .member_count = static_cast<uint32_t>(members.size()),
          .members = member_pointers.data()};
}

const tenon_type_info& TypeDescriptions::Describe(SessionContext& session, Ref<Type> type) {
  if (statement_time_ != session.statement_time()) {
    statement_time_ = session.statement_time();
    replaced_.clear();
    if (current_.size() > kMaxKeptBetweenStatements) current_.clear();
  }
  std::unique_ptr<Description>& known = current_[type->oid];
  if (known != nullptr && known->type == type) {
    const uint64_t settings_version = session.settings().version();
    if (known->settings_version == settings_version || known->name == NameOf(session, *type)) {
      known->settings_version = settings_version;
      return known->info;
    }
  }
  if (known != nullptr) replaced_.push_back(std::move(known));
  known = std::make_unique<Description>(session, std::move(type));
  return known->info;
}

}  // namespace tenon
