#ifndef TENON_CORE_HEAP_HEAP_CHECK_H_
#define TENON_CORE_HEAP_HEAP_CHECK_H_

#include <string>
#include <vector>

#include "core/heap/heap.h"
#include "core/heap/row_layout.h"

namespace tenon {

// Verifies a heap that nobody is changing: its pages' slots and chains, its rows' fields, and the
// large values of the rows that are live. Adds a line for each page at fault. Pages that cannot be
// read are passed over.
void CheckHeap(Heap& heap, const RowLayout& layout, std::vector<std::string>& faults);

}  // namespace tenon

#endif  // TENON_CORE_HEAP_HEAP_CHECK_H_
