// Domains and enums, as they are stored. CatalogView::FindType gives the Type of each.
#ifndef TENON_CORE_CATALOG_USER_TYPE_H_
#define TENON_CORE_CATALOG_USER_TYPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/catalog/object.h"
#include "core/catalog/relation.h"

namespace tenon {

struct Domain : ObjectOfKind<ObjectKind::kDomain> {
  Oid array_type = kNoOid;
  TypeRef base;  // May be another domain, whose constraints then apply too.
  StoredExpr default_value;
  bool not_null = false;
  std::vector<Constraint> constraints;  // Checks, and the name of NOT NULL.
};

struct EnumMember {
  Oid oid = kNoOid;
  std::string label;
  int64_t rank = 0;  // The stored value. It never changes.
};

struct Enum : ObjectOfKind<ObjectKind::kEnum> {
  Oid array_type = kNoOid;
  std::vector<EnumMember> members;  // By rank.
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_USER_TYPE_H_
