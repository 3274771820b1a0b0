// EXPLAIN, in PostgreSQL's text form.
#ifndef TENON_CORE_COMMANDS_EXPLAIN_EXPLAIN_H_
#define TENON_CORE_COMMANDS_EXPLAIN_EXPLAIN_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/plan/planner.h"

namespace tenon {

class SessionContext;

struct ExplainOptions {
  // Applies one item of the option list; `value` is empty if none was written. 42601 for an unknown
  // name or a bad value, 0A000 for one that is not built.
  Status Set(std::string_view name, std::string_view value);

  bool analyze = false;
  bool verbose = false;
  bool costs = true;
  std::optional<bool> steps;   // List the evaluator's steps too. Follows `verbose` unless set.
  std::optional<bool> timing;  // Both follow `analyze` unless set.
  std::optional<bool> summary;
};

// The lines of the column "QUERY PLAN". With `analyze` it runs the plan and discards its rows, so
// the caller has begun the statement as for running it.
StatusOr<std::vector<std::string>> Explain(SessionContext& session, const Plan& plan,
                                           std::span<const TypeRef> parameter_types,
                                           std::span<const Value> parameters,
                                           const ExplainOptions& options, double planning_ms);

}  // namespace tenon

#endif  // TENON_CORE_COMMANDS_EXPLAIN_EXPLAIN_H_
