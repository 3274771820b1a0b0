// A type, whether a plugin registered it or SQL created it. Immutable.
#ifndef TENON_CORE_CATALOG_TYPE_H_
#define TENON_CORE_CATALOG_TYPE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/value.h"
#include "core/catalog/object.h"
#include "tenon/abi/types.h"

namespace tenon {

// OIDs that the host makes from the names of plugins' types, and those of anonymous row shapes,
// which last only as long as the process.
inline constexpr Oid kFirstPluginTypeOid = 0xC0000000;
inline constexpr Oid kFirstTransientTypeOid = 0xF0000000;

inline constexpr Oid kRecordArrayOid = 2287;

enum class TypeKind : uint8_t {
  kBase = TENON_KIND_BASE,
  kArray = TENON_KIND_ARRAY,
  kRecord = TENON_KIND_RECORD,  // With known fields. `record` itself is a pseudo-type.
  kDomain = TENON_KIND_DOMAIN,
  kEnum = TENON_KIND_ENUM,
  kPseudo = TENON_KIND_PSEUDO,
};

struct Field {
  std::string name;
  TypeRef type;
  bool dropped = false;
};

struct EnumLabel {
  std::string label;
  int64_t rank = 0;
  bool uncommitted = false;  // See TENON_MEMBER_UNCOMMITTED.
};

// The code of a plugin's type. Its strings are its own, and it lives as long as the registry.
struct TypeBehavior : tenon_type {
  std::string plugin;
  std::string family;  // Its key family; its name if it has no other.
};

struct Type {
  TypeRef ref(int32_t typmod = kNoTypmod) const { return {oid, typmod, width}; }
  bool is_anonymous_record() const { return oid >= kFirstTransientTypeOid; }
  // What clients are told: they know no transient OID.
  Oid client_oid() const {
    if (oid < kFirstTransientTypeOid) return oid;
    return kind == TypeKind::kArray ? kRecordArrayOid : Oid{TENON_OID_RECORD};
  }
  bool is_preferred() const { return (flags & TENON_TYPE_PREFERRED) != 0; }

  Oid oid = kNoOid;
  Oid schema = kPgCatalogSchema;
  std::string name;      // As in pg_type: "int4", "_int4".
  std::string sql_name;  // Of a plugin's type, as messages show it: "integer". Else empty.
  TypeKind kind = TypeKind::kBase;
  uint8_t width = kVariableWidth;
  char category = 'U';
  uint32_t flags = 0;  // TENON_TYPE_*.
  Oid array_type = kNoOid;

  TypeRef element;                // Of an array. An array's typmod is that of its elements.
  TypeRef base;                   // Of a domain: the first type beneath it that is no domain.
  Oid relation = kNoOid;          // Of a named record type: its table, view or composite type.
  std::vector<Field> fields;      // Of a record type, dropped ones included.
  std::vector<EnumLabel> labels;  // Of an enum, by rank.
  const TypeBehavior* behavior = nullptr;  // Of what a plugin registered.
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_TYPE_H_
