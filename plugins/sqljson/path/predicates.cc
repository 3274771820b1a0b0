// Predicates, in three-valued logic. An error in an operand makes a predicate unknown.
#include <optional>

#include "plugins/sqljson/path/evaluator.h"

namespace tenon::sqljson {
namespace {

bool Satisfies(Op op, int order) {
  switch (op) {
    case Op::kEqual:
      return order == 0;
    case Op::kNotEqual:
      return order != 0;
    case Op::kLess:
      return order < 0;
    case Op::kLessEqual:
      return order <= 0;
    case Op::kGreater:
      return order > 0;
    default:
      return order >= 0;
  }
}

// The operand's one item, if it is a literal or plain keys from `@` to something other than an
// array.
[[gnu::always_inline]] inline bool PlainOperand(const Step* step, Json current, Json& value) {
  if (step == nullptr || (step->op != Op::kCurrent && step->op != Op::kLiteral)) return false;
  value = step->op == Op::kCurrent ? current : step->literal();
  return Evaluator::FollowKeys(step->next, value) == nullptr && !value.is(Kind::kArray);
}

}  // namespace

Evaluator::Truth Evaluator::Test(const Step& step, Json item) {
  if (step.op > Op::kAnd && step.op < Op::kNot) {
    Json left;
    Json right;
    const bool plain =
        PlainOperand(step.left, current_, left) && PlainOperand(step.right, current_, right);
    return plain ? TestPair(step, left, right) : TestPairs(step, item);
  }
  if (step.op == Op::kExists) return TestExists(*step.left, item);
  const Truth first = Enter() ? Test(*step.left, item) : Truth::kUnknown;
  --depth_;
  if (step.op == Op::kIsUnknown) return static_cast<Truth>(first == Truth::kUnknown);
  if (step.op == Op::kNot)
    return first == Truth::kUnknown ? first : static_cast<Truth>(first == Truth::kFalse);
  const Truth decisive = step.op == Op::kOr ? Truth::kTrue : Truth::kFalse;
  if (first == decisive) return first;
  const Truth second = Enter() ? Test(*step.right, item) : Truth::kUnknown;
  --depth_;
  return second == decisive || second == Truth::kUnknown ? second : first;
}

Evaluator::Truth Evaluator::TestExists(const Step& step, Json item) {
  const size_t mark = items_.size();
  const Flow flow = Nested(step, item, path_.lax);
  const bool found = flow == Flow::kFound || items_.size() > mark;
  items_.resize(mark);
  return flow == Flow::kError ? Truth::kUnknown : static_cast<Truth>(found);
}

// True if some pair is. An unknown pair outweighs a true one in strict mode, and yields in lax.
Evaluator::Truth Evaluator::TestPairs(const Step& step, Json item) {
  const size_t mark = items_.size();
  bool ok = Operand(*step.left, item, true);
  const size_t middle = items_.size();
  if (step.right == nullptr) {
    items_.emplace_back();
  } else {
    ok = ok && Operand(*step.right, item, step.op != Op::kStartsWith);
  }
  const Truth decisive = path_.lax ? Truth::kTrue : Truth::kUnknown;
  Truth result = ok ? Truth::kFalse : Truth::kUnknown;
  for (size_t left = mark; ok && left < middle && result != decisive; ++left) {
    for (size_t right = middle; right < items_.size() && result != decisive; ++right) {
      const Truth truth = TestPair(step, items_[left], items_[right]);
      if (truth != Truth::kFalse) result = truth;
    }
    ok = items_.size() - middle < 64 || call_->CheckInterrupt();
  }
  items_.resize(mark);
  return result;
}

Evaluator::Truth Evaluator::TestPair(const Step& step, Json left, Json right) {
  const auto ordered = [&](int order) { return static_cast<Truth>(Satisfies(step.op, order)); };
  if (step.op == Op::kLikeRegex) {
    return left.is(Kind::kString)
               ? static_cast<Truth>(regexes_.Matches(*call_, step, left.string()))
               : Truth::kUnknown;
  }
  if (left.is(Kind::kString) && right.is(Kind::kString)) {
    return step.op == Op::kStartsWith
               ? static_cast<Truth>(left.string().starts_with(right.string()))
               : ordered(left.string().compare(right.string()));
  }
  if (step.op == Op::kStartsWith) return Truth::kUnknown;
  if (left.is(Kind::kNumber) && right.is(Kind::kNumber))
    return ordered(CompareNumbers(left, right));
  if (left.is(Kind::kNull) || right.is(Kind::kNull))
    return left.kind() == right.kind() ? ordered(0) : static_cast<Truth>(step.op == Op::kNotEqual);
  if (IsBoolean(left.kind()) && IsBoolean(right.kind()))
    return ordered(static_cast<int>(left.kind()) - static_cast<int>(right.kind()));
  if (!IsDateTime(left.kind()) || !IsDateTime(right.kind())) return Truth::kUnknown;
  const std::optional<int> order = CompareDateTimes(left, right);
  return order ? ordered(*order) : Truth::kUnknown;
}

}  // namespace tenon::sqljson
