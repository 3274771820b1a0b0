#ifndef TENON_CORE_ENGINE_SESSION_FUNCTIONS_H_
#define TENON_CORE_ENGINE_SESSION_FUNCTIONS_H_

#include "core/runtime/session_context.h"
#include "tenon/abi.h"

namespace tenon {

struct SessionState;

// Leads from a function's session to the engine's side of it. Background work has none.
struct SessionLink : SessionContext::Attachment {
  SessionState* state = nullptr;
};

// The functions and views that need that side: those to which WHERE CURRENT OF is lowered,
// pg_cancel_backend, pg_terminate_backend, pg_cursors and pg_prepared_statements.
const tenon_plugin& SessionFunctions();

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SESSION_FUNCTIONS_H_
