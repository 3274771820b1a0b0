// Functions that compare the elements of arrays, which they do by their keys.
#include <algorithm>
#include <functional>
#include <unordered_set>
#include <vector>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using OptionalKey = std::optional<std::string_view>;

// Gives bytes that are equal exactly when two elements are: the stored form itself where that will
// do. Both methods give nothing for NULL and after a failure, and the next call may end the bytes.
class Identities {
 public:
  OptionalKey Of(Call& call, Oid type, const OptionalElement& element) {
    if (type != type_) {
      const tenon_type_info* info = DescribeBase(call, type);
      if (info == nullptr) return std::nullopt;
      bitwise_ = (info->flags & TENON_TYPE_BITWISE_EQUAL) != 0 && info->kind == TENON_KIND_BASE;
      if (!bitwise_ && keys_.For(call, type) == nullptr) return std::nullopt;
      type_ = type;
    }
    if (!element) return std::nullopt;
    return bitwise_ ? element->bytes : keys_.Apply(call, type, element->bytes);
  }

  OptionalKey At(Call& call, const ArrayView& array, uint32_t i) {
    if (array.IsNull(i)) return std::nullopt;
    return Of(call, array.element_type(), Raw{array.Raw(i)});
  }

 private:
  TypeCalls keys_{TENON_OP_KEY};
  Oid type_ = 0;
  bool bitwise_ = false;
};

class Finder {
 public:
  int32_t Position(Call& call, OptionalArray stored, OptionalElement wanted) {
    if (!stored) return call.Null();
    const ArrayView array(*stored);
    if (!CheckList(call, array, "searching for elements in") || array.empty()) return call.Null();
    const int32_t lower = array.dimension(0).lower;
    int64_t start = 0;
    if (call.site().arg_count > 2) {
      if (call.IsNullArg(2))
        return call.Fail(sqlstate::kNullValueNotAllowed, "initial position must not be null");
      start = std::max<int64_t>(int64_t{ValueAt<int32_t>(call.arg(2), call.row())} - lower, 0);
    }
    Want(call, array, wanted);
    for (int64_t i = start; i < array.size() && !call.failed(); ++i) {
      if (IsWanted(call, array, static_cast<uint32_t>(i))) return static_cast<int32_t>(lower + i);
    }
    return call.Null();
  }

  Bytes Positions(Call& call, OptionalArray stored, OptionalElement wanted) {
    if (!stored) return call.Null();
    const ArrayView array(*stored);
    if (!CheckList(call, array, "searching for elements in")) return {};
    ArrayBuilder positions(TENON_OID_INT4, sizeof(int32_t));
    Want(call, array, wanted);
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      if (IsWanted(call, array, i))
        positions.AddFixed(array.dimension(0).lower + static_cast<int32_t>(i));
    }
    return ArrayResult(call, positions);
  }

  Bytes Remove(Call& call, OptionalArray stored, OptionalElement unwanted) {
    if (!stored) return call.Null();
    const ArrayView array(*stored);
    if (!CheckList(call, array, "removing elements from")) return {};
    ArrayBuilder kept = BuilderLike(array);
    Want(call, array, unwanted);
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      if (!IsWanted(call, array, i)) kept.AddElement(array, i);
    }
    return ArrayResult(call, kept,
                       ArrayShape::List(kept.size(), array.shape().dimensions[0].lower));
  }

  Bytes Replace(Call& call, OptionalArray stored, OptionalElement from, OptionalElement to) {
    if (!stored) return call.Null();
    const ArrayView array(*stored);
    ArrayBuilder builder = BuilderLike(array);
    Want(call, array, from);
    for (uint32_t i = 0; i < array.size(); ++i) {
      IsWanted(call, array, i) ? AddOptional(builder, to) : builder.AddElement(array, i);
      if (call.failed() || !KeepBuilding(call, builder)) return {};
    }
    return ArrayResult(call, builder, array.shape());
  }

 private:
  static bool CheckList(Call& call, const ArrayView& array, std::string_view action) {
    if (array.rank() <= 1) return true;
    return call.Fail(sqlstate::kFeatureNotSupported, action,
                     " multidimensional arrays is not supported");
  }
  void Want(Call& call, const ArrayView& array, const OptionalElement& element) {
    wanted_ = identities_.Of(call, array.element_type(), element);
  }
  bool IsWanted(Call& call, const ArrayView& array, uint32_t i) {
    return identities_.At(call, array, i) == wanted_;
  }

  Identities identities_;
  std::optional<std::string> wanted_;
};

// @>, <@ and &&, under which NULL matches nothing.
class SetComparer {
 public:
  bool Contains(Call& call, std::string_view a, std::string_view b) {
    return !Any(call, b, a, false);
  }
  bool IsContained(Call& call, std::string_view a, std::string_view b) {
    return !Any(call, a, b, false);
  }
  bool Overlaps(Call& call, std::string_view a, std::string_view b) {
    return Any(call, a, b, true);
  }

 private:
  static constexpr uint32_t kMostScans = 8;

  // Whether any element of `probes` is in `stored`, or with `present` false, is not.
  bool Any(Call& call, std::string_view probes_stored, std::string_view stored, bool present) {
    const ArrayView probes(probes_stored);
    const ArrayView array(stored);
    const bool hashed = std::min(probes.size(), array.size()) > kMostScans;
    std::unordered_set<std::string> members;
    for (uint32_t i = 0; hashed && i < array.size() && !call.failed(); ++i) {
      if (const OptionalKey key = identities_.At(call, array, i)) members.emplace(*key);
    }
    for (uint32_t i = 0; i < probes.size() && !call.failed(); ++i) {
      const OptionalKey key = identities_.At(call, probes, i);
      if (key) probe_ = *key;
      if ((key && (hashed ? members.contains(probe_) : Scan(call, array))) == present) return true;
    }
    return false;
  }

  bool Scan(Call& call, const ArrayView& array) {
    for (uint32_t i = 0; i < array.size() && !call.failed(); ++i) {
      if (identities_.At(call, array, i) == probe_) return true;
    }
    return false;
  }

  Identities identities_;
  std::string probe_;
};

class Orderer {
 public:
  int32_t WidthBucket(Call& call, Raw value, std::string_view stored) {
    const ArrayView thresholds(stored);
    if (thresholds.rank() > 1) {
      return call.Fail(sqlstate::kArraySubscriptError, "thresholds must be one-dimensional array");
    }
    if (thresholds.has_nulls()) {
      return call.Fail(sqlstate::kNullValueNotAllowed, "thresholds array must not contain NULLs");
    }
    const Oid type = thresholds.element_type();
    const std::string key(keys_.Apply(call, type, value.bytes).value_or(""));
    uint32_t low = 0;
    for (uint32_t high = thresholds.size(); low < high && !call.failed();) {
      const uint32_t middle = (low + high) / 2;
      if (keys_.Apply(call, type, thresholds.Raw(middle)) > key) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return static_cast<int32_t>(low);
  }

  Bytes Sort(Call& call, std::string_view stored) {
    const uint32_t arg_count = call.site().arg_count;
    const bool descending = arg_count > 1 && ValueAt<bool>(call.arg(1), call.row());
    const bool nulls_first = arg_count > 2 ? ValueAt<bool>(call.arg(2), call.row()) : descending;
    const ArrayView array(stored);
    std::vector<uint32_t> places = ItemPlaces(array);
    const char null_key = array.rank() > 1 || nulls_first == descending ? kKeyNull : kKeyEnd;
    std::vector<std::string> keys(places.size());
    for (uint32_t i = 0; i < array.size(); ++i) {
      const OptionalKey key =
          array.IsNull(i) ? std::nullopt : keys_.Apply(call, array.element_type(), array.Raw(i));
      if (call.failed() || !call.CheckInterrupt()) return {};
      Append(keys[i / (array.size() / keys.size())], key ? kKeyValue : null_key, key.value_or(""));
    }
    std::stable_sort(places.begin(), places.end(), [&](uint32_t a, uint32_t b) {
      return descending ? keys[b] < keys[a] : keys[a] < keys[b];
    });
    return SelectItems(call, array, places, array.shape().dimensions[0].lower);
  }

 private:
  TypeCalls keys_{TENON_OP_KEY};
};

constexpr char kSetTest[] = "(anyarray, anyarray) -> bool";

constexpr ScalarRow kFunctions[] = {
    {"array_position", "(anycompatiblearray, anycompatible) -> int4", kTakesNulls,
     Kernel<&Finder::Position>},
    {"array_position", "(anycompatiblearray, anycompatible, int4) -> int4", kTakesNulls,
     Kernel<&Finder::Position>},
    {"array_positions", "(anycompatiblearray, anycompatible) -> int4[]", kTakesNulls,
     Kernel<&Finder::Positions>},
    {"array_remove", "(anycompatiblearray, anycompatible) -> anycompatiblearray", kTakesNulls,
     Kernel<&Finder::Remove>},
    {"array_replace", "(anycompatiblearray, anycompatible, anycompatible) -> anycompatiblearray",
     kTakesNulls, Kernel<&Finder::Replace>},
    {"@>", kSetTest, kImmutable, Kernel<&SetComparer::Contains>},
    {"<@", kSetTest, kImmutable, Kernel<&SetComparer::IsContained>},
    {"&&", kSetTest, kImmutable, Kernel<&SetComparer::Overlaps>},
    {"width_bucket", "(anycompatible, anycompatiblearray) -> int4", kImmutable,
     Kernel<&Orderer::WidthBucket>},
    {"array_sort", "(anyarray) -> anyarray", kImmutable, Kernel<&Orderer::Sort>},
    {"array_sort", "(anyarray, descending bool) -> anyarray", kImmutable, Kernel<&Orderer::Sort>},
    {"array_sort", "(anyarray, descending bool, nulls_first bool) -> anyarray", kImmutable,
     Kernel<&Orderer::Sort>},
};

}  // namespace

void RegisterArraySearch(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
