// An aggregate: approx_count_distinct, by HyperLogLog.
#include <tenon/plugin.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>
#include <string_view>

namespace {

constexpr int kIndexBits = 12;
constexpr int kRegisters = 1 << kIndexBits;
constexpr int kMaxRank = 64 - kIndexBits + 1;

uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

uint64_t Hash(std::string_view bytes) {
  uint64_t hash = Mix(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, std::min<size_t>(8, bytes.size() - at));
    hash = Mix(hash ^ word);
  }
  return hash;
}

// What the empty registers, a `share` of all that is below 1, weigh in the estimate. It removes
// the bias at small counts.
double WeightOfEmpty(double share) {
  double sum = share;
  for (double factor = 1; share > 1e-20; factor *= 2) {
    share *= share;
    sum += share * factor;
  }
  return sum;
}

// One group. The host zeroes it, and may fill several on different threads and merge them.
struct Sketch {
  // Values are hashed by their key bytes, which are equal whenever SQL calls the values equal: 1.0
  // and 1.00, or the values of another plugin's type.
  struct Site {
    explicit Site(tenon::Call& call) {
      key.OpenOperation(call, TENON_OP_KEY, call.site().arg_types[0]);
    }
    tenon::Callee key;
  };

  void Add(tenon::Call& call, tenon::Raw value) {
    tenon::Callee& key = tenon::SiteState<Site>(call).key;
    if (!key.Apply(call, value.bytes)) return;
    const uint64_t hash = Hash(key.result());
    const auto rank = static_cast<uint8_t>(std::countl_zero(hash | (kRegisters - 1)) + 1);
    ranks[hash % kRegisters] = std::max(ranks[hash % kRegisters], rank);
  }

  void Merge(const Sketch& other) {
    for (int i = 0; i < kRegisters; ++i) ranks[i] = std::max(ranks[i], other.ranks[i]);
  }

  int64_t Estimate() const {
    int counts[kMaxRank + 1] = {};
    for (const uint8_t rank : ranks) ++counts[rank];
    if (counts[0] == kRegisters) return 0;
    double weight = kRegisters * WeightOfEmpty(static_cast<double>(counts[0]) / kRegisters);
    for (int rank = 1; rank <= kMaxRank; ++rank) weight += std::ldexp(counts[rank], -rank);
    return std::llround(kRegisters * (kRegisters / (2 * std::numbers::ln2)) / weight);
  }

  // The highest rank among the hashes that end in each register's number. A hash's rank is 1 more
  // than its leading zeros.
  uint8_t ranks[kRegisters];
};

constexpr tenon::AggregateRow kAggregates[] = {
    {"approx_count_distinct", "(anyelement) -> int8", tenon::kImmutable,
     tenon::Aggregate<&Sketch::Estimate>},
};

void Init(tenon::Registrar& registrar) { registrar.Add(kAggregates); }

}  // namespace

TENON_PLUGIN(Init, .name = "hll", .version = "1.0",
             .description = "An example: counting distinct values with HyperLogLog")
