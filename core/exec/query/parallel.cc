#include "core/exec/query/parallel.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/exec/query/operators.h"
#include "core/runtime/row_buffer.h"
#include "core/runtime/worker_pool.h"

namespace tenon {

Team::Team(Scope& scope, OperatorPtr pipeline) {
  members_.push_back({&scope, std::move(pipeline)});
}

Status Team::Open() {
  size_ = 1;
  members_[0].ended = false;
  return pipeline().Open();
}

Status Team::Recruit() {
  SessionContext& session = scope(0).session();
  const size_t helpers = std::min<size_t>(session.settings().max_parallel_workers_per_gather,
                                          session.server().workers->size());
  if (scope(0).root().is_parallel_unsafe) return OkStatus();
  if (helpers == 0 || session.is_worker() || !scope(0).root().allows_workers ||
      !pipeline().CanFork())
    return OkStatus();
  while (members_.size() <= helpers) {
    Scope& worker = scope(0).ForWorker();
    ASSIGN_OR_RETURN(OperatorPtr twin, pipeline().Fork(worker));
    members_.push_back({&worker, std::move(twin)});
  }
  for (SubqueryPlan* subquery : scope(1).borrowed_subqueries()) {
    // Its error counts only if a row reaches it, which one thread can find out.
    if (!subquery->Settle().ok()) return session.CheckInterrupt();
  }
  for (; size_ <= helpers; ++size_) {
    members_[size_].ended = false;
    RETURN_IF_ERROR(pipeline(size_).Open());
  }
  return OkStatus();
}

void Team::Close() {
  for (size_t member = 1; member < members_.size(); ++member) {
    pipeline(member).Close();
    scope(member).session().counters().Drain([&](Oid relation, const RelationCounters& counted) {
      scope(0).session().counters().For(relation)->Touch() += counted;
    });
  }
  pipeline().Close();
}

Status Team::Next(size_t member, uint32_t budget, Batch& out) {
  out.rows = {};
  if (has_ended(member)) return OkStatus();
  RETURN_IF_ERROR(pipeline(member).Next(budget, out));
  if (out.rows.empty()) members_[member].ended = true;
  return OkStatus();
}

Status Team::Run(absl::FunctionRef<StatusOr<bool>(size_t, const Batch&)> consume) {
  std::atomic<bool> stop = false;
  const auto work = [&](size_t member) -> Status {
    while (!stop.load(std::memory_order_relaxed)) {
      Batch batch;
      RETURN_IF_ERROR(Next(member, kBatchRows, batch));
      if (batch.rows.empty()) break;
      ASSIGN_OR_RETURN(const bool go_on, consume(member, batch));
      if (!go_on) stop = true;
    }
    return OkStatus();
  };
  scope(0).session().server().workers->Run(size_ - 1, [&](size_t member) {
    members_[member].status = work(member);
    if (!members_[member].status.ok()) stop = true;
  });
  Status status;
  for (Member& member : members_) status.Update(std::exchange(member.status, OkStatus()));
  return status;
}

Status Team::Drain(absl::FunctionRef<Status(size_t, const Batch&)> consume) {
  if (size_ > 1) {
    RETURN_IF_ERROR(Run([&](size_t member, const Batch& batch) -> StatusOr<bool> {
      RETURN_IF_ERROR(consume(member, batch));
      return true;
    }));
  }
  for (size_t member = 0; member < size_;) {
    Batch batch;
    RETURN_IF_ERROR(Next(member, kBatchRows, batch));
    if (batch.rows.empty()) {
      ++member;
    } else {
      RETURN_IF_ERROR(consume(member, batch));
    }
  }
  return OkStatus();
}

namespace {

// Works in rounds: all members fill a buffer each, and then the buffers are read. So no worker runs
// while the consumer does, or while a cursor is paused.
class Gather final : public Operator {
 public:
  Gather(Scope& scope, OperatorPtr pipeline, std::vector<uint8_t> widths)
      : session_(scope.session()), widths_(std::move(widths)), team_(scope, std::move(pipeline)) {}

  Status Open() override {
    may_recruit_ = true;
    return team_.Open();
  }

  Status Next(uint32_t budget, Batch& out) override {
    if (std::exchange(may_recruit_, false) && budget == kBatchRows) {
      RETURN_IF_ERROR(team_.Recruit());
      reading_ = team_.size();
    }
    if (team_.size() == 1) [[likely]]
      return team_.pipeline().Next(budget, out);
    while (true) {
      for (; reading_ < team_.size(); ++reading_) {
        RETURN_IF_ERROR(buffers_[reading_]->reader.Next(session_.batch_rows(), out));
        if (!out.rows.empty()) return OkStatus();
      }
      if (team_.has_ended(0)) return NextOfTwins(out);
      RETURN_IF_ERROR(RunRound());
    }
  }

  void Close() override {
    team_.Close();
    for (const auto& buffer : buffers_) buffer->rows.Clear();
  }

  bool CanFork() const override {
    may_recruit_ = false;
    return team_.pipeline().CanFork();
  }
  StatusOr<OperatorPtr> Fork(OperatorBuilder& worker) override {
    return team_.pipeline().Fork(worker);
  }

 private:
  static constexpr size_t kRoundBytes = 1 << 20;
  static constexpr size_t kRoundRows = 1 << 16;

  struct Buffer {
    Buffer(SessionContext& session, const std::vector<uint8_t>& widths)
        : rows(session, widths, SIZE_MAX), reader(rows) {}
    RowBuffer rows;
    RowBuffer::Reader reader;
  };

  Status RunRound() {
    while (buffers_.size() < team_.size())
      buffers_.push_back(std::make_unique<Buffer>(session_, widths_));
    for (const auto& buffer : buffers_) {
      buffer->rows.Clear();
      buffer->reader.Rewind();
    }
    reading_ = 0;
    return team_.Run([&](size_t member, const Batch& batch) -> StatusOr<bool> {
      RowBuffer& rows = buffers_[member]->rows;
      RETURN_IF_ERROR(rows.Append(batch));
      return rows.memory_bytes() < kRoundBytes && rows.size() < kRoundRows;
    });
  }

  // What twins had taken on but not reached when their last round ended.
  Status NextOfTwins(Batch& out) {
    for (size_t member = 1; member < team_.size(); ++member) {
      RETURN_IF_ERROR(team_.Next(member, kBatchRows, out));
      if (!out.rows.empty()) break;
    }
    return OkStatus();
  }

  SessionContext& session_;
  const std::vector<uint8_t> widths_;
  Team team_;
  mutable bool may_recruit_ = false;
  std::vector<std::unique_ptr<Buffer>> buffers_;
  size_t reading_ = 0;
};

}  // namespace

OperatorPtr MakeGather(Scope& scope, OperatorPtr pipeline, std::vector<uint8_t> widths) {
  return std::make_unique<Gather>(scope, std::move(pipeline), std::move(widths));
}

}  // namespace tenon
