// The canonical text of a path.
#include "plugins/sqljson/document/printer.h"

#include <cstdint>
#include <string>
#include <string_view>

#include "plugins/sqljson/path/path.h"

namespace tenon::sqljson {
namespace {

int Precedence(Op op) {
  if (op <= Op::kAnd) return op == Op::kOr ? 0 : 1;
  if (op <= Op::kStartsWith) return 2;
  if (op < Op::kAdd || op > Op::kMinus) return 6;
  return op <= Op::kSubtract ? 3 : op <= Op::kModulo ? 4 : 5;
}

void PrintChain(std::string& out, const Step* step, bool brackets = false);

void PrintOperand(std::string& out, const Step& parent, const Step* operand) {
  PrintChain(out, operand,
             Precedence(operand->op) <= Precedence(parent.op) ||
                 (operand->next != nullptr && Precedence(operand->op) < 6));
}

void PrintOperator(std::string& out, const Step& step) {
  if (step.op == Op::kPlus || step.op == Op::kMinus) out += Spelling(step.op);
  PrintOperand(out, step, step.left);
  if (step.op == Op::kPlus || step.op == Op::kMinus) return;
  out.append(" ").append(Spelling(step.op)) += ' ';
  if (step.op != Op::kLikeRegex) return PrintOperand(out, step, step.right);
  PrintString(out, step.text);
  if (step.flags == 0) return;
  out += " flag \"";
  for (const char letter : kRegexFlags) {
    if (step.has_flag(letter)) out += letter;
  }
  out += '"';
}

void PrintLevels(std::string& out, const Step& step) {
  const auto level = [](uint32_t value) {
    return value == kLastLevel ? "last" : std::to_string(value);
  };
  if (step.first_level == 0 && step.last_level == kLastLevel) return;
  out += '{' + level(step.first_level);
  if (step.last_level != step.first_level) out += " to " + level(step.last_level);
  out += '}';
}

void PrintStep(std::string& out, const Step& step, bool brackets) {
  if (step.op <= Op::kLikeRegex || Precedence(step.op) < 6) {
    PrintOperator(out += brackets ? "(" : "", step);
    out += brackets ? ")" : "";
    return;
  }
  switch (step.op) {
    case Op::kLiteral:
      brackets = step.next != nullptr && step.literal().is(Kind::kNumber);
      Print(out += brackets ? "(" : "", step.literal());
      out += brackets ? ")" : "";
      return;
    case Op::kVariable:
    case Op::kKey:
      return PrintString(out += Spelling(step.op), step.text);
    case Op::kDescendants:
      return PrintLevels(out += Spelling(step.op), step);
    case Op::kSubscripts:
      for (const Step::Subscript& subscript : step.subscripts) {
        PrintChain(out += &subscript == step.subscripts.data() ? '[' : ',', subscript.from);
        if (subscript.to != nullptr) PrintChain(out += " to ", subscript.to);
      }
      out += ']';
      return;
    default:
      brackets = IsPredicate(step.op) && step.next != nullptr;
      out += brackets ? "(" : step.op >= Op::kType ? "." : "";
      out += Spelling(step.op);
      if (step.op < Op::kType && step.left == nullptr) return;
      PrintChain(out += '(', step.left);
      if (step.right != nullptr) PrintChain(out += ',', step.right);
      out += step.op == Op::kIsUnknown ? ") is unknown" : ")";
      out += brackets ? ")" : "";
  }
}

void PrintChain(std::string& out, const Step* step, bool brackets) {
  for (; step != nullptr; step = step->next)
    PrintStep(out, *step, brackets || step->next != nullptr);
}

}  // namespace

std::string_view Spelling(Op op) {
  constexpr std::string_view kSpellings[] = {
      "||",          "&&",          "==",      "!=",     "<",        "<=",     ">",      ">=",
      "starts with", "like_regex",  "!",       "",       "exists ",  "+",      "-",      "*",
      "/",           "%",           "+",       "-",      "",         "$",      "$",      "@",
      "last",        ".",           ".*",      "[*]",    "",         ".**",    "?",      "type",
      "size",        "keyvalue",    "abs",     "floor",  "ceiling",  "double", "number", "decimal",
      "integer",     "bigint",      "boolean", "string", "datetime", "date",   "time",   "time_tz",
      "timestamp",   "timestamp_tz"};
  static_assert(std::size(kSpellings) == static_cast<size_t>(Op::kTimestampTz) + 1);
  return kSpellings[static_cast<int>(op)];
}

void PrintPath(std::string& out, const Path& path) {
  PrintChain(out += path.lax ? "" : "strict ", path.first, true);
}

}  // namespace tenon::sqljson
