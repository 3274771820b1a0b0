#include "core/catalog/catalog_state.h"

#include <algorithm>

#include "core/catalog/relation.h"
#include "core/catalog/user_type.h"

namespace tenon {
namespace {

// The objects tied to one by a link, or those of one kind in a database.
uint64_t Group(Oid oid, Link link) { return uint64_t{oid} << 16 | static_cast<uint8_t>(link); }
uint64_t Group(Oid database, ObjectKind kind) {
  return uint64_t{database} << 16 | 0x100 | static_cast<uint8_t>(kind);
}

std::vector<std::string> ConstraintKeysOf(const CatalogObject* object) {
  const std::vector<Constraint>* constraints = nullptr;
  if (object == nullptr) return {};
  if (const auto* table = object->As<Table>()) constraints = &table->constraints;
  if (const auto* domain = object->As<Domain>()) constraints = &domain->constraints;
  if (constraints == nullptr) return {};
  std::vector<std::string> keys;
  for (const Constraint& constraint : *constraints) {
    keys.push_back(NameKey(NameSet::kRelation, object->schema, constraint.name));
  }
  std::sort(keys.begin(), keys.end());
  return keys;
}

// Calls `visit` with the items of `items` that `others` lacks. Both are sorted.
template <typename T, typename Visitor>
void ForEachMissing(const std::vector<T>& items, const std::vector<T>& others, Visitor visit) {
  for (const T& item : items) {
    if (!std::binary_search(others.begin(), others.end(), item)) visit(item);
  }
}

const Table* AsPartition(const CatalogObject* object) {
  const Table* table = object != nullptr ? object->As<Table>() : nullptr;
  return table != nullptr && table->is_partition() ? table : nullptr;
}

}  // namespace

std::string NameKey(NameSet set, Oid scope, std::string_view name) {
  std::string key(1 + sizeof scope, static_cast<char>(set));
  Store(key.data() + 1, scope);
  return key.append(name);
}

std::vector<std::string> NameKeysOf(const CatalogObject& object) {
  std::vector<std::string> keys;
  const auto add = [&](NameSet set, Oid scope) {
    keys.push_back(NameKey(set, scope, object.name));
  };
  if (object.As<SqlDatabase>()) add(NameSet::kDatabase, kNoOid);
  if (object.As<Role>()) add(NameSet::kRole, kNoOid);
  if (object.As<Extension>()) add(NameSet::kExtension, kNoOid);
  if (object.As<Schema>()) add(NameSet::kSchema, object.database);
  if (object.As<Relation>()) add(NameSet::kRelation, object.schema);
  if (TypeDefinedBy(object) != kNoOid) add(NameSet::kType, object.schema);
  return keys;
}

Ref<CatalogObject> CatalogState::Find(Oid oid) const {
  const Ref<CatalogObject>* object = by_oid_.Find(oid);
  return object != nullptr ? *object : nullptr;
}

Ref<CatalogObject> CatalogState::FindByName(std::string_view name_key) const {
  const Oid* oid = by_name_.Find(name_key);
  return oid != nullptr ? Find(*oid) : nullptr;
}

void CatalogState::AppendMembers(uint64_t group, size_t limit,
                                 std::vector<Ref<CatalogObject>>& objects) const {
  groups_.Scan(Membership(group, kNoOid), [&](const Membership& membership, Nothing) {
    if (membership.first != group) return false;
    objects.push_back(Find(membership.second));
    return objects.size() < limit;
  });
}

void CatalogState::List(Oid database, ObjectKind kind,
                        std::vector<Ref<CatalogObject>>& objects) const {
  AppendMembers(Group(database, kind), SIZE_MAX, objects);
}

std::vector<Ref<CatalogObject>> CatalogState::Linked(Oid oid, Link link, size_t limit) const {
  std::vector<Ref<CatalogObject>> objects;
  AppendMembers(Group(oid, link), limit, objects);
  return objects;
}

Ref<PartitionMap> CatalogState::Partitions(Oid table) const {
  const Ref<PartitionMap>* map = partitions_.Find(table);
  return map != nullptr ? *map : nullptr;
}

bool CatalogState::HasConstraintName(Oid schema, std::string_view name) const {
  return constraint_names_.Find(NameKey(NameSet::kRelation, schema, name)) != nullptr;
}

std::vector<CatalogState::Membership> CatalogState::MembershipsOf(const CatalogObject* object) {
  if (object == nullptr) return {};
  std::vector<Membership> memberships = {{Group(object->database, object->kind), object->oid}};
  for (const Dependency& dependency : DependenciesOf(*object)) {
    // The first superuser is never dropped, so nobody asks what needs it.
    if (dependency.needs.oid == kFirstSuperuser) continue;
    memberships.emplace_back(Group(dependency.needs.oid, dependency.link), object->oid);
  }
  std::sort(memberships.begin(), memberships.end());
  memberships.erase(std::unique(memberships.begin(), memberships.end()), memberships.end());
  return memberships;
}

void CatalogState::Set(Oid oid, const Ref<CatalogObject>& object) {
  const Ref<CatalogObject> before = Find(oid);
  if (before) {
    for (const Oid alias : AliasesOf(*before)) by_oid_.Erase(alias);
  }
  if (object) {
    by_oid_.Set(oid, object);
    for (const Oid alias : AliasesOf(*object)) by_oid_.Set(alias, object);
  } else {
    by_oid_.Erase(oid);
  }
  const std::vector<Membership> left = MembershipsOf(before.get());
  const std::vector<Membership> joined = MembershipsOf(object.get());
  ForEachMissing(left, joined, [&](const Membership& membership) { groups_.Erase(membership); });
  ForEachMissing(joined, left, [&](const Membership& membership) { groups_.Set(membership, {}); });
  UpdateNames(before.get(), object.get());
  UpdatePartitions(before.get(), object.get());
}

void CatalogState::UpdateNames(const CatalogObject* before, const CatalogObject* after) {
  if (!before || !after || before->name != after->name || before->schema != after->schema) {
    if (before != nullptr) {
      for (const std::string& key : NameKeysOf(*before)) by_name_.Erase(key);
    }
    if (after != nullptr) {
      for (const std::string& key : NameKeysOf(*after)) by_name_.Set(key, after->oid);
    }
  }
  const auto count = [&](const std::string& key, int change) {
    const uint32_t* known = constraint_names_.Find(key);
    const uint32_t holders = (known != nullptr ? *known : 0) + change;
    holders == 0 ? constraint_names_.Erase(key) : constraint_names_.Set(key, holders);
  };
  const std::vector<std::string> old_keys = ConstraintKeysOf(before);
  const std::vector<std::string> new_keys = ConstraintKeysOf(after);
  ForEachMissing(old_keys, new_keys, [&](const std::string& key) { count(key, -1); });
  ForEachMissing(new_keys, old_keys, [&](const std::string& key) { count(key, 1); });
}

void CatalogState::UpdatePartitions(const CatalogObject* before, const CatalogObject* after) {
  const auto edit = [&](const Table& partition, bool add) {
    const Oid parent = partition.parents.front();
    const Ref<PartitionMap> known = Partitions(parent);
    auto map = known ? std::make_shared<PartitionMap>(*known) : std::make_shared<PartitionMap>();
    const PartitionBound& bound = *partition.partition_bound;
    add ? map->Add(partition.oid, bound) : map->Remove(bound);
    map->size() == 0 ? partitions_.Erase(parent) : partitions_.Set(parent, std::move(map));
  };
  if (const Table* partition = AsPartition(before)) edit(*partition, false);
  if (const Table* partition = AsPartition(after)) edit(*partition, true);
}

}  // namespace tenon
