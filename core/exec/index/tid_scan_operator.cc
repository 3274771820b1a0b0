#include <algorithm>

#include "core/exec/index/index_operators.h"
#include "core/exec/index/row_fetcher.h"

namespace tenon {
namespace {

class TidScan final : public Operator {
 public:
  TidScan(const RunState& run, std::unique_ptr<RowFetcher> fetcher, std::unique_ptr<Program> places)
      : run_(run), fetcher_(std::move(fetcher)), places_(std::move(places)) {}

  Status Open() override {
    fetcher_->Bind(run_.snapshot);
    rows_.clear();
    done_ = 0;
    Batch values;
    RETURN_IF_ERROR(places_->Run({{}, Rows::First(1)}, values));
    for (const Vector* place : values.columns) {
      if (!IsNull(*place, 0)) rows_.push_back(ValueAt<RowId>(*place, 0));
    }
    std::sort(rows_.begin(), rows_.end());
    rows_.erase(std::unique(rows_.begin(), rows_.end()), rows_.end());
    return OkStatus();
  }

  Status Next(uint32_t, Batch& out) override {
    out = fetcher_->batch(0);
    while (out.rows.empty() && done_ < rows_.size()) {
      ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                       fetcher_->reader().FetchVisibleVersions(std::span(rows_).subspan(done_)));
      done_ += fetched.consumed;
      out = fetcher_->batch(fetched.rows);
    }
    return OkStatus();
  }

  void Close() override {}

 private:
  const RunState& run_;
  std::unique_ptr<RowFetcher> fetcher_;
  std::unique_ptr<Program> places_;
  std::vector<RowId> rows_;
  size_t done_ = 0;
};

}  // namespace

StatusOr<OperatorPtr> BuildTidScan(OperatorBuilder& builder, const TidScanNode& node) {
  ASSIGN_OR_RETURN(auto fetcher, RowFetcher::Open(builder.session(), node.table, node.columns));
  ASSIGN_OR_RETURN(auto places, builder.Compile({}, {}, node.places, /*capacity=*/1));
  return builder.Select(
      std::make_unique<TidScan>(builder.run(), std::move(fetcher), std::move(places)),
      ColumnsOf(node), node.conditions, ColumnExprs(node.output));
}

}  // namespace tenon
