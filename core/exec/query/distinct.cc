// These operators read the keys, then the output's columns.
#include <utility>

#include "core/exec/query/operators.h"
#include "core/exec/query/sorted_rows.h"
#include "core/exec/query/spill.h"

namespace tenon {
namespace {

class HashDistinct final : public Operator {
 public:
  HashDistinct(SessionContext& session, OperatorPtr input, KeyHasher hasher,
               std::vector<uint8_t> widths)
      : session_(session),
        input_(std::move(input)),
        hasher_(std::move(hasher)),
        seen_(hasher_.widths()),
        passes_(session, std::move(widths)) {}

  Status Open() override {
    seen_.Clear();
    passes_.Reset(HashMemoryBytes(session_));
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    while (true) {
      RETURN_IF_ERROR(session_.CheckInterrupt());
      RETURN_IF_ERROR(passes_.input() == nullptr ? input_->Next(budget, out)
                                                 : passes_.input()->Next(kBatchRows, out));
      if (out.rows.empty()) {
        if (!passes_.NextPass()) return OkStatus();
        seen_.Clear();
        continue;
      }
      RETURN_IF_ERROR(hasher_.Prepare(out.columns, out.rows));
      if (passes_.overflow() != nullptr) {
        RETURN_IF_ERROR(SetAsideUnseen(out));
        continue;
      }
      out = {out.columns.subspan(hasher_.keys().size()), seen_.InsertUnseen(hasher_, out.rows)};
      RETURN_IF_ERROR(passes_.NoteTableSize(seen_.memory_bytes()));
      if (!out.rows.empty()) return OkStatus();
      if (budget < kBatchRows) budget = std::min(2 * budget, kBatchRows - 1);
    }
  }

  void Close() override {
    input_->Close();
    seen_.Clear();
    passes_.Reset();
  }

 private:
  Status SetAsideUnseen(const Batch& batch) {
    seen_.Find(hasher_, batch.rows, numbers_);
    uint16_t unseen[kBatchRows];
    const Rows rows = ChooseRows(batch.rows, unseen,
                                 [&](uint32_t row) { return numbers_[row] == KeyTable::kAbsent; });
    return passes_.overflow()->Add(hasher_, {batch.columns, rows});
  }

  SessionContext& session_;
  const OperatorPtr input_;
  KeyHasher hasher_;
  KeyTable seen_;
  OverflowPasses passes_;
  uint32_t numbers_[kBatchRows];
};

// Drops the repeats that one thread sees, while its table is small. A HashDistinct does the rest.
class ThinOutRepeats final : public Operator {
 public:
  static StatusOr<OperatorPtr> Create(SessionContext& session, const DistinctNode& node,
                                      OperatorPtr input) {
    ASSIGN_OR_RETURN(KeyHasher hasher, KeyHasher::Open(session, TypesOf(node.keys)));
    return OperatorPtr(new ThinOutRepeats(session, node, std::move(input), std::move(hasher)));
  }

  Status Open() override {
    seen_.Clear();
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    constexpr size_t kMemoryShare = 16;
    while (true) {
      RETURN_IF_ERROR(input_->Next(budget, out));
      if (out.rows.empty() || budget < kBatchRows ||
          seen_.memory_bytes() > session_.work_mem_bytes() / kMemoryShare) {
        return OkStatus();
      }
      RETURN_IF_ERROR(hasher_.Prepare(out.columns, out.rows));
      out.rows = seen_.InsertUnseen(hasher_, out.rows);
      if (!out.rows.empty()) return OkStatus();
    }
  }

  void Close() override {
    input_->Close();
    seen_.Clear();
  }

  bool CanFork() const override { return input_->CanFork(); }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    ASSIGN_OR_RETURN(OperatorPtr twin, input_->Fork(worker));
    return Create(worker.session(), node_, std::move(twin));
  }

 private:
  ThinOutRepeats(SessionContext& session, const DistinctNode& node, OperatorPtr input,
                 KeyHasher hasher)
      : session_(session),
        node_(node),
        input_(std::move(input)),
        hasher_(std::move(hasher)),
        seen_(hasher_.widths()) {}

  SessionContext& session_;
  const DistinctNode& node_;
  const OperatorPtr input_;
  KeyHasher hasher_;
  KeyTable seen_;
};

class SortedDistinct final : public Operator {
 public:
  SortedDistinct(OperatorPtr input, KeyEncoder encoder, size_t key_count)
      : input_(std::move(input)), encoder_(std::move(encoder)), key_count_(key_count) {}

  Status Open() override {
    is_first_ = true;
    return input_->Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    for (firsts_.clear(); firsts_.empty();) {
      RETURN_IF_ERROR(input_->Next(budget, out));
      if (out.rows.empty()) return OkStatus();
      RETURN_IF_ERROR(encoder_.Encode(out.columns, out.rows));
      for (const uint16_t row : out.rows) {
        if (!std::exchange(is_first_, false) && encoder_.key(row) == last_key_) continue;
        last_key_ = encoder_.key(row);
        firsts_.push_back(row);
      }
    }
    out = {out.columns.subspan(key_count_),
           {firsts_.data(), static_cast<uint32_t>(firsts_.size())}};
    return OkStatus();
  }

  void Close() override { input_->Close(); }

 private:
  const OperatorPtr input_;
  KeyEncoder encoder_;
  const size_t key_count_;
  bool is_first_ = true;
  std::string last_key_;
  std::vector<uint16_t> firsts_;
};

}  // namespace

StatusOr<OperatorPtr> BuildDistinct(Scope& scope, const DistinctNode& node) {
  const ExprList inputs = Concatenated(node.keys, ColumnExprs(node.output));
  ASSIGN_OR_RETURN(OperatorPtr input, scope.BuildAs(node.input(), inputs));
  if (node.sorted) {
    ASSIGN_OR_RETURN(KeyEncoder encoder, OpenKeyEncoder(scope.session(), node.keys));
    return OperatorPtr(
        std::make_unique<SortedDistinct>(std::move(input), std::move(encoder), node.keys.size()));
  }
  if (node.input().rows >= kRowsWorthThreads) {
    ASSIGN_OR_RETURN(input, ThinOutRepeats::Create(scope.session(), node, std::move(input)));
    input = MakeGather(scope, std::move(input), WidthsOf(inputs));
  }
  ASSIGN_OR_RETURN(KeyHasher hasher, KeyHasher::Open(scope.session(), TypesOf(node.keys)));
  return OperatorPtr(std::make_unique<HashDistinct>(scope.session(), std::move(input),
                                                    std::move(hasher), WidthsOf(inputs)));
}

}  // namespace tenon
