// Where the shell's lines come from.
#ifndef TENON_SERVICES_SHELL_INPUT_H_
#define TENON_SERVICES_SHELL_INPUT_H_

#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <string>
#include <vector>

namespace tenon::shell {

class Input {
 public:
  enum class Event : uint8_t { kLine, kInterrupt, kEnd };

  virtual ~Input() = default;

  // The line comes without its line break.
  virtual Event Read(const std::string& prompt, std::string& line) = 0;
  // Adds a whole statement or command to the history.
  virtual void Remember(const std::string& entry) {}
  virtual bool is_interactive() const { return false; }
};

// `stream` must outlive it.
std::unique_ptr<Input> StreamInput(std::istream& stream);

// With line editing, a history that is kept in a file, and completion from `words`.
std::unique_ptr<Input> TerminalInput(std::string history_file,
                                     std::function<std::vector<std::string>()> words);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_INPUT_H_
