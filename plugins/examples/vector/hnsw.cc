#include "hnsw.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "linker.h"
#include "scan.h"
#include "upkeep.h"

namespace tenon::vectors {
namespace {

enum Option { kM, kEfConstruction };

constexpr tenon_index_option kOptions[] = {
    {"m", TENON_OPTION_INTEGER, kMinM, kMaxM, 16},
    {"ef_construction", TENON_OPTION_INTEGER, 4, 1000, 64},
};

constexpr tenon_setting kSearchWidth = {
    .size = sizeof kSearchWidth,
    .name = kSearchWidthSetting,
    .description = "Sets how many candidates the first search of an hnsw scan keeps.",
    .default_value = "40",
    .type = TENON_SETTING_INTEGER,
    .scope = TENON_SCOPE_USER,
    .minimum = 1,
    .maximum = 1000};

uint32_t OptionOf(const tenon_index& index, Option option) {
  return static_cast<uint32_t>(index.options[option]);
}

tenon_status ChooseShape(const tenon_index& index, Shape& shape) {
  if (index.columns[0].typmod < 0) {
    return Raise(index.session, sqlstate::kInvalidParameterValue, "column does not have dimensions",
                 {}, "Declare it as vector(n), or index a cast to that.");
  }
  shape = {static_cast<uint32_t>(index.columns[0].typmod), OptionOf(index, kM)};
  if (shape.dimensions > shape.MaxDimensions()) {
    return Raise(index.session, sqlstate::kProgramLimitExceeded,
                 Cat("column cannot have more than ", shape.MaxDimensions(),
                     " dimensions for an hnsw index with m = ", shape.m));
  }
  if (OptionOf(index, kEfConstruction) < 2 * shape.m) {
    return Raise(index.session, sqlstate::kInvalidParameterValue,
                 "ef_construction must be greater than or equal to 2 * m");
  }
  return TENON_OK;
}

tenon_status InsertEntry(Linker& linker, const tenon_index_entries& entries, uint32_t entry) {
  const Vector& column = *entries.columns[0];
  const uint32_t position = entries.positions.ids[entry];
  if (IsNull(column, position)) return linker.Insert(entries.rows[entry], std::nullopt);
  return linker.Insert(entries.rows[entry], RawAt(column, position));
}

void ReportFullMemory(tenon_session* session) {
  const tenon_report notice{.size = sizeof notice,
                            .sqlstate = "00000",
                            .message = Slice("hnsw graph no longer fits into maintenance_work_mem"),
                            .hint = Slice("The rest of the build is slower. Raise the setting.")};
  host->session->notice(session, TENON_NOTICE, &notice);
}

tenon_status Build(const tenon_index* index, tenon_build* build) {
  return pages::Guarded(index->session, [&]() -> tenon_status {
    Shape shape{};
    TENON_TRY(ChooseShape(*index, shape));
    Nodes nodes(*index);
    nodes.store().KeepInMemory();
    TENON_TRY(nodes.Create(shape));
    Linker linker(*index, nodes, OptionOf(*index, kEfConstruction));
    for (;;) {
      const tenon_index_entries* entries = nullptr;
      TENON_TRY(host->index->next_entries(build, &entries));
      if (entries->count == 0) return nodes.store().WriteOut();
      for (uint32_t i = 0; i < entries->count; ++i) {
        if (nodes.store().MemoryBytes() > host->index->build_memory(build)) {
          ReportFullMemory(index->session);
          TENON_TRY(nodes.store().WriteOut());
        }
        TENON_TRY(InsertEntry(linker, *entries, i));
      }
    }
  });
}

tenon_status Insert(const tenon_index* index, const tenon_index_entries* entries,
                    tenon_unique_check*, uint32_t* inserted) {
  return pages::Guarded(index->session, [&]() -> tenon_status {
    Nodes nodes(*index);
    TENON_TRY(nodes.ReadMeta());
    Linker linker(*index, nodes, OptionOf(*index, kEfConstruction));
    for (*inserted = 0; *inserted < entries->count; ++*inserted) {
      TENON_TRY(InsertEntry(linker, *entries, *inserted));
    }
    return TENON_OK;
  });
}

tenon_status Vacuum(const tenon_index* index, tenon_vacuum* vacuum) {
  return pages::Guarded(index->session, [&]() -> tenon_status {
    Nodes nodes(*index);
    TENON_TRY(nodes.ReadMeta());
    Linker linker(*index, nodes, OptionOf(*index, kEfConstruction));
    return RemoveDeadRows(nodes, linker, vacuum);
  });
}

tenon_status Check(const tenon_index* index, tenon_audit* audit) {
  return pages::Guarded(index->session, [&]() -> tenon_status {
    Nodes nodes(*index);
    TENON_TRY(nodes.ReadMeta());
    return CheckGraph(nodes, audit);
  });
}

tenon_status OpenScan(const tenon_index* index, void** scan) {
  return pages::Guarded(index->session, [&] {
    *scan = new Scan(*index);
    return TENON_OK;
  });
}

tenon_status StartScan(void* handle, const tenon_scan_request* request) {
  Scan& scan = *static_cast<Scan*>(handle);
  return pages::Guarded(scan.session(), [&] { return scan.Start(*request); });
}

tenon_status NextMatches(void* handle, tenon_matches* matches) {
  Scan& scan = *static_cast<Scan*>(handle);
  return pages::Guarded(scan.session(), [&] { return scan.Next(*matches); });
}

// A few rows cost the searches that find them, with each node on a page of its own. Many cost the
// widening searches, a reading of every page and a sort: more than sorting the table, which is
// exact too.
tenon_status Estimate(const tenon_index* index, tenon_index_estimate* estimate) {
  return pages::Guarded(index->session, [&] {
    const double rows = std::max(estimate->table_rows, 1.0);
    const std::optional<double> reads =
        NodesRead(static_cast<double>(FirstSearchWidth(index->session)), estimate->matches_wanted,
                  rows, index->options[kM]);
    if (estimate->distance != nullptr && reads) {
      estimate->pages_read = estimate->entries_visited = *reads + rows;
      estimate->startup_share = *reads / (*reads + rows);
    } else {
      const double passes = 2 + 2 * std::log2(rows);
      estimate->pages_read = passes * estimate->index_pages;
      estimate->entries_visited = passes * rows;
      estimate->startup_share = 1;
    }
    return TENON_OK;
  });
}

constexpr tenon_index_method kMethod = {
    .size = sizeof kMethod,
    .capabilities = TENON_INDEX_DISTANCE,
    .name = "hnsw",
    .format_version = 1,
    .option_count = std::size(kOptions),
    .options = kOptions,
    .build = Build,
    .insert = Insert,
    .vacuum = Vacuum,
    .open_scan = OpenScan,
    .start_scan = StartScan,
    .next_matches = NextMatches,
    .close_scan = [](void* scan) { delete static_cast<Scan*>(scan); },
    .estimate = Estimate,
    .check = Check,
};

// An operator class has one operator, and its `support` is that operator's Metric.
struct ClassRow {
  const char* name;
  tenon_class_operator distance;
  Metric metric;

  constexpr tenon_operator_class Descriptor() const {
    return {sizeof(tenon_operator_class), 0, name, "hnsw", "vector", &distance, 1, 0, &metric};
  }
};

constexpr tenon_class_operator Distance(const char* name) {
  return {.name = name,
          .right_type = "vector",
          .strategy = 1,
          .flags = TENON_OPERATOR_DISTANCE,
          .commutator = name};
}

constexpr ClassRow kEuclidean = {"vector_l2_ops", Distance("<->"), Metric::kEuclidean};
constexpr ClassRow kProduct = {"vector_ip_ops", Distance("<#>"), Metric::kInnerProduct};
constexpr ClassRow kCosine = {"vector_cosine_ops", Distance("<=>"), Metric::kCosine};
constexpr tenon_operator_class kClasses[] = {kEuclidean.Descriptor(), kProduct.Descriptor(),
                                             kCosine.Descriptor()};

}  // namespace

void RegisterHnsw(Registrar& registrar) {
  registrar.Check(host->runtime->add_setting(registrar.handle(), &kSearchWidth));
  registrar.Check(host->index->register_method(registrar.handle(), &kMethod));
  for (const tenon_operator_class& operator_class : kClasses) {
    registrar.Check(host->index->register_operator_class(registrar.handle(), &operator_class));
  }
}

}  // namespace tenon::vectors
