#include "core/exec/query/key_table.h"

#include <algorithm>

namespace tenon {

void KeyTable::Clear() {
  keys_.Clear();
  index_.Reset(0);
}

Rows KeyTable::Insert(const KeyHasher& hasher, Rows rows, uint32_t* numbers) {
  Rows added = index_.Claim(hasher, rows, numbers, added_);
  keys_.Append(hasher.keys(), added);
  if (added.count == rows.count || index_.Verify(hasher, rows, numbers)) return added;
  // Some new keys have the hashes of others.
  for (const uint16_t row : rows) {
    if (numbers[row] == kAbsent) index_.Find(hasher, Rows::Only(row), numbers);
    if (numbers[row] != kAbsent) continue;
    numbers[row] = size();
    index_.Exchange(hasher, row, size());
    keys_.Append(hasher.keys(), Rows::Only(row));
    added_[added.count++] = row;
  }
  return added;
}

Rows KeyTable::InsertUnseen(const KeyHasher& hasher, Rows rows) {
  uint32_t numbers[kBatchRows];
  const Rows added = Insert(hasher, rows, numbers);
  if (!std::is_sorted(added.begin(), added.end())) std::sort(added_, added_ + added.count);
  return added;
}

}  // namespace tenon
