#ifndef TENON_CORE_CATALOG_CATALOG_STATE_H_
#define TENON_CORE_CATALOG_CATALOG_STATE_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/catalog/dependency.h"
#include "core/catalog/object.h"
#include "core/catalog/partition_map.h"
#include "core/catalog/persistent_map.h"

namespace tenon {

// The sets of names that must differ from each other.
enum class NameSet : char {
  kDatabase = 'd',
  kRole = 'u',
  kExtension = 'e',
  kSchema = 's',    // In a database.
  kRelation = 'r',  // In a schema.
  kType = 't',      // In a schema.
};

// A name with its set and its scope, as bytes.
std::string NameKey(NameSet set, Oid scope, std::string_view name);

// The keys of the names that `object` takes.
std::vector<std::string> NameKeysOf(const CatalogObject& object);

// Every object at one moment, with indexes by OID, name, kind, link and partition bound. A copy
// costs O(1) and shares all with the original; a change costs O(log n). It checks nothing.
class CatalogState {
 public:
  Ref<CatalogObject> Find(Oid oid) const;
  Ref<CatalogObject> FindByName(std::string_view name_key) const;
  // Appends, by OID.
  void List(Oid database, ObjectKind kind, std::vector<Ref<CatalogObject>>& objects) const;
  std::vector<Ref<CatalogObject>> Linked(Oid oid, Link link, size_t limit) const;
  Ref<PartitionMap> Partitions(Oid table) const;  // Null if it has none.
  // Whether a constraint of some table or domain of the schema has this name.
  bool HasConstraintName(Oid schema, std::string_view name) const;

  // Makes `object` the version of `oid`. Null removes it.
  void Set(Oid oid, const Ref<CatalogObject>& object);

 private:
  struct Nothing {};
  // A group (see Group in the .cc file) and a member of it.
  using Membership = std::pair<uint64_t, Oid>;

  static std::vector<Membership> MembershipsOf(const CatalogObject* object);
  void AppendMembers(uint64_t group, size_t limit, std::vector<Ref<CatalogObject>>& objects) const;
  void UpdateNames(const CatalogObject* before, const CatalogObject* after);
  void UpdatePartitions(const CatalogObject* before, const CatalogObject* after);

  PersistentMap<Oid, Ref<CatalogObject>> by_oid_;  // Aliases too.
  PersistentMap<std::string, Oid> by_name_;
  PersistentMap<std::string, uint32_t> constraint_names_;  // How many have each.
  PersistentMap<Membership, Nothing> groups_;
  PersistentMap<Oid, Ref<PartitionMap>> partitions_;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_CATALOG_STATE_H_
