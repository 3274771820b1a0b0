#include "plugins/expr/value_set.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <type_traits>

namespace tenon::expr {
namespace {

// Up to here, comparing 32-bit values with all items beats one hash probe.
constexpr size_t kMostListed = 32;
constexpr size_t kMostListedWide = 6;

}  // namespace

ValueSet::ValueSet(std::span<const Vector* const> constants) {
  for (const Vector* constant : constants) {
    has_null_ = has_null_ || IsNull(*constant, 0);
    if (!IsNull(*constant, 0)) listed_.push_back(constant);
  }
  const bool wide = !listed_.empty() && ElementSize(listed_[0]->width) > sizeof(uint64_t);
  if (listed_.size() > (wide ? kMostListedWide : kMostListed)) {
    slots_.resize(std::bit_ceil(3 * listed_.size()));
    for (const Vector* constant : listed_)
      slots_[FindSlot(RawAt(*constant, 0))] = RawAt(*constant, 0);
    listed_.clear();
  }
  constant_count_ = listed_.size();
}

size_t ValueSet::FindSlot(std::string_view raw) const {
  const size_t mask = slots_.size() - 1;
  size_t slot = XXH3_64bits(raw.data(), raw.size()) & mask;
  while (slots_[slot].data() != nullptr && slots_[slot] != raw) slot = (slot + 1) & mask;
  return slot;
}

template <typename T>
void ValueSet::TestListed(const Vector& values, Rows rows, uint8_t* found) const {
  if constexpr (std::is_integral_v<T>) {
    // Whole blocks of a fixed size, which the compiler keeps in vector registers.
    constexpr uint32_t kBlock = 128 / sizeof(T);
    const bool in_place = rows.dense() && !IsConstant(values);
    uint32_t done = 0;
    for (; done + kBlock <= rows.count; done += kBlock) {
      T gathered[kBlock];
      const T* block = in_place ? Values<T>(values) + done : gathered;
      for (uint32_t i = 0; i < kBlock && !in_place; ++i)
        gathered[i] = ValueAt<T>(values, rows[done + i]);
      T matches[kBlock] = {};
      for (const Vector* item : listed_) {
        const T wanted = ValueAt<T>(*item, 0);
        for (uint32_t i = 0; i < kBlock; ++i) matches[i] |= block[i] == wanted ? ~T{} : T{};
      }
      if (in_place) {
        for (uint32_t i = 0; i < kBlock; ++i) found[size_t{done} + i] = matches[i] & 1;
      } else {
        for (uint32_t i = 0; i < kBlock; ++i) found[rows[done + i]] = matches[i] & 1;
      }
    }
    rows = rows.Slice(done, rows.count - done);
  }
  const bool variable = values.width == kVariableWidth;
  for (const uint32_t row : rows) {
    found[row] = !IsNull(values, row) &&
                 std::any_of(listed_.begin(), listed_.end(), [&](const Vector* item) {
                   return variable
                              ? SameBytes(ValueAt<Bytes>(values, row), ValueAt<Bytes>(*item, 0))
                              : ValueAt<T>(values, row) == ValueAt<T>(*item, 0);
                 });
  }
}

void ValueSet::Test(const Vector& values, std::span<const Vector* const> others, Rows rows,
                    Vector& result) {
  uint8_t* const found = Values<uint8_t>(result);
  bool may_be_null = has_null_ || values.has_nulls != 0;
  listed_.resize(constant_count_);
  for (const Vector* item : others) {
    may_be_null = may_be_null || item->has_nulls != 0;
    if (IsConstant(*item) && !IsNull(*item, 0)) listed_.push_back(item);
  }
  VisitElement(values.width, [&]<typename T>(T) { TestListed<T>(values, rows, found); });

  const auto test_rest = [&](auto matches) {
    for (const uint32_t row : rows) {
      if (found[row] == 0 && !IsNull(values, row)) found[row] = matches(row);
    }
  };
  if (!slots_.empty()) {
    test_rest([&](uint32_t row) { return slots_[FindSlot(RawAt(values, row))].data() != nullptr; });
  }
  for (const Vector* item : others) {
    if (IsConstant(*item)) continue;
    test_rest([&](uint32_t row) {
      return !IsNull(*item, row) && RawAt(*item, row) == RawAt(values, row);
    });
  }

  if (!may_be_null) return;
  for (const uint32_t row : rows) {
    const auto is_null = [&](const Vector* item) { return IsNull(*item, row); };
    if (IsNull(values, row) ||
        (found[row] == 0 && (has_null_ || std::any_of(others.begin(), others.end(), is_null)))) {
      SetNull(result, row);
    }
  }
}

}  // namespace tenon::expr
