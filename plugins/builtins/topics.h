// Each topic of the plugin has one file, which defines one of these.
#ifndef PLUGINS_BUILTINS_TOPICS_H_
#define PLUGINS_BUILTINS_TOPICS_H_

#include "tenon/plugin.h"

namespace tenon::builtins {

void RegisterBoolean(Registrar& registrar);
void RegisterIdentifiers(Registrar& registrar);
void RegisterUuid(Registrar& registrar);
void RegisterGeneric(Registrar& registrar);
void RegisterIntegerTypes(Registrar& registrar);
void RegisterIntegerFunctions(Registrar& registrar);
void RegisterFloatTypes(Registrar& registrar);
void RegisterFloatFunctions(Registrar& registrar);
void RegisterFloatAggregates(Registrar& registrar);
void RegisterNumericType(Registrar& registrar);
void RegisterNumericFunctions(Registrar& registrar);
void RegisterExactAggregates(Registrar& registrar);
void RegisterNumberFormatting(Registrar& registrar);
void RegisterSizes(Registrar& registrar);
void RegisterFrameRanges(Registrar& registrar);
void RegisterRandom(Registrar& registrar);
void RegisterTextTypes(Registrar& registrar);
void RegisterTextFunctions(Registrar& registrar);
void RegisterFormatting(Registrar& registrar);
void RegisterLike(Registrar& registrar);
void RegisterRegexFunctions(Registrar& registrar);
void RegisterBytea(Registrar& registrar);
void RegisterEncodings(Registrar& registrar);
void RegisterDigests(Registrar& registrar);
void RegisterArrayType(Registrar& registrar);
void RegisterArrayFunctions(Registrar& registrar);
void RegisterArraySubscripts(Registrar& registrar);
void RegisterArrayAggregates(Registrar& registrar);
void RegisterArraySearch(Registrar& registrar);
void RegisterContainerOrder(Registrar& registrar);
void RegisterRecordType(Registrar& registrar);
void RegisterEnumType(Registrar& registrar);
void RegisterOrderedSetAggregates(Registrar& registrar);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_TOPICS_H_
