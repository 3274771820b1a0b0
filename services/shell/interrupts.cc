#include "services/shell/interrupts.h"

#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <utility>

namespace tenon::shell {
namespace {

// A signal handler can reach only globals.
sem_t wakeups;
std::atomic<bool> interrupted = false;
std::atomic<bool> stopping = false;

void OnSignal(int /*signal*/) {
  interrupted = true;
  sem_post(&wakeups);
}

}  // namespace

InterruptHandler::InterruptHandler(std::function<void()> react) {
  sem_init(&wakeups, 0, 0);
  stopping = false;
  thread_ = std::thread([react = std::move(react)] {
    while (!stopping) {
      if (sem_wait(&wakeups) == 0 && !stopping) react();
    }
  });
  struct sigaction action {};  // Without SA_RESTART, so that it ends a wait for a line too.
  action.sa_handler = OnSignal;
  sigaction(SIGINT, &action, nullptr);
}

InterruptHandler::~InterruptHandler() {
  std::signal(SIGINT, SIG_DFL);
  stopping = true;
  sem_post(&wakeups);
  thread_.join();
  sem_destroy(&wakeups);
}

bool InterruptHandler::TakeInterrupt() { return interrupted.exchange(false); }

}  // namespace tenon::shell
