#include "core/host/plugin_host.h"

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/host/host_tables.h"
#include "core/host/plugin_library.h"
#include "core/host/registrar.h"
#include "tenon/host.h"

namespace tenon {
namespace {

const tenon_host& HostTable() {
  static const tenon_host kHost = {
      .size = sizeof(tenon_host),
      .abi_version = TENON_ABI_VERSION,
      .session = &SessionApi(),
      .types = &TypeApi(),
      .functions = &FunctionApi(),
      .evaluator = &EvaluatorApi(),
      .storage = &StorageApi(),
      .index = &IndexApi(),
      .runtime = &RuntimeApi(),
      .monitor = &MonitorApi(),
  };
  return kHost;
}

bool IsPluginName(std::string_view name) {
  return !name.empty() && name.size() <= kMaxNameBytes &&
         name.find_first_not_of(
             "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") ==
             std::string_view::npos;
}

std::string TextOr(const char* text) { return text == nullptr ? "" : text; }

Status LoadError(std::string_view plugin, const Status& cause) {
  if (cause.ok()) return cause;
  Report report = ReportOf(cause);
  report.message = Cat("could not load plugin ", Quoted(plugin), ": ", report.message);
  return SqlError(std::move(report));
}

PluginOffer OfferOf(const tenon_plugin& plugin, const Registry::Contents& contents,
                    const IndexRegistrations& indexes) {
  PluginOffer offer{.name = plugin.name, .needs = NeedsOf(plugin)};
  for (const Ref<Type>& type : Registry::TypesOf(contents)) {
    if (type->behavior != nullptr && type->behavior->plugin == offer.name) {
      offer.types.push_back(type);
    }
  }
  for (const auto& method : indexes.methods()) offer.index_methods.emplace_back(method->name);
  for (const auto& it : indexes.classes()) offer.operator_classes.push_back({it->method, it->name});
  return offer;
}

}  // namespace

PluginHost::PluginHost(const ServerContext& server, Registry& registry, IndexRegistry& indexes,
                       SettingRegistry& settings, std::string plugin_dir, Admission admit)
    : server_(server),
      registry_(registry),
      indexes_(indexes),
      settings_(settings),
      plugin_dir_(std::move(plugin_dir)),
      admit_(std::move(admit)),
      hooks_(server, settings) {
  host = &HostTable();  // For the plugins that are linked in.
}

StatusOr<std::vector<std::string>> PluginHost::ListFolder() const {
  std::error_code error;
  std::vector<std::string> names;
  for (std::filesystem::directory_iterator entry(plugin_dir_, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().extension() == ".so") names.push_back(entry->path().stem());
  }
  if (error) {
    return SqlError(sqlstate::kUndefinedFile, "could not read the plugin folder ",
                    Quoted(plugin_dir_), ": ", error.message());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Status PluginHost::Load(std::string_view name) {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> waiting;
  return LoadFile(std::string(name), waiting);
}

Status PluginHost::LoadLinked(const tenon_plugin& plugin) {
  const absl::MutexLock lock(&mutex_);
  return LoadError(plugin.name, Initialize(plugin, ""));
}

std::vector<PluginInfo> PluginHost::List() const {
  const absl::MutexLock lock(&mutex_);
  return loaded_;
}

Status PluginHost::LoadFile(const std::string& name, std::vector<std::string>& waiting) {
  if (!IsPluginName(name)) {
    return LoadError(name, SqlError(sqlstate::kInvalidName,
                                    "a plugin is named by letters, digits, _ and -, and lies in "
                                    "the plugin folder"));
  }
  if (std::ranges::count(loaded_, name, &PluginInfo::name) != 0) return OkStatus();
  const std::string path = Cat(plugin_dir_, "/", name, ".so");
  if (std::ranges::count(waiting, name) != 0) {
    return LoadError(path, SqlError(sqlstate::kInvalidObjectDefinition, "it needs itself"));
  }
  const auto failed = failures_.find(name);
  StatusOr<PluginLibrary> library = PluginLibrary::Open(
      plugin_dir_, name, failed == failures_.end() ? 0 : failed->second, HostTable());
  Status status = library.status();
  if (status.ok()) {
    waiting.push_back(name);
    for (const std::string& needed : NeedsOf(library->descriptor())) {
      if (status.ok()) status = LoadFile(needed, waiting);
    }
    waiting.pop_back();
  }
  if (status.ok()) status = Initialize(library->descriptor(), path);
  if (std::error_code ignored; status.ok()) {
    library->KeepForever();
  } else if (std::filesystem::exists(path, ignored)) {
    ++failures_[name];
  }
  return LoadError(path, status);
}

Status PluginHost::Initialize(const tenon_plugin& plugin, const std::string& path) {
  Settings settings(settings_);
  Interrupt interrupt;
  SessionContext session(server_, settings, interrupt);
  HostRegistrar registrar(session);
  registrar.registrations.plugin = plugin.name;

  const tenon_status status = plugin.init(&registrar, &session);
  RETURN_IF_ERROR(registrar.refusal);
  RETURN_IF_ERROR(session.ToStatus(status));
  RETURN_IF_ERROR(indexes_.CheckNames(registrar.indexes));
  RETURN_IF_ERROR(hooks_.Check(registrar.hooks));
  ASSIGN_OR_RETURN(std::shared_ptr<Registry::Contents> contents,
                   registry_.Prepare(std::move(registrar.registrations)));
  if (!path.empty()) RETURN_IF_ERROR(admit_(OfferOf(plugin, *contents, registrar.indexes)));

  // Plans are cached under the registry's version, so the indexes must be there when it changes.
  indexes_.Publish(std::move(registrar.indexes));
  registry_.Publish(std::move(contents));
  hooks_.Publish(std::move(registrar.hooks));
  loaded_.push_back(
      {plugin.name, TextOr(plugin.version), TextOr(plugin.description), path, plugin.abi_version});
  return OkStatus();
}

}  // namespace tenon
