#include "core/engine/cursor.h"

#include <algorithm>
#include <utility>

#include "core/runtime/session_context.h"

namespace tenon {
namespace {

uint64_t Magnitude(int64_t count) { return count < 0 ? 0 - static_cast<uint64_t>(count) : count; }

Status ForwardOnly() {
  return SqlError(sqlstate::kObjectNotInPrerequisiteState, "cursor can only scan forward")
      .Hint("Declare it with SCROLL option to enable backward scan.");
}

}  // namespace

Cursor::~Cursor() {
  if (runner_ != nullptr) runner_->execution().Abandon();
}

StatusOr<std::unique_ptr<Cursor>> Cursor::Open(SessionContext& session,
                                               std::shared_ptr<QueryRunner> runner, bool scrolls) {
  auto cursor = std::make_unique<Cursor>(session);
  cursor->scrolls_ = scrolls;
  cursor->position_tables_ = runner->query().position_tables;
  cursor->runner_ = std::move(runner);
  RETURN_IF_ERROR(cursor->Start(cursor->runner_->encoder()));
  RETURN_IF_ERROR(cursor->runner_->Start());
  cursor->snapshot_ = session.transaction().Hold(session.transaction().snapshot());
  return cursor;
}

Status Cursor::Start(ResultEncoder& encoder) {
  shape_ = encoder.shape();
  std::vector<uint8_t> widths;
  for (const TypeRef& type : shape_.types) widths.push_back(type.width);
  for (size_t i = 0; i < position_tables_.size(); ++i)
    widths.insert(widths.end(), {kOidType.width, kTidType.width});
  rows_.emplace(session_, std::move(widths), session_.work_mem_bytes());
  reader_.emplace(*rows_);
  return OkStatus();
}

Status Cursor::ReadAhead(uint64_t wanted) {
  while (runner_ != nullptr && known_rows() < wanted) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    Batch batch;
    RETURN_IF_ERROR(
        runner_->execution().Next(std::min<uint64_t>(wanted - known_rows(), kBatchRows), batch));
    if (batch.rows.empty()) {
      RETURN_IF_ERROR(runner_->execution().Finish());
      runner_.reset();
      snapshot_.Release();
    } else {
      RETURN_IF_ERROR(rows_->Append(batch));
    }
  }
  return OkStatus();
}

StatusOr<uint64_t> Cursor::Fetch(ast::Fetch::Direction direction, int64_t count, RowSink* sink) {
  using Direction = ast::Fetch::Direction;
  if (sink != nullptr) RETURN_IF_ERROR(sink->Start(encoder_));
  if (direction == Direction::kAbsolute) return Absolute(count, sink);
  if (count == 0) return Current(sink);
  const bool forward = (count > 0) != (direction == Direction::kBackward);
  const auto move = [&](uint64_t rows, RowSink* to) {
    return forward ? Forward(rows, to) : Backward(rows, to);
  };
  if (direction != Direction::kRelative) return move(Magnitude(count), sink);
  RETURN_IF_ERROR(move(Magnitude(count) - 1, nullptr).status());
  return move(1, sink);
}

StatusOr<uint64_t> Cursor::Forward(uint64_t count, RowSink* sink) {
  uint64_t passed = 0;
  while (passed < count) {
    if (position_ == known_rows() && runner_ != nullptr) {
      if (!scrolls_) {
        discarded_ = position_;
        rows_->Clear();
        reader_->Rewind();
      }
      RETURN_IF_ERROR(ReadAhead(position_ + std::min<uint64_t>(count - passed, kBatchRows)));
    }
    if (position_ >= known_rows()) {
      position_ = known_rows() + 1;
      break;
    }
    const uint64_t step = std::min(count - passed, known_rows() - position_);
    RETURN_IF_ERROR(Send(position_ + 1, step, sink));
    position_ += step;
    passed += step;
  }
  return passed;
}

StatusOr<uint64_t> Cursor::Backward(uint64_t count, RowSink* sink) {
  if (position_ == 0 && sink == nullptr) return 0;
  if (!scrolls_) return ForwardOnly();
  uint64_t passed = 0;
  while (passed < count && position_ > 0 && --position_ > 0) {
    RETURN_IF_ERROR(Send(position_, 1, sink));
    ++passed;
  }
  return passed;
}

StatusOr<uint64_t> Cursor::Absolute(int64_t row, RowSink* sink) {
  uint64_t target = Magnitude(row);
  if (row < 0) {
    if (!scrolls_) return ForwardOnly();
    RETURN_IF_ERROR(Detach());
    target = target > known_rows() ? 0 : known_rows() + 1 - target;
  }
  if (target > position_) {
    RETURN_IF_ERROR(Forward(target - position_ - 1, nullptr).status());
    return Forward(1, sink);
  }
  if (position_ != 0 && !scrolls_) return ForwardOnly();
  position_ = target;
  return Current(sink);
}

StatusOr<uint64_t> Cursor::Current(RowSink* sink) {
  if (!is_on_row()) return 0;
  if (sink != nullptr && !scrolls_) return ForwardOnly();
  RETURN_IF_ERROR(Send(position_, 1, sink));
  return 1;
}

StatusOr<std::pair<Oid, RowId>> Cursor::CurrentRow(std::string_view name, const Table& table) {
  const auto unusable = [&](const auto&... why) {
    return SqlError(sqlstate::kInvalidCursorState, "cursor ", Quoted(name), why...);
  };
  auto source = std::find(position_tables_.begin(), position_tables_.end(), table.oid);
  if (std::count(source, position_tables_.end(), table.oid) > 1) {
    return unusable(" has multiple references to table ", Quoted(table.name));
  }
  if (source == position_tables_.end()) {
    source = std::find_first_of(position_tables_.begin(), position_tables_.end(),
                                table.parents.begin(), table.parents.end());
  }
  if (source == position_tables_.end())
    return unusable(" is not a simply updatable scan of table ", Quoted(table.name));
  if (!is_on_row()) return unusable(" is not positioned on a row");
  Batch batch;
  reader_->Seek(position_ - 1 - discarded_);
  RETURN_IF_ERROR(reader_->Next(1, batch));
  const Columns place =
      batch.columns.subspan(shape_.types.size() + 2 * (source - position_tables_.begin()));
  if (IsNull(*place[1], batch.rows[0])) return std::pair(kNoOid, kNoRow);
  return std::pair(ValueAt<Oid>(*place[0], batch.rows[0]),
                   ValueAt<RowId>(*place[1], batch.rows[0]));
}

Status Cursor::Send(uint64_t first, uint64_t count, RowSink* sink) {
  if (sink == nullptr) return OkStatus();
  reader_->Seek(first - 1 - discarded_);
  while (count > 0) {
    RETURN_IF_ERROR(session_.CheckInterrupt());
    Batch batch;
    RETURN_IF_ERROR(reader_->Next(std::min<uint64_t>(count, kBatchRows), batch));
    TENON_CHECK(!batch.rows.empty());
    RETURN_IF_ERROR(sink->Add(batch));
    count -= batch.rows.count;
  }
  return OkStatus();
}

}  // namespace tenon
