#ifndef TENON_CORE_HOST_PLUGIN_HOST_H_
#define TENON_CORE_HOST_PLUGIN_HOST_H_

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/settings.h"
#include "core/base/status.h"
#include "core/catalog/registry.h"
#include "core/host/plugin_hooks.h"
#include "core/host/plugin_ledger.h"
#include "core/index/index_registry.h"
#include "core/runtime/function_call.h"
#include "tenon/abi.h"

namespace tenon {

struct PluginInfo {
  std::string name;
  std::string version;
  std::string description;
  std::string path;  // Empty for one that is part of the daemon.
  uint32_t abi_version = 0;
};

// Loads plugins, all or nothing, and never unloads one. Thread-safe.
class PluginHost {
 public:
  // Runs AdmitPlugin in a transaction of its own.
  using Admission = std::function<Status(const PluginOffer&)>;

  // `server` must be complete before the first load. The first four outlive this object.
  PluginHost(const ServerContext& server, Registry& registry, IndexRegistry& indexes,
             SettingRegistry& settings, std::string plugin_dir, Admission admit);

  // For ServerContext::resolver.
  static const CallResolver& Resolver();

  // The NAME of every NAME.so directly in the plugin folder, sorted.
  StatusOr<std::vector<std::string>> ListFolder() const;
  // Loads NAME.so from the plugin folder, and those it needs. Does nothing if it is loaded.
  Status Load(std::string_view name);
  // Loads a plugin that is linked into the daemon.
  Status LoadLinked(const tenon_plugin& plugin);

  std::vector<PluginInfo> List() const;
  PluginHooks& hooks() { return hooks_; }

 private:
  Status LoadFile(const std::string& name, std::vector<std::string>& waiting)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  Status Initialize(const tenon_plugin& plugin, const std::string& path)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const ServerContext& server_;
  Registry& registry_;
  IndexRegistry& indexes_;
  SettingRegistry& settings_;
  const std::string plugin_dir_;
  const Admission admit_;
  PluginHooks hooks_;
  mutable absl::Mutex mutex_;
  std::vector<PluginInfo> loaded_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, size_t> failures_ ABSL_GUARDED_BY(mutex_);  // Of files that exist.
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_PLUGIN_HOST_H_
