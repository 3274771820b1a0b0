// The nodes of one index: reading them without a latch, and changing them atomically.
#ifndef TENON_EXAMPLES_VECTOR_NODES_H_
#define TENON_EXAMPLES_VECTOR_NODES_H_

#include <cstdint>
#include <functional>
#include <string_view>

#include "layout.h"
#include "page_store.h"

namespace tenon::vectors {

// One node's neighbours on one level.
struct Links {
  uint32_t count = 0;
  NodeId ids[2 * kMaxM];

  const NodeId* begin() const { return ids; }
  const NodeId* end() const { return ids + count; }
  bool Has(NodeId node) const { return std::find(begin(), end(), node) != end(); }
  void Add(NodeId node) { ids[count++] = node; }
};

// A node that has a vector, in a page that may change: validate `page` after reading.
struct NodeView {
  tenon_page_view page;
  const uint8_t* bytes;

  NodeHeader header() const { return Load<NodeHeader>(bytes); }
  const uint8_t* elements() const { return bytes + sizeof(NodeHeader); }
};

// For one thread. Latches are taken on the meta page first, and then on one other.
class Nodes {
 public:
  // Gets a node's address, and its header and vector in a private copy of its page.
  using Visitor = std::function<tenon_status(NodeId, const NodeHeader&, const uint8_t* elements)>;

  explicit Nodes(const tenon_index& index) : index_(index), store_(index.file) {}

  PageStore& store() { return store_; }
  tenon_status CheckInterrupt() const { return store_.file().CheckInterrupt(); }
  tenon_status Damaged(NodeId node, const char* problem) const {
    return store_.file().Damaged(PageOf(node), problem);
  }

  // One of these two comes first. `meta` is as of the last of them, or the last change to it.
  tenon_status Create(Shape shape);
  tenon_status ReadMeta();
  const Meta& meta() const { return meta_; }
  const Shape& shape() const { return meta_.shape; }

  tenon_status View(NodeId node, NodeView& view) const {
    if (PageOf(node) == kMetaPage || OffsetOf(node) + shape().LinksOffset(1) > pages::kPageBytes) {
      return Damaged(node, "a link leads to no node");
    }
    TENON_TRY(store_.View(PageOf(node), view.page));
    view.bytes = view.page.bytes + OffsetOf(node);
    return TENON_OK;
  }
  tenon_status ReadHeader(NodeId node, NodeHeader& header) const;
  tenon_status ReadLinks(NodeId node, uint32_t level, Links& links) const;

  // Visits at least the nodes that exist now, in any state. It holds no latch meanwhile.
  tenon_status ForEach(const Visitor& visit);

  // Stores a node without links. If it takes a free one, `header.levels` becomes that one's.
  tenon_status Add(NodeHeader& header, std::string_view elements, NodeId& node);

  // Sets `replaced` to false, and does nothing, unless the links are still `expected`.
  tenon_status ReplaceLinks(NodeId node, uint32_t level, const Links& expected, const Links& links,
                            bool& replaced);

  // Makes `node` the entry if that is missing, not live or lower.
  tenon_status OfferEntry(NodeId node, uint32_t levels);

  tenon_status MarkDeleted(NodeId node);
  tenon_status Free(NodeId node);

 private:
  tenon_status HoldMeta(HeldPage& held);
  tenon_status CommitWithMeta(const HeldPage& held);
  tenon_status TakeFree(NodeHeader& header, HeldPage& page, NodeId& node);
  tenon_status TakeNew(const NodeHeader& header, HeldPage& page, NodeId& node);

  const tenon_index& index_;
  PageStore store_;
  Meta meta_{};
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_NODES_H_
