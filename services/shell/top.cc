#include "services/shell/top.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <utility>

#include "services/shell/interrupts.h"
#include "services/shell/top_view.h"

namespace tenon::shell {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kInterval(1);
// A server with very many tables is asked more rarely, so that answering takes a fifth of the time.
constexpr int kIntervalPerFetch = 5;
constexpr int kKeyWaitMs = 100;

// The terminal's alternate screen, without a cursor or an echo.
class Screen {
 public:
  Screen() : reads_keys_(tcgetattr(STDIN_FILENO, &saved_) == 0) {
    termios keys = saved_;
    keys.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VSUSP] = _POSIX_VDISABLE;
    if (reads_keys_) tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    std::cout << "\x1b[?1049h\x1b[?25l";
  }
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen() {
    std::cout << "\x1b[?25h\x1b[?1049l" << std::flush;
    if (reads_keys_) tcsetattr(STDIN_FILENO, TCSAFLUSH, &saved_);
  }

  // Rows and columns.
  static std::pair<size_t, size_t> Size() {
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 2 || size.ws_col < 2)
      return {24, 80};
    return {size.ws_row, size.ws_col};
  }

  static void Draw(const std::vector<TopLine>& lines) {
    std::string frame = "\x1b[H";
    for (const TopLine& line : lines)
      Append(frame, line.is_heading ? "\x1b[7m" : "", line.text, "\x1b[0m\x1b[K\n");
    std::cout << frame << "\x1b[J\x1b[" << Size().first << "Hq quits" << std::flush;
  }

  // Waits a moment for a key.
  bool WantsToQuit() const {
    pollfd input{.fd = reads_keys_ ? STDIN_FILENO : -1, .events = POLLIN};
    char key = 0;
    if (poll(&input, 1, kKeyWaitMs) > 0 && read(STDIN_FILENO, &key, 1) != 1) return true;
    return key == 'q' || InterruptHandler::TakeInterrupt();
  }

 private:
  termios saved_{};
  const bool reads_keys_;
};

}  // namespace

Status RunTop(Remote& remote, const std::string& prefix) {
  if (isatty(STDOUT_FILENO) == 0)
    return SqlError(sqlstate::kIoError, "top needs a terminal").Hint("Use tenon stats.");
  const InterruptHandler handler([] {});
  const Screen screen;
  TopView view(/*overview=*/prefix.empty());
  Clock::time_point sampled = Clock::now();
  Clock::time_point due = sampled;
  std::pair<size_t, size_t> drawn_for;
  do {
    if (const Clock::time_point now = Clock::now(); now >= due) {
      ASSIGN_OR_RETURN(const std::vector<RemoteMetric> metrics, remote.Metrics(prefix));
      view.Add(metrics, std::chrono::duration<double>(now - std::exchange(sampled, now)).count());
      due = now + std::max<Clock::duration>(kInterval, kIntervalPerFetch * (Clock::now() - now));
      drawn_for = {};
    }
    if (const auto size = Screen::Size(); size != std::exchange(drawn_for, size))
      Screen::Draw(view.Lines(size.first - 1, size.second - 1));
  } while (!screen.WantsToQuit());
  return OkStatus();
}

}  // namespace tenon::shell
