// The operations of types that are known only from a value or a call site.
#ifndef PLUGINS_BUILTINS_COMMON_TYPE_CALLS_H_
#define PLUGINS_BUILTINS_COMMON_TYPE_CALLS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "tenon/call.h"

namespace tenon::builtins {

// One TENON_OP_, opened for each type when it is first needed. Keep it in a site's state.
class TypeCalls {
 public:
  explicit TypeCalls(int32_t operation) : operation_(operation) {}

  // Null after it has failed the call.
  Callee* For(Call& call, Oid type, int32_t typmod = -1);

  // The result for a value, valid until the next for that type. Empty if the call has failed.
  std::optional<std::string_view> Apply(Call& call, Oid type, std::string_view raw) {
    Callee* callee = For(call, type);
    if (callee == nullptr || !callee->Apply(call, raw)) return std::nullopt;
    return callee->result();
  }

  // For TENON_OP_HASH. 0 if the call has failed.
  uint64_t Hash(Call& call, Oid type, std::string_view raw, uint64_t seed);

 private:
  int32_t operation_;
  std::map<std::pair<Oid, int32_t>, Callee> callees_;
};

// Describes a type, or the base type of a domain. The result lasts until the session's next
// description, and is null after the call has failed.
const tenon_type_info* DescribeBase(Call& call, Oid type);

// The OID by which a client knows a type.
Oid ClientOid(Call& call, Oid type);

// Fails the row if a binary message names another built-in type than the one expected. Other OIDs
// differ from server to server, so they prove nothing.
bool CheckWireType(Call& call, Oid named, Oid expected);

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_TYPE_CALLS_H_
