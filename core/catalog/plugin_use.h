// What stored objects need of plugins, going by the catalog's PluginRecords.
#ifndef TENON_CORE_CATALOG_PLUGIN_USE_H_
#define TENON_CORE_CATALOG_PLUGIN_USE_H_

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_record.h"

namespace tenon {

// Nearly everything uses this plugin, so nothing says that it does.
inline constexpr std::string_view kBasicPlugin = "builtins";

// Null if the plugin was never loaded, or is part of the daemon.
Ref<PluginRecord> FindPluginRecord(const CatalogView& catalog, std::string_view plugin);

// The record that an expression uses by calling a function of `plugin`, or by naming `type`.
// kNoOid if there is none.
Oid RecordUsedFor(const CatalogView& catalog, std::string_view plugin);
Oid RecordUsedFor(const CatalogView& catalog, const Type& type);

// Each gives the error, naming a plugin, for something that was looked for and not found; or OK if
// no plugin ever supplied it. An empty `operator_class` stands for the method itself.
Status BlameMissingType(const CatalogView& catalog, Oid type);
Status BlameMissingType(const CatalogView& catalog, std::string_view name);
Status BlameMissingIndexCode(const CatalogView& catalog, std::string_view method,
                             std::string_view operator_class = {});

// The name that a plugin gave to a type that is now missing, or an empty one.
std::string RecordedTypeName(const CatalogView& catalog, Oid type);

// Fails if one of `uses` is the record of a plugin that is not loaded.
Status RequirePlugins(const CatalogView& catalog, std::span<const ObjectRef> uses);

// An object of any database, and the part of it that needs something.
struct PluginUser {
  Ref<CatalogObject> object;
  Dependency dependency;
};

// These two read the whole catalog.
std::vector<PluginUser> UsersOfType(const CatalogView& catalog, const RecordedType& type);
// Of its types, functions, index methods and operator classes.
std::vector<PluginUser> UsersOfPlugin(const CatalogView& catalog, const PluginRecord& plugin);

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PLUGIN_USE_H_
