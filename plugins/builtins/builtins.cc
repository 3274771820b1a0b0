// The entry point of the plugin that supplies SQL's everyday types and functions.
#include "plugins/builtins/datetime/register.h"
#include "plugins/builtins/topics.h"
#include "tenon/plugin.h"

namespace tenon::builtins {
namespace {

void Init(Registrar& registrar) {
  RegisterBoolean(registrar);
  RegisterIdentifiers(registrar);
  RegisterUuid(registrar);
  RegisterGeneric(registrar);
  RegisterIntegerTypes(registrar);
  RegisterIntegerFunctions(registrar);
  RegisterFloatTypes(registrar);
  RegisterFloatFunctions(registrar);
  RegisterFloatAggregates(registrar);
  RegisterNumericType(registrar);
  RegisterNumericFunctions(registrar);
  RegisterExactAggregates(registrar);
  RegisterNumberFormatting(registrar);
  RegisterSizes(registrar);
  RegisterFrameRanges(registrar);
  RegisterRandom(registrar);
  RegisterTextTypes(registrar);
  RegisterTextFunctions(registrar);
  RegisterFormatting(registrar);
  RegisterLike(registrar);
  RegisterRegexFunctions(registrar);
  RegisterBytea(registrar);
  RegisterEncodings(registrar);
  RegisterDigests(registrar);
  RegisterArrayType(registrar);
  RegisterArrayFunctions(registrar);
  RegisterArraySubscripts(registrar);
  RegisterArrayAggregates(registrar);
  RegisterArraySearch(registrar);
  RegisterContainerOrder(registrar);
  RegisterRecordType(registrar);
  RegisterEnumType(registrar);
  RegisterOrderedSetAggregates(registrar);
  datetime::Register(registrar);
}

}  // namespace
}  // namespace tenon::builtins

TENON_PLUGIN(tenon::builtins::Init, .name = "builtins", .version = "1.0",
             .description = "SQL's everyday types, operators and functions")
