#include "plugins/pgstats/collector.h"

#include <new>

// The end of a transaction arms the session's timer unless it is armed, which costs no clock read.
// When it fires, an idle session flushes at once, and one inside a transaction at the end of that.
// So a busy session flushes at most once an interval, and a quiet one within an interval.
namespace tenon::pgstats {
namespace {

constexpr int64_t kFlushIntervalMicroseconds = 1'000'000;

SharedCounters* shared = nullptr;

struct SessionState {
  enum Phase : uint8_t { kFlushed, kArmed, kOverdue };
  tenon_timer* timer = nullptr;
  Phase phase = kFlushed;
};

tenon_status OnTimer(tenon_session* session, void* argument) noexcept {
  const bool must_wait = host->runtime->in_transaction(session) != 0;
  if (!must_wait) Flush(session);
  static_cast<SessionState*>(argument)->phase =
      must_wait ? SessionState::kOverdue : SessionState::kFlushed;
  return TENON_OK;
}

void* OnSessionStart(tenon_session* session) noexcept {
  static constexpr char kKey = 0;
  auto* state =
      new (host->runtime->session_memory(session, &kKey, sizeof(SessionState))) SessionState;
  // Only a parallel worker's session is refused a timer, and those have no observers.
  host->runtime->open_timer(session, "statistics", OnTimer, state, &state->timer);
  return state;
}

void OnTransactionEnd(tenon_session* session, void* argument, int32_t) noexcept {
  auto& state = *static_cast<SessionState*>(argument);
  if (state.phase == SessionState::kArmed) [[likely]]
    return;
  if (state.phase == SessionState::kOverdue) {
    Flush(session);
    state.phase = SessionState::kFlushed;
    return;
  }
  host->runtime->arm_timer(state.timer, kFlushIntervalMicroseconds);
  state.phase = SessionState::kArmed;
}

void OnSessionEnd(tenon_session* session, void* argument) noexcept {
  Flush(session);
  host->runtime->close_timer(static_cast<SessionState*>(argument)->timer);
}

bool Exists(tenon_session* session, Oid relation) {
  bool exists = false;
  host->runtime->find_relation(
      session, relation,
      [](void* found, const tenon_relation_info*) { *static_cast<bool*>(found) = true; }, &exists);
  return exists;
}

}  // namespace

SharedCounters& Shared() { return *shared; }

void Flush(tenon_session* session) {
  // Past SharedCounters::kCapacity live relations, further ones go uncounted.
  host->runtime->drain_counters(
      session, [](void*, const Counters* counters) { shared->Add(*counters); }, nullptr);
  if (shared->NeedsSweep())
    shared->RemoveIf([&](Oid relation) { return !Exists(session, relation); });
}

void RegisterCollector(Registrar& registrar) {
  void* memory = nullptr;
  registrar.Check(host->runtime->attach_segment(registrar.session(), "pgstats",
                                                sizeof(SharedCounters), &memory));
  shared = static_cast<SharedCounters*>(memory);
  constexpr tenon_observer kObserver = {.size = sizeof(tenon_observer),
                                        .session_start = OnSessionStart,
                                        .transaction_end = OnTransactionEnd,
                                        .session_end = OnSessionEnd};
  registrar.Check(host->runtime->add_observer(registrar.handle(), &kObserver));
}

}  // namespace tenon::pgstats
