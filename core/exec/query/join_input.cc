#include "core/exec/query/join_input.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/runtime/row_buffer.h"

namespace tenon {

StatusOr<JoinInput> JoinInput::Open(SessionContext& session, const ExprList& keys,
                                    const ExprList& peers, std::span<const ColumnRef> columns) {
  JoinInput input(session);
  input.exprs_ = Concatenated(keys, ColumnExprs(columns));
  input.key_types_ = TypesOf(keys);
  input.peer_types_ = TypesOf(peers);
  RETURN_IF_ERROR(input.AddMember(session));
  input.widths_ = Concatenated(input.hasher().widths(), WidthsOf(columns));
  return input;
}

Status JoinInput::AddMember(SessionContext& session) {
  ASSIGN_OR_RETURN(KeyHasher hasher, KeyHasher::Open(session, key_types_, peer_types_));
  members_.push_back({std::move(hasher)});
  return OkStatus();
}

void JoinInput::Close() {
  if (team_) team_->Close();
}

Status JoinInput::ReadAll(const RowBuffer* part, Consumer consume) {
  if (part != nullptr) return ReadPart(*part, consume);
  RETURN_IF_ERROR(team_->Open());
  RETURN_IF_ERROR(team_->Recruit());
  while (members_.size() < team_->size())
    RETURN_IF_ERROR(AddMember(team_->scope(members_.size()).session()));
  std::mutex turn;
  return team_->Drain([&](size_t number, const Batch& batch) -> Status {
    Member& member = members_[number];
    RETURN_IF_ERROR(team_->scope(number).session().CheckInterrupt());
    RETURN_IF_ERROR(member.hasher.Normalize(batch.columns, batch.rows));
    member.columns.assign(batch.columns.begin(), batch.columns.end());
    std::copy_n(member.hasher.keys().begin(), key_types_.size(), member.columns.begin());
    const std::lock_guard lock(turn);
    return consume(member.hasher, {member.columns, batch.rows});
  });
}

Status JoinInput::ReadPart(const RowBuffer& part, Consumer consume) {
  RowBuffer::Reader reader(part);
  for (Batch batch;;) {
    RETURN_IF_ERROR(session_->CheckInterrupt());
    RETURN_IF_ERROR(reader.Next(kBatchRows, batch));
    if (batch.rows.empty()) return OkStatus();
    hasher().SetNormalKeys(batch.columns);
    RETURN_IF_ERROR(consume(hasher(), batch));
  }
}

}  // namespace tenon
