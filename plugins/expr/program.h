// A compiled program: one flat list of steps over registers and row selections.
#ifndef TENON_PLUGINS_EXPR_PROGRAM_H_
#define TENON_PLUGINS_EXPR_PROGRAM_H_

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "plugins/expr/value_set.h"
#include "tenon/host.h"

namespace tenon::expr {

// The rows that some steps run for. Those that are in use at one time form a chain of parents.
struct Selection {
  Rows rows;
  uint16_t* storage;  // `rows` may point at another selection's ids instead.
  Selection* parent;
  uint32_t number;
};

// The rows whose errors a TRY has caught.
struct Catcher {
  uint8_t* caught;
  Selection* body;
  bool any = false;
};

enum class Op : uint8_t {
  kCall,      // result = call(args)
  kNot,       // result = NOT source
  kIsNull,    // result = source IS NULL
  kIn,        // result = source is in `set`, or equals one of args
  kBegin,     // target = rows, and result has no NULL
  kFill,      // result = flag
  kFold,      // AND or OR: rows where source is `flag` get it, and leave the selection
  kKeepTrue,  // Rows where source is not true leave the selection.
  kTakeTrue,  // Rows where source is true move to target.
  kTakeSet,   // Rows where source is not NULL get it as their result, and leave the selection.
  kCopy,      // result = source
  kBeginTry,  // As kBegin, and nothing is caught so far.
  kCaught,    // target = the rows that were caught
};

// Larger state lies out of line, so that no kind of step makes the others bigger.
struct Step {
  Op op;
  bool flag = false;  // For kCall, that the callee is volatile.
  uint32_t arg_count = 0;
  Selection* rows = nullptr;
  Vector* result = nullptr;
  const Vector* source = nullptr;
  const Vector* const* args = nullptr;
  Selection* target = nullptr;
  Catcher* catcher = nullptr;
  union {
    tenon_call* call = nullptr;
    ValueSet* set;
  };
};
static_assert(sizeof(Step) <= 64);

struct Program {
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  tenon_status Run(const Vector* const* input_vectors, Rows rows, tenon_program_result& result);

  uint32_t capacity = 0;
  std::vector<Step> steps;
  std::vector<Vector> inputs;  // Copies, so that steps can point at them.
  std::vector<const Vector*> outputs;
  Selection* root = nullptr;

  // What the steps point into.
  std::vector<std::unique_ptr<char[]>> memory;
  std::deque<ValueSet> sets;
  std::vector<const char*> labels;  // Of the kCall steps, in order.
  std::string listing;
};

// Fails only if a callee cannot be opened.
tenon_status Compile(const tenon_program_source& source, Program& program);

// A line for each step.
std::string List(const Program& program);

}  // namespace tenon::expr

#endif  // TENON_PLUGINS_EXPR_PROGRAM_H_
