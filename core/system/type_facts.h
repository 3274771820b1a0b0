// What the system catalogs say of types and index methods, in PostgreSQL's terms.
#ifndef TENON_CORE_SYSTEM_TYPE_FACTS_H_
#define TENON_CORE_SYSTEM_TYPE_FACTS_H_

#include <cstdint>
#include <string_view>

#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"

namespace tenon {

inline constexpr Oid kHeapMethod = 2;
inline constexpr Oid kDefaultCollation = 100;
inline constexpr Oid kDefaultTablespace = 1663;
// Casts and index methods are numbered from here. pg_dump takes those from kFirstUserOid on for a
// user's, and would write them out.
inline constexpr Oid kFirstListedOid = 13100;

struct TypeFacts {
  int16_t length = -1;
  bool by_value = false;
  char alignment = 'i';
  char storage = 'x';
  Oid collation = kNoOid;
  bool is_array = false;
};
TypeFacts FactsOf(const CatalogView& catalog, Oid type);

// The row of pg_collation that a column was declared with, or else its type's.
Oid CollationOf(const CatalogView& catalog, const Column& column);

// Plugins register these by name alone.
Oid IndexMethodOid(SessionContext& session, std::string_view method);
Oid OperatorClassOid(std::string_view method, std::string_view name);

// pg_class.relkind.
char KindLetter(const Relation& relation);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_TYPE_FACTS_H_
