#ifndef TENON_SERVICES_SHELL_SHELL_H_
#define TENON_SERVICES_SHELL_SHELL_H_

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "services/shell/input.h"
#include "services/shell/printer.h"
#include "services/shell/remote.h"

namespace tenon::shell {

enum ExitCode : uint8_t {
  kExitSuccess = 0,
  kExitFailure = 1,
  kExitUsage = 2,
  kExitNoConnection = 3
};

// Prints an error, and returns the exit code that goes with it.
ExitCode ReportError(const Status& error, std::string_view sql = {});

// Runs SQL and backslash commands.
class Shell {
 public:
  Shell(RemoteOptions options, std::unique_ptr<Remote> remote, OutputFormat format)
      : options_(std::move(options)), remote_(std::move(remote)), format_(format) {}

  // Until the input ends, or unless it is interactive until the first error. COPY FROM STDIN reads
  // the lines that follow it, up to "\.".
  ExitCode Run(Input& input);
  // One backslash command, or SQL as a single request. COPY FROM STDIN reads `copy_input`.
  ExitCode RunOne(const std::string& text, Input& copy_input);

  // Any thread.
  void Cancel();

  std::vector<std::string> Words();
  bool quits() const { return quits_; }

 private:
  ExitCode RunSql(const std::string& sql, Input& input);
  Status RunCommand(const std::string& line);
  Status Reconnect(const std::string& database);

  RemoteOptions options_;
  std::mutex remote_mutex_;  // Keeps Cancel from a remote that is being replaced.
  std::unique_ptr<Remote> remote_;
  OutputFormat format_;
  bool shows_timing_ = false;
  bool quits_ = false;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_SHELL_H_
