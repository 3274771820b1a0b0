#ifndef TENON_SERVICES_SHELL_PLUGIN_PROCESS_H_
#define TENON_SERVICES_SHELL_PLUGIN_PROCESS_H_

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace tenon::shell {

// A child process. It is killed on destruction, or if the thread that started it ends.
class Process {
 public:
  // `command[0]` is looked up in PATH; 58P01 if it cannot be run. With `error_log`, its standard
  // error goes to that file.
  static StatusOr<Process> Start(const std::vector<std::string>& command,
                                 const std::filesystem::path& error_log = {});

  Process(Process&& other) noexcept;
  ~Process();

  bool is_running();
  // OK if it exited with 0; otherwise the message says how it ended.
  Status Wait();
  // Sends SIGTERM and waits; kills it, and fails, once `patience` has run out.
  Status Stop(std::chrono::seconds patience);

 private:
  Process(pid_t pid, std::string name) : pid_(pid), name_(std::move(name)) {}

  void Reap(int wait_options);

  pid_t pid_;  // 0 once it has ended.
  std::string name_;
  int wait_status_ = 0;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_PROCESS_H_
