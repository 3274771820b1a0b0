#ifndef TENON_PLUGINS_PGSTATS_METRICS_H_
#define TENON_PLUGINS_PGSTATS_METRICS_H_

#include "tenon/plugin.h"

namespace tenon::pgstats {

// What the views show, for GetStats, WatchStats and the Prometheus endpoint.
void RegisterMetrics(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_METRICS_H_
