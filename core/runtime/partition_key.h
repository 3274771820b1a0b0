// From the values of a partition key to what a PartitionMap looks up.
#ifndef TENON_CORE_RUNTIME_PARTITION_KEY_H_
#define TENON_CORE_RUNTIME_PARTITION_KEY_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "core/catalog/partition_map.h"
#include "core/catalog/relation.h"
#include "core/runtime/key_encoder.h"

namespace tenon {

// The hashes that hash partitioning takes of one type's values: from the type's `hash` kernel, or
// else of its key bytes. Stored rows depend on them: they never change.
class PartHasher {
 public:
  static StatusOr<PartHasher> Open(SessionContext& session, TypeRef type,
                                   uint32_t capacity = kBatchRows);

  Status Run(const Vector& values, Rows rows);
  // Of a row of the last Run. A NULL has none.
  std::optional<uint64_t> hash(uint32_t row) const;

 private:
  PartHasher(VectorCall call, bool of_key_bytes)
      : call_(std::move(call)), of_key_bytes_(of_key_bytes) {}

  VectorCall call_;
  bool of_key_bytes_;
};

// A row's hash starts at 0, and takes in that of each part which is not NULL.
constexpr uint64_t WithPartHash(uint64_t row_hash, uint64_t part) {
  return row_hash ^ (part + 0x49A0F4DD15E5A8E3 + (row_hash << 54) + (row_hash >> 7));
}

// Finds the partitions of rows, given a column for each part of the key.
class PartitionRouter {
 public:
  static StatusOr<PartitionRouter> Open(SessionContext& session, const PartitionKey& key);

  // The vectors must last until the rows have been routed.
  Status Compute(Columns parts, Rows rows);
  // For a row of the last Compute. kNoOid if no partition takes it.
  Oid Route(const PartitionMap& map, uint32_t row) const;
  // The same, of a hash key.
  uint64_t RowHash(uint32_t row) const;

 private:
  Columns parts_;
  std::optional<KeyEncoder> encoder_;  // Of a range or list key.
  std::vector<PartHasher> hashers_;    // Of a hash key.
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_PARTITION_KEY_H_
