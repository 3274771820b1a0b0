// What all sessions have published. The entries are saved as they are: add fields only at the end.
#ifndef TENON_PLUGINS_PGSTATS_TOTALS_H_
#define TENON_PLUGINS_PGSTATS_TOTALS_H_

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <string_view>

#include "plugins/pgstats/latencies.h"
#include "plugins/pgstats/shared_table.h"
#include "tenon/plugin.h"

namespace tenon::pgstats {

struct OidKey {
  // OIDs are given out in order, so they make a hash that keeps neighbours on one page.
  size_t Hash() const { return oid; }
  friend bool operator==(OidKey, OidKey) = default;
  Oid oid;
};

// Times are timestamptz values, and 0 for never.
struct RelationTotals {
  struct Maintenance {
    uint64_t count;
    int64_t last_time;
  };

  void Add(const tenon_relation_counters& counters, int64_t time);
  // Its counts of scans and pages, as for the sum of a table's indexes.
  void AddReads(const RelationTotals& other);

  OidKey key;
  Oid database;
  uint64_t scans;
  int64_t last_scan_time;
  uint64_t rows_read;
  uint64_t rows_fetched;
  uint64_t pages_visited;
  uint64_t pages_read;
  uint64_t rows_inserted;
  uint64_t rows_updated;
  uint64_t rows_updated_in_page;
  uint64_t rows_deleted;
  // By whether it was automatic.
  std::array<Maintenance, 2> vacuums;
  std::array<Maintenance, 2> analyses;
};

struct DatabaseTotals {
  void Add(const tenon_relation_counters& counters);
  void Add(const DatabaseTotals& other);

  OidKey key;
  uint32_t unused;
  int64_t reset_time;
  uint64_t sessions;
  uint64_t commits;
  uint64_t rollbacks;
  uint64_t deadlocks;
  uint64_t pages_visited;
  uint64_t pages_read;
  uint64_t rows_read;
  uint64_t rows_fetched;
  uint64_t rows_inserted;
  uint64_t rows_updated;
  uint64_t rows_deleted;
};

struct StatementKey {
  size_t Hash() const { return fingerprint + role + 31 * size_t{database}; }
  friend bool operator==(const StatementKey&, const StatementKey&) = default;
  uint64_t fingerprint;
  Oid role;
  Oid database;
};

struct StatementTotals {
  static constexpr size_t kMaxTextBytes = 4096;

  std::string_view text() const;

  StatementKey key;
  int64_t first_time;
  double usage;  // Its calls, of which each eviction forgets half.
  uint64_t rows;
  Latencies latencies;
  std::array<char, kMaxTextBytes> padded_text;  // With zeros after it.
};

// The pages that were wanted and found in the pool.
inline uint64_t Hits(uint64_t pages_visited, uint64_t pages_read) {
  return pages_visited - std::min(pages_visited, pages_read);
}

// The host's counts start again with the server. These are what to add to them, modulo 2^64.
struct ServerTotals {
  uint64_t page_reads;
  uint64_t page_writes;
  uint64_t evictions;
  uint64_t checkpoints;
  int64_t pool_reset_time;
  uint64_t wal_records;
  uint64_t wal_page_images;
  uint64_t wal_bytes;
  uint64_t wal_syncs;
  int64_t wal_reset_time;
  // These two need nothing added.
  uint64_t statement_evictions;
  int64_t statements_reset_time;
};

// Thread-safe.
class Totals {
 public:
  // Past these, further ones go uncounted.
  static constexpr uint32_t kMaxRelations = 1 << 19;
  static constexpr uint32_t kMaxDatabases = 1 << 14;

  // The one that Attach has made.
  static Totals& Shared();
  static tenon_status Attach(tenon_session* session, uint32_t max_statements);

  // Adds a session's calls of a statement. When the table is full, the least used tenth goes.
  void AddStatement(const StatementKey& key, std::string_view text, int64_t time, uint64_t rows,
                    const Latencies& latencies);

  // With the host's counts added.
  ServerTotals Server(tenon_session* session) const;
  template <typename Change>
  void UpdateServer(Change change) {
    const std::lock_guard lock(server_mutex_);
    change(server_);
  }

  // Removes what belongs to dropped relations and databases. Call it outside a transaction, or in
  // one that has changed nothing.
  tenon_status Sweep(tenon_session* session);
  // True once the tables have grown enough to pay for a sweep.
  bool NeedsSweep() const;

  SharedTable<RelationTotals> relations;
  SharedTable<DatabaseTotals> databases;
  SharedTable<StatementTotals> statements;

 private:
  Totals(void* for_relations, void* for_databases, void* for_statements, uint32_t max_statements);
  void EvictStatements();

  mutable std::mutex server_mutex_;
  ServerTotals server_{};
  std::mutex eviction_mutex_;
  std::atomic<uint32_t> entries_after_sweep_ = 0;
};

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_TOTALS_H_
