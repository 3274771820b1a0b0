#ifndef TENON_SERVICES_SHELL_INTERRUPTS_H_
#define TENON_SERVICES_SHELL_INTERRUPTS_H_

#include <functional>
#include <thread>

namespace tenon::shell {

// While it lives, Ctrl-C calls `react` on another thread and does not end the program. There can
// be one at a time.
class InterruptHandler {
 public:
  explicit InterruptHandler(std::function<void()> react);
  ~InterruptHandler();

  // Whether there has been a Ctrl-C since the last call.
  static bool TakeInterrupt();

 private:
  std::thread thread_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_INTERRUPTS_H_
