// The grammar of paths, by recursive descent.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/sqljson/path/lexer.h"
#include "plugins/sqljson/path/path.h"

namespace tenon::sqljson {
namespace {

constexpr Fault kPathTooDeep = {sqlstate::kStatementTooComplex,
                                "jsonpath is nested more than 1000 levels deep"};

std::string NumberBytes(const decimal::Decimal& number) {
  std::string bytes(Json::Of(Kind::kNumber).bytes());
  number.AppendStored(bytes);
  return bytes;
}

// After the first fault the input seems to have ended, so every rule returns soon.
class Parser {
 public:
  Parser(std::string_view text, Path& path) : text_(text), rest_(text), path_(path) {}

  Fault Run() {
    Advance();

    if (token_.type == PathToken::kEnd && !fault_)
      return {sqlstate::kInvalidTextRepresentation,
              "invalid input syntax for type jsonpath: no expression"};
    path_.lax = TakeWord("lax") || !TakeWord("strict");
    path_.first = Disjunction();
    Require(token_.type == PathToken::kEnd);
    return fault_ ? fault_ : misplaced_;
  }

 private:
  void Fail(const Fault& fault) {
    if (!fault_) {
      fault_ = fault;
      path_.fault_offset = token_offset_;
    }
    rest_ = {};
    token_ = {};
  }
  void Require(bool condition) {
    if (!condition) Fail(PathSyntaxError(token_.source));
  }
  // Reported only if the syntax is otherwise right.
  void Misplace(const char* message, size_t offset) {
    if (fault_) return;
    misplaced_ = {sqlstate::kSyntaxError, message};
    path_.fault_offset = offset;
  }
  void Advance() {
    token_offset_ =
        std::min(text_.find_first_not_of(" \t\r\n\f", text_.size() - rest_.size()), text_.size());
    if (const Fault fault = TakePathToken(rest_, token_)) Fail(fault);
  }
  bool TakeIf(bool matches) {
    if (matches) Advance();
    return matches;
  }
  bool AtMark(std::string_view mark) const {
    return token_.type == PathToken::kMark && token_.text == mark;
  }
  bool TakeMark(std::string_view mark) { return TakeIf(AtMark(mark)); }
  bool TakeWord(std::string_view word) {
    return TakeIf(token_.type == PathToken::kWord && calendar::SameIgnoringCase(token_.text, word));
  }
  std::string TakeText(PathToken::Type type) {
    Require(token_.type == type);
    std::string text = std::move(token_.text);
    Advance();
    return text;
  }
  std::optional<Op> TakeOperator(Op first, Op last) {
    for (Op op = first; op <= last; op = static_cast<Op>(static_cast<int>(op) + 1)) {
      if (TakeMark(Spelling(op))) return op;
    }
    return std::nullopt;
  }

  void Raise(Step* step, const Step* child) {
    if (child != nullptr) step->height = std::max(step->height, child->height + 1);
    if (step->height > kMaxPathDepth) Fail(kPathTooDeep);
  }
  Step* Make(Op op, const Step* left = nullptr, const Step* right = nullptr,
             std::string text = {}) {
    Step* step = &path_.steps.emplace_back(
        Step{.op = op, .left = left, .right = right, .text = std::move(text)});
    Raise(step, left);
    Raise(step, right);
    return step;
  }
  Step* Literal(std::string_view bytes) {
    return Make(Op::kLiteral, nullptr, nullptr, std::string(bytes));
  }

  static bool IsCondition(const Step* step) {
    return IsPredicate(step->op) && step->next == nullptr;
  }
  Step* Condition(Step* step) {
    Require(IsCondition(step));
    return step;
  }
  Step* Value(Step* step) {
    Require(!IsCondition(step));
    return step;
  }

  Step* Disjunction() {
    Step* left = Conjunction();
    while (TakeMark("||")) left = Make(Op::kOr, Condition(left), Condition(Conjunction()));
    return left;
  }
  Step* Conjunction() {
    Step* left = Comparison();
    while (TakeMark("&&")) left = Make(Op::kAnd, Condition(left), Condition(Comparison()));
    return left;
  }

  Step* Comparison() {
    if (TakeMark("!"))
      return Make(Op::kNot, TakeWord("exists") ? Exists() : Condition(Parenthesized()));
    if (TakeWord("exists")) return Exists();
    Step* left = Sum();
    if (const std::optional<Op> op = TakeOperator(Op::kEqual, Op::kGreaterEqual))
      return Make(*op, Value(left), Value(Sum()));
    if (TakeWord("starts")) {
      Require(TakeWord("with") &&
              (token_.type == PathToken::kString || token_.type == PathToken::kVariable));
      return Make(Op::kStartsWith, Value(left), Primary());
    }
    return TakeWord("like_regex") ? LikeRegex(Value(left)) : left;
  }
  Step* Exists() { return Make(Op::kExists, Value(Parenthesized())); }

  Step* LikeRegex(const Step* subject) {
    Step* step = Make(Op::kLikeRegex, subject, nullptr, TakeText(PathToken::kString));
    for (const char letter : TakeWord("flag") ? TakeText(PathToken::kString) : "") {
      const size_t bit = kRegexFlags.find(letter);
      bit == std::string_view::npos
          ? Fail({sqlstate::kSyntaxError, "unrecognized flag character in LIKE_REGEX predicate"})
          : void(step->flags |= 1U << bit);
    }
    if (step->has_flag('x') && !step->has_flag('q'))
      Fail({sqlstate::kFeatureNotSupported,
            "XQuery \"x\" flag (expanded regular expressions) is not implemented"});
    return step;
  }

  Step* Sum() {
    Step* left = Product();
    while (const std::optional<Op> op = TakeOperator(Op::kAdd, Op::kSubtract))
      left = Make(*op, Value(left), Value(Product()));
    return left;
  }
  Step* Product() {
    Step* left = Signed();
    while (const std::optional<Op> op = TakeOperator(Op::kMultiply, Op::kModulo))
      left = Make(*op, Value(left), Value(Signed()));
    return left;
  }

  // All recursion passes through here or through Parenthesized.
  Step* Signed() {
    if (++depth_ > kMaxPathDepth) Fail(kPathTooDeep);
    const std::optional<Op> op = TakeOperator(Op::kPlus, Op::kMinus);
    Step* step = op ? Value(Signed()) : Chain();
    --depth_;
    if (!op) return step;
    if (step->op != Op::kLiteral || step->next != nullptr || !step->literal().is(Kind::kNumber))
      return Make(*op, step);
    if (op == Op::kMinus) step->text = NumberBytes(step->literal().number().Negated());
    return step;
  }

  Step* Parenthesized() {
    if (++depth_ > kMaxPathDepth) Fail(kPathTooDeep);
    Step* inner = TakeMark("(") ? Disjunction() : nullptr;
    Require(inner != nullptr && TakeMark(")"));
    --depth_;
    return inner != nullptr ? inner : Make(Op::kRoot);
  }

  Step* Chain() {
    Step* first = AtMark("(") ? Parenthesized() : Primary();
    if (IsCondition(first) && TakeWord("is")) {
      Require(TakeWord("unknown"));
      return Make(Op::kIsUnknown, first);
    }
    Step* last = first;
    while (last->next != nullptr) last = last->next;
    while ((last->next = Accessor()) != nullptr) {
      last = last->next;
      Raise(first, last);
    }
    return first;
  }

  Step* Number() {
    const decimal::DecimalOr number = decimal::Parse(token_.text);
    number.ok() ? Advance() : Fail({number.failure().sqlstate, number.failure().message});
    return Literal(NumberBytes(*number));
  }

  Step* Primary() {
    switch (token_.type) {
      case PathToken::kInteger:
      case PathToken::kDecimal:
        return Number();
      case PathToken::kString:
        return Literal(std::string(Json::Of(Kind::kString).bytes()) + TakeText(PathToken::kString));
      case PathToken::kVariable:
        return Make(Op::kVariable, nullptr, nullptr, TakeText(PathToken::kVariable));
      default:
        break;
    }
    for (const Kind kind : {Kind::kNull, Kind::kTrue, Kind::kFalse}) {
      if (TakeIf(token_.source == (kind == Kind::kNull   ? "null"
                                   : kind == Kind::kTrue ? "true"
                                                         : "false")))
        return Literal(Json::Of(kind).bytes());
    }
    const size_t offset = token_offset_;
    if (TakeMark("@")) {
      if (filters_ == 0) Misplace("@ is not allowed in root expressions", offset);
      return Make(Op::kCurrent);
    }
    if (TakeWord("last")) {
      if (subscripts_ == 0) Misplace("LAST is allowed only in array subscripts", offset);
      return Make(Op::kLast);
    }
    Require(TakeMark("$"));
    return Make(Op::kRoot);
  }

  // Null if none follows.
  Step* Accessor() {
    if (TakeMark("[")) {
      Step* step = TakeMark("*") ? Make(Op::kAnyElement) : Subscripts();
      Require(TakeMark("]"));
      return step;
    }
    if (TakeMark("?")) {
      ++filters_;
      Step* step = Make(Op::kFilter, Condition(Parenthesized()));
      --filters_;
      return step;
    }
    if (!TakeMark(".")) return nullptr;
    if (TakeMark("*")) return Make(Op::kAnyKey);
    if (TakeMark("**")) return Descendants();
    const bool quoted = token_.type == PathToken::kString;
    std::string name = TakeText(quoted ? PathToken::kString : PathToken::kWord);
    return !quoted && AtMark("(") ? Method(name)
                                  : Make(Op::kKey, nullptr, nullptr, std::move(name));
  }

  Step* Subscripts() {
    Step* step = Make(Op::kSubscripts);
    ++subscripts_;
    do {
      const Step* from = Value(Sum());
      const Step* to = TakeWord("to") ? Value(Sum()) : nullptr;
      step->subscripts.push_back({from, to});
      Raise(step, from);
      Raise(step, to);
    } while (TakeMark(","));
    --subscripts_;
    return step;
  }

  const Step* Integer() {
    Require(token_.type == PathToken::kInteger);
    return Number();
  }
  uint32_t Level() {
    if (TakeWord("last")) return kLastLevel;
    const int64_t level = Integer()->literal().number().ToInt64().value_or(INT64_MAX);
    if (level > INT32_MAX)
      Fail({sqlstate::kNumericValueOutOfRange, "jsonpath level is out of range for type integer"});
    return static_cast<uint32_t>(level);
  }
  Step* Descendants() {
    Step* step = Make(Op::kDescendants);
    if (!TakeMark("{")) return step;
    step->first_level = Level();
    step->last_level = TakeWord("to") ? Level() : step->first_level;
    Require(TakeMark("}"));
    return step;
  }

  const Step* SignedInteger() {
    const bool negative = TakeOperator(Op::kPlus, Op::kMinus) == Op::kMinus;
    const Step* number = Integer();
    return negative ? Literal(NumberBytes(number->literal().number().Negated())) : number;
  }
  Step* Method(std::string_view name) {
    Op op = Op::kType;
    while (op < Op::kTimestampTz && !calendar::SameIgnoringCase(name, Spelling(op)))
      op = static_cast<Op>(static_cast<int>(op) + 1);
    Require(calendar::SameIgnoringCase(name, Spelling(op)) && TakeMark("("));
    Step* step = Make(op);
    if (TakeMark(")")) return step;
    if (op == Op::kDecimal) {
      step->left = SignedInteger();
      if (TakeMark(",")) step->right = SignedInteger();
    } else if (op == Op::kDatetime && token_.type == PathToken::kString) {
      step->left = Primary();
    } else if (op >= Op::kTime) {
      step->left = Integer();
    }
    Require(TakeMark(")"));
    return step;
  }

  const std::string_view text_;
  std::string_view rest_;
  Path& path_;
  PathToken token_;
  size_t token_offset_ = 0;
  Fault fault_;
  Fault misplaced_;
  int depth_ = 0;
  int filters_ = 0;
  int subscripts_ = 0;
};

}  // namespace

Fault ParsePath(std::string_view text, Path& path) {
  path.steps.clear();
  path.fault_offset = 0;
  if (text.size() > kMaxPathBytes)
    return {sqlstate::kProgramLimitExceeded, "jsonpath is longer than 1 MiB"};
  return Parser(text, path).Run();
}

}  // namespace tenon::sqljson
