#ifndef TENON_CORE_HOST_PLUGIN_LIBRARY_H_
#define TENON_CORE_HOST_PLUGIN_LIBRARY_H_

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "tenon/abi.h"

namespace tenon {

// The plugins that `plugin` names in `needs`.
std::vector<std::string> NeedsOf(const tenon_plugin& plugin);

// An open NAME.so whose descriptor is sound. It is closed on destruction, unless it is kept.
class PluginLibrary {
 public:
  // A library that was closed may stay in memory, where dlopen would find it again by its path
  // although the file has been replaced. So each `attempt` spells the path in another way.
  static StatusOr<PluginLibrary> Open(std::string_view folder, std::string_view name,
                                      size_t attempt, const tenon_host& host);

  const tenon_plugin& descriptor() const { return descriptor_; }
  void KeepForever() { static_cast<void>(handle_.release()); }

 private:
  struct Closer {
    void operator()(void* handle) const;
  };

  std::unique_ptr<void, Closer> handle_;
  tenon_plugin descriptor_{};
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_PLUGIN_LIBRARY_H_
