#include "core/exec/query/join_table.h"

namespace tenon {

void JoinTable::Clear() {
  keys_.Clear();
  rows_.Clear();
  for (std::vector<uint32_t>* links : {&first_, &last_, &next_}) {
    links->clear();
    if (links->capacity() > 2 * kBatchRows) links->shrink_to_fit();
  }
  has_duplicates_ = false;
}

void JoinTable::Add(KeyHasher& hasher, const Batch& batch) {
  // A row with a NULL key matches nothing, but a right join still gives it.
  uint32_t numbers[kBatchRows];
  for (const uint32_t row : batch.rows) numbers[row] = kNone;
  keys_.Insert(hasher, hasher.WithoutNulls(batch.rows), numbers);
  uint32_t stored = rows_.size();
  rows_.Append(batch.columns, batch.rows);
  next_.resize(rows_.size(), kNone);
  for (const uint32_t row : batch.rows) {
    if (numbers[row] == first_.size()) {
      first_.push_back(stored);
      last_.push_back(stored);
    } else if (numbers[row] != kNone) {
      has_duplicates_ = true;
      next_[std::exchange(last_[numbers[row]], stored)] = stored;
    }
    ++stored;
  }
}

void JoinTable::Find(const KeyHasher& hasher, Rows rows, uint32_t* first) const {
  keys_.Find(hasher, rows, first);
  if (first_.size() == next_.size()) return;  // Each row has a key of its own, of the same number.
  for (const uint32_t row : rows) {
    if (first[row] != kNone) first[row] = first_[first[row]];
  }
}

}  // namespace tenon
