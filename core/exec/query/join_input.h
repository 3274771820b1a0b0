#ifndef TENON_CORE_EXEC_QUERY_JOIN_INPUT_H_
#define TENON_CORE_EXEC_QUERY_JOIN_INPUT_H_

#include <optional>
#include <vector>

#include "core/exec/query/key_hasher.h"
#include "core/exec/query/parallel.h"

namespace tenon {

// One side of a hash join: rows of its keys and then its other columns.
class JoinInput {
 public:
  // The batch has its keys in normal form, and so has the hasher.
  using Consumer = absl::FunctionRef<Status(KeyHasher&, Batch)>;

  // `peers` are the keys of the other side.
  static StatusOr<JoinInput> Open(SessionContext& session, const ExprList& keys,
                                  const ExprList& peers, std::span<const ColumnRef> columns);

  // What a pipeline must give.
  const ExprList& exprs() const { return exprs_; }
  void SetPipeline(Scope& scope, OperatorPtr pipeline) {
    team_.emplace(scope, std::move(pipeline));
  }
  Team& team() { return *team_; }
  const Team& team() const { return *team_; }
  void Close();

  // Gives `consume` the rows of a `part` that were set aside in normal form; or, without one, those
  // of a new pass of the pipeline. Workers may help with that, and call it one at a time.
  Status ReadAll(const RowBuffer* part, Consumer consume);

  // Of rows in normal form.
  const std::vector<uint8_t>& widths() const { return widths_; }
  KeyHasher& hasher() { return members_[0].hasher; }

 private:
  struct Member {
    KeyHasher hasher;
    std::vector<const Vector*> columns;
  };

  explicit JoinInput(SessionContext& session) : session_(&session) {}
  Status AddMember(SessionContext& session);
  Status ReadPart(const RowBuffer& part, Consumer consume);

  SessionContext* session_;
  ExprList exprs_;
  std::vector<TypeRef> key_types_;
  std::vector<TypeRef> peer_types_;
  std::vector<uint8_t> widths_;
  std::optional<Team> team_;
  std::vector<Member> members_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_JOIN_INPUT_H_
