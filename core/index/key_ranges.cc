#include "core/index/key_ranges.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr char kMarkers[] = {KeyEncoder::kNullFirst, KeyEncoder::kNotNull, KeyEncoder::kNullLast};

std::string_view Marker(char marker) { return {kMarkers + marker, 1}; }

bool IsNullValue(std::string_view value) { return value.front() != KeyEncoder::kNotNull; }

// Makes `prefix` the least string above all that start with it; empty if there is none.
void MakeSuccessor(std::string& prefix) {
  while (!prefix.empty() && prefix.back() == '\xff') prefix.pop_back();
  if (!prefix.empty()) prefix.back() = static_cast<char>(static_cast<uint8_t>(prefix.back()) + 1);
}

bool IsUpperBound(uint16_t strategy) { return strategy < TENON_STRATEGY_EQUAL; }
bool IsStrict(uint16_t strategy) {
  return strategy == TENON_STRATEGY_LESS || strategy == TENON_STRATEGY_GREATER;
}
uint16_t OrEqual(uint16_t strategy) {
  return IsUpperBound(strategy) ? TENON_STRATEGY_LESS_EQUAL : TENON_STRATEGY_GREATER_EQUAL;
}

}  // namespace

KeyRanges::KeyRanges(std::span<const KeyColumn> columns, size_t max_combinations)
    : columns_(columns), max_combinations_(max_combinations), constraints_(columns.size()) {}

void KeyRanges::Clear() {
  for (Constraint& constraint : std::span(constraints_).first(constrained_columns_)) {
    constraint.bounds = constraint.row_bounds = {};
    constraint.has_list = false;
    constraint.list.clear();
  }
  constrained_columns_ = 0;
  row_comparisons_.clear();
  row_values_.clear();
  pending_.clear();
  values_.Reset();
  impossible_ = false;
}

uint16_t KeyRanges::InByteOrder(size_t column, uint16_t strategy) const {
  return columns_[column].descending ? TENON_STRATEGY_LESS + TENON_STRATEGY_GREATER - strategy
                                     : strategy;
}

void KeyRanges::Narrow(Bounds& bounds, uint16_t strategy, std::string_view value) {
  if (strategy == TENON_STRATEGY_LESS_EQUAL || strategy == TENON_STRATEGY_GREATER) {
    MakeSuccessor(scratch_.assign(value));
    value = scratch_;
  }
  if (!IsUpperBound(strategy)) {
    if (value > bounds.low) bounds.low = values_.Copy(value);
  } else if (bounds.high.empty() || value < bounds.high) {
    bounds.high = values_.Copy(value);
  }
}

void KeyRanges::AddPoint(size_t column, std::string_view value) {
  Constraint& constraint = constraints_[column];
  constrained_columns_ = std::max(constrained_columns_, column + 1);
  if (std::exchange(constraint.has_list, true)) {
    std::erase_if(constraint.list, [&](std::string_view other) { return other != value; });
  } else {
    constraint.list.push_back(values_.Copy(value));
  }
}

void KeyRanges::AddComparison(size_t column, uint16_t strategy, std::string_view value) {
  if (IsNullValue(value)) {
    impossible_ = true;
  } else if (strategy == TENON_STRATEGY_EQUAL) {
    AddPoint(column, value);
  } else {
    Narrow(constraints_[column].bounds, InByteOrder(column, strategy), value);
    AddIsNotNull(column);
  }
}

void KeyRanges::AddIsNull(size_t column) {
  AddPoint(column,
           Marker(columns_[column].nulls_first ? KeyEncoder::kNullFirst : KeyEncoder::kNullLast));
}

void KeyRanges::AddIsNotNull(size_t column) {
  constrained_columns_ = std::max(constrained_columns_, column + 1);
  Bounds& bounds = constraints_[column].bounds;
  bounds.low = std::max(bounds.low, Marker(KeyEncoder::kNotNull));
  if (bounds.high.empty()) bounds.high = Marker(KeyEncoder::kNullLast);
}

void KeyRanges::AddToList(std::string_view value) { pending_.push_back(values_.Copy(value)); }

void KeyRanges::EndList(size_t column) {
  std::erase_if(pending_, IsNullValue);
  std::sort(pending_.begin(), pending_.end());
  pending_.erase(std::unique(pending_.begin(), pending_.end()), pending_.end());
  Constraint& constraint = constraints_[column];
  constrained_columns_ = std::max(constrained_columns_, column + 1);
  if (std::exchange(constraint.has_list, true)) {
    std::erase_if(constraint.list, [&](std::string_view value) {
      return !std::binary_search(pending_.begin(), pending_.end(), value);
    });
  } else {
    constraint.list.assign(pending_.begin(), pending_.end());
  }
  pending_.clear();
}

void KeyRanges::EndRowComparison(size_t first_column, uint16_t strategy) {
  // At a NULL the comparison is never true, so only the columns before it can make it so.
  const auto null = std::find_if(pending_.begin(), pending_.end(), IsNullValue);
  if (null != pending_.end()) {
    strategy = IsUpperBound(strategy) ? TENON_STRATEGY_LESS : TENON_STRATEGY_GREATER;
    pending_.erase(null, pending_.end());
  }
  if (pending_.empty()) {
    impossible_ = true;
    return;
  }
  AddComparison(first_column, OrEqual(strategy), pending_.front());
  strategy = InByteOrder(first_column, strategy);
  std::string& joined = cursor_.low;  // Free until First.
  joined.clear();
  for (const std::string_view value : pending_) joined.append(value);
  Narrow(constraints_[first_column].row_bounds, strategy, joined);
  row_comparisons_.push_back({first_column, row_values_.size(), pending_.size(), strategy});
  row_values_.insert(row_values_.end(), pending_.begin(), pending_.end());
  pending_.clear();
}

// Makes a column's list and bounds agree. False if it admits nothing.
bool KeyRanges::Simplify(Constraint& constraint) {
  const Bounds& bounds = constraint.bounds;
  if (bounds.high.empty()) return !constraint.has_list || !constraint.list.empty();
  if (!constraint.has_list) return bounds.low < bounds.high;
  std::erase_if(constraint.list, [&](std::string_view value) { return !bounds.Contains(value); });
  return !constraint.list.empty();
}

bool KeyRanges::First(bool backward) {
  if (impossible_) return false;
  backward_ = backward;
  for (Constraint& constraint : std::span(constraints_).first(constrained_columns_)) {
    if (!Simplify(constraint)) return false;
  }
  cursor_.choices.clear();
  size_t listed = 0;
  for (size_t combinations = 1; listed < constrained_columns_; ++listed) {
    const size_t size = constraints_[listed].list.size();
    const bool multiplies = combinations > 1 && size > 1;
    if (size == 0 || (multiplies && combinations * size > max_combinations_)) break;
    combinations *= size;
    cursor_.choices.push_back(backward ? size - 1 : 0);
  }
  const bool exact = listed == constrained_columns_ ||
                     (listed + 1 == constrained_columns_ && !constraints_[listed].has_list);
  tested_columns_ = exact ? 0 : constrained_columns_;
  for (const RowComparison& comparison : row_comparisons_) {
    tested_columns_ = std::max(
        {tested_columns_, constrained_columns_, comparison.first_column + comparison.size});
  }
  MakeRange();
  return true;
}

bool KeyRanges::Next() {
  for (size_t column = cursor_.choices.size(); column-- > 0;) {
    uint32_t& choice = cursor_.choices[column];
    const uint32_t last = constraints_[column].list.size() - 1;
    if (choice != (backward_ ? 0 : last)) {
      choice = backward_ ? choice - 1 : choice + 1;
      MakeRange();
      return true;
    }
    choice = backward_ ? last : 0;
  }
  return false;
}

void KeyRanges::MakeRange() {
  std::string& low = cursor_.low;
  std::string& high = cursor_.high;
  const size_t listed = cursor_.choices.size();
  low.clear();
  for (size_t column = 0; column < listed; ++column) {
    low.append(constraints_[column].list[cursor_.choices[column]]);
  }
  high = low;
  if (listed == constrained_columns_) return MakeSuccessor(high);

  const Constraint& next = constraints_[listed];
  if (next.has_list) {
    low.append(next.list.front());
    return MakeSuccessor(high.append(next.list.back()));
  }
  low.append(std::max(next.bounds.low, next.row_bounds.low));
  if (next.bounds.high.empty()) return MakeSuccessor(high);
  high.append(next.row_bounds.high.empty() ? next.bounds.high
                                           : std::min(next.bounds.high, next.row_bounds.high));
}

bool KeyRanges::Constraint::Admits(std::string_view value) const {
  return has_list ? std::binary_search(list.begin(), list.end(), value) : bounds.Contains(value);
}

bool KeyRanges::Admits(const RowComparison& comparison, std::span<const StoredColumn> key) const {
  for (size_t i = 0; i < comparison.size; ++i) {
    const std::string_view value = key[comparison.first_column + i].key;
    if (IsNullValue(value)) return false;
    const int order = value.compare(row_values_[comparison.first_value + i]);
    if (order != 0) return (order < 0) == IsUpperBound(comparison.strategy);
  }
  return !IsStrict(comparison.strategy);
}

bool KeyRanges::Admits(std::span<const StoredColumn> key) const {
  for (size_t column = cursor_.choices.size(); column < constrained_columns_; ++column) {
    if (!constraints_[column].Admits(key[column].key)) return false;
  }
  return std::all_of(row_comparisons_.begin(), row_comparisons_.end(),
                     [&](const RowComparison& comparison) { return Admits(comparison, key); });
}

KeyRanges::Skip KeyRanges::SkipFrom(std::span<const StoredColumn> key) {
  size_t column = cursor_.choices.size();
  while (column < constrained_columns_ && constraints_[column].Admits(key[column].key)) ++column;
  if (column >= constrained_columns_) return Skip::kNone;

  // The columns before the one that fails, then its next value; or else the next such prefix.
  const Constraint& constraint = constraints_[column];
  const std::string_view value = key[column].key;
  const auto above = std::upper_bound(constraint.list.begin(), constraint.list.end(), value);
  std::string& target = backward_ ? cursor_.high : cursor_.low;
  target.assign(key.front().key.data(), value.data());
  if (backward_) {
    if (above != constraint.list.begin()) {
      MakeSuccessor(target.append(*(above - 1)));
    } else if (!constraint.has_list && value >= constraint.bounds.low) {
      target.append(constraint.bounds.high);
    }
  } else if (above != constraint.list.end()) {
    target.append(*above);
  } else if (!constraint.has_list && value < constraint.bounds.low) {
    target.append(constraint.bounds.low);
  } else {
    MakeSuccessor(target);
  }
  const bool ended = target.empty() || (!cursor_.high.empty() && cursor_.low >= cursor_.high);
  return ended ? Skip::kRangeEnded : Skip::kNarrowed;
}

}  // namespace tenon
