#include "plugins/builtins/common/type_calls.h"

namespace tenon::builtins {

Callee* TypeCalls::For(Call& call, Oid type, int32_t typmod) {
  Callee& callee = callees_[{type, typmod}];
  return callee.is_open() || callee.OpenOperation(call, operation_, type, typmod) ? &callee
                                                                                  : nullptr;
}

uint64_t TypeCalls::Hash(Call& call, Oid type, std::string_view raw, uint64_t seed) {
  Callee* callee = For(call, type);
  const tenon_type_info* info = callee != nullptr ? DescribeBase(call, type) : nullptr;
  if (info == nullptr) return 0;
  Bytes value{};
  uint8_t not_null = 0;
  Vector values{&value, &not_null, 0, info->width};
  const Vector seeds{&seed, &not_null, 0, sizeof seed};
  SetRaw(values, 0, raw);
  const Vector* const args[] = {&values, &seeds};
  return callee->Invoke(call, args) ? Load<uint64_t>(callee->result().data()) : 0;
}

const tenon_type_info* DescribeBase(Call& call, Oid type) {
  const tenon_type_info* info = nullptr;
  if (!call.Check(host->types->describe(call.session(), type, &info))) return nullptr;
  return info->kind == TENON_KIND_DOMAIN ? DescribeBase(call, info->inner) : info;
}

Oid ClientOid(Call& call, Oid type) {
  const tenon_type_info* info = nullptr;
  return call.Check(host->types->describe(call.session(), type, &info)) ? info->client_oid : 0;
}

bool CheckWireType(Call& call, Oid named, Oid expected) {
  constexpr Oid kFirstAssignedOid = 10000;
  if (named == expected || named >= kFirstAssignedOid || expected >= kFirstAssignedOid) return true;
  return call.Fail(sqlstate::kDatatypeMismatch, "binary data has type ", named,
                   " instead of expected ", expected);
}

}  // namespace tenon::builtins
