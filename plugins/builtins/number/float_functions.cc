// Mathematical functions of float8.
#include <cmath>
#include <numbers>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/number/float_checks.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;

using Unary = double (*)(double);

Failure InputOutOfRange(Call& call) {
  return call.Fail(sqlstate::kNumericValueOutOfRange, "input is out of range");
}

template <Unary Function>
double Total(double x) {
  return Function(x);
}

// A function that gives NaN exactly outside its domain.
template <Unary Function>
double Partial(Call& call, double x) {
  const double result = Function(x);
  if (std::isnan(result) && !std::isnan(x)) return InputOutOfRange(call);
  return result;
}

template <Unary Function>
double Logarithm(Call& call, double x) {
  if (x <= 0) {
    return call.Fail(sqlstate::kInvalidArgumentForLogarithm, "cannot take logarithm of ",
                     x == 0 ? "zero" : "a negative number");
  }
  return Function(x);
}

double Sign(double x) { return int{x > 0} - int{x < 0}; }
double Pi() { return std::numbers::pi; }
double Cot(double x) { return 1 / std::tan(x); }
double Atan2(double y, double x) { return std::atan2(y, x); }

double SquareRoot(Call& call, double x) {
  if (x < 0) {
    return call.Fail(sqlstate::kInvalidArgumentForPowerFunction,
                     "cannot take square root of a negative number");
  }
  return std::sqrt(x);
}

double Exp(Call& call, double x) {
  return CheckFloat(call, std::exp(x), std::isinf(x), std::isinf(x));
}

double Power(Call& call, double base, double exponent) {
  if (base == 0 && exponent < 0) {
    return call.Fail(sqlstate::kInvalidArgumentForPowerFunction,
                     "zero raised to a negative power is undefined");
  }
  if (base < 0 && !std::isnan(exponent) && std::floor(exponent) != exponent) {
    return call.Fail(sqlstate::kInvalidArgumentForPowerFunction,
                     "a negative number raised to a non-integer power yields a complex result");
  }
  const bool infinite = std::isinf(base) || std::isinf(exponent);
  return CheckFloat(call, std::pow(base, exponent), infinite, infinite || base == 0);
}

double Gamma(Call& call, double x) {
  if (std::isnan(x) || x == HUGE_VAL) return x;
  const double result = std::tgamma(x);
  if (std::isnan(result)) return FloatOverflow(call);
  return CheckFloat(call, result, false, false);
}

double LogGamma(Call& call, double x) {
  int sign = 0;
  return CheckFloat(call, lgamma_r(x, &sign), std::isinf(x));
}

double Degrees(Call& call, double x) {
  return CheckFloat(call, x / kRadiansPerDegree, std::isinf(x), x == 0);
}

double Radians(Call& call, double x) {
  return CheckFloat(call, x * kRadiansPerDegree, std::isinf(x), x == 0);
}

// Functions in degrees are scaled by their own values at 30, 45 and 60 degrees, so that those
// angles and the right angles give exact results.

double SineUpTo30(double x) {
  return std::sin(x * kRadiansPerDegree) / std::sin(30 * kRadiansPerDegree) / 2;
}

double CosineUpTo60(double x) {
  return 1 - (1 - std::cos(x * kRadiansPerDegree)) / (1 - std::cos(60 * kRadiansPerDegree)) / 2;
}

// An angle brought into the first quadrant, with the signs that this drops.
struct Quadrant {
  explicit Quadrant(double degrees) : angle(std::fmod(std::fabs(degrees), 360)) {
    if (degrees < 0) sine_sign = -1;
    if (angle > 180) {
      angle = 360 - angle;
      sine_sign = -sine_sign;
    }
    if (angle > 90) {
      angle = 180 - angle;
      cosine_sign = -1;
    }
  }
  double Sine() const {
    return sine_sign * (angle <= 30 ? SineUpTo30(angle) : CosineUpTo60(90 - angle));
  }
  double Cosine() const {
    return cosine_sign * (angle <= 60 ? CosineUpTo60(angle) : SineUpTo30(90 - angle));
  }
  double Tangent() const { return Sine() / Cosine(); }
  double Cotangent() const { return Cosine() / Sine(); }

  double angle;
  double sine_sign = 1;
  double cosine_sign = 1;
};

double Sind(double x) { return Quadrant(x).Sine(); }
double Cosd(double x) { return Quadrant(x).Cosine(); }
// Adding zero turns -0 into 0.
double Tand(double x) { return Quadrant(x).Tangent() / Quadrant(45).Tangent() + 0.0; }
double Cotd(double x) { return Quadrant(x).Cotangent() / Quadrant(45).Cotangent() + 0.0; }

double ScaledAsin(double x) { return std::asin(x) / std::asin(0.5) * 30; }
double ScaledAcos(double x) { return std::acos(x) / std::acos(0.5) * 60; }

double Asind(double x) {
  if (x < 0) return -Asind(-x);
  return x <= 0.5 ? ScaledAsin(x) : 90 - ScaledAcos(x);
}

double Acosd(double x) {
  if (x < 0) return 90 + Asind(-x);
  return x <= 0.5 ? 90 - ScaledAsin(x) : ScaledAcos(x);
}

double Atand(double x) { return std::atan(x) / std::atan(1.0) * 45; }
double Atan2d(double y, double x) { return std::atan2(y, x) / std::atan(1.0) * 45; }

int32_t WidthBucket(Call& call, double value, double low, double high, int32_t count) {
  const char* problem = nullptr;
  if (count <= 0) {
    problem = "count must be greater than zero";
  } else if (std::isnan(value) || std::isnan(low) || std::isnan(high)) {
    problem = "operand, lower bound, and upper bound cannot be NaN";
  } else if (std::isinf(low) || std::isinf(high)) {
    problem = "lower and upper bounds must be finite";
  } else if (low == high) {
    problem = "lower bound cannot equal upper bound";
  }
  if (problem != nullptr)
    return call.Fail(sqlstate::kInvalidArgumentForWidthBucketFunction, problem);
  if (low > high) return WidthBucket(call, -value, -low, -high, count);
  if (value < low) return 0;
  if (value >= high) {
    if (count == INT32_MAX) return OutOfRange(call, "integer");
    return count + 1;
  }
  const double fraction = std::isinf(high - low) ? (value / 2 - low / 2) / (high / 2 - low / 2)
                                                 : (value - low) / (high - low);
  return std::min(static_cast<int32_t>(count * fraction), count - 1) + 1;
}

constexpr char kUnary[] = "(float8) -> float8";
constexpr char kBinary[] = "(float8, float8) -> float8";

constexpr ScalarRow kFunctions[] = {
    {"round", kUnary, kNeverFails, Kernel<Total<rint>>},
    {"trunc", kUnary, kNeverFails, Kernel<Total<trunc>>},
    {"ceil", kUnary, kNeverFails, Kernel<Total<ceil>>},
    {"ceiling", kUnary, kNeverFails, Kernel<Total<ceil>>},
    {"floor", kUnary, kNeverFails, Kernel<Total<floor>>},
    {"sign", kUnary, kNeverFails, Kernel<Sign>},
    {"sqrt", kUnary, kImmutable, Kernel<SquareRoot>},
    {"|/", kUnary, kImmutable, Kernel<SquareRoot>},
    {"cbrt", kUnary, kNeverFails, Kernel<Total<cbrt>>},
    {"||/", kUnary, kNeverFails, Kernel<Total<cbrt>>},
    {"^", kBinary, kImmutable, Kernel<Power>},
    {"pow", kBinary, kImmutable, Kernel<Power>},
    {"power", kBinary, kImmutable, Kernel<Power>},
    {"exp", kUnary, kImmutable, Kernel<Exp>},
    {"ln", kUnary, kImmutable, Kernel<Logarithm<log>>},
    {"log", kUnary, kImmutable, Kernel<Logarithm<log10>>},
    {"log10", kUnary, kImmutable, Kernel<Logarithm<log10>>},
    {"erf", kUnary, kNeverFails, Kernel<Total<erf>>},
    {"erfc", kUnary, kNeverFails, Kernel<Total<erfc>>},
    {"gamma", kUnary, kImmutable, Kernel<Gamma>},
    {"lgamma", kUnary, kImmutable, Kernel<LogGamma>},
    {"pi", "() -> float8", kNeverFails, Kernel<Pi>},
    {"degrees", kUnary, kImmutable, Kernel<Degrees>},
    {"radians", kUnary, kImmutable, Kernel<Radians>},
    {"sin", kUnary, kImmutable, Kernel<Partial<sin>>},
    {"cos", kUnary, kImmutable, Kernel<Partial<cos>>},
    {"tan", kUnary, kImmutable, Kernel<Partial<tan>>},
    {"cot", kUnary, kImmutable, Kernel<Partial<Cot>>},
    {"asin", kUnary, kImmutable, Kernel<Partial<asin>>},
    {"acos", kUnary, kImmutable, Kernel<Partial<acos>>},
    {"atan", kUnary, kNeverFails, Kernel<Total<atan>>},
    {"atan2", kBinary, kNeverFails, Kernel<Atan2>},
    {"sind", kUnary, kImmutable, Kernel<Partial<Sind>>},
    {"cosd", kUnary, kImmutable, Kernel<Partial<Cosd>>},
    {"tand", kUnary, kImmutable, Kernel<Partial<Tand>>},
    {"cotd", kUnary, kImmutable, Kernel<Partial<Cotd>>},
    {"asind", kUnary, kImmutable, Kernel<Partial<Asind>>},
    {"acosd", kUnary, kImmutable, Kernel<Partial<Acosd>>},
    {"atand", kUnary, kNeverFails, Kernel<Atand>},
    {"atan2d", kBinary, kNeverFails, Kernel<Atan2d>},
    {"sinh", kUnary, kNeverFails, Kernel<Total<sinh>>},
    {"cosh", kUnary, kNeverFails, Kernel<Total<cosh>>},
    {"tanh", kUnary, kNeverFails, Kernel<Total<tanh>>},
    {"asinh", kUnary, kNeverFails, Kernel<Total<asinh>>},
    {"acosh", kUnary, kImmutable, Kernel<Partial<acosh>>},
    {"atanh", kUnary, kImmutable, Kernel<Partial<atanh>>},
    {"width_bucket", "(float8, float8, float8, int4) -> int4", kImmutable, Kernel<WidthBucket>},
};

}  // namespace

void RegisterFloatFunctions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
