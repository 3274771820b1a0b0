// Every function of the host is really called. Each plugin runs behind spy_plugin.cc, and the list
// of functions comes from the headers: one that is added fails this test until something calls it.
#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHostFunctions[] = {
#define HOST_FUNCTION(table, function) #table "." #function,
#include "tests/abi/host_functions.inc"
};

constexpr const char* kStatements[] = {
    "SET slowlog.min_duration = 0",
    "SELECT shout('longer than twelve'), cast_to(70000, 'int2', 1), now()::timestamp(9)",
    "SELECT probe_alarm(-1), probe_hold(1, true), probe_in_transaction(), pg_sleep(0.001)",
    "CREATE TABLE t (n int PRIMARY KEY, v vector(2), tags int[])",
    "INSERT INTO t SELECT n, ARRAY[n, 1]::vector, ARRAY[n] FROM generate_series(1, 2000) n",
    "SELECT * FROM slow_statements",
    "CREATE INDEX ON t USING hash (n); CREATE INDEX ON t USING gin (tags)",
    "SELECT string_agg(n::text, ',') FROM t",
    "SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off",
    "SELECT count(b.v) FROM t a JOIN t b ON b.n = a.n * 7 % 1999",
    "SELECT count(*) FROM t WHERE n BETWEEN 5 AND 1500",
    "DELETE FROM t WHERE n > 1000",
    "VACUUM t",
    "SELECT tenon_check_index('t_pkey')",
    "SELECT * FROM pg_stat_user_tables; SELECT * FROM pg_stat_database",
    "SELECT * FROM pg_stat_activity; SELECT * FROM pg_locks",
    "SELECT * FROM tenon_stat_plugins, tenon_stat_segments, tenon_stat_timers, pg_stat_wal",
};

class Coverage : public PluginFixture {
 protected:
  void SetUp() override {
    std::vector<fs::path> plugins = BundledPlugins();
    for (const char* name : {"caller", "probe"}) plugins.push_back(TestPlugin(name));
    for (const char* name : {"hash", "pulse", "slowlog", "vector"})
      plugins.push_back(Example(name));
    const fs::path real = server_.plugin_dir() / "real";
    fs::create_directory(real);
    for (const fs::path& plugin : plugins) {
      fs::copy_file(plugin, real / plugin.filename());
      Install(TestPlugin("spy"), plugin.stem());
    }
    Start();
  }

  std::vector<std::string> NeverCalled() const {
    const std::string called = "\n" + ReadFile(server_.plugin_dir() / "called");
    std::vector<std::string> missed;
    for (const char* name : kHostFunctions) {
      if (called.find(Cat("\n", name, "\n")) == std::string::npos) missed.emplace_back(name);
    }
    return missed;
  }
};

TEST_F(Coverage, EveryHostFunctionIsCalled) {
  EXPECT_THAT(NeverCalled(), testing::Contains("storage.change"));
  for (const char* sql : kStatements) Run(sql);
  EXPECT_EQ(Ask("CREATE INDEX ON t USING cracked (n)"), "ERROR XX002");
  EXPECT_EQ(Ask("INSERT INTO t VALUES (1)"), "ERROR 23505");
  EXPECT_THAT(Shell({"stats"}).out, testing::HasSubstr("pulse_samples_total"));
  EXPECT_TRUE(BecomesTrue("SELECT sum(n_tup_ins) > 0 FROM pg_stat_user_tables"));
  Restart();
  EXPECT_THAT(NeverCalled(), testing::IsEmpty());
}

}  // namespace
}  // namespace tenon::test
