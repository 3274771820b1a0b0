#include "plugins/pgstats/totals.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_set>
#include <vector>

#include "plugins/pgstats/host_lists.h"

namespace tenon::pgstats {
namespace {

std::unique_ptr<Totals> shared;

template <typename Entry>
tenon_status AttachTable(tenon_session* session, const char* name, uint32_t capacity,
                         void*& memory) {
  return host->runtime->attach_segment(session, name, SharedTable<Entry>::BytesFor(capacity),
                                       &memory);
}

}  // namespace

void RelationTotals::Add(const tenon_relation_counters& counters, int64_t time) {
  scans += counters.scans;
  if (counters.scans != 0) last_scan_time = std::max(last_scan_time, time);
  rows_read += counters.rows_read;
  rows_fetched += counters.rows_fetched;
  pages_visited += counters.pages_visited;
  pages_read += counters.pages_read;
  rows_inserted += counters.rows_inserted;
  rows_updated += counters.rows_updated;
  rows_updated_in_page += counters.rows_updated_in_page;
  rows_deleted += counters.rows_deleted;
}

void RelationTotals::AddReads(const RelationTotals& other) {
  scans += other.scans;
  last_scan_time = std::max(last_scan_time, other.last_scan_time);
  rows_read += other.rows_read;
  rows_fetched += other.rows_fetched;
  pages_visited += other.pages_visited;
  pages_read += other.pages_read;
}

void DatabaseTotals::Add(const tenon_relation_counters& counters) {
  pages_visited += counters.pages_visited + counters.rows_fetched;
  pages_read += counters.pages_read;
  rows_read += counters.rows_read;
  rows_fetched += counters.rows_fetched;
  rows_inserted += counters.rows_inserted;
  rows_updated += counters.rows_updated;
  rows_deleted += counters.rows_deleted;
}

void DatabaseTotals::Add(const DatabaseTotals& other) {
  using T = DatabaseTotals;
  for (const auto count :
       {&T::sessions, &T::commits, &T::rollbacks, &T::deadlocks, &T::pages_visited, &T::pages_read,
        &T::rows_read, &T::rows_fetched, &T::rows_inserted, &T::rows_updated, &T::rows_deleted}) {
    this->*count += other.*count;
  }
}

std::string_view StatementTotals::text() const {
  return {padded_text.data(), strnlen(padded_text.data(), padded_text.size())};
}

Totals::Totals(void* for_relations, void* for_databases, void* for_statements,
               uint32_t max_statements)
    : relations(for_relations, kMaxRelations),
      databases(for_databases, kMaxDatabases),
      statements(for_statements, max_statements) {}

Totals& Totals::Shared() { return *shared; }

tenon_status Totals::Attach(tenon_session* session, uint32_t max_statements) {
  void* relations = nullptr;
  void* databases = nullptr;
  void* statements = nullptr;
  TENON_TRY(AttachTable<RelationTotals>(session, "pgstats relations", kMaxRelations, relations));
  TENON_TRY(AttachTable<DatabaseTotals>(session, "pgstats databases", kMaxDatabases, databases));
  TENON_TRY(
      AttachTable<StatementTotals>(session, "pgstats statements", max_statements, statements));
  shared.reset(new Totals(relations, databases, statements, max_statements));
  return TENON_OK;
}

void Totals::AddStatement(const StatementKey& key, std::string_view text, int64_t time,
                          uint64_t rows, const Latencies& latencies) {
  const auto add = [&](StatementTotals& entry) {
    if (entry.latencies.count == 0) {
      text.copy(entry.padded_text.data(), entry.padded_text.size());
      entry.first_time = time;
    }
    entry.usage += static_cast<double>(latencies.count);
    entry.rows += rows;
    entry.latencies.Merge(latencies);
  };
  while (!statements.Update(key, add)) EvictStatements();
}

void Totals::EvictStatements() {
  const std::lock_guard lock(eviction_mutex_);
  std::vector<double> usages;
  usages.reserve(statements.capacity());
  statements.ForEach([&](const StatementTotals& entry) { usages.push_back(entry.usage); });
  if (usages.size() < statements.capacity()) return;
  const auto last = usages.begin() + static_cast<ptrdiff_t>((usages.size() - 1) / 10);
  std::nth_element(usages.begin(), last, usages.end());
  auto ties = std::count(usages.begin(), last + 1, *last);
  statements.RemoveIf([&](StatementTotals& entry) {
    const bool goes = entry.usage < *last || (entry.usage == *last && ties-- > 0);
    entry.usage /= 2;
    return goes;
  });
  UpdateServer([](ServerTotals& server) { ++server.statement_evictions; });
}

ServerTotals Totals::Server(tenon_session* session) const {
  // The host's counts only rise, so reading them second can never give less than a reset left.
  std::unique_lock lock(server_mutex_);
  ServerTotals totals = server_;
  lock.unlock();
  const tenon_server_figures figures = FiguresOf(session);
  totals.page_reads += figures.page_reads;
  totals.page_writes += figures.page_writes;
  totals.evictions += figures.evictions;
  totals.checkpoints += figures.checkpoints;
  totals.wal_records += figures.wal_records;
  totals.wal_page_images += figures.wal_page_images;
  totals.wal_bytes += figures.wal_bytes;
  totals.wal_syncs += figures.wal_syncs;
  return totals;
}

bool Totals::NeedsSweep() const {
  constexpr uint32_t kLeastGrowth = 1024;
  const uint32_t before = entries_after_sweep_;
  // Sweeps come sooner as the room runs out, so that they go on for as long as there is any.
  const uint32_t growth = std::min(before, (kMaxRelations - std::min(before, kMaxRelations)) / 2);
  return relations.size() + databases.size() >= before + growth + kLeastGrowth;
}

tenon_status Totals::Sweep(tenon_session* session) {
  // Taken before the catalog is looked at, so that what is created meanwhile is spared.
  const std::vector<OidKey> known_databases = databases.Keys();
  std::unordered_set<Oid> dropped;
  for (const OidKey key : relations.Keys()) {
    bool exists = false;
    TENON_TRY(IfRelationExists(session, key.oid, [&](const auto&) { exists = true; }));
    if (!exists) dropped.insert(key.oid);
  }
  // Looking up any relation brings the session's catalog up to date.
  TENON_TRY(IfRelationExists(session, 0, [](const auto&) {}));
  Names names;
  TENON_TRY(names.Load(session));
  for (const OidKey key : known_databases) {
    if (!names.databases.contains(key.oid)) dropped.insert(key.oid);
  }
  relations.RemoveIf([&](const RelationTotals& entry) { return dropped.contains(entry.key.oid); });
  databases.RemoveIf([&](const DatabaseTotals& entry) { return dropped.contains(entry.key.oid); });
  statements.RemoveIf(
      [&](const StatementTotals& entry) { return dropped.contains(entry.key.database); });
  entries_after_sweep_ = relations.size() + databases.size();
  return TENON_OK;
}

}  // namespace tenon::pgstats
