#ifndef TENON_CORE_EXEC_QUERY_KEY_BITS_H_
#define TENON_CORE_EXEC_QUERY_KEY_BITS_H_

#include <bit>
#include <cstdint>

#include "core/exec/query/key_hasher.h"
#include "core/exec/query/large_array.h"

namespace tenon {

// The least and the greatest of some values, read as integers.
struct WordRange {
  void Add(const Vector& column, Rows rows);
  // Of a bit for each value in between.
  uint64_t bitmap_words() const {
    return least > most ? 1 : (static_cast<uint64_t>(most) - static_cast<uint64_t>(least)) / 64 + 1;
  }

  int64_t least = INT64_MAX;
  int64_t most = INT64_MIN;
};

// The values of a column of IsWordWidth, as a bitmap. Once filled, any thread may read it.
class KeyBits {
 public:
  // A bit for each value of the range. It holds the column's values and no others.
  void FillExactly(const Vector& column, uint32_t rows, WordRange range);
  // A bit for each hash, so that it holds a few in a hundred of all other values too.
  void FillByHash(const Vector& column, uint32_t rows);
  void Clear();

  bool is_filled() const { return is_filled_; }

  // Those of `rows` whose values it holds, in `storage`.
  Rows Sift(const Vector& column, Rows rows, uint16_t* storage) const;

  // After FillExactly: lets RankOf work, and returns the count of distinct values.
  uint32_t ComputeRanks();
  // For a value that it holds, how many of its values are less.
  uint32_t RankOf(int64_t value) const {
    const uint64_t bit = static_cast<uint64_t>(value) - places_.origin;
    return ranks_[bit / 64] + std::popcount(words_[bit / 64] & ((uint64_t{1} << bit % 64) - 1));
  }

 private:
  // One formula for both kinds. Values out of range get the `end`, whose bit is never set.
  struct Places {
    uint64_t Of(int64_t value) const {
      return std::min((static_cast<uint64_t>(value) - origin) * multiplier >> shift, end);
    }
    uint64_t origin = 0;
    uint64_t multiplier = 1;
    int shift = 0;
    uint64_t end = 0;
  };

  void Fill(const Vector& column, uint32_t rows);

  Places places_;
  LargeArray<uint64_t> words_;
  LargeArray<uint32_t> ranks_;  // By word.
  bool is_filled_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_KEY_BITS_H_
