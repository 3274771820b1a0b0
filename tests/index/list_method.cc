// A test plugin: an index method without key bytes, which keeps a plain list of int4 values on one
// page. `a ~~~ b` is true for numbers at most 2 apart, but the index matches at most 5 apart and
// asks for a recheck; `a <-> b` is their distance.
#include <algorithm>
#include <cstdlib>
#include <vector>

#include "tenon/pages.h"
#include "tenon/plugin.h"

namespace tenon::list_method {
namespace {

struct Entry {
  tenon_row_id row;
  int64_t value;
};

struct List {
  uint64_t count;
  Entry entries[500];
};

struct Scan {
  pages::File file;
  const tenon_scan_request* request = nullptr;
  std::vector<tenon_row_id> rows;
};

// What an operator class of this method supplies.
struct Support {
  int64_t (*read)(const void* stored);
};

int32_t Distance(int32_t a, int32_t b) { return std::abs(a - b); }
bool IsNear(int32_t a, int32_t b) { return Distance(a, b) <= 2; }

template <typename Edit>
tenon_status EditList(const tenon_index* index, Edit edit) {
  const pages::File file(index->file);
  pages::Latch page;
  TENON_TRY(file.LatchPage(0, TENON_LATCH_EXCLUSIVE, page));
  auto list = Load<List>(page.bytes() + pages::kHeaderBytes);
  TENON_TRY(edit(list));
  pages::Change change(file);
  change.Write(page.handle(), pages::kHeaderBytes, &list, sizeof list);
  return change.Commit();
}

tenon_status Insert(const tenon_index* index, const tenon_index_entries* entries,
                    tenon_unique_check*, uint32_t* inserted) {
  const auto& support = *static_cast<const Support*>(index->columns[0].operator_class->support);
  *inserted = entries->count;
  return EditList(index, [&](List& list) -> tenon_status {
    for (uint32_t i = 0; i < entries->count; ++i) {
      const uint32_t position = entries->positions.ids[i];
      if (IsNull(*entries->columns[0], position)) continue;
      if (static_cast<double>(list.count) == index->options[0]) {
        return Raise(index->session, sqlstate::kProgramLimitExceeded, "the list is full");
      }
      list.entries[list.count++] = {entries->rows[i],
                                    support.read(ElementAt(*entries->columns[0], position))};
    }
    return TENON_OK;
  });
}

tenon_status Build(const tenon_index* index, tenon_build* build) {
  const char empty[pages::kPageBytes] = {};
  TENON_TRY(pages::File(index->file).WriteNewPage(0, empty));
  for (;;) {
    const tenon_index_entries* entries = nullptr;
    uint32_t inserted = 0;
    TENON_TRY(host->index->next_entries(build, &entries));
    if (entries->count == 0) return TENON_OK;
    TENON_TRY(Insert(index, entries, nullptr, &inserted));
  }
}

tenon_status Vacuum(const tenon_index* index, tenon_vacuum* vacuum) {
  return EditList(index, [&](List& list) {
    const auto is_dead = [&](const Entry& entry) {
      uint8_t dead = 0;
      return host->index->find_dead_rows(vacuum, &entry.row, 1, &dead) > 0;
    };
    list.count = std::remove_if(list.entries, list.entries + list.count, is_dead) - list.entries;
    return TENON_OK;
  });
}

tenon_status NextMatches(void* handle, tenon_matches* matches) {
  Scan& scan = *static_cast<Scan*>(handle);
  const tenon_scan_request& request = *scan.request;
  pages::Latch page;
  TENON_TRY(scan.file.LatchPage(0, TENON_LATCH_SHARED, page));
  auto list = Load<List>(page.bytes() + pages::kHeaderBytes);
  const auto distance = [](const Entry& entry, const tenon_scan_key& key) {
    return std::abs(entry.value - Load<int32_t>(key.argument.data));
  };
  if (request.distance != nullptr) {
    std::sort(list.entries, list.entries + list.count, [&](const Entry& a, const Entry& b) {
      return distance(a, *request.distance) < distance(b, *request.distance);
    });
  }
  scan.rows.clear();
  for (const Entry& entry : std::span(list.entries, list.count)) {
    const auto may_match = [&](const tenon_scan_key& key) { return distance(entry, key) <= 5; };
    if (std::all_of(request.keys, request.keys + request.key_count, may_match))
      scan.rows.push_back(entry.row);
  }
  matches->count = static_cast<uint32_t>(scan.rows.size());
  matches->rows = scan.rows.data();
  matches->is_last = 1;
  matches->recheck = 1;
  return TENON_OK;
}

tenon_status OpenScan(const tenon_index* index, void** scan) {
  *scan = new Scan{pages::File(index->file)};
  return TENON_OK;
}

tenon_status StartScan(void* scan, const tenon_scan_request* request) {
  static_cast<Scan*>(scan)->request = request;
  return TENON_OK;
}

constexpr tenon_index_option kCapacity = {"capacity", TENON_OPTION_INTEGER, 1, 500, 500};

constexpr tenon_index_method kMethod = {
    .size = sizeof kMethod,
    .capabilities = TENON_INDEX_DISTANCE,
    .name = "list",
    .option_count = 1,
    .options = &kCapacity,
    .build = Build,
    .insert = Insert,
    .vacuum = Vacuum,
    .open_scan = OpenScan,
    .start_scan = StartScan,
    .next_matches = NextMatches,
    .close_scan = [](void* scan) { delete static_cast<Scan*>(scan); },
};

constexpr Support kInt4Support = {
    [](const void* stored) -> int64_t { return Load<int32_t>(stored); }};
constexpr tenon_class_operator kOperators[] = {{"~~~", "int4", 1, 0, "~~~"},
                                               {"<->", "int4", 2, TENON_OPERATOR_DISTANCE}};
constexpr tenon_operator_class kClass = {sizeof kClass, 1, "near_ops", "list",       "int4",
                                         kOperators,    2, 0,          &kInt4Support};

// Five of the distinct values. For the test's sake it fails on a negative argument, and gives
// nonsense for 0.
tenon_status EstimateNear(tenon_selectivity* question) {
  if (question->argument == nullptr || question->distinct_values == 0) return TENON_OK;
  const auto argument = Load<int32_t>(question->argument->data);
  question->share = argument == 0 ? 1e9 : 5 / question->distinct_values;
  return argument < 0 ? Raise(question->session, sqlstate::kDataException, "negative") : TENON_OK;
}

constexpr tenon_estimator kEstimator = {.size = sizeof kEstimator,
                                        .name = "~~~",
                                        .left_type = "int4",
                                        .right_type = "int4",
                                        .estimate = EstimateNear};

void Init(Registrar& registrar) {
  registrar.Add(ScalarRow{"~~~", "(int4, int4) -> bool", kImmutable, Kernel<IsNear>});
  registrar.Add(ScalarRow{"<->", "(int4, int4) -> int4", kImmutable, Kernel<Distance>});
  registrar.Check(host->index->register_method(registrar.handle(), &kMethod));
  registrar.Check(host->index->register_operator_class(registrar.handle(), &kClass));
  registrar.Check(host->index->register_estimator(registrar.handle(), &kEstimator));
}

}  // namespace
}  // namespace tenon::list_method

TENON_PLUGIN(::tenon::list_method::Init, .name = "list_method", .version = "1.0")
