#ifndef TENON_CORE_HOST_SESSION_OBSERVERS_H_
#define TENON_CORE_HOST_SESSION_OBSERVERS_H_

#include <cstdint>
#include <vector>

#include "core/host/plugin_hooks.h"
#include "core/runtime/session_context.h"
#include "tenon/abi/runtime.h"

namespace tenon {

// Tells the observers of one client's doings, those of plugins loaded later too. Used by the
// session's owner.
class SessionObservers {
 public:
  SessionObservers(const PluginHooks& hooks, SessionContext& session);
  SessionObservers(const SessionObservers&) = delete;
  SessionObservers& operator=(const SessionObservers&) = delete;
  ~SessionObservers();

  // Null for a session that is not a client's.
  static SessionObservers* Of(SessionContext& session);

  // Takes in new observers and changed settings: at the login, and as each statement begins.
  void CatchUp() {
    if (hooks_.observer_count() != started_.size() ||
        session_.settings().version() != seen_settings_) [[unlikely]] {
      Review();
    }
  }

  // `outcome` is a TENON_STATEMENTS_ bit.
  bool wants(uint32_t outcome) const { return (wanted_ & outcome) != 0; }

  void StatementEnded(uint32_t outcome, const tenon_statement& statement) {
    for (const Started& started : started_) {
      if ((started.wanted & outcome) != 0)
        started.code.statement_end(&session_, started.state, &statement);
    }
  }

  void TransactionEnded(bool committed) {
    for (const Started& started : started_) {
      if (started.code.transaction_end != nullptr)
        started.code.transaction_end(&session_, started.state, committed ? 1 : 0);
    }
    if (session_.counters().pending_count() > kMaxPendingRelations) [[unlikely]]
      DrainCounters();
  }

  void DrainCounters();

 private:
  // Keeps a session's counters from growing for ever where no plugin drains them.
  static constexpr size_t kMaxPendingRelations = 1 << 16;

  struct Started {
    tenon_observer code;
    void* state;
    uint32_t wanted;
  };

  void Review();

  const PluginHooks& hooks_;
  SessionContext& session_;
  std::vector<Started> started_;
  uint64_t seen_settings_ = 0;
  uint32_t wanted_ = 0;
  bool draining_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_SESSION_OBSERVERS_H_
