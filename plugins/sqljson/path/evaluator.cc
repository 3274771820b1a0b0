#include "plugins/sqljson/path/evaluator.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace tenon::sqljson {
namespace {

constexpr int kMaxNesting = kMaxDepth + kMaxPathDepth;
constexpr size_t kMaxItems = size_t{1} << 24;
constexpr size_t kBlockBytes = 4096;
constexpr uint32_t kStepsBetweenPolls = 4096;

// Whether, in lax mode, the step applies to an array's elements instead of the array.
bool Unwraps(Op op) {
  return op == Op::kKey || op == Op::kAnyKey || op == Op::kFilter || op >= Op::kKeyValue;
}

decimal::DecimalOr Calculate(Op op, const decimal::Decimal& a, const decimal::Decimal& b) {
  switch (op) {
    case Op::kAdd:
      return decimal::Add(a, b);
    case Op::kSubtract:
      return decimal::Subtract(a, b);
    case Op::kMultiply:
      return decimal::Multiply(a, b);
    case Op::kDivide:
      return decimal::Divide(a, b);
    default:
      return decimal::Modulo(a, b);
  }
}

}  // namespace

bool Evaluator::Load(Call& call, std::string_view text) {
  if (source_ == text) return true;
  source_.reset();
  if (const Fault fault = ParsePath(text, path_)) {
    if (call.Caught()) return false;
    const std::string_view before = text.substr(0, path_.fault_offset);
    const auto starts_character = [](char c) { return (c & 0xc0) != 0x80; };
    return call.Abort(fault.sqlstate, fault.Text(),
                      Cat("jsonpath, character ",
                          1 + std::count_if(before.begin(), before.end(), starts_character), '.'));
  }
  if (!regexes_.Compile(call, path_)) return false;
  source_ = text;
  return true;
}

bool Evaluator::Collect(Call& call, Json document, Json variables) {
  return Start(call, document, variables, false) != Flow::kError;
}

bool Evaluator::Exists(Call& call, Json document, Json variables, bool& found) {
  // Strict mode must see every error, so it cannot stop at the first item.
  const Flow flow = Start(call, document, variables, path_.lax);
  found = flow == Flow::kFound || !items_.empty();
  return flow != Flow::kError;
}

Evaluator::Flow Evaluator::Start(Call& call, Json document, Json variables, bool first_only) {
  call_ = &call;
  root_ = document;
  variables_ = variables;
  first_only_ = first_only;
  forgiving_ = path_.lax;
  depth_ = 0;
  objects_made_ = 0;
  items_.clear();
  if (std::exchange(kept_bytes_, 0) != 0) {
    kept_.resize(1);
    kept_[0].clear();
  }
  const Flow flow =
      Continue(path_.first->op == Op::kRoot ? path_.first->next : path_.first, document);
  return call.stopped() ? Flow::kError : flow;
}

Json Evaluator::Keep(std::string_view bytes) {
  kept_bytes_ += bytes.size();
  if (kept_bytes_ > kMaxValueBytes)
    call_->Abort(sqlstate::kProgramLimitExceeded, "jsonpath computes too much data");
  if (kept_.empty() || kept_.back().size() + bytes.size() > kept_.back().capacity())
    kept_.emplace_back().reserve(std::max(kBlockBytes, bytes.size()));
  const std::string_view block = kept_.back() += bytes;
  return Json(block.substr(block.size() - bytes.size()));
}

Json Evaluator::Keep(const decimal::Decimal& number) {
  number.AppendStored(scratch_.assign(1, static_cast<char>(Kind::kNumber)));
  return Keep(scratch_);
}

Evaluator::Flow Evaluator::Emit(Json item) {
  if (first_only_) return Flow::kFound;
  if (items_.size() >= kMaxItems) [[unlikely]] {
    call_->Abort(sqlstate::kProgramLimitExceeded, "jsonpath gives too many items");
    return Flow::kError;
  }
  items_.push_back(item);
  return Flow::kGoOn;
}

// False if the call has stopped. The caller counts `depth_` down again in either case.
bool Evaluator::Enter() {
  if (++depth_ > kMaxNesting) [[unlikely]]
    call_->Abort(sqlstate::kStatementTooComplex, "jsonpath evaluation is nested too deeply");
  if (++steps_taken_ % kStepsBetweenPolls == 0) [[unlikely]]
    call_->CheckInterrupt();
  return !call_->stopped();
}

Evaluator::Flow Evaluator::Apply(const Step& step, Json item, bool unwrap) {
  Flow flow = Enter() ? Flow::kGoOn : Flow::kError;
  if (unwrap && item.is(Kind::kArray) && Unwraps(step.op)) {
    for (Json::Cursor element(item); flow == Flow::kGoOn && element.Next();)
      flow = Apply(step, element.value(), false);
  } else if (flow == Flow::kGoOn) {
    flow = Dispatch(step, item);
  }
  --depth_;
  return flow;
}

Evaluator::Flow Evaluator::Dispatch(const Step& step, Json item) {
  switch (step.op) {
    case Op::kLiteral:
      return Continue(step.next, step.literal());
    case Op::kVariable:
      return Variable(step);
    case Op::kRoot:
      return Continue(step.next, root_);
    case Op::kCurrent:
      return Continue(step.next, current_);
    case Op::kKey:
      if (const std::optional<Json> value = item.Find(step.text))
        return Continue(step.next, *value);
      if (forgiving_) return Flow::kGoOn;
      fault_ = MissingKey(step, item);
      return Flow::kError;
    case Op::kAnyKey:
      if (item.is(Kind::kObject)) return EachPart(step.next, item);
      return Mismatch(sqlstate::kSqlJsonObjectNotFound,
                      "jsonpath wildcard member accessor can only be applied to an object");
    case Op::kAnyElement:
      if (item.is(Kind::kArray)) return EachPart(step.next, item);
      if (path_.lax) return Continue(step.next, item);
      return Mismatch(sqlstate::kSqlJsonArrayNotFound,
                      "jsonpath wildcard array accessor can only be applied to an array");
    case Op::kSubscripts:
      return Subscripts(step, item);
    case Op::kDescendants:
      return Descend(step, item, 0);
    case Op::kFilter: {
      const Json outer = std::exchange(current_, item);
      const Truth truth = Test(*step.left, item);
      current_ = outer;
      return truth == Truth::kTrue ? Continue(step.next, item) : Flow::kGoOn;
    }
    case Op::kPlus:
    case Op::kMinus:
      return Sign(step, item);
    default:
      break;
  }
  if (!IsPredicate(step.op))
    return step.op <= Op::kModulo ? Arithmetic(step, item) : Method(step, item);
  const Truth truth = Test(step, item);
  return Continue(step.next, truth == Truth::kUnknown ? Json() : Json::Of(truth == Truth::kTrue));
}

Evaluator::Flow Evaluator::EachPart(const Step* next, Json container) {
  Flow flow = Flow::kGoOn;
  for (Json::Cursor part(container); flow == Flow::kGoOn && part.Next();)
    flow = Continue(next, part.value());
  return flow;
}

Evaluator::Flow Evaluator::Descend(const Step& step, Json item, uint32_t level) {
  Flow flow = Enter() ? Flow::kGoOn : Flow::kError;
  const bool is_leaf = !IsContainer(item.kind());
  // {last} alone means the scalars, at whatever level below the top.
  const bool wanted =
      level >= step.first_level || (step.first_level == step.last_level &&
                                    step.last_level == kLastLevel && is_leaf && level > 0);
  if (wanted && flow == Flow::kGoOn) {
    const bool outer = std::exchange(forgiving_, true);
    flow = Continue(step.next, item);
    forgiving_ = outer;
  }
  if (!is_leaf && level < step.last_level) {
    for (Json::Cursor part(item); flow == Flow::kGoOn && part.Next();)
      flow = Descend(step, part.value(), level + 1);
  }
  --depth_;
  return flow;
}

Evaluator::Flow Evaluator::Variable(const Step& step) {
  if (const std::optional<Json> value = variables_.Find(step.text))
    return Continue(step.next, *value);
  call_->Abort(sqlstate::kUndefinedObject,
               Cat("could not find jsonpath variable ", Quoted(step.text)));
  return Flow::kError;
}

Evaluator::Flow Evaluator::Nested(const Step& step, Json item, bool first_only) {
  const bool outer = std::exchange(first_only_, first_only);
  const Flow flow = Continue(&step, item);
  first_only_ = outer;
  return flow;
}

bool Evaluator::Operand(const Step& step, Json item, bool unwrap) {
  const size_t mark = items_.size();
  if (Nested(step, item, false) == Flow::kError) return false;
  const size_t end = items_.size();
  const auto is_array = [](Json json) { return json.is(Kind::kArray); };
  if (!unwrap || !path_.lax || std::none_of(items_.data() + mark, items_.data() + end, is_array))
    return true;
  const bool outer = std::exchange(first_only_, false);
  Flow flow = Flow::kGoOn;
  for (size_t i = mark; flow == Flow::kGoOn && i < end; ++i)
    flow = is_array(items_[i]) ? EachPart(nullptr, items_[i]) : Emit(items_[i]);
  first_only_ = outer;
  items_.erase(items_.begin() + static_cast<ptrdiff_t>(mark),
               items_.begin() + static_cast<ptrdiff_t>(end));
  return flow == Flow::kGoOn;
}

std::optional<int64_t> Evaluator::Index(const Step& step, Json item) {
  const size_t mark = items_.size();
  const bool ok = Operand(step, item, false);
  const Json number = items_.size() == mark + 1 ? items_.back() : Json();
  items_.resize(mark);
  if (!ok) return std::nullopt;
  if (number.is(Kind::kNumber)) {
    const std::optional<int64_t> index =
        number.number().Rescaled(0, decimal::Rounding::kTowardsZero).ToInt64();
    if (index && calendar::FitsInt32(*index)) return index;
  }
  Fail(sqlstate::kInvalidSqlJsonSubscript, "jsonpath array subscript is %s",
       number.is(Kind::kNumber) ? "out of integer range" : "not a single numeric value");
  return std::nullopt;
}

Evaluator::Flow Evaluator::Subscripts(const Step& step, Json item) {
  const bool is_array = item.is(Kind::kArray);
  if (!is_array && !path_.lax)
    return Mismatch(sqlstate::kSqlJsonArrayNotFound,
                    "jsonpath array accessor can only be applied to an array");
  const int64_t last = is_array ? int64_t{item.size()} - 1 : 0;
  for (const Step::Subscript& subscript : step.subscripts) {
    const int64_t outer = std::exchange(last_index_, last);
    const std::optional<int64_t> from = Index(*subscript.from, item);
    const std::optional<int64_t> to =
        from && subscript.to != nullptr ? Index(*subscript.to, item) : from;
    last_index_ = outer;
    if (!from || !to) return Flow::kError;
    if (!forgiving_ && (*from < 0 || *from > *to || *to > last))
      return Fail(sqlstate::kInvalidSqlJsonSubscript, "jsonpath array subscript is out of bounds");
    for (int64_t i = std::max<int64_t>(*from, 0); i <= std::min(*to, last); ++i) {
      const Flow flow = Continue(step.next, is_array ? item[static_cast<uint32_t>(i)] : item);
      if (flow != Flow::kGoOn) return flow;
    }
  }
  return Flow::kGoOn;
}

Evaluator::Flow Evaluator::Arithmetic(const Step& step, Json item) {
  const size_t mark = items_.size();
  const auto single = [&](const Step& operand, Json& value) {
    const bool ok = Operand(operand, item, true);
    if (items_.size() == mark + 1) value = items_.back();
    items_.resize(mark);
    return ok;
  };
  Json left;
  Json right;
  if (!single(*step.left, left) || !single(*step.right, right)) return Flow::kError;
  if (!left.is(Kind::kNumber) || !right.is(Kind::kNumber)) {
    return Fail(sqlstate::kSingletonSqlJsonItemRequired,
                left.is(Kind::kNumber)
                    ? "right operand of jsonpath operator %s is not a single numeric value"
                    : "left operand of jsonpath operator %s is not a single numeric value",
                Spelling(step.op));
  }
  const decimal::DecimalOr result = Calculate(step.op, left.number(), right.number());
  return result.ok() ? Continue(step.next, Keep(*result))
                     : Fail(result.failure().sqlstate, result.failure().message);
}

Evaluator::Flow Evaluator::Sign(const Step& step, Json item) {
  const size_t mark = items_.size();
  Flow flow = Operand(*step.left, item, true) ? Flow::kGoOn : Flow::kError;
  const std::vector<Json> operands(items_.data() + mark, items_.data() + items_.size());
  items_.resize(mark);
  for (size_t i = 0; flow == Flow::kGoOn && i < operands.size(); ++i) {
    if (operands[i].is(Kind::kNumber)) {
      flow = Continue(step.next,
                      step.op == Op::kPlus ? operands[i] : Keep(operands[i].number().Negated()));
    } else if (!first_only_ || step.next != nullptr) {
      flow =
          Fail(sqlstate::kSqlJsonNumberNotFound,
               "operand of unary jsonpath operator %s is not a numeric value", Spelling(step.op));
    }
  }
  return flow;
}

}  // namespace tenon::sqljson
