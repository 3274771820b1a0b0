#include <map>
#include <span>
#include <string>

#include "plugins/expr/program.h"

namespace tenon::expr {
namespace {

// Names inputs i0, i1..., registers r0, r1... and constants c0, c1...
class Names {
 public:
  explicit Names(const Program& program) {
    for (size_t i = 0; i < program.inputs.size(); ++i) names_[&program.inputs[i]] = Cat("i", i);
    size_t registers = 0;
    for (const Step& step : program.steps) {
      if (step.result != nullptr && !names_.contains(step.result))
        names_[step.result] = Cat("r", registers++);
    }
  }

  const std::string& operator()(const Vector* vector) {
    std::string& name = names_[vector];
    if (name.empty()) name = Cat("c", constants_++);
    return name;
  }

  std::string Joined(std::span<const Vector* const> vectors) {
    std::string text;
    for (const Vector* vector : vectors) Append(text, text.empty() ? "" : ", ", (*this)(vector));
    return text;
  }

 private:
  std::map<const Vector*, std::string> names_;
  size_t constants_ = 0;
};

std::string Describe(const Step& step, const char* label, Names& name) {
  const std::string result = step.result == nullptr ? "" : name(step.result);
  const std::string source = step.source == nullptr ? "" : name(step.source);
  const std::string target = step.target == nullptr ? "" : Cat("s", step.target->number);
  const std::string args = name.Joined({step.args, step.arg_count});
  switch (step.op) {
    case Op::kCall:
      return Cat(result, " = ", label, "(", args, ")");
    case Op::kNot:
      return Cat(result, " = not ", source);
    case Op::kIsNull:
      return Cat(result, " = ", source, " is null");
    case Op::kIn:
      return Cat(result, " = ", source, " in (constants", args.empty() ? "" : ", ", args, ")");
    case Op::kBegin:
      return Cat("begin ", result, " with ", target);
    case Op::kFill:
      return Cat(result, " = ", step.flag ? "true" : "false");
    case Op::kFold:
      return Cat(result, step.flag ? " or= " : " and= ", source);
    case Op::kKeepTrue:
      return Cat("keep ", source);
    case Op::kTakeTrue:
      return Cat(target, " = when ", source);
    case Op::kTakeSet:
      return Cat(result, " = ", source, " unless null");
    case Op::kCopy:
      return Cat(result, " = ", source);
    case Op::kBeginTry:
      return Cat("try ", result, " with ", target);
    case Op::kCaught:
      return Cat(target, " = on error");
  }
  return {};
}

}  // namespace

std::string List(const Program& program) {
  Names names(program);
  std::string text;
  size_t calls = 0;
  for (const Step& step : program.steps) {
    const char* label = step.op == Op::kCall ? program.labels[calls++] : nullptr;
    Append(text, "s", step.rows->number, ": ", Describe(step, label, names), "\n");
  }
  if (!program.outputs.empty()) Append(text, "s0: give ", names.Joined(program.outputs), "\n");
  return text;
}

}  // namespace tenon::expr
