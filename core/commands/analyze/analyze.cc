#include "core/commands/analyze/analyze.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/commands/analyze/sampler.h"
#include "core/heap/heap.h"
#include "core/runtime/session_context.h"
#include "core/txn/lock.h"

namespace tenon {
namespace {

// Sampled rows for each bucket of a histogram.
constexpr size_t kRowsPerBucket = 300;

size_t TargetOf(SessionContext& session, const Column& column) {
  return static_cast<size_t>(column.statistics_target >= 0
                                 ? column.statistics_target
                                 : session.settings().default_statistics_target);
}

// The tables that hold the rows of `table`, itself included, each locked.
StatusOr<std::vector<Ref<Table>>> LockFamily(SessionContext& session, const Table& table,
                                             LockMode mode) {
  CatalogView& catalog = session.catalog();
  std::vector<Ref<Table>> family;
  for (const Ref<Table>& listed : catalog.WithDescendants(table.oid)) {
    if (listed->temporary && listed->schema != catalog.temp_schema()) continue;
    ASSIGN_OR_RETURN(const Ref<CatalogObject> locked, catalog.Lock(listed->oid, mode));
    if (Ref<Table> member = RefAs<Table>(locked)) family.push_back(std::move(member));
  }
  return family;
}

struct Member {
  std::unique_ptr<OpenTable> open;
  RowSample sample;
};

// Each table gives its share of the rows, by its pages.
StatusOr<std::vector<Member>> SampleMembers(SessionContext& session,
                                            const std::vector<Ref<Table>>& tables, size_t wanted,
                                            Statistics& statistics) {
  std::vector<Member> members;
  for (const Ref<Table>& table : tables) {
    if (table->is_partitioned()) continue;
    ASSIGN_OR_RETURN(std::unique_ptr<OpenTable> open, OpenTable::Open(session, table));
    statistics.pages += open->heap->page_count();
    statistics.all_visible_pages += open->heap->all_visible_page_count();
    members.push_back({std::move(open)});
  }
  for (Member& member : members) {
    const double share =
        member.open->heap->page_count() / std::max(1.0, static_cast<double>(statistics.pages));
    const auto rows = static_cast<size_t>(std::ceil(static_cast<double>(wanted) * share));
    ASSIGN_OR_RETURN(member.sample, SampleRows(session, *member.open, rows));
    statistics.rows += std::round(member.sample.table_rows);
  }
  return members;
}

// Of `table`, from the rows of `tables`. Columns are matched by name.
Status Gather(SessionContext& session, const Table& table, const std::vector<Ref<Table>>& tables,
              const std::vector<std::string>& column_names) {
  std::vector<int> columns;
  size_t largest_target = 1;
  for (const std::string& name : column_names) {
    const int column = table.FindColumn(name);
    if (column == kNoColumn || TargetOf(session, table.columns[column]) == 0) continue;
    columns.push_back(column);
    largest_target = std::max(largest_target, TargetOf(session, table.columns[column]));
  }
  CatalogView& catalog = session.catalog();
  Statistics statistics;
  const Ref<Statistics> old = catalog.StatisticsOf(table.oid);
  statistics.oid = old != nullptr ? old->oid : catalog.NewOid();
  statistics.database = table.database;
  statistics.temporary = table.temporary;
  statistics.relation = table.oid;
  if (old != nullptr) statistics.columns = old->columns;
  ASSIGN_OR_RETURN(const std::vector<Member> members,
                   SampleMembers(session, tables, largest_target * kRowsPerBucket, statistics));

  for (const int column : columns) {
    ColumnSample sample;
    for (const Member& member : members) {
      const int position = member.open->table->FindColumn(table.columns[column].name);
      if (position != kNoColumn)
        RETURN_IF_ERROR(ReadColumn(session, *member.open, position, member.sample.rows, sample));
    }
    std::erase_if(statistics.columns,
                  [&](const ColumnStatistics& entry) { return entry.column == column; });
    if (sample.values + sample.nulls == 0) continue;
    ColumnStatistics& entry = statistics.columns.emplace_back(
        Summarize(sample, statistics.rows, TargetOf(session, table.columns[column])));
    entry.column = column;
    entry.type = table.columns[column].type.oid;
  }
  for (const Member& member : members) {
    if (member.open->table->oid == table.oid)
      member.open->heap->activity().changes_since_analyze = 0;
  }
  return catalog.Put(std::move(statistics));
}

}  // namespace

Status AnalyzeTable(SessionContext& session, const Table& table, std::span<const int> columns) {
  std::vector<std::string> names;
  for (const int column :
       columns.empty() ? table.LiveColumns() : std::vector(columns.begin(), columns.end())) {
    names.push_back(table.columns[column].name);
  }
  const LockMode mode =
      table.is_partitioned() ? LockMode::kShareUpdateExclusive : LockMode::kAccessShare;
  ASSIGN_OR_RETURN(const std::vector<Ref<Table>> family, LockFamily(session, table, mode));
  RETURN_IF_ERROR(Gather(session, table, family, names));
  if (!table.is_partitioned()) return OkStatus();
  for (const Ref<Table>& partition : family) {
    if (partition->oid == table.oid) continue;
    RETURN_IF_ERROR(
        Gather(session, *partition, session.catalog().WithDescendants(partition->oid), names));
  }
  return OkStatus();
}

}  // namespace tenon
