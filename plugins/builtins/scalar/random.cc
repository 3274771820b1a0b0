// Pseudo-random numbers and shuffles. Each call site has a generator of its own.
#include <algorithm>
#include <random>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using Engine = std::mt19937_64;

Failure EmptyRange(Call& call) {
  return BadParameter(call, "lower bound must be less than or equal to upper bound");
}

class Generator {
 public:
  double Fraction(Call& call) { return static_cast<double>(engine(call)() >> 11) * 0x1p-53; }

  double Normal(Call& call, double mean, double deviation) {
    return mean + deviation * std::normal_distribution<double>()(engine(call));
  }

  template <typename T>
  T Between(Call& call, T low, T high) {
    if (low > high) return EmptyRange(call);
    return std::uniform_int_distribution<T>(low, high)(engine(call));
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
    for (char& byte : bits) byte = static_cast<char>(engine(call)());
    const auto steps = decimal::Integer::FromMagnitude(bits, false) % (span.coefficient() + 1);
    return NumericResult(call, low + Decimal(steps, span.scale()));
  }

  Bytes Shuffle(Call& call, std::string_view stored) {
    const ArrayView array(stored);
    return SelectItems(call, array, Shuffled(call, array), array.shape().dimensions[0].lower);
  }

  Bytes Sample(Call& call, std::string_view stored, int32_t count) {
    const ArrayView array(stored);
    std::vector<uint32_t> places = Shuffled(call, array);
    if (count < 0 || count > std::ssize(places)) {
      return BadParameter(call, Cat("sample size must be between 0 and ", places.size()));
    }
    places.resize(count);
    return SelectItems(call, array, places, 1);
  }

 private:
  Engine& engine(Call& /*call*/) { return engine_; }

  std::vector<uint32_t> Shuffled(Call& call, const ArrayView& array) {
    std::vector<uint32_t> places = ItemPlaces(array);
    std::shuffle(places.begin(), places.end(), engine(call));
    return places;
  }

  static uint64_t Entropy() {
    std::random_device device;
    return uint64_t{device()} << 32 | device();
  }

  Engine engine_{Entropy()};
};

constexpr ScalarRow kFunctions[] = {
    {"random", "() -> float8", kVolatile, Kernel<&Generator::Fraction>},
    {"random", "(min int4, max int4) -> int4", kVolatile, Kernel<&Generator::Between<int32_t>>},
    {"random", "(min int8, max int8) -> int8", kVolatile, Kernel<&Generator::Between<int64_t>>},
    {"random", "(min numeric, max numeric) -> numeric", kVolatile,
     Kernel<&Generator::NumericBetween>},
    {"random_normal", "(mean float8 = '0', stddev float8 = '1') -> float8", kVolatile,
     Kernel<&Generator::Normal>},
    {"array_shuffle", "(anyarray) -> anyarray", kVolatile, Kernel<&Generator::Shuffle>},
    {"array_sample", "(anyarray, int4) -> anyarray", kVolatile, Kernel<&Generator::Sample>},
};

}  // namespace

void RegisterRandom(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
