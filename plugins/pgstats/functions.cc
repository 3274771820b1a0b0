#include "plugins/pgstats/functions.h"

#include <string_view>

#include "plugins/pgstats/collector.h"
#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/totals.h"

namespace tenon::pgstats {
namespace {

using Void = uint8_t;

int64_t Now(Call& call) { return host->session->time(call.session(), TENON_TIME_CLOCK); }

// Fails unless a superuser asks. What the session itself has counted is reset with the rest.
bool BeginReset(Call& call) {
  if (IdentityOf(call.session()).is_superuser == 0) {
    return call.Check(Raise(call.session(), sqlstate::kInsufficientPrivilege,
                            "must be superuser to reset statistics"));
  }
  Flush(call.session());
  return true;
}

Void FlushNow(Call& call) {
  Flush(call.session());
  return 0;
}

Void ResetDatabase(Call& call) {
  if (!BeginReset(call)) return 0;
  const Oid database = IdentityOf(call.session()).database;
  const DatabaseTotals fresh{.key = {database}, .reset_time = Now(call)};
  Totals& totals = Totals::Shared();
  totals.relations.RemoveIf(
      [&](const RelationTotals& entry) { return entry.database == database; });
  totals.databases.Update(fresh.key, [&](DatabaseTotals& entry) { entry = fresh; });
  return 0;
}

Void ResetRelation(Call& call, Oid relation) {
  if (!BeginReset(call)) return 0;
  const Oid database = IdentityOf(call.session()).database;
  SharedTable<RelationTotals>& relations = Totals::Shared().relations;
  if (relations.Find({relation}).database != database) return 0;
  relations.Update({relation}, [&](RelationTotals& entry) { entry = {{relation}, database}; });
  return 0;
}

void ResetServer(Call& call, bool wal, bool pool) {
  if (!BeginReset(call)) return;
  const int64_t now = Now(call);
  const tenon_server_figures figures = FiguresOf(call.session());
  Totals::Shared().UpdateServer([&](ServerTotals& server) {
    if (wal) {
      server.wal_records = -figures.wal_records;
      server.wal_page_images = -figures.wal_page_images;
      server.wal_bytes = -figures.wal_bytes;
      server.wal_syncs = -figures.wal_syncs;
      server.wal_reset_time = now;
    }
    if (pool) {
      server.page_reads = -figures.page_reads;
      server.page_writes = -figures.page_writes;
      server.evictions = -figures.evictions;
      server.checkpoints = -figures.checkpoints;
      server.pool_reset_time = now;
    }
  });
}

Void ResetAllShared(Call& call) {
  ResetServer(call, /*wal=*/true, /*pool=*/true);
  return 0;
}

Void ResetShared(Call& call, std::string_view target) {
  if (target == "wal" || target == "buffer_pool") {
    ResetServer(call, target == "wal", target == "buffer_pool");
  } else {
    call.Check(Raise(call.session(), sqlstate::kInvalidParameterValue, "unrecognized reset target",
                     {}, R"(Target must be "wal" or "buffer_pool".)"));
  }
  return 0;
}

// An argument of 0 matches all.
int64_t ResetStatements(Call& call, Oid role, Oid database, int64_t query_id) {
  if (!BeginReset(call)) return 0;
  const auto fingerprint = static_cast<uint64_t>(query_id);
  const int64_t now = Now(call);
  Totals& totals = Totals::Shared();
  totals.statements.RemoveIf([&](const StatementTotals& entry) {
    return (role == 0 || entry.key.role == role) &&
           (database == 0 || entry.key.database == database) &&
           (fingerprint == 0 || entry.key.fingerprint == fingerprint);
  });
  if (role == 0 && database == 0 && fingerprint == 0) {
    totals.UpdateServer([&](ServerTotals& server) {
      server.statement_evictions = 0;
      server.statements_reset_time = now;
    });
  }
  return now;
}

int64_t ResetAllStatements(Call& call) { return ResetStatements(call, 0, 0, 0); }

constexpr ScalarRow kFunctions[] = {
    {"pg_stat_force_next_flush", "() -> void", kVolatile, Kernel<FlushNow>},
    {"pg_stat_reset", "() -> void", kVolatile, Kernel<ResetDatabase>},
    {"pg_stat_reset_single_table_counters", "(oid) -> void", kVolatile, Kernel<ResetRelation>},
    {"pg_stat_reset_shared", "() -> void", kVolatile, Kernel<ResetAllShared>},
    {"pg_stat_reset_shared", "(text) -> void", kVolatile, Kernel<ResetShared>},
    {"pg_stat_statements_reset", "() -> timestamptz", kVolatile, Kernel<ResetAllStatements>},
    {"pg_stat_statements_reset", "(oid, oid, int8) -> timestamptz", kVolatile,
     Kernel<ResetStatements>},
};

}  // namespace

void RegisterFunctions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::pgstats
