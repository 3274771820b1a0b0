#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/heap/heap_reader.h"
#include "core/runtime/open_table.h"

namespace tenon {
namespace {

// The visible rows of one table. The columns that `conditions` read come first, and while few rows
// pass, the others are decoded for those rows alone.
class TableScan final : public Operator {
 public:
  static StatusOr<OperatorPtr> Create(Scope& scope, const TableScanNode& node, TableScan* leader) {
    std::vector<ColumnRef> refs;
    for (const TableScanNode::Source& source : node.columns) refs.push_back(source.ref);
    const std::vector<ColumnRef> tested = ColumnsReadBy(node.conditions, refs);
    std::vector<TableScanNode::Source> sources = node.columns;
    const auto late =
        std::stable_partition(sources.begin(), sources.end(), [&](const auto& source) {
          return source.column >= 0 && PositionOf(source.ref.id, tested) >= 0;
        });
    const size_t early_count = late - sources.begin();
    std::stable_partition(late, sources.end(),
                          [](const auto& source) { return source.column >= 0; });

    std::vector<uint16_t> stored;
    std::vector<uint8_t> widths;
    refs.clear();
    for (const TableScanNode::Source& source : sources) {
      refs.push_back(source.ref);
      if (source.column < 0) continue;
      stored.push_back(static_cast<uint16_t>(source.column));
      widths.push_back(source.ref.type.width);
    }
    ASSIGN_OR_RETURN(std::unique_ptr<OpenTable> table,
                     OpenTable::Open(scope.session(), node.table));
    auto scan = std::make_unique<TableScan>(scope, node, leader, std::move(table),
                                            std::move(stored), widths);
    for (const TableScanNode::Source& source : sources) scan->AddColumn(source.column);
    for (const ColumnRef& column : node.output) {
      scan->output_.push_back(scan->columns_[PositionOf(column.id, refs)]);
    }
    if (node.conditions.empty()) return OperatorPtr(std::move(scan));

    scan->early_count_ = early_count;
    const bool is_volatile = (TraitsOf(node) & Expr::kIsVolatile) != 0;
    scan->filter_gives_output_ = is_volatile;
    ASSIGN_OR_RETURN(scan->filter_,
                     scope.Select(std::make_unique<Feed>(*scan), refs, node.conditions,
                                  is_volatile ? ColumnExprs(node.output) : ExprList()));
    return OperatorPtr(std::move(scan));
  }

  TableScan(Scope& scope, const TableScanNode& node, TableScan* leader,
            std::unique_ptr<OpenTable> table, std::vector<uint16_t> stored,
            std::span<const uint8_t> widths)
      : session_(scope.session()),
        run_(scope.run()),
        node_(node),
        table_(std::move(table)),
        stored_(std::move(stored)),
        table_oid_(sizeof(Oid), Value::Of(node.table->oid)),
        reader_(widths),
        pages_(leader == nullptr ? own_pages_ : leader->own_pages_) {
    reader_.SetInterrupt(&session_.interrupt(), !session_.is_worker());
  }

  Status Open() override {
    if (&pages_ == &own_pages_) {
      own_pages_.Reset(table_->heap->page_count());
      ++table_->counters->Touch().scans;
    }
    reader_.Bind(*table_->heap, table_->layout, stored_, run_.snapshot);
    reader_.StartScan(pages_);
    rows_read_ = rows_passed_ = 0;
    return filter_ == nullptr ? OkStatus() : filter_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(filter_ == nullptr ? Read(budget, out) : filter_->Next(budget, out));
    if (filter_gives_output_) return OkStatus();
    out.columns = output_;
    rows_passed_ += out.rows.count;
    return defers_ && !out.rows.empty() ? reader_.DecodeLate(out.rows) : OkStatus();
  }

  void Close() override {}

  bool CanFork() const override {
    return table_->heap->page_count() >= session_.settings().min_parallel_table_scan_pages &&
           (TraitsOf(node_) & (Expr::kIsVolatile | Expr::kHasSubqueries)) == 0;
  }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    return Create(Scope::Of(worker), node_, this);
  }

 private:
  // The rows before the conditions.
  class Feed final : public Operator {
   public:
    explicit Feed(TableScan& scan) : scan_(scan) {}
    Status Open() override { return OkStatus(); }
    Status Next(uint32_t budget, Batch& out) override { return scan_.Read(budget, out); }
    void Close() override {}

   private:
    TableScan& scan_;
  };

  void AddColumn(int column) {
    if (column >= 0) return columns_.push_back(&reader_.column(columns_.size()));
    columns_.push_back(column == kRowIdColumn ? &reader_.row_ids() : &table_oid_);
  }

  Status Read(uint32_t budget, Batch& out) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    defers_ =
        early_count_ < stored_.size() && !filter_gives_output_ && rows_passed_ * 2 < rows_read_;
    reader_.DeferColumnsFrom(defers_ ? early_count_ : SIZE_MAX);
    const uint64_t pages_before = reader_.pages_visited();
    ASSIGN_OR_RETURN(const uint32_t count, reader_.Next(std::min(budget, session_.batch_rows())));
    RelationCounters& counters = table_->counters->Touch();
    counters.rows_read += count;
    counters.pages_visited += reader_.pages_visited() - pages_before;
    rows_read_ += count;
    out = {columns_, Rows::First(count)};
    return OkStatus();
  }

  SessionContext& session_;
  const RunState& run_;
  const TableScanNode& node_;
  const std::unique_ptr<OpenTable> table_;
  const std::vector<uint16_t> stored_;
  const Constant table_oid_;
  HeapReader reader_;
  PageDispenser own_pages_;
  PageDispenser& pages_;
  std::vector<const Vector*> columns_;
  std::vector<const Vector*> output_;

  OperatorPtr filter_;
  bool filter_gives_output_ = false;  // A volatile condition renumbers the rows.
  size_t early_count_ = SIZE_MAX;
  bool defers_ = false;
  uint64_t rows_read_ = 0;
  uint64_t rows_passed_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildTableScan(Scope& scope, const TableScanNode& node) {
  ASSIGN_OR_RETURN(OperatorPtr scan, TableScan::Create(scope, node, nullptr));
  if (node.conditions.empty()) return scan;
  return MakeGather(scope, std::move(scan), WidthsOf(node.output));
}

}  // namespace tenon
