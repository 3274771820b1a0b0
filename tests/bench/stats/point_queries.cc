// point_queries DATA_DIR PLUGIN_DIR COUNT [SETTING VALUE]: runs a prepared point query in this
// process as the PostgreSQL protocol would, for count_instructions to measure.
#include <cstdlib>
#include <iostream>
#include <mutex>

#include "core/engine/database.h"
#include "core/engine/silent_client.h"

namespace tenon {
namespace {

constexpr int kRows = 10'000;
constexpr int kWarmUpQueries = 100;

Status RunQueries(Session& session, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const std::string id = Cat(i * 7919 % kRows + 1);
    const Argument arguments[] = {{id}};
    const std::lock_guard lock(session);
    RETURN_IF_ERROR(session.Bind("", "point", arguments, {}));
    RETURN_IF_ERROR(session.Run("", 0).status());
    RETURN_IF_ERROR(session.Sync());
  }
  return OkStatus();
}

// Callgrind counts only inside the function of this name.
[[gnu::noinline]] Status MeasuredQueries(Session& session, int64_t count) {
  return RunQueries(session, count);
}

Status Run(Database& database, int64_t count) {
  SilentClient client;
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session,
                   database.Connect({"postgres", "postgres"}, client));
  {
    const std::lock_guard lock(*session);
    RETURN_IF_ERROR(session->Execute(Cat("CREATE TABLE t (id int PRIMARY KEY, v int);"
                                         "INSERT INTO t SELECT i, i FROM generate_series(1, ",
                                         kRows, ") i; ANALYZE t"),
                                     /*sync=*/true));
    RETURN_IF_ERROR(session->Prepare("point", "SELECT v FROM t WHERE id = $1", {}));
  }
  RETURN_IF_ERROR(RunQueries(*session, kWarmUpQueries));
  return MeasuredQueries(*session, count);
}

Status Main(std::span<char*> arguments) {
  if (arguments.size() != 4 && arguments.size() != 6) {
    return SqlError(sqlstate::kInvalidParameterValue,
                    "usage: point_queries DATA_DIR PLUGIN_DIR COUNT [SETTING VALUE]");
  }
  DatabaseOptions options{arguments[1], arguments[2], {{"fsync", "off"}, {"autovacuum", "off"}}};
  if (arguments.size() == 6) options.settings.emplace_back(arguments[4], arguments[5]);
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> database, Database::Open(options));
  Status status = Run(*database, std::strtoll(arguments[3], nullptr, 10));
  status.Update(database->Close());
  return status;
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) {
  const tenon::Status status = tenon::Main({argv, static_cast<size_t>(argc)});
  if (!status.ok()) std::cerr << tenon::ReportOf(status).message << '\n';
  return status.ok() ? 0 : 1;
}
