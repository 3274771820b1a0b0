// The end of a transaction arms the session's timer unless it is armed, which costs no clock read.
// When it fires, an idle session flushes at once, and one inside a transaction at the end of that.
// So a busy session flushes at most once an interval, and a quiet one within an interval.
#include "plugins/pgstats/collector.h"

#include <charconv>
#include <cstring>
#include <new>
#include <string>
#include <unordered_map>
#include <utility>

#include "plugins/pgstats/host_lists.h"
#include "plugins/pgstats/saved_totals.h"
#include "plugins/pgstats/totals.h"

namespace tenon::pgstats {
namespace {

constexpr int64_t kFlushIntervalMicroseconds = 1'000'000;
// A session publishes its statements early rather than keep more than these.
constexpr size_t kMaxPendingStatements = 256;

constexpr tenon_setting kTrack = {
    .size = sizeof kTrack,
    .name = "pg_stat_statements.track",
    .description = "Selects whether statements are timed for pg_stat_statements.",
    .default_value = "none",
    .type = TENON_SETTING_CHOICE,
    .scope = TENON_SCOPE_SUPERUSER,
    .choices = "none,top,all"};

constexpr tenon_setting kMaxStatements = {
    .size = sizeof kMaxStatements,
    .name = "pg_stat_statements.max",
    .description = "Sets the most statements that pg_stat_statements keeps.",
    .default_value = "5000",
    .type = TENON_SETTING_INTEGER,
    .scope = TENON_SCOPE_SERVER,
    .minimum = 100,
    .maximum = 100'000};

class SessionCollector {
 public:
  explicit SessionCollector(tenon_session* session)
      : session_(session), database_(IdentityOf(session).database) {
    // Only a parallel worker's session is refused a timer, and those have no observers.
    host->runtime->open_timer(session, "statistics", OnTimer, this, &timer_);
    counts_.sessions = 1;
    Of(session) = this;
  }
  SessionCollector(const SessionCollector&) = delete;
  SessionCollector& operator=(const SessionCollector&) = delete;
  ~SessionCollector() {
    host->runtime->close_timer(timer_);
    Of(session_) = nullptr;
  }

  // Null for a session that is not observed.
  static SessionCollector*& Of(tenon_session* session) {
    static constexpr char kKey = 0;
    return *static_cast<SessionCollector**>(
        host->runtime->session_memory(session, &kKey, sizeof(void*)));
  }

  void TransactionEnded(bool committed) {
    ++(committed ? counts_.commits : counts_.rollbacks);
    if (phase_ != Phase::kArmed) [[unlikely]]
      ScheduleFlush();
  }

  void StatementEnded(const tenon_statement& statement) {
    if (statement.sqlstate == nullptr) [[likely]] {
      const StatementKey key{statement.fingerprint, statement.role, database_};
      if (last_ == nullptr || last_->first != key) [[unlikely]]
        last_ = &Pending(key, statement);
      last_->second.rows += statement.rows;
      last_->second.latencies.Add(statement.duration_nanoseconds);
    } else if (std::strcmp(statement.sqlstate, sqlstate::kDeadlockDetected) == 0) {
      ++counts_.deadlocks;
    }
    // It may have ended after its transaction's flush.
    if (phase_ == Phase::kFlushed) [[unlikely]]
      ScheduleFlush();
  }

  void Take(const tenon_relation_counters& counters) {
    counts_.Add(counters);
    if (counters.table == 0) return;
    const int64_t time = host->session->time(session_, TENON_TIME_STATEMENT);
    Totals::Shared().relations.Update({counters.relation}, [&](RelationTotals& totals) {
      totals.database = database_;
      totals.Add(counters, time);
    });
  }

  void Flush() {
    Totals& totals = Totals::Shared();
    host->runtime->drain_counters(session_);
    totals.databases.Update({database_}, [&](DatabaseTotals& entry) { entry.Add(counts_); });
    counts_ = {};
    FlushStatements();
    if (totals.NeedsSweep() && host->runtime->in_transaction(session_) == 0 &&
        totals.Sweep(session_) != TENON_OK) {
      host->session->clear_error(session_);
    }
  }

 private:
  enum class Phase : uint8_t { kFlushed, kArmed, kOverdue };

  struct PendingStatement {
    std::string text;
    int64_t first_time;
    uint64_t rows;
    Latencies latencies;
  };
  struct KeyHash {
    size_t operator()(const StatementKey& key) const { return key.Hash(); }
  };
  using PendingStatements = std::unordered_map<StatementKey, PendingStatement, KeyHash>;

  static tenon_status OnTimer(tenon_session* session, void* context) noexcept try {
    auto& collector = *static_cast<SessionCollector*>(context);
    const bool must_wait = host->runtime->in_transaction(session) != 0;
    collector.phase_ = must_wait ? Phase::kOverdue : Phase::kFlushed;
    if (!must_wait) collector.Flush();
    return TENON_OK;
  } catch (...) {
    return RaiseCurrentException(session);
  }

  [[gnu::noinline]] void ScheduleFlush() {
    if (phase_ == Phase::kOverdue) {
      phase_ = Phase::kFlushed;
      return Flush();
    }
    host->runtime->arm_timer(timer_, kFlushIntervalMicroseconds);
    phase_ = Phase::kArmed;
  }

  [[gnu::noinline]] PendingStatements::value_type& Pending(const StatementKey& key,
                                                           const tenon_statement& statement) {
    if (const auto found = statements_.find(key); found != statements_.end()) return *found;
    if (statements_.size() == kMaxPendingStatements) FlushStatements();
    PendingStatement added{std::string(View(statement.normalized_text)), statement.start_time};
    return *statements_.emplace(key, std::move(added)).first;
  }

  void FlushStatements() {
    last_ = nullptr;
    for (const auto& [key, pending] : std::exchange(statements_, {})) {
      Totals::Shared().AddStatement(key, pending.text, pending.first_time, pending.rows,
                                    pending.latencies);
    }
  }

  tenon_session* const session_;
  const Oid database_;
  tenon_timer* timer_ = nullptr;
  Phase phase_ = Phase::kFlushed;
  DatabaseTotals counts_{};
  PendingStatements statements_;
  PendingStatements::value_type* last_ = nullptr;
};

// Runs `work` with a session's collector. An observer cannot fail, so without memory the counts
// at hand are lost.
template <typename Work>
void With(void* state, Work work) noexcept {
  try {
    if (state != nullptr) work(*static_cast<SessionCollector*>(state));
  } catch (const std::bad_alloc&) {
    host->runtime->write_log(TENON_LOG_WARNING, Slice("no memory for statistics"));
  }
}

uint32_t WantedStatements(tenon_session* session, void* /*state*/) noexcept {
  const bool tracks = std::strcmp(host->session->setting(session, kTrack.name), "none") != 0;
  return TENON_STATEMENTS_THAT_FAIL | (tracks ? TENON_STATEMENTS_THAT_SUCCEED : 0);
}

void OnMaintenanceEnd(tenon_session* session, void* /*context*/, Oid table, int32_t kind,
                      int32_t automatic) noexcept {
  if (kind != TENON_MAINTENANCE_VACUUM && kind != TENON_MAINTENANCE_ANALYZE) return;
  const int64_t now = host->session->time(session, TENON_TIME_CLOCK);
  IfRelationExists(session, table, [&](const tenon_relation_info& info) noexcept {
    Totals::Shared().relations.Update({table}, [&](RelationTotals& totals) {
      auto& runs = kind == TENON_MAINTENANCE_VACUUM ? totals.vacuums : totals.analyses;
      runs[automatic] = {runs[automatic].count + 1, now};
      totals.database = info.database_oid;
    });
  });
}

tenon_status OnServerStop(tenon_session* session, void* /*context*/) noexcept try {
  return SaveTotals(session);
} catch (...) {
  return RaiseCurrentException(session);
}

constexpr tenon_observer kObserver = {
    .size = sizeof(tenon_observer),
    .session_start = [](tenon_session* session, void*) noexcept -> void* {
      return new (std::nothrow) SessionCollector(session);
    },
    .wanted_statements = WantedStatements,
    .statement_end =
        [](tenon_session*, void* state, const tenon_statement* statement) noexcept {
          With(state, [&](SessionCollector& collector) { collector.StatementEnded(*statement); });
        },
    .transaction_end =
        [](tenon_session*, void* state, int32_t committed) noexcept {
          With(state, [&](SessionCollector& collector) { collector.TransactionEnded(committed); });
        },
    .take_counters =
        [](tenon_session*, void* state, const tenon_relation_counters* counters) noexcept {
          With(state, [&](SessionCollector& collector) { collector.Take(*counters); });
        },
    .session_end =
        [](tenon_session*, void* state) noexcept {
          With(state, [](SessionCollector& collector) { collector.Flush(); });
          delete static_cast<SessionCollector*>(state);
        },
    .maintenance_end = OnMaintenanceEnd,
    .server_stop = OnServerStop};

// A setting is defined only once the load has succeeded. Until then the session has just the text
// that the command line gave, which the load goes on to check.
uint32_t MaxStatements(tenon_session* session) {
  const char* given = host->session->setting(session, kMaxStatements.name);
  const std::string_view text = given != nullptr ? given : kMaxStatements.default_value;
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return static_cast<uint32_t>(number >= kMaxStatements.minimum
                                   ? std::min(number, kMaxStatements.maximum)
                                   : kMaxStatements.minimum);
}

}  // namespace

void Flush(tenon_session* session) {
  if (SessionCollector* collector = SessionCollector::Of(session)) collector->Flush();
}

void RegisterCollector(Registrar& registrar) {
  tenon_session* session = registrar.session();
  registrar.Check(host->runtime->add_setting(registrar.handle(), &kTrack));
  registrar.Check(host->runtime->add_setting(registrar.handle(), &kMaxStatements));
  registrar.Check(host->runtime->add_observer(registrar.handle(), &kObserver));
  registrar.Check(Totals::Attach(session, MaxStatements(session)));
  if (registrar.status() == TENON_OK) RestoreTotals(session);
}

}  // namespace tenon::pgstats
