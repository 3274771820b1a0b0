#include "core/catalog/partition_map.h"

#include "absl/container/flat_hash_set.h"

namespace tenon {

Oid PartitionMap::Route(std::string_view key, bool has_null) const {
  if (strategy_ == PartitionStrategy::kList) {
    const Slot* slot = by_key_.Find(key);
    return slot != nullptr ? slot->partition : default_;
  }
  const auto* entry = has_null ? nullptr : by_key_.Floor(key);
  return entry != nullptr && key < entry->second.upper ? entry->second.partition : default_;
}

Oid PartitionMap::RouteHash(uint64_t hash) const {
  for (const auto& [modulus, count] : moduli_) {
    const std::pair<uint32_t, uint32_t> slot(modulus, hash % modulus);
    if (const Oid* partition = by_remainder_.Find(slot)) return *partition;
  }
  return kNoOid;
}

bool PartitionMap::Collect(const KeyInterval& interval, std::vector<Oid>& partitions) const {
  if (interval.upper && *interval.upper <= interval.lower) return false;
  const auto within = [&](std::string_view key) {
    return !interval.upper || key < *interval.upper;
  };
  if (strategy_ == PartitionStrategy::kList) {
    by_key_.Scan(interval.lower, [&](const std::string& key, const Slot& slot) {
      if (within(key)) partitions.push_back(slot.partition);
      return within(key);
    });
    // Only an interval that holds one listed key and nothing else has no gap.
    const bool is_point = interval.upper && interval.upper->size() == interval.lower.size() + 1 &&
                          interval.upper->starts_with(interval.lower);
    return !is_point || by_key_.Find(interval.lower) == nullptr;
  }
  const auto* first = by_key_.Floor(interval.lower);
  const bool starts_inside = first != nullptr && interval.lower < first->second.upper;
  std::string_view covered_to = interval.lower;
  bool has_gap = false;
  by_key_.Scan(starts_inside ? std::string_view(first->first) : interval.lower,
               [&](const std::string& lower, const Slot& slot) {
                 if (!within(lower)) return false;
                 has_gap = has_gap || covered_to < lower;
                 covered_to = slot.upper;
                 partitions.push_back(slot.partition);
                 return true;
               });
  return has_gap || within(covered_to);
}

std::vector<Oid> PartitionMap::All() const {
  std::vector<Oid> partitions;
  partitions.reserve(size_);
  absl::flat_hash_set<Oid> listed;
  by_key_.Scan(std::string_view(), [&](const std::string&, const Slot& slot) {
    if (strategy_ == PartitionStrategy::kRange || listed.insert(slot.partition).second) {
      partitions.push_back(slot.partition);
    }
    return true;
  });
  by_remainder_.Scan(std::pair<uint32_t, uint32_t>(), [&](const auto&, Oid partition) {
    partitions.push_back(partition);
    return true;
  });
  if (default_ != kNoOid) partitions.push_back(default_);
  return partitions;
}

Oid PartitionMap::FindOverlap(const PartitionBound& bound) const {
  if (bound.is_default) return default_;
  Oid found = kNoOid;
  switch (bound.strategy) {
    case PartitionStrategy::kRange: {
      const auto* before = by_key_.Floor(bound.lower.key);
      if (before != nullptr && bound.lower.key < before->second.upper) {
        return before->second.partition;
      }
      by_key_.Scan(bound.lower.key, [&](const std::string& lower, const Slot& slot) {
        if (lower < bound.upper.key) found = slot.partition;
        return false;
      });
      break;
    }
    case PartitionStrategy::kList:
      for (const ListItem& item : bound.items) {
        if (const Slot* slot = by_key_.Find(item.key)) return slot->partition;
      }
      break;
    case PartitionStrategy::kHash:
      for (const auto& entry : moduli_) {
        const uint32_t modulus = entry.first;
        const uint32_t common = std::min(modulus, bound.modulus);
        const std::pair<uint32_t, uint32_t> first(modulus, bound.remainder % common);
        by_remainder_.Scan(first, [&](const std::pair<uint32_t, uint32_t>& slot, Oid partition) {
          if (slot.first != modulus) return false;
          if (slot.second % common == first.second) found = partition;
          return found == kNoOid && modulus > bound.modulus;
        });
        if (found != kNoOid) break;
      }
      break;
  }
  return found;
}

bool PartitionMap::AllowsModulus(uint32_t modulus) const {
  return std::all_of(moduli_.begin(), moduli_.end(), [&](const auto& entry) {
    return std::max(entry.first, modulus) % std::min(entry.first, modulus) == 0;
  });
}

void PartitionMap::Add(Oid partition, const PartitionBound& bound) {
  ++size_;
  strategy_ = bound.strategy;
  if (bound.is_default) {
    default_ = partition;
  } else if (bound.strategy == PartitionStrategy::kRange) {
    by_key_.Set(bound.lower.key, {partition, bound.upper.key});
  } else if (bound.strategy == PartitionStrategy::kHash) {
    by_remainder_.Set({bound.modulus, bound.remainder}, partition);
    ++moduli_[bound.modulus];
  }
  for (const ListItem& item : bound.items) {
    by_key_.Set(item.key, {partition, {}});
    if (item.value.is_null()) null_ = partition;
  }
}

void PartitionMap::Remove(const PartitionBound& bound) {
  --size_;
  if (bound.is_default) {
    default_ = kNoOid;
  } else if (bound.strategy == PartitionStrategy::kRange) {
    by_key_.Erase(bound.lower.key);
  } else if (bound.strategy == PartitionStrategy::kHash) {
    by_remainder_.Erase({bound.modulus, bound.remainder});
    if (--moduli_[bound.modulus] == 0) moduli_.erase(bound.modulus);
  }
  for (const ListItem& item : bound.items) {
    by_key_.Erase(item.key);
    if (item.value.is_null()) null_ = kNoOid;
  }
}

}  // namespace tenon
