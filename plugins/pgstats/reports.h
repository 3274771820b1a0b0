#ifndef TENON_PLUGINS_PGSTATS_REPORTS_H_
#define TENON_PLUGINS_PGSTATS_REPORTS_H_

#include "tenon/plugin.h"

namespace tenon::pgstats {

// The pg_stat_ views, their functions, and the metrics.
void RegisterReports(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_REPORTS_H_
