#ifndef TENON_CORE_SYSTEM_SYSTEM_PLUGIN_H_
#define TENON_CORE_SYSTEM_SYSTEM_PLUGIN_H_

#include "tenon/abi.h"

namespace tenon {

// pg_catalog, information_schema, and the functions and types that need the catalog or the
// session. Load it after `builtins`, whose types it uses.
const tenon_plugin& SystemPlugin();

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_SYSTEM_PLUGIN_H_
