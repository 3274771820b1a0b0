// Distances between arrays of floats, which may lie at any alignment.
#ifndef TENON_EXAMPLES_VECTOR_DISTANCE_H_
#define TENON_EXAMPLES_VECTOR_DISTANCE_H_

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace tenon::vectors {

enum class Metric { kEuclidean, kInnerProduct, kCosine };

struct DistanceKernels {
  float (*squared_distance)(const void* a, const void* b, size_t dimensions);
  float (*dot_product)(const void* a, const void* b, size_t dimensions);
};

// The fastest that this processor can run.
const DistanceKernels& Kernels();

// NaN if either vector is zero.
inline double CosineDistance(double dot_product, double squared_norm_a, double squared_norm_b) {
  const double norms = std::sqrt(squared_norm_a * squared_norm_b);
  return norms == 0 ? std::nan("") : 1 - std::clamp(dot_product / norms, -1.0, 1.0);
}

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_DISTANCE_H_
