// The views of sessions, locks, tables and the server; resets and restarts.
#include <filesystem>

#include "tests/stats/stats_fixture.h"
#include "tests/support/grpc_connection.h"

namespace tenon::test {
namespace {

using testing::HasSubstr;
using Views = StatsFixture;

constexpr char kInserts[] = "SELECT n_tup_ins FROM pg_stat_user_tables WHERE relname = 't'";

std::string ActivityOf(PgConnection& client, std::string_view columns) {
  return Cat("SELECT (", columns,
             ") FROM pg_stat_activity WHERE pid = ", PQbackendPID(client.raw()));
}

TEST_F(Views, TablesAndIndexesCountWhatWasDone) {
  Run("SELECT sum(v) FROM t; SET enable_seqscan = off; SELECT v FROM t WHERE id = 5;"
      "UPDATE t SET v = 0 WHERE id = 6; DELETE FROM t WHERE id IN (7, 8)");
  EXPECT_EQ(Ask("SELECT (seq_scan, seq_tup_read, idx_tup_fetch, n_tup_ins, n_tup_upd, n_tup_del, "
                "n_tup_hot_upd, n_live_tup, n_dead_tup, last_seq_scan <= now(), last_vacuum) "
                "FROM pg_stat_user_tables"),
            "(1,100,4,100,1,2,1,98,3,t,)");
  EXPECT_EQ(Ask("SELECT (indexrelname, idx_scan >= 3, idx_tup_read) FROM pg_stat_user_indexes"),
            "(t_pkey,t,4)");
  Run("VACUUM ANALYZE t");
  EXPECT_EQ(Ask("SELECT (n_live_tup, n_dead_tup, n_mod_since_analyze, vacuum_count, analyze_count, "
                "autovacuum_count, last_vacuum <= now()) FROM pg_stat_user_tables"),
            "(98,0,0,1,1,0,t)");
}

TEST_F(Views, PagesAreReadOnceAndThenFound) {
  Restart();
  constexpr char kPages[] =
      "SELECT (heap_blks_read, heap_blks_hit, idx_blks_read > 0) FROM pg_statio_user_tables";
  Run("SET enable_seqscan = off; SELECT v FROM t WHERE id = 5");
  EXPECT_EQ(Ask(kPages), "(1,0,t)");
  Run("SELECT v FROM t WHERE id = 6");
  EXPECT_EQ(Ask(kPages), "(1,1,t)");
}

TEST_F(Views, AnIdleSessionsCountsAppearOnBothProtocols) {
  PgConnection wire(server_.dsn());
  wire.Ask("INSERT INTO t VALUES (101)");
  EXPECT_EQ(Await(kInserts, "101"), "101");
  const std::unique_ptr<Connection> stream = ConnectGrpc(server_.grpc_address());
  stream->Ask("INSERT INTO t VALUES (102)");
  EXPECT_EQ(Await(kInserts, "102"), "102");
  EXPECT_EQ(Ask("SELECT client_addr FROM pg_stat_activity WHERE protocol = 'grpc'"), "127.0.0.1");
}

TEST_F(Views, ActivityFollowsASession) {
  PgConnection ann(DsnOfAnn() + " application_name=till");
  const std::string state = ActivityOf(ann, "state, query, xact_start IS NULL");
  EXPECT_EQ(Ask(ActivityOf(ann, "usename, datname, application_name, client_addr, protocol")),
            "(ann,postgres,till,127.0.0.1,postgresql)");
  const std::pair<const char*, const char*> steps[] = {
      {"BEGIN", R"(("idle in transaction",BEGIN,f))"},
      {"nonsense", R"x(("idle in transaction (aborted)",nonsense,f))x"},
      {"END", "(idle,END,t)"}};
  for (const auto& [sql, expected] : steps) {
    ann.Ask(sql);
    EXPECT_EQ(Await(state, expected), expected);
  }
  ann.Ask("SELECT '" + std::string(1015, 'x') + "é and more'");
  EXPECT_EQ(Ask(ActivityOf(ann, "length(query), right(query, 1)")), "(1023,x)");
}

TEST_F(Views, ABlockedSessionShowsAndCanBeStopped) {
  PgConnection holder(server_.dsn());
  PgConnection ann(DsnOfAnn());
  holder.Ask("BEGIN; LOCK t; SELECT pg_advisory_lock(3, 4)");
  ASSERT_EQ(PQsendQuery(ann.raw(), "TABLE t"), 1);
  constexpr char kWaiting[] = "(active,Lock,relation)";
  EXPECT_EQ(Await(ActivityOf(ann, "state, wait_event_type, wait_event"), kWaiting), kWaiting);
  EXPECT_EQ(Ask("SELECT string_agg((usename, mode, granted)::text, ' ' ORDER BY mode) FROM "
                "pg_locks JOIN pg_stat_activity USING (pid) WHERE relation = 't'::regclass"),
            "(postgres,AccessExclusiveLock,t) (ann,AccessShareLock,f)");
  EXPECT_EQ(Ask("SELECT (classid, objid, objsubid) FROM pg_locks WHERE locktype = 'advisory'"),
            "(3,4,2)");
  Run("SELECT pg_cancel_backend(pid) FROM pg_locks WHERE NOT granted");
  EXPECT_EQ(ann.Receive().sqlstate, "57014");
  Run("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'");
  EXPECT_EQ(ann.Ask("SELECT count(*) FROM t"), "100");
}

TEST_F(Views, ARoleSeesOnlyItsOwnQueries) {
  PgConnection ann(DsnOfAnn());
  EXPECT_EQ(ann.Ask(ActivityOf(*session_, "usename, query, state, client_addr, query_start")),
            R"((postgres,"<insufficient privilege>",,,))");
  EXPECT_THAT(ann.Ask(ActivityOf(ann, "state, query")), HasSubstr("(active,\"SELECT"));
  for (const char* reset : {"pg_stat_reset()", "pg_stat_reset_shared()",
                            "pg_stat_reset_single_table_counters(1)", "pg_stat_statements_reset()"})
    EXPECT_EQ(ann.Run(Cat("SELECT ", reset), "").sqlstate, "42501") << reset;
}

TEST_F(Views, ADatabaseCountsTransactionsAndDeadlocks) {
  Run("SELECT pg_stat_reset()");
  {
    PgConnection first(server_.dsn());
    PgConnection second(server_.dsn());
    first.Ask("BEGIN; SET deadlock_timeout = 10; UPDATE t SET v = 0 WHERE id = 1");
    second.Ask("BEGIN; SET deadlock_timeout = 10; UPDATE t SET v = 0 WHERE id = 2");
    ASSERT_EQ(PQsendQuery(first.raw(), "UPDATE t SET v = 0 WHERE id = 2"), 1);
    EXPECT_EQ(Await("SELECT locktype FROM pg_locks WHERE NOT granted", "transactionid"),
              "transactionid");
    const std::string state = second.Run("UPDATE t SET v = 0 WHERE id = 1", "").sqlstate;
    EXPECT_EQ(state + first.Receive().sqlstate, "40P01");
    first.Ask("COMMIT");
    second.Ask("COMMIT");
  }
  EXPECT_EQ(Await("SELECT (numbackends, sessions, xact_commit > 1, xact_rollback, deadlocks, "
                  "tup_updated, stats_reset <= now()) FROM pg_stat_database",
                  "(1,2,t,1,1,3,t)"),
            "(1,2,t,1,1,3,t)");
}

TEST_F(Views, ShowTheServersParts) {
  EXPECT_EQ(Ask("SELECT pages >= cached_pages AND cached_pages >= dirty_pages AND dirty_pages > 0 "
                "FROM tenon_stat_buffer_pool"),
            "t");
  EXPECT_EQ(Ask("SELECT resident_bytes BETWEEN 1 AND bytes / 4 FROM tenon_stat_segments "
                "WHERE name = 'plugin pgstats relations'"),
            "t");
  EXPECT_EQ(Ask("SELECT (file, abi_version) FROM tenon_stat_plugins WHERE name = 'pgstats'"),
            "(pgstats.so,1)");
  Run("SET statement_timeout = '1h'");
  EXPECT_EQ(Ask("SELECT (pid = pg_backend_pid(), remaining_ms BETWEEN 3e6 AND 3.6e6) "
                "FROM tenon_stat_timers WHERE name = 'statement_timeout'"),
            "(t,t)");
}

TEST_F(Views, EachResetClearsItsOwnPart) {
  Run("CREATE DATABASE other");
  Run("CREATE TABLE u AS SELECT 1");
  PgConnection other(server_.dsn("other"));
  other.Ask("CREATE TABLE t AS SELECT 1; SELECT pg_stat_force_next_flush()");
  Run("SELECT pg_stat_reset_single_table_counters('t'::regclass)");
  constexpr char kAll[] = "SELECT array_agg(n_tup_ins ORDER BY relname) FROM pg_stat_user_tables";
  EXPECT_EQ(Ask(kAll), "{0,1}");
  Run("SELECT pg_stat_reset()");
  EXPECT_EQ(Ask(kAll), "{0,0}");
  EXPECT_EQ(other.Ask(kAll), "{1}");

  EXPECT_EQ(Ask("SELECT wal_bytes > 0 AND stats_reset IS NULL FROM pg_stat_wal"), "t");
  Run("SELECT pg_stat_reset_shared('wal')");
  EXPECT_EQ(Ask("SELECT (wal_records, wal_bytes, stats_reset IS NULL) FROM pg_stat_wal"),
            "(0,0,f)");
  EXPECT_EQ(session_->Run("SELECT pg_stat_reset_shared('walls')", "").sqlstate, "22023");
}

TEST_F(Views, CountsSurviveACleanRestartAndNotACrash) {
  Run("SET pg_stat_statements.track = top");
  Run("SELECT 42");
  const std::string logged = Ask("SELECT wal_bytes FROM pg_stat_wal");
  Restart();
  EXPECT_EQ(Ask(kInserts), "100");
  EXPECT_EQ(Ask("SELECT tup_inserted FROM pg_stat_database"), "100");
  EXPECT_EQ(Ask("SELECT calls FROM pg_stat_statements WHERE query = 'SELECT $1'"), "1");
  EXPECT_EQ(Ask("SELECT wal_bytes >= " + logged + " FROM pg_stat_wal"), "t");
  Restart({}, SIGKILL);
  EXPECT_EQ(Ask(kInserts), "0");
}

TEST_F(Views, ADroppedTablesCountsPassToNoOther) {
  Run("CREATE TABLE gone AS SELECT 1; SELECT pg_stat_force_next_flush()");
  Run("DROP TABLE gone");
  Restart();
  Run("CREATE TABLE fresh (n int)");
  EXPECT_EQ(Ask("SELECT n_tup_ins FROM pg_stat_user_tables WHERE relname = 'fresh'"), "0");
}

TEST_F(Views, ADamagedFileIsLoggedAndLeftOut) {
  server_.Stop(SIGTERM);
  const std::filesystem::path file = server_.data_dir() / "plugins/pgstats";
  WriteFile(file, ReadFile(file).replace(20, 4, "????"));
  Start();
  EXPECT_THAT(server_.log(), HasSubstr("could not read the saved statistics"));
  EXPECT_EQ(Ask(kInserts), "0");
}

constexpr char kEagerVacuum[] =
    "--set=fsync=off,autovacuum_naptime=1,autovacuum_vacuum_threshold=1";

TEST_F(Views, AutovacuumIsCountedApart) {
  Restart({kEagerVacuum});
  Run("DELETE FROM t");
  EXPECT_EQ(Await("SELECT (autovacuum_count > 0, vacuum_count) FROM pg_stat_user_tables", "(t,0)"),
            "(t,0)");
}

TEST_F(Views, WithoutThePluginTheServerRunsAndVacuums) {
  std::filesystem::remove(server_.plugin_dir() / "pgstats.so");
  Restart({kEagerVacuum});
  EXPECT_EQ(session_->Run(kInserts, "").sqlstate, "42P01");
  EXPECT_NE(Ask("SELECT pg_relation_size('t')"), "0");
  Run("DELETE FROM t");
  EXPECT_EQ(Await("SELECT pg_relation_size('t')", "0"), "0");
}

}  // namespace
}  // namespace tenon::test
