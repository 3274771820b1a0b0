// The type `vector`. Its stored form is its elements: finite floats, at least one.
#ifndef TENON_EXAMPLES_VECTOR_VECTOR_TYPE_H_
#define TENON_EXAMPLES_VECTOR_VECTOR_TYPE_H_

#include <tenon/plugin.h>

#include <cstddef>
#include <string_view>

namespace tenon::vectors {

inline size_t Dimensions(std::string_view stored) { return stored.size() / sizeof(float); }

inline float Element(std::string_view stored, size_t position) {
  return Load<float>(stored.data() + position * sizeof(float));
}

// The type and its casts.
void RegisterType(Registrar& registrar);

// Distances, comparisons and measures.
void RegisterFunctions(Registrar& registrar);

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_VECTOR_TYPE_H_
