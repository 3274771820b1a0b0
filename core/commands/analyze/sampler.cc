#include "core/commands/analyze/sampler.h"

#include <algorithm>
#include <optional>
#include <random>

#include "core/heap/heap.h"
#include "core/heap/heap_reader.h"
#include "core/runtime/key_encoder.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"
#include "core/txn/transaction.h"

namespace tenon {

StatusOr<RowSample> SampleRows(SessionContext& session, OpenTable& table, size_t wanted) {
  const PageNumber pages = table.heap->page_count();
  const uint64_t sampled_pages = std::min<uint64_t>(pages, wanted);
  std::mt19937_64 random(pages);
  HeapReader reader({});
  reader.Bind(*table.heap, table.layout, {}, session.transaction().snapshot());
  RowSample sample;
  uint64_t seen = 0;
  // One page from each of so many equal stretches.
  for (uint64_t stretch = 0; stretch < sampled_pages; ++stretch) {
    RETURN_IF_ERROR(session.CheckInterrupt());
    const uint64_t first = stretch * pages / sampled_pages;
    const uint64_t end = (stretch + 1) * pages / sampled_pages;
    const auto page = static_cast<PageNumber>(first + random() % (end - first));
    reader.StartScan(page, page + 1);
    for (;;) {
      ASSIGN_OR_RETURN(const uint32_t count, reader.Next());
      if (count == 0) break;
      const auto* ids = static_cast<const RowId*>(reader.row_ids().values);
      for (uint32_t row = 0; row < count; ++row) {
        if (++seen <= wanted) {
          sample.rows.push_back(ids[row]);
        } else if (const uint64_t slot = random() % seen; slot < wanted) {
          sample.rows[slot] = ids[row];
        }
      }
    }
  }
  std::sort(sample.rows.begin(), sample.rows.end());
  if (seen > 0)
    sample.table_rows = static_cast<double>(seen) * pages / static_cast<double>(sampled_pages);
  return sample;
}

Status ReadColumn(SessionContext& session, OpenTable& table, int column,
                  std::span<const RowId> rows, ColumnSample& sample) {
  if (rows.empty()) return OkStatus();
  const KeyColumn key{table.table->columns[column].type};
  const auto capacity = static_cast<uint32_t>(std::min<size_t>(rows.size(), kBatchRows));
  std::optional<KeyEncoder> encoder;
  if (KeyTraitsOf(session, key.type.oid).has_key) {
    ASSIGN_OR_RETURN(encoder, KeyEncoder::Open(session, {&key, 1}, capacity));
  }
  const auto position = static_cast<uint16_t>(column);
  HeapReader reader({&key.type.width, 1}, capacity);
  reader.Bind(*table.heap, table.layout, {&position, 1}, session.transaction().snapshot());
  while (!rows.empty()) {
    RETURN_IF_ERROR(session.CheckInterrupt());
    ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                     reader.FetchVisibleVersions(rows, capacity));
    rows = rows.subspan(fetched.consumed);
    if (encoder) RETURN_IF_ERROR(encoder->Encode(reader.columns(), Rows::First(fetched.rows)));
    for (uint32_t row = 0; row < fetched.rows; ++row) {
      if (IsNull(reader.column(0), row)) {
        ++sample.nulls;
        continue;
      }
      ++sample.values;
      sample.value_bytes += static_cast<double>(RawAt(reader.column(0), row).size());
      if (encoder)
        sample.keys.emplace_back(encoder->key(row).substr(0, ColumnSample::kMaxKeyBytes));
    }
  }
  return OkStatus();
}

}  // namespace tenon
