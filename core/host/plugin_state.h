// The files in which plugins keep what must outlast the server: DATA_DIR/plugins/NAME, each its
// contents and a checksum. Thread-safe.
#ifndef TENON_CORE_HOST_PLUGIN_STATE_H_
#define TENON_CORE_HOST_PLUGIN_STATE_H_

#include <optional>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

struct StorageOptions;

Status SavePluginState(const StorageOptions& storage, std::string_view name,
                       std::string_view contents);
// Nullopt if nothing is saved.
StatusOr<std::optional<std::string>> LoadPluginState(const StorageOptions& storage,
                                                     std::string_view name);
Status RemovePluginState(const StorageOptions& storage, std::string_view name);

}  // namespace tenon

#endif  // TENON_CORE_HOST_PLUGIN_STATE_H_
