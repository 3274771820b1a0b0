// A view's types: the registry's, those that objects define, and anonymous records.
#include <algorithm>

#include "core/catalog/catalog.h"
#include "core/catalog/catalog_reads.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"

namespace tenon {
namespace {

constexpr size_t kMaxCachedTypes = 4096;

// `committed` is null for an enum of this transaction, whose indexes a rollback drops with it.
std::vector<EnumLabel> LabelsOf(const Enum& type, const Enum* committed) {
  std::vector<EnumLabel> labels;
  for (const EnumMember& member : type.members) {
    const bool uncommitted =
        committed != nullptr &&
        !std::binary_search(
            committed->members.begin(), committed->members.end(), member,
            [](const EnumMember& a, const EnumMember& b) { return a.rank < b.rank; });
    labels.push_back({member.label, member.rank, uncommitted});
  }
  return labels;
}

}  // namespace

Ref<Type> CatalogView::FindType(Oid oid) const {
  if (oid < kFirstUserOid || (oid >= kFirstPluginTypeOid && oid < kFirstTransientTypeOid)) {
    return registry().FindType(oid);
  }
  if (oid >= kFirstTransientTypeOid) return catalog_.FindRecordType(oid);
  Ref<CatalogObject> definition;
  {
    absl::ReaderMutexLock lock(&mu_);
    definition = state_->Find(oid);
    for (CatalogReads* reads : recorders_) reads->NoteObject(oid, definition);
    const auto cached = types_.find(oid);
    if (cached != types_.end() && cached->second.definition == definition) {
      return cached->second.type;
    }
  }
  if (!definition) return registry().FindType(oid);
  Ref<Type> type = MakeType(oid, *definition);
  absl::MutexLock lock(&mu_);
  if (types_.size() >= kMaxCachedTypes) types_.clear();
  types_[oid] = {std::move(definition), type};
  return type;
}

Ref<Type> CatalogView::MakeType(Oid oid, const CatalogObject& definition) const {
  Type type{.oid = TypeDefinedBy(definition),
            .schema = definition.schema,
            .name = definition.name,
            .array_type = ArrayTypeDefinedBy(definition)};
  if (oid != type.oid && oid != type.array_type) return nullptr;
  if (const auto* relation = definition.As<Relation>()) {
    type.kind = TypeKind::kRecord;
    type.category = 'C';
    type.relation = relation->oid;
    for (const Column& column : relation->columns) {
      type.fields.push_back({column.name, column.type, column.dropped});
    }
  } else if (const auto* enumeration = definition.As<Enum>()) {
    type.kind = TypeKind::kEnum;
    type.category = 'E';
    type.width = sizeof(int64_t);
    type.flags = TENON_TYPE_BITWISE_EQUAL;
    absl::ReaderMutexLock shared(&catalog_.mu_);
    type.labels = LabelsOf(*enumeration, RefAs<Enum>(catalog_.committed_.Find(type.oid)).get());
  } else if (const auto* domain = definition.As<Domain>()) {
    type.kind = TypeKind::kDomain;
    type.base = domain->base;
    while (const Ref<Domain> beneath = Find<Domain>(type.base.oid)) {
      if (beneath->oid != type.base.oid) break;  // An array of a domain.
      type.base = beneath->base;
    }
    type.width = type.base.width;
    if (const Ref<Type> base = FindType(type.base.oid)) {
      type.category = base->category;
      type.flags = base->flags & ~TENON_TYPE_PREFERRED;
    }
  }
  return oid == type.oid ? std::make_shared<const Type>(std::move(type)) : MakeArrayType(type);
}

Ref<Type> CatalogView::FindTypeIn(Oid schema, std::string_view name) const {
  if (schema == kPgCatalogSchema) return registry().FindType(name);
  if (const Ref<CatalogObject> definition = FindTypeDefinition(schema, name)) {
    return FindType(TypeDefinedBy(*definition));
  }
  const Ref<CatalogObject> element =
      name.starts_with('_') ? FindTypeDefinition(schema, name.substr(1)) : nullptr;
  return element ? FindType(ArrayTypeDefinedBy(*element)) : nullptr;
}

StatusOr<Ref<Type>> CatalogView::LookUpType(std::string_view schema, std::string_view name) const {
  if (schema == "pg_temp") return FindTypeIn(temp_schema(), name);
  if (schema == "pg_catalog") return FindTypeIn(kPgCatalogSchema, name);
  if (!schema.empty()) {
    ASSIGN_OR_RETURN(const Ref<Schema> found, ResolveSchema(schema));
    return FindTypeIn(found->oid, name);
  }
  for (const Oid searched : SearchPath()) {
    if (Ref<Type> type = FindTypeIn(searched, name)) return type;
  }
  return nullptr;
}

StatusOr<Ref<Type>> CatalogView::InternRecordType(std::span<const Field> fields) const {
  return catalog_.InternRecordType(fields);
}

std::string CatalogView::FormatType(const TypeRef& ref, bool qualify,
                                    std::string (*quote)(std::string_view)) const {
  const Ref<Type> type = FindType(ref.oid);
  if (!type) {
    const std::string recorded = RecordedTypeName(*this, ref.oid);
    return recorded.empty() ? "???" : recorded;
  }
  if (type->kind == TypeKind::kArray && type->behavior == nullptr) {
    return FormatType(type->element.WithTypmod(ref.typmod), qualify, quote) + "[]";
  }
  if (type->schema == kPgCatalogSchema) {
    if (ref.typmod >= 0 && type->behavior && type->behavior->format_typmod) {
      char text[256];
      type->behavior->format_typmod(ref.typmod, text, sizeof text);
      return text;
    }
    return type->sql_name.empty() ? type->name : type->sql_name;
  }
  const auto spell = [&](std::string_view name) { return quote ? quote(name) : std::string(name); };
  if (!qualify) {
    const StatusOr<Ref<Type>> visible = LookUpType({}, type->name);
    if (visible.ok() && *visible && (*visible)->oid == type->oid) return spell(type->name);
  }
  const bool is_temporary = type->schema == temp_schema();
  return Cat(is_temporary ? "pg_temp" : spell(SchemaName(type->schema)), '.', spell(type->name));
}

}  // namespace tenon
