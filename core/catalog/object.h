// What all schema objects share. An object is plain data, and immutable once the catalog has it:
// a change is a copy, edited and put in its place.
#ifndef TENON_CORE_CATALOG_OBJECT_H_
#define TENON_CORE_CATALOG_OBJECT_H_

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/vector.h"

namespace tenon {

inline constexpr Oid kNoOid = 0;
inline constexpr Oid kPublicRole = 0;  // As a grantee: every role.
inline constexpr Oid kFirstDatabase = 5;
inline constexpr Oid kFirstSuperuser = 10;
inline constexpr Oid kPgCatalogSchema = 11;
inline constexpr Oid kFirstPublicSchema = 2200;  // That of the first database.
inline constexpr Oid kInformationSchema = 13000;
inline constexpr Oid kFirstUserOid = 16384;

inline constexpr size_t kMaxNameBytes = 63;

// The longest start of `name` that has at most `max_bytes` and cuts no character.
inline std::string_view ClipName(std::string_view name, size_t max_bytes) {
  if (name.size() <= max_bytes) return name;
  while (max_bytes > 0 && (name[max_bytes] & 0xC0) == 0x80) --max_bytes;
  return name.substr(0, max_bytes);
}

// A column is named by its position in Relation::columns, from 0. It never changes, and is one
// less than PostgreSQL's attnum.
inline constexpr int kNoColumn = -1;

// The numbers of every enum in the catalog's headers are stored: append, never renumber.
enum class ObjectKind : uint8_t {
  kDatabase = 1,
  kRole = 2,
  kSchema = 3,
  kTable = 4,
  kIndex = 5,
  kView = 6,
  kSequence = 7,
  kCompositeType = 8,
  kDomain = 9,
  kEnum = 10,
  kStatistics = 11,
  kExtension = 12,
  kPluginRecord = 13,
};

// A set of privileges is these bits or-ed together.
using Privileges = uint32_t;
inline constexpr Privileges kInsertPrivilege = 1 << 0;
inline constexpr Privileges kSelectPrivilege = 1 << 1;
inline constexpr Privileges kUpdatePrivilege = 1 << 2;
inline constexpr Privileges kDeletePrivilege = 1 << 3;
inline constexpr Privileges kTruncatePrivilege = 1 << 4;
inline constexpr Privileges kReferencesPrivilege = 1 << 5;
inline constexpr Privileges kTriggerPrivilege = 1 << 6;
inline constexpr Privileges kUsagePrivilege = 1 << 7;
inline constexpr Privileges kCreatePrivilege = 1 << 8;
inline constexpr Privileges kTemporaryPrivilege = 1 << 9;
inline constexpr Privileges kConnectPrivilege = 1 << 10;
inline constexpr Privileges kMaintainPrivilege = 1 << 11;

struct Grant {
  Oid grantee = kPublicRole;
  Oid grantor = kNoOid;
  Privileges privileges = 0;
  Privileges grantable = 0;  // Those held WITH GRANT OPTION.
};

// An object (a row type or an array type counts as its relation or element), or one column of it.
struct ObjectRef {
  Oid oid = kNoOid;
  int column = kNoColumn;
  friend auto operator<=>(const ObjectRef&, const ObjectRef&) = default;
};

// An expression as canonical SQL text, in which every user object's name is qualified.
struct StoredExpr {
  std::string sql;
  std::vector<int> columns;     // Those of its own table that it reads, ascending.
  std::vector<ObjectRef> uses;  // The other user objects that it names.

  bool empty() const { return sql.empty(); }
};

// One item of a WITH (...) list, or of a role's or a database's settings.
struct Option {
  std::string name;
  std::string value;
};

struct CatalogObject {
  explicit CatalogObject(ObjectKind object_kind) : kind(object_kind) {}
  CatalogObject(const CatalogObject&) = default;
  CatalogObject& operator=(const CatalogObject&) = default;
  virtual ~CatalogObject() = default;

  static bool Includes(ObjectKind) { return true; }

  // This object as a T, or null if it is none.
  template <typename T>
  const T* As() const {
    return T::Includes(kind) ? static_cast<const T*>(this) : nullptr;
  }

  ObjectKind kind;
  Oid oid = kNoOid;       // Unique among all databases.
  Oid database = kNoOid;  // None for databases, roles, plugins and the two system schemas.
  Oid schema = kNoOid;
  std::string name;
  Oid owner = kNoOid;
  bool temporary = false;   // It belongs to one session, and ends with it.
  bool has_grants = false;  // Until the first GRANT or REVOKE the kind's defaults apply.
  std::vector<Grant> grants;
  std::string comment;
};

// One version of an object.
template <typename T>
using Ref = std::shared_ptr<const T>;

// `object` as a T, or null if it is null or of another kind.
template <typename T>
Ref<T> RefAs(const Ref<CatalogObject>& object) {
  return object && T::Includes(object->kind) ? std::static_pointer_cast<const T>(object) : nullptr;
}

// The base of an object of exactly one kind.
template <ObjectKind kKind, typename Base = CatalogObject>
struct ObjectOfKind : Base {
  ObjectOfKind() : Base(kKind) {}
  static bool Includes(ObjectKind kind) { return kind == kKind; }
};

struct SqlDatabase : ObjectOfKind<ObjectKind::kDatabase> {
  bool allows_connections = true;
  int32_t connection_limit = -1;
  std::vector<Option> settings;
};

struct RoleMembership {
  Oid role = kNoOid;
  bool admin = false;
};

struct Role : ObjectOfKind<ObjectKind::kRole> {
  bool superuser = false;
  bool inherits = true;
  bool can_login = false;
  bool can_create_databases = false;
  bool can_create_roles = false;
  int32_t connection_limit = -1;
  std::string password_verifier;    // "SCRAM-SHA-256$...", or empty for no password.
  int64_t valid_until = INT64_MAX;  // A timestamptz.
  std::vector<RoleMembership> member_of;
  std::vector<Option> settings;
};

struct Schema : ObjectOfKind<ObjectKind::kSchema> {};

// A plugin that CREATE EXTENSION loaded, and that is loaded again at each start.
struct Extension : ObjectOfKind<ObjectKind::kExtension> {
  std::string version;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_OBJECT_H_
