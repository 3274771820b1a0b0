#include "core/exec/query/window_frame.h"

#include <algorithm>
#include <utility>

namespace tenon {

StatusOr<std::unique_ptr<FrameFinder>> FrameFinder::Open(Scope& scope, const WindowNode& node) {
  auto finder = std::make_unique<FrameFinder>(node);
  finder->edges_[0] = {&node.start, false};
  finder->edges_[1] = {&node.end, true};
  ExprList offsets;
  for (Edge& edge : finder->edges_) {
    offsets.push_back(edge.bound->offset != nullptr ? edge.bound->offset : MakeNull(kInt8Type));
    if (edge.bound->in_range == nullptr) continue;
    const TypeRef key = node.order[0].expr->type;
    const TypeRef variables[] = {key, key, edge.bound->offset->type, kBoolType, kBoolType};
    ASSIGN_OR_RETURN(std::unique_ptr<FunctionCall> call,
                     OpenBody(scope.session(), edge.bound->in_range, variables));
    edge.in_range.emplace(std::move(call), 1);
  }
  ASSIGN_OR_RETURN(finder->offsets_, scope.Compile({}, {}, offsets, 1));
  return finder;
}

Status FrameFinder::Start() {
  Batch values;
  RETURN_IF_ERROR(offsets_->Run({{}, Rows::First(1)}, values));
  for (Edge& edge : edges_) {
    if (edge.bound->offset == nullptr) continue;
    edge.offset = values.columns[edge.is_end ? 1 : 0];
    const char* which = edge.is_end ? "ending" : "starting";
    if (IsNull(*edge.offset, 0))
      return SqlError(sqlstate::kNullValueNotAllowed, "frame ", which, " offset must not be null");
    if (node_.unit != FrameUnit::kRange && ValueAt<int64_t>(*edge.offset, 0) < 0) {
      return SqlError(sqlstate::kInvalidPrecedingOrFollowingSize, "frame ", which,
                      " offset must not be negative");
    }
  }
  return OkStatus();
}

StatusOr<Frame> FrameFinder::Find(const WindowPosition& position,
                                  const std::vector<uint32_t>& peer_starts,
                                  const Vector* order_key) {
  ASSIGN_OR_RETURN(const uint32_t begin, Locate(edges_[0], position, peer_starts, order_key));
  ASSIGN_OR_RETURN(const uint32_t end, Locate(edges_[1], position, peer_starts, order_key));
  if (node_.exclusion == FrameExclusion::kNoOthers) return Frame{{{begin, end}}};
  const RowRange self{position.row, position.row + 1};
  const RowRange hole = node_.exclusion == FrameExclusion::kCurrentRow ? self : position.peers;
  const bool keeps_self =
      node_.exclusion == FrameExclusion::kTies && begin <= self.begin && self.end <= end;
  return Frame{{{begin, std::min(end, hole.begin)},
                keeps_self ? self : RowRange{},
                {std::max(begin, hole.end), end}}};
}

StatusOr<uint32_t> FrameFinder::Locate(Edge& edge, const WindowPosition& position,
                                       const std::vector<uint32_t>& peer_starts,
                                       const Vector* order_key) {
  const FrameBound::Kind kind = edge.bound->kind;
  if (kind == FrameBound::kUnboundedPreceding) return position.partition.begin;
  if (kind == FrameBound::kUnboundedFollowing) return position.partition.end;
  if (edge.in_range) return LocateByValue(edge, position, *order_key);

  int64_t steps = edge.is_end ? 1 : 0;
  if (kind != FrameBound::kCurrentRow) {
    const int64_t offset = std::min<int64_t>(ValueAt<int64_t>(*edge.offset, 0), UINT32_MAX);
    steps += kind == FrameBound::kPreceding ? -offset : offset;
  }
  const auto moved = [&](uint32_t from, RowRange within) {
    return static_cast<uint32_t>(std::clamp<int64_t>(from + steps, within.begin, within.end));
  };
  if (node_.unit == FrameUnit::kRows) return moved(position.row, position.partition);
  return peer_starts[moved(position.group, position.groups)];
}

StatusOr<uint32_t> FrameFinder::LocateByValue(Edge& edge, const WindowPosition& position,
                                              const Vector& order_key) {
  if (position.row == position.partition.begin) edge.cursor = position.row;
  if (IsNull(order_key, position.row))
    return edge.is_end ? position.peers.end : position.peers.begin;

  // The start is the first row that is inside its limit, and the end the first that is not.
  const SortKey& order = node_.order[0];
  const Constant subtract(
      1, Value::Of((edge.bound->kind == FrameBound::kPreceding) != order.descending));
  const Constant less(1, Value::Of(edge.is_end != order.descending));
  const Vector base = ConstantOf(order_key, position.row);
  for (; edge.cursor < position.partition.end; ++edge.cursor) {
    if (IsNull(order_key, edge.cursor)) {
      if (order.nulls_first) continue;
      break;
    }
    const Vector value = ConstantOf(order_key, edge.cursor);
    const Vector* args[] = {&value, &base, edge.offset, &subtract, &less};
    RETURN_IF_ERROR(edge.in_range->Run(args, Rows::First(1)));
    if (ValueAt<bool>(edge.in_range->result(), 0) != edge.is_end) break;
  }
  return edge.cursor;
}

}  // namespace tenon
