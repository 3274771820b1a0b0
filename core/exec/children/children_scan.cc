// Most children are read from end to end, and all of those share one reader and one compiled
// filter; the rows of small ones are gathered into full batches first. Only a child that is better
// read through an index gets operators of its own.
#include "core/exec/children/children_scan.h"

#include <algorithm>
#include <atomic>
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
constexpr int64_t kManyChildren = 64;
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
  // A twin has a `leader`, whose stretches it takes from.
  ChildrenScan(OperatorBuilder& builder, const ChildrenScanNode& node, ChildrenScan* leader)
      : leader_(leader != nullptr ? leader : this),
        builder_(builder),
        session_(builder.session()),
        node_(node),
        may_share_conditions_(builder.SuitsWorkers(node.conditions)),
        walk_(builder, node),
        reader_(StoredWidths(node)),
        gathered_(WidthsOf(RefsOf(node.columns))) {
    reader_.SetInterrupt(&session_.interrupt(), !session_.is_worker());
    size_t stored = 0;
    for (const TableScanNode::Source& source : node.columns) {
      read_columns_.push_back(source.column >= 0              ? &reader_.column(stored++)
                              : source.column == kRowIdColumn ? &reader_.row_ids()
                                                              : &table_oid_);
    }
  }

  static StatusOr<OperatorPtr> Create(OperatorBuilder& builder, const ChildrenScanNode& node,
                                      ChildrenScan* leader) {
    auto scan = std::make_unique<ChildrenScan>(builder, node, leader);
    ASSIGN_OR_RETURN(scan->filter_,
                     builder.Select(std::make_unique<Feed>(*scan), RefsOf(node.columns),
                                    node.conditions, ColumnExprs(node.output)));
    return scan;
  }

  Status Open() override {
    Close();
    stretches_.clear();
    last_pass_ = std::exchange(pass_, {});
    if (leader_ == this) RETURN_IF_ERROR(walk_.Start());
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

  bool CanFork() const override { return leader_->Divide(); }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    return Create(worker, node_, this);
  }

 private:
  struct Stretch {
    Child* child;
    PageNumber first;
    PageNumber end;
  };

  struct PassSize {
    void Add(const Child& child) {
      ++children;
      pages += child.open->heap->page_count();
    }
    // Then visiting a child, which one thread must do, costs as much as reading it.
    bool has_tiny_children() const { return pages < children * kSmallTablePages; }

    int64_t children = 0;
    int64_t pages = 0;
  };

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

  StatusOr<bool> UsesSharedReader(Child& child) {
    if (node_.conditions.empty() && node_.limit == nullptr) return true;
    if (child.open->heap->page_count() <= kSmallTablePages && session_.settings().enable_seqscan)
      return true;
    if (child.plan == nullptr) {
      ASSIGN_OR_RETURN(child.plan, node_.children->PlanFor(session_, node_, child.table));
    }
    return child.plan->kind == NodeKind::kTableScan;
  }

  void StartReader(const Stretch& stretch) {
    const OpenTable& table = *stretch.child->open;
    reader_.Bind(*table.heap, table.layout, stretch.child->stored_columns, builder_.run().snapshot);
    reader_.StartScan(stretch.first, stretch.end);
    const Oid oid = stretch.child->oid;
    table_oid_.SetToRaw({reinterpret_cast<const char*>(&oid), sizeof oid});
    counters_ = leader_ == this ? table.counters.get()
                                : (twin_counters_ = session_.counters().For(oid)).get();
  }

  // Moves to the next child, or the next stretch of one, and starts the reader if it is for that.
  Status Advance() {
    child_ = nullptr;
    is_shared_ = false;
    if (const std::vector<Stretch>& stretches = leader_->stretches_; !stretches.empty()) {
      const size_t next = leader_->next_stretch_.fetch_add(1, std::memory_order_relaxed);
      if (next >= stretches.size()) return OkStatus();
      child_ = stretches[next].child;
      is_shared_ = true;
      StartReader(stretches[next]);
      if (stretches[next].first == 0) ++counters_->Touch().scans;
      return OkStatus();
    }
    ASSIGN_OR_RETURN(child_, walk_.Next());
    if (child_ == nullptr) return OkStatus();
    pass_.Add(*child_);
    ASSIGN_OR_RETURN(is_shared_, UsesSharedReader(*child_));
    if (!is_shared_) return OkStatus();
    StartReader({child_, 0, kNoPage});
    ++counters_->Touch().scans;
    return OkStatus();
  }

  // Cuts the rest of a pass that has read nothing yet into stretches, if it is large and all of it
  // uses the shared reader. Helpers cannot lock, so this visits every child.
  bool Divide() {
    if (!stretches_.empty()) return true;
    if (!is_shared_ || !may_share_conditions_) return false;
    // Looking ahead visits each child twice, so ask the last pass whether it would be in vain.
    if (last_pass_.has_tiny_children() && last_pass_.children > kManyChildren) return false;
    PassSize size;
    size.Add(*child_);
    size_t later = 0;
    for (;; ++later) {
      const StatusOr<Child*> next = walk_.Peek(later);
      if (!next.ok()) return false;
      if (*next == nullptr) break;
      if (!UsesSharedReader(**next).value_or(false)) return false;
      size.Add(**next);
    }
    if (size.pages < session_.settings().min_parallel_table_scan_pages) return false;
    for (size_t i = 0; i <= later; ++i) {
      Child* const child = i == 0 ? child_ : *walk_.Peek(i - 1);
      const PageNumber pages_of_child = child->open->heap->page_count();
      for (PageNumber first = 0; first < pages_of_child; first = stretches_.back().end) {
        stretches_.push_back(
            {child, first, first + std::min(pages_of_child - first, PageDispenser::kRangePages)});
      }
    }
    if (stretches_.empty()) return false;
    pass_ = size;
    next_stretch_ = 1;
    child_ = stretches_[0].child;
    StartReader(stretches_[0]);
    return true;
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
      RelationCounters& counters = counters_->Touch();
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

  ChildrenScan* const leader_;
  OperatorBuilder& builder_;
  SessionContext& session_;
  const ChildrenScanNode& node_;
  const bool may_share_conditions_;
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
  SessionCounters::Entry* counters_ = nullptr;  // Of the table that the reader is on.
  std::shared_ptr<SessionCounters::Entry> twin_counters_;

  PassSize pass_;
  PassSize last_pass_;
  std::vector<Stretch> stretches_;  // Empty unless the pass is divided.
  std::atomic<size_t> next_stretch_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildChildrenScan(OperatorBuilder& builder, const ChildrenScanNode& node) {
  return ChildrenScan::Create(builder, node, nullptr);
}

}  // namespace tenon
