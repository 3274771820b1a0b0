#include "core/exec/query/key_bits.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr uint64_t kLeastBitsPerHash = 16;
constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

}  // namespace

void WordRange::Add(const Vector& column, Rows rows) {
  WordRange range = *this;
  VisitWord(column.width, [&]<typename T>(T) {
    for (const uint32_t row : rows) {
      if (column.has_nulls != 0 && IsNull(column, row)) continue;
      range.least = std::min<int64_t>(range.least, ValueAt<T>(column, row));
      range.most = std::max<int64_t>(range.most, ValueAt<T>(column, row));
    }
  });
  *this = range;
}

void KeyBits::FillExactly(const Vector& column, uint32_t rows, WordRange range) {
  places_ = {.origin = static_cast<uint64_t>(range.least), .end = 64 * range.bitmap_words()};
  Fill(column, rows);
}

void KeyBits::FillByHash(const Vector& column, uint32_t rows) {
  const uint64_t bits = std::bit_ceil(std::max<uint64_t>(1024, kLeastBitsPerHash * rows));
  places_ = {.multiplier = kMultiplier, .shift = 64 - std::countr_zero(bits), .end = bits};
  Fill(column, rows);
}

void KeyBits::Fill(const Vector& column, uint32_t rows) {
  words_.Assign(places_.end / 64 + 1, 0);
  VisitWord(column.width, [column, rows, places = places_, words = words_.data()]<typename T>(T) {
    for (uint32_t row = 0; row < rows; ++row) {
      if (column.has_nulls != 0 && IsNull(column, row)) continue;
      const uint64_t bit = places.Of(ValueAt<T>(column, row));
      words[bit / 64] |= uint64_t{1} << bit % 64;
    }
  });
  is_filled_ = true;
}

void KeyBits::Clear() {
  words_.Reset(0);
  ranks_.Reset(0);
  is_filled_ = false;
}

Rows KeyBits::Sift(const Vector& column, Rows rows, uint16_t* storage) const {
  if (column.has_nulls != 0)
    rows = ChooseRows(rows, storage, [&](uint32_t row) { return !IsNull(column, row); });
  return VisitWord(column.width, [&]<typename T>(T) {
    return ChooseRows(rows, storage, [column, places = places_, words = words_.data()](auto row) {
      const uint64_t bit = places.Of(ValueAt<T>(column, row));
      return (words[bit / 64] >> bit % 64 & 1) != 0;
    });
  });
}

uint32_t KeyBits::ComputeRanks() {
  ranks_.Reset(words_.size());
  uint32_t count = 0;
  for (size_t word = 0; word < words_.size(); ++word) {
    ranks_[word] = count;
    count += std::popcount(words_[word]);
  }
  return count;
}

}  // namespace tenon
