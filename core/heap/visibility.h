#ifndef TENON_CORE_HEAP_VISIBILITY_H_
#define TENON_CORE_HEAP_VISIBILITY_H_

#include "core/heap/heap_page.h"
#include "core/txn/commit_log.h"
#include "core/txn/snapshot.h"

namespace tenon {

// Judges row versions for one snapshot. Neighbouring rows mostly share their writer, so it keeps
// the last one's state: use it for one page.
class VersionJudge {
 public:
  VersionJudge(const CommitLog& log, const Snapshot& snapshot) : log_(log), snapshot_(snapshot) {}

  bool Sees(const RowHeader& version) {
    if (!Includes(version.inserter, version.insert_command)) return false;
    const TxnId deleter = version.deleter;
    return deleter == 0 || !Includes(deleter, version.delete_command);
  }

  // True if no snapshot at or after `horizon` sees the version.
  bool IsDead(const RowHeader& version, Csn horizon) {
    return StateOf(version.inserter).aborted() || StateOf(version.deleter).CommittedBy(horizon);
  }

  TxnState StateOf(TxnId id) {
    if (id == 0) return TxnState::Aborted();
    if (id != last_id_) {
      last_id_ = id;
      last_state_ = log_.Get(id);
    }
    return last_state_;
  }

 private:
  bool Includes(TxnId writer, CommandId command) {
    const TxnState state = StateOf(writer);
    return state.CommittedBy(snapshot_.csn) ||
           (state.RunsIn(snapshot_.session) && command < snapshot_.command);
  }

  const CommitLog& log_;
  const Snapshot snapshot_;
  TxnId last_id_ = 0;
  TxnState last_state_ = TxnState::Aborted();
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_VISIBILITY_H_
