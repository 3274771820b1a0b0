#include "core/system/type_facts.h"

namespace tenon {
namespace {

// Just below the OIDs of plugins' types.
Oid OidFromName(std::string_view name) {
  constexpr Oid kFirst = 0xB0000000;
  return kFirst + static_cast<Oid>(PartitionHash(name) % (kFirstPluginTypeOid - kFirst));
}

}  // namespace

TypeFacts FactsOf(const CatalogView& catalog, Oid oid) {
  Ref<Type> type = catalog.FindType(oid);
  if (type && type->kind == TypeKind::kDomain) type = catalog.FindType(type->base.oid);
  TypeFacts facts;
  if (!type) return facts;
  facts.is_array = type->kind == TypeKind::kArray;
  if (type->width != kVariableWidth) facts.length = type->width;
  if (type->behavior != nullptr && type->behavior->client_length != 0)
    facts.length = type->behavior->client_length;
  if (type->kind == TypeKind::kEnum) facts.length = sizeof(Oid);
  facts.by_value = facts.length > 0 && facts.length <= 8;
  if (facts.length > 0) facts.storage = 'p';
  if (facts.length == 1 || facts.length == 2) facts.alignment = facts.length == 1 ? 'c' : 's';
  if (facts.length == 8 || type->kind == TypeKind::kRecord) facts.alignment = 'd';
  const Ref<Type> element = facts.is_array ? catalog.FindType(type->element.oid) : type;
  if (element && (element->flags & TENON_TYPE_COLLATABLE) != 0) facts.collation = kDefaultCollation;
  return facts;
}

Oid IndexMethodOid(std::string_view method) {
  constexpr std::pair<std::string_view, Oid> kKnown[] = {
      {"btree", 403}, {"hash", 405}, {"gin", 2742}};
  for (const auto& [name, oid] : kKnown) {
    if (name == method) return oid;
  }
  return OidFromName(method);
}

Oid OperatorClassOid(std::string_view method, std::string_view name) {
  return OidFromName(Cat(method, '.', name));
}

char KindLetter(const Relation& relation) {
  if (const auto* table = relation.As<Table>()) return table->is_partitioned() ? 'p' : 'r';
  if (const auto* index = relation.As<Index>()) return index->is_partitioned() ? 'I' : 'i';
  if (relation.As<Sequence>()) return 'S';
  return relation.As<SqlView>() ? 'v' : 'c';
}

}  // namespace tenon
