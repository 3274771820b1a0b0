#ifndef TENON_PLUGINS_PGSTATS_FUNCTIONS_H_
#define TENON_PLUGINS_PGSTATS_FUNCTIONS_H_

#include "tenon/plugin.h"

namespace tenon::pgstats {

// The SQL functions that flush and reset statistics.
void RegisterFunctions(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_FUNCTIONS_H_
