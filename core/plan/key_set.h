// Sets of one type's values, as intervals of their key bytes. Estimates, proofs and pruning all
// reason with these.
#ifndef TENON_CORE_PLAN_KEY_SET_H_
#define TENON_CORE_PLAN_KEY_SET_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/function.h"

namespace tenon {

// From `lower` up to but without `upper`. No key starts with kAboveAllKeys, so that byte alone is
// the end of all values, and appended to a key it is the place just after that key.
struct KeyRange {
  bool is_point() const;

  std::string lower;
  std::string upper;
};

class KeySet {
 public:
  KeySet() = default;  // Empty.
  static KeySet Everything();
  static KeySet AllValues();  // Without NULL.
  static KeySet OnlyNull();

  // Adds the values v for which `v comparison key` holds. Call Normalize before anything else.
  void AddComparison(KeyComparison comparison, std::string_view key);
  void AddAll(KeySet other);
  void AddNull() { has_null_ = true; }
  void Normalize();

  void IntersectWith(const KeySet& other);
  // Of any number of sets, in O(n log n) of their ranges.
  static KeySet Intersection(std::vector<KeySet> sets);
  // The values, never NULL, that are not in the set.
  KeySet OtherValues() const;

  bool Contains(std::string_view key) const;
  bool Overlaps(const KeySet& other) const;
  bool IsSubsetOf(const KeySet& other) const;
  bool has_only_points() const;
  bool has_null() const { return has_null_; }
  bool empty() const { return !has_null_ && ranges_.empty(); }
  // Ascending and disjoint.
  const std::vector<KeyRange>& ranges() const { return ranges_; }

 private:
  std::vector<KeyRange> ranges_;
  bool has_null_ = false;
};

// The place just after all keys that start with `key`.
std::string AfterKey(std::string_view key);

}  // namespace tenon

#endif  // TENON_CORE_PLAN_KEY_SET_H_
