// generate_series over timestamps.
#include <optional>

#include "plugins/builtins/datetime/adapter.h"

namespace tenon::datetime {
namespace {

class Series {
 public:
  void Start(Call& call, Timestamp first, Timestamp last, Interval step) {
    next_ = first;
    last_ = last;
    step_ = step;
    if (step.span() == 0) {
      call.Abort(sqlstate::kInvalidParameterValue, "step size cannot equal zero");
    } else if (Infinite(step) != 0) {
      call.Abort(sqlstate::kInvalidParameterValue, "step size cannot be infinite");
    } else if (call.site().arg_count == 4) {
      zone_ = Unwrap(call, ZoneReference::Find(call.RawArg(3), context_.Get(call).zone)).zone();
    } else if (call.site().arg_types[0] == kTimestampTzOid) {
      zone_ = context_.Get(call).zone;
    }
  }

  bool Next(Call& call, OutputRow& row) {
    if (step_.span() > 0 ? next_ > last_ : next_ < last_) return false;
    row.Set(0, next_);
    next_ = Unwrap(call, AddInterval(next_, step_, zone_ ? &*zone_ : nullptr));
    return true;
  }

 private:
  ContextCache context_;
  std::optional<Zone> zone_;
  Timestamp next_ = 0;
  Timestamp last_ = 0;
  Interval step_ = {};
};

constexpr TableRow kFunctions[] = {
    {"generate_series", "(timestamp, timestamp, interval) -> setof timestamp", kImmutable,
     TableFunction<Series>},
    {"generate_series", "(timestamptz, timestamptz, interval) -> setof timestamptz", kStable,
     TableFunction<Series>},
    {"generate_series", "(timestamptz, timestamptz, interval, text) -> setof timestamptz",
     kImmutable, TableFunction<Series>},
};

}  // namespace

void RegisterSeries(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::datetime
