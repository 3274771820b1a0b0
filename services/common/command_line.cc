#include "services/common/command_line.h"

#include <map>

#include "absl/flags/commandlineflag.h"
#include "absl/flags/reflection.h"

namespace tenon {
namespace {

// Without those that libraries define.
std::map<std::string, absl::CommandLineFlag*> OwnFlags() {
  std::map<std::string, absl::CommandLineFlag*> flags;
  for (const auto& [name, flag] : absl::GetAllFlags()) {
    if (flag->Filename().find("services/") != std::string::npos) flags.emplace(name, flag);
  }
  return flags;
}

template <typename... Pieces>
SqlError BadUsage(const Pieces&... message) {
  return SqlError(sqlstate::kSyntaxError, message...);
}

}  // namespace

StatusOr<CommandLine> ParseCommandLine(int argc, char** argv) {
  const std::map<std::string, absl::CommandLineFlag*> flags = OwnFlags();
  CommandLine line;
  bool takes_flags = true;
  for (int i = 1; i < argc; ++i) {
    const std::string word = argv[i];
    if (!takes_flags || word.size() < 2 || word[0] != '-') {
      line.operands.push_back(word);
    } else if (word == "--") {
      takes_flags = false;
    } else if (word == "--help" || word == "-h") {
      line.wants_help = true;
    } else {
      const size_t equals = word.find('=');
      const std::string spelled = word.substr(0, equals);
      const auto found = flags.find(spelled.substr(word[1] == '-' ? 2 : 1));
      if (found == flags.end()) return BadUsage("unknown flag ", spelled);
      std::string value = equals != std::string::npos ? word.substr(equals + 1) : "true";
      if (equals == std::string::npos && !found->second->IsOfType<bool>()) {
        if (++i == argc) return BadUsage(spelled, " needs a value");
        value = argv[i];
      }
      if (std::string problem; !found->second->ParseFrom(value, &problem)) return BadUsage(problem);
      line.flags.emplace_back(found->first, value);
    }
  }
  return line;
}

std::string HelpText(std::string_view usage) {
  std::string text = Cat(usage, "\n\nFlags:\n");
  for (const auto& [name, flag] : OwnFlags()) {
    const std::string fallback = flag->IsOfType<bool>() ? "" : flag->DefaultValue();
    Append(text, name.size() == 1 ? "  -" : "  --", name, fallback.empty() ? "" : "=", fallback,
           "\n      ", flag->Help(), '\n');
  }
  return text;
}

}  // namespace tenon
