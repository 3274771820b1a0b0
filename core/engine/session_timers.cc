#include "core/engine/session_timers.h"

#include <functional>

namespace tenon {
namespace {

std::function<void()> Terminator(Interrupt& interrupt, const char* state, const char* cause) {
  return [&interrupt, state, cause] {
    interrupt.Terminate(SqlError(state, "terminating connection due to ", cause, " timeout"));
  };
}

}  // namespace

SessionTimers::SessionTimers(TimeoutManager& manager, Interrupt& interrupt,
                             const SettingValues& settings)
    : settings_(settings),
      statement_(manager, interrupt, "statement_timeout",
                 [&interrupt] {
                   interrupt.Raise(SqlError(sqlstate::kQueryCanceled,
                                            "canceling statement due to statement timeout"));
                 }),
      transaction_(manager, interrupt, "transaction_timeout",
                   Terminator(interrupt, sqlstate::kTransactionTimeout, "transaction")),
      idle_in_transaction_(
          manager, interrupt, "idle_in_transaction_session_timeout",
          Terminator(interrupt, sqlstate::kIdleInTransactionSessionTimeout, "idle-in-transaction")),
      idle_(manager, interrupt, "idle_session_timeout",
            Terminator(interrupt, sqlstate::kIdleSessionTimeout, "idle-session")) {}

}  // namespace tenon
