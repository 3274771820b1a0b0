#include "plugins/builtins/container/arrays.h"

#include <numeric>

namespace tenon::builtins {

ResultElement::ResultElement(Call& call) {
  const tenon_type_info* array = DescribeBase(call, call.site().result_type);
  if (array == nullptr) return;
  type = array->inner;
  if (const tenon_type_info* element = DescribeBase(call, type)) width = element->width;
}

Failure TooManyDimensions(Call& call) {
  return call.Fail(sqlstate::kProgramLimitExceeded,
                   "number of array dimensions exceeds the maximum allowed (", kMaxArrayDimensions,
                   ')');
}

Failure ArrayTooLarge(Call& call) {
  return call.Fail(sqlstate::kProgramLimitExceeded, "array size exceeds the maximum allowed");
}

bool MakeDimension(Call& call, int64_t lower, int64_t length, ArrayDimension& dimension) {
  if (length < 0 || length > kMaxArrayElements) return ArrayTooLarge(call);
  if (lower < INT32_MIN)
    return call.Fail(sqlstate::kNumericValueOutOfRange, "integer out of range");
  if (lower + length > INT32_MAX) {
    return call.Fail(sqlstate::kProgramLimitExceeded, "array lower bound is too large: ", lower);
  }
  dimension = {static_cast<int32_t>(length), static_cast<int32_t>(lower)};
  return true;
}

bool CheckShape(Call& call, const ArrayShape& shape, uint8_t width) {
  const size_t count = shape.ElementCount();
  const size_t bytes = count * (width == kVariableWidth ? sizeof(uint32_t) : width);
  if (count > kMaxArrayElements || bytes > kMaxValueBytes) return ArrayTooLarge(call);
  return true;
}

bool KeepBuilding(Call& call, const ArrayBuilder& builder) {
  if (builder.TooLarge()) return ArrayTooLarge(call);
  return builder.size() % kBatchRows != 0 || call.CheckInterrupt();
}

Bytes ArrayResult(Call& call, const ArrayBuilder& builder, const ArrayShape& shape) {
  if (builder.TooLarge()) return ArrayTooLarge(call);
  const size_t size = builder.StoredSize(shape.rank);
  char* memory = call.Allocate(size);
  if (memory == nullptr) return {};
  builder.WriteTo(memory, shape);
  return MakeBytes({memory, size});
}

std::string DimensionsText(const ArrayView& array) {
  std::string text;
  for (int d = 0; d < array.rank(); ++d) {
    Append(text, '[', array.dimension(d).lower, ':', array.dimension(d).upper(), ']');
  }
  return text;
}

Bytes SelectItems(Call& call, const ArrayView& array, const std::vector<uint32_t>& places,
                  int32_t lower) {
  ArrayBuilder builder = BuilderLike(array);
  ArrayShape shape = array.shape();
  for (const uint32_t place : places) {
    const uint32_t item_size = array.size() / shape.dimensions[0].length;
    builder.AddElements(array, place * item_size, item_size);
  }
  shape.dimensions[0] = {static_cast<int32_t>(places.size()), lower};
  return ArrayResult(call, builder, shape);
}

std::vector<uint32_t> ItemPlaces(const ArrayView& array) {
  std::vector<uint32_t> places(array.shape().dimensions[0].length);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

}  // namespace tenon::builtins
