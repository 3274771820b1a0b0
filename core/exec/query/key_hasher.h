// Hashing rows by SQL's equality, with NULLs equal to each other.
#ifndef TENON_CORE_EXEC_QUERY_KEY_HASHER_H_
#define TENON_CORE_EXEC_QUERY_KEY_HASHER_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/runtime/function_call.h"
#include "core/sql/tree/expr.h"

namespace tenon {

// Puts key columns in a normal form, in which equal values have equal bytes, and hashes them.
class KeyHasher {
 public:
  // If the keys are to meet others, `peers` gives the types of those.
  static StatusOr<KeyHasher> Open(SessionContext& session, std::span<const TypeRef> types,
                                  std::span<const TypeRef> peers = {});

  // Normalize, then Hash. `columns` may have more than the keys, which come first.
  Status Prepare(Columns columns, Rows rows);
  Status Normalize(Columns columns, Rows rows);
  // Instead of Normalize, for keys that have been through it.
  void SetNormalKeys(Columns columns) { std::copy_n(columns.begin(), keys_.size(), keys_.begin()); }
  void Hash(Rows rows);

  // These two are of the normal form.
  Columns keys() const { return keys_; }
  const std::vector<uint8_t>& widths() const { return widths_; }
  uint64_t hash(uint32_t row) const { return hashes_[row]; }
  const uint64_t* hashes() const { return hashes_.get(); }
  // True if key `position` is the value itself.
  bool keeps_value(size_t position) const {
    return !parts_[position].key && !parts_[position].widened;
  }

  // Those of `rows` in which no key is NULL. They last until the next call.
  Rows WithoutNulls(Rows rows);

 private:
  struct Part {
    std::optional<VectorCall> key;
    std::optional<VectorBuffer> widened;  // An integer that meets one of another size.
  };

  std::vector<Part> parts_;
  std::vector<uint8_t> widths_;
  std::vector<const Vector*> keys_;
  std::unique_ptr<uint64_t[]> hashes_;
  std::unique_ptr<uint16_t[]> row_ids_;
};

std::vector<TypeRef> TypesOf(std::span<const ExprPtr> exprs);
std::vector<TypeRef> TypesOf(std::span<const ColumnRef> columns);

// True if values of this width can be read as integers.
inline bool IsWordWidth(uint8_t width) { return width == 2 || width == 4 || width == 8; }

// Calls `visit` with a signed integer of such a width.
template <typename Visitor>
decltype(auto) VisitWord(uint8_t width, Visitor&& visit) {
  return width == 8 ? visit(int64_t{}) : width == 4 ? visit(int32_t{}) : visit(int16_t{});
}

// Calls `visit` with a Bytes, or a plain value as large as this fixed width.
template <typename Visitor>
decltype(auto) VisitKey(uint8_t width, Visitor&& visit) {
  return width == kVariableWidth ? visit(Bytes{}) : VisitElement(width, visit);
}

// Those of `rows` that pass `test`, written to `storage`, which may be their own.
template <typename Test>
Rows ChooseRows(Rows rows, uint16_t* storage, Test test) {
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    storage[count] = row;
    count += test(row) ? 1 : 0;
  }
  return {storage, count};
}

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_KEY_HASHER_H_
