#ifndef TENON_CORE_RUNTIME_OPEN_TABLE_H_
#define TENON_CORE_RUNTIME_OPEN_TABLE_H_

#include <memory>

#include "core/base/status.h"
#include "core/catalog/relation.h"
#include "core/heap/heap.h"
#include "core/heap/row_layout.h"
#include "core/runtime/session_context.h"

namespace tenon {

// What reading or writing one version of a table takes. Keep it while an operator lives.
struct OpenTable {
  static StatusOr<std::unique_ptr<OpenTable>> Open(SessionContext& session, Ref<Table> table);

  Ref<Table> table;
  std::shared_ptr<Heap> heap;
  RowLayout layout;
  std::shared_ptr<SessionCounters::Entry> counters;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_OPEN_TABLE_H_
