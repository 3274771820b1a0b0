// Vacuum, and the check of an index's structure. For both, `nodes` must have its meta.
#ifndef TENON_EXAMPLES_VECTOR_UPKEEP_H_
#define TENON_EXAMPLES_VECTOR_UPKEEP_H_

#include "linker.h"
#include "nodes.h"

namespace tenon::vectors {

tenon_status RemoveDeadRows(Nodes& nodes, Linker& linker, tenon_vacuum* vacuum);

tenon_status CheckGraph(Nodes& nodes, tenon_audit* audit);

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_UPKEEP_H_
