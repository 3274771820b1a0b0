// Counts of bytes in readable units.
#include <algorithm>
#include <array>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/number/numeric.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

constexpr std::array<std::string_view, 6> kUnits = {"bytes", "kB", "MB", "GB", "TB", "PB"};

// Uses the smallest unit in which the size is below 10240.
std::string PrettySize(const Decimal& bytes) {
  const Decimal limit(10240);
  Decimal size = bytes;
  size_t unit = 0;
  while (unit + 1 < kUnits.size() && Compare(size.Abs(), limit) >= 0) {
    ++unit;
    if (bytes.is_finite()) size = Quotient(bytes, Decimal(int64_t{1} << (10 * unit)), 0);
  }
  return Cat(size.ToString(), ' ', kUnits[unit]);
}

std::string PrettyInt8Size(int64_t bytes) { return PrettySize(Decimal(bytes)); }
std::string PrettyNumericSize(BytesRef bytes) { return PrettySize(ToDecimal(bytes)); }

int64_t SizeInBytes(Call& call, std::string_view text) {
  const size_t number_size = text.find_last_of("0123456789.") + 1;
  const DecimalOr number = decimal::Parse(text.substr(0, number_size));
  if (!number.ok() && &number.failure() == &decimal::kOverflow) return OutOfRange(call, "bigint");
  std::string_view name = TrimSpaces(text.substr(number_size));
  if (name.empty() || EqualsIgnoringCase(name, "B")) name = kUnits.front();
  const auto* unit = std::find_if(kUnits.begin(), kUnits.end(), [&](std::string_view known) {
    return EqualsIgnoringCase(name, known);
  });
  if (!number.ok() || unit == kUnits.end())
    return BadParameter(call, Cat("invalid size: ", Quoted(text)));
  const auto bytes = (*number * Decimal(int64_t{1} << (10 * (unit - kUnits.begin())))).ToInt64();
  if (!bytes) return OutOfRange(call, "bigint");
  return *bytes;
}

constexpr ScalarRow kFunctions[] = {
    {"pg_size_pretty", "(int8) -> text", kNeverFails, Kernel<PrettyInt8Size>},
    {"pg_size_pretty", "(numeric) -> text", kNeverFails, Kernel<PrettyNumericSize>},
    {"pg_size_bytes", "(text) -> int8", kImmutable, Kernel<SizeInBytes>},
};

}  // namespace

void RegisterSizes(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
