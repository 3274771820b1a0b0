// Bound expressions, compiled by the evaluator plugin.
#ifndef TENON_CORE_SQL_TREE_PROGRAM_H_
#define TENON_CORE_SQL_TREE_PROGRAM_H_

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/base/value.h"
#include "core/sql/tree/expr.h"

namespace tenon {

class FunctionCall;
class SessionContext;

// What a program reads besides its input. The vectors are constants that outlive the program and
// may change between runs.
class ProgramScope {
 public:
  virtual ~ProgramScope() = default;
  virtual StatusOr<const Vector*> Parameter(uint32_t index) = 0;
  virtual StatusOr<const Vector*> OuterColumn(ColumnId id) = 0;
  // A call that takes the arguments of the kSubquery `expr`.
  virtual StatusOr<std::unique_ptr<FunctionCall>> OpenSubquery(const Expr& expr) = 0;
};

struct ProgramSpec {
  std::span<const ColumnRef> input;  // The columns of the batches that it is given.
  std::span<const ExprPtr> conditions;
  std::span<const ExprPtr> outputs;
  ProgramScope* scope = nullptr;   // Without one, parameters and subqueries are errors.
  uint32_t capacity = kBatchRows;  // Every row id will be less.
  // If set, the expressions are bodies, and the input is these variables.
  std::span<const TypeRef> variables;
};

// Keeps the rows that meet some conditions and computes values for them. It belongs to a session,
// and can serve many statements while the catalog stays the same. It runs a volatile function for
// all rows before the next one: give it one row at a time where their order could show.
class Program {
 public:
  static StatusOr<std::unique_ptr<Program>> Compile(SessionContext& session,
                                                    const ProgramSpec& spec);
  virtual ~Program() = default;

  // `output` has the outputs as its columns, at the same row ids. It may share the input's memory,
  // and lasts until the next run. After an error it holds the rows before the one at fault.
  virtual Status Run(const Batch& input, Batch& output) = 0;

  // After a failed run: the row at fault, or TENON_NO_ROW.
  virtual uint32_t failed_row() const = 0;

  // The steps, a line each.
  virtual std::string_view Listing() = 0;
};

// The value of an expression that reads no column.
StatusOr<Value> Evaluate(SessionContext& session, const ExprPtr& expr,
                         ProgramScope* scope = nullptr);

// A call whose arguments are the variables of `body`.
StatusOr<std::unique_ptr<FunctionCall>> OpenBody(SessionContext& session, const ExprPtr& body,
                                                 std::span<const TypeRef> variables);

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_PROGRAM_H_
