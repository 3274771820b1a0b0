// One loop in the compiler's vector types, compiled once for each instruction set.
#include "distance.h"

namespace tenon::vectors {
namespace {

constexpr size_t kLanes = 8;
using Lanes [[gnu::vector_size(kLanes * sizeof(float))]] = float;

enum class Term { kSquaredDifference, kProduct };

template <Term kTerm, typename Number>
[[gnu::always_inline]] inline void AddTerm(Number& sum, const void* a, const void* b, size_t at) {
  Number x;
  Number y;
  __builtin_memcpy(&x, static_cast<const char*>(a) + at * sizeof(float), sizeof x);
  __builtin_memcpy(&y, static_cast<const char*>(b) + at * sizeof(float), sizeof y);
  if constexpr (kTerm == Term::kProduct) {
    sum += x * y;
  } else {
    sum += (x - y) * (x - y);
  }
}

template <Term kTerm>
[[gnu::always_inline]] inline float Sum(const void* a, const void* b, size_t dimensions) {
  Lanes sums[4] = {};  // Several, so that an addition need not wait for the one before it.
  size_t at = 0;
  for (; at + 4 * kLanes <= dimensions; at += 4 * kLanes) {
    AddTerm<kTerm>(sums[0], a, b, at);
    AddTerm<kTerm>(sums[1], a, b, at + kLanes);
    AddTerm<kTerm>(sums[2], a, b, at + 2 * kLanes);
    AddTerm<kTerm>(sums[3], a, b, at + 3 * kLanes);
  }
  for (; at + kLanes <= dimensions; at += kLanes) AddTerm<kTerm>(sums[0], a, b, at);
  const Lanes all = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  float sum = ((all[0] + all[4]) + (all[1] + all[5])) + ((all[2] + all[6]) + (all[3] + all[7]));
  for (; at < dimensions; ++at) AddTerm<kTerm>(sum, a, b, at);
  return sum;
}

template <Term kTerm>
float BaselineSum(const void* a, const void* b, size_t dimensions) {
  return Sum<kTerm>(a, b, dimensions);
}

#ifdef __x86_64__
template <Term kTerm>
[[gnu::target("avx2,fma")]] float Avx2Sum(const void* a, const void* b, size_t dimensions) {
  return Sum<kTerm>(a, b, dimensions);
}
#endif

DistanceKernels ChooseKernels() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return {Avx2Sum<Term::kSquaredDifference>, Avx2Sum<Term::kProduct>};
  }
#endif
  return {BaselineSum<Term::kSquaredDifference>, BaselineSum<Term::kProduct>};
}

}  // namespace

const DistanceKernels& Kernels() {
  static const DistanceKernels kChosen = ChooseKernels();
  return kChosen;
}

}  // namespace tenon::vectors
