#ifndef TENON_PLUGINS_EXPR_VALUE_SET_H_
#define TENON_PLUGINS_EXPR_VALUE_SET_H_

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tenon/vector.h"

namespace tenon::expr {

// The constants of an IN list. A few are compared with SIMD instructions, and many are hashed.
class ValueSet {
 public:
  // The constants must outlive the set.
  explicit ValueSet(std::span<const Vector* const> constants);

  // Whether each value has the bytes of a constant or of that row of one of `others`. NULL if the
  // value is NULL, or if nothing matches and an item is NULL. `result` starts without NULLs.
  void Test(const Vector& values, std::span<const Vector* const> others, Rows rows, Vector& result);

 private:
  template <typename T>
  void TestListed(const Vector& values, Rows rows, uint8_t* found) const;
  size_t FindSlot(std::string_view raw) const;

  bool has_null_ = false;
  size_t constant_count_ = 0;
  // The constants if they are few, then the others that are constants in this batch.
  std::vector<const Vector*> listed_;
  // Open addressing. An empty slot has no data.
  std::vector<std::string_view> slots_;
};

}  // namespace tenon::expr

#endif  // TENON_PLUGINS_EXPR_VALUE_SET_H_
