#ifndef TENON_PLUGINS_BUILTINS_DATETIME_ZONE_TABLE_H_
#define TENON_PLUGINS_BUILTINS_DATETIME_ZONE_TABLE_H_

#include "tenon/plugin.h"

namespace tenon::datetime {

// pg_timezone_names: each zone as it is at the start of the transaction.
void RegisterZoneTable(Registrar& registrar);

}  // namespace tenon::datetime

#endif  // TENON_PLUGINS_BUILTINS_DATETIME_ZONE_TABLE_H_
