// Between the names of objects, as SQL writes them, and their OIDs.
#ifndef TENON_CORE_SYSTEM_OBJECT_IDENTIFIERS_H_
#define TENON_CORE_SYSTEM_OBJECT_IDENTIFIERS_H_

#include <string>
#include <string_view>

#include "core/system/system_call.h"

namespace tenon {

// Virtual tables too. 42P01 if there is none.
StatusOr<Oid> ParseRelationName(SessionContext& session, std::string_view text);

// Whether its bare name leads to it.
bool IsInSearchPath(const CatalogView& catalog, const Relation& relation);
// With its schema if it needs one, or with `qualify`.
std::string RelationName(const CatalogView& catalog, const Relation& relation,
                         bool qualify = false);

// For regproc values: the OID of one of PostgreSQL's input functions by which clients know a kind
// of type, such as "array_in".
Oid InputFunctionOid(TypeKind kind);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_OBJECT_IDENTIFIERS_H_
