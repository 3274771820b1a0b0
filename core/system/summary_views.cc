// The views of pg_catalog that list relations by name.
#include "core/catalog/privileges.h"
#include "core/catalog/sequence_store.h"
#include "core/sql/bind/binder.h"
#include "core/system/definitions.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

Status FillTables(TableRows& rows) {
  for (const Ref<Table>& it : rows.catalog.List<Table>()) {
    rows.Add({rows.NameOf(it->schema), it->name, rows.NameOf(it->owner),
              rows.catalog.HasLinked(it->oid, Link::kIndexOf)});
  }
  return OkStatus();
}

Status FillViews(TableRows& rows) {
  for (const Ref<SqlView>& it : rows.catalog.List<SqlView>()) {
    ASSIGN_OR_RETURN(const std::string query, ViewDefinition(rows.session, *it));
    rows.Add({rows.NameOf(it->schema), it->name, rows.NameOf(it->owner), Cat(' ', query, ';')});
  }
  return OkStatus();
}

Status FillIndexes(TableRows& rows) {
  for (const Ref<Index>& it : rows.catalog.List<Index>()) {
    rows.Add({rows.NameOf(it->schema), rows.NameOf(it->table), it->name,
              IndexDefinition(rows.session, *it)});
  }
  return OkStatus();
}

Status FillSequences(TableRows& rows) {
  CatalogView& catalog = rows.catalog;
  for (const Ref<Sequence>& it : catalog.List<Sequence>()) {
    if (it->temporary && it->schema != catalog.temp_schema()) continue;
    SequencePosition position;
    if ((PrivilegesOn(catalog, catalog.role(), *it) & (kSelectPrivilege | kUsagePrivilege)) != 0) {
      ASSIGN_OR_RETURN(position, catalog.sequences().Position(it->oid));
    }
    rows.Add({rows.NameOf(it->schema), it->name, rows.NameOf(it->owner), it->type.oid, it->start,
              it->min, it->max, it->increment, it->cycles, it->cache,
              If(position.is_called, position.last_value)});
  }
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"pg_tables",
     "schemaname name, tablename name, tableowner name, tablespace name=, hasindexes bool, "
     "hasrules bool=f, hastriggers bool=f, rowsecurity bool=f",
     FillTables},
    {"pg_views", "schemaname name, viewname name, viewowner name, definition text", FillViews},
    {"pg_indexes",
     "schemaname name, tablename name, indexname name, tablespace name=, indexdef text",
     FillIndexes},
    {"pg_sequences",
     "schemaname name, sequencename name, sequenceowner name, data_type regtype, start_value int8, "
     "min_value int8, max_value int8, increment_by int8, cycle bool, cache_size int8, last_value "
     "int8",
     FillSequences},
};

}  // namespace

void RegisterSummaryViews(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
