#include "core/commands/indexes.h"
#include "core/commands/table_options.h"

namespace tenon {
namespace {

// A table or an index. The privilege and the lock are the table's.
StatusOr<Ref<Relation>> LockForUpkeep(Ddl& ddl, const ast::QualifiedName& name, LockMode mode) {
  ASSIGN_OR_RETURN(const Ref<Relation> named, LookUpRelation(ddl, name));
  const auto* index = named->As<Index>();
  const Ref<Table> table = ddl.catalog.Find<Table>(index != nullptr ? index->table : named->oid);
  const bool may_maintain = table && ddl.CheckMay(kMaintainPrivilege, *table).ok();
  if (!may_maintain || table->temporary) return LockOwnedRelation(ddl, name, mode);
  RETURN_IF_ERROR(ddl.catalog.Lock(table->oid, mode).status());
  if (Ref<Relation> locked = ddl.catalog.Find<Relation>(named->oid)) return locked;
  return LockOwnedRelation(ddl, name, mode);
}

// The indexes with files that the statement names.
StatusOr<std::vector<Oid>> ListIndexes(Ddl& ddl, const ast::Reindex& statement, LockMode mode) {
  std::vector<Oid> pending;
  if (statement.object == ast::ObjectKind::kIndex || statement.object == ast::ObjectKind::kTable) {
    ASSIGN_OR_RETURN(const Ref<Relation> relation, LockForUpkeep(ddl, statement.name, mode));
    RETURN_IF_ERROR(RequireKind(*relation, *KindOf(statement.object)));
    if (relation->As<Index>()) pending.push_back(relation->oid);
    for (const Ref<Index>& index : ddl.catalog.IndexesOf(relation->oid))
      pending.push_back(index->oid);
    if (relation->As<Table>() && relation->As<Table>()->is_partitioned()) {
      pending.clear();
      for (const Ref<Table>& table : ddl.catalog.WithDescendants(relation->oid)) {
        for (const Ref<Index>& index : ddl.catalog.IndexesOf(table->oid)) {
          if (!index->is_partitioned()) pending.push_back(index->oid);
        }
      }
    }
  } else {
    const bool of_schema = statement.object == ast::ObjectKind::kSchema;
    RETURN_IF_ERROR(
        ddl.host->RequireOwnTransaction(of_schema ? "REINDEX SCHEMA" : "REINDEX DATABASE"));
    Ref<CatalogObject> scope = ddl.Get<SqlDatabase>(ddl.catalog.database());
    if (of_schema) {
      ASSIGN_OR_RETURN(scope, ddl.catalog.ResolveSchema(statement.name.name));
    } else if (!statement.name.name.empty() && statement.name.name != scope->name) {
      return NotSupported("REINDEX of another database");
    }
    RETURN_IF_ERROR(ddl.CheckOwns(*scope));
    for (const Ref<Index>& index : ddl.catalog.List<Index>()) {
      const bool is_foreign = index->temporary && index->schema != ddl.catalog.temp_schema();
      if (is_foreign || index->is_partitioned() || (of_schema && index->schema != scope->oid))
        continue;
      pending.push_back(index->oid);
    }
  }
  std::vector<Oid> indexes;
  for (size_t i = 0; i < pending.size(); ++i) {
    const auto parts = ddl.catalog.Linked(pending[i], Link::kChildOf);
    for (const Ref<CatalogObject>& part : parts) pending.push_back(part->oid);
    if (!ddl.Get<Index>(pending[i])->is_partitioned()) indexes.push_back(pending[i]);
  }
  return indexes;
}

}  // namespace

Status Reindex(Ddl& ddl, const ast::Reindex& statement) {
  bool concurrently = false;
  bool verbose = false;
  for (const ast::Option& option : statement.options) {
    if (option.name == "tablespace") return NotSupported("a tablespace");
    if (option.name != "concurrently" && option.name != "verbose") {
      return SqlError(sqlstate::kSyntaxError, "unrecognized REINDEX option ", Quoted(option.name))
          .At(option.offset);
    }
    ASSIGN_OR_RETURN((option.name == "verbose" ? verbose : concurrently), ReadBoolean(option));
  }
  if (concurrently) RETURN_IF_ERROR(ddl.host->RequireOwnTransaction("REINDEX CONCURRENTLY"));
  const LockMode mode = concurrently ? LockMode::kShareUpdateExclusive : LockMode::kAccessExclusive;
  ASSIGN_OR_RETURN(const std::vector<Oid> indexes, ListIndexes(ddl, statement, mode));
  for (const Oid oid : indexes) {
    Ref<Index> index = ddl.catalog.Find<Index>(oid);
    if (index) RETURN_IF_ERROR(ddl.catalog.Lock(index->table, mode).status());
    index = ddl.catalog.Find<Index>(oid);
    if (!index) continue;
    RETURN_IF_ERROR(ddl.CheckUnused(*ddl.Get<Table>(index->table), "REINDEX"));
    RETURN_IF_ERROR(concurrently && !index->temporary ? RebuildIndexConcurrently(ddl, oid)
                                                      : RebuildIndex(ddl, *index));
    if (verbose) ddl.Notice("index ", Quoted(index->name), " was reindexed");
  }
  return OkStatus();
}

}  // namespace tenon
