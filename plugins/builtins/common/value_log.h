// The values that an aggregate's group has received.
#ifndef PLUGINS_BUILTINS_COMMON_VALUE_LOG_H_
#define PLUGINS_BUILTINS_COMMON_VALUE_LOG_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "plugins/builtins/common/group_buffer.h"

namespace tenon::builtins {

// Stored forms and NULLs in their order of arrival. Empty when zeroed.
class ValueLog {
 public:
  class Cursor {
   public:
    explicit Cursor(const ValueLog& log) : rest_(log.entries_.view()) {}

    bool done() const { return rest_.empty(); }
    // Empty for NULL.
    std::optional<std::string_view> Next() {
      const auto size = Load<uint32_t>(rest_.data());
      rest_.remove_prefix(sizeof size);
      if (size == kNullSize) return std::nullopt;
      const std::string_view value = rest_.substr(0, size);
      rest_.remove_prefix(size);
      return value;
    }

   private:
    std::string_view rest_;
  };

  uint32_t size() const { return count_; }

  void Add(Call& call, std::optional<std::string_view> value) {
    const uint32_t size = value ? static_cast<uint32_t>(value->size()) : kNullSize;
    if (entries_.Append(call, {reinterpret_cast<const char*>(&size), sizeof size})) {
      entries_.Append(call, value.value_or(""));
    }
    ++count_;
  }

 private:
  static constexpr uint32_t kNullSize = UINT32_MAX;

  GroupBuffer entries_;
  uint32_t count_;
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_COMMON_VALUE_LOG_H_
