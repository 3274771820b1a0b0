#include "plugins/lib/hash/value_hash.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <string>

#include "plugins/lib/decimal/decimal.h"

namespace tenon::hash {
namespace {

// Three words. Each step of a round works on them one place further round than the last.
using Words = std::array<uint32_t, 3>;

void Mix(Words& state) {
  constexpr int kRotations[] = {4, 6, 8, 16, 19, 4};
  for (size_t step = 0; step < std::size(kRotations); ++step) {
    uint32_t& target = state[step % 3];
    uint32_t& source = state[(step + 2) % 3];
    target = (target - source) ^ std::rotl(source, kRotations[step]);
    source += state[(step + 1) % 3];
  }
}

uint64_t Finish(Words& state) {
  constexpr int kRotations[] = {14, 11, 25, 16, 4, 14, 24};
  for (size_t step = 0; step < std::size(kRotations); ++step) {
    uint32_t& target = state[(step + 2) % 3];
    const uint32_t source = state[(step + 1) % 3];
    target = (target ^ source) - std::rotl(source, kRotations[step]);
  }
  return uint64_t{state[1]} << 32 | state[2];
}

void Add(Words& state, const Words& block) {
  for (size_t i = 0; i < state.size(); ++i) state[i] += block[i];
}

template <typename T>
uint64_t OfObject(const T& object, uint64_t seed) {
  return OfBytes({reinterpret_cast<const char*>(&object), sizeof object}, seed);
}

}  // namespace

uint64_t OfBytes(std::string_view bytes, uint64_t seed) {
  Words state;
  state.fill(0x9E3779B9 + 3923095 + static_cast<uint32_t>(bytes.size()));
  if (seed != 0) {
    Add(state, {static_cast<uint32_t>(seed >> 32), static_cast<uint32_t>(seed), 0});
    Mix(state);
  }
  for (; bytes.size() >= sizeof(Words); bytes.remove_prefix(sizeof(Words))) {
    Add(state, Load<Words>(bytes.data()));
    Mix(state);
  }
  Words tail{};
  bytes.copy(reinterpret_cast<char*>(tail.data()), bytes.size());
  tail[2] <<= 8;
  Add(state, tail);
  return Finish(state);
}

uint64_t OfWord(uint32_t word, uint64_t seed) { return OfObject(word, seed); }

uint64_t OfInteger(int64_t value, uint64_t seed) {
  const auto high = static_cast<uint32_t>(value >> 32);
  return OfWord(static_cast<uint32_t>(value) ^ (value < 0 ? ~high : high), seed);
}

uint64_t OfFloat(double value, uint64_t seed) {
  if (value == 0) return seed;
  return OfObject(std::isnan(value) ? std::numeric_limits<double>::quiet_NaN() : value, seed);
}

// Of the digits in base 10,000, without zeros at either end, and of the first one's exponent.
uint64_t OfDecimal(const decimal::Decimal& value, uint64_t seed) {
  if (!value.is_finite()) return seed;
  if (value.is_zero()) return seed - 1;
  const int32_t fraction_groups = (value.scale() + 3) / 4;
  std::string digits;
  value.coefficient().AppendDigits(digits);
  digits.append(4 * fraction_groups - value.scale(), '0');
  digits.insert(0, (4 - digits.size() % 4) % 4, '0');
  const int64_t exponent = std::ssize(digits) / 4 - fraction_groups - 1;
  while (digits.ends_with("0000")) digits.resize(digits.size() - 4);
  std::string groups(digits.size() / 2, '\0');
  for (size_t i = 0; i < digits.size(); i += 4) {
    int group = 0;
    for (const char digit : std::string_view(digits).substr(i, 4)) group = group * 10 + digit - '0';
    Store(groups.data() + i / 2, static_cast<uint16_t>(group));
  }
  return OfBytes(groups, seed) ^ static_cast<uint64_t>(exponent);
}

}  // namespace tenon::hash
