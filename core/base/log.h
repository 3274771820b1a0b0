// The server's log, on standard error. Thread-safe. Never log a secret or a statement's text.
#ifndef TENON_CORE_BASE_LOG_H_
#define TENON_CORE_BASE_LOG_H_

#include <cstdint>
#include <string_view>

#include "core/base/status.h"
#include "core/base/text.h"

namespace tenon {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

// Writes one line, with control characters escaped, unless `level` is below the threshold.
void WriteLog(LogLevel level, std::string_view message);

// The threshold starts as kInfo.
void SetLogThreshold(LogLevel level);

template <typename... Pieces>
void LogInfo(const Pieces&... pieces) {
  WriteLog(LogLevel::kInfo, Cat(pieces...));
}
template <typename... Pieces>
void LogWarning(const Pieces&... pieces) {
  WriteLog(LogLevel::kWarning, Cat(pieces...));
}
template <typename... Pieces>
void LogError(const Pieces&... pieces) {
  WriteLog(LogLevel::kError, Cat(pieces...));
}

// Logs "`action`: message (SQLSTATE)" as an error, unless `status` is OK.
void LogIfError(const Status& status, std::string_view action);

}  // namespace tenon

#endif  // TENON_CORE_BASE_LOG_H_
