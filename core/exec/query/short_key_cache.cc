#include "core/exec/query/short_key_cache.h"

#include <algorithm>
#include <numeric>
#include <type_traits>

#include "core/exec/query/key_hasher.h"

namespace tenon {
namespace {

// What the fixed-width columns leave to each of the others. Negative if they do not fit.
int SpareBytes(std::span<const uint8_t> widths) {
  const int spare = int{sizeof(uint64_t)} - std::accumulate(widths.begin(), widths.end(), 0);
  const auto variable = static_cast<int>(std::count(widths.begin(), widths.end(), kVariableWidth));
  return spare < 0 || variable == 0 ? spare : spare / variable;
}

}  // namespace

bool ShortKeyCache::Suits(std::span<const uint8_t> widths) {
  const bool has_variable = std::count(widths.begin(), widths.end(), kVariableWidth) > 0;
  return SpareBytes(widths) >= (has_variable ? 2 : 0);
}

ShortKeyCache::ShortKeyCache(std::span<const uint8_t> widths)
    : variable_bytes_(SpareBytes(widths)) {}

bool ShortKeyCache::Pack(Columns keys, Rows rows) {
  uint64_t* const words = words_;
  std::fill(words + rows[0], words + rows[rows.count - 1] + 1, 0);
  uint32_t shift = 0;
  for (const Vector* column : keys) {
    const Vector key = *column;
    uint32_t longest = 0;
    if (key.has_nulls != 0) return false;
    VisitKey(key.width, [&]<typename T>(T) {
      for (const uint32_t row : rows) {
        const T& value = ValueAt<T>(key, row);
        if constexpr (std::is_same_v<T, Bytes>) {
          longest = std::max(longest, value.small.size);
          words[row] |= (Load<uint64_t>(value.small.data) << 8 | value.small.size) << shift;
        } else if constexpr (std::is_integral_v<T>) {
          words[row] |= uint64_t{value} << shift;
        }
      }
    });
    if (key.width == kVariableWidth && longest >= variable_bytes_) return false;
    shift += 8 * (key.width == kVariableWidth ? variable_bytes_ : key.width);
  }
  return true;
}

Rows ShortKeyCache::Find(Columns keys, Rows rows, uint32_t* numbers) {
  has_given_up_ = has_given_up_ || !Pack(keys, rows);
  if (has_given_up_) return rows;
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    const Entry entry = EntryFor(words_[row]);
    numbers[row] = entry.number;
    if (entry.word != words_[row] || entry.number == kNone) [[unlikely]] {
      missing_[count++] = row;
    }
  }
  return {missing_, count};
}

void ShortKeyCache::Remember(Rows rows, const uint32_t* numbers) {
  if (has_given_up_) return;
  for (const uint32_t row : rows) EntryFor(words_[row]) = {words_[row], numbers[row]};
}

}  // namespace tenon
