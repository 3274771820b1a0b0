#include "plugins/builtins/number/numeric_lanes.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "plugins/lib/decimal/small_decimal.h"

namespace tenon::builtins {

#if defined(__x86_64__)
namespace {

constexpr uint32_t kLanes = 4;

using Lanes [[gnu::vector_size(32)]] = uint64_t;

// The coefficients, as two's complement, and the form bytes of four stored values.
struct Decimals {
  Lanes coefficients;
  Lanes scales;
};

struct Column {
  const Bytes* values;
  uint32_t mask;

  const __m128i* At(uint32_t row) const {
    return reinterpret_cast<const __m128i*>(values + (row & mask));
  }
};

[[gnu::target("avx2")]] inline Decimals LoadLanes(Column column, const uint16_t* ids) {
  const __m256i even = _mm256_loadu2_m128i(column.At(ids[2]), column.At(ids[0]));
  const __m256i odd = _mm256_loadu2_m128i(column.At(ids[3]), column.At(ids[1]));
  const Lanes heads = _mm256_unpacklo_epi64(even, odd);
  const Lanes tails = _mm256_unpackhi_epi64(even, odd);
  const Lanes zigzag = heads >> 40 | tails << 24;
  return {zigzag >> 1 ^ -(zigzag & 1), heads >> 32 & 0xFF};
}

[[gnu::target("avx2")]] inline void StoreLanes(const Decimals& decimals, Bytes* out,
                                               const uint16_t* ids) {
  const Lanes zigzag = decimals.coefficients << 1 ^ -(decimals.coefficients >> 63);
  // Spreading each byte downwards leaves zero only in the bytes that are not stored.
  Lanes spread = zigzag | zigzag >> 8;
  spread |= spread >> 16;
  spread |= spread >> 32;
  const Lanes lengths = _mm256_sad_epu8(_mm256_min_epu8(spread, _mm256_set1_epi8(1)), __m256i{});
  const Lanes heads = (lengths + 1) | decimals.scales << 32 | zigzag << 40;
  const Lanes tails = zigzag >> 24;
  auto* elements = reinterpret_cast<__m128i*>(out);
  _mm256_storeu2_m128i(elements + ids[2], elements + ids[0], _mm256_unpacklo_epi64(heads, tails));
  _mm256_storeu2_m128i(elements + ids[3], elements + ids[1], _mm256_unpackhi_epi64(heads, tails));
}

// Not zero where a coefficient needs more than `bits` bits with its sign.
[[gnu::target("avx2")]] inline Lanes Excess(const Decimals& decimals, int bits) {
  return (decimals.coefficients + (uint64_t{1} << (bits - 1))) >> bits;
}

template <LaneOperation kOperation>
[[gnu::target("avx2")]] uint32_t Compute(Column a, Column b, Rows rows, Bytes* out) {
  uint32_t done = 0;
  for (; done + kLanes <= rows.count; done += kLanes) {
    const Decimals x = LoadLanes(a, rows.ids + done);
    const Decimals y = LoadLanes(b, rows.ids + done);
    Decimals result = x;
    Lanes trouble;
    if constexpr (kOperation == LaneOperation::kMultiply) {
      result.coefficients = _mm256_mul_epi32(x.coefficients, y.coefficients);
      result.scales += y.scales;
      trouble = Excess(x, 32) | Excess(y, 32);
    } else {
      result.coefficients += kOperation == LaneOperation::kAdd ? y.coefficients : -y.coefficients;
      trouble = Excess(x, 62) | Excess(y, 62) | (x.scales ^ y.scales);
    }
    trouble |= result.scales / (decimal::kMaxSmallScale + 1);
    if (_mm256_testz_si256(trouble, trouble) == 0) break;
    StoreLanes(result, out, rows.ids + done);
  }
  return done;
}

[[gnu::target("avx2")]] uint32_t Sum(Column column, Rows rows, uint64_t scale, int64_t& sum) {
  constexpr int kBits = 53;  // So that a batch cannot overflow.
  Lanes sums{};
  uint32_t done = 0;
  for (; done + kLanes <= rows.count; done += kLanes) {
    const Decimals x = LoadLanes(column, rows.ids + done);
    const Lanes trouble = Excess(x, kBits) | (x.scales ^ scale);
    if (_mm256_testz_si256(trouble, trouble) == 0) break;
    sums += x.coefficients;
  }
  sum = static_cast<int64_t>(sums[0] + sums[1] + sums[2] + sums[3]);
  return done;
}

// An addend. A constant is raised, in `copy`, to the scale of a value that it is to meet.
Column Addend(const Vector& vector, const Bytes& partner, Bytes& copy) {
  const Column column{Values<Bytes>(vector), vector.row_mask};
  if (!IsConstant(vector) || !decimal::IsSmall(*column.values) || !decimal::IsSmall(partner))
    return column;
  decimal::SmallDecimal constant = decimal::LoadSmall(*column.values);
  const int32_t scale = decimal::LoadSmall(partner).scale;
  if (scale <= constant.scale || !RaiseScale(constant, scale)) return column;
  copy = decimal::StoreSmall(constant);
  return {&copy, 0};
}

}  // namespace

uint32_t ComputeInLanes(LaneOperation operation, const Vector& a, const Vector& b, Rows rows,
                        Vector& result) {
  if (rows.count < kLanes || !__builtin_cpu_supports("avx2")) return 0;
  auto* out = Values<Bytes>(result);
  if (operation == LaneOperation::kMultiply) {
    return Compute<LaneOperation::kMultiply>({Values<Bytes>(a), a.row_mask},
                                             {Values<Bytes>(b), b.row_mask}, rows, out);
  }
  Bytes raised_a;
  Bytes raised_b;
  const Column x = Addend(a, ValueAt<Bytes>(b, rows[0]), raised_a);
  const Column y = Addend(b, ValueAt<Bytes>(a, rows[0]), raised_b);
  return operation == LaneOperation::kAdd ? Compute<LaneOperation::kAdd>(x, y, rows, out)
                                          : Compute<LaneOperation::kSubtract>(x, y, rows, out);
}

uint32_t SumInLanes(const Vector& values, Rows rows, uint32_t scale, int64_t& sum) {
  sum = 0;
  if (IsConstant(values) || !__builtin_cpu_supports("avx2")) return 0;
  return Sum({Values<Bytes>(values), kEveryRow}, rows, scale, sum);
}
#else
uint32_t SumInLanes(const Vector& /*values*/, Rows /*rows*/, uint32_t /*scale*/, int64_t& sum) {
  sum = 0;
  return 0;
}

uint32_t ComputeInLanes(LaneOperation /*operation*/, const Vector& /*a*/, const Vector& /*b*/,
                        Rows /*rows*/, Vector& /*result*/) {
  return 0;
}
#endif

}  // namespace tenon::builtins
