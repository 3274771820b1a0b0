#include <algorithm>

#include "core/exec/index/index_operators.h"
#include "core/exec/index/index_searcher.h"
#include "core/exec/index/row_bitmap.h"
#include "core/exec/index/row_fetcher.h"

namespace tenon {
namespace {

// The running form of a BitmapSource.
class BitmapMaker {
 public:
  Status Prepare(OperatorBuilder& builder, const BitmapSource& source) {
    kind_ = source.kind;
    if (kind_ == BitmapSource::kSearch) {
      ASSIGN_OR_RETURN(searcher_,
                       IndexSearcher::Open(builder, source.search, {.kind = ScanKind::kBitmap}));
    }
    for (const BitmapSource& part : source.parts) {
      RETURN_IF_ERROR(parts_.emplace_back().Prepare(builder, part));
    }
    return OkStatus();
  }

  // Adds the source's rows to `rows`. Sets `inexact` if some may not match.
  Status AddTo(RowBitmap& rows, bool& inexact) {
    if (kind_ == BitmapSource::kSearch) return Search(rows, inexact);
    if (kind_ == BitmapSource::kOr) {
      for (BitmapMaker& part : parts_) RETURN_IF_ERROR(part.AddTo(rows, inexact));
      return OkStatus();
    }
    RowBitmap common;
    RETURN_IF_ERROR(parts_.front().AddTo(common, inexact));
    for (size_t part = 1; part < parts_.size() && !common.empty(); ++part) {
      RowBitmap other;
      RETURN_IF_ERROR(parts_[part].AddTo(other, inexact));
      common.Intersect(other);
    }
    rows.Unite(common);
    return OkStatus();
  }

  // True if a method is involved that need not be exact.
  bool may_be_inexact() const {
    if (searcher_ != nullptr) return !searcher_->index().method().Has(TENON_INDEX_RETURNS_KEYS);
    return std::any_of(parts_.begin(), parts_.end(), std::mem_fn(&BitmapMaker::may_be_inexact));
  }

 private:
  Status Search(RowBitmap& rows, bool& inexact) {
    RETURN_IF_ERROR(searcher_->Start());
    IndexScan& scan = searcher_->scan();
    for (;;) {
      ASSIGN_OR_RETURN(const bool found, scan.Next());
      if (!found) return OkStatus();
      if (!rows.Add(scan.rows())) return searcher_->index().MalformedEntry();
      inexact |= scan.needs_recheck();
    }
  }

  BitmapSource::Kind kind_ = BitmapSource::kSearch;
  std::unique_ptr<IndexSearcher> searcher_;
  std::vector<BitmapMaker> parts_;
};

class BitmapScan final : public Operator {
 public:
  explicit BitmapScan(OperatorBuilder& builder)
      : session_(builder.session()), run_(builder.run()) {}

  Status Prepare(OperatorBuilder& builder, const BitmapScanNode& node) {
    ASSIGN_OR_RETURN(fetcher_, RowFetcher::Open(session_, node.table, node.columns));
    RETURN_IF_ERROR(maker_.Prepare(builder, node.bitmap));
    if (maker_.may_be_inexact()) {
      ASSIGN_OR_RETURN(recheck_, builder.Compile(ColumnsOf(node), node.recheck, {}));
    }
    return OkStatus();
  }

  Status Open() override {
    Close();
    fetcher_->Bind(run_.snapshot);
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (!std::exchange(is_made_, true)) {
      RETURN_IF_ERROR(maker_.AddTo(bitmap_, inexact_));
      bitmap_.StartReading();
    }
    out = fetcher_->batch(0);
    while (out.rows.empty()) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      if (done_ == entries_.size()) {
        entries_.clear();
        done_ = 0;
        bitmap_.Read(kBatchRows, entries_);
        if (entries_.empty()) break;
      }
      ASSIGN_OR_RETURN(
          const HeapReader::Fetched fetched,
          fetcher_->reader().Fetch(std::span(entries_).subspan(done_), std::max(budget, 1U)));
      done_ += fetched.consumed;
      out = fetcher_->batch(fetched.rows);
      if (inexact_ && recheck_ != nullptr) {
        RETURN_IF_ERROR(fetcher_->Recheck(*recheck_, fetched.rows, out));
      }
    }
    return OkStatus();
  }

  void Close() override {
    bitmap_.Clear();
    entries_.clear();
    done_ = 0;
    is_made_ = inexact_ = false;
  }

 private:
  SessionContext& session_;
  const RunState& run_;
  std::unique_ptr<RowFetcher> fetcher_;
  BitmapMaker maker_;
  std::unique_ptr<Program> recheck_;
  RowBitmap bitmap_;
  bool is_made_ = false;
  bool inexact_ = false;
  std::vector<RowId> entries_;
  size_t done_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildBitmapScan(OperatorBuilder& builder, const BitmapScanNode& node) {
  auto scan = std::make_unique<BitmapScan>(builder);
  RETURN_IF_ERROR(scan->Prepare(builder, node));
  return builder.Select(std::move(scan), ColumnsOf(node), node.conditions,
                        ColumnExprs(node.output));
}

}  // namespace tenon
