#ifndef TENON_CORE_EXEC_QUERY_SORTED_ROWS_H_
#define TENON_CORE_EXEC_QUERY_SORTED_ROWS_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/runtime/key_encoder.h"
#include "core/runtime/row_buffer.h"
#include "core/runtime/sorter.h"
#include "core/sql/tree/relation.h"

namespace tenon {

ExprList ExprsOf(std::span<const SortKey> keys);

StatusOr<KeyEncoder> OpenKeyEncoder(SessionContext& session, std::span<const SortKey> keys);
// Ascending, NULLs last.
StatusOr<KeyEncoder> OpenKeyEncoder(SessionContext& session, std::span<const ExprPtr> keys);

// Adds rows to a sorter: the keys that `encoder` has made for them, with `payload`'s columns.
Status AddToSorter(const KeyEncoder& encoder, const Batch& payload, Sorter& sorter,
                   std::string& scratch);

// Appends the sorter's current payload to `chunk`, which must have room.
void AppendSorted(const Sorter& sorter, RowChunk& chunk);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SORTED_ROWS_H_
