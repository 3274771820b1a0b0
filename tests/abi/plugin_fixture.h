#ifndef TENON_TESTS_ABI_PLUGIN_FIXTURE_H_
#define TENON_TESTS_ABI_PLUGIN_FIXTURE_H_

#include <csignal>
#include <filesystem>
#include <optional>
#include <string>

#include "core/base/test_util.h"
#include "gmock/gmock.h"
#include "tests/support/pg_connection.h"
#include "tests/support/test_server.h"

namespace tenon::test {

// A running daemon, whose plugin folder the test fills, and a session.
class PluginFixture : public testing::Test {
 protected:
  void SetUp() override { Start(); }

  void Start() {
    ASSERT_OK(server_.Start({"--set=fsync=off"}));
    session_.emplace(server_.dsn());
  }
  void Restart(int signal = SIGTERM) {
    server_.Stop(signal);
    Start();
  }

  std::filesystem::path FileOf(const std::string& plugin) const {
    return server_.plugin_dir() / (plugin + ".so");
  }
  static std::filesystem::path TestPlugin(const std::string& name) {
    return BuiltFile("tests/abi/" + name + ".so");
  }
  static std::filesystem::path Example(const std::string& name) {
    return BuiltFile(Cat("plugins/examples/", name, "/", name, ".so"));
  }

  // Puts a library in the plugin folder as `name`, or under its own name.
  void Install(const std::filesystem::path& library, const std::string& name = "") {
    const std::filesystem::path file = FileOf(name.empty() ? library.stem().string() : name);
    std::filesystem::remove(file);
    std::filesystem::copy_file(library, file);
  }
  void Load(const std::filesystem::path& library) {
    Install(library);
    Run("CREATE EXTENSION " + library.stem().string());
  }

  std::string Ask(const std::string& sql) { return session_->Ask(sql); }
  // The SQLSTATE, then the report as libpq prints it; empty if it succeeds.
  std::string ErrorOf(const std::string& sql) {
    const Answer answer = session_->Run(sql, "");
    return answer.sqlstate.empty() ? "" : answer.sqlstate + " " + answer.message;
  }
  void Run(const std::string& sql) { EXPECT_EQ(ErrorOf(sql), "") << sql; }

  // Whether `sql` gives true within a minute.
  bool BecomesTrue(const std::string& sql) {
    PgConnection watcher(server_.dsn());
    for (int attempt = 0; attempt < 1200; ++attempt) {
      if (watcher.Ask(sql) == "t") return true;
      watcher.Ask("SELECT pg_sleep(0.05)");
    }
    return false;
  }

  // The shell, over gRPC.
  ProgramResult Shell(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), BuiltFile("services/shell/tenon"));
    arguments.push_back("--address=" + server_.grpc_address());
    return RunProgram(arguments);
  }

  TestServer server_;
  std::optional<PgConnection> session_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_ABI_PLUGIN_FIXTURE_H_
