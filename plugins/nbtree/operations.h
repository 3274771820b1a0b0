// The operations that write to a tree or go over all of it. Each is tenon_index_method's callback
// of the like name.
#ifndef TENON_PLUGINS_NBTREE_OPERATIONS_H_
#define TENON_PLUGINS_NBTREE_OPERATIONS_H_

#include <cstdint>

#include "plugins/nbtree/tree.h"

namespace tenon::nbtree {

tenon_status Build(const Tree& tree, tenon_build* build);
tenon_status Insert(const Tree& tree, const tenon_index_entries& entries,
                    tenon_unique_check* unique, uint32_t& inserted);
tenon_status Vacuum(const Tree& tree, tenon_vacuum* vacuum);
tenon_status Check(const Tree& tree, tenon_audit* audit);

inline Item ItemOf(const tenon_index_entries& entries, uint32_t number) {
  return {View(entries.keys[number]), entries.rows[number], View(entries.payloads[number])};
}

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_OPERATIONS_H_
