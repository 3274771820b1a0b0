#ifndef TENON_PLUGINS_NBTREE_SPLIT_H_
#define TENON_PLUGINS_NBTREE_SPLIT_H_

#include "plugins/nbtree/tree.h"

namespace tenon::nbtree {

// For an item that cannot be spliced into the path's leaf, which `leaf` latches. Lays the leaf out
// afresh with the item, if dropping the dead and sharing keys leave room enough, and sets `added`.
// Otherwise splits the leaf, or an ancestor that must split first, or nothing if it loses a race;
// the caller then starts again.
tenon_status MakeRoom(const Tree& tree, Path& path, pages::Latch leaf, const Item& item,
                      bool& added);

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_SPLIT_H_
