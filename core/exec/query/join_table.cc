#include "core/exec/query/join_table.h"

#include <algorithm>
#include <utility>

namespace tenon {
namespace {

// A bitmap may have a word for each row, and more where many look-ups repay the work of clearing.
constexpr double kProbesPerSpareWord = 16;
constexpr double kMostSpareWords = 1 << 16;
constexpr size_t kBitmapWordBytes = sizeof(uint64_t) + sizeof(uint32_t);
constexpr size_t kHashedBitsBytesPerRow = 4;

}  // namespace

JoinTable::JoinTable(const std::vector<uint8_t>& widths, size_t key_count, double probes)
    : spare_bitmap_words_(
          static_cast<size_t>(1 + std::min(kMostSpareWords, probes / kProbesPerSpareWord))),
      rows_(widths),
      keys_(key_count),
      index_(rows_) {}

void JoinTable::Clear() {
  rows_.Clear();
  for (Key& key : keys_) {
    key.range = {};
    key.bits.Clear();
  }
  index_.Reset(0);
  first_by_rank_.Reset(0);
  next_.Reset(0);
  matched_.Reset(0);
  is_ranked_ = has_duplicates_ = false;
}

const KeyBits& JoinTable::BitsOf(size_t key) {
  keys_[key].wants_bits = true;
  return keys_[key].bits;
}

void JoinTable::Add(const Batch& batch) {
  rows_.Append(batch.columns, batch.rows);
  for (size_t c = 0; c < keys_.size(); ++c) {
    if (IsWordWidth(batch.columns[c]->width)) keys_[c].range.Add(*batch.columns[c], batch.rows);
  }
}

bool JoinTable::IsCompact(const Key& key) const {
  return key.range.bitmap_words() <= rows_.size() + spare_bitmap_words_;
}

bool JoinTable::IsRanked() const {
  return keys_.size() == 1 && IsWordWidth(rows_.column(0).width) && IsCompact(keys_[0]);
}

size_t JoinTable::memory_bytes() const {
  const size_t rows = rows_.size();
  const bool is_ranked = IsRanked();
  size_t bytes = rows_.memory_bytes() + rows * (sizeof(uint32_t) + sizeof(bool)) +
                 (is_ranked ? rows * sizeof(uint32_t) : KeyIndex::BytesFor(rows));
  for (const Key& key : keys_) {
    if (!key.wants_bits && !is_ranked) continue;
    bytes += IsCompact(key) ? std::min<size_t>(key.range.bitmap_words(), rows) * kBitmapWordBytes
                            : rows * kHashedBitsBytesPerRow;
  }
  return bytes;
}

Status JoinTable::Finish(SessionContext& session, KeyHasher& hasher) {
  is_ranked_ = IsRanked();
  for (size_t c = 0; c < keys_.size(); ++c) {
    Key& key = keys_[c];
    if (!key.wants_bits && !is_ranked_) continue;
    IsCompact(key) ? key.bits.FillExactly(rows_.column(c), rows_.size(), key.range)
                   : key.bits.FillByHash(rows_.column(c), rows_.size());
  }
  is_ranked_ ? first_by_rank_.Assign(keys_[0].bits.ComputeRanks(), kNone)
             : index_.Reset(rows_.size());
  next_.Reset(rows_.size());
  // From the last row, as each goes to the front of its chain.
  for (uint32_t end = rows_.size(); end > 0;) {
    RETURN_IF_ERROR(session.CheckInterrupt());
    const uint32_t count = std::min(end, kBatchRows);
    end -= count;
    const Batch batch = window_.Over(rows_, end, count);
    hasher.SetNormalKeys(batch.columns);
    Link(hasher, end, hasher.WithoutNulls(batch.rows));
  }
  return OkStatus();
}

// `rows` count from stored row `first`.
void JoinTable::Link(KeyHasher& hasher, uint32_t first, Rows rows) {
  const auto link = [&](auto exchange) {
    uint32_t all_next = kNone;
    for (uint32_t i = rows.count; i-- > 0;) all_next &= next_[first + rows[i]] = exchange(rows[i]);
    has_duplicates_ = has_duplicates_ || all_next != kNone;
  };
  if (!is_ranked_) {
    hasher.Hash(rows);
    index_.Prefetch(hasher, rows);
    return link([&](uint32_t row) { return index_.Exchange(hasher, row, first + row); });
  }
  const Vector key = *hasher.keys()[0];
  VisitWord(key.width, [&]<typename T>(T) {
    link([&](uint32_t row) {
      return std::exchange(first_by_rank_[keys_[0].bits.RankOf(ValueAt<T>(key, row))], first + row);
    });
  });
}

Rows JoinTable::Find(KeyHasher& hasher, Rows rows, uint32_t* first, uint16_t* storage) const {
  if (!is_ranked_) {
    rows = hasher.WithoutNulls(rows);
    hasher.Hash(rows);
    index_.Find(hasher, rows, first);
    return ChooseRows(rows, storage, [&](uint32_t row) { return first[row] != kNone; });
  }
  const Vector key = *hasher.keys()[0];
  const KeyBits& bits = keys_[0].bits;
  rows = bits.Sift(key, rows, storage);
  VisitWord(key.width, [&]<typename T>(T) {
    for (const uint32_t row : rows) first[row] = bits.RankOf(ValueAt<T>(key, row));
  });
  // A loop of its own, so that many cache misses overlap.
  for (const uint32_t row : rows) first[row] = first_by_rank_[first[row]];
  return rows;
}

}  // namespace tenon
