// The method's side of tenon_gin_keys.
#ifndef TENON_PLUGINS_GIN_KEY_SINK_H_
#define TENON_PLUGINS_GIN_KEY_SINK_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "plugins/gin/segment.h"
#include "tenon/abi/functions.h"
#include "tenon/gin.h"

namespace tenon::gin {

// Fails if the column's class has no usable tenon_gin_support.
tenon_status FindSupport(const tenon_index& index, uint32_t column,
                         const tenon_gin_support*& support);

// Turns what an operator class adds into stored keys.
class KeySink : public tenon_gin_keys {
 public:
  explicit KeySink(tenon_session* owner);
  KeySink(const KeySink&) = delete;
  KeySink& operator=(const KeySink&) = delete;
  virtual ~KeySink();

 protected:
  virtual tenon_status Take(std::string key) = 0;

  uint32_t column_ = 0;

 private:
  // A type's TENON_OP_KEY.
  struct Encoder {
    tenon_call* call = nullptr;
    uint8_t width = 0;
  };

  static tenon_status AddKey(tenon_gin_keys* keys, tenon_slice key);
  static tenon_status AddValue(tenon_gin_keys* keys, tenon_oid type, tenon_slice stored);
  tenon_status Encode(tenon_oid type, tenon_slice stored);

  std::unordered_map<tenon_oid, Encoder> encoders_;
};

// Groups rows by their keys, and hands the groups on whenever they outgrow a budget.
class Inverter : private KeySink {
 public:
  // Gets keys in order, each with its rows in order. A later flush may repeat both.
  using Consumer = std::function<tenon_status(std::string_view key, RowSpan rows)>;

  Inverter(const tenon_index& index, size_t budget_bytes, Consumer consumer);

  tenon_status Add(const tenon_index_entries& entries);
  tenon_status Flush();

 private:
  tenon_status Take(std::string key) override;

  const tenon_index& index_;
  const size_t budget_bytes_;
  const Consumer consumer_;
  std::unordered_map<std::string, std::vector<RowId>> groups_;
  size_t held_bytes_ = 0;
  RowId row_ = 0;
  bool has_key_ = false;
};

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_KEY_SINK_H_
