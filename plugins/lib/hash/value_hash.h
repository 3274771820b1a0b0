// Seeded hashes that give PostgreSQL's results, so that a row lands in the same hash partition in
// both. Stored rows depend on them: they never change.
#ifndef PLUGINS_LIB_HASH_VALUE_HASH_H_
#define PLUGINS_LIB_HASH_VALUE_HASH_H_

#include <cstdint>
#include <string_view>

namespace tenon::decimal {
class Decimal;
}

namespace tenon::hash {

// Bob Jenkins' lookup3, which is in the public domain, with PostgreSQL's start and tail.
uint64_t OfBytes(std::string_view bytes, uint64_t seed);
uint64_t OfWord(uint32_t word, uint64_t seed);

// Equal numbers hash alike, whatever their width or scale.
uint64_t OfInteger(int64_t value, uint64_t seed);
uint64_t OfFloat(double value, uint64_t seed);
uint64_t OfDecimal(const decimal::Decimal& value, uint64_t seed);

// Kernels for a fixed-width T.
template <typename T>
uint64_t Integer(T value, uint64_t seed) {
  return OfInteger(value, seed);
}
template <typename T>
uint64_t Float(T value, uint64_t seed) {
  return OfFloat(value, seed);
}

// Adds an array's element or a record's field, whose hash is 0 if it is NULL.
constexpr uint64_t WithMember(uint64_t so_far, uint64_t member) { return so_far * 31 + member; }

}  // namespace tenon::hash

#endif  // PLUGINS_LIB_HASH_VALUE_HASH_H_
