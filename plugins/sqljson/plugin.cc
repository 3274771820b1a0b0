// The sqljson plugin: json, jsonb, jsonpath, and the steps that SQL/JSON is lowered to.

#include "plugins/sqljson/gin_classes.h"
#include "plugins/sqljson/support.h"

namespace tenon::sqljson {
namespace {

void Init(Registrar& registrar) {
  RegisterTypes(registrar);
  RegisterAccess(registrar);
  RegisterPredicates(registrar);
  RegisterEditing(registrar);
  RegisterConstructors(registrar);
  RegisterAggregates(registrar);
  RegisterRecords(registrar);
  RegisterPathFunctions(registrar);
  RegisterStandardSteps(registrar);
  RegisterGinClasses(registrar);
  RegisterEstimators(registrar);
}

}  // namespace

}  // namespace tenon::sqljson

TENON_PLUGIN(tenon::sqljson::Init, .name = "sqljson", .version = "1.0",
             .description = "json, jsonb, jsonpath and SQL/JSON", .needs = "builtins")
