#include "core/engine/session_functions.h"

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/engine/engine.h"
#include "core/engine/session_state.h"
#include "core/heap/store.h"
#include "core/system/system_call.h"
#include "core/system/system_table.h"
#include "tenon/array.h"
#include "tenon/plugin.h"

namespace tenon {
namespace {

SessionState* StateOf(SessionContext& session) { return session.attachment<SessionLink>().state; }

// The table and the newest version of the row that a cursor is on.
StatusOr<std::pair<Oid, RowId>> Locate(SessionContext& session, std::string_view name,
                                       Oid table_oid) {
  SessionState* state = StateOf(session);
  const Portal* portal = state != nullptr ? state->portals.Find(name) : nullptr;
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

StatusOr<bool> Signal(SessionContext& session, int32_t id, bool terminate) {
  SessionState* state = StateOf(session);
  const std::optional<Oid> role =
      state != nullptr ? state->engine.sessions().RoleOf(id) : std::nullopt;
  if (!role) {
    session.Notify(MessageLevel::kWarning,
                   SqlError(sqlstate::kWarning, "there is no session ", id));
    return false;
  }
  const CatalogView& catalog = session.catalog();
  const bool outranks = IsSuperuser(catalog, *role) && !IsSuperuser(catalog, catalog.role());
  if (outranks || !HasPrivilegesOf(catalog, catalog.role(), *role)) {
    return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to ",
                    terminate ? "terminate process" : "cancel query");
  }
  return state->engine.sessions().Signal(id, terminate);
}

bool CancelBackend(Call& call, int32_t id) {
  return ValueOrAbort(call, Signal(SessionOf(call), id, false));
}
bool TerminateBackend(Call& call, int32_t id) {
  return ValueOrAbort(call, Signal(SessionOf(call), id, true));
}

std::string TypeArray(std::span<const TypeRef> types) {
  constexpr Oid kRegtype = 2206;
  ArrayBuilder array(kRegtype, sizeof(Oid));
  for (const TypeRef& type : types) array.AddFixed(type.oid);
  return array.Finish(ArrayShape::List(array.size(), 1));
}

Status FillPreparedStatements(TableRows& rows) {
  const SessionState* state = StateOf(rows.session);
  if (state == nullptr) return OkStatus();
  for (const auto& [name, prepared] : state->prepared) {
    const QuerySignature& signature = prepared->signature;
    const bool from_sql = prepared->statement != nullptr &&
                          prepared->statement != prepared->script->parsed.statements.front();
    rows.Add({name, MaskPasswords(prepared->script->sql), TypeArray(signature.parameter_types),
              If(signature.returns_rows, TypeArray(signature.shape.types)), from_sql});
  }
  return OkStatus();
}

Status FillCursors(TableRows& rows) {
  const SessionState* state = StateOf(rows.session);
  if (state == nullptr) return OkStatus();
  for (const auto& [name, portal] : state->portals.named()) {
    rows.Add({name,
              MaskPasswords(portal.prepared != nullptr ? portal.prepared->script->sql
                                                       : portal.declaration),
              portal.with_hold, portal.binary,
              portal.cursor != nullptr && portal.cursor->scrolls()});
  }
  return OkStatus();
}

// The loaded plugins, as the function that psql calls and as the view.
class AvailableExtensions {
 public:
  void Start(Call& call) {
    SessionState* state = StateOf(SessionOf(call));
    plugins_ = state != nullptr ? state->engine.ListPlugins() : std::vector<PluginSummary>();
    next_ = 0;
  }
  bool Next(OutputRow& row) {
    if (next_ == plugins_.size()) return false;
    const PluginSummary& plugin = plugins_[next_++];
    row.SetAll(plugin.name, plugin.version, plugin.description);
    return true;
  }

 private:
  std::vector<PluginSummary> plugins_;
  size_t next_ = 0;
};

Status FillAvailableExtensions(TableRows& rows) {
  const SessionState* state = StateOf(rows.session);
  if (state == nullptr) return OkStatus();
  for (const PluginSummary& plugin : state->engine.ListPlugins()) {
    const Ref<Extension> extension = rows.catalog.FindExtension(plugin.name);
    rows.Add({plugin.name, plugin.version,
              If(extension != nullptr, extension != nullptr ? extension->version : ""),
              plugin.description});
  }
  return OkStatus();
}

constexpr SystemTable kViews[] = {
    {"pg_available_extensions",
     "name name, default_version text, installed_version text, comment text",
     FillAvailableExtensions},
    {"pg_prepared_statements",
     "name text, statement text, prepare_time timestamptz=, parameter_types _regtype, result_types "
     "_regtype, "
     "from_sql bool, generic_plans int8=, custom_plans int8=",
     FillPreparedStatements},
    {"pg_cursors",
     "name text, statement text, is_holdable bool, is_binary bool, is_scrollable bool, "
     "creation_time timestamptz=",
     FillCursors},
};

constexpr ScalarRow kFunctions[] = {
    {"pg_cancel_backend", "(int4) -> bool", kVolatile, Kernel<CancelBackend>},
    {"pg_terminate_backend", "(int4) -> bool", kVolatile, Kernel<TerminateBackend>},
    {"pg_cursor_table", "(text, oid) -> oid", kStable, Kernel<CursorTable>},
    {"pg_cursor_row", "(text, oid) -> tid", kStable, Kernel<CursorRow>},
};

void Register(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(TableRow{"pg_available_extensions",
                         "() -> table(name name, default_version text, comment text)", kVolatile,
                         TableFunction<AvailableExtensions>});
  AddSystemTables(registrar, kViews);
}

}  // namespace

const tenon_plugin& SessionFunctions() {
  static constexpr tenon_plugin kPlugin = {
      .size = sizeof(tenon_plugin),
      .abi_version = TENON_ABI_VERSION,
      .name = "sessions",
      .version = "1.0",
      .description = "Cursors, prepared statements and signals",
      .init = Initialize<Register>};
  return kPlugin;
}

}  // namespace tenon
