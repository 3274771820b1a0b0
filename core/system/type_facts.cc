#include "core/system/type_facts.h"

#include <xxhash.h>

#include "core/index/index_registry.h"

namespace tenon {
namespace {

// Just below the OIDs of plugins' types.
Oid OidFromName(std::string_view name) {
  constexpr Oid kFirst = 0xB0000000;
  return kFirst +
         static_cast<Oid>(XXH3_64bits(name.data(), name.size()) % (kFirstPluginTypeOid - kFirst));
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
  if (facts.length < 0 && type->category == 'N') facts.storage = 'm';
  if (facts.length == 1 || facts.length == 2) facts.alignment = facts.length == 1 ? 'c' : 's';
  if (facts.length == 8 || type->kind == TypeKind::kRecord) facts.alignment = 'd';
  const Ref<Type> element = facts.is_array ? catalog.FindType(type->element.oid) : type;
  if (element && (element->flags & TENON_TYPE_COLLATABLE) != 0) facts.collation = kDefaultCollation;
  return facts;
}

Oid CollationOf(const CatalogView& catalog, const Column& column) {
  constexpr std::pair<std::string_view, Oid> kKnown[] = {{"C", 950},         {"POSIX", 951},
                                                         {"ucs_basic", 962}, {"pg_c_utf8", 811},
                                                         {"C.utf8", 811},    {"C.UTF-8", 811}};
  for (const auto& [name, oid] : kKnown) {
    if (name == column.collation) return oid;
  }
  return FactsOf(catalog, column.type.oid).collation;
}

Oid IndexMethodOid(SessionContext& session, std::string_view method) {
  constexpr std::pair<std::string_view, Oid> kKnown[] = {
      {"btree", 403}, {"hash", 405}, {"gin", 2742}};
  for (const auto& [name, oid] : kKnown) {
    if (name == method) return oid;
  }
  const std::vector<const IndexMethod*> methods = session.indexes().Methods();
  for (Oid i = 0; i < methods.size(); ++i) {
    if (methods[i]->name == method) return kFirstListedOid + i;
  }
  return OidFromName(method);  // Its plugin is missing.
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
