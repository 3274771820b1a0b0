#ifndef TENON_CORE_EXEC_QUERY_PARALLEL_H_
#define TENON_CORE_EXEC_QUERY_PARALLEL_H_

#include <cstddef>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/exec/query/scope.h"

namespace tenon {

// A pipeline and its twins on worker threads. Member 0 is the pipeline itself. Any member may hold
// rows from the moment it is opened, so whoever wants all rows reads each member to its end.
class Team {
 public:
  Team(Scope& scope, OperatorPtr pipeline);

  // Opens the pipeline alone.
  Status Open();
  // Before any row is read: adds twins for this pass, if the pipeline and the settings allow it.
  Status Recruit();
  void Close();

  size_t size() const { return size_; }
  Operator& pipeline(size_t member = 0) const { return *members_[member].pipeline; }
  Scope& scope(size_t member) const { return *members_[member].scope; }
  bool has_ended(size_t member) const { return members_[member].ended; }

  // Each member that has rows left gives them to `consume`, on a thread of its own, until all are
  // out of rows, or one's `consume` says false or fails. Some members may not get to run.
  Status Run(absl::FunctionRef<StatusOr<bool>(size_t member, const Batch&)> consume);
  // Gives all the rows that are left to `consume`, with as many threads as come free.
  Status Drain(absl::FunctionRef<Status(size_t member, const Batch&)> consume);
  // The rest of one member's rows, on this thread.
  Status Next(size_t member, uint32_t budget, Batch& out);

 private:
  struct Member {
    Scope* scope;
    OperatorPtr pipeline;
    bool ended = false;
    Status status;
  };

  std::vector<Member> members_;
  size_t size_ = 1;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_PARALLEL_H_
