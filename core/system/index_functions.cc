#include "core/catalog/privileges.h"
#include "core/exec/index/index_commands.h"
#include "core/system/system_call.h"
#include "core/txn/lock.h"

namespace tenon {
namespace {

StatusOr<uint64_t> LockAndVerify(SessionContext& session, Oid oid) {
  CatalogView& catalog = session.catalog();
  const auto no_index = [&] {
    return SqlError(sqlstate::kWrongObjectType, "OID ", oid, " is not an index");
  };
  Ref<Index> index = FindVisible<Index>(catalog, oid);
  if (index == nullptr) return no_index();
  RETURN_IF_ERROR(CheckPrivileges(catalog, catalog.role(), *catalog.FindObject(index->table),
                                  kMaintainPrivilege));
  ASSIGN_OR_RETURN(const Ref<CatalogObject> table, catalog.Lock(index->table, LockMode::kShare));
  index = catalog.Find<Index>(oid);
  if (table == nullptr || index == nullptr) return no_index();
  if (index->is_partitioned()) return NotSupported("checking a partitioned index as a whole");
  if (table->temporary && table->schema != catalog.temp_schema()) {
    return NotSupported("access to temporary tables of other sessions");
  }
  if (!index->valid) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "index ", Quoted(index->name),
                    " is not valid");
  }
  return VerifyIndex(session, *table->As<Table>(), *index);
}

int64_t CountVerifiedEntries(Call& call, Oid index) {
  return static_cast<int64_t>(ValueOrAbort(call, LockAndVerify(SessionOf(call), index)));
}

}  // namespace

void RegisterIndexFunctions(Registrar& registrar) {
  registrar.Add(ScalarRow{"tenon_check_index", "(regclass) -> int8", kVolatile,
                          Kernel<CountVerifiedEntries>});
}

}  // namespace tenon
