// What the views of information_schema share. They list only what the role owns or holds some
// privilege on.
#ifndef TENON_CORE_SYSTEM_STANDARD_VIEWS_H_
#define TENON_CORE_SYSTEM_STANDARD_VIEWS_H_

#include <string>
#include <vector>

#include "core/system/system_table.h"

namespace tenon {

inline const char* YesOrNo(bool yes) { return yes ? "YES" : "NO"; }
inline Cell DatabaseName(const TableRows& rows) { return rows.NameOf(rows.catalog.database()); }

bool Owns(const TableRows& rows, const CatalogObject& object);
bool IsListed(const TableRows& rows, const CatalogObject& object);
// Those that are listed.
std::vector<Ref<Relation>> TablesAndViews(const TableRows& rows);

// What the standard says of a type.
struct TypeTraits {
  TypeTraits(const CatalogView& catalog, const TypeRef& ref);

  std::string name;
  Cell length, octets, precision, radix, scale, fraction_digits;
  Cell own_schema, own_name;  // As in pg_type.
};

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_STANDARD_VIEWS_H_
