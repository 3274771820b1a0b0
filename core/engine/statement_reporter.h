#ifndef TENON_CORE_ENGINE_STATEMENT_REPORTER_H_
#define TENON_CORE_ENGINE_STATEMENT_REPORTER_H_

#include <chrono>
#include <cstdint>
#include <string_view>

#include "core/base/timeout.h"
#include "core/engine/statement_digest.h"
#include "core/host/session_observers.h"

namespace tenon {

// Times one session's statements and describes them to its observers. A statement that no observer
// wants costs two tests of a flag.
class StatementReporter {
 public:
  StatementReporter(SessionContext& session, SessionObservers& observers, Clock& clock)
      : session_(session), observers_(observers), clock_(clock) {}

  void Begin() {
    observers_.CatchUp();
    if (observers_.wants(TENON_STATEMENTS_THAT_SUCCEED)) started_ = clock_.Now();
  }

  // `kept` is where the digest of a statement that runs again and again is kept, or null.
  void Succeeded(std::string_view sql, StatementDigest* kept, uint64_t rows) {
    if (observers_.wants(TENON_STATEMENTS_THAT_SUCCEED)) ReportSuccess(sql, kept, rows);
  }
  // `begun` is false if it failed before Begin, as in the parser.
  void Failed(std::string_view sql, const Status& error, bool begun);

 private:
  void ReportSuccess(std::string_view sql, StatementDigest* kept, uint64_t rows);
  void Report(uint32_t outcome, const StatementDigest& digest, tenon_statement& statement);

  SessionContext& session_;
  SessionObservers& observers_;
  Clock& clock_;
  std::chrono::nanoseconds started_{};
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_STATEMENT_REPORTER_H_
