// The types that only the system catalogs need.
#ifndef TENON_CORE_SYSTEM_CATALOG_TYPES_H_
#define TENON_CORE_SYSTEM_CATALOG_TYPES_H_

#include "tenon/plugin.h"

namespace tenon {

inline constexpr Oid kAclItemOid = 1033;

// A type that is stored, sent and ordered as an OID is, and has only `input` and `output` to add.
tenon_type LikeOid(const char* name, Oid oid, Oid array_oid);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_CATALOG_TYPES_H_
