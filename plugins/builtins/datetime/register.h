// The date and time types of the builtins plugin.
#ifndef TENON_PLUGINS_BUILTINS_DATETIME_REGISTER_H_
#define TENON_PLUGINS_BUILTINS_DATETIME_REGISTER_H_

#include "tenon/plugin.h"

namespace tenon::datetime {

// Adds date, time, timetz, timestamp, timestamptz and interval, with all that works on them.
void Register(Registrar& registrar);

}  // namespace tenon::datetime

#endif  // TENON_PLUGINS_BUILTINS_DATETIME_REGISTER_H_
