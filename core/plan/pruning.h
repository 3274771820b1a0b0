// Which children of a table may hold rows with given keys.
#ifndef TENON_CORE_PLAN_PRUNING_H_
#define TENON_CORE_PLAN_PRUNING_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/catalog/partition_map.h"
#include "core/plan/key_set.h"

namespace tenon {

// The hash of the value that has `key` in a part of a hash key, if that can be told.
using HashOfKey = absl::FunctionRef<std::optional<uint64_t>(size_t part, std::string_view key)>;

// Appends, each once, the partitions that may take a row whose key's parts are in `parts`. The cost
// depends on the number that it finds, and only logarithmically on the number that there are.
void PrunePartitions(const PartitionMap& map, PartitionStrategy strategy,
                     std::span<const KeySet> parts, HashOfKey hash_of,
                     std::vector<Oid>& partitions);

// The values that the CHECK constraints of inheritance children allow in one column.
class CheckIndex {
 public:
  // `allowed` has an entry for each child.
  explicit CheckIndex(std::vector<KeySet> allowed);

  // Appends, in ascending order, the children that allow one of `wanted`. If their ranges hardly
  // overlap, the cost is as for PrunePartitions.
  void Find(const KeySet& wanted, std::vector<uint32_t>& children) const;
  bool Allows(uint32_t child, const KeySet& wanted) const {
    return wanted.Overlaps(allowed_[child]);
  }

 private:
  // From a child's least value to its greatest.
  struct Span {
    KeyRange range;
    uint32_t child = 0;
    std::string reach;  // The greatest upper end of this span and of those before it.
  };

  std::vector<KeySet> allowed_;
  std::vector<Span> spans_;          // By lower end.
  std::vector<uint32_t> unbounded_;  // These have no span, as it would cover all the others.
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PRUNING_H_
