// The interface between operators, and what they are built with.
#ifndef TENON_CORE_EXEC_OPERATOR_H_
#define TENON_CORE_EXEC_OPERATOR_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/runtime/session_context.h"
#include "core/sql/tree/node.h"
#include "core/sql/tree/program.h"
#include "core/txn/snapshot.h"

namespace tenon {

class OperatorBuilder;

// The state of one plan node in one session. It serves many passes and many statements, and should
// allocate nothing once it has served one.
class Operator {
 public:
  virtual ~Operator() = default;

  // Starts a pass, from any state: parameters, outer columns and the snapshot may have changed.
  virtual Status Open() = 0;

  // The next rows, in columns that match the node's output. No rows means the end, after which the
  // caller must not ask again. The batch lasts until the next call of any method.
  //
  // A `budget` below kBatchRows says that the caller may stop after that many rows. It is a hint
  // to do little work, and more rows may come; but an operator with side effects then gives one
  // row a call. An error comes only after the rows before it.
  virtual Status Next(uint32_t budget, Batch& out) = 0;

  // Lets go of pins, files and large memory, and closes the inputs. From any state, even twice.
  virtual void Close() = 0;

  // Before Open: no more than this many rows will be read.
  virtual void LimitRows(uint64_t) {}

  // Parallelism, for a pipeline that a large scan drives. After Open and before Next: whether
  // twins can share this pass. Whoever is told yes is in charge of that, so ask the input last.
  virtual bool CanFork() const { return false; }
  // A twin for another thread, made on this one. Once opened, after this operator, it gives some
  // of the rows that this one would have given. It serves later passes too.
  virtual StatusOr<std::unique_ptr<Operator>> Fork(OperatorBuilder& worker);
};

using OperatorPtr = std::unique_ptr<Operator>;

// What the operators of one statement share.
struct RunState {
  Snapshot snapshot;
  uint64_t number = 0;        // Rises with each statement that the operators serve.
  uint64_t rows_changed = 0;  // By the statement's own ModifyNode, not by those of CTEs.
};

// It outlives the operators, which may keep it and build more while they run.
class OperatorBuilder : public ProgramScope {
 public:
  virtual SessionContext& session() = 0;
  virtual RunState& run() = 0;
  // True while building the plan of a CTE.
  virtual bool in_cte() const = 0;

  // True if twins on worker threads may evaluate these: nothing in them is volatile or unsafe in
  // parallel, and each subquery has one result for the whole statement.
  virtual bool SuitsWorkers(std::span<const ExprPtr> exprs) const = 0;

  // `node` must outlive the operator.
  virtual StatusOr<OperatorPtr> Build(const Node& node) = 0;

  // The program may read parameters, subqueries and the outer columns bound so far.
  StatusOr<std::unique_ptr<Program>> Compile(std::span<const ColumnRef> input,
                                             std::span<const ExprPtr> conditions,
                                             std::span<const ExprPtr> outputs,
                                             uint32_t capacity = kBatchRows) {
    return Program::Compile(session(), {input, conditions, outputs, this, capacity});
  }

  // Rows of `input`, whose columns are `columns`, that meet `conditions`, as `outputs`. It keeps
  // errors in order and volatile calls row by row, and forks if `input` does. Where there is
  // nothing to do it is `input` itself.
  virtual StatusOr<OperatorPtr> Select(OperatorPtr input, std::span<const ColumnRef> columns,
                                       ExprList conditions, ExprList outputs) = 0;
};

// Expressions that read these columns.
ExprList ColumnExprs(std::span<const ColumnRef> columns);
std::vector<uint8_t> WidthsOf(std::span<const ColumnRef> columns);
std::vector<uint8_t> WidthsOf(std::span<const ExprPtr> exprs);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_OPERATOR_H_
