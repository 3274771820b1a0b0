#ifndef TENON_CORE_INDEX_KEY_RANGES_H_
#define TENON_CORE_INDEX_KEY_RANGES_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/index/key_codec.h"

namespace tenon {

// Turns conditions on an index's columns into the ranges of key bytes to read.
//
// Leading columns that have a list of values give one range for each combination, narrowed by the
// bounds of the next column. Conditions beyond that are tested on the keys found; a key that fails
// tells where the next match can be at the earliest, which makes a skip scan.
//
// A value is one column as KeyEncoder writes it, with its marker and in the column's direction.
class KeyRanges {
 public:
  // Lists that would make more than `max_combinations` ranges are tested on the keys instead.
  KeyRanges(std::span<const KeyColumn> columns, size_t max_combinations);

  // Forgets all conditions. Adding as many again allocates nothing.
  void Clear();

  // `strategy` is a TENON_STRATEGY_. A NULL value matches nothing.
  void AddComparison(size_t column, uint16_t strategy, std::string_view value);
  // Values are collected with AddToList, in any order, and then given to a column.
  void AddToList(std::string_view value);
  void EndList(size_t column);
  void AddIsNull(size_t column);
  void AddIsNotNull(size_t column);
  // Like a list. The columns from `first_column` on all have one direction.
  void EndRowComparison(size_t first_column, uint16_t strategy);
  // Some whole leading columns, NULLs too, that keys must start with. It must be the only
  // condition.
  void AddKeyPrefix(std::string_view prefix) { AddPoint(0, prefix); }

  // Moves to the first range, or to the next in the same direction. False if there is none.
  bool First(bool backward);
  bool Next();
  std::string_view low() const { return cursor_.low; }
  std::string_view high() const { return cursor_.high; }  // Excluded. Empty for no limit.

  // The number of leading columns that Admits looks at; 0 if all keys in the ranges match.
  size_t tested_columns() const { return tested_columns_; }
  bool Admits(std::span<const StoredColumn> key) const;

  enum class Skip : uint8_t { kNone, kNarrowed, kRangeEnded };
  // Given the last key read, moves the range's near end past what cannot match.
  Skip SkipFrom(std::span<const StoredColumn> key);

  // Where a scan is among the ranges.
  struct Cursor {
    std::vector<uint32_t> choices;  // For each listed column, the number of its value.
    std::string low;
    std::string high;
  };
  const Cursor& cursor() const { return cursor_; }
  void set_cursor(const Cursor& cursor) { cursor_ = cursor; }

 private:
  struct Bounds {
    bool Contains(std::string_view value) const {
      return value >= low && (high.empty() || value < high);
    }

    std::string_view low;
    std::string_view high;  // Excluded. Empty for no limit.
  };
  struct Constraint {
    bool Admits(std::string_view value) const;

    Bounds bounds;
    Bounds row_bounds;  // On the key from this column on.
    bool has_list = false;
    std::vector<std::string_view> list;  // Ascending, each once.
  };
  struct RowComparison {
    size_t first_column;
    size_t first_value;  // In row_values_.
    size_t size;
    uint16_t strategy;  // In the order of the bytes.
  };

  void AddPoint(size_t column, std::string_view value);
  void Narrow(Bounds& bounds, uint16_t strategy, std::string_view value);
  uint16_t InByteOrder(size_t column, uint16_t strategy) const;
  bool Admits(const RowComparison& comparison, std::span<const StoredColumn> key) const;
  bool Simplify(Constraint& constraint);
  void MakeRange();

  std::span<const KeyColumn> columns_;
  size_t max_combinations_;
  std::vector<Constraint> constraints_;
  size_t constrained_columns_ = 0;
  std::vector<RowComparison> row_comparisons_;
  std::vector<std::string_view> row_values_;
  std::vector<std::string_view> pending_;
  Arena values_;
  std::string scratch_;
  bool impossible_ = false;
  bool backward_ = false;
  size_t tested_columns_ = 0;
  Cursor cursor_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_KEY_RANGES_H_
