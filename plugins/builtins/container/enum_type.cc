// Every enum type. A value is its label's rank.
#include <algorithm>
#include <span>

#include "plugins/builtins/common/registration.h"
#include "plugins/builtins/container/arrays.h"
#include "plugins/builtins/number/integer_codec.h"
#include "plugins/builtins/string/utf8.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

using Rank = int64_t;

std::span<const tenon_member* const> Labels(const tenon_type_info& type) {
  return {type.members, type.member_count};
}

Rank RankOf(Call& call, const tenon_type_info& type, const tenon_member& label) {
  if ((label.flags & TENON_MEMBER_UNCOMMITTED) == 0) return label.rank;
  return call.Fail(sqlstate::kUnsafeNewEnumValueUsage, "unsafe use of new value \"", label.name,
                   "\" of enum type ", type.name, ": commit it first");
}

Rank Input(Call& call, std::string_view text) {
  const tenon_type_info* type = DescribeBase(call, call.site().result_type);
  if (type == nullptr) return 0;
  for (const tenon_member* label : Labels(*type)) {
    if (text == label->name) return RankOf(call, *type, *label);
  }
  return call.Fail(sqlstate::kInvalidTextRepresentation, "invalid input value for enum ",
                   type->name, ": \"", text, '"');
}

Rank Receive(Call& call, std::string_view bytes) {
  return CheckText(call, bytes) ? Input(call, bytes) : 0;
}

Bytes Output(Call& call, Rank rank) {
  const tenon_type_info* type = DescribeBase(call, call.site().arg_types[0]);
  if (type == nullptr) return {};
  const auto labels = Labels(*type);
  const auto label =
      std::partition_point(labels.begin(), labels.end(),
                           [&](const tenon_member* member) { return member->rank < rank; });
  if (label == labels.end() || (*label)->rank != rank) {
    return call.Fail(sqlstate::kInvalidBinaryRepresentation,
                     "invalid internal value for enum: ", rank);
  }
  return call.Copy((*label)->name);
}

template <bool kLast>
Rank End(Call& call) {
  const tenon_type_info* type = DescribeBase(call, call.site().arg_types[0]);
  if (type == nullptr) return 0;
  if (type->member_count == 0) {
    return call.Fail(sqlstate::kObjectNotInPrerequisiteState, "enum ", type->name,
                     " contains no values");
  }
  return RankOf(call, *type, kLast ? *Labels(*type).back() : *Labels(*type).front());
}

Bytes Between(Call& call, std::optional<Rank> first, std::optional<Rank> last) {
  const tenon_type_info* type = DescribeBase(call, call.site().arg_types[0]);
  if (type == nullptr) return {};
  ArrayBuilder range(type->oid, sizeof(Rank));
  for (const tenon_member* label : Labels(*type)) {
    if (label->rank >= first.value_or(INT64_MIN) && label->rank <= last.value_or(INT64_MAX)) {
      range.AddFixed(RankOf(call, *type, *label));
      if (call.failed()) return {};
    }
  }
  return ArrayResult(call, range);
}

Bytes All(Call& call) { return Between(call, std::nullopt, std::nullopt); }

constexpr ScalarRow kFunctions[] = {
    {"enum_first", "(anyenum) -> anyenum", kStable | kTakesNulls, Kernel<End<false>>},
    {"enum_last", "(anyenum) -> anyenum", kStable | kTakesNulls, Kernel<End<true>>},
    {"enum_range", "(anyenum) -> anyarray", kStable | kTakesNulls, Kernel<All>},
    {"enum_range", "(anyenum, anyenum) -> anyarray", kStable | kTakesNulls, Kernel<Between>},
};

}  // namespace

void RegisterEnumType(Registrar& registrar) {
  registrar.Add(tenon_type{.flags = TENON_TYPE_BITWISE_EQUAL,
                           .name = "anyenum",
                           .oid = TENON_OID_ANYENUM,
                           .width = sizeof(Rank),
                           .category = 'P',
                           .input = Kernel<Input>,
                           .output = Kernel<Output>,
                           .receive = Kernel<Receive>,
                           .send = Kernel<Output>,
                           .key = Kernel<IntegerKey>,
                           .from_key = Kernel<IntegerFromKey>,
                           .key_length = IntegerKeyLength,
                           .io_flags = kStable});
  AddComparisons<NaturalOrdering<Rank>>(registrar, "anyenum", "anyenum");
  AddMinMax<NaturalOrdering<Rank>, true>(registrar, "anyenum");
  registrar.Add(kFunctions);
}

}  // namespace tenon::builtins
