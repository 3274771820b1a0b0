// Most children are read from end to end, and all of those share one reader and one compiled
// filter; the rows of small ones are gathered into full batches first. Only a child that is better
// read through an index gets operators of its own.
#include "core/exec/children/children_scan.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/exec/children/child_walk.h"
#include "core/heap/heap.h"
#include "core/heap/heap_reader.h"
#include "core/plan/access_path.h"
#include "core/runtime/row_buffer.h"
#include "core/runtime/session_context.h"

namespace tenon {
namespace {

// A table of up to this many pages is not worth planning.
constexpr PageNumber kSmallTablePages = 2;
// A batch of at least this many rows is passed on as it is.
constexpr uint32_t kFullEnoughRows = 256;
// Children's own operators hold buffers, so only this many are kept.
constexpr size_t kMaxKeptOperators = 256;

std::vector<uint8_t> StoredWidths(const ChildrenScanNode& node) {
  std::vector<uint8_t> widths;
  for (const TableScanNode::Source& source : node.columns) {
    if (source.column >= 0) widths.push_back(source.ref.type.width);
  }
  return widths;
}

class ChildrenScan final : public Operator {
 public:
  ChildrenScan(OperatorBuilder& builder, const ChildrenScanNode& node)
      : builder_(builder),
        session_(builder.session()),
        node_(node),
        walk_(builder, node),
        reader_(StoredWidths(node)),
        gathered_(WidthsOf(RefsOf(node.columns))) {
    reader_.SetInterrupt(&session_.interrupt(), true);
    size_t stored = 0;
    for (const TableScanNode::Source& source : node.columns) {
      read_columns_.push_back(source.column >= 0              ? &reader_.column(stored++)
                              : source.column == kRowIdColumn ? &reader_.row_ids()
                                                              : &table_oid_);
    }
  }

  Status Compile() {
    ASSIGN_OR_RETURN(filter_, builder_.Select(std::make_unique<Feed>(*this), RefsOf(node_.columns),
                                              node_.conditions, ColumnExprs(node_.output)));
    return OkStatus();
  }

  Status Open() override {
    Close();
    RETURN_IF_ERROR(walk_.Start());
    return Advance();
  }

  Status Next(uint32_t budget, Batch& out) override {
    for (;;) {
      if (running_ != nullptr) {
        RETURN_IF_ERROR(running_->Next(budget, out));
        if (out.rows.count != 0) return OkStatus();
        const bool was_own = running_ != filter_.get();
        Close();
        if (was_own) RETURN_IF_ERROR(Advance());
      }
      if (child_ == nullptr) {
        out.rows = {};
        return OkStatus();
      }
      ASSIGN_OR_RETURN(running_, is_shared_ ? filter_.get() : OwnOperator(child_->plan));
      RETURN_IF_ERROR(running_->Open());
    }
  }

  void Close() override {
    if (running_ != nullptr) std::exchange(running_, nullptr)->Close();
  }

 private:
  // The unfiltered rows of a run of children that share the reader.
  class Feed final : public Operator {
   public:
    explicit Feed(ChildrenScan& scan) : scan_(scan) {}
    Status Open() override { return OkStatus(); }
    Status Next(uint32_t budget, Batch& out) override { return scan_.Read(budget, out); }
    void Close() override {}

   private:
    ChildrenScan& scan_;
  };

  // Moves to the next child, and starts the reader on it if that is how it is read.
  Status Advance() {
    child_ = nullptr;
    ASSIGN_OR_RETURN(child_, walk_.Next());
    is_shared_ = false;
    if (child_ == nullptr) return OkStatus();
    OpenTable& table = *child_->open;
    is_shared_ =
        (node_.conditions.empty() && node_.limit == nullptr) ||
        (table.heap->page_count() <= kSmallTablePages && session_.settings().enable_seqscan);
    if (!is_shared_) {
      if (child_->plan == nullptr) {
        ASSIGN_OR_RETURN(child_->plan, node_.children->PlanFor(session_, node_, child_->table));
      }
      is_shared_ = child_->plan->kind == NodeKind::kTableScan;
    }
    if (!is_shared_) return OkStatus();
    reader_.Bind(*table.heap, table.layout, child_->stored_columns, builder_.run().snapshot);
    reader_.StartScan();
    const Oid oid = table.table->oid;
    table_oid_.SetToRaw({reinterpret_cast<const char*>(&oid), sizeof oid});
    ++table.counters->Touch().scans;
    return OkStatus();
  }

  Status Read(uint32_t budget, Batch& out) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    const uint32_t wanted = std::min(budget, session_.batch_rows());
    gathered_.Clear();
    while (is_shared_ && gathered_.size() < std::min(wanted, kFullEnoughRows) &&
           gathered_.room() > 0) {
      const uint64_t pages_before = reader_.pages_visited();
      ASSIGN_OR_RETURN(const uint32_t count, reader_.Next(wanted - gathered_.size()));
      if (count == 0) {
        RETURN_IF_ERROR(Advance());
        continue;
      }
      RelationCounters& counters = child_->open->counters->Touch();
      counters.rows_read += count;
      counters.pages_visited += reader_.pages_visited() - pages_before;
      if (gathered_.size() == 0 && count >= kFullEnoughRows) {
        out = {read_columns_, Rows::First(count)};
        return OkStatus();
      }
      gathered_.Append(read_columns_, Rows::First(count));
    }
    out = gathered_.batch();
    return OkStatus();
  }

  StatusOr<Operator*> OwnOperator(const NodePtr& plan) {
    if (const auto found = operators_.find(plan); found != operators_.end())
      return found->second.get();
    if (operators_.size() == kMaxKeptOperators) operators_.erase(operators_.begin());
    ASSIGN_OR_RETURN(OperatorPtr built, builder_.Build(*plan));
    return operators_.emplace(plan, std::move(built)).first->second.get();
  }

  OperatorBuilder& builder_;
  SessionContext& session_;
  const ChildrenScanNode& node_;
  ChildWalk walk_;
  HeapReader reader_;
  Constant table_oid_{kOidType.width};
  std::vector<const Vector*> read_columns_;
  RowChunk gathered_;
  OperatorPtr filter_;
  std::map<NodePtr, OperatorPtr> operators_;

  Child* child_ = nullptr;  // Null at the end.
  bool is_shared_ = false;  // The reader is on `child_`.
  Operator* running_ = nullptr;
};

}  // namespace

StatusOr<OperatorPtr> BuildChildrenScan(OperatorBuilder& builder, const ChildrenScanNode& node) {
  auto scan = std::make_unique<ChildrenScan>(builder, node);
  RETURN_IF_ERROR(scan->Compile());
  return scan;
}

}  // namespace tenon
