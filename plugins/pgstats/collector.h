// Moves each session's counters to shared memory.
#ifndef TENON_PLUGINS_PGSTATS_COLLECTOR_H_
#define TENON_PLUGINS_PGSTATS_COLLECTOR_H_

#include "plugins/pgstats/shared_counters.h"
#include "tenon/plugin.h"

namespace tenon::pgstats {

// Set by RegisterCollector.
SharedCounters& Shared();

// Publishes what the session has counted so far.
void Flush(tenon_session* session);

void RegisterCollector(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_COLLECTOR_H_
