#include "core/engine/cursor_functions.h"

#include "core/catalog/catalog_view.h"
#include "core/engine/portals.h"
#include "core/heap/store.h"
#include "tenon/plugin.h"

namespace tenon {
namespace {

// The table and the newest version of the row that a cursor is on.
StatusOr<std::pair<Oid, RowId>> Locate(SessionContext& session, std::string_view name,
                                       Oid table_oid) {
  Portals* portals = session.attachment<PortalsAttachment>().portals;
  const Portal* portal = portals != nullptr ? portals->Find(name) : nullptr;
  if (portal == nullptr)
    return SqlError(sqlstate::kInvalidCursorName, "cursor ", Quoted(name), " does not exist");
  if (portal->outlived_transaction) {
    return SqlError(sqlstate::kInvalidCursorState, "cursor ", Quoted(name),
                    " is held from a previous transaction");
  }
  const Ref<Table> table = session.catalog().Find<Table>(table_oid);
  if (portal->cursor == nullptr || portal->state != Portal::State::kReady || table == nullptr) {
    return SqlError(sqlstate::kInvalidCursorState, "cursor ", Quoted(name),
                    " is not a SELECT query");
  }
  ASSIGN_OR_RETURN(auto place, portal->cursor->CurrentRow(name, *table));
  if (const Ref<Table> holder = session.catalog().Find<Table>(place.first)) {
    ASSIGN_OR_RETURN(const std::shared_ptr<Heap> heap, session.store().OpenHeap(holder->file));
    ASSIGN_OR_RETURN(place.second,
                     heap->FindVisibleVersion(session.transaction().snapshot(), place.second));
  }
  return place;
}

std::pair<Oid, RowId> LocateFor(Call& call, std::string_view name, Oid table) {
  SessionContext& session = SessionContext::From(call.session());
  const StatusOr<std::pair<Oid, RowId>> place = Locate(session, name, table);
  if (!call.Check(session.FromStatus(place.status()))) return {};
  if (place->second == kNoRow) call.Null();
  return *place;
}

Oid CursorTable(Call& call, std::string_view name, Oid table) {
  return LocateFor(call, name, table).first;
}
RowId CursorRow(Call& call, std::string_view name, Oid table) {
  return LocateFor(call, name, table).second;
}

constexpr ScalarRow kFunctions[] = {
    {"pg_cursor_table", "(text, oid) -> oid", kStable, Kernel<CursorTable>},
    {"pg_cursor_row", "(text, oid) -> tid", kStable, Kernel<CursorRow>},
};

void Register(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace

const tenon_plugin& CursorFunctions() {
  static constexpr tenon_plugin kPlugin = {.size = sizeof(tenon_plugin),
                                           .abi_version = TENON_ABI_VERSION,
                                           .name = "cursors",
                                           .version = "1.0",
                                           .description = "WHERE CURRENT OF",
                                           .init = Initialize<Register>};
  return kPlugin;
}

}  // namespace tenon
