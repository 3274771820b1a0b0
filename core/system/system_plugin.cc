#include "core/system/system_plugin.h"

#include "core/system/system_call.h"

namespace tenon {
namespace {

void Init(Registrar& registrar) {
  RegisterAccessLists(registrar);
  RegisterCatalogTypes(registrar);
  RegisterClientFunctions(registrar);
  RegisterColumnStatistics(registrar);
  RegisterDefinitions(registrar);
  RegisterDescriptions(registrar);
  RegisterEmptyTables(registrar);
  RegisterIndexFunctions(registrar);
  RegisterInformationSchema(registrar);
  RegisterMethodTables(registrar);
  RegisterObjectIdentifiers(registrar);
  RegisterPartitionDefinitions(registrar);
  RegisterPrivilegeFunctions(registrar);
  RegisterRelationFunctions(registrar);
  RegisterRelationTables(registrar);
  RegisterSequenceFunctions(registrar);
  RegisterServerTables(registrar);
  RegisterSessionFunctions(registrar);
  RegisterStandardPrivilegeViews(registrar);
  RegisterStandardTypeViews(registrar);
  RegisterSummaryViews(registrar);
  RegisterTypeTables(registrar);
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
