#include "core/host/plugin_host.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "core/host/host_tables.h"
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

Status LoadError(const char* sqlstate, std::string_view path, std::string_view reason) {
  return SqlError(sqlstate, "could not load plugin ", Quoted(path), ": ", reason);
}

struct LibraryCloser {
  void operator()(void* library) const { dlclose(library); }
};

}  // namespace

PluginHost::PluginHost(const ServerContext& server, Registry& registry, IndexRegistry& indexes,
                       SettingRegistry& settings, std::string plugin_dir)
    : server_(server),
      registry_(registry),
      indexes_(indexes),
      settings_(settings),
      plugin_dir_(std::move(plugin_dir)),
      hooks_(server, settings) {
  host = &HostTable();  // For the plugins that are linked in.
}

Status PluginHost::LoadAll() {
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
  // Nearly every plugin uses the basic types, and need not say so.
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name == "builtins"; });
  for (const std::string& name : names) RETURN_IF_ERROR(Load(name));
  return OkStatus();
}

Status PluginHost::Load(std::string_view name) {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> waiting;
  return LoadFile(std::string(name), waiting);
}

Status PluginHost::LoadLinked(const tenon_plugin& plugin) {
  const absl::MutexLock lock(&mutex_);
  return Initialize(plugin, "");
}

std::vector<PluginInfo> PluginHost::List() const {
  const absl::MutexLock lock(&mutex_);
  return loaded_;
}

Status PluginHost::LoadFile(const std::string& name, std::vector<std::string>& waiting) {
  if (!IsPluginName(name)) {
    return LoadError(
        sqlstate::kInvalidName, name,
        "a plugin is named by letters, digits, _ and -, and lies in the plugin folder");
  }
  if (std::any_of(loaded_.begin(), loaded_.end(),
                  [&](const PluginInfo& info) { return info.name == name; })) {
    return OkStatus();
  }
  const std::string path = Cat(plugin_dir_, "/", name, ".so");
  if (std::find(waiting.begin(), waiting.end(), name) != waiting.end()) {
    return LoadError(sqlstate::kInvalidObjectDefinition, path, "it needs a plugin that needs it");
  }
  std::unique_ptr<void, LibraryCloser> library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL));
  if (library == nullptr) return LoadError(sqlstate::kUndefinedFile, path, TextOr(dlerror()));
  const auto entry =
      reinterpret_cast<decltype(&tenon_plugin_entry)>(dlsym(library.get(), "tenon_plugin_entry"));
  if (entry == nullptr) {
    return LoadError(sqlstate::kUndefinedFunction, path, "it does not export tenon_plugin_entry");
  }
  const tenon_plugin plugin = ReadDescriptor(entry(&HostTable()));
  if (plugin.abi_version > TENON_ABI_VERSION) {
    return LoadError(sqlstate::kFeatureNotSupported, path,
                     Cat("it needs ABI version ", plugin.abi_version,
                         ", and this server has version ", TENON_ABI_VERSION));
  }
  if (plugin.init == nullptr || TextOr(plugin.name) != name) {
    return LoadError(sqlstate::kInvalidObjectDefinition, path,
                     "its descriptor must have an init function and the file's name");
  }
  waiting.push_back(name);
  for (const std::string& needed :
       SplitIdentifierList(TextOr(plugin.needs)).value_or(std::vector<std::string>{"?"})) {
    RETURN_IF_ERROR(WithContext(LoadFile(needed, waiting), Cat("needed by plugin ", Quoted(name))));
  }
  waiting.pop_back();
  // Even after a failure: `init` may have started threads or left pointers into the library.
  static_cast<void>(library.release());
  return Initialize(plugin, path);
}

Status PluginHost::Initialize(const tenon_plugin& plugin, std::string path) {
  Settings settings(settings_);
  Interrupt interrupt;
  SessionContext session(server_, settings, interrupt);
  HostRegistrar registrar(session);
  registrar.registrations.plugin = plugin.name;

  const auto prepare = [&]() -> StatusOr<std::shared_ptr<Registry::Contents>> {
    const tenon_status status = plugin.init(&registrar, &session);
    RETURN_IF_ERROR(registrar.refusal);
    RETURN_IF_ERROR(session.ToStatus(status));
    RETURN_IF_ERROR(indexes_.CheckNames(registrar.indexes));
    RETURN_IF_ERROR(hooks_.Check(registrar.hooks));
    return registry_.Prepare(std::move(registrar.registrations));
  };
  StatusOr<std::shared_ptr<Registry::Contents>> contents = prepare();
  if (!contents.ok()) {
    Report report = ReportOf(contents.status());
    report.message = Cat("could not load plugin ", Quoted(path.empty() ? plugin.name : path), ": ",
                         report.message);
    return SqlError(std::move(report));
  }
  registry_.Publish(*std::move(contents));
  indexes_.Publish(std::move(registrar.indexes));
  hooks_.Publish(std::move(registrar.hooks));
  loaded_.push_back({plugin.name, TextOr(plugin.version), TextOr(plugin.description),
                     std::move(path), plugin.abi_version});
  return OkStatus();
}

}  // namespace tenon
