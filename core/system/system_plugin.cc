#include "core/system/system_plugin.h"

#include "core/system/system_call.h"

namespace tenon {
namespace {

void Init(Registrar& registrar) {
  RegisterObjectIdentifiers(registrar);
  RegisterCatalogTypes(registrar);
  RegisterSequenceFunctions(registrar);
  RegisterSessionFunctions(registrar);
  RegisterDefinitions(registrar);
  RegisterRelationTables(registrar);
}

}  // namespace

const tenon_plugin& SystemPlugin() {
  static constexpr tenon_plugin kPlugin = {.size = sizeof(tenon_plugin),
                                           .abi_version = TENON_ABI_VERSION,
                                           .name = "system",
                                           .version = "1.0",
                                           .description = "The system catalogs and functions",
                                           .needs = "builtins",
                                           .init = Initialize<Init>};
  return kPlugin;
}

}  // namespace tenon
