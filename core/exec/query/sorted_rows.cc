#include "core/exec/query/sorted_rows.h"

namespace tenon {

ExprList ExprsOf(std::span<const SortKey> keys) {
  ExprList exprs;
  for (const SortKey& key : keys) exprs.push_back(key.expr);
  return exprs;
}

StatusOr<KeyEncoder> OpenKeyEncoder(SessionContext& session, std::span<const SortKey> keys) {
  std::vector<KeyColumn> columns;
  for (const SortKey& key : keys)
    columns.push_back({key.expr->type, key.descending, key.nulls_first});
  return KeyEncoder::Open(session, columns);
}

StatusOr<KeyEncoder> OpenKeyEncoder(SessionContext& session, std::span<const ExprPtr> keys) {
  std::vector<KeyColumn> columns;
  for (const ExprPtr& key : keys) columns.push_back({key->type});
  return KeyEncoder::Open(session, columns);
}

Status AddToSorter(const KeyEncoder& encoder, const Batch& payload, Sorter& sorter,
                   std::string& scratch) {
  for (const uint32_t row : payload.rows) {
    if (!sorter.Wants(encoder.key(row))) continue;
    scratch.clear();
    SerializeRow(payload.columns, row, scratch);
    RETURN_IF_ERROR(sorter.Add(encoder.key(row), scratch));
  }
  return OkStatus();
}

void AppendSorted(const Sorter& sorter, RowChunk& chunk) {
  const std::string_view payload =
      sorter.spilled() ? chunk.memory().Copy(sorter.payload()) : sorter.payload();
  DeserializeRow(payload.data(), chunk, chunk.size());
  chunk.set_size(chunk.size() + 1);
}

}  // namespace tenon
