// ResolveIndexDefinition: what a method can do, and which operator class serves a type.
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"
#include "core/exec/index/index_commands.h"
#include "core/index/index_registry.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr std::string_view kClassSuffix = "_ops";

// The type that operator classes name when they mean this one.
std::string ClassTypeName(const Type& type) {
  if (type.kind == TypeKind::kArray) return "anyarray";
  if (type.kind == TypeKind::kEnum) return "anyenum";
  if (type.kind == TypeKind::kRecord) return "record";
  return type.name == "varchar" ? "text" : type.name;
}

// With key bytes, every type has a class of this name that nobody need register.
std::string ImplicitClassName(std::string_view class_type) {
  if (class_type.starts_with("any")) class_type.remove_prefix(3);
  return Cat(class_type, kClassSuffix);
}

bool IsImplicitClass(SessionContext& session, std::string_view name) {
  if (!name.ends_with(kClassSuffix)) return false;
  name.remove_suffix(kClassSuffix.size());
  return session.registry().FindType(name) != nullptr ||
         session.registry().FindType(Cat("any", name)) != nullptr;
}

Status ResolveClass(SessionContext& session, const IndexMethod& method, IndexKey& key) {
  ASSIGN_OR_RETURN(Ref<Type> type, RequireType(session, key.type.oid));
  if (type->kind == TypeKind::kDomain) {
    ASSIGN_OR_RETURN(type, RequireType(session, type->base.oid));
  }
  const std::string& type_name = type->sql_name.empty() ? type->name : type->sql_name;
  const std::string class_type = ClassTypeName(*type);
  const bool has_key_bytes = method.Has(TENON_INDEX_KEY_BYTES);
  const bool is_indexable = !has_key_bytes || KeyTraitsOf(session, key.type.oid).has_key;

  const bool wants_default = key.operator_class.empty();
  for (const OperatorClass* candidate : session.indexes().ClassesOf(method.name)) {
    const bool named =
        wants_default ? candidate->is_default != 0 : key.operator_class == candidate->name;
    if (named && is_indexable && (class_type == candidate->type || type->name == candidate->type)) {
      key.operator_class = candidate->name;
      return OkStatus();
    }
  }
  const std::string implicit = ImplicitClassName(class_type);
  if (has_key_bytes && is_indexable && (wants_default || key.operator_class == implicit)) {
    key.operator_class = implicit;
    return OkStatus();
  }
  if (wants_default) {
    return SqlError(sqlstate::kUndefinedObject, "data type ", type_name,
                    " has no default operator class for access method ", Quoted(method.name))
        .Hint(
            "You must specify an operator class for the index or define a default operator class "
            "for the data type.");
  }
  if (session.indexes().FindClass(method.name, key.operator_class) != nullptr ||
      (has_key_bytes && IsImplicitClass(session, key.operator_class))) {
    return SqlError(sqlstate::kDatatypeMismatch, "operator class ", Quoted(key.operator_class),
                    " does not accept data type ", type_name);
  }
  RETURN_IF_ERROR(BlameMissingIndexCode(session.catalog(), method.name, key.operator_class));
  return SqlError(sqlstate::kUndefinedObject, "operator class ", Quoted(key.operator_class),
                  " does not exist for access method ", Quoted(method.name));
}

// What the index asks for that its method cannot do, or null.
const char* FindUnsupported(const IndexMethod& method, const Index& index) {
  if (index.unique && !method.Has(TENON_INDEX_UNIQUE)) return "unique indexes";
  if (!index.included.empty() && !method.Has(TENON_INDEX_RETURNS_KEYS)) return "included columns";
  if (index.keys.size() > 1 && !method.Has(TENON_INDEX_MULTI_COLUMN)) return "multicolumn indexes";
  if (method.Has(TENON_INDEX_ORDERED)) return nullptr;
  for (const IndexKey& key : index.keys) {
    if (key.descending) return "ASC/DESC options";
    if (key.nulls_first) return "NULLS FIRST/LAST options";
  }
  return nullptr;
}

}  // namespace

Status ResolveIndexDefinition(SessionContext& session, Index& index) {
  if (!session.indexes().FindMethod(index.method).ok()) {
    RETURN_IF_ERROR(BlameMissingIndexCode(session.catalog(), index.method));
    // PostgreSQL's other methods, which no bundled plugin supplies.
    if (index.method == "gist" || index.method == "spgist" || index.method == "brin") {
      return NotSupported(Cat("the index method ", index.method));
    }
  }
  ASSIGN_OR_RETURN(const IndexMethod* method, session.indexes().FindMethod(index.method));
  if (const char* feature = FindUnsupported(*method, index)) {
    return SqlError(sqlstate::kFeatureNotSupported, "access method ", Quoted(index.method),
                    " does not support ", feature);
  }
  RETURN_IF_ERROR(method->ResolveOptions(index.options).status());
  for (IndexKey& key : index.keys) RETURN_IF_ERROR(ResolveClass(session, *method, key));
  index.method_version = method->format_version;
  return OkStatus();
}

}  // namespace tenon
