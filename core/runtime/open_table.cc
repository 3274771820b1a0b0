#include "core/runtime/open_table.h"

#include <utility>
#include <vector>

#include "core/heap/store.h"

namespace tenon {

StatusOr<std::unique_ptr<OpenTable>> OpenTable::Open(SessionContext& session, Ref<Table> table) {
  std::vector<HeapColumn> columns;
  columns.reserve(table->columns.size());
  for (const Column& column : table->columns) {
    columns.push_back({column.type.width, column.missing_value});
  }
  ASSIGN_OR_RETURN(std::shared_ptr<Heap> heap, session.store().OpenHeap(table->file));
  auto counters = session.counters().For(table->oid);
  return std::make_unique<OpenTable>(OpenTable{std::move(table), std::move(heap),
                                               RowLayout(std::move(columns)), std::move(counters)});
}

}  // namespace tenon
