#include "core/plan/key_set.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/catalog/partition_bound.h"

namespace tenon {

std::string AfterKey(std::string_view key) {
  std::string after(key);
  after += kAboveAllKeys;
  return after;
}

bool KeyRange::is_point() const {
  return !lower.empty() && upper.size() == lower.size() + 1 && upper.back() == kAboveAllKeys &&
         upper.starts_with(lower);
}

KeySet KeySet::AllValues() {
  KeySet set;
  set.ranges_.push_back({"", AfterKey("")});
  return set;
}

KeySet KeySet::Everything() {
  KeySet set = AllValues();
  set.AddNull();
  return set;
}

KeySet KeySet::OnlyNull() {
  KeySet set;
  set.AddNull();
  return set;
}

void KeySet::AddComparison(KeyComparison comparison, std::string_view key) {
  switch (comparison) {
    case KeyComparison::kEqual:
      ranges_.push_back({std::string(key), AfterKey(key)});
      break;
    case KeyComparison::kLess:
      ranges_.push_back({"", std::string(key)});
      break;
    case KeyComparison::kLessOrEqual:
      ranges_.push_back({"", AfterKey(key)});
      break;
    case KeyComparison::kGreater:
      ranges_.push_back({AfterKey(key), AfterKey("")});
      break;
    case KeyComparison::kGreaterOrEqual:
      ranges_.push_back({std::string(key), AfterKey("")});
      break;
    case KeyComparison::kNotEqual:
    case KeyComparison::kNone:
      AddComparison(KeyComparison::kLess, key);
      AddComparison(KeyComparison::kGreater, key);
      break;
  }
}

void KeySet::AddAll(KeySet other) {
  has_null_ |= other.has_null_;
  std::move(other.ranges_.begin(), other.ranges_.end(), std::back_inserter(ranges_));
}

void KeySet::Normalize() {
  if (ranges_.size() < 2) return;
  std::sort(ranges_.begin(), ranges_.end(),
            [](const KeyRange& a, const KeyRange& b) { return a.lower < b.lower; });
  size_t last = 0;
  for (size_t i = 1; i < ranges_.size(); ++i) {
    if (ranges_[i].lower > ranges_[last].upper) {
      if (++last != i) ranges_[last] = std::move(ranges_[i]);
    } else if (ranges_[i].upper > ranges_[last].upper) {
      ranges_[last].upper = std::move(ranges_[i].upper);
    }
  }
  ranges_.resize(last + 1);
}

void KeySet::IntersectWith(const KeySet& other) {
  has_null_ &= other.has_null_;
  std::vector<KeyRange> common;
  auto mine = ranges_.begin();
  auto theirs = other.ranges_.begin();
  while (mine != ranges_.end() && theirs != other.ranges_.end()) {
    const std::string& lower = std::max(mine->lower, theirs->lower);
    const std::string& upper = std::min(mine->upper, theirs->upper);
    if (lower < upper) common.push_back({lower, upper});
    if (mine->upper < theirs->upper) {
      ++mine;
    } else {
      ++theirs;
    }
  }
  ranges_ = std::move(common);
}

KeySet KeySet::Intersection(std::vector<KeySet> sets) {
  if (sets.empty()) return Everything();
  for (size_t gap = 1; gap < sets.size(); gap *= 2) {
    for (size_t i = 0; i + gap < sets.size(); i += 2 * gap) sets[i].IntersectWith(sets[i + gap]);
  }
  return std::move(sets[0]);
}

KeySet KeySet::OtherValues() const {
  KeySet others;
  std::string from;
  for (const KeyRange& range : ranges_) {
    if (from < range.lower) others.ranges_.push_back({from, range.lower});
    from = range.upper;
  }
  if (from < AfterKey("")) others.ranges_.push_back({from, AfterKey("")});
  return others;
}

bool KeySet::Contains(std::string_view key) const {
  const auto range = std::partition_point(ranges_.begin(), ranges_.end(),
                                          [&](const KeyRange& r) { return r.upper <= key; });
  return range != ranges_.end() && range->lower <= key;
}

bool KeySet::Overlaps(const KeySet& other) const {
  if (has_null_ && other.has_null_) return true;
  return std::any_of(ranges_.begin(), ranges_.end(), [&](const KeyRange& mine) {
    const auto theirs =
        std::partition_point(other.ranges_.begin(), other.ranges_.end(),
                             [&](const KeyRange& r) { return r.upper <= mine.lower; });
    return theirs != other.ranges_.end() && theirs->lower < mine.upper;
  });
}

bool KeySet::IsSubsetOf(const KeySet& other) const {
  return (!has_null_ || other.has_null_) && !Overlaps(other.OtherValues());
}

bool KeySet::has_only_points() const {
  return std::all_of(ranges_.begin(), ranges_.end(),
                     [](const KeyRange& range) { return range.is_point(); });
}

}  // namespace tenon
