#include "core/system/standard_views.h"

#include "core/catalog/privileges.h"

namespace tenon {

bool Owns(const TableRows& rows, const CatalogObject& object) {
  return HasPrivilegesOf(rows.catalog, rows.catalog.role(), object.owner);
}

bool IsListed(const TableRows& rows, const CatalogObject& object) {
  const CatalogView& catalog = rows.catalog;
  if (object.temporary && object.schema != catalog.temp_schema() &&
      object.oid != catalog.temp_schema())
    return false;
  return Owns(rows, object) || PrivilegesOn(catalog, catalog.role(), object) != 0;
}

std::vector<Ref<Relation>> TablesAndViews(const TableRows& rows) {
  std::vector<Ref<Relation>> relations = AllRelations(rows.catalog);
  std::erase_if(relations, [&](const Ref<Relation>& it) {
    return (!it->As<Table>() && !it->As<SqlView>()) || !IsListed(rows, *it);
  });
  return relations;
}

// It reads the name that SQL gives the type, such as "numeric(5,1)".
TypeTraits::TypeTraits(const CatalogView& catalog, const TypeRef& ref) {
  const Ref<Type> type = catalog.FindType(ref.oid);
  name =
      !type || type->schema != kPgCatalogSchema ? "USER-DEFINED" : catalog.FormatType(type->ref());
  if (type && type->kind == TypeKind::kArray) name = "ARRAY";
  if (type) {
    own_schema = catalog.SchemaName(type->schema);
    own_name = type->name;
  }
  const std::string spelled = catalog.FormatType(ref);
  const auto number_after = [&](char mark) {
    const size_t at = spelled.find(mark);
    return at == std::string::npos ? std::nullopt
                                   : std::optional(std::stoll(spelled.substr(at + 1)));
  };
  const auto cell = [](std::optional<int64_t> number) { return number ? Cell(*number) : Cell(); };
  constexpr int64_t kMaxCharacterBytes = 4;
  constexpr int64_t kMaxTextBytes = 1 << 30;
  if (name == "text" || name.starts_with("character")) {
    length = cell(number_after('('));
    octets = number_after('(') ? *number_after('(') * kMaxCharacterBytes : kMaxTextBytes;
  } else if (name == "smallint" || name == "integer" || name == "bigint") {
    precision = 8 * ref.width;
    radix = 2;
    scale = 0;
  } else if (name == "real" || name == "double precision") {
    precision = name == "real" ? 24 : 53;
    radix = 2;
  } else if (name == "numeric") {
    precision = cell(number_after('('));
    radix = 10;
    scale = cell(number_after(','));
  } else if (name == "date" || name == "interval" || name.starts_with("time")) {
    fraction_digits = name == "date" ? 0 : number_after('(').value_or(6);
  }
}

}  // namespace tenon
