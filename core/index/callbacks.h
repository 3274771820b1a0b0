// The handles through which a method calls back while it builds, inserts, vacuums or checks.
#ifndef TENON_CORE_INDEX_CALLBACKS_H_
#define TENON_CORE_INDEX_CALLBACKS_H_

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/runtime/sorter.h"
#include "tenon/abi/index.h"

namespace tenon {
class OpenIndex;
}  // namespace tenon

struct tenon_build {
  tenon::SessionContext& session;
  uint64_t memory_bytes;
  absl::FunctionRef<tenon::StatusOr<const tenon_index_entries*>()> next_entries;
};

struct tenon_unique_check {
  tenon::SessionContext& session;
  absl::FunctionRef<tenon::StatusOr<uint32_t>(uint32_t entry, tenon_row_id row)> judge;
};

struct tenon_vacuum {
  absl::FunctionRef<bool(tenon_row_id)> is_dead;
};

struct tenon_audit {
  tenon::SessionContext& session;
  absl::FunctionRef<tenon::Status(const tenon_index_entries&)> take;
};

struct tenon_sorter {
  tenon_sorter(tenon::OpenIndex& owner, tenon::SessionContext& session, size_t memory_bytes)
      : index(owner), records(session, memory_bytes) {}

  tenon::OpenIndex& index;
  tenon::Sorter records;
  bool reading = false;
};

#endif  // TENON_CORE_INDEX_CALLBACKS_H_
