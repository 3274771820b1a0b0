#include "plugins/builtins/common/errors.h"

namespace tenon::builtins {

Failure BadSyntax(Call& call, std::string_view type, std::string_view text) {
  return call.Fail(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type ", type,
                   ": \"", text, '"');
}

Failure BadBinary(Call& call) {
  return call.Fail(sqlstate::kInvalidBinaryRepresentation, "incorrect binary data format");
}

Failure BadParameter(Call& call, std::string_view message) {
  return call.Fail(sqlstate::kInvalidParameterValue, message);
}

Failure OutOfRange(Call& call, std::string_view type) {
  return call.Fail(sqlstate::kNumericValueOutOfRange, type, " out of range");
}

Failure DivisionByZero(Call& call) {
  return call.Fail(sqlstate::kDivisionByZero, "division by zero");
}

Failure TooLarge(Call& call) {
  return call.Fail(sqlstate::kProgramLimitExceeded, "requested length too large");
}

}  // namespace tenon::builtins
