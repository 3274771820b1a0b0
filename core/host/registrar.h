#ifndef TENON_CORE_HOST_REGISTRAR_H_
#define TENON_CORE_HOST_REGISTRAR_H_

#include "core/catalog/registry.h"
#include "core/host/plugin_hooks.h"
#include "core/index/host_api.h"
#include "core/runtime/session_context.h"

namespace tenon {

// The ABI's tenon_registrar: all that a plugin has asked for so far.
struct HostRegistrar : IndexRegistrar {
  using IndexRegistrar::IndexRegistrar;

  static HostRegistrar& From(tenon_registrar* handle) {
    return *static_cast<HostRegistrar*>(handle);
  }

  Registrations registrations;
  HookRegistrations hooks;
};

}  // namespace tenon

#endif  // TENON_CORE_HOST_REGISTRAR_H_
