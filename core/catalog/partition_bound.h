// Which rows a partition takes.
//
// A row's key is the key bytes of its partition key's parts, one after another, each ascending
// with NULLs last: what a KeyEncoder gives. No part's bytes may start with 0xFF. Hash
// partitions go by the row's hash instead: see core/runtime/partition_key.h.
#ifndef TENON_CORE_CATALOG_PARTITION_BOUND_H_
#define TENON_CORE_CATALOG_PARTITION_BOUND_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/value.h"

namespace tenon {

enum class PartitionStrategy : uint8_t { kRange = 1, kList = 2, kHash = 3 };

struct RangeDatum {
  enum Kind : uint8_t { kValue = 0, kMinValue = 1, kMaxValue = 2 };
  Kind kind = kValue;
  Value value;
};

// One end of a range. `key` has the parts before the first MINVALUE or MAXVALUE, and for MAXVALUE
// then kAboveAllKeys, so that it compares with rows' keys as bytes.
struct RangeBound {
  std::vector<RangeDatum> datums;
  std::string key;
};

inline constexpr char kAboveAllKeys = '\xFF';

struct ListItem {
  Value value;  // May be NULL, which has a key like any value.
  std::string key;
};

struct PartitionBound {
  PartitionStrategy strategy = PartitionStrategy::kRange;
  bool is_default = false;
  RangeBound lower;  // Inclusive.
  RangeBound upper;  // Exclusive.
  std::vector<ListItem> items;
  uint32_t modulus = 0;
  uint32_t remainder = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PARTITION_BOUND_H_
