// Type and collation names.
#include <algorithm>
#include <charconv>
#include <string>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/absent_features.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/parse/parser.h"

namespace tenon {
namespace binding {
namespace {

constexpr std::string_view kByteOrderCollations[] = {"default",   "C",      "POSIX",  "ucs_basic",
                                                     "pg_c_utf8", "C.utf8", "C.UTF-8"};

template <size_t kSize>
bool IsAmong(std::string_view name, const std::string_view (&names)[kSize]) {
  return std::find(std::begin(names), std::end(names), name) != std::end(names);
}

StatusOr<Ref<Type>> FindNamedType(Context& context, const ast::TypeName& name) {
  if (const ViewBinding* frozen = context.FrozenName(name.offset)) {
    return context.catalog.FindType(frozen->oid);
  }
  // Stored text gives every user's type its schema, so the search path must not change it.
  if (!context.origin.is_statement && name.schema.empty()) {
    if (Ref<Type> type = context.catalog.registry().FindType(name.name)) return type;
  }
  return context.catalog.LookUpType(name.schema, name.name);
}

StatusOr<int32_t> ParseTypmod(Context& context, const Type& named, const ast::NameList& modifiers) {
  if (modifiers.empty()) return kNoTypmod;
  const Type& type = named.kind == TypeKind::kArray ? context.TypeOf(named.element.oid) : named;
  if (type.kind != TypeKind::kBase || type.behavior == nullptr ||
      type.behavior->parse_typmod == nullptr) {
    return SqlError(sqlstate::kSyntaxError, "type modifier is not allowed for type ",
                    Quoted(named.name));
  }
  std::vector<int32_t> numbers;
  for (const std::string& text : modifiers) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, numbers.emplace_back());
    if (parsed.ec == std::errc::result_out_of_range) {
      return SqlError(sqlstate::kNumericValueOutOfRange, "value ", Quoted(text),
                      " is out of range for type integer");
    }
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      return SqlError(sqlstate::kInvalidTextRepresentation,
                      "invalid input syntax for type integer: ", Quoted(text));
    }
  }
  int32_t typmod = kNoTypmod;
  RETURN_IF_ERROR(context.session.ToStatus(
      type.behavior->parse_typmod(&context.session, numbers.data(), numbers.size(), &typmod)));
  return typmod;
}

}  // namespace

StatusOr<TypeRef> ResolveType(Context& context, const ast::TypeName& name) {
  ASSIGN_OR_RETURN(const Ref<Type> type, At(name.offset, FindNamedType(context, name)));
  if (type == nullptr) {
    RETURN_IF_ERROR(WithOffset(RefuseAbsentType(name.name), name.offset));
    RETURN_IF_ERROR(WithOffset(BlameMissingType(context.catalog, name.name), name.offset));
    return SqlError(sqlstate::kUndefinedObject, "type ",
                    Quoted(Cat(name.schema, name.schema.empty() ? "" : ".", name.name,
                               name.is_array ? "[]" : "")),
                    " does not exist")
        .At(name.offset);
  }
  if (type->schema != kPgCatalogSchema) context.FreezeName(name.offset, type->oid);
  context.UsePluginOf(*type);
  ASSIGN_OR_RETURN(const int32_t typmod,
                   At(name.offset, ParseTypmod(context, *type, name.modifiers)));
  return name.is_array ? At(name.offset, context.ArrayOf(type->ref(typmod))) : type->ref(typmod);
}

}  // namespace binding

StatusOr<TypeRef> BindType(SessionContext& session, const ast::TypeName& name) {
  binding::Context context(session);
  return binding::ResolveType(context, name);
}

StatusOr<TypeRef> BindType(SessionContext& session, std::string_view text) {
  ASSIGN_OR_RETURN(const ast::TypeName name, ParseTypeName(text));
  return BindType(session, name);
}

Status CheckCollation(SessionContext& session, const ast::QualifiedName& collation, TypeRef type) {
  binding::Context context(session);
  const Oid element = context.ElementOf(type.oid);
  const Type& base = context.TypeOf(context.BaseOf(element != kNoOid ? element : type.oid));
  if (type.oid != TENON_OID_UNKNOWN && (base.flags & TENON_TYPE_COLLATABLE) == 0) {
    return SqlError(sqlstate::kDatatypeMismatch, "collations are not supported by type ",
                    context.TypeName(type.oid))
        .At(collation.offset);
  }
  if ((collation.schema.empty() || collation.schema == "pg_catalog") &&
      binding::IsAmong(collation.name, binding::kByteOrderCollations)) {
    return OkStatus();
  }
  RETURN_IF_ERROR(WithOffset(binding::RefuseAbsentCollation(collation.name), collation.offset));
  return SqlError(sqlstate::kUndefinedObject, "collation ", Quoted(collation.name),
                  " for encoding \"UTF8\" does not exist")
      .Hint("Only the \"C\" order is supported.")
      .At(collation.offset);
}

}  // namespace tenon
