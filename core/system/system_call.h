// What the system's functions share. They are registered like a plugin's, but see the core.
#ifndef TENON_CORE_SYSTEM_SYSTEM_CALL_H_
#define TENON_CORE_SYSTEM_SYSTEM_CALL_H_

#include <optional>
#include <utility>

#include "core/base/status.h"
#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"
#include "tenon/plugin.h"

namespace tenon {

inline SessionContext& SessionOf(Call& call) { return SessionContext::From(call.session()); }
inline CatalogView& CatalogOf(Call& call) { return SessionOf(call).catalog(); }

// Fails the call with an error that nobody may catch.
inline Failure Abort(Call& call, Status error) {
  call.Check(SessionOf(call).Raise(std::move(error)));
  return {};
}

// Fails the row at hand.
inline Failure FailRow(Call& call, Status error) {
  SessionOf(call).Raise(std::move(error));
  return call.Forward();
}

template <typename T>
T ValueOrAbort(Call& call, StatusOr<T> result) {
  if (result.ok()) return *std::move(result);
  Abort(call, std::move(result).status());
  return T{};
}

template <typename T>
T ValueOrNull(Call& call, std::optional<T> result) {
  if (!result) call.Null();
  return std::move(result).value_or(T{});
}

// An object that this session's database can see, or null.
template <typename T>
Ref<T> FindVisible(const CatalogView& catalog, Oid oid) {
  Ref<T> object = catalog.Find<T>(oid);
  const bool is_ours =
      object && (object->database == kNoOid || object->database == catalog.database());
  return is_ours ? object : nullptr;
}

// Each is in the file of its name.
void RegisterAccessLists(Registrar& registrar);
void RegisterCatalogTypes(Registrar& registrar);
void RegisterClientFunctions(Registrar& registrar);
void RegisterColumnStatistics(Registrar& registrar);
void RegisterDefinitions(Registrar& registrar);
void RegisterDescriptions(Registrar& registrar);
void RegisterEmptyTables(Registrar& registrar);
void RegisterIndexFunctions(Registrar& registrar);
void RegisterInformationSchema(Registrar& registrar);
void RegisterMethodTables(Registrar& registrar);
void RegisterObjectIdentifiers(Registrar& registrar);
void RegisterPartitionDefinitions(Registrar& registrar);
void RegisterPrivilegeFunctions(Registrar& registrar);
void RegisterRelationFunctions(Registrar& registrar);
void RegisterRelationTables(Registrar& registrar);
void RegisterSequenceFunctions(Registrar& registrar);
void RegisterServerTables(Registrar& registrar);
void RegisterSessionFunctions(Registrar& registrar);
void RegisterStandardPrivilegeViews(Registrar& registrar);
void RegisterStandardTypeViews(Registrar& registrar);
void RegisterSummaryViews(Registrar& registrar);
void RegisterTypeTables(Registrar& registrar);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_SYSTEM_CALL_H_
