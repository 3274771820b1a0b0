// Finding nodes, splitting them and dropping them. README.md argues the locking.
#ifndef TENON_PLUGINS_GIN_TREE_H_
#define TENON_PLUGINS_GIN_TREE_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "plugins/gin/node.h"

namespace tenon::gin {

inline constexpr PageId kRootPage = 0;

// The node whose range has some position.
struct Place {
  PageId page = kRootPage;
  tenon_page_view view{};
  std::string fence;  // Where the next node of its level starts. Empty for the last one.
};

// Views the node of `level`, or the root if that is lower. The caller validates the view.
tenon_status Descend(pages::File file, std::string_view position, uint32_t level, Place& place);

// Latches the same node exclusively. The caller holds no latch.
tenon_status LatchNode(pages::File file, std::string_view position, uint32_t level, Place& place,
                       pages::Latch& latch);

// Splits the node of `level` at `position`, or an ancestor that must be split before it, or
// nothing if somebody else just has. The caller holds no latch, and tries its change again.
tenon_status MakeRoom(pages::File file, std::string_view position, uint32_t level);

// Frees the leaf at `position` if it is empty and has a sibling to take over its range.
tenon_status DropLeafIfEmpty(pages::File file, std::string_view position);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_TREE_H_
