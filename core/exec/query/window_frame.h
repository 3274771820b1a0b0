// Partitions, peers and frames of sorted rows.
#ifndef TENON_CORE_EXEC_QUERY_WINDOW_FRAME_H_
#define TENON_CORE_EXEC_QUERY_WINDOW_FRAME_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/exec/query/column_store.h"
#include "core/exec/query/scope.h"
#include "core/runtime/function_call.h"
#include "core/sql/tree/relation.h"

namespace tenon {

struct RowRange {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t size() const { return end > begin ? end - begin : 0; }
  friend bool operator==(const RowRange&, const RowRange&) = default;
};

// Where one row stands.
struct WindowPosition {
  uint32_t row = 0;
  RowRange partition;
  RowRange peers;
  uint32_t group = 0;  // Its peers' place in `peer_starts`, and that of the partition's first
  RowRange groups;     // and last peers.
};

// A frame, less what EXCLUDE takes out of it.
using Frame = std::array<RowRange, 3>;

class FrameFinder {
 public:
  static StatusOr<std::unique_ptr<FrameFinder>> Open(Scope& scope, const WindowNode& node);
  explicit FrameFinder(const WindowNode& node) : node_(node) {}

  // Evaluates the offsets, at the start of a pass.
  Status Start();

  // Rows must be asked for in order. `peer_starts` ends with the row after the last; `order_key`
  // is the first ORDER BY column, if there is one.
  StatusOr<Frame> Find(const WindowPosition& position, const std::vector<uint32_t>& peer_starts,
                       const Vector* order_key);

 private:
  struct Edge {
    const FrameBound* bound = nullptr;
    bool is_end = false;
    const Vector* offset = nullptr;
    std::optional<VectorCall> in_range;
    uint32_t cursor = 0;  // In RANGE, edges only move forward.
  };

  StatusOr<uint32_t> Locate(Edge& edge, const WindowPosition& position,
                            const std::vector<uint32_t>& peer_starts, const Vector* order_key);
  StatusOr<uint32_t> LocateByValue(Edge& edge, const WindowPosition& position,
                                   const Vector& order_key);

  const WindowNode& node_;
  std::unique_ptr<Program> offsets_;
  Edge edges_[2];
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_WINDOW_FRAME_H_
