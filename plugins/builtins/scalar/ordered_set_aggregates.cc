// Percentiles and mode. Their values arrive sorted.
#include <cmath>
#include <vector>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/common/value_log.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/number/float_text.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using Sorted = std::vector<std::string_view>;

// Each of these finds the stored form of a percentile, which may be empty if the call has failed.
struct Discrete {
  explicit Discrete(Call& /*call*/) {}

  std::string At(Call& /*call*/, const Sorted& values, double fraction) {
    const auto place =
        static_cast<size_t>(std::ceil(fraction * static_cast<double>(values.size())));
    return std::string(values[place == 0 ? 0 : place - 1]);
  }
};

// Interpolates by the type's own operators.
class Continuous {
 public:
  explicit Continuous(Call& call) {
    const Oid type = call.site().arg_types[1];
    const Oid same[] = {type, type};
    const Oid scaled[] = {type, TENON_OID_FLOAT8};
    if (subtract_.OpenFunction(call, "-", same) && multiply_.OpenFunction(call, "*", scaled)) {
      add_.OpenFunction(call, "+", same);
    }
  }

  std::string At(Call& call, const Sorted& values, double fraction) {
    double whole = 0;
    const double part = std::modf(fraction * static_cast<double>(values.size() - 1), &whole);
    const std::string_view low = values[static_cast<size_t>(whole)];
    if (part == 0) return std::string(low);
    const bool computed = Apply(call, subtract_, values[static_cast<size_t>(whole) + 1], low) &&
                          Apply(call, multiply_, subtract_.result(),
                                {reinterpret_cast<const char*>(&part), sizeof part}) &&
                          Apply(call, add_, multiply_.result(), low);
    return std::string(computed ? add_.result() : "");
  }

 private:
  // Both operands are of fixed width.
  static bool Apply(Call& call, Callee& operation, std::string_view a, std::string_view b) {
    Word128 values[2] = {};
    uint8_t not_null = 0;
    Vector first{&values[0], &not_null, 0, static_cast<uint8_t>(a.size()), 0, 0};
    Vector second{&values[1], &not_null, 0, static_cast<uint8_t>(b.size()), 0, 0};
    SetRaw(first, 0, a);
    SetRaw(second, 0, b);
    const Vector* args[] = {&first, &second};
    return operation.Invoke(call, args);
  }

  Callee subtract_;
  Callee multiply_;
  Callee add_;
};

template <typename Method>
struct Percentile {
  struct Site {
    explicit Site(Call& call) : method(call) {}
    Method method;
    std::string result;
  };

  void Add(Call& call, Raw direct, Raw value) {
    if (log.size() == 0) fractions.Assign(call, direct.bytes);
    log.Add(call, value.bytes);
  }

  Raw One(Call& call) const {
    if (log.size() == 0) return call.Null();
    return {Find(call, Values(), Load<double>(fractions.view().data()))};
  }

  Bytes Many(Call& call) const {
    if (log.size() == 0) return call.Null();
    const Sorted values = Values();
    const ArrayView wanted(fractions.view());
    ArrayBuilder builder = ResultElement(call).NewBuilder();
    for (uint32_t i = 0; i < wanted.size(); ++i) {
      wanted.IsNull(i) ? builder.AddNull() : builder.Add(Find(call, values, wanted.At<double>(i)));
      if (call.failed() || !KeepBuilding(call, builder)) return {};
    }
    return ArrayResult(call, builder, wanted.shape());
  }

  Sorted Values() const {
    Sorted values;
    for (ValueLog::Cursor cursor(log); !cursor.done();) values.push_back(cursor.Next().value());
    return values;
  }

  static std::string_view Find(Call& call, const Sorted& values, double fraction) {
    if (!(fraction >= 0 && fraction <= 1)) {
      FloatText text;
      return call.Fail(sqlstate::kNumericValueOutOfRange, "percentile value ",
                       FormatFloat(fraction, 1, text), " is not between 0 and 1");
    }
    Site& site = SiteState<Site>(call);
    return site.result = site.method.At(call, values, fraction);
  }

  GroupBuffer fractions;
  ValueLog log;
};

// Keeps the first of the longest runs of equal values.
struct Mode {
  struct Site {
    explicit Site(Call& call) { key.OpenOperation(call, TENON_OP_KEY, call.site().arg_types[0]); }
    Callee key;
  };

  void Add(Call& call, Raw value) {
    Callee& key = SiteState<Site>(call).key;
    if (!key.Apply(call, value.bytes)) return;
    if (run_length == 0 || key.result() != run_key.view()) {
      if (!run_key.Assign(call, key.result()) || !run_value.Assign(call, value.bytes)) return;
      run_length = 0;
    }
    if (++run_length <= best_length) return;
    best_length = run_length;
    best.Assign(call, run_value.view());
  }
  Raw Finish(Call& call) const {
    if (best_length == 0) return call.Null();
    return {best.view()};
  }

  GroupBuffer run_key;
  GroupBuffer run_value;
  GroupBuffer best;
  int64_t run_length;
  int64_t best_length;
};

constexpr AggregateRow kDiscrete[] = {
    {"percentile_disc", "(float8, anyelement) -> anyelement", kOrderedSet,
     Aggregate<&Percentile<Discrete>::One>},
    {"percentile_disc", "(float8[], anyelement) -> anyarray", kOrderedSet,
     Aggregate<&Percentile<Discrete>::Many>},
    {"mode", "(anyelement) -> anyelement", kOrderedSet, Aggregate<&Mode::Finish>},
};

constexpr AggregateRow kContinuous[] = {
    {"percentile_cont", "(float8, $) -> $", kOrderedSet, Aggregate<&Percentile<Continuous>::One>},
    {"percentile_cont", "(float8[], $) -> $[]", kOrderedSet,
     Aggregate<&Percentile<Continuous>::Many>},
};

}  // namespace

void RegisterOrderedSetAggregates(Registrar& registrar) {
  registrar.Add(kDiscrete);
  AddFor(registrar, "float8", kContinuous);
  AddFor(registrar, "interval", kContinuous);
}

}  // namespace tenon::builtins
