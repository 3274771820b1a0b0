#include "core/plan/pruning.h"

#include <algorithm>
#include <utility>

#include "core/runtime/partition_key.h"

namespace tenon {
namespace {

// Past this many combinations of the leading parts' values, later parts are not looked at.
constexpr size_t kMaxPrefixes = 1024;

const std::string kLeastValue(1, KeyEncoder::kNotNull);
const std::string kNullKey(1, KeyEncoder::kNullLast);

// Extends each prefix by each value of `part`, if that is a short list.
bool ExtendPrefixes(const KeySet& part, std::vector<std::string>& prefixes) {
  if (!part.has_only_points()) return false;
  if (prefixes.size() > 1 && prefixes.size() * part.ranges().size() > kMaxPrefixes) return false;
  std::vector<std::string> longer;
  for (const std::string& prefix : prefixes) {
    for (const KeyRange& point : part.ranges()) longer.push_back(prefix + point.lower);
  }
  prefixes = std::move(longer);
  return true;
}

void AddIfSet(Oid partition, std::vector<Oid>& partitions) {
  if (partition != kNoOid) partitions.push_back(partition);
}

// Extends each row hash by each value of `part`, if that is a short list.
bool ExtendHashes(const KeySet& part, size_t position, HashOfKey hash_of,
                  std::vector<uint64_t>& hashes) {
  if (!part.has_only_points()) return false;
  if (hashes.size() > 1 && hashes.size() * part.ranges().size() > kMaxPrefixes) return false;
  std::vector<uint64_t> longer;
  for (const KeyRange& point : part.ranges()) {
    const std::optional<uint64_t> part_hash = hash_of(position, point.lower);
    if (!part_hash) return false;
    for (const uint64_t hash : hashes) longer.push_back(WithPartHash(hash, *part_hash));
  }
  if (part.has_null()) longer.insert(longer.end(), hashes.begin(), hashes.end());
  hashes = std::move(longer);
  return true;
}

void PruneByHash(const PartitionMap& map, std::span<const KeySet> parts, HashOfKey hash_of,
                 std::vector<Oid>& found) {
  std::vector<uint64_t> hashes = {0};
  for (size_t i = 0; i < parts.size(); ++i) {
    if (ExtendHashes(parts[i], i, hash_of, hashes)) continue;
    const std::vector<Oid> all = map.All();
    found.insert(found.end(), all.begin(), all.end());
    return;
  }
  for (const uint64_t hash : hashes) AddIfSet(map.RouteHash(hash), found);
}

void PruneInOrder(const PartitionMap& map, PartitionStrategy strategy,
                  std::span<const KeySet> parts, std::vector<Oid>& found) {
  std::vector<std::string> prefixes = {""};
  size_t next = 0;
  while (next < parts.size() && ExtendPrefixes(parts[next], prefixes)) ++next;
  bool in_gaps = false;
  for (const std::string& prefix : prefixes) {
    if (next == parts.size()) {
      AddIfSet(map.Route(prefix, false), found);
      continue;
    }
    for (const KeyRange& range : parts[next].ranges()) {
      const std::string lower = prefix + std::max(range.lower, kLeastValue);
      const std::string upper = prefix + std::min(range.upper, kNullKey);
      in_gaps |= map.Collect({lower, upper}, found);
    }
  }
  if (in_gaps) AddIfSet(map.default_partition(), found);
  if (std::any_of(parts.begin(), parts.end(), [](const KeySet& part) { return part.has_null(); })) {
    const bool is_listed = strategy == PartitionStrategy::kList && map.null_partition() != kNoOid;
    AddIfSet(is_listed ? map.null_partition() : map.default_partition(), found);
  }
}

// Keeps the first of each, from `start` on.
void DropRepeats(std::vector<Oid>& partitions, size_t start) {
  if (partitions.size() - start < 2) return;
  const auto begin = partitions.begin() + static_cast<ptrdiff_t>(start);
  std::vector<Oid> sorted(begin, partitions.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<bool> seen(sorted.size());
  const auto is_repeat = [&](Oid oid) {
    const auto place = std::lower_bound(sorted.begin(), sorted.end(), oid) - sorted.begin();
    const bool repeat = seen[place];
    seen[place] = true;
    return repeat;
  };
  partitions.erase(std::remove_if(begin, partitions.end(), is_repeat), partitions.end());
}

}  // namespace

void PrunePartitions(const PartitionMap& map, PartitionStrategy strategy,
                     std::span<const KeySet> parts, HashOfKey hash_of,
                     std::vector<Oid>& partitions) {
  if (std::any_of(parts.begin(), parts.end(), [](const KeySet& part) { return part.empty(); }))
    return;
  const size_t start = partitions.size();
  if (strategy == PartitionStrategy::kHash) {
    PruneByHash(map, parts, hash_of, partitions);
  } else {
    PruneInOrder(map, strategy, parts, partitions);
  }
  DropRepeats(partitions, start);
}

CheckIndex::CheckIndex(std::vector<KeySet> allowed) : allowed_(std::move(allowed)) {
  for (uint32_t child = 0; child < allowed_.size(); ++child) {
    const std::vector<KeyRange>& ranges = allowed_[child].ranges();
    if (ranges.empty()) continue;
    if (ranges.back().upper == AfterKey("")) {
      unbounded_.push_back(child);
    } else {
      spans_.push_back({{ranges.front().lower, ranges.back().upper}, child});
    }
  }
  std::sort(spans_.begin(), spans_.end(),
            [](const Span& a, const Span& b) { return a.range.lower < b.range.lower; });
  std::string reach;
  for (Span& span : spans_) span.reach = reach = std::max(reach, span.range.upper);
}

void CheckIndex::Find(const KeySet& wanted, std::vector<uint32_t>& children) const {
  if (wanted.has_null()) {
    for (uint32_t child = 0; child < allowed_.size(); ++child) {
      if (Allows(child, wanted)) children.push_back(child);
    }
    return;
  }
  const auto start = static_cast<ptrdiff_t>(children.size());
  for (const uint32_t child : unbounded_) {
    if (Allows(child, wanted)) children.push_back(child);
  }
  auto span = spans_.begin();
  for (const KeyRange& range : wanted.ranges()) {
    span = std::partition_point(span, spans_.end(),
                                [&](const Span& s) { return s.reach <= range.lower; });
    for (; span != spans_.end() && span->range.lower < range.upper; ++span) {
      if (Allows(span->child, wanted)) children.push_back(span->child);
    }
  }
  std::sort(children.begin() + start, children.end());
}

}  // namespace tenon
