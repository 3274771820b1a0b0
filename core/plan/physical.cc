#include "core/plan/physical.h"

namespace tenon {

const TableAccess* TableAccessOf(const Node& node) {
  switch (node.kind) {
    case NodeKind::kIndexScan:
      return &node.As<IndexScanNode>();
    case NodeKind::kBitmapScan:
      return &node.As<BitmapScanNode>();
    case NodeKind::kTidScan:
      return &node.As<TidScanNode>();
    case NodeKind::kChildrenScan:
      return &node.As<ChildrenScanNode>();
    default:
      return nullptr;
  }
}

}  // namespace tenon
