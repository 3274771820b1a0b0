#include "plugins/pgstats/collector.h"
#include "plugins/pgstats/functions.h"
#include "plugins/pgstats/metrics.h"
#include "plugins/pgstats/views.h"

namespace tenon::pgstats {
namespace {

void Init(Registrar& registrar) {
  RegisterCollector(registrar);
  RegisterRelationViews(registrar);
  RegisterSessionViews(registrar);
  RegisterServerViews(registrar);
  RegisterStatementViews(registrar);
  RegisterFunctions(registrar);
  RegisterMetrics(registrar);
}

}  // namespace
}  // namespace tenon::pgstats

TENON_PLUGIN(tenon::pgstats::Init, .name = "pgstats", .version = "1.0",
             .description = "Statistics of sessions, statements, tables and the server",
             .needs = "builtins")
