#ifndef TENON_CORE_EXEC_QUERY_SHORT_KEY_CACHE_H_
#define TENON_CORE_EXEC_QUERY_SHORT_KEY_CACHE_H_

#include <array>
#include <cstdint>
#include <span>

#include "core/base/value.h"

namespace tenon {

// Remembers the numbers of a few keys whose columns together fit in one word, such as flags, codes
// and small integers. It finds them with no hashing of columns and no comparing.
class ShortKeyCache {
 public:
  static constexpr uint32_t kMostKeys = 128;  // More would often push each other out.

  // False if no key of these widths fits.
  static bool Suits(std::span<const uint8_t> widths);
  explicit ShortKeyCache(std::span<const uint8_t> widths);

  // Sets numbers[row] for the keys, in normal form, that it has, and returns the other rows. Those
  // last until the next call. After a batch with a NULL or a long value it finds nothing.
  Rows Find(Columns keys, Rows rows, uint32_t* numbers);
  // For rows that the last Find returned.
  void Remember(Rows rows, const uint32_t* numbers);

 private:
  static constexpr int kPlaceBits = 11;
  static constexpr uint32_t kNone = UINT32_MAX;

  struct Entry {
    uint64_t word = 0;
    uint32_t number = kNone;
  };

  Entry& EntryFor(uint64_t word) {
    return entries_[word * 0x9E3779B97F4A7C15 >> (64 - kPlaceBits)];
  }
  bool Pack(Columns keys, Rows rows);

  // A variable-length value gets this many bytes of the word: its size, and then its own.
  const uint32_t variable_bytes_;
  bool has_given_up_ = false;
  std::array<Entry, 1 << kPlaceBits> entries_;
  uint64_t words_[kBatchRows];
  uint16_t missing_[kBatchRows];
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SHORT_KEY_CACHE_H_
