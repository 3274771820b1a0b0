#ifndef TENON_CORE_ENGINE_CURSOR_FUNCTIONS_H_
#define TENON_CORE_ENGINE_CURSOR_FUNCTIONS_H_

#include "core/runtime/session_context.h"
#include "tenon/abi.h"

namespace tenon {

class Portals;

// Leads from a function's session to its portals.
struct PortalsAttachment : SessionContext::Attachment {
  Portals* portals = nullptr;
};

// The functions to which WHERE CURRENT OF is lowered: pg_cursor_table and pg_cursor_row.
const tenon_plugin& CursorFunctions();

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_CURSOR_FUNCTIONS_H_
