// The index nested-loop join. It looks up the keys of a whole outer batch at once, and then works
// through the matches in runs: fetch the inner rows, put the outer columns beside them, test.
#include <algorithm>

#include "core/exec/index/index_operators.h"
#include "core/exec/index/row_fetcher.h"
#include "core/index/index_prober.h"

namespace tenon {
namespace {

// Stands for the inner row of an outer row that has none.
constexpr uint16_t kUnmatched = UINT16_MAX;

// Makes row i of `to` row `sources[i]` of `from`, or NULL for kUnmatched.
void Gather(const Vector& from, const uint16_t* sources, Rows rows, VectorBuffer& to) {
  to.ClearNulls();
  VisitElement(to.width, [&]<typename T>(T) {
    for (const uint32_t row : rows) {
      if (sources[row] == kUnmatched || IsNull(from, sources[row])) {
        SetNull(to, row);
      } else {
        Values<T>(to)[row] = Load<T>(&ValueAt<T>(from, sources[row]));
      }
    }
  });
}

int PositionOf(std::span<const ColumnRef> columns, ColumnId id) {
  const auto found = std::find_if(columns.begin(), columns.end(),
                                  [&](const ColumnRef& column) { return column.id == id; });
  return found == columns.end() ? -1 : static_cast<int>(found - columns.begin());
}

class IndexJoin final : public Operator {
 public:
  static StatusOr<OperatorPtr> Create(OperatorBuilder& builder, const IndexJoinNode& node,
                                      OperatorPtr outer) {
    std::unique_ptr<IndexJoin> join(new IndexJoin(builder, node, std::move(outer)));
    RETURN_IF_ERROR(join->PrepareSearch(builder));
    RETURN_IF_ERROR(join->PreparePairs(builder));
    return OperatorPtr(std::move(join));
  }

  Status Open() override {
    fetcher_->Bind(run_.snapshot);
    outer_rows_ = {};
    passed_ = 0;
    key_error_ = condition_error_ = OkStatus();
    return outer_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    budget = std::clamp(budget, 1U, kBatchRows);
    for (out = {output_, Rows()}; out.rows.empty();) {
      RETURN_IF_ERROR(condition_error_);
      RETURN_IF_ERROR(session_.CheckInterrupt());
      if (passed_ == outer_rows_.count) {
        RETURN_IF_ERROR(key_error_);
        RETURN_IF_ERROR(outer_->Next(budget, outer_batch_));
        if (outer_batch_.rows.empty()) break;
        RETURN_IF_ERROR(LookUpKeys());
      }
      Rows pairs;
      RETURN_IF_ERROR(FindPairs(budget, pairs));
      Emit(pairs, out.rows);
      budget = std::min(budget * 2, kBatchRows);
    }
    return OkStatus();
  }

  void Close() override { outer_->Close(); }

  bool CanFork() const override { return can_fork_ && outer_->CanFork(); }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr twin, outer_->Fork(worker));
    return Create(worker, node_, std::move(twin));
  }

 private:
  // A copy of a column of one side, in the order of the pairs or of the result.
  struct Copy {
    bool is_outer;
    int position;
    VectorBuffer values;
  };

  IndexJoin(OperatorBuilder& builder, const IndexJoinNode& node, OperatorPtr outer)
      : session_(builder.session()),
        run_(builder.run()),
        node_(node),
        inner_(node.input(1).As<IndexScanNode>()),
        outer_(std::move(outer)),
        pair_owners_(kBatchRows) {}

  bool gives_pairs() const {
    return node_.type == JoinType::kInner || node_.type == JoinType::kLeft;
  }

  Status PrepareSearch(OperatorBuilder& builder) {
    ASSIGN_OR_RETURN(fetcher_, RowFetcher::Open(session_, inner_.table, inner_.columns));
    ASSIGN_OR_RETURN(index_, OpenIndex::Open(session_, inner_.search.index));
    skips_heap_ = inner_.index_only && inner_.columns.empty();
    ASSIGN_OR_RETURN(prober_,
                     IndexProber::Open(*index_, skips_heap_ ? &fetcher_->heap() : nullptr));
    ExprList arguments;
    std::vector<KeyColumn> key_columns;
    for (const IndexCondition& condition : inner_.search.conditions) {
      arguments.push_back(condition.arguments.front());
      key_columns.push_back(index_->layout().keys()[condition.key]);
      key_columns.back().type = arguments.back()->type;
    }
    NoteTraits(builder, arguments);
    ASSIGN_OR_RETURN(key_program_, builder.Compile(node_.input(0).output, {}, arguments));
    ASSIGN_OR_RETURN(encoder_, KeyEncoder::Open(session_, key_columns));
    return OkStatus();
  }

  Status PreparePairs(OperatorBuilder& builder) {
    const std::vector<ColumnRef>& outer_columns = node_.input(0).output;
    ExprList conditions = inner_.conditions;
    conditions.insert(conditions.end(), node_.conditions.begin(), node_.conditions.end());
    NoteTraits(builder, conditions);

    // A pair has the inner columns, and the outer ones that are read from it.
    std::vector<ColumnRef> columns = ColumnsOf(inner_);
    const auto add_outer = [&](ColumnId id) {
      const int position = PositionOf(outer_columns, id);
      if (position < 0 || PositionOf(columns, id) >= 0) return;
      columns.push_back(outer_columns[position]);
      pair_copies_.push_back({true, position, VectorBuffer(columns.back().type.width)});
    };
    for (const ExprPtr& condition : conditions) {
      ForEachColumn(*condition, [&](const Expr& column) { add_outer(column.index); });
    }
    if (node_.type == JoinType::kInner) {
      for (const ColumnRef& column : node_.output) add_outer(column.id);
    }
    const Columns fetched = fetcher_->batch(0).columns;
    pair_columns_.assign(fetched.begin(), fetched.end());
    for (const Copy& copy : pair_copies_) pair_columns_.push_back(&copy.values);
    if (!conditions.empty()) {
      ASSIGN_OR_RETURN(conditions_, builder.Compile(columns, conditions, {}));
    }

    result_copies_.reserve(node_.output.size());
    for (const ColumnRef& column : node_.output) {
      const int outer = PositionOf(outer_columns, column.id);
      if (node_.type == JoinType::kLeft) {
        result_copies_.push_back({outer >= 0, outer >= 0 ? outer : PositionOf(columns, column.id),
                                  VectorBuffer(column.type.width)});
        output_.push_back(&result_copies_.back().values);
      } else if (node_.type == JoinType::kInner) {
        output_.push_back(pair_columns_[PositionOf(columns, column.id)]);
      } else {
        output_.push_back(nullptr);
        output_positions_.push_back(outer);
      }
    }
    return OkStatus();
  }

  void NoteTraits(const OperatorBuilder& builder, const ExprList& exprs) {
    can_fork_ &= builder.SuitsWorkers(exprs);
    for (const ExprPtr& expr : exprs) pair_by_pair_ |= expr->Has(Expr::kIsVolatile);
  }

  Status LookUpKeys() {
    Batch keys;
    key_error_ = key_program_->Run(outer_batch_, keys);
    outer_rows_ = keys.rows;
    passed_ = 0;
    searched_.clear();
    for (const uint16_t row : outer_rows_) {
      matched_[row] = false;
      const auto is_null = [&](const Vector* column) { return IsNull(*column, row); };
      if (std::none_of(keys.columns.begin(), keys.columns.end(), is_null)) searched_.push_back(row);
    }
    prefixes_.resize(searched_.size());
    if (!searched_.empty()) {
      RETURN_IF_ERROR(encoder_.Encode(keys.columns, Rows(searched_.data(), searched_.size())));
    }
    for (size_t i = 0; i < searched_.size(); ++i) prefixes_[i] = Slice(encoder_.key(searched_[i]));
    fetched_ = 0;
    return prober_->Start(prefixes_);
  }

  // Makes the next pairs that meet the conditions. pair_owners_ gets the outer row of each.
  Status FindPairs(uint32_t budget, Rows& pairs) {
    if (fetched_ == prober_->rows().size()) {
      const uint32_t current = prober_->finished();
      if (!gives_pairs() && current < searched_.size() && matched_[searched_[current]]) {
        prober_->SkipCurrent();
      }
      fetched_ = 0;
      RETURN_IF_ERROR(prober_->Next(pair_by_pair_ ? 1 : std::min(budget, run_length())));
    }
    if (fetched_ < prober_->rows().size()) {
      RETURN_IF_ERROR(skips_heap_ ? CheckVisibility(pairs) : FetchInnerRows(pairs));
    }
    if (pairs.empty()) return OkStatus();
    for (Copy& copy : pair_copies_) {
      Gather(*outer_batch_.columns[copy.position], pair_owners_.data(), pairs, copy.values);
    }
    if (conditions_ != nullptr) {
      Batch kept;
      condition_error_ = conditions_->Run({pair_columns_, pairs}, kept);
      pairs = kept.rows;
    }
    return OkStatus();
  }

  // A left join's result needs room for every other outer row too, should none have a match.
  uint32_t run_length() const {
    const uint32_t remaining = outer_rows_.count - passed_;
    return node_.type == JoinType::kLeft && remaining > 0 ? kBatchRows + 1 - remaining : kBatchRows;
  }

  Status CheckVisibility(Rows& pairs) {
    RETURN_IF_ERROR(fetcher_->FindVisible(prober_->rows(), prober_->all_visible(), pairs));
    prober_->MarkDead(0, fetcher_->dead_positions());
    index_->counters().rows_fetched += fetcher_->heap_visits();
    for (const uint32_t pair : pairs) pair_owners_[pair] = searched_[prober_->owners()[pair]];
    fetched_ = prober_->rows().size();
    return OkStatus();
  }

  Status FetchInnerRows(Rows& pairs) {
    HeapReader& reader = fetcher_->reader();
    ASSIGN_OR_RETURN(const HeapReader::Fetched fetched,
                     reader.Fetch(prober_->rows().subspan(fetched_)));
    prober_->MarkDead(fetched_, reader.dead_entries());
    index_->counters().rows_fetched += fetched.rows;
    pairs = Rows::First(fetched.rows);
    const uint16_t* owners = prober_->owners() + fetched_;
    for (const uint32_t pair : pairs)
      pair_owners_[pair] = searched_[owners[reader.sources()[pair]]];
    fetched_ += fetched.consumed;
    return OkStatus();
  }

  // The first outer row that may yet get more pairs, or kBatchRows.
  uint32_t FirstOpenRow() const {
    const uint32_t open =
        fetched_ < prober_->rows().size() ? prober_->owners()[fetched_] : prober_->finished();
    return open < searched_.size() ? searched_[open] : kBatchRows;
  }

  // Passes the outer rows before `end`, and lists those that belong in the result without a pair.
  void PassRowsBefore(uint32_t end) {
    const bool wanted_if_matched = node_.type == JoinType::kSemi;
    for (; passed_ < outer_rows_.count && outer_rows_[passed_] < end; ++passed_) {
      const uint16_t row = outer_rows_[passed_];
      if (matched_[row] != wanted_if_matched) continue;
      result_owners_.push_back(row);
      result_pairs_.push_back(kUnmatched);
    }
  }

  void Emit(Rows pairs, Rows& result) {
    result = pairs;
    const uint32_t open_row = FirstOpenRow();
    if (node_.type == JoinType::kInner) {
      if (open_row == kBatchRows) passed_ = outer_rows_.count;
      return;
    }
    result_owners_.clear();
    result_pairs_.clear();
    for (const uint16_t pair : pairs) {
      const uint16_t row = pair_owners_[pair];
      PassRowsBefore(row);
      matched_[row] = true;
      if (!gives_pairs()) continue;
      result_owners_.push_back(row);
      result_pairs_.push_back(pair);
    }
    if (condition_error_.ok()) PassRowsBefore(open_row);

    if (!gives_pairs()) {
      for (size_t i = 0; i < output_.size(); ++i)
        output_[i] = outer_batch_.columns[output_positions_[i]];
      result = Rows(result_owners_.data(), result_owners_.size());
      return;
    }
    result = Rows::First(result_owners_.size());
    for (Copy& copy : result_copies_) {
      const Vector* from =
          copy.is_outer ? outer_batch_.columns[copy.position] : pair_columns_[copy.position];
      Gather(*from, (copy.is_outer ? result_owners_ : result_pairs_).data(), result, copy.values);
    }
  }

  SessionContext& session_;
  const RunState& run_;
  const IndexJoinNode& node_;
  const IndexScanNode& inner_;
  OperatorPtr outer_;
  std::unique_ptr<RowFetcher> fetcher_;
  std::unique_ptr<OpenIndex> index_;
  std::unique_ptr<IndexProber> prober_;
  std::unique_ptr<Program> key_program_;
  std::unique_ptr<Program> conditions_;
  KeyEncoder encoder_;
  bool skips_heap_ = false;
  bool can_fork_ = true;
  bool pair_by_pair_ = false;

  // The outer batch at hand.
  Batch outer_batch_;
  Rows outer_rows_;                 // Its rows, up to an error in the keys.
  uint32_t passed_ = 0;             // How many of those are done with.
  std::vector<uint16_t> searched_;  // Those whose key has no NULL, by prefix.
  std::vector<tenon_slice> prefixes_;
  std::array<bool, kBatchRows> matched_;
  Status key_error_;
  Status condition_error_;

  // The run of matches at hand.
  size_t fetched_ = 0;
  std::vector<uint16_t> pair_owners_;
  std::vector<Copy> pair_copies_;
  std::vector<const Vector*> pair_columns_;

  // The result, unless it is an inner join's, which is the pairs themselves.
  std::vector<uint16_t> result_owners_;
  std::vector<uint16_t> result_pairs_;
  std::vector<Copy> result_copies_;
  std::vector<int> output_positions_;  // Of a semi or anti join, among the outer columns.
  std::vector<const Vector*> output_;
};

}  // namespace

StatusOr<OperatorPtr> BuildIndexJoin(OperatorBuilder& builder, const IndexJoinNode& node) {
  ASSIGN_OR_RETURN(OperatorPtr outer, builder.Build(node.input(0)));
  return IndexJoin::Create(builder, node, std::move(outer));
}

}  // namespace tenon
