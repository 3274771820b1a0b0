// Columns in the layout of v1::PackedColumn.
#ifndef TENON_SERVICES_GRPC_PACKED_COLUMNS_H_
#define TENON_SERVICES_GRPC_PACKED_COLUMNS_H_

#include <cstddef>

#include "core/base/value.h"
#include "tenon/v1/control.pb.h"

namespace tenon::rpc {

// At most what AppendPacked adds to a message.
size_t PackedBytes(const Batch& batch);

// `packed` is empty, or has rows of the same columns.
void AppendPacked(const Batch& batch, v1::PackedRows& packed);

// Makes room in `packed`, so that it can grow to `factor` times its size without moving.
void ReservePacked(size_t factor, v1::PackedRows& packed);

}  // namespace tenon::rpc

#endif  // TENON_SERVICES_GRPC_PACKED_COLUMNS_H_
