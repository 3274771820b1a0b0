// The fields of record types.
#ifndef PLUGINS_BUILTINS_CONTAINER_RECORDS_H_
#define PLUGINS_BUILTINS_CONTAINER_RECORDS_H_

#include <cstdint>
#include <vector>

#include "plugins/builtins/common/type_calls.h"

namespace tenon::builtins {

struct Field {
  uint32_t place;  // In the stored form.
  Oid type;
  int32_t typmod;
  uint8_t width;
};

// Sets `fields` to those of a record type that are not dropped; false if the call has failed. Ask
// for each value: a call site can outlive a change to the type.
inline bool ListFields(Call& call, Oid type, std::vector<Field>& fields) {
  const tenon_type_info* info = DescribeBase(call, type);
  if (info == nullptr) return false;
  fields.clear();
  for (uint32_t place = 0; place < info->member_count; ++place) {
    const tenon_member& member = *info->members[place];
    if (member.type != 0) fields.push_back({place, member.type, member.typmod, member.width});
  }
  return true;
}

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_CONTAINER_RECORDS_H_
