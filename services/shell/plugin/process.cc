#include "services/shell/plugin/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

namespace tenon::shell {
namespace {

// Runs between fork and exec, so it allocates nothing. Returns only on failure.
void BecomeProgram(char* const* arguments, const char* error_log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (*error_log != '\0') {
    const int log = open(error_log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (log < 0 || dup2(log, STDERR_FILENO) < 0) return;
  }
  execvp(arguments[0], arguments);
}

}  // namespace

StatusOr<Process> Process::Start(const std::vector<std::string>& command,
                                 const std::filesystem::path& error_log) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  const auto failure = [&](int error) {
    return SqlError(sqlstate::kUndefinedFile, "cannot run ", Quoted(command[0]), ": ",
                    std::strerror(error));
  };

  // A successful exec closes the pipe; a failed one sends its errno through it.
  int pipe_ends[2];
  if (pipe2(pipe_ends, O_CLOEXEC) != 0) return failure(errno);
  const pid_t pid = fork();
  if (pid == 0) {
    BecomeProgram(arguments.data(), error_log.c_str());
    const int error = errno;
    _exit(write(pipe_ends[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  int error = pid < 0 ? errno : 0;
  close(pipe_ends[1]);
  while (read(pipe_ends[0], &error, sizeof error) < 0 && errno == EINTR) continue;
  close(pipe_ends[0]);
  if (pid < 0) return failure(error);
  Process process(pid, std::filesystem::path(command[0]).filename());
  if (error != 0) return failure(error);
  return process;
}

Process::Process(Process&& other) noexcept
    : pid_(std::exchange(other.pid_, 0)),
      name_(std::move(other.name_)),
      wait_status_(other.wait_status_) {}

Process::~Process() {
  if (pid_ != 0) kill(pid_, SIGKILL);
  Reap(0);
}

void Process::Reap(int wait_options) {
  while (pid_ != 0) {
    const pid_t ended = waitpid(pid_, &wait_status_, wait_options);
    if (ended == 0) return;
    if (ended == pid_ || errno != EINTR) pid_ = 0;
  }
}

bool Process::is_running() {
  Reap(WNOHANG);
  return pid_ != 0;
}

Status Process::Wait() {
  Reap(0);
  if (WIFSIGNALED(wait_status_)) {
    return SqlError(sqlstate::kSystemError, name_,
                    " was ended by a signal: ", strsignal(WTERMSIG(wait_status_)));
  }
  if (WEXITSTATUS(wait_status_) == 0) return OkStatus();
  return SqlError(sqlstate::kSystemError, name_, " exited with ", WEXITSTATUS(wait_status_));
}

Status Process::Stop(std::chrono::seconds patience) {
  if (is_running()) kill(pid_, SIGTERM);
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (is_running()) {
    if (std::chrono::steady_clock::now() > deadline) {
      kill(pid_, SIGKILL);
      Reap(0);
      return SqlError(sqlstate::kSystemError, name_, " did not stop in ", patience.count(), " s");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return Wait();
}

}  // namespace tenon::shell
