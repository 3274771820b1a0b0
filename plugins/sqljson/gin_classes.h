// jsonb's operator classes for the gin index method.
#ifndef TENON_PLUGINS_SQLJSON_GIN_CLASSES_H_
#define TENON_PLUGINS_SQLJSON_GIN_CLASSES_H_

#include "tenon/plugin.h"

namespace tenon::sqljson {

void RegisterGinClasses(Registrar& registrar);
// The selectivities of the operators that those classes serve.
void RegisterEstimators(Registrar& registrar);

}  // namespace tenon::sqljson

#endif  // TENON_PLUGINS_SQLJSON_GIN_CLASSES_H_
