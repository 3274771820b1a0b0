#include "nodes.h"

#include <cstddef>
#include <cstring>
#include <utility>

namespace tenon::vectors {
namespace {

constexpr uint8_t kZeros[pages::kPageBytes] = {};

tenon_status CopyFromPage(const PageStore& store, PageId page, size_t offset, void* to,
                          size_t size) {
  const pages::OptimisticReads reads;
  tenon_page_view view;
  do {
    TENON_TRY(store.View(page, view));
    std::memcpy(to, view.bytes + offset, size);
  } while (!pages::IsValid(view));
  return TENON_OK;
}

void CountLinks(Links& links, uint32_t capacity) {
  links.count = 0;
  while (links.count < capacity && links.ids[links.count] != kNoNode) ++links.count;
}

bool IsSound(const Meta& meta) {
  return meta.shape.IsValid() && meta.entry_levels <= meta.shape.MaxLevels() &&
         (meta.entry == kNoNode) == (meta.entry_levels == 0) &&
         meta.last_offset >= pages::kHeaderBytes && meta.last_offset <= pages::kPageBytes;
}

}  // namespace

tenon_status Nodes::Create(Shape shape) {
  HeldPage meta_page;
  TENON_TRY(store_.HoldNew(meta_page));
  meta_ = {.shape = shape, .last_page = kMetaPage, .last_offset = pages::kPageBytes};
  return CommitWithMeta(meta_page);
}

tenon_status Nodes::ReadMeta() {
  TENON_TRY(CopyFromPage(store_, kMetaPage, pages::kHeaderBytes, &meta_, sizeof meta_));
  return IsSound(meta_) ? TENON_OK : Damaged(kNoNode, "the meta page is not valid");
}

tenon_status Nodes::HoldMeta(HeldPage& held) {
  TENON_TRY(store_.Hold(kMetaPage, held));
  meta_ = Load<Meta>(held.bytes + pages::kHeaderBytes);
  return IsSound(meta_) ? TENON_OK : Damaged(kNoNode, "the meta page is not valid");
}

tenon_status Nodes::CommitWithMeta(const HeldPage& held) {
  store_.Write(held, pages::kHeaderBytes, &meta_, sizeof meta_);
  return store_.Commit();
}

tenon_status Nodes::ReadHeader(NodeId node, NodeHeader& header) const {
  return CopyFromPage(store_, PageOf(node), OffsetOf(node), &header, sizeof header);
}

tenon_status Nodes::ReadLinks(NodeId node, uint32_t level, Links& links) const {
  const uint32_t capacity = shape().LinkCapacity(level);
  const uint32_t offset = OffsetOf(node) + shape().LinksOffset(level);
  if (offset + capacity * sizeof(NodeId) > pages::kPageBytes) {
    return Damaged(node, "a node lacks the level on which it is linked");
  }
  TENON_TRY(CopyFromPage(store_, PageOf(node), offset, links.ids, capacity * sizeof(NodeId)));
  CountLinks(links, capacity);
  return TENON_OK;
}

tenon_status Nodes::ForEach(const Visitor& visit) {
  uint8_t copy[pages::kPageBytes];
  for (PageId page = kMetaPage + 1, end = store_.file().PageCount(); page < end; ++page) {
    TENON_TRY(CheckInterrupt());
    TENON_TRY(CopyFromPage(store_, page, 0, copy, sizeof copy));
    for (uint32_t offset = pages::kHeaderBytes; offset < pages::kPageBytes;) {
      const NodeId node = NodeAt(page, offset);
      const auto header = Load<NodeHeader>(copy + offset);
      if (header.state == NodeState::kAbsent) break;
      const uint32_t next = offset + shape().NodeBytes(header.levels);
      if (header.state > NodeState::kFree || next > pages::kPageBytes) {
        return Damaged(node, "a node's header is not valid");
      }
      TENON_TRY(visit(node, header, copy + offset + sizeof header));
      offset = next;
    }
  }
  return TENON_OK;
}

tenon_status Nodes::TakeFree(NodeHeader& header, HeldPage& page, NodeId& node) {
  NodeId& first_free = meta_.FreeList(header.levels);
  node = first_free;
  TENON_TRY(store_.Hold(PageOf(node), page));
  const auto old = Load<NodeHeader>(page.bytes + OffsetOf(node));
  if (old.state != NodeState::kFree || (old.levels == 0) != (header.levels == 0) ||
      OffsetOf(node) + shape().NodeBytes(old.levels) > pages::kPageBytes) {
    return Damaged(node, "a free list leads to a node that is not free");
  }
  first_free = static_cast<NodeId>(old.row);
  header.levels = old.levels;
  if (old.levels != 0) {
    store_.Write(page, OffsetOf(node) + shape().LinksOffset(0), kZeros,
                 shape().LinksOffset(old.levels) - shape().LinksOffset(0));
  }
  return TENON_OK;
}

tenon_status Nodes::TakeNew(const NodeHeader& header, HeldPage& page, NodeId& node) {
  const uint32_t size = shape().NodeBytes(header.levels);
  if (meta_.last_offset + size <= pages::kPageBytes) {
    TENON_TRY(store_.Hold(meta_.last_page, page));
  } else {
    TENON_TRY(store_.HoldNew(page));
    if (page.id >= kMaxPages) {
      return Raise(index_.session, sqlstate::kProgramLimitExceeded,
                   Cat("index ", Quoted(index_.name), " cannot grow past ", kMaxPages, " pages"));
    }
    meta_.last_page = page.id;
    meta_.last_offset = pages::kHeaderBytes;
  }
  node = NodeAt(page.id, meta_.last_offset);
  meta_.last_offset += size;
  ++meta_.node_count;
  return TENON_OK;
}

tenon_status Nodes::Add(NodeHeader& header, std::string_view elements, NodeId& node) {
  HeldPage meta_page;
  HeldPage page;
  TENON_TRY(HoldMeta(meta_page));
  TENON_TRY(meta_.FreeList(header.levels) != kNoNode ? TakeFree(header, page, node)
                                                     : TakeNew(header, page, node));
  store_.Write(page, OffsetOf(node), &header, sizeof header);
  store_.Write(page, OffsetOf(node) + sizeof header, elements.data(), elements.size());
  return CommitWithMeta(meta_page);
}

tenon_status Nodes::ReplaceLinks(NodeId node, uint32_t level, const Links& expected,
                                 const Links& links, bool& replaced) {
  HeldPage page;
  TENON_TRY(store_.Hold(PageOf(node), page));
  const uint32_t capacity = shape().LinkCapacity(level);
  const uint32_t offset = OffsetOf(node) + shape().LinksOffset(level);
  Links current;
  std::memcpy(current.ids, page.bytes + offset, capacity * sizeof(NodeId));
  CountLinks(current, capacity);
  replaced = std::equal(current.begin(), current.end(), expected.begin(), expected.end());
  if (!replaced) return TENON_OK;

  // Most changes append one link, so only what follows the common start is logged.
  const size_t same =
      std::mismatch(links.begin(), links.end(), current.begin(), current.end()).first - links.ids;
  store_.Write(page, offset + same * sizeof(NodeId), links.ids + same,
               (links.count - same) * sizeof(NodeId));
  if (current.count > links.count) {
    store_.Write(page, offset + links.count * sizeof(NodeId), kZeros,
                 (current.count - links.count) * sizeof(NodeId));
  }
  return store_.Commit();
}

tenon_status Nodes::OfferEntry(NodeId node, uint32_t levels) {
  HeldPage meta_page;
  TENON_TRY(HoldMeta(meta_page));
  if (levels <= meta_.entry_levels) {
    NodeHeader entry;
    TENON_TRY(ReadHeader(meta_.entry, entry));
    if (entry.state == NodeState::kLive) return TENON_OK;
  }
  meta_.entry = node;
  meta_.entry_levels = levels;
  return CommitWithMeta(meta_page);
}

tenon_status Nodes::MarkDeleted(NodeId node) {
  constexpr NodeState kState = NodeState::kDeleted;
  HeldPage page;
  TENON_TRY(store_.Hold(PageOf(node), page));
  store_.Write(page, OffsetOf(node) + offsetof(NodeHeader, state), &kState, sizeof kState);
  return store_.Commit();
}

tenon_status Nodes::Free(NodeId node) {
  HeldPage meta_page;
  HeldPage page;
  TENON_TRY(HoldMeta(meta_page));
  TENON_TRY(store_.Hold(PageOf(node), page));
  auto header = Load<NodeHeader>(page.bytes + OffsetOf(node));
  header.state = NodeState::kFree;
  header.row = std::exchange(meta_.FreeList(header.levels), node);
  if (meta_.entry == node) {
    meta_.entry = kNoNode;
    meta_.entry_levels = 0;
  }
  store_.Write(page, OffsetOf(node), &header, sizeof header);
  return CommitWithMeta(meta_page);
}

}  // namespace tenon::vectors
