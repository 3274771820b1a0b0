// Sums, spreads and regressions of floats, by the method of Youngs and Cramer.
#include <cmath>
#include <limits>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/number/float_checks.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

template <typename T>
struct Sum {
  void Add(Call& call, T value) {
    sum = seen ? AddFloats(call, sum, value) : value;
    seen = true;
  }
  void Merge(Call& call, const Sum& other) {
    if (other.seen) Add(call, other.sum);
  }
  T Finish(Call& call) const {
    if (!seen) return call.Null();
    return sum;
  }

  T sum;
  bool seen;
};

// One variable's sum, and the sum of its squared distances from its mean.
struct Variable {
  // Adds the nth value, and returns n times its distance from the new mean. PostgreSQL rounds
  // differently for one variable and for two, so the caller weighs the squared distance.
  double Add(Call& call, double value, double n, double (*weigh)(double product, double n)) {
    const bool was_finite = !std::isinf(sum) && !std::isinf(value);
    sum += value;
    const double distance = value * n - sum;
    if (n > 1) squares += weigh(distance * distance, n);
    if (std::isinf(sum) || std::isinf(squares) || std::isnan(value)) {
      if (was_finite && !std::isnan(value)) FloatOverflow(call);
      squares = kNaN;
    }
    return distance;
  }

  // Both sides have values. Returns the distance between their means.
  double Merge(Call& call, double n, const Variable& other, double other_n) {
    const double distance = sum / n - other.sum / other_n;
    sum = AddFloats(call, sum, other.sum);
    squares = CheckFloat(
        call, squares + other.squares + n * other_n * distance * distance / (n + other_n), false);
    return distance;
  }

  double sum;
  double squares;
};

double Divided(double product, double n) { return product / (n * (n - 1)); }
double Scaled(double product, double n) { return product * (1 / (n * (n - 1))); }

double Ratio(Call& call, double total, double count) {
  if (count <= 0) return call.Null();
  return total / count;
}

template <typename T>
struct Moments {
  void Add(Call& call, T value) { x.Add(call, value, ++n, Divided); }
  void Merge(Call& call, const Moments& other) {
    if (n == 0) {
      x = other.x;
    } else if (other.n != 0) {
      x.Merge(call, n, other.x, other.n);
    }
    n += other.n;
  }
  double Average(Call& call) const { return Ratio(call, x.sum, n); }
  double PopulationVariance(Call& call) const { return Ratio(call, x.squares, n); }
  double SampleVariance(Call& call) const { return Ratio(call, x.squares, n - 1); }
  double PopulationDeviation(Call& call) const { return std::sqrt(PopulationVariance(call)); }
  double SampleDeviation(Call& call) const { return std::sqrt(SampleVariance(call)); }

  double n;
  Variable x;
};

struct Regression {
  void Add(Call& call, double y_value, double x_value) {
    ++n;
    const double product = x.Add(call, x_value, n, Scaled) * y.Add(call, y_value, n, Scaled);
    if (n > 1) products += Scaled(product, n);
    if (std::isnan(x.squares) || std::isnan(y.squares)) products = kNaN;
  }
  void Merge(Call& call, const Regression& other) {
    if (n == 0) {
      *this = other;
    } else if (other.n != 0) {
      const double product =
          x.Merge(call, n, other.x, other.n) * y.Merge(call, n, other.y, other.n);
      products += other.products + n * other.n * product / (n + other.n);
      n += other.n;
    }
  }

  int64_t Count() const { return static_cast<int64_t>(n); }
  double Sxx(Call& call) const { return Unless(call, n == 0, x.squares); }
  double Syy(Call& call) const { return Unless(call, n == 0, y.squares); }
  double Sxy(Call& call) const { return Unless(call, n == 0, products); }
  double AverageX(Call& call) const { return Ratio(call, x.sum, n); }
  double AverageY(Call& call) const { return Ratio(call, y.sum, n); }
  double PopulationCovariance(Call& call) const { return Ratio(call, products, n); }
  double SampleCovariance(Call& call) const { return Ratio(call, products, n - 1); }
  double Correlation(Call& call) const {
    return Unless(call, x.squares == 0 || y.squares == 0,
                  products / std::sqrt(x.squares * y.squares));
  }
  double Determination(Call& call) const {
    return Unless(call, x.squares == 0,
                  y.squares == 0 ? 1 : products * products / (x.squares * y.squares));
  }
  double Slope(Call& call) const { return Unless(call, x.squares == 0, products / x.squares); }
  double Intercept(Call& call) const {
    return Unless(call, x.squares == 0, (y.sum - x.sum * products / x.squares) / n);
  }

  static double Unless(Call& call, bool undefined, double value) {
    if (undefined) return call.Null();
    return value;
  }

  double n;
  Variable x;
  Variable y;
  double products;
};

template <typename T>
constexpr AggregateRow kAggregates[] = {
    {"sum", "($) -> $", kImmutable, Aggregate<&Sum<T>::Finish>},
    {"avg", "($) -> float8", kImmutable, Aggregate<&Moments<T>::Average>},
    {"var_pop", "($) -> float8", kImmutable, Aggregate<&Moments<T>::PopulationVariance>},
    {"var_samp", "($) -> float8", kImmutable, Aggregate<&Moments<T>::SampleVariance>},
    {"variance", "($) -> float8", kImmutable, Aggregate<&Moments<T>::SampleVariance>},
    {"stddev_pop", "($) -> float8", kImmutable, Aggregate<&Moments<T>::PopulationDeviation>},
    {"stddev_samp", "($) -> float8", kImmutable, Aggregate<&Moments<T>::SampleDeviation>},
    {"stddev", "($) -> float8", kImmutable, Aggregate<&Moments<T>::SampleDeviation>},
};

constexpr char kPair[] = "(float8, float8) -> float8";

constexpr AggregateRow kRegressions[] = {
    {"regr_count", "(float8, float8) -> int8", kImmutable, Aggregate<&Regression::Count>},
    {"regr_sxx", kPair, kImmutable, Aggregate<&Regression::Sxx>},
    {"regr_syy", kPair, kImmutable, Aggregate<&Regression::Syy>},
    {"regr_sxy", kPair, kImmutable, Aggregate<&Regression::Sxy>},
    {"regr_avgx", kPair, kImmutable, Aggregate<&Regression::AverageX>},
    {"regr_avgy", kPair, kImmutable, Aggregate<&Regression::AverageY>},
    {"regr_r2", kPair, kImmutable, Aggregate<&Regression::Determination>},
    {"regr_slope", kPair, kImmutable, Aggregate<&Regression::Slope>},
    {"regr_intercept", kPair, kImmutable, Aggregate<&Regression::Intercept>},
    {"covar_pop", kPair, kImmutable, Aggregate<&Regression::PopulationCovariance>},
    {"covar_samp", kPair, kImmutable, Aggregate<&Regression::SampleCovariance>},
    {"corr", kPair, kImmutable, Aggregate<&Regression::Correlation>},
};

}  // namespace

void RegisterFloatAggregates(Registrar& registrar) {
  AddFor(registrar, "float4", kAggregates<float>);
  AddFor(registrar, "float8", kAggregates<double>);
  registrar.Add(kRegressions);
}

}  // namespace tenon::builtins
