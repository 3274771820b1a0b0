// The hnsw index method.
#ifndef TENON_EXAMPLES_VECTOR_HNSW_H_
#define TENON_EXAMPLES_VECTOR_HNSW_H_

#include <tenon/plugin.h>

namespace tenon::vectors {

// The method, its operator classes and its setting.
void RegisterHnsw(Registrar& registrar);

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_HNSW_H_
