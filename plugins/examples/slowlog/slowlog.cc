// An observer: writes slow statements to the server's log, and keeps the last of them for a table.
#include <tenon/plugin.h>

#include <deque>
#include <mutex>
#include <optional>
#include <string>

namespace {

using tenon::host;

constexpr char kThreshold[] = "slowlog.min_duration";
constexpr size_t kKept = 256;

struct SlowStatement {
  int64_t start_time;
  double milliseconds;
  tenon::Oid role;
  std::string database;
  int64_t rows;
  std::optional<std::string> sqlstate;
  std::string text;
};

std::mutex recent_mutex;
std::deque<SlowStatement> recent;

// In milliseconds; negative for off.
double& ThresholdOf(tenon_session* session) {
  return *static_cast<double*>(host->runtime->session_memory(session, kThreshold, sizeof(double)));
}

// The host asks again whenever a setting has changed. While the answer is 0, statements cost
// nothing.
uint32_t WantedStatements(tenon_session* session, void* /*state*/) {
  double& threshold = ThresholdOf(session);
  if (host->runtime->setting_number(session, kThreshold, &threshold) != TENON_OK) return 0;
  return threshold < 0 ? 0 : TENON_STATEMENTS_THAT_SUCCEED | TENON_STATEMENTS_THAT_FAIL;
}

void OnStatementEnd(tenon_session* session, void* /*state*/,
                    const tenon_statement* statement) noexcept try {
  const double milliseconds = static_cast<double>(statement->duration_nanoseconds) / 1e6;
  const double threshold = ThresholdOf(session);
  if (threshold < 0 || milliseconds < threshold) return;
  tenon_identity identity{sizeof identity};
  host->monitor->identify(session, &identity);
  // The normalised text is of bounded size, and leaves users' values out of the log.
  SlowStatement slow{statement->start_time,
                     milliseconds,
                     statement->role,
                     identity.database_name,
                     static_cast<int64_t>(statement->rows),
                     std::nullopt,
                     std::string(tenon::View(statement->normalized_text))};
  if (statement->sqlstate != nullptr) slow.sqlstate = statement->sqlstate;
  host->runtime->write_log(
      TENON_LOG_INFO,
      tenon::Slice(tenon::Cat("slow statement: ", static_cast<int64_t>(milliseconds), " ms in ",
                              slow.database, ": ", slow.text)));
  const std::lock_guard<std::mutex> lock(recent_mutex);
  recent.push_back(std::move(slow));
  if (recent.size() > kKept) recent.pop_front();
} catch (const std::bad_alloc&) {
  // An observer cannot fail, and no exception may reach the host.
  host->runtime->write_log(TENON_LOG_WARNING, tenon::Slice("slowlog is out of memory"));
}

class SlowStatements {
 public:
  void Start() {
    const std::lock_guard<std::mutex> lock(recent_mutex);
    unread_ = recent;
  }

  bool Next(tenon::Call& call, tenon::OutputRow& row) {
    for (; !unread_.empty(); unread_.pop_front()) {
      const SlowStatement& slow = unread_.front();
      // The host shows a plugin everything, so the plugin decides who may see what.
      if (host->monitor->has_privileges_of(call.session(), slow.role) == 0) continue;
      row.SetAll(slow.start_time, slow.milliseconds, slow.role, slow.database, slow.rows,
                 slow.sqlstate, slow.text);
      unread_.pop_front();
      return true;
    }
    return false;
  }

 private:
  std::deque<SlowStatement> unread_;
};

void Init(tenon::Registrar& registrar) {
  const tenon_setting threshold{
      .size = sizeof threshold,
      .name = kThreshold,
      .description = "Statements that take at least this long are recorded. -1 records none.",
      .default_value = "1s",
      .type = TENON_SETTING_INTEGER,
      .scope = TENON_SCOPE_SUPERUSER,
      .minimum = -1,
      .maximum = INT32_MAX,
      .unit = TENON_UNIT_MILLISECONDS};
  const tenon_observer observer{.size = sizeof observer,
                                .wanted_statements = WantedStatements,
                                .statement_end = OnStatementEnd};
  registrar.Check(host->runtime->add_setting(registrar.handle(), &threshold));
  registrar.Check(host->runtime->add_observer(registrar.handle(), &observer));
  registrar.Add(tenon::TableRow{"slow_statements",
                                "() -> table(started timestamptz, milliseconds float8, role oid, "
                                "database text, rows int8, sqlstate text, query text)",
                                tenon::kVolatile | tenon::kVirtualTable,
                                tenon::TableFunction<SlowStatements>});
}

}  // namespace

TENON_PLUGIN(Init, .name = "slowlog", .version = "1.0",
             .description = "An example: an observer that records slow statements")
