// Real programs, run from tests. They are found from the runfiles or from the workspace's root.
#ifndef TENON_TESTS_SUPPORT_TEST_SERVER_H_
#define TENON_TESTS_SUPPORT_TEST_SERVER_H_

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/base/status.h"

namespace tenon::test {

// The absolute path of a built file, such as "services/daemon/tenond".
std::filesystem::path BuiltFile(const std::string& path);

std::vector<std::filesystem::path> BundledPlugins();

std::string ReadFile(const std::filesystem::path& path);
void WriteFile(const std::filesystem::path& path, const std::string& content);

struct ProgramResult {
  int exit_code = -1;
  std::string out;
  std::string err;
};

// Runs a program to its end, with `input` as its standard input.
ProgramResult RunProgram(const std::vector<std::string>& command, const std::string& input = "");

// A tenond with a directory of its own, on free loopback ports. It starts with the bundled
// plugins in its folder, and is killed on destruction.
class TestServer {
 public:
  TestServer();
  TestServer(const TestServer&) = delete;
  TestServer& operator=(const TestServer&) = delete;
  ~TestServer();

  // `flags` come last, and so win over --auth=trust. If it exits, the error holds its log.
  Status Start(const std::vector<std::string>& flags = {});
  // Returns its exit code, or -1 if the signal killed it.
  int Stop(int signal);

  const std::filesystem::path& home() const { return home_; }
  std::filesystem::path data_dir() const { return home_ / "data"; }
  std::filesystem::path plugin_dir() const { return home_ / "plugins"; }
  std::string log() const { return ReadFile(home_ / "log"); }
  pid_t pid() const { return pid_; }
  int pg_port() const { return pg_port_; }
  std::string grpc_address() const { return Cat("127.0.0.1:", grpc_port_); }
  std::string dsn(const std::string& database = "postgres") const {
    return Cat("host=127.0.0.1 user=postgres port=", pg_port_, " dbname=", database);
  }

 private:
  std::filesystem::path home_;
  pid_t pid_ = 0;
  int pg_port_ = 0;
  int grpc_port_ = 0;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_SUPPORT_TEST_SERVER_H_
