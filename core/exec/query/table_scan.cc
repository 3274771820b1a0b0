#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/heap/heap_reader.h"
#include "core/runtime/open_table.h"

namespace tenon {
namespace {

// A sieve that lets through more than three rows in four rests for this many batches.
constexpr uint32_t kRestingBatches = 15;
// Rows are counted in periods of about this many, so that a change in the data shows.
constexpr uint64_t kPeriodRows = 64 * kBatchRows;

// One test of a scan's rows: a sieve, or some conditions.
struct Step {
  const SieveRequest* sieve = nullptr;
  ExprList conditions;
  size_t columns = 0;  // How many of the scan's columns must have been decoded for it.
};

// A scan's steps, and its columns in the order in which those need them. System columns come last.
struct ScanOrder {
  // With `is_large`, a condition that needs another column starts another step.
  ScanOrder(const TableScanNode& node, const std::vector<SieveRequest>& sieves, bool is_large)
      : sources(node.columns) {
    for (const SieveRequest& sieve : sieves) {
      Need(sieve.column.id);
      steps.push_back({&sieve, {}, needed});
    }
    for (const ExprPtr& condition : node.conditions) {
      ForEachColumn(*condition, [&](const Expr& column) { Need(column.index); });
      if (steps.size() == sieves.size() || (is_large && needed > steps.back().columns))
        steps.emplace_back();
      steps.back().conditions.push_back(condition);
      steps.back().columns = needed;
    }
    std::stable_partition(sources.begin(), sources.end(),
                          [](const auto& source) { return source.column >= 0; });
  }

  void Need(ColumnId id) {
    const auto next = sources.begin() + static_cast<ptrdiff_t>(needed);
    const auto found = std::find_if(next, sources.end(), [&](const auto& source) {
      return source.ref.id == id && source.column >= 0;
    });
    if (found == sources.end()) return;
    std::rotate(next, found, found + 1);
    ++needed;
  }

  std::vector<TableScanNode::Source> sources;
  std::vector<Step> steps;
  size_t needed = 0;
};

// The visible rows of one table. Once its steps have dropped most rows of a batch, further columns
// are decoded for the others alone.
class TableScan final : public Operator {
 public:
  static StatusOr<OperatorPtr> Create(Scope& scope, const TableScanNode& node,
                                      std::vector<SieveRequest> sieves, TableScan* leader) {
    ASSIGN_OR_RETURN(std::unique_ptr<OpenTable> table,
                     OpenTable::Open(scope.session(), node.table));
    const bool is_volatile = (TraitsOf(node) & Expr::kIsVolatile) != 0;
    const ScanOrder order(node, sieves, IsLarge(scope.session(), *table) && !is_volatile);
    std::vector<ColumnRef> refs;
    std::vector<uint8_t> widths;
    for (const TableScanNode::Source& source : order.sources) {
      refs.push_back(source.ref);
      if (source.column >= 0) widths.push_back(source.ref.type.width);
    }
    auto scan = std::make_unique<TableScan>(scope, node, leader, std::move(table), widths);
    for (const TableScanNode::Source& source : order.sources) scan->AddColumn(source.column);
    for (const ColumnRef& column : node.output) {
      scan->output_.push_back(scan->columns_[PositionOf(column.id, refs)]);
    }
    scan->steps_give_output_ = is_volatile;
    for (const Step& step : order.steps) RETURN_IF_ERROR(scan->AddStep(scope, step, refs));
    scan->sieves_ = std::move(sieves);
    return OperatorPtr(std::move(scan));
  }

  TableScan(Scope& scope, const TableScanNode& node, TableScan* leader,
            std::unique_ptr<OpenTable> table, std::span<const uint8_t> widths)
      : session_(scope.session()),
        run_(scope.run()),
        node_(node),
        suits_workers_(scope.SuitsWorkers(node.conditions)),
        table_(std::move(table)),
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
    rows_passed_ = 0;
    return steps_ == nullptr ? OkStatus() : steps_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    RETURN_IF_ERROR(steps_ == nullptr ? Read(budget, out) : steps_->Next(budget, out));
    if (steps_give_output_) return OkStatus();
    out.columns = output_;
    rows_passed_ += out.rows.count;
    return reader_.DecodeLate(out.rows, tested_columns());
  }

  void Close() override {}

  bool CanFork() const override { return suits_workers_ && IsLarge(session_, *table_); }

  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    return Create(Scope::Of(worker), node_, sieves_, this);
  }

 private:
  // The rows that have come as far as one step, with the columns that it needs.
  class Feed final : public Operator {
   public:
    Feed(TableScan& scan, OperatorPtr earlier, size_t columns)
        : scan_(scan),
          earlier_(std::move(earlier)),
          first_column_(scan.tested_columns()),
          columns_(columns) {}

    void SetSieve(std::unique_ptr<Sieve> sieve, const Vector* column) {
      sieve_ = std::move(sieve);
      sifted_ = column;
      kept_.resize(kBatchRows);
    }

    Status Open() override {
      rows_reached = resting_batches_ = 0;
      return earlier_ == nullptr ? OkStatus() : earlier_->Open();
    }

    Status Next(uint32_t budget, Batch& out) override {
      for (;; budget = std::max(budget, std::min(2 * budget, kBatchRows - 1))) {
        RETURN_IF_ERROR(earlier_ == nullptr ? scan_.Read(budget, out)
                                            : earlier_->Next(budget, out));
        if (out.rows.empty()) return OkStatus();
        out.columns = scan_.columns_;
        rows_reached += out.rows.count;
        RETURN_IF_ERROR(scan_.reader_.DecodeLate(out.rows, first_column_, columns_));
        if (sieve_ != nullptr) RETURN_IF_ERROR(Sift(out.rows));
        if (!out.rows.empty()) return OkStatus();
      }
    }

    void Close() override {}

    size_t columns() const { return columns_; }
    uint64_t rows_reached = 0;

   private:
    Status Sift(Rows& rows) {
      if (resting_batches_ > 0) {
        --resting_batches_;
        return OkStatus();
      }
      const uint32_t count = rows.count;
      ASSIGN_OR_RETURN(rows, sieve_->Sift(*sifted_, rows, kept_.data()));
      if (count >= kBatchRows / 8 && 4 * rows.count > 3 * count) resting_batches_ = kRestingBatches;
      return OkStatus();
    }

    TableScan& scan_;
    const OperatorPtr earlier_;
    const size_t first_column_;  // That the earlier steps did not need.
    const size_t columns_;
    std::unique_ptr<Sieve> sieve_;
    const Vector* sifted_ = nullptr;
    std::vector<uint16_t> kept_;
    uint32_t resting_batches_ = 0;
  };

  static bool IsLarge(SessionContext& session, const OpenTable& table) {
    return table.heap->page_count() >= session.settings().min_parallel_table_scan_pages;
  }

  size_t tested_columns() const { return feeds_.empty() ? 0 : feeds_.back()->columns(); }

  void AddColumn(int column) {
    if (column < 0)
      return columns_.push_back(column == kRowIdColumn ? &reader_.row_ids() : &table_oid_);
    columns_.push_back(&reader_.column(columns_.size()));
    stored_.push_back(static_cast<uint16_t>(column));
  }

  Status AddStep(Scope& scope, const Step& step, std::span<const ColumnRef> refs) {
    auto feed = std::make_unique<Feed>(*this, std::move(steps_), step.columns);
    feeds_.push_back(feed.get());
    if (step.sieve != nullptr) {
      feed->SetSieve(step.sieve->open(session_), columns_[PositionOf(step.sieve->column.id, refs)]);
      steps_ = std::move(feed);
      return OkStatus();
    }
    ASSIGN_OR_RETURN(steps_,
                     scope.Select(std::move(feed), refs, step.conditions,
                                  steps_give_output_ ? ColumnExprs(node_.output) : ExprList()));
    return OkStatus();
  }

  // The columns that most rows have lately needed. Those are best decoded along with their page.
  size_t CountEagerColumns() {
    if (feeds_.empty() || steps_give_output_) return stored_.size();
    const uint64_t rows_read = feeds_[0]->rows_reached;
    size_t eager = stored_.size();
    if (2 * rows_passed_ < rows_read) {
      for (const Feed* feed : feeds_) {
        if (2 * feed->rows_reached >= rows_read) eager = feed->columns();
      }
    }
    if (rows_read > kPeriodRows) {
      rows_passed_ /= 2;
      for (Feed* feed : feeds_) feed->rows_reached /= 2;
    }
    return eager;
  }

  Status Read(uint32_t budget, Batch& out) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    reader_.DeferColumnsFrom(CountEagerColumns());
    const uint64_t pages_before = reader_.pages_visited();
    ASSIGN_OR_RETURN(const uint32_t count, reader_.Next(std::min(budget, session_.batch_rows())));
    RelationCounters& counters = table_->counters->Touch();
    counters.rows_read += count;
    counters.pages_visited += reader_.pages_visited() - pages_before;
    out = {columns_, Rows::First(count)};
    return OkStatus();
  }

  SessionContext& session_;
  const RunState& run_;
  const TableScanNode& node_;
  const bool suits_workers_;
  const std::unique_ptr<OpenTable> table_;
  std::vector<uint16_t> stored_;
  const Constant table_oid_;
  HeapReader reader_;
  PageDispenser own_pages_;
  PageDispenser& pages_;
  std::vector<const Vector*> columns_;
  std::vector<const Vector*> output_;

  std::vector<SieveRequest> sieves_;
  OperatorPtr steps_;
  std::vector<Feed*> feeds_;        // One for each step.
  bool steps_give_output_ = false;  // A volatile condition renumbers the rows.
  uint64_t rows_passed_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildTableScan(Scope& scope, const TableScanNode& node) {
  ASSIGN_OR_RETURN(OperatorPtr scan,
                   TableScan::Create(scope, node, scope.SievesFor(node), nullptr));
  if (node.conditions.empty()) return scan;
  return MakeGather(scope, std::move(scan), WidthsOf(node.output));
}

}  // namespace tenon
