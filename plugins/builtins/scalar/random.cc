// Pseudo-random numbers and shuffles, from one generator for each session.
#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

// Blackman and Vigna's xoroshiro128**, seeded by splitmix64: after setseed, random() gives the
// numbers that it gives in PostgreSQL.
class Engine {
 public:
  using result_type = uint64_t;

  static Engine& Of(Call& call) {
    static const char kKey = 0;
    auto& engine =
        *static_cast<Engine*>(host->runtime->session_memory(call.session(), &kKey, sizeof(Engine)));
    if ((engine.state_[0] | engine.state_[1]) == 0) {
      std::random_device entropy;
      engine.Seed(uint64_t{entropy()} << 32 | entropy());
    }
    return engine;
  }

  static constexpr uint64_t min() { return 0; }
  static constexpr uint64_t max() { return UINT64_MAX; }

  void Seed(uint64_t seed) {
    for (uint64_t& word : state_) {
      word = seed += 0x9E3779B97F4A7C15;
      word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9;
      word = (word ^ word >> 27) * 0x94D049BB133111EB;
      word ^= word >> 31;
    }
  }

  uint64_t operator()() {
    const uint64_t first = state_[0];
    const uint64_t mixed = first ^ state_[1];
    state_ = {std::rotl(first, 24) ^ mixed ^ mixed << 16, std::rotl(mixed, 37)};
    return std::rotl(first * 5, 7) * 9;
  }

 private:
  std::array<uint64_t, 2> state_;  // All zeros only before the first seed.
};

uint8_t SetSeed(Call& call, double seed) {
  if (!(seed >= -1 && seed <= 1))
    return BadParameter(call, "setseed parameter is out of allowed range [-1,1]");
  Engine::Of(call).Seed(static_cast<int64_t>(seed * (0x1p52 - 1)));
  return 0;
}

Failure EmptyRange(Call& call) {
  return BadParameter(call, "lower bound must be less than or equal to upper bound");
}

double Fraction(Call& call) { return static_cast<double>(Engine::Of(call)() >> 12) * 0x1p-52; }

double Normal(Call& call, double mean, double deviation) {
  return mean + deviation * std::normal_distribution<double>()(Engine::Of(call));
}

template <typename T>
T Between(Call& call, T low, T high) {
  if (low > high) return EmptyRange(call);
  return std::uniform_int_distribution<T>(low, high)(Engine::Of(call));
}

Bytes NumericBetween(Call& call, BytesRef first, BytesRef last) {
  const Decimal low = ToDecimal(first);
  const Decimal span = ToDecimal(last) - low;
  if (!span.is_finite()) return BadParameter(call, "bounds must be finite");
  if (span.sign() < 0) return EmptyRange(call);
  // So many more bits than the span has that the remainder's bias is below 2^-128.
  std::string bits;
  span.coefficient().AppendMagnitude(bits);
  bits.resize(bits.size() + 16);
  Engine& engine = Engine::Of(call);
  for (char& byte : bits) byte = static_cast<char>(engine());
  const auto steps = decimal::Integer::FromMagnitude(bits, false) % (span.coefficient() + 1);
  return NumericResult(call, low + Decimal(steps, span.scale()));
}

std::vector<uint32_t> ShuffledPlaces(Call& call, const ArrayView& array) {
  std::vector<uint32_t> places = ItemPlaces(array);
  std::shuffle(places.begin(), places.end(), Engine::Of(call));
  return places;
}

Bytes Shuffle(Call& call, std::string_view stored) {
  const ArrayView array(stored);
  return SelectItems(call, array, ShuffledPlaces(call, array), array.shape().dimensions[0].lower);
}

Bytes Sample(Call& call, std::string_view stored, int32_t count) {
  const ArrayView array(stored);
  std::vector<uint32_t> places = ShuffledPlaces(call, array);
  if (count < 0 || count > std::ssize(places)) {
    return BadParameter(call, Cat("sample size must be between 0 and ", places.size()));
  }
  places.resize(count);
  return SelectItems(call, array, places, 1);
}

constexpr ScalarRow kFunctions[] = {
    {"setseed", "(float8) -> void", kVolatile, Kernel<SetSeed>},
    {"random", "() -> float8", kVolatile, Kernel<Fraction>},
    {"random", "(min int4, max int4) -> int4", kVolatile, Kernel<Between<int32_t>>},
    {"random", "(min int8, max int8) -> int8", kVolatile, Kernel<Between<int64_t>>},
    {"random", "(min numeric, max numeric) -> numeric", kVolatile, Kernel<NumericBetween>},
    {"random_normal", "(mean float8 = '0', stddev float8 = '1') -> float8", kVolatile,
     Kernel<Normal>},
    {"array_shuffle", "(anyarray) -> anyarray", kVolatile, Kernel<Shuffle>},
    {"array_sample", "(anyarray, int4) -> anyarray", kVolatile, Kernel<Sample>},
};

}  // namespace

void RegisterRandom(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
