#include <algorithm>
#include <cstring>
#include <new>
#include <span>
#include <utility>
#include <vector>

#include "plugins/expr/program.h"

namespace tenon::expr {
namespace {

using Nodes = std::span<const tenon_node* const>;

Nodes ChildrenOf(const tenon_node& node) { return {node.children, node.child_count}; }

class Compiler {
 public:
  Compiler(const tenon_program_source& source, Program& program)
      : source_(source), program_(program), values_(source.node_count) {}

  tenon_status Compile() {
    program_.capacity = source_.capacity;
    program_.inputs.resize(source_.input_count);
    rows_ = program_.root = NewSelection(nullptr);
    for (const tenon_node* condition : Nodes(source_.conditions, source_.condition_count)) {
      Require(*condition);
    }
    for (const tenon_node* output : Nodes(source_.outputs, source_.output_count)) {
      program_.outputs.push_back(ValueOf(*output));
    }
    return status_;
  }

 private:
  // Values computed inside one are forgotten at its end, since other rows lack them.
  class Guard {
   public:
    Guard(Compiler& compiler, Selection* rows)
        : compiler_(compiler), outer_(compiler.rows_), known_(compiler.computed_.size()) {
      compiler.rows_ = rows;
    }
    Guard(const Guard&) = delete;
    Guard& operator=(const Guard&) = delete;
    ~Guard() {
      for (; compiler_.computed_.size() > known_; compiler_.computed_.pop_back()) {
        compiler_.values_[compiler_.computed_.back()] = nullptr;
      }
      compiler_.rows_ = outer_;
    }

   private:
    Compiler& compiler_;
    Selection* outer_;
    size_t known_;
  };

  void Require(const tenon_node& condition) {
    if (condition.kind != TENON_NODE_AND)
      return Emit({.op = Op::kKeepTrue, .source = ValueOf(condition)});
    for (const tenon_node* term : ChildrenOf(condition)) Require(*term);
  }

  const Vector* ValueOf(const tenon_node& node) {
    if (node.kind == TENON_NODE_INPUT) return &program_.inputs[node.input];
    if (node.kind == TENON_NODE_CONSTANT) return node.constant;
    if (values_[node.id] == nullptr) {
      values_[node.id] = Evaluate(node);
      computed_.push_back(node.id);
    }
    return values_[node.id];
  }

  const Vector* Evaluate(const tenon_node& node) {
    const Nodes children = ChildrenOf(node);
    if (node.kind == TENON_NODE_LET) {
      for (const tenon_node* child : children) ValueOf(*child);
      return ValueOf(*children.back());
    }
    Vector* result = NewRegister(node.width);
    switch (node.kind) {
      case TENON_NODE_CALL:
        EmitCall(node, result);
        break;
      case TENON_NODE_NOT:
        Emit({.op = Op::kNot, .result = result, .source = ValueOf(*children[0])});
        break;
      case TENON_NODE_IS_NULL:
        Emit({.op = Op::kIsNull, .result = result, .source = ValueOf(*children[0])});
        break;
      case TENON_NODE_IN:
        EmitIn(children, result);
        break;
      case TENON_NODE_AND:
      case TENON_NODE_OR:
        EmitConnective(children, node.kind == TENON_NODE_OR, result);
        break;
      case TENON_NODE_CASE:
        EmitCase(children, result);
        break;
      case TENON_NODE_COALESCE:
        EmitCoalesce(children, result);
        break;
      default:
        EmitTry(children, result);
    }
    return result;
  }

  void EmitCall(const tenon_node& node, Vector* result) {
    Step step{.op = Op::kCall, .flag = (node.flags & TENON_FN_VOLATILE) != 0, .result = result};
    SetArgs(step, ChildrenOf(node));
    step.catcher = catcher_;
    if (status_ == TENON_OK) status_ = host->evaluator->open_callee(node.callee, &step.call);
    program_.labels.push_back(node.label);
    Emit(step);
  }

  void EmitIn(Nodes children, Vector* result) {
    Step step{.op = Op::kIn, .result = result, .source = ValueOf(*children[0])};
    std::vector<const Vector*> constants;
    std::vector<const tenon_node*> others;
    for (const tenon_node* item : children.subspan(1)) {
      item->kind == TENON_NODE_CONSTANT ? constants.push_back(item->constant)
                                        : others.push_back(item);
    }
    SetArgs(step, others);
    step.set = &program_.sets.emplace_back(constants);
    Emit(step);
  }

  // The first child of these three runs for every row, so its value outlives the guard.
  void EmitConnective(Nodes terms, bool decisive, Vector* result) {
    ValueOf(*terms[0]);
    const Guard undecided(*this, Begin(result));
    Emit({.op = Op::kFill, .flag = !decisive, .result = result});
    for (const tenon_node* term : terms) {
      Emit({.op = Op::kFold, .flag = decisive, .result = result, .source = ValueOf(*term)});
    }
  }

  void EmitCase(Nodes children, Vector* result) {
    ValueOf(*children[0]);
    const Guard undecided(*this, Begin(result));
    Selection* taken = NewSelection(rows_);
    for (; children.size() > 1; children = children.subspan(2)) {
      Emit({.op = Op::kTakeTrue, .source = ValueOf(*children[0]), .target = taken});
      const Guard branch(*this, taken);
      EmitCopy(*children[1], result);
    }
    EmitCopy(*children[0], result);
  }

  void EmitCoalesce(Nodes children, Vector* result) {
    ValueOf(*children[0]);
    const Guard undecided(*this, Begin(result));
    for (const tenon_node* child : children.first(children.size() - 1)) {
      Emit({.op = Op::kTakeSet, .result = result, .source = ValueOf(*child)});
    }
    EmitCopy(*children.back(), result);
  }

  void EmitTry(Nodes children, Vector* result) {
    Catcher* catcher = New(Catcher{NewZeros(source_.capacity), NewSelection(rows_)});
    Emit({.op = Op::kBeginTry, .result = result, .target = catcher->body, .catcher = catcher});
    {
      const Guard body(*this, catcher->body);
      Catcher* outer = std::exchange(catcher_, catcher);
      EmitCopy(*children[0], result);
      catcher_ = outer;
    }
    Selection* failed = NewSelection(rows_);
    Emit({.op = Op::kCaught, .target = failed, .catcher = catcher});
    const Guard fallback(*this, failed);
    EmitCopy(*children[1], result);
  }

  void EmitCopy(const tenon_node& node, Vector* result) {
    Emit({.op = Op::kCopy, .result = result, .source = ValueOf(node)});
  }

  Selection* Begin(Vector* result) {
    Selection* copy = NewSelection(rows_);
    Emit({.op = Op::kBegin, .result = result, .target = copy});
    return copy;
  }

  void SetArgs(Step& step, Nodes nodes) {
    auto* args = reinterpret_cast<const Vector**>(Allocate(nodes.size() * sizeof(void*)));
    for (size_t i = 0; i < nodes.size(); ++i) args[i] = ValueOf(*nodes[i]);
    step.args = args;
    step.arg_count = static_cast<uint32_t>(nodes.size());
  }

  void Emit(Step step) {
    step.rows = rows_;
    program_.steps.push_back(step);
  }

  Vector* NewRegister(uint8_t width) {
    void* values = Allocate(ElementSize(width) * source_.capacity);
    return New(Vector{values, NewZeros(source_.capacity), kEveryRow, width, 0, 0});
  }

  Selection* NewSelection(Selection* parent) {
    auto* storage = reinterpret_cast<uint16_t*>(Allocate(sizeof(uint16_t) * source_.capacity));
    return New(Selection{{}, storage, parent, selection_count_++});
  }

  uint8_t* NewZeros(size_t size) {
    return static_cast<uint8_t*>(std::memset(Allocate(size), 0, size));
  }

  template <typename T>
  T* New(const T& value) {
    return new (Allocate(sizeof value)) T(value);
  }

  // Small things share blocks, so that a step's state takes few cache lines.
  char* Allocate(size_t size) {
    constexpr size_t kBlockBytes = 1024;
    size = (size + 15) & ~size_t{15};
    if (size >= kBlockBytes / 2) return program_.memory.emplace_back(new char[size]).get();
    if (size > free_.size())
      free_ = {program_.memory.emplace_back(new char[kBlockBytes]).get(), kBlockBytes};
    return std::exchange(free_, free_.subspan(size)).data();
  }

  const tenon_program_source& source_;
  Program& program_;
  tenon_status status_ = TENON_OK;
  Selection* rows_ = nullptr;
  Catcher* catcher_ = nullptr;
  uint32_t selection_count_ = 0;
  std::vector<const Vector*> values_;  // By node id, where all of `rows_` have the value.
  std::vector<uint32_t> computed_;
  std::span<char> free_;
};

}  // namespace

tenon_status Compile(const tenon_program_source& source, Program& program) {
  return Compiler(source, program).Compile();
}

}  // namespace tenon::expr
