#include "plugins/pgstats/collector.h"
#include "plugins/pgstats/reports.h"

namespace tenon::pgstats {
namespace {

void Init(Registrar& registrar) {
  RegisterCollector(registrar);
  RegisterReports(registrar);
}

}  // namespace
}  // namespace tenon::pgstats

TENON_PLUGIN(tenon::pgstats::Init, .name = "pgstats", .version = "1.0",
             .description = "Counts what sessions do to tables and indexes", .needs = "builtins")
