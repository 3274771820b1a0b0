#include "core/base/sized_struct.h"
#include "core/index/callbacks.h"
#include "core/index/host_api.h"
#include "core/index/open_index.h"

namespace tenon {
namespace {

tenon_status RegisterMethod(tenon_registrar* handle, const tenon_index_method* method) {
  auto& registrar = *static_cast<IndexRegistrar*>(handle);
  const Status added = registrar.indexes.AddMethod(method);
  return added.ok() ? TENON_OK : registrar.Refuse(added);
}

tenon_status RegisterOperatorClass(tenon_registrar* handle, const OperatorClass* operator_class) {
  auto& registrar = *static_cast<IndexRegistrar*>(handle);
  const Status added = registrar.indexes.AddOperatorClass(operator_class);
  return added.ok() ? TENON_OK : registrar.Refuse(added);
}

tenon_status RegisterEstimator(tenon_registrar* handle, const OperatorEstimator* estimator) {
  auto& registrar = *static_cast<IndexRegistrar*>(handle);
  const Status added = registrar.indexes.AddEstimator(estimator);
  return added.ok() ? TENON_OK : registrar.Refuse(added);
}

template <typename T>
tenon_status Deliver(SessionContext& session, StatusOr<T> result, T* out) {
  if (!result.ok()) return session.Raise(std::move(result).status());
  *out = *result;
  return TENON_OK;
}

tenon_status NextEntries(tenon_build* build, const tenon_index_entries** entries) {
  return Deliver(build->session, build->next_entries(), entries);
}

uint64_t BuildMemory(const tenon_build* build) { return build->memory_bytes; }

tenon_status CheckUnique(tenon_unique_check* unique, uint32_t entry, tenon_row_id row,
                         uint32_t* verdict) {
  return Deliver(unique->session, unique->judge(entry, row), verdict);
}

uint32_t FindDeadRows(tenon_vacuum* vacuum, const tenon_row_id* rows, uint32_t count,
                      uint8_t* dead) {
  uint32_t found = 0;
  for (uint32_t i = 0; i < count; ++i) found += dead[i] = vacuum->is_dead(rows[i]);
  return found;
}

tenon_status AuditEntries(tenon_audit* audit, const tenon_index_entries* entries) {
  const StatusOr<tenon_index_entries> copy = CopySized(entries, "a batch of audited entries");
  return audit->session.FromStatus(copy.ok() ? audit->take(*copy) : copy.status());
}

tenon_status OpenSorter(const tenon_index* index, uint64_t memory_bytes, tenon_sorter** sorter) {
  *sorter = OpenIndex::From(index).OpenSorter(memory_bytes);
  return TENON_OK;
}

tenon_status AddToSorter(tenon_sorter* sorter, tenon_slice key, tenon_slice payload) {
  return sorter->index.context().FromStatus(
      sorter->reading ? SqlError(sqlstate::kInternalError, "the sorter is already being read")
                      : sorter->records.Add(View(key), View(payload)));
}

StatusOr<uint32_t> Advance(tenon_sorter& sorter, tenon_slice& key, tenon_slice& payload) {
  if (!std::exchange(sorter.reading, true)) RETURN_IF_ERROR(sorter.records.Finish());
  ASSIGN_OR_RETURN(const bool found, sorter.records.Next());
  if (!found) return 0;
  key = Slice(sorter.records.key());
  payload = Slice(sorter.records.payload());
  return 1;
}

tenon_status NextSorted(tenon_sorter* sorter, tenon_slice* key, tenon_slice* payload,
                        uint32_t* found) {
  return Deliver(sorter->index.context(), Advance(*sorter, *key, *payload), found);
}

void CloseSorter(tenon_sorter* sorter) { sorter->index.CloseSorter(sorter); }

}  // namespace

tenon_status IndexRegistrar::Refuse(Status error) {
  refusal.Update(error);
  return session.Raise(std::move(error));
}

const tenon_index_api& IndexApi() {
  static constexpr tenon_index_api kApi = {
      .size = sizeof(tenon_index_api),
      .register_method = RegisterMethod,
      .register_operator_class = RegisterOperatorClass,
      .register_estimator = RegisterEstimator,
      .next_entries = NextEntries,
      .build_memory = BuildMemory,
      .check_unique = CheckUnique,
      .find_dead_rows = FindDeadRows,
      .audit_entries = AuditEntries,
      .open_sorter = OpenSorter,
      .add_to_sorter = AddToSorter,
      .next_sorted = NextSorted,
      .close_sorter = CloseSorter,
  };
  return kApi;
}

}  // namespace tenon
