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

  // Adds the source's rows to `rows`. Sets `inexact` if a method says that some may not match. The
  // bitmaps that it needs meanwhile share `memory_bytes`.
  Status AddTo(RowBitmap& rows, size_t memory_bytes, bool& inexact) {
    if (kind_ == BitmapSource::kSearch) return Search(rows, inexact);
    if (kind_ == BitmapSource::kOr) {
      for (BitmapMaker& part : parts_) RETURN_IF_ERROR(part.AddTo(rows, memory_bytes, inexact));
      return OkStatus();
    }
    const size_t share = memory_bytes / 2;
    RowBitmap common(share);
    RETURN_IF_ERROR(parts_.front().AddTo(common, share, inexact));
    for (size_t part = 1; part < parts_.size() && !common.empty(); ++part) {
      RowBitmap other(share);
      RETURN_IF_ERROR(parts_[part].AddTo(other, share, inexact));
      common.Intersect(other);
    }
    rows.Unite(common);
    return OkStatus();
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
    if (!node.recheck.empty()) {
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
      RETURN_IF_ERROR(maker_.AddTo(bitmap_, session_.work_mem_bytes(), inexact_));
      inexact_ |= !bitmap_.is_exact();
      bitmap_.StartReading();
    }
    out = fetcher_->batch(0);
    while (out.rows.empty() && (in_whole_page_ || done_ < entries_.size() || Advance())) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      ASSIGN_OR_RETURN(const uint32_t rows, ReadRows(std::max(budget, 1U)));
      out = fetcher_->batch(rows);
      if (inexact_ && recheck_ != nullptr) RETURN_IF_ERROR(fetcher_->Recheck(*recheck_, rows, out));
    }
    return OkStatus();
  }

  void Close() override {
    bitmap_.Reset(session_.work_mem_bytes());
    entries_.clear();
    done_ = 0;
    is_made_ = inexact_ = in_whole_page_ = false;
  }

 private:
  // Takes a whole page or some entries from the bitmap. False at its end.
  bool Advance() {
    entries_.clear();
    done_ = 0;
    if (const std::optional<uint32_t> page = bitmap_.ReadWholePage()) {
      fetcher_->reader().StartScan(*page, *page + 1);
      return in_whole_page_ = true;
    }
    bitmap_.Read(kBatchRows, entries_);
    return !entries_.empty();
  }

  StatusOr<uint32_t> ReadRows(uint32_t budget) {
    HeapReader& reader = fetcher_->reader();
    if (in_whole_page_) {
      ASSIGN_OR_RETURN(const uint32_t rows, reader.Next(budget));
      in_whole_page_ = rows > 0;
      return rows;
    }
    ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                     reader.Fetch(std::span(entries_).subspan(done_), budget));
    done_ += fetched.consumed;
    return fetched.rows;
  }

  SessionContext& session_;
  const RunState& run_;
  std::unique_ptr<RowFetcher> fetcher_;
  BitmapMaker maker_;
  std::unique_ptr<Program> recheck_;
  RowBitmap bitmap_;
  bool is_made_ = false;
  bool inexact_ = false;
  bool in_whole_page_ = false;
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
