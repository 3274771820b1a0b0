// Growing bytes inside an aggregate's group.
#ifndef PLUGINS_BUILTINS_COMMON_GROUP_BUFFER_H_
#define PLUGINS_BUILTINS_COMMON_GROUP_BUFFER_H_

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "tenon/call.h"

namespace tenon::builtins {

// Empty when zeroed. It doubles, so what it leaves behind is less than what it holds.
class GroupBuffer {
 public:
  std::string_view view() const { return {data_, size_}; }
  bool empty() const { return size_ == 0; }

  // Both return false after they have failed the call.
  bool Append(Call& call, std::string_view bytes) {
    const size_t needed = size_ + bytes.size();
    if (needed > capacity_) {
      const size_t capacity = std::max(needed, std::min(size_t{capacity_} * 2, kMaxValueBytes));
      char* grown = call.AllocateForGroup(capacity);
      if (grown == nullptr) return false;
      view().copy(grown, size_);
      data_ = grown;
      capacity_ = static_cast<uint32_t>(capacity);
    }
    size_ += static_cast<uint32_t>(bytes.copy(data_ + size_, bytes.size()));
    return true;
  }
  bool Assign(Call& call, std::string_view bytes) {
    size_ = 0;
    return Append(call, bytes);
  }

 private:
  char* data_;
  uint32_t size_;
  uint32_t capacity_;
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_GROUP_BUFFER_H_
