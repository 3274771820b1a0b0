#ifndef TENON_CORE_CATALOG_PARTITION_MAP_H_
#define TENON_CORE_CATALOG_PARTITION_MAP_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/object.h"
#include "core/catalog/partition_bound.h"
#include "core/catalog/persistent_map.h"

namespace tenon {

// The keys from `lower` (inclusive) to `upper` (exclusive, or no limit). To leave out of the lower
// end, or take into the upper end, all keys that start with some parts, append kAboveAllKeys.
struct KeyInterval {
  std::string_view lower;
  std::optional<std::string_view> upper;
};

// The direct partitions of one table, by key (see partition_bound.h). A copy shares all its nodes,
// and a change or a look-up costs O(log n). Reads allocate nothing and are thread-safe.
class PartitionMap {
 public:
  // The range or list partition that takes a row, which may be the default one, or kNoOid.
  // `has_null` says that some part of the key is NULL: no range takes such a row.
  Oid Route(std::string_view key, bool has_null) const;
  // The hash partition that takes a row, or kNoOid.
  Oid RouteHash(uint64_t hash) const;

  // Appends, in key order, the range or list partitions that take some key of `interval`; a list
  // partition may come several times. The default partition is never appended. Returns true if,
  // as far as bytes tell, some keys of the interval are taken by none of them.
  bool Collect(const KeyInterval& interval, std::vector<Oid>& partitions) const;

  // Every partition once: in key order (hash: by modulus, then remainder), the default last.
  std::vector<Oid> All() const;

  Oid default_partition() const { return default_; }
  Oid null_partition() const { return null_; }  // The list partition that names NULL.
  size_t size() const { return size_; }

  // A partition that shares a key with `bound`, or kNoOid.
  Oid FindOverlap(const PartitionBound& bound) const;
  // Whether `modulus` divides, or is a multiple of, every modulus in use.
  bool AllowsModulus(uint32_t modulus) const;

  // `bound` must overlap no other.
  void Add(Oid partition, const PartitionBound& bound);
  void Remove(const PartitionBound& bound);

 private:
  struct Slot {
    Oid partition = kNoOid;
    std::string upper;  // Of a range.
  };

  PartitionStrategy strategy_ = PartitionStrategy::kRange;
  PersistentMap<std::string, Slot> by_key_;                         // By lower bound or list item.
  PersistentMap<std::pair<uint32_t, uint32_t>, Oid> by_remainder_;  // By modulus and remainder.
  std::map<uint32_t, uint32_t> moduli_;  // How many partitions have each; 32 entries at most.
  Oid default_ = kNoOid;
  Oid null_ = kNoOid;
  size_t size_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_PARTITION_MAP_H_
