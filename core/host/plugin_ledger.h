// Keeps the catalog's PluginRecords true as plugins load.
#ifndef TENON_CORE_HOST_PLUGIN_LEDGER_H_
#define TENON_CORE_HOST_PLUGIN_LEDGER_H_

#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_record.h"

namespace tenon {

// What the build of a plugin that is being loaded supplies.
struct PluginOffer {
  std::string name;
  std::vector<std::string> needs;
  std::vector<Ref<Type>> types;  // Each with its behaviour.
  std::vector<std::string> index_methods;
  std::vector<RecordedOperatorClass> operator_classes;
};

// Fails with 55000 if the build cannot read values that may be stored. Otherwise it updates the
// plugin's record, if that has changed. Commit before the plugin stores anything.
Status AdmitPlugin(CatalogView& catalog, const PluginOffer& offer);

}  // namespace tenon

#endif  // TENON_CORE_HOST_PLUGIN_LEDGER_H_
