#include "core/base/log.h"

#include <memory>
#include <string>

#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace tenon {
namespace {

spdlog::logger& Logger() {
  // Never destroyed: threads may log while the process exits.
  static spdlog::logger* const logger = [] {
    auto* made = new spdlog::logger("tenon", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%Y-%m-%d %H:%M:%S.%e UTC %l: %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return *logger;
}

spdlog::level::level_enum LibraryLevel(LogLevel level) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  return kLevels[static_cast<int>(level)];
}

}  // namespace

void WriteLog(LogLevel level, std::string_view message) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string line;
  for (const char character : message) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte < 0x20 || byte == 0x7f) {
      Append(line, "\\x", kHex[byte >> 4], kHex[byte & 15]);
    } else {
      line.push_back(character);
    }
  }
  Logger().log(LibraryLevel(level), spdlog::string_view_t(line.data(), line.size()));
}

void SetLogThreshold(LogLevel level) { Logger().set_level(LibraryLevel(level)); }

void LogIfError(const Status& status, std::string_view action) {
  if (status.ok()) return;
  const Report report = ReportOf(status);
  LogError(action, ": ", report.message, " (", report.sqlstate, ")");
}

}  // namespace tenon
