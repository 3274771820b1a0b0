#ifndef TENON_CORE_EXEC_EXECUTION_H_
#define TENON_CORE_EXEC_EXECUTION_H_

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/sql/tree/node.h"
#include "core/txn/snapshot.h"

namespace tenon {

class SessionContext;

// What EXPLAIN ANALYZE shows of one node.
struct NodeMeasurement {
  uint64_t passes = 0;
  uint64_t rows = 0;
  std::chrono::nanoseconds until_first_row{0};  // Both are sums over the passes, inputs included.
  std::chrono::nanoseconds total{0};
};

// The operators of one plan in one session. They serve one statement after another, for as long as
// the catalog stays the same: set the parameters, Start, call Next, then Finish or Abandon. The
// caller holds the plan's table locks and the snapshot meanwhile.
class Execution {
 public:
  // With `measure` it keeps NodeMeasurements, and runs all but scans on one thread.
  static StatusOr<std::unique_ptr<Execution>> Create(SessionContext& session, NodePtr root,
                                                     std::span<const TypeRef> parameters,
                                                     bool measure = false);
  virtual ~Execution() = default;

  virtual Constant& parameter(uint32_t index) = 0;

  virtual Status Start(const Snapshot& snapshot) = 0;
  // As Operator::Next, in the root's output columns. It may be called again after the end.
  virtual Status Next(uint32_t budget, Batch& out) = 0;
  // Runs data-modifying CTEs to their end, and closes the operators. Read the root to its end
  // first if it changes rows.
  virtual Status Finish() = 0;
  // After an error, or to stop early. Harmless at any time.
  virtual void Abandon() = 0;

  virtual uint64_t rows_changed() const = 0;
  // Null for a node that was never built.
  virtual const NodeMeasurement* measurement(const Node& node) const = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_EXECUTION_H_
