// The functions behind `a[i]`, `a[i:j]` and assignment to them. Subscripts are int4 arguments; a
// slice has two for each dimension, and a bool stands for a bound that was left out.
#include <algorithm>
#include <array>

#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

struct Range {
  int64_t lower = 0;
  int64_t upper = 0;

  int64_t length() const { return upper - lower + 1; }
};
using Box = std::array<Range, kMaxArrayDimensions>;

Box BoxOf(const ArrayShape& shape) {
  Box box;
  for (int d = 0; d < shape.rank; ++d)
    box[d] = {shape.dimensions[d].lower, shape.dimensions[d].upper()};
  return box;
}

// Steps through the subscripts of a shape in row-major order.
class Odometer {
 public:
  explicit Odometer(const ArrayShape& shape) : rank_(shape.rank), bounds_(BoxOf(shape)) {
    for (int d = 0; d < rank_; ++d) subscripts_[d] = bounds_[d].lower;
  }

  void Advance() {
    for (int d = rank_ - 1; d >= 0 && ++subscripts_[d] > bounds_[d].upper; --d) {
      subscripts_[d] = bounds_[d].lower;
    }
  }

  // The row-major place of these subscripts within `box`, if they are inside it.
  std::optional<uint32_t> PlaceIn(const Box& box) const {
    int64_t place = 0;
    for (int d = 0; d < rank_; ++d) {
      if (subscripts_[d] < box[d].lower || subscripts_[d] > box[d].upper) return std::nullopt;
      place = place * box[d].length() + subscripts_[d] - box[d].lower;
    }
    return static_cast<uint32_t>(place);
  }

 private:
  int rank_;
  Box bounds_;
  std::array<int64_t, kMaxArrayDimensions> subscripts_{};
};

Failure BadSubscript(Call& call, std::string_view message) {
  return call.Fail(sqlstate::kArraySubscriptError, message);
}

// The subscripts of a call, which start at argument `kFirst` and come `kPerDimension` at a time.
template <uint32_t kFirst, uint32_t kPerDimension>
class Subscripts {
 public:
  explicit Subscripts(Call& call) : count_(call.site().arg_count - kFirst) {
    bool valid = count_ % kPerDimension == 0;
    for (uint32_t i = 0; i < count_; ++i) {
      const Oid type = call.site().arg_types[kFirst + i];
      valid = valid && (type == TENON_OID_INT4 || (kPerDimension == 2 && type == TENON_OID_BOOL));
    }
    if (!valid) {
      call.Abort(sqlstate::kDatatypeMismatch, "array subscript must have type integer");
    } else if (rank() > kMaxArrayDimensions) {
      call.Abort(sqlstate::kProgramLimitExceeded,
                 "number of array dimensions exceeds the maximum allowed (6)");
    }
  }

  int rank() const { return static_cast<int>(count_ / kPerDimension); }

  bool CheckNotNull(Call& call) const {
    for (uint32_t i = 0; i < count_; ++i) {
      if (!call.IsNullArg(kFirst + i)) continue;
      return call.Fail(sqlstate::kNullValueNotAllowed,
                       "array subscript in assignment must not be null");
    }
    return true;
  }

  // Overwrites the bounds that were given. False if any was left out.
  bool Read(Call& call, Box& box) const {
    bool complete = true;
    const auto read = [&](uint32_t position, int64_t& bound) {
      const Vector& argument = call.arg(kFirst + position);
      if (argument.width == sizeof(int32_t)) {
        bound = ValueAt<int32_t>(argument, call.row());
      } else {
        complete = false;
      }
    };
    for (int d = 0; d < rank(); ++d) {
      read(d * kPerDimension, box[d].lower);
      read((d + 1) * kPerDimension - 1, box[d].upper);
    }
    return complete;
  }

 private:
  uint32_t count_;
};

class ElementReader {
 public:
  explicit ElementReader(Call& call) : subscripts_(call) {}

  Raw Read(Call& call, std::string_view stored) const {
    const ArrayView array(stored);
    if (array.rank() != subscripts_.rank()) return call.Null();
    int64_t place = 0;
    for (int d = 0; d < array.rank(); ++d) {
      const ArrayDimension dimension = array.dimension(d);
      const int64_t offset =
          int64_t{ValueAt<int32_t>(call.arg(1 + d), call.row())} - dimension.lower;
      if (offset < 0 || offset >= dimension.length) return call.Null();
      place = place * dimension.length + offset;
    }
    if (array.IsNull(static_cast<uint32_t>(place))) return call.Null();
    return {array.Raw(static_cast<uint32_t>(place))};
  }

 private:
  Subscripts<1, 1> subscripts_;
};

class SliceReader {
 public:
  explicit SliceReader(Call& call) : subscripts_(call) {}

  Bytes Read(Call& call, std::string_view stored) const {
    const ArrayView array(stored);
    ArrayBuilder builder = BuilderLike(array);
    if (array.rank() < subscripts_.rank()) return ArrayResult(call, builder);
    ArrayShape shape = array.shape();
    const Box whole = BoxOf(shape);
    Box wanted = whole;
    subscripts_.Read(call, wanted);
    for (int d = 0; d < shape.rank; ++d) {
      const Range range{std::max(wanted[d].lower, whole[d].lower),
                        std::min(wanted[d].upper, whole[d].upper)};
      if (range.length() <= 0) return ArrayResult(call, builder);
      shape.dimensions[d] = {static_cast<int32_t>(range.length()),
                             static_cast<int32_t>(range.lower)};
    }
    Odometer at(shape);
    for (uint32_t left = shape.ElementCount(); left > 0; --left, at.Advance()) {
      builder.AddElement(array, at.PlaceIn(whole).value_or(0));
    }
    for (ArrayDimension& dimension : shape.dimensions) dimension.lower = 1;
    return ArrayResult(call, builder, shape);
  }

 private:
  Subscripts<1, 2> subscripts_;
};

// The shape of `array` once `target` is assigned: only a list or an empty array can grow.
bool GrowShape(Call& call, const ArrayView& array, const Box& target, ArrayShape& shape) {
  const Box old = BoxOf(array.shape());
  for (int d = 0; d < shape.rank; ++d) {
    Range range = target[d];
    if (!array.empty()) {
      if (range.length() <= 0)
        return BadSubscript(call, "upper bound cannot be less than lower bound");
      range = {std::min(range.lower, old[d].lower), std::max(range.upper, old[d].upper)};
      if (shape.rank > 1 && range.length() != old[d].length()) {
        return BadSubscript(call, "array subscript out of range");
      }
    }
    if (!MakeDimension(call, range.lower, range.length(), shape.dimensions[d])) return false;
  }
  return CheckShape(call, shape, array.element_width());
}

// `array` with the elements of `source` put into `target`, and NULLs in any gap that this leaves.
Bytes Assign(Call& call, const ArrayView& array, int rank, const Box& target,
             const ArrayView& source) {
  ArrayShape shape;
  shape.rank = rank;
  if (!GrowShape(call, array, target, shape)) return {};
  const Box old = BoxOf(array.shape());
  ArrayBuilder builder = BuilderLike(array);
  Odometer at(shape);
  for (uint32_t left = shape.ElementCount(); left > 0; --left, at.Advance()) {
    if (const auto assigned = at.PlaceIn(target)) {
      if (*assigned >= source.size()) return BadSubscript(call, "source array too small");
      builder.AddElement(source, *assigned);
    } else if (const auto kept = at.PlaceIn(old)) {
      builder.AddElement(array, *kept);
    } else {
      builder.AddNull();
    }
    if (!KeepBuilding(call, builder)) return {};
  }
  return ArrayResult(call, builder, shape);
}

template <uint32_t kPerDimension>
class Assigner {
 public:
  explicit Assigner(Call& call)
      : subscripts_(call), empty_(ResultElement(call).NewBuilder().Finish()) {}

  Bytes Element(Call& call, OptionalArray stored, OptionalElement element) const {
    if (!subscripts_.CheckNotNull(call)) return {};
    const ArrayView array(stored.value_or(empty_));
    if (!array.empty() && array.rank() != subscripts_.rank()) {
      return BadSubscript(call, "wrong number of array subscripts");
    }
    Box target;
    subscripts_.Read(call, target);
    ArrayBuilder source = BuilderLike(array);
    AddOptional(source, element);
    return Assign(call, array, subscripts_.rank(), target, ArrayView(source.Finish()));
  }

  Bytes Slice(Call& call, OptionalArray stored, OptionalArray source) const {
    if (!subscripts_.CheckNotNull(call)) return {};
    if (!source) return call.Copy(stored.value_or(empty_));
    const ArrayView array(stored.value_or(empty_));
    if (!array.empty() && array.rank() < subscripts_.rank()) {
      return BadSubscript(call, "wrong number of array subscripts");
    }
    Box target = BoxOf(array.shape());
    if (!subscripts_.Read(call, target) && array.empty()) {
      return BadSubscript(call, "array slice subscript must provide both boundaries");
    }
    return Assign(call, array, std::max(array.rank(), subscripts_.rank()), target,
                  ArrayView(*source));
  }

 private:
  Subscripts<2, kPerDimension> subscripts_;
  std::string empty_;
};

constexpr ScalarRow kFunctions[] = {
    {"array_subscript", "(anyarray, variadic any) -> anyelement", kNeverFails,
     Kernel<&ElementReader::Read>},
    {"array_slice", "(anyarray, variadic any) -> anyarray", kNeverFails,
     Kernel<&SliceReader::Read>},
    {"array_assign", "(anyarray, anyelement, variadic any) -> anyarray", kTakesNulls,
     Kernel<&Assigner<1>::Element>},
    {"array_assign_slice", "(anyarray, anyarray, variadic any) -> anyarray", kTakesNulls,
     Kernel<&Assigner<2>::Slice>},
};

}  // namespace

void RegisterArraySubscripts(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
