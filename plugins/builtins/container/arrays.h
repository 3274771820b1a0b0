// What the functions of arrays share.
#ifndef PLUGINS_BUILTINS_CONTAINER_ARRAYS_H_
#define PLUGINS_BUILTINS_CONTAINER_ARRAYS_H_

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plugins/builtins/common/type_calls.h"
#include "tenon/array.h"
#include "tenon/kernel.h"

namespace tenon::builtins {

using OptionalArray = std::optional<std::string_view>;
using OptionalElement = std::optional<Raw>;

// In the key of an array or a record, one of these comes before each member and after the last.
inline constexpr char kKeyEnd = 0;
inline constexpr char kKeyValue = 1;
inline constexpr char kKeyNull = 2;

// The element type of a call site's result.
struct ResultElement {
  explicit ResultElement(Call& call);

  ArrayBuilder NewBuilder() const { return {type, width}; }

  Oid type = 0;
  uint8_t width = 0;
};

inline ArrayBuilder BuilderLike(const ArrayView& array) {
  return {array.element_type(), array.element_width()};
}

inline void AddOptional(ArrayBuilder& builder, const OptionalElement& element) {
  element ? builder.Add(element->bytes) : builder.AddNull();
}

Failure TooManyDimensions(Call& call);
Failure ArrayTooLarge(Call& call);

// Each of these returns false after it has failed the call.

// Sets `dimension` to run from `lower` for `length` places, if subscripts can reach that far.
bool MakeDimension(Call& call, int64_t lower, int64_t length, ArrayDimension& dimension);
// Whether an array of this shape and element width could be a value at all.
bool CheckShape(Call& call, const ArrayShape& shape, uint8_t width);
// For each turn of a loop that adds elements: bounds their size and polls for interrupts.
bool KeepBuilding(Call& call, const ArrayBuilder& builder);

// The array as a kernel's result.
Bytes ArrayResult(Call& call, const ArrayBuilder& builder, const ArrayShape& shape);
inline Bytes ArrayResult(Call& call, const ArrayBuilder& builder) {
  return ArrayResult(call, builder, ArrayShape::List(builder.size()));
}

// "[1:2][0:3]".
std::string DimensionsText(const ArrayView& array);

// The array with the items of its first dimension taken from these places, counted from 0.
Bytes SelectItems(Call& call, const ArrayView& array, const std::vector<uint32_t>& places,
                  int32_t lower);
// The places of the first dimension, in order.
std::vector<uint32_t> ItemPlaces(const ArrayView& array);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_CONTAINER_ARRAYS_H_
