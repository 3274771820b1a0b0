#ifndef TENON_CORE_ENGINE_SESSION_TIMERS_H_
#define TENON_CORE_ENGINE_SESSION_TIMERS_H_

#include <chrono>
#include <cstdint>

#include "core/base/interrupt.h"
#include "core/base/setting_values.h"
#include "core/base/timeout.h"

namespace tenon {

// A session's timeouts. One that is not set costs a load, and reads no clock.
class SessionTimers {
 public:
  SessionTimers(TimeoutManager& manager, Interrupt& interrupt, const SettingValues& settings);

  // A statement may start in one message and go on in the next.
  void StartStatement() { ArmIfSet(statement_, settings_.statement_timeout_ms); }
  void EndStatement() { statement_.Disarm(); }

  // Also when the setting changes within a transaction.
  void StartTransaction() {
    if (settings_.transaction_timeout_ms == 0) transaction_.Disarm();
    ArmIfSet(transaction_, settings_.transaction_timeout_ms);
  }
  void EndTransaction() { transaction_.Disarm(); }

  void StartIdling(bool in_transaction) {
    if (in_transaction)
      return ArmIfSet(idle_in_transaction_, settings_.idle_in_transaction_session_timeout_ms);
    ArmIfSet(idle_, settings_.idle_session_timeout_ms);
  }
  void EndIdling() {
    idle_.Disarm();
    idle_in_transaction_.Disarm();
  }

 private:
  static void ArmIfSet(Timer& timer, int64_t delay_ms) {
    if (delay_ms != 0) [[unlikely]]
      timer.ArmIfUnarmed(std::chrono::milliseconds(delay_ms));
  }

  const SettingValues& settings_;
  Timer statement_;
  Timer transaction_;
  Timer idle_in_transaction_;
  Timer idle_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_TIMERS_H_
