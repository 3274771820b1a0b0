// Item methods, other than those of dates and times.
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/sqljson/document/printer.h"
#include "plugins/sqljson/path/evaluator.h"

namespace tenon::sqljson {
namespace {

using decimal::Decimal;

constexpr int64_t kIdsPerObjectTree = 10'000'000'000;
constexpr int kMaxPrecision = 1000;

Decimal Whole(int64_t value) { return Decimal(decimal::SmallDecimal{value, 0}); }

// A number, or a string that reads as a finite one.
std::optional<Decimal> NumberIn(Json item) {
  if (item.is(Kind::kNumber)) return item.number();
  if (!item.is(Kind::kString)) return std::nullopt;
  const decimal::DecimalOr number = decimal::Parse(item.string());
  return number.ok() && number->is_finite() ? std::optional(*number) : std::nullopt;
}

// A number is rounded; a string must be an integer as it stands.
std::optional<int64_t> IntegerIn(Json item, bool narrow) {
  const std::optional<Decimal> number = NumberIn(item);
  if (!number) return std::nullopt;
  const std::string_view text = item.is(Kind::kString) ? item.string() : "";
  if (text.find_first_of("xX") == std::string_view::npos &&
      text.find_first_of(".eE") != std::string_view::npos)
    return std::nullopt;
  const std::optional<int64_t> value = number->ToInt64();
  return value && (!narrow || calendar::FitsInt32(*value)) ? value : std::nullopt;
}

std::optional<bool> BooleanIn(Json item) {
  if (IsBoolean(item.kind())) return item.is(Kind::kTrue);
  if (item.is(Kind::kNumber)) {
    const std::optional<int64_t> value = IntegerIn(item, true);
    return value && item.number().scale() == 0 ? std::optional(*value != 0) : std::nullopt;
  }
  const std::string_view text = item.is(Kind::kString) ? item.string() : "";
  constexpr std::string_view kWords[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
  for (size_t i = 0; i < std::size(kWords); ++i) {
    const size_t shortest = kWords[i][0] == 'o' ? 2 : 1;
    if (text.size() >= shortest &&
        calendar::SameIgnoringCase(text, kWords[i].substr(0, text.size())))
      return i % 2 == 1;
  }
  return std::nullopt;
}

std::optional<int64_t> OffsetIn(Json whole, Json part) {
  const uintptr_t offset = reinterpret_cast<uintptr_t>(part.bytes().data()) -
                           reinterpret_cast<uintptr_t>(whole.bytes().data());
  return offset < whole.bytes().size() ? std::optional(static_cast<int64_t>(offset)) : std::nullopt;
}

}  // namespace

Evaluator::Flow Evaluator::Method(const Step& step, Json item) {
  if (step.op == Op::kKeyValue) return KeyValue(step, item);
  if (step.op == Op::kSize && !item.is(Kind::kArray) && !path_.lax) {
    return Mismatch(sqlstate::kSqlJsonArrayNotFound,
                    "jsonpath item method .size() can only be applied to an array");
  }
  // What a method fails with unless it knows better.
  fault_ = {step.op >= Op::kDatetime ? sqlstate::kInvalidArgumentForSqlJsonDatetimeFunction
                                     : sqlstate::kNonNumericSqlJsonItem,
            "jsonpath item method .%s() cannot be applied to this value", Spelling(step.op)};
  const std::optional<Json> result =
      step.op >= Op::kDatetime ? ToDateTime(step, item) : Convert(step, item);
  return result ? Continue(step.next, *result) : Flow::kError;
}

std::optional<Json> Evaluator::Convert(const Step& step, Json item) {
  switch (step.op) {
    case Op::kLast:
      return Keep(Whole(last_index_));
    case Op::kType:
      return Keep(Kind::kString, KindName(item.kind()));
    case Op::kSize:
      return Keep(Whole(item.is(Kind::kArray) ? item.size() : 1));
    case Op::kDouble:
      return ToDouble(item);
    case Op::kNumber:
    case Op::kDecimal:
      return ToDecimal(step, item);
    case Op::kInteger:
    case Op::kBigint:
      if (const std::optional<int64_t> value = IntegerIn(item, step.op == Op::kInteger))
        return Keep(Whole(*value));
      return std::nullopt;
    case Op::kBoolean:
      if (const std::optional<bool> value = BooleanIn(item)) return Json::Of(*value);
      return std::nullopt;
    case Op::kString: {
      if (item.is(Kind::kNull) || IsContainer(item.kind())) return std::nullopt;
      std::string text;
      if (!IsDateTime(item.kind())) return Keep(Kind::kString, item.Unquoted(text));
      PrintDateTime(text, item.kind(), item.datetime());
      return Keep(Kind::kString, text);
    }
    default:
      if (!item.is(Kind::kNumber)) return std::nullopt;
      if (step.op == Op::kAbs) return Keep(item.number().Abs());
      return Keep(item.number().Rescaled(
          0, step.op == Op::kFloor ? decimal::Rounding::kFloor : decimal::Rounding::kCeiling));
  }
}

std::optional<Json> Evaluator::ToDouble(Json item) {
  // Only numeric's input takes underscores, octal and binary.
  if (item.is(Kind::kString) && item.string().find_first_of("_oO") != std::string_view::npos)
    return std::nullopt;
  const std::optional<Decimal> number = NumberIn(item);
  const std::optional<double> value = number ? number->ToDouble() : std::nullopt;
  if (!value) return std::nullopt;
  return item.is(Kind::kNumber) ? item : Keep(Decimal::FromDouble(*value));
}

std::optional<Json> Evaluator::ToDecimal(const Step& step, Json item) {
  const std::optional<Decimal> number = NumberIn(item);
  if (!number) return std::nullopt;
  if (step.left == nullptr) return Keep(*number);
  const std::optional<int64_t> precision = IntegerIn(step.left->literal(), true);
  const std::optional<int64_t> scale =
      step.right != nullptr ? IntegerIn(step.right->literal(), true) : 0;
  if (!precision || !scale) return std::nullopt;
  if (*precision < 1 || *precision > kMaxPrecision || std::abs(*scale) > kMaxPrecision) {
    Fail(sqlstate::kInvalidParameterValue,
         "NUMERIC precision must be between 1 and 1000, and scale between -1000 and 1000");
    return std::nullopt;
  }
  const decimal::DecimalOr fitted =
      decimal::Constrain(*number, static_cast<int32_t>(*precision), static_cast<int32_t>(*scale));
  return fitted.ok() ? std::optional(Keep(*fitted)) : std::nullopt;
}

// An object's id is its place in the document or among the variables; a computed one gets a new id.
Evaluator::Flow Evaluator::KeyValue(const Step& step, Json object) {
  if (!object.is(Kind::kObject))
    return Fail(sqlstate::kSqlJsonObjectNotFound,
                "jsonpath item method .keyvalue() can only be applied to an object");
  const std::optional<int64_t> in_root = OffsetIn(root_, object);
  const std::optional<int64_t> in_variables = OffsetIn(variables_, object);
  const int64_t id = in_root        ? *in_root
                     : in_variables ? kIdsPerObjectTree + *in_variables
                                    : kIdsPerObjectTree * (++objects_made_ + 1);
  Flow flow = Flow::kGoOn;
  for (Json::Cursor member(object); flow == Flow::kGoOn && member.Next();) {
    builder_.Reset().Begin(Kind::kObject);
    builder_.Key("id");
    builder_.Number(Whole(id));
    builder_.Key("key");
    builder_.String(member.key());
    builder_.Member("value", member.value());
    builder_.End();
    flow = builder_.fault() ? Fail(builder_.fault().sqlstate, builder_.fault().message)
                            : Continue(step.next, Keep(builder_.json().bytes()));
  }
  return flow;
}

}  // namespace tenon::sqljson
