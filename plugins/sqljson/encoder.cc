#include "plugins/sqljson/encoder.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/convert.h"
#include "tenon/record.h"

namespace tenon::sqljson {
namespace {

constexpr Oid kBpcharOid = 1042;
constexpr Oid kVarcharOid = 1043;
constexpr int kMaxRecordDepth = 500;

int64_t IntegerOf(std::string_view value) {
  if (value.size() == 2) return Load<int16_t>(value.data());
  return value.size() == 4 ? Load<int32_t>(value.data()) : Load<int64_t>(value.data());
}

}  // namespace

Kind DateTimeKind(Oid type) {
  switch (type) {
    case calendar::kDateOid:
      return Kind::kDate;
    case calendar::kTimeOid:
      return Kind::kTime;
    case calendar::kTimeTzOid:
      return Kind::kTimeTz;
    case calendar::kTimestampOid:
      return Kind::kTimestamp;
    case calendar::kTimestampTzOid:
      return Kind::kTimestampTz;
    default:
      return Kind::kNull;
  }
}

Encoder::Plan* Encoder::PlanFor(Call& call, Oid type) {
  if (const auto found = plans_.find(type); found != plans_.end()) return &found->second;
  Plan plan;
  if (!call.Describe(type, plan.type)) return nullptr;
  if (plan.type.kind == TENON_KIND_DOMAIN && !call.Describe(plan.type.inner, plan.type))
    return nullptr;
  plan.datetime = DateTimeKind(plan.type.oid);
  switch (plan.type.oid) {
    case TENON_OID_BOOL:
      plan.form = Form::kBool;
      break;
    case TENON_OID_INT2:
    case TENON_OID_INT4:
    case TENON_OID_INT8:
      plan.form = Form::kInteger;
      break;
    case TENON_OID_FLOAT4:
    case TENON_OID_FLOAT8:
    case kNumericOid:
      plan.form = Form::kNumber;
      break;
    case TENON_OID_TEXT:
    case TENON_OID_UNKNOWN:
    case TENON_OID_NAME:
    case kBpcharOid:
    case kVarcharOid:
      plan.form = Form::kText;
      break;
    case kJsonOid:
      plan.form = Form::kJson;
      break;
    case kJsonbOid:
      plan.form = Form::kJsonb;
      break;
    default:
      if (plan.type.kind == TENON_KIND_ARRAY) plan.form = Form::kArray;
      if (plan.type.kind == TENON_KIND_RECORD || plan.type.oid == TENON_OID_RECORD)
        plan.form = Form::kRecord;
      // Outside a path, a timetz keeps its usual text.
      if (IsDateTime(plan.datetime) && plan.datetime != Kind::kTimeTz) plan.form = Form::kDateTime;
  }
  const bool needs_output = plan.form == Form::kNumber || plan.form == Form::kOther;
  if (needs_output && !plan.output.OpenOperation(call, TENON_OP_OUTPUT, plan.type.oid))
    return nullptr;
  return &plans_.emplace(type, std::move(plan)).first->second;
}

bool Encoder::IsCompound(Call& call, Oid type) {
  const Plan* plan = PlanFor(call, type);
  return plan != nullptr && plan->form >= Form::kArray;
}

DateTime Encoder::DateTimeOf(Call& call, Kind kind, std::string_view value) {
  if (kind == Kind::kTimeTz) return Load<DateTime>(value.data());
  const int64_t number = IntegerOf(value);
  return {number, kind == Kind::kTimestampTz ? context_.Get(call).zone.At(number).offset : 0};
}

bool Encoder::TextOf(Call& call, Plan& plan, std::string_view value, std::string_view& text) {
  buffer_.clear();
  switch (plan.form) {
    case Form::kText:
      text = value;
      return true;
    case Form::kBool:
      buffer_ = value[0] != 0 ? "true" : "false";
      break;
    case Form::kInteger:
      calendar::AppendInteger(buffer_, IntegerOf(value));
      break;
    case Form::kDateTime:
      PrintDateTime(buffer_, plan.datetime, DateTimeOf(call, plan.datetime, value));
      break;
    default:
      if (!plan.output.Apply(call, value)) return false;
      buffer_ = plan.output.result();
  }
  text = buffer_;
  return !call.failed();
}

bool Encoder::KeyOf(Call& call, Oid type, std::string_view value, std::string_view& key) {
  Plan* plan = PlanFor(call, type);
  if (plan == nullptr) return false;
  if (plan->form < Form::kJson) return TextOf(call, *plan, value, key);
  return call.Fail(sqlstate::kInvalidParameterValue,
                   "key value must be scalar, not array, composite, or json");
}

bool Encoder::Write(Call& call, Oid type, std::optional<std::string_view> value, Sink& sink) {
  if (!value) {
    sink.Value(Json());
    return true;
  }
  Plan* plan = PlanFor(call, type);
  if (plan == nullptr) return false;
  std::string_view text;
  uint32_t next = 0;
  switch (plan->form) {
    case Form::kArray:
      return WriteDimension(call, ArrayView(*value), 0, next, sink);
    case Form::kRecord:
      return WriteRecord(call, *value, sink);
    case Form::kBool:
      sink.Value(Json::Of((*value)[0] != 0));
      break;
    case Form::kJson:
      sink.Embed(*value);
      break;
    case Form::kJsonb:
      sink.Value(Json(*value));
      break;
    default:
      if (!TextOf(call, *plan, *value, text)) return false;
      // NaN and the infinities are no JSON numbers.
      plan->form <= Form::kNumber&& NumberLength(text) == text.size() ? sink.Number(text)
                                                                      : sink.String(text);
  }
  return true;
}

bool Encoder::WriteItem(Call& call, Oid type, std::optional<std::string_view> value,
                        Builder& builder) {
  const Plan* plan = PlanFor(call, type);
  if (plan == nullptr) return false;
  if (!value || !IsDateTime(plan->datetime)) return Write(call, type, value, builder);
  char item[1 + sizeof(DateTime)] = {static_cast<char>(plan->datetime)};
  DateTime moment = DateTimeOf(call, plan->datetime, *value);
  if (plan->datetime == Kind::kTimestampTz) moment.offset = 0;  // Whatever the session's zone.
  Store(item + 1, moment);
  builder.Verbatim(Json({item, sizeof item}));
  return !call.failed();
}

bool Encoder::WriteDimension(Call& call, const ArrayView& array, int dimension, uint32_t& next,
                             Sink& sink) {
  sink.Begin(Kind::kArray);
  for (int32_t i = 0; !array.empty() && i < array.dimension(dimension).length; ++i) {
    if (dimension + 1 < array.rank()) {
      if (!WriteDimension(call, array, dimension + 1, next, sink)) return false;
      continue;
    }
    if (!Write(call, array.element_type(),
               array.IsNull(next) ? std::nullopt : std::optional(array.Raw(next)), sink))
      return false;
    ++next;
  }
  sink.End();
  return true;
}

bool Encoder::WriteRecord(Call& call, std::string_view value, Sink& sink) {
  const RecordView record(value);
  const Plan* plan = PlanFor(call, record.type());
  if (plan == nullptr) return false;
  if (depth_ == kMaxRecordDepth)
    return call.Abort(sqlstate::kStatementTooComplex, "records are nested too deeply for JSON");
  ++depth_;
  bool ok = true;
  sink.Begin(Kind::kObject);
  for (uint32_t i = 0; ok && i < plan->type.members.size(); ++i) {
    const Member& field = plan->type.members[i];
    if (field.type == 0) continue;
    sink.Key(field.name);
    ok = Write(call, field.type, record.IsNull(i) ? std::nullopt : std::optional(record.Raw(i)),
               sink);
  }
  --depth_;
  if (ok) sink.End();
  return ok;
}

}  // namespace tenon::sqljson
