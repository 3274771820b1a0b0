// Functions about one relation or type: its visibility, its size and its place among partitions.
#include "core/catalog/privileges.h"
#include "core/heap/store.h"
#include "core/storage/data_file.h"
#include "core/system/object_identifiers.h"
#include "core/system/system_table.h"
#include "core/system/type_facts.h"

namespace tenon {
namespace {

bool TableIsVisible(Call& call, Oid oid) {
  const Ref<Relation> relation = FindAnyRelation(CatalogOf(call), oid);
  if (!relation) return call.Null();
  return IsInSearchPath(CatalogOf(call), *relation);
}

bool TypeIsVisible(Call& call, Oid oid) {
  const Ref<Type> type = CatalogOf(call).FindType(oid);
  if (!type) return call.Null();
  const Ref<Type> found = CatalogOf(call).LookUpType({}, type->name).value_or(nullptr);
  return found && found->oid == oid;
}

// A file that another transaction has just dropped counts as empty.
int64_t FileBytes(Call& call, uint64_t file) {
  if (file == 0) return 0;
  const auto opened = SessionOf(call).store().storage().OpenFile(static_cast<FileId>(file));
  return opened.ok() ? int64_t{(*opened)->page_count()} * int64_t{kPageSize} : 0;
}

// With its companion file, which has a table's large values.
int64_t BytesOf(Call& call, const Relation& relation) {
  return relation.file == 0 ? 0
                            : FileBytes(call, relation.file) + FileBytes(call, relation.file + 1);
}

Ref<Relation> RelationOrNull(Call& call, Oid oid) {
  Ref<Relation> relation = FindAnyRelation(CatalogOf(call), oid);
  if (!relation) call.Null();
  return relation;
}

int64_t RelationSize(Call& call, Oid oid, std::string_view fork) {
  const Ref<Relation> relation = RelationOrNull(call, oid);
  if (!relation || fork == "fsm" || fork == "vm" || fork == "init") return 0;
  if (fork != "main") return call.Fail(sqlstate::kInvalidParameterValue, "invalid fork name");
  return relation->As<Table>() ? FileBytes(call, relation->file) : BytesOf(call, *relation);
}

int64_t TableSize(Call& call, Oid oid) {
  const Ref<Relation> relation = RelationOrNull(call, oid);
  return relation ? BytesOf(call, *relation) : 0;
}

int64_t IndexesSize(Call& call, Oid oid) {
  int64_t bytes = 0;
  if (!RelationOrNull(call, oid)) return 0;
  for (const Ref<Index>& index : CatalogOf(call).IndexesOf(oid)) bytes += BytesOf(call, *index);
  return bytes;
}

int64_t TotalSize(Call& call, Oid oid) { return TableSize(call, oid) + IndexesSize(call, oid); }

int64_t DatabaseBytes(Call& call, Oid database) {
  const CatalogView& catalog = CatalogOf(call);
  int64_t bytes = 0;
  for (const Ref<CatalogObject>& schema : catalog.Linked(database, Link::kInDatabase)) {
    for (const Ref<CatalogObject>& object : catalog.Linked(schema->oid, Link::kInSchema)) {
      if (const auto* relation = object->As<Relation>()) bytes += BytesOf(call, *relation);
    }
  }
  return bytes;
}

int64_t DatabaseSize(Call& call, Oid oid) {
  const CatalogView& catalog = CatalogOf(call);
  const Ref<SqlDatabase> database = catalog.Find<SqlDatabase>(oid);
  if (!database)
    return call.Fail(sqlstate::kUndefinedObject, "database with OID ", oid, " does not exist");
  const Status allowed = CheckPrivileges(catalog, catalog.role(), *database, kConnectPrivilege);
  if (!allowed.ok()) return Abort(call, allowed);
  return DatabaseBytes(call, oid);
}

int64_t TablespaceSize(Call& call, Oid oid) {
  if (oid != kDefaultTablespace)
    return call.Fail(sqlstate::kUndefinedObject, "tablespace with OID ", oid, " does not exist");
  int64_t bytes = 0;
  for (const Ref<SqlDatabase>& it : CatalogOf(call).List<SqlDatabase>())
    bytes += DatabaseBytes(call, it->oid);
  return bytes;
}

int64_t DatabaseSizeByName(Call& call, std::string_view name) {
  if (const Ref<SqlDatabase> database = CatalogOf(call).FindDatabase(name))
    return DatabaseSize(call, database->oid);
  return call.Fail(sqlstate::kInvalidCatalogName, "database \"", name, "\" does not exist");
}

Oid FileOf(Call& call, Oid oid) {
  const Ref<Relation> relation = RelationOrNull(call, oid);
  if (!relation || relation->file == 0) return call.Null();
  return static_cast<Oid>(relation->file);
}

// Of a partition or of a part of a partitioned index.
Oid ParentOf(const Relation& relation) {
  if (const auto* index = relation.As<Index>()) return index->parent;
  const auto* table = relation.As<Table>();
  return table != nullptr && table->is_partition() ? table->parents.front() : kNoOid;
}

bool IsPartitioned(const Relation& relation) {
  return relation.file == 0 && (relation.As<Table>() || relation.As<Index>());
}

// The relation and those above it. Nothing if it takes no part in partitioning.
std::vector<Oid> AncestorsOf(const CatalogView& catalog, Oid oid) {
  Ref<Relation> relation = FindVisible<Relation>(catalog, oid);
  if (relation && !IsPartitioned(*relation) && ParentOf(*relation) == kNoOid) return {};
  std::vector<Oid> ancestors;
  for (; relation; relation = catalog.Find<Relation>(ParentOf(*relation)))
    ancestors.push_back(relation->oid);
  return ancestors;
}

Oid PartitionRoot(Call& call, Oid oid) {
  const std::vector<Oid> ancestors = AncestorsOf(CatalogOf(call), oid);
  if (ancestors.empty()) return call.Null();
  return ancestors.back();
}

class PartitionAncestors {
 public:
  static constexpr double kEstimatedRows = 2;

  void Start(Call& call, Oid oid) {
    ancestors_ = AncestorsOf(CatalogOf(call), oid);
    next_ = 0;
  }
  bool Next(OutputRow& row) {
    if (next_ == ancestors_.size()) return false;
    row.Set(0, ancestors_[next_++]);
    return true;
  }

 private:
  std::vector<Oid> ancestors_;
  size_t next_ = 0;
};

class PartitionTree {
 public:
  void Start(Call& call, Oid oid) {
    members_.clear();
    next_ = 0;
    if (!AncestorsOf(CatalogOf(call), oid).empty())
      members_.emplace_back(CatalogOf(call).Find<Relation>(oid), 0);
  }
  bool Next(Call& call, OutputRow& row) {
    if (next_ == members_.size()) return false;
    const auto [relation, level] = members_[next_++];
    const Oid parent = ParentOf(*relation);
    row.SetAll(relation->oid, parent != kNoOid ? std::optional(parent) : std::nullopt,
               !IsPartitioned(*relation), level);
    for (const Ref<CatalogObject>& child : CatalogOf(call).Linked(relation->oid, Link::kChildOf)) {
      members_.emplace_back(RefAs<Relation>(child), level + 1);
    }
    return true;
  }

 private:
  std::vector<std::pair<Ref<Relation>, int32_t>> members_;  // Each with its level.
  size_t next_ = 0;
};

// There is no logical replication, and no tablespace but the data directory.
bool IsPublishable() { return false; }
std::string TablespaceLocation() { return ""; }

constexpr ScalarRow kFunctions[] = {
    {"pg_table_is_visible", "(oid) -> bool", kStable, Kernel<TableIsVisible>},
    {"pg_type_is_visible", "(oid) -> bool", kStable, Kernel<TypeIsVisible>},
    {"pg_relation_size", "(regclass, fork text = 'main') -> int8", kVolatile, Kernel<RelationSize>},
    {"pg_table_size", "(regclass) -> int8", kVolatile, Kernel<TableSize>},
    {"pg_indexes_size", "(regclass) -> int8", kVolatile, Kernel<IndexesSize>},
    {"pg_total_relation_size", "(regclass) -> int8", kVolatile, Kernel<TotalSize>},
    {"pg_database_size", "(oid) -> int8", kVolatile, Kernel<DatabaseSize>},
    {"pg_database_size", "(name) -> int8", kVolatile, Kernel<DatabaseSizeByName>},
    {"pg_tablespace_size", "(oid) -> int8", kVolatile, Kernel<TablespaceSize>},
    {"pg_relation_filenode", "(regclass) -> oid", kStable, Kernel<FileOf>},
    {"pg_partition_root", "(regclass) -> regclass", kStable, Kernel<PartitionRoot>},
    {"pg_relation_is_publishable", "(regclass) -> bool", kStable, Kernel<IsPublishable>},
    {"pg_tablespace_location", "(oid) -> text", kStable, Kernel<TablespaceLocation>},
};

constexpr TableRow kTableFunctions[] = {
    {"pg_partition_ancestors", "(regclass) -> table(relid regclass)", kStable,
     TableFunction<PartitionAncestors>},
    {"pg_partition_tree",
     "(regclass) -> table(relid regclass, parentrelid regclass, isleaf bool, level int4)", kStable,
     TableFunction<PartitionTree>},
};

}  // namespace

void RegisterRelationFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kTableFunctions);
}

}  // namespace tenon
