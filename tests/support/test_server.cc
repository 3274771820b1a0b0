#include "tests/support/test_server.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

fs::path MakeTemporaryDirectory() {
  const char* parent = std::getenv("TEST_TMPDIR");
  std::string path =
      (parent != nullptr ? fs::path(parent) : fs::temp_directory_path()) / "tenon-XXXXXX";
  TENON_CHECK(mkdtemp(path.data()) != nullptr);
  return path;
}

pid_t Spawn(std::vector<std::string> command, const fs::path& in, const fs::path& out,
            const fs::path& err) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, in.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  pid_t pid = 0;
  if (posix_spawnp(&pid, arguments[0], &actions, nullptr, arguments.data(), environ) != 0)
    Panic(Cat("cannot run ", command[0]));
  posix_spawn_file_actions_destroy(&actions);
  return pid;
}

int AwaitExit(pid_t pid) {
  int status = 0;
  waitpid(pid, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

// A test may take the daemon's death for one of its own kills, or not look at it at all.
void CheckForSanitizerReport(const std::string& log) {
  if (log.find("Sanitizer:") != std::string::npos) Panic(log);
}

int PortAfter(const std::string& log, const std::string& words) {
  const std::string prefix = words + " on 127.0.0.1:";
  const size_t found = log.find(prefix);
  return found == std::string::npos ? 0 : std::stoi(log.substr(found + prefix.size()));
}

}  // namespace

fs::path BuiltFile(const std::string& path) {
  return fs::absolute(fs::exists("bazel-bin") ? "bazel-bin/" + path : path);
}

std::vector<fs::path> BundledPlugins() {
  std::vector<fs::path> plugins;
  for (const fs::directory_entry& entry : fs::directory_iterator(BuiltFile("plugins"))) {
    const fs::path file = entry.path() / entry.path().filename().concat(".so");
    if (fs::exists(file)) plugins.push_back(file);
  }
  return plugins;
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

void WriteFile(const fs::path& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
}

ProgramResult RunProgram(const std::vector<std::string>& command, const std::string& input) {
  const fs::path scratch = MakeTemporaryDirectory();
  WriteFile(scratch / "in", input);
  const int exit_code = AwaitExit(Spawn(command, scratch / "in", scratch / "out", scratch / "err"));
  ProgramResult result{exit_code, ReadFile(scratch / "out"), ReadFile(scratch / "err")};
  fs::remove_all(scratch);
  return result;
}

TestServer::TestServer() : home_(MakeTemporaryDirectory()) {
  fs::create_directory(plugin_dir());
  for (const fs::path& plugin : BundledPlugins())
    fs::copy_file(plugin, plugin_dir() / plugin.filename());
}

TestServer::~TestServer() {
  if (pid_ != 0) Stop(SIGKILL);
  CheckForSanitizerReport(log());
  fs::remove_all(home_);
}

Status TestServer::Start(const std::vector<std::string>& flags) {
  std::vector<std::string> command = {BuiltFile("services/daemon/tenond"),
                                      "--data_dir=" + data_dir().string(),
                                      "--plugin_dir=" + plugin_dir().string(),
                                      "--auth=trust",
                                      "--grpc_listen=127.0.0.1:0",
                                      "--pg_listen=127.0.0.1:0"};
  command.insert(command.end(), flags.begin(), flags.end());
  CheckForSanitizerReport(log());
  pid_ = Spawn(command, "/dev/null", "/dev/null", home_ / "log");
  while (log().find(": ready\n") == std::string::npos) {
    if (waitpid(pid_, nullptr, WNOHANG) == pid_) {
      pid_ = 0;
      return SqlError(sqlstate::kConnectionFailure, log());
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  grpc_port_ = PortAfter(log(), "gRPC");
  pg_port_ = PortAfter(log(), "protocol");
  return OkStatus();
}

int TestServer::Stop(int signal) {
  TENON_CHECK(pid_ != 0);
  kill(pid_, signal);
  return AwaitExit(std::exchange(pid_, 0));
}

}  // namespace tenon::test
