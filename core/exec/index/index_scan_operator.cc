// Index scans and index-only scans.
#include <algorithm>

#include "core/exec/index/index_operators.h"
#include "core/exec/index/index_searcher.h"
#include "core/exec/index/row_fetcher.h"

namespace tenon {
namespace {

// Walks the matches of a search.
class MatchReader : public Operator {
 public:
  Status Open() override {
    fetcher_->Bind(run_.snapshot);
    done_ = match_count_ = 0;
    return searcher_->Start();
  }

  void Close() override {}

 protected:
  explicit MatchReader(const RunState& run) : run_(run) {}

  IndexScan& scan() const { return searcher_->scan(); }

  // Makes sure that some matches are not yet done, unless there are no more.
  Status FindMatches(uint32_t budget) {
    if (done_ < match_count_) return OkStatus();
    ASSIGN_OR_RETURN(const bool found, scan().Next(budget));
    done_ = 0;
    match_count_ = found ? scan().rows().size() : 0;
    return OkStatus();
  }

  const RunState& run_;
  std::unique_ptr<RowFetcher> fetcher_;
  std::unique_ptr<IndexSearcher> searcher_;
  size_t done_ = 0;
  size_t match_count_ = 0;
};

class PlainScan final : public MatchReader {
 public:
  explicit PlainScan(const RunState& run) : MatchReader(run) {}

  Status Prepare(OperatorBuilder& builder, const IndexScanNode& node) {
    ASSIGN_OR_RETURN(fetcher_, RowFetcher::Open(builder.session(), node.table, node.columns));
    ASSIGN_OR_RETURN(searcher_,
                     IndexSearcher::Open(builder, node.search,
                                         {.backward = node.backward,
                                          .distance = node.distance ? &*node.distance : nullptr}));
    if (!node.recheck.empty()) {
      ASSIGN_OR_RETURN(recheck_, builder.Compile(ColumnsOf(node), node.recheck, {}));
    }
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    out = fetcher_->batch(0);
    while (out.rows.empty()) {
      RETURN_IF_ERROR(FindMatches(budget));
      if (match_count_ == 0) break;
      HeapReader& reader = fetcher_->reader();
      ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                       reader.Fetch(scan().rows().subspan(done_), std::max(budget, 1U)));
      if (!reader.dead_entries().empty()) scan().MarkDead(done_, reader.dead_entries());
      done_ += fetched.consumed;
      searcher_->index().counters().rows_fetched += fetched.rows;
      out = fetcher_->batch(fetched.rows);
      if (recheck_ != nullptr && scan().needs_recheck()) {
        RETURN_IF_ERROR(fetcher_->Recheck(*recheck_, fetched.rows, out));
      }
    }
    return OkStatus();
  }

 private:
  std::unique_ptr<Program> recheck_;
};

// The position among the index's columns of a column of its table.
int IndexColumnOf(const Index& index, int column) {
  for (size_t key = 0; key < index.keys.size(); ++key) {
    if (index.keys[key].column == column) return static_cast<int>(key);
  }
  const auto included = std::find(index.included.begin(), index.included.end(), column);
  TENON_CHECK(included != index.included.end());
  return static_cast<int>(index.keys.size() + (included - index.included.begin()));
}

class IndexOnlyScan final : public MatchReader {
 public:
  explicit IndexOnlyScan(const RunState& run) : MatchReader(run) {}

  Status Prepare(OperatorBuilder& builder, const IndexScanNode& node) {
    std::vector<int> decoded;
    for (const TableScanNode::Source& source : node.columns) {
      if (source.column >= 0) decoded.push_back(IndexColumnOf(*node.search.index, source.column));
    }
    ASSIGN_OR_RETURN(fetcher_, RowFetcher::Open(builder.session(), node.table, {}));
    ASSIGN_OR_RETURN(searcher_, IndexSearcher::Open(builder, node.search,
                                                    {.kind = ScanKind::kIndexOnly,
                                                     .heap = &fetcher_->heap(),
                                                     .wants_keys = !decoded.empty(),
                                                     .backward = node.backward}));
    if (!decoded.empty()) {
      ASSIGN_OR_RETURN(decoder_,
                       EntryDecoder::Open(builder.session(), searcher_->index().layout(), decoded));
    }
    size_t output = 0;
    for (const TableScanNode::Source& source : node.columns) {
      columns_.push_back(source.column >= 0 ? &decoder_->output(output++) : &fetcher_->table_oid());
    }
    return OkStatus();
  }

  Status Next(uint32_t budget, Batch& out) override {
    out = {columns_, Rows()};
    while (out.rows.empty()) {
      RETURN_IF_ERROR(FindMatches(budget));
      if (match_count_ == 0) break;
      const size_t first = done_;
      const size_t count =
          std::min<size_t>(match_count_ - first, std::clamp(budget, 1U, kBatchRows));
      done_ += count;
      RETURN_IF_ERROR(fetcher_->FindVisible(scan().rows().subspan(first, count),
                                            scan().all_visible() + first, out.rows));
      if (fetcher_->heap_visits() > 0) {
        searcher_->index().counters().rows_fetched += fetcher_->heap_visits();
        scan().MarkDead(first, fetcher_->dead_positions());
        budget = std::min(budget * 2, kBatchRows);  // In case they are all invisible.
      }
      if (decoder_ == nullptr || out.rows.empty()) continue;
      ASSIGN_OR_RETURN(const bool decoded, decoder_->Decode(scan().keys() + first,
                                                            scan().payloads() + first, out.rows));
      if (!decoded) return searcher_->index().MalformedEntry();
    }
    return OkStatus();
  }

 private:
  std::unique_ptr<EntryDecoder> decoder_;
  std::vector<const Vector*> columns_;
};

template <typename Scan>
StatusOr<OperatorPtr> BuildScan(OperatorBuilder& builder, const IndexScanNode& node) {
  auto scan = std::make_unique<Scan>(builder.run());
  RETURN_IF_ERROR(scan->Prepare(builder, node));
  return builder.Select(std::move(scan), ColumnsOf(node), node.conditions,
                        ColumnExprs(node.output));
}

}  // namespace

StatusOr<OperatorPtr> BuildIndexScan(OperatorBuilder& builder, const IndexScanNode& node) {
  return node.index_only ? BuildScan<IndexOnlyScan>(builder, node)
                         : BuildScan<PlainScan>(builder, node);
}

}  // namespace tenon
