#include <algorithm>
#include <optional>
#include <utility>

#include "core/exec/query/key_hasher.h"
#include "core/exec/query/operators.h"
#include "core/exec/query/parallel.h"
#include "core/exec/query/sorted_rows.h"
#include "core/exec/query/top_bound.h"

namespace tenon {
namespace {

// A sort that keeps no more than this many rows is a top-N sort.
constexpr uint64_t kMostTopRows = 10'000;

// Its input has the keys, then the output's columns. Each thread sorts the rows that it reads.
class Sort final : public Operator {
 public:
  Sort(Scope& scope, const SortNode& node, OperatorPtr input, std::unique_ptr<TopBound> bound)
      : session_(scope.session()),
        node_(node),
        bound_(std::move(bound)),
        team_(scope, std::move(input)),
        chunk_(WidthsOf(node.output)) {}

  void LimitRows(uint64_t rows) override { limit_ = rows; }

  Status Open() override {
    sorted_ = false;
    if (bound_ != nullptr) bound_->Clear();
    return team_.Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (!std::exchange(sorted_, true)) RETURN_IF_ERROR(SortInput());
    RETURN_IF_ERROR(session_.CheckInterrupt());
    Sorter& sorter = shares_[0]->sorter;
    chunk_.Clear();
    while (chunk_.size() < std::min(budget, session_.batch_rows()) && chunk_.room() > 0) {
      ASSIGN_OR_RETURN(const bool found, sorter.Next());
      if (!found) break;
      AppendSorted(sorter, chunk_);
    }
    out = chunk_.batch();
    return OkStatus();
  }

  void Close() override {
    team_.Close();
    for (const auto& share : shares_) share->sorter.Reset(0);
  }

 private:
  struct Share {
    Share(SessionContext& session, KeyEncoder keys)
        : encoder(std::move(keys)), sorter(session, 0) {}
    KeyEncoder encoder;
    Sorter sorter;
    std::string scratch;
  };

  Status Add(Share& share, const Batch& batch) const {
    RETURN_IF_ERROR(share.encoder.Encode(batch.columns, batch.rows));
    uint16_t storage[kBatchRows];
    const Rows rows = limit_ <= kMostTopRows ? DropLosers(share, batch, storage) : batch.rows;
    return AddToSorter(share.encoder, {batch.columns.subspan(node_.keys.size()), rows},
                       share.sorter, share.scratch);
  }

  // The rows that neither the sorter nor the rest of the batch rule out.
  Rows DropLosers(const Share& share, const Batch& batch, uint16_t* storage) const {
    const auto before = [&](uint16_t a, uint16_t b) {
      const int order = share.encoder.key(a).compare(share.encoder.key(b));
      return order != 0 ? order < 0 : a < b;
    };
    std::optional<uint16_t> best_loser;
    Rows rows = ChooseRows(batch.rows, storage, [&](uint16_t row) {
      const bool wanted = share.sorter.Wants(share.encoder.key(row));
      if (!wanted && bound_ != nullptr && (!best_loser || before(row, *best_loser)))
        best_loser = row;
      return wanted;
    });
    if (rows.count > 2 * limit_) {
      std::nth_element(storage, storage + limit_, storage + rows.count, before);
      best_loser = storage[limit_];
      rows.count = static_cast<uint32_t>(limit_);
      std::sort(storage, storage + rows.count);
    }
    if (bound_ != nullptr && best_loser)
      bound_->Offer(share.encoder.key(*best_loser), *batch.columns[0], *best_loser);
    return rows;
  }

  Status SortInput() {
    RETURN_IF_ERROR(team_.Recruit());
    for (size_t member = 0; member < team_.size(); ++member) {
      SessionContext& session = team_.scope(member).session();
      if (member == shares_.size()) {
        ASSIGN_OR_RETURN(KeyEncoder encoder, OpenKeyEncoder(session, node_.keys));
        shares_.push_back(std::make_unique<Share>(session, std::move(encoder)));
      }
      shares_[member]->sorter.Reset(session.work_mem_bytes() / team_.size(), limit_);
    }
    RETURN_IF_ERROR(team_.Drain(
        [&](size_t member, const Batch& batch) { return Add(*shares_[member], batch); }));
    Sorter& all = shares_[0]->sorter;
    for (size_t member = 1; member < team_.size(); ++member) all.Absorb(shares_[member]->sorter);
    return all.Finish();
  }

  SessionContext& session_;
  const SortNode& node_;
  const std::unique_ptr<TopBound> bound_;  // Null unless a scan listens.
  Team team_;
  std::vector<std::unique_ptr<Share>> shares_;
  RowChunk chunk_;
  uint64_t limit_ = UINT64_MAX;
  bool sorted_ = false;
};

}  // namespace

StatusOr<OperatorPtr> BuildSort(Scope& scope, const SortNode& node) {
  const ScanColumn column =
      node.keys.empty() || node.input().rows < kRowsWorthThreads
          ? ScanColumn()
          : FindScanColumn(node.input(), *node.keys[0].expr, SieveReach::kPipeline);
  std::unique_ptr<TopBound> bound;
  Scope* sifted = &scope;
  if (column.scan != nullptr) {
    bound = std::make_unique<TopBound>(node.keys[0]);
    sifted = &scope.WithSieve(
        {column, [top = bound.get()](SessionContext& session) { return top->OpenSieve(session); }});
  }
  ASSIGN_OR_RETURN(
      OperatorPtr input,
      sifted->BuildAs(node.input(), Concatenated(ExprsOf(node.keys), ColumnExprs(node.output))));
  return OperatorPtr(std::make_unique<Sort>(scope, node, std::move(input), std::move(bound)));
}

}  // namespace tenon
