// array_agg. It cannot merge groups, so that elements keep the order of the rows.
#include "plugins/builtins/common/value_log.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

struct Elements {
  using Site = ResultElement;

  void Add(Call& call, OptionalElement element) {
    log.Add(call, element ? std::optional(element->bytes) : std::nullopt);
  }
  Bytes Finish(Call& call) const {
    if (log.size() == 0) return call.Null();
    ArrayBuilder builder = SiteState<Site>(call).NewBuilder();
    for (ValueLog::Cursor cursor(log); !cursor.done();) {
      const std::optional<std::string_view> element = cursor.Next();
      element ? builder.Add(*element) : builder.AddNull();
    }
    return ArrayResult(call, builder);
  }

  ValueLog log;
};

struct Subarrays {
  void Add(Call& call, OptionalArray stored) {
    if (!stored) {
      call.Fail(sqlstate::kNullValueNotAllowed, "cannot accumulate null arrays");
    } else if (log.size() == 0 && ArrayView(*stored).empty()) {
      call.Fail(sqlstate::kArraySubscriptError, "cannot accumulate empty arrays");
    } else if (log.size() > 0 && ArrayView(*stored).shape() != First().shape()) {
      call.Fail(sqlstate::kArraySubscriptError,
                "cannot accumulate arrays of different dimensionality");
    } else if (ArrayView(*stored).rank() == kMaxArrayDimensions) {
      TooManyDimensions(call);
    } else {
      log.Add(call, stored);
    }
  }
  Bytes Finish(Call& call) const {
    if (log.size() == 0) return call.Null();
    const ArrayView first = First();
    ArrayShape shape = ArrayShape::List(log.size());
    for (int d = 0; d < first.rank(); ++d) shape.dimensions[shape.rank++] = first.dimension(d);
    ArrayBuilder builder = BuilderLike(first);
    for (ValueLog::Cursor cursor(log); !cursor.done();) {
      builder.AddElements(ArrayView(cursor.Next().value()), 0, first.size());
    }
    return ArrayResult(call, builder, shape);
  }
  ArrayView First() const { return ArrayView(ValueLog::Cursor(log).Next().value()); }

  ValueLog log;
};

constexpr AggregateRow kAggregates[] = {
    {"array_agg", "(anynonarray) -> anyarray", kTakesNulls, Aggregate<&Elements::Finish>},
    {"array_agg", "(anyarray) -> anyarray", kTakesNulls, Aggregate<&Subarrays::Finish>},
};

}  // namespace

void RegisterArrayAggregates(Registrar& registrar) { registrar.Add(kAggregates); }

}  // namespace tenon::builtins
