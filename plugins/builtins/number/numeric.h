// Between the decimal library and a kernel's arguments, results and errors.
#ifndef PLUGINS_BUILTINS_NUMBER_NUMERIC_H_
#define PLUGINS_BUILTINS_NUMBER_NUMERIC_H_

#include <string>

#include "plugins/lib/decimal/decimal.h"
#include "tenon/call.h"

namespace tenon::builtins {

using decimal::Decimal;
using decimal::DecimalOr;
using decimal::SmallDecimal;

inline Decimal ToDecimal(const Bytes& stored) { return Decimal::FromStored(stored); }

// The stored form of `result`, or its failure.
inline Bytes NumericResult(Call& call, const DecimalOr& result) {
  if (!result.ok()) return call.Fail(result.failure().sqlstate, result.failure().message);
  if (const auto small = result->ToSmall()) return decimal::StoreSmall(*small);
  std::string stored;
  result->AppendStored(stored);
  return call.Copy(stored);
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_NUMBER_NUMERIC_H_
