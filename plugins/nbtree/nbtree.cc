// The plugin: the index method "btree".
#include "plugins/nbtree/operations.h"
#include "plugins/nbtree/scan.h"
#include "tenon/plugin.h"

namespace tenon::nbtree {
namespace {

using pages::Guarded;

// In the order of `Option`.
constexpr tenon_index_option kOptions[] = {
    {"fillfactor", TENON_OPTION_INTEGER, 10, 100, 90},
    {"deduplicate_items", TENON_OPTION_BOOLEAN, 0, 1, 1},
};

Scan& ScanOf(void* scan) { return *static_cast<Scan*>(scan); }

tenon_status OnBuild(const tenon_index* index, tenon_build* build) {
  return Guarded(index->session, [&] { return Build(Tree(*index), build); });
}

tenon_status OnInsert(const tenon_index* index, const tenon_index_entries* entries,
                      tenon_unique_check* unique, uint32_t* inserted) {
  return Guarded(index->session, [&] { return Insert(Tree(*index), *entries, unique, *inserted); });
}

tenon_status OnVacuum(const tenon_index* index, tenon_vacuum* vacuum) {
  return Guarded(index->session, [&] { return Vacuum(Tree(*index), vacuum); });
}

tenon_status OnOpenScan(const tenon_index* index, void** scan) {
  return Guarded(index->session, [&] {
    *scan = new Scan(*index);
    return TENON_OK;
  });
}

tenon_status OnStartScan(void* scan, const tenon_scan_request* request) {
  ScanOf(scan).Start(*request);
  return TENON_OK;
}

tenon_status OnNextMatches(void* scan, tenon_matches* matches) {
  return Guarded(ScanOf(scan).session(), [&] { return ScanOf(scan).Next(*matches); });
}

void OnCloseScan(void* scan) { delete &ScanOf(scan); }

tenon_status OnResumeScan(void* scan, tenon_slice position) {
  return Guarded(ScanOf(scan).session(), [&] {
    ScanOf(scan).Resume(View(position));
    return TENON_OK;
  });
}

tenon_status OnMarkDead(const tenon_index* index, tenon_latch* leaf, const uint16_t* places,
                        uint32_t count) {
  return MarkDead(Tree(*index), leaf, places, count);
}

tenon_status OnProbe(const tenon_index* index, const tenon_slice* prefixes, uint32_t count,
                     tenon_probe_result* results, RowId* rows, uint32_t capacity) {
  return Probe(Tree(*index), prefixes, count, results, rows, capacity);
}

tenon_status OnCheck(const tenon_index* index, tenon_audit* audit) {
  return Guarded(index->session, [&] { return Check(Tree(*index), audit); });
}

constexpr tenon_index_method kMethod = {
    .size = sizeof(tenon_index_method),
    .capabilities = TENON_INDEX_KEY_BYTES | TENON_INDEX_ORDERED | TENON_INDEX_UNIQUE |
                    TENON_INDEX_MULTI_COLUMN | TENON_INDEX_RETURNS_KEYS | TENON_INDEX_SORTED_BUILD,
    .name = "btree",
    .format_version = kFormatVersion,
    .option_count = std::size(kOptions),
    .options = kOptions,
    .build = OnBuild,
    .insert = OnInsert,
    .vacuum = OnVacuum,
    .open_scan = OnOpenScan,
    .start_scan = OnStartScan,
    .next_matches = OnNextMatches,
    .close_scan = OnCloseScan,
    .resume_scan = OnResumeScan,
    .mark_dead = OnMarkDead,
    .probe = OnProbe,
    .check = OnCheck,
};

// Text already compares by bytes, so these are only other names for the default order.
constexpr tenon_operator_class kClasses[] = {
    {sizeof(tenon_operator_class), 0, "text_pattern_ops", "btree", "text"},
    {sizeof(tenon_operator_class), 0, "varchar_pattern_ops", "btree", "text"},
    {sizeof(tenon_operator_class), 0, "varchar_ops", "btree", "text"},
    {sizeof(tenon_operator_class), 0, "bpchar_pattern_ops", "btree", "bpchar"},
};

void Init(Registrar& registrar) {
  registrar.Check(host->index->register_method(registrar.handle(), &kMethod));
  for (const tenon_operator_class& operator_class : kClasses) {
    registrar.Check(host->index->register_operator_class(registrar.handle(), &operator_class));
  }
}

}  // namespace
}  // namespace tenon::nbtree

TENON_PLUGIN(::tenon::nbtree::Init, .name = "nbtree", .version = "1.0",
             .description = "The B-tree index method")
