#ifndef TENON_EXAMPLES_VECTOR_VISITED_SET_H_
#define TENON_EXAMPLES_VECTOR_VISITED_SET_H_

#include <cstdint>
#include <utility>
#include <vector>

#include "layout.h"

namespace tenon::vectors {

// The nodes that a search has seen. Its cost follows the search's size, not the index's.
class VisitedSet {
 public:
  // Comes before each search.
  void Clear() {
    slots_.assign(kFirstSlots, kNoNode);
    count_ = 0;
  }

  // False if it was there already.
  bool Add(NodeId node) {
    NodeId& slot = SlotFor(node);
    if (slot == node) return false;
    slot = node;
    if (++count_ * 2 > slots_.size()) Grow();
    return true;
  }

 private:
  static constexpr size_t kFirstSlots = 4096;

  NodeId& SlotFor(NodeId node) {
    NodeId* const slots = slots_.data();
    const size_t mask = slots_.size() - 1;
    size_t at = (node * uint64_t{0x9E3779B97F4A7C15} >> 32) & mask;
    while (slots[at] != kNoNode && slots[at] != node) at = (at + 1) & mask;
    return slots[at];
  }

  void Grow() {
    for (const NodeId node : std::exchange(slots_, std::vector<NodeId>(slots_.size() * 2))) {
      if (node != kNoNode) SlotFor(node) = node;
    }
  }

  std::vector<NodeId> slots_;
  size_t count_ = 0;
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_VISITED_SET_H_
