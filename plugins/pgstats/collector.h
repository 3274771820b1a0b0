// Counts in each session, and moves the counts to the shared totals.
#ifndef TENON_PLUGINS_PGSTATS_COLLECTOR_H_
#define TENON_PLUGINS_PGSTATS_COLLECTOR_H_

#include "tenon/plugin.h"

namespace tenon::pgstats {

// Publishes what the session has counted so far.
void Flush(tenon_session* session);

// Adds the settings and the observer, and makes Totals::Shared.
void RegisterCollector(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_COLLECTOR_H_
