// The gin plugin: the method's descriptor, and the callbacks that keep exceptions from the host.
#include "plugins/gin/operations.h"
#include "plugins/gin/scan.h"
#include "tenon/plugin.h"

namespace tenon::gin {
namespace {

using pages::Guarded;

// There is no pending list, so `fastupdate` can only be off.
constexpr tenon_index_option kFastUpdate = {"fastupdate", TENON_OPTION_BOOLEAN, 0, 0, 0};

tenon_status OnBuild(const tenon_index* index, tenon_build* build) {
  return Guarded(index->session, [&] { return Build(*index, build); });
}

tenon_status OnInsert(const tenon_index* index, const tenon_index_entries* entries,
                      tenon_unique_check* /*unique*/, uint32_t* inserted) {
  TENON_TRY(Guarded(index->session, [&] { return Insert(*index, *entries); }));
  *inserted = entries->count;
  return TENON_OK;
}

tenon_status OnVacuum(const tenon_index* index, tenon_vacuum* vacuum) {
  return Guarded(index->session, [&] { return Vacuum(*index, vacuum); });
}

tenon_status OnOpenScan(const tenon_index* index, void** scan) {
  return Guarded(index->session, [&] {
    *scan = new Scan(*index);
    return TENON_OK;
  });
}

tenon_status OnStartScan(void* handle, const tenon_scan_request* request) {
  Scan& scan = *static_cast<Scan*>(handle);
  return Guarded(scan.session(), [&] { return scan.Start(*request); });
}

tenon_status OnNextMatches(void* handle, tenon_matches* matches) {
  Scan& scan = *static_cast<Scan*>(handle);
  return Guarded(scan.session(), [&] { return scan.Next(*matches); });
}

void OnCloseScan(void* handle) { delete static_cast<Scan*>(handle); }

tenon_status OnEstimate(const tenon_index* index, tenon_index_estimate* estimate) {
  return Guarded(index->session, [&] { return Estimate(*index, *estimate); });
}

tenon_status OnCheck(const tenon_index* index, tenon_audit* audit) {
  return Guarded(index->session, [&] { return Check(*index, audit); });
}

constexpr tenon_index_method kMethod = {
    .size = sizeof kMethod,
    .capabilities = TENON_INDEX_MULTI_COLUMN | TENON_INDEX_BITMAP_ONLY,
    .name = "gin",
    .format_version = 1,
    .option_count = 1,
    .options = &kFastUpdate,
    .build = OnBuild,
    .insert = OnInsert,
    .vacuum = OnVacuum,
    .open_scan = OnOpenScan,
    .start_scan = OnStartScan,
    .next_matches = OnNextMatches,
    .close_scan = OnCloseScan,
    .estimate = OnEstimate,
    .check = OnCheck,
};

void Init(Registrar& registrar) {
  registrar.Check(host->index->register_method(registrar.handle(), &kMethod));
  registrar.Check(host->index->register_operator_class(registrar.handle(), &ArrayClass()));
  for (const tenon_estimator& estimator : ArrayEstimators()) {
    registrar.Check(host->index->register_estimator(registrar.handle(), &estimator));
  }
}

}  // namespace
}  // namespace tenon::gin

TENON_PLUGIN(::tenon::gin::Init, .name = "gin", .version = "1.0",
             .description = "The inverted index method")
