#include <tenon/plugin.h>

#include "hnsw.h"
#include "vector_type.h"

namespace tenon::vectors {
namespace {

void Init(Registrar& registrar) {
  RegisterType(registrar);
  RegisterFunctions(registrar);
  RegisterHnsw(registrar);
}

}  // namespace
}  // namespace tenon::vectors

TENON_PLUGIN(::tenon::vectors::Init, .name = "vector", .version = "1.0",
             .description = "The vector type and the hnsw index method", .needs = "builtins")
