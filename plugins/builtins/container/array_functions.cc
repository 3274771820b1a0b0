// Functions that measure, join, fill and unpack arrays without comparing their elements.
#include <algorithm>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

int32_t Cardinality(std::string_view array) {
  return static_cast<int32_t>(ArrayView(array).size());
}

int32_t Rank(Call& call, std::string_view array) {
  if (ArrayView(array).empty()) return call.Null();
  return ArrayView(array).rank();
}

std::string Dimensions(Call& call, std::string_view array) {
  if (ArrayView(array).empty()) return call.Null();
  return DimensionsText(ArrayView(array));
}

// `number` counts from 1. Makes the result NULL if there is no such dimension.
ArrayDimension DimensionOf(Call& call, std::string_view stored, int32_t number) {
  const ArrayView array(stored);
  if (number < 1 || number > array.rank()) return call.Null();
  return array.dimension(number - 1);
}

int32_t Length(Call& call, std::string_view array, int32_t d) {
  return DimensionOf(call, array, d).length;
}
int32_t Lower(Call& call, std::string_view array, int32_t d) {
  return DimensionOf(call, array, d).lower;
}
int32_t Upper(Call& call, std::string_view array, int32_t d) {
  return DimensionOf(call, array, d).upper();
}

class Extender {
 public:
  explicit Extender(Call& call) : empty_(ResultElement(call).NewBuilder().Finish()) {}

  Bytes Append(Call& call, OptionalArray array, OptionalElement element) {
    return Extend(call, ArrayView(array.value_or(empty_)), element, false);
  }
  Bytes Prepend(Call& call, OptionalElement element, OptionalArray array) {
    return Extend(call, ArrayView(array.value_or(empty_)), element, true);
  }

 private:
  Bytes Extend(Call& call, const ArrayView& array, const OptionalElement& element, bool in_front) {
    if (array.rank() > 1) {
      return call.Fail(sqlstate::kDataException, "argument must be empty or one-dimensional array");
    }
    ArrayShape shape = ArrayShape::List(0);
    if (!MakeDimension(call, array.shape().dimensions[0].lower, array.size() + 1,
                       shape.dimensions[0])) {
      return {};
    }
    builder_.Reset(array.element_type(), array.element_width());
    if (in_front) AddOptional(builder_, element);
    builder_.AddElements(array, 0, array.size());
    if (!in_front) AddOptional(builder_, element);
    return ArrayResult(call, builder_, shape);
  }

  std::string empty_;
  ArrayBuilder builder_;
};

// Joins along the first dimension. An array of one dimension less is a single item of it.
Bytes Concatenate(Call& call, OptionalArray first, OptionalArray second) {
  if (!first && !second) return call.Null();
  if (!first || (second && ArrayView(*first).empty())) return MakeBytes(*second);
  if (!second || ArrayView(*second).empty()) return MakeBytes(*first);
  const ArrayView a(*first);
  const ArrayView b(*second);
  ArrayShape shape = (a.rank() >= b.rank() ? a : b).shape();
  const ArrayView& other = a.rank() >= b.rank() ? b : a;
  const int missing = shape.rank - other.rank();
  bool compatible = missing <= 1;
  for (int d = 1; compatible && d < shape.rank; ++d) {
    compatible = shape.dimensions[d] == other.dimension(d - missing);
  }
  if (!compatible)
    return call.Fail(sqlstate::kArraySubscriptError, "cannot concatenate incompatible arrays");
  ArrayDimension& outer = shape.dimensions[0];
  if (!MakeDimension(call, outer.lower,
                     outer.length + (missing == 0 ? other.dimension(0).length : 1), outer)) {
    return {};
  }
  ArrayBuilder builder = BuilderLike(a);
  builder.AddElements(a, 0, a.size());
  builder.AddElements(b, 0, b.size());
  return ArrayResult(call, builder, shape);
}

class Filler {
 public:
  explicit Filler(Call& call) : element_(call) {}

  Bytes Fill(Call& call, OptionalElement value) const {
    const uint32_t arg_count = call.site().arg_count;
    for (uint32_t i = 1; i < arg_count; ++i) {
      if (!CheckIntegerList(call, i)) return {};
    }
    const ArrayView lengths(call.RawArg(1));
    const ArrayView lowers(call.RawArg(arg_count - 1));
    if (lengths.size() > kMaxArrayDimensions) return TooManyDimensions(call);
    if (lowers.size() != lengths.size()) return WrongSubscripts(call);
    ArrayShape shape;
    shape.rank = static_cast<int>(lengths.size());
    for (int d = 0; d < shape.rank; ++d) {
      const int32_t lower = arg_count > 2 ? lowers.At<int32_t>(d) : 1;
      if (!MakeDimension(call, lower, lengths.At<int32_t>(d), shape.dimensions[d])) return {};
    }
    if (!CheckShape(call, shape, element_.width)) return {};
    ArrayBuilder builder = element_.NewBuilder();
    for (uint32_t left = shape.ElementCount(); left > 0; --left) {
      AddOptional(builder, value);
      if (!KeepBuilding(call, builder)) return {};
    }
    return ArrayResult(call, builder, shape);
  }

 private:
  static Failure WrongSubscripts(Call& call) {
    return call.Fail(sqlstate::kArraySubscriptError, "wrong number of array subscripts");
  }
  static bool CheckIntegerList(Call& call, uint32_t position) {
    if (call.IsNullArg(position)) {
      return call.Fail(sqlstate::kNullValueNotAllowed,
                       "dimension array or low bound array cannot be null");
    }
    const ArrayView list(call.RawArg(position));
    if (list.rank() > 1) return WrongSubscripts(call);
    if (list.has_nulls())
      return call.Fail(sqlstate::kNullValueNotAllowed, "dimension values cannot be null");
    return true;
  }

  ResultElement element_;
};

Bytes Trim(Call& call, std::string_view stored, int32_t count) {
  const ArrayView array(stored);
  ArrayShape shape = array.shape();
  const int32_t length = shape.dimensions[0].length;
  if (count < 0 || count > length) {
    return call.Fail(sqlstate::kArraySubscriptError,
                     "number of elements to trim must be between 0 and ", length);
  }
  shape.dimensions[0].length -= count;
  for (ArrayDimension& dimension : shape.dimensions) dimension.lower = 1;
  ArrayBuilder builder = BuilderLike(array);
  builder.AddElements(array, 0, shape.ElementCount());
  return ArrayResult(call, builder, shape);
}

Bytes Reverse(Call& call, std::string_view stored) {
  const ArrayView array(stored);
  std::vector<uint32_t> places = ItemPlaces(array);
  std::reverse(places.begin(), places.end());
  return SelectItems(call, array, places, array.shape().dimensions[0].lower);
}

class Joiner {
 public:
  std::string Join(Call& call, OptionalArray stored, std::optional<std::string_view> delimiter) {
    if (!stored || !delimiter) return call.Null();
    const bool shows_nulls = call.site().arg_count > 2 && !call.IsNullArg(2);
    const ArrayView array(*stored);
    std::string out;
    std::string_view separator;
    for (uint32_t i = 0; i < array.size(); ++i) {
      if (array.IsNull(i) && !shows_nulls) continue;
      const auto text = array.IsNull(i) ? call.RawArg(2)
                                        : outputs_.Apply(call, array.element_type(), array.Raw(i));
      if (!text || !CheckSize(call, out.size())) return {};
      Append(out, separator, *text);
      separator = *delimiter;
    }
    return out;
  }

 private:
  TypeCalls outputs_{TENON_OP_OUTPUT};
};

class Unnest {
 public:
  static constexpr double kEstimatedRows = 10;

  void Start(std::string_view array) {
    array_ = array;
    next_ = 0;
  }
  bool Next(OutputRow& row) {
    const ArrayView array(array_);
    if (next_ == array.size()) return false;
    array.IsNull(next_) ? row.SetNull(0) : row.Set(0, Raw{array.Raw(next_)});
    ++next_;
    return true;
  }

 private:
  std::string_view array_;
  uint32_t next_ = 0;
};

class SubscriptSeries {
 public:
  static constexpr double kEstimatedRows = 10;

  void Start(Call& call, std::string_view stored, int32_t number) {
    const ArrayView array(stored);
    rest_ = number >= 1 && number <= array.rank() ? array.dimension(number - 1) : ArrayDimension{};
    reversed_ = call.site().arg_count > 2 && ValueAt<bool>(call.arg(2), call.row());
  }
  bool Next(OutputRow& row) {
    if (rest_.length == 0) return false;
    row.Set(0, reversed_ ? rest_.upper() : rest_.lower++);
    --rest_.length;
    return true;
  }

 private:
  ArrayDimension rest_;
  bool reversed_ = false;
};

constexpr char kAppend[] = "(anycompatiblearray, anycompatible) -> anycompatiblearray";
constexpr char kPrepend[] = "(anycompatible, anycompatiblearray) -> anycompatiblearray";
constexpr char kConcatenate[] = "(anycompatiblearray, anycompatiblearray) -> anycompatiblearray";

constexpr ScalarRow kFunctions[] = {
    {"cardinality", "(anyarray) -> int4", kNeverFails, Kernel<Cardinality>},
    {"array_ndims", "(anyarray) -> int4", kNeverFails, Kernel<Rank>},
    {"array_dims", "(anyarray) -> text", kNeverFails, Kernel<Dimensions>},
    {"array_length", "(anyarray, int4) -> int4", kNeverFails, Kernel<Length>},
    {"array_lower", "(anyarray, int4) -> int4", kNeverFails, Kernel<Lower>},
    {"array_upper", "(anyarray, int4) -> int4", kNeverFails, Kernel<Upper>},
    {"array_append", kAppend, kTakesNulls, Kernel<&Extender::Append>},
    {"||", kAppend, kTakesNulls, Kernel<&Extender::Append>},
    {"array_prepend", kPrepend, kTakesNulls, Kernel<&Extender::Prepend>},
    {"||", kPrepend, kTakesNulls, Kernel<&Extender::Prepend>},
    {"array_cat", kConcatenate, kTakesNulls, Kernel<Concatenate>},
    {"||", kConcatenate, kTakesNulls, Kernel<Concatenate>},
    {"array_fill", "(anyelement, int4[]) -> anyarray", kTakesNulls, Kernel<&Filler::Fill>},
    {"array_fill", "(anyelement, int4[], int4[]) -> anyarray", kTakesNulls, Kernel<&Filler::Fill>},
    {"trim_array", "(anyarray, int4) -> anyarray", kImmutable, Kernel<Trim>},
    {"array_reverse", "(anyarray) -> anyarray", kImmutable, Kernel<Reverse>},
    {"array_to_string", "(anyarray, text) -> text", kStable, Kernel<&Joiner::Join>},
    {"array_to_string", "(anyarray, text, text) -> text", kStable | kTakesNulls,
     Kernel<&Joiner::Join>},
};

constexpr TableRow kTableFunctions[] = {
    {"unnest", "(anyarray) -> setof anyelement", kImmutable, TableFunction<Unnest>},
    {"generate_subscripts", "(anyarray, int4) -> setof int4", kImmutable,
     TableFunction<SubscriptSeries>},
    {"generate_subscripts", "(anyarray, int4, bool) -> setof int4", kImmutable,
     TableFunction<SubscriptSeries>},
};

}  // namespace

void RegisterArrayFunctions(Registrar& registrar) {
  registrar.Add(kFunctions);
  registrar.Add(kTableFunctions);
}

}  // namespace tenon::builtins
