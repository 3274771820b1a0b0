// Loading plugins, good and bad, at the start and into a running daemon.
#include <sys/stat.h>

#include "tests/abi/plugin_fixture.h"

namespace tenon::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct Fault {
  std::string plugin;
  const char* sqlstate;
  const char* cause;
};

// What faulty_plugin.c can do.
std::vector<Fault> Faults() {
  return {
      {"refuses", "P0001", "not today"},
      {"mute", "XX000", "without raising an error"},
      {"nothing", "42P17", "returned NULL"},
      {"no_init", "42P17", "`init`"},
      {"misnamed", "42P17", "must be other.so"},
      {"newer", "0A000", "needs ABI version"},
      {"needs_absent", "0A000", "absent.so\": there is no such file"},
      {"needs_refuses", "P0001", "refuses.so\": not today"},
      {"clash", "42723", "\"md5\" already exists"},
      {"bad_signature", "42P13", "no_such_type"},
      {"overlooks", "42P13", "needs a signature"},
      {"wrong_flag", "42P13", "another kind of function"},
      {"no_size", "42P17", "does not start with its size"},
      {"later_field", "0A000", "a field that this server does not know"},
      {"later_kernel", "0A000", "a field that this server does not know"},
      {"later_flag", "0A000", "a flag that this server does not know"},
      {"type_flag", "0A000", "a flag that this server does not know"},
      {"type_clash", "42710", "\"int4\" already exists"},
      {"type_oid", "42710", "OID 25"},
      {"type_width", "42P17", "needs a width"},
  };
}

class Loading : public PluginFixture {
 protected:
  void InstallFaulty(const std::string& name) { Install(TestPlugin("faulty"), name); }

  void ExpectRefusal(const Fault& fault) {
    EXPECT_THAT(
        ErrorOf("CREATE EXTENSION " + fault.plugin),
        AllOf(StartsWith(fault.sqlstate), HasSubstr(fault.plugin + ".so"), HasSubstr(fault.cause)));
    ExpectNoTrace(fault.plugin);
  }

  void ExpectNoTrace(const std::string& plugin) {
    SCOPED_TRACE(plugin);
    EXPECT_EQ(Ask(Cat("SELECT ", Quoted(plugin), "()")), "ERROR 42883");
    EXPECT_EQ(Ask("SELECT NULL::extra"), "ERROR 42704");
    EXPECT_EQ(Ask(Cat("SELECT name FROM pg_settings WHERE name = '", plugin, ".mood'")), "");
    EXPECT_EQ(Ask(Cat("SELECT name FROM pg_available_extensions WHERE name = '", plugin, "'")), "");
    EXPECT_EQ(Ask("SELECT count(*) FROM pg_extension"), "0");
  }
};

TEST_F(Loading, FailureNamesItsCauseAndLeavesNothing) {
  for (const Fault& fault : Faults()) {
    InstallFaulty(fault.plugin);
    ExpectRefusal(fault);
  }
  InstallFaulty("hen");
  InstallFaulty("egg");
  ExpectRefusal({"hen", "42P17", "needs itself"});
  ExpectNoTrace("egg");
}

TEST_F(Loading, AtStartAClashRefusesTheNewcomer) {
  InstallFaulty("clash_with_core");
  InstallFaulty("clash_with_later");
  Restart();
  ExpectNoTrace("clash_with_core");
  ExpectNoTrace("clash_with_later");
  EXPECT_EQ(Ask("SELECT count(*) FROM pg_stat_activity WHERE pid = pg_backend_pid()"), "1");
}

TEST_F(Loading, RefusesFilesThatAreNoPlugins) {
  ExpectRefusal({"absent", "0A000", "no such file"});
  WriteFile(FileOf("prose"), std::string(200, 'x'));
  ExpectRefusal({"prose", "42809", "not a shared library"});
  WriteFile(FileOf("empty"), "");
  ExpectRefusal({"empty", "42809", "not a shared library"});
  WriteFile(FileOf("half"), ReadFile(TestPlugin("faulty")).substr(0, 2000));
  ExpectRefusal({"half", "42809", "cut short"});
  std::filesystem::create_directory(FileOf("folder"));
  ExpectRefusal({"folder", "42809", "not a readable file"});
  ASSERT_EQ(mkfifo(FileOf("pipe").c_str(), 0600), 0);
  ExpectRefusal({"pipe", "42809", "not a readable file"});

  const auto compile = [&](const std::string& plugin, const std::string& source) {
    return RunProgram({"gcc", "-shared", "-fPIC", "-xc", "-", "-o", FileOf(plugin)}, source).err;
  };
  ASSERT_EQ(compile("no_entry", "int other;"), "");
  ExpectRefusal({"no_entry", "42883", "does not export tenon_plugin_entry"});
  ASSERT_EQ(compile("imports", "int palloc(void); int f(void) { return palloc(); }"), "");
  ExpectRefusal({"imports", "42809", "undefined symbol: palloc"});
}

TEST_F(Loading, StaysInThePluginFolder) {
  std::filesystem::copy_file(TestPlugin("faulty"), server_.home() / "zebra.so");
  for (const std::string& path : {std::string("../zebra"), (server_.home() / "zebra").string()}) {
    EXPECT_THAT(ErrorOf("CREATE EXTENSION " + Quoted(path)), StartsWith("42602"));
    EXPECT_THAT(Shell({"plugin", "load", path + ".so"}).err, HasSubstr("in the plugin folder"));
  }
  ExpectNoTrace("zebra");
}

TEST_F(Loading, ServerStartsWithoutBadPluginsAndLogsWhy) {
  for (const Fault& fault : Faults()) InstallFaulty(fault.plugin);
  InstallFaulty("zebra");
  Restart();
  for (const Fault& fault : Faults()) {
    EXPECT_THAT(server_.log(), AllOf(HasSubstr(fault.plugin + ".so"), HasSubstr(fault.cause)));
    ExpectNoTrace(fault.plugin);
  }
  EXPECT_EQ(Ask("SELECT zebra()"), "42");
}

TEST_F(Loading, MendedFileLoadsWithoutARestart) {
  InstallFaulty("levenshtein");
  // Another holder keeps the failed library in memory, as a unique C++ symbol would.
  WriteFile(server_.home() / "holder.c",
            Cat("#include <dlfcn.h>\n__attribute__((constructor)) static void hold(void) { dlopen(",
                Quoted(FileOf("levenshtein").string()), ", RTLD_NOW); }"));
  ASSERT_EQ(
      RunProgram({"gcc", "-shared", "-fPIC", server_.home() / "holder.c", "-o", FileOf("holder")})
          .err,
      "");
  ExpectRefusal({"holder", "42883", "does not export"});
  ExpectRefusal({"levenshtein", "P0001", "not today"});
  Load(Example("levenshtein"));
  EXPECT_EQ(
      Ask("SELECT name FROM pg_available_extensions WHERE installed_version = default_version"),
      "levenshtein");
  EXPECT_EQ(Ask("SELECT levenshtein('tenon', 'lemon')"), "2");
}

TEST_F(Loading, TakesDescriptorsOfOlderAndNewerHeaders) {
  InstallFaulty("shorter");
  InstallFaulty("longer");
  Run("CREATE EXTENSION shorter; CREATE EXTENSION longer");
  EXPECT_EQ(Ask("SELECT extra()"), "42");
  EXPECT_EQ(Ask("SELECT sum(n) FROM (SELECT tally(i) OVER (ORDER BY i ROWS 20 PRECEDING) "
                "FROM generate_series(1, 100) i) t(n)"),
            "1890");
}

TEST_F(Loading, CallThatFailsWithoutAnErrorGetsOne) {
  InstallFaulty("mute_call");
  Run("CREATE EXTENSION mute_call");
  EXPECT_THAT(ErrorOf("SELECT mute_call()"),
              AllOf(StartsWith("XX000"), HasSubstr("without raising an error")));
}

TEST_F(Loading, NeededPluginsComeFirst) {
  const std::string order =
      "SELECT string_agg(name, ' ') FROM pg_available_extensions() WHERE name ~ 'zebra|two'";
  for (const char* name : {"needs_two", "needs_zebra", "zebra"}) InstallFaulty(name);
  Run("CREATE EXTENSION needs_two");
  EXPECT_EQ(Ask(order), "zebra needs_zebra needs_two");
  Restart();
  EXPECT_EQ(Ask(order), "zebra needs_zebra needs_two");
}

TEST_F(Loading, OverGrpcServesOpenSessionsAndLastsPastARestart) {
  const std::string query = "SELECT levenshtein('tenon', 'lemon')";
  EXPECT_EQ(Ask(query), "ERROR 42883");
  EXPECT_THAT(Shell({"plugin", "load", "levenshtein"}).err, HasSubstr("no such file"));
  Install(Example("levenshtein"));
  EXPECT_THAT(Shell({"plugin", "list"}).out, Not(HasSubstr("levenshtein")));
  EXPECT_EQ(Shell({"plugin", "load", "levenshtein.so"}).exit_code, 0);
  EXPECT_EQ(Shell({"plugin", "load", "levenshtein"}).exit_code, 0);
  EXPECT_THAT(Shell({"plugin", "list"}).out, HasSubstr("levenshtein"));
  EXPECT_EQ(Ask(query), "2");
  Restart(SIGKILL);
  EXPECT_EQ(Ask(query), "2");
}

TEST_F(Loading, IsForSuperusers) {
  InstallFaulty("zebra");
  Run("CREATE ROLE guest LOGIN");
  EXPECT_THAT(Shell({"plugin", "load", "zebra", "--user=guest"}).err, HasSubstr("superuser"));
  Run("SET ROLE guest");
  EXPECT_EQ(Ask("CREATE EXTENSION zebra"), "ERROR 42501");
  ExpectNoTrace("zebra");
}

TEST_F(Loading, PluginsOfGccAndClangShareADaemon) {
  Install(TestPlugin("probe_by_gcc"), "probe");
  Run("CREATE EXTENSION probe");
  Load(Example("citext"));
  EXPECT_THAT(ReadFile(FileOf("probe")), Not(HasSubstr("clang version")));
  EXPECT_THAT(ReadFile(FileOf("citext")), HasSubstr("clang version"));
  EXPECT_EQ(Ask("SELECT probe_mood()::citext = 'CALM'"), "t");
  EXPECT_EQ(Ask("SELECT probe_throw()"), "ERROR XX000");
  EXPECT_TRUE(BecomesTrue("SELECT probe_ticks() > 0"));
}

}  // namespace
}  // namespace tenon::test
