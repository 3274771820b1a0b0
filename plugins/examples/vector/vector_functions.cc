#include <algorithm>
#include <cmath>
#include <functional>

#include "distance.h"
#include "vector_type.h"

namespace tenon::vectors {
namespace {

double Dot(std::string_view a, std::string_view b) {
  return Kernels().dot_product(a.data(), b.data(), Dimensions(a));
}

double NegativeDot(std::string_view a, std::string_view b) { return -Dot(a, b); }

double Euclidean(std::string_view a, std::string_view b) {
  return std::sqrt(double{Kernels().squared_distance(a.data(), b.data(), Dimensions(a))});
}

double Cosine(std::string_view a, std::string_view b) {
  return CosineDistance(Dot(a, b), Dot(a, a), Dot(b, b));
}

template <auto Measure>
double OfEqualSizes(Call& call, std::string_view a, std::string_view b) {
  if (a.size() == b.size()) return Measure(a, b);
  return call.Fail(sqlstate::kDataException, "different vector dimensions ", Dimensions(a), " and ",
                   Dimensions(b));
}

int32_t DimensionCount(std::string_view stored) { return static_cast<int32_t>(Dimensions(stored)); }

double Norm(std::string_view stored) {
  double sum = 0;
  for (size_t i = 0; i < Dimensions(stored); ++i) {
    const double element = Element(stored, i);
    sum += element * element;
  }
  return std::sqrt(sum);
}

template <typename Relation>
bool Compare(std::string_view a, std::string_view b) {
  for (size_t i = 0; i < std::min(Dimensions(a), Dimensions(b)); ++i) {
    if (Element(a, i) != Element(b, i)) return Relation()(Element(a, i), Element(b, i));
  }
  return Relation()(a.size(), b.size());
}

constexpr char kMeasure[] = "(vector, vector) -> float8";
constexpr char kTest[] = "(vector, vector) -> bool";

constexpr ScalarRow kFunctions[] = {
    {"<->", kMeasure, kImmutable, Kernel<OfEqualSizes<Euclidean>>},
    {"<=>", kMeasure, kImmutable, Kernel<OfEqualSizes<Cosine>>},
    {"<#>", kMeasure, kImmutable, Kernel<OfEqualSizes<NegativeDot>>},
    {"l2_distance", kMeasure, kImmutable, Kernel<OfEqualSizes<Euclidean>>},
    {"cosine_distance", kMeasure, kImmutable, Kernel<OfEqualSizes<Cosine>>},
    {"inner_product", kMeasure, kImmutable, Kernel<OfEqualSizes<Dot>>},
    {"vector_dims", "(vector) -> int4", kNeverFails, Kernel<DimensionCount>},
    {"vector_norm", "(vector) -> float8", kNeverFails, Kernel<Norm>},
    {"=", kTest, kKeyOrder, Kernel<Compare<std::equal_to<>>>},
    {"<>", kTest, kKeyOrder, Kernel<Compare<std::not_equal_to<>>>},
    {"<", kTest, kKeyOrder, Kernel<Compare<std::less<>>>},
    {"<=", kTest, kKeyOrder, Kernel<Compare<std::less_equal<>>>},
    {">", kTest, kKeyOrder, Kernel<Compare<std::greater<>>>},
    {">=", kTest, kKeyOrder, Kernel<Compare<std::greater_equal<>>>},
};

}  // namespace

void RegisterFunctions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::vectors
