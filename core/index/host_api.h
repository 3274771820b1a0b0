// The host's side of tenon/abi/storage.h and tenon/abi/index.h.
#ifndef TENON_CORE_INDEX_HOST_API_H_
#define TENON_CORE_INDEX_HOST_API_H_

#include "core/index/index_registry.h"
#include "tenon/abi/index.h"
#include "tenon/abi/storage.h"

struct tenon_registrar {};

namespace tenon {

class SessionContext;

// What IndexApi needs of a plugin that is being loaded. Every tenon_registrar is one.
struct IndexRegistrar : tenon_registrar {
  explicit IndexRegistrar(SessionContext& loading_session) : session(loading_session) {}

  // Raises `error`. The load then fails even if the plugin overlooks the status.
  tenon_status Refuse(Status error);

  SessionContext& session;
  IndexRegistrations indexes;
  Status refusal;
};

const tenon_storage_api& StorageApi();
const tenon_index_api& IndexApi();

}  // namespace tenon

#endif  // TENON_CORE_INDEX_HOST_API_H_
