#include "plugins/lib/calendar/interval.h"

#include <cmath>
#include <cstdint>

namespace tenon::calendar {
namespace {

// Rounds away the noise of binary fractions below a millionth.
double Tidy(double value) { return std::rint(value * 1e6) / 1e6; }

// Scales each part; fractions of a month become days, and fractions of a day microseconds.
template <typename Scale>
Checked<Interval> ScaleParts(Interval span, Scale scale) {
  const double months = scale(span.months);
  const double days = scale(span.days);
  if (!(std::fabs(months) < 0x1p32) || !(std::fabs(days) < 0x1p32)) return OutOfRange("interval");
  const double spilled_days = Tidy((months - std::trunc(months)) * kDaysPerMonth);
  double seconds =
      Tidy((days - std::trunc(days) + spilled_days - std::trunc(spilled_days)) * 86400);
  const double carried_days = std::trunc(seconds / 86400);
  seconds -= carried_days * 86400;
  const double micros = std::rint(scale(static_cast<double>(span.micros)) + seconds * kSecond);
  if (!(micros >= -0x1p63 && micros < 0x1p63)) return OutOfRange("interval");
  return MakeInterval(
      static_cast<int64_t>(months),
      static_cast<int64_t>(std::trunc(days) + carried_days + std::trunc(spilled_days)),
      static_cast<int64_t>(micros));
}

// Moves whole multiples of `ratio` from `small` to `large`.
void Carry(int64_t& large, int64_t& small, int64_t ratio) {
  large += small / ratio;
  small %= ratio;
}

// Borrows one `large` if `sign` opposes it.
void Borrow(int64_t& large, int64_t& small, int64_t ratio, int64_t sign) {
  const int direction = large > 0 && sign < 0 ? 1 : large < 0 && sign > 0 ? -1 : 0;
  large -= direction;
  small += direction * ratio;
}

Checked<Interval> JustifyParts(Interval span, bool hours, bool month_days) {
  if (Infinite(span) != 0) return span;
  int64_t months = span.months;
  int64_t days = span.days;
  if (hours) Carry(days, span.micros, kDay);
  if (month_days) {
    Carry(months, days, kDaysPerMonth);
    Borrow(months, days, kDaysPerMonth, days == 0 && hours ? span.micros : days);
  }
  if (hours) Borrow(days, span.micros, kDay, span.micros);
  return MakeInterval(months, days, span.micros);
}

Checked<Interval> AddScaled(Interval a, Interval b, int sign) {
  const int first = Infinite(a);
  const int second = sign * Infinite(b);
  if (first * second < 0) return OutOfRange("interval");
  if (first != 0 || second != 0) return InfiniteInterval(first + second);
  const __int128 wide_sign = sign;
  return MakeInterval(a.months + wide_sign * b.months, a.days + wide_sign * b.days,
                      a.micros + wide_sign * b.micros);
}

}  // namespace

Checked<Interval> MakeInterval(__int128 months, __int128 days, __int128 micros) {
  const Interval span = {static_cast<int64_t>(micros), static_cast<int32_t>(days),
                         static_cast<int32_t>(months)};
  if (!FitsInt32(months) || !FitsInt32(days) || !FitsInt64(micros) || Infinite(span) != 0)
    return OutOfRange("interval");
  return span;
}

Checked<Interval> FitInterval(Interval span, int32_t typmod) {
  if (typmod < 0 || Infinite(span) != 0) return span;
  const int fields = typmod >> 16;
  if (fields == kYearField) span.months -= span.months % 12;
  if (fields < kDayField) span.days = 0;
  if (fields < kHourField) span.micros = 0;
  if (fields < kSecondField) span.micros -= span.micros % (fields < kMinuteField ? kHour : kMinute);
  const __int128 rounded = RoundMicros(span.micros, typmod & kFullPrecision);
  return MakeInterval(span.months, span.days, rounded);
}

Checked<Interval> Negate(Interval span) { return AddScaled({}, span, -1); }
Checked<Interval> Add(Interval a, Interval b) { return AddScaled(a, b, 1); }
Checked<Interval> Subtract(Interval a, Interval b) { return AddScaled(a, b, -1); }

Checked<Interval> Multiply(Interval span, double factor) {
  if (Infinite(span) == 0 && !std::isinf(factor))
    return ScaleParts(span, [&](double part) { return part * factor; });
  if (std::isnan(factor) || factor == 0 || span.span() == 0) return OutOfRange("interval");
  return InfiniteInterval((span.span() > 0) == (factor > 0) ? 1 : -1);
}

Checked<Interval> Divide(Interval span, double divisor) {
  if (divisor == 0) return Fault{sqlstate::kDivisionByZero, "division by zero"};
  if (Infinite(span) == 0) return ScaleParts(span, [&](double part) { return part / divisor; });
  if (!std::isfinite(divisor)) return OutOfRange("interval");
  return InfiniteInterval(divisor > 0 ? Infinite(span) : -Infinite(span));
}

Checked<Interval> JustifyHours(Interval span) { return JustifyParts(span, true, false); }
Checked<Interval> JustifyDays(Interval span) { return JustifyParts(span, false, true); }
Checked<Interval> Justify(Interval span) { return JustifyParts(span, true, true); }

}  // namespace tenon::calendar
