#include <algorithm>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/exec/query/parallel.h"
#include "core/exec/query/sorted_rows.h"

namespace tenon {
namespace {

// A sort that keeps no more than this many rows is done by each thread for its own share.
constexpr uint64_t kMostParallelTopRows = 10'000;

// Its input has the keys, then the output's columns.
class Sort final : public Operator {
 public:
  Sort(Scope& scope, const SortNode& node, OperatorPtr input)
      : session_(scope.session()),
        node_(node),
        team_(scope, std::move(input)),
        chunk_(WidthsOf(node.output)) {}

  void LimitRows(uint64_t rows) override { limit_ = rows; }

  Status Open() override {
    sorted_ = false;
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
    return AddToSorter(share.encoder, {batch.columns.subspan(node_.keys.size()), batch.rows},
                       share.sorter, share.scratch);
  }

  Status SortInput() {
    if (limit_ <= kMostParallelTopRows) RETURN_IF_ERROR(team_.Recruit());
    for (size_t member = 0; member < team_.size(); ++member) {
      SessionContext& session = team_.scope(member).session();
      if (member == shares_.size()) {
        ASSIGN_OR_RETURN(KeyEncoder encoder, OpenKeyEncoder(session, node_.keys));
        shares_.push_back(std::make_unique<Share>(session, std::move(encoder)));
      }
      shares_[member]->sorter.Reset(session.work_mem_bytes() / team_.size(), limit_);
    }
    RETURN_IF_ERROR(team_.Run([&](size_t member, const Batch& batch) -> StatusOr<bool> {
      RETURN_IF_ERROR(Add(*shares_[member], batch));
      return true;
    }));
    Sorter& all = shares_[0]->sorter;
    for (size_t member = 1; member < team_.size(); ++member) {
      Sorter& part = shares_[member]->sorter;
      RETURN_IF_ERROR(part.Finish());
      while (true) {
        ASSIGN_OR_RETURN(const bool found, part.Next());
        if (!found || !all.Wants(part.key())) break;
        RETURN_IF_ERROR(all.Add(part.key(), part.payload()));
      }
    }
    return all.Finish();
  }

  SessionContext& session_;
  const SortNode& node_;
  Team team_;
  std::vector<std::unique_ptr<Share>> shares_;
  RowChunk chunk_;
  uint64_t limit_ = UINT64_MAX;
  bool sorted_ = false;
};

}  // namespace

StatusOr<OperatorPtr> BuildSort(Scope& scope, const SortNode& node) {
  ASSIGN_OR_RETURN(
      OperatorPtr input,
      scope.BuildAs(node.input(), Concatenated(ExprsOf(node.keys), ColumnExprs(node.output))));
  return OperatorPtr(std::make_unique<Sort>(scope, node, std::move(input)));
}

}  // namespace tenon
