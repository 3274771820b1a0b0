#include "plugins/sqljson/populator.h"

#include <cstdint>
#include <optional>

namespace tenon::sqljson {
namespace {

Failure ExpectedArray(Call& call) {
  return call.Fail(sqlstate::kInvalidTextRepresentation, "expected JSON array");
}

}  // namespace

bool Populator::Open(Call& call, Oid type, int32_t typmod) {
  *this = {};
  typmod_ = typmod;
  if (!call.Describe(type, info_)) return false;
  if (info_.kind == TENON_KIND_DOMAIN) {
    typmod_ = info_.inner_typmod;
    if (!domain_check_.OpenCast(call, info_.inner, type, -1, TENON_CAST_ASSIGNMENT) ||
        !call.Describe(info_.inner, info_))
      return false;
  }
  parts_.resize(info_.kind == TENON_KIND_ARRAY ? 1 : info_.members.size());
  type_ = type;
  return true;
}

Populator* Populator::Part(Call& call, size_t i, Oid type, int32_t typmod) {
  return parts_[i].type_ != 0 || parts_[i].Open(call, type, typmod) ? &parts_[i] : nullptr;
}

bool Populator::CheckDomain(Call& call, Stored value) {
  if (!domain_check_.is_open()) return true;
  return value ? domain_check_.Apply(call, *value) : domain_check_.ApplyToNull(call);
}

template <typename Document>
bool Populator::Make(Call& call, Document json, Stored base, Stored& result) {
  result.reset();
  if (json.is(Kind::kNull)) return CheckDomain(call, result);
  if ((info_.kind == TENON_KIND_ARRAY || info_.kind == TENON_KIND_RECORD) &&
      !json.is(Kind::kString))
    return MakeCompound(call, json, base, result);
  if (kIsBinary<Document> && info_.oid == kJsonbOid) {
    result = json.bytes();
  } else {
    if (!input_.is_open() && !input_.OpenOperation(call, TENON_OP_INPUT, info_.oid, typmod_))
      return false;
    if (!input_.Apply(call, info_.oid == kJsonOid || info_.oid == kJsonbOid
                                ? json.Text(value_)
                                : json.Unquoted(value_)))
      return false;
    result = input_.result();
  }
  return CheckDomain(call, result);
}

template <typename Document>
bool Populator::MakeCompound(Call& call, Document json, Stored base, Stored& result) {
  if (!(info_.kind == TENON_KIND_ARRAY ? MakeArray(call, json) : MakeRecord(call, json, base)))
    return false;
  result = value_;
  return CheckDomain(call, result);
}

template <typename Document>
bool Populator::MakeRecord(Call& call, Document object, Stored base) {
  if (!object.is(Kind::kObject))
    return call.Fail(sqlstate::kInvalidParameterValue, "cannot make a record of a JSON ",
                     KindName(object.kind()));
  record_.Reset(info_.oid);
  for (uint32_t i = 0; i < info_.members.size(); ++i) {
    const Member& field = info_.members[i];
    Stored value;
    if (base && !RecordView(*base).IsNull(i)) value = RecordView(*base).Raw(i);
    const std::optional<Document> member = object.Find(field.name);
    if (field.type != 0 && (member || !base)) {
      Populator* part = Part(call, i, field.type, field.typmod);
      if (part == nullptr || !part->Make(call, member.value_or(Document()), value, value))
        return false;
    }
    value ? record_.Add(*value) : record_.AddNull();
    if (record_.TooLarge()) return Report(call, kTooLarge);
  }
  value_ = record_.Finish();
  return true;
}

template <typename Document>
bool Populator::MakeArray(Call& call, Document array) {
  if (!array.is(Kind::kArray)) return ExpectedArray(call);
  const Populator* element = Part(call, 0, info_.inner, typmod_);
  if (element == nullptr) return false;
  // The first element at each level settles the shape.
  ArrayShape shape;
  for (Document level = array; level.is(Kind::kArray); level = level[0]) {
    if (shape.rank == kMaxArrayDimensions)
      return call.Fail(sqlstate::kProgramLimitExceeded,
                       "number of array dimensions exceeds the maximum allowed (6)");
    shape.dimensions[shape.rank++].length = static_cast<int32_t>(level.size());
    if (level.size() == 0) break;
  }
  array_.Reset(info_.inner, element->info_.width);
  if (!AddElements(call, array, 0, shape)) return false;
  value_ = array_.Finish(shape);
  return true;
}

template <typename Document>
bool Populator::AddElements(Call& call, Document array, int dimension, const ArrayShape& shape) {
  if (!array.is(Kind::kArray)) return ExpectedArray(call);
  int32_t length = 0;
  for (typename Document::Cursor element(array); element.Next(); ++length) {
    Stored value;
    if (dimension + 1 < shape.rank) {
      if (!AddElements(call, element.value(), dimension + 1, shape)) return false;
      continue;
    }
    if (!parts_[0].Make(call, element.value(), std::nullopt, value)) return false;
    value ? array_.Add(*value) : array_.AddNull();
    if (array_.TooLarge()) return Report(call, kTooLarge);
  }
  if (length == shape.dimensions[dimension].length) return true;
  return call.FailWithDetail(
      sqlstate::kInvalidTextRepresentation, "malformed JSON array",
      "Multidimensional arrays must have sub-arrays with matching dimensions.");
}

template bool Populator::Make(Call&, Json, Stored, Stored&);
template bool Populator::MakeCompound(Call&, Json, Stored, Stored&);
template bool Populator::MakeCompound(Call&, TextJson, Stored, Stored&);

}  // namespace tenon::sqljson
