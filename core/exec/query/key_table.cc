#include "core/exec/query/key_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr size_t kFirstSlots = 64;
constexpr size_t kCachedSlots = 1 << 15;  // Larger tables are worth prefetching.
constexpr uint64_t kNullWord = 0x6C62272E07BB0142;

uint64_t Mix(uint64_t hash, uint64_t word) {
  const auto product = static_cast<unsigned __int128>(hash ^ word) * 0x9E3779B97F4A7C15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <typename T>
uint64_t MixValue(uint64_t hash, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return Mix(hash, value);
  } else {
    if constexpr (std::is_same_v<T, Bytes>) {
      if (!IsInline(value)) return Mix(hash, XXH3_64bits(value.large.data, value.large.size));
    }
    const auto words = Load<Word128>(&value);
    return Mix(Mix(hash, words.low), words.high);
  }
}

template <typename T>
bool Same(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, Bytes>) {
    return SameBytes(a, b);
  } else {
    return a == b;
  }
}

template <typename Visitor>
decltype(auto) VisitKey(uint8_t width, Visitor&& visit) {
  return width == kVariableWidth ? visit(Bytes{}) : VisitElement(width, visit);
}

template <typename T>
bool SameKey(const Vector& a, uint32_t a_row, const Vector& b, uint32_t b_row) {
  if ((a.has_nulls | b.has_nulls) != 0 && (IsNull(a, a_row) || IsNull(b, b_row))) {
    return IsNull(a, a_row) == IsNull(b, b_row);
  }
  return Same(ValueAt<T>(a, a_row), ValueAt<T>(b, b_row));
}

}  // namespace

std::vector<TypeRef> TypesOf(std::span<const ExprPtr> exprs) {
  std::vector<TypeRef> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

std::vector<TypeRef> TypesOf(std::span<const ColumnRef> columns) {
  std::vector<TypeRef> types;
  for (const ColumnRef& column : columns) types.push_back(column.type);
  return types;
}

StatusOr<KeyHasher> KeyHasher::Open(SessionContext& session, std::span<const TypeRef> types,
                                    std::span<const TypeRef> peers) {
  KeyHasher hasher;
  for (size_t i = 0; i < types.size(); ++i) {
    std::optional<VectorCall>& call = hasher.calls_.emplace_back();
    if (!KeyTraitsOf(session, types[i].oid).bitwise_equal ||
        (!peers.empty() && peers[i].oid != types[i].oid)) {
      ASSIGN_OR_RETURN(call, OpenTypeOperation(session, TypeOperation::kKey, types[i]));
    }
    hasher.widths_.push_back(call ? kVariableWidth : types[i].width);
  }
  hasher.keys_.resize(types.size());
  hasher.hashes_.reset(new uint64_t[kBatchRows]);
  hasher.row_ids_.reset(new uint16_t[kBatchRows]);
  return hasher;
}

Status KeyHasher::Prepare(Columns columns, Rows rows) {
  uint64_t* const hashes = hashes_.get();
  if (!rows.empty()) std::fill(hashes + rows[0], hashes + rows[rows.count - 1] + 1, ~kNullWord);
  for (size_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i]) RETURN_IF_ERROR(calls_[i]->Run(*columns[i], rows));
    keys_[i] = calls_[i] ? &calls_[i]->result() : columns[i];
    const Vector key = *keys_[i];
    VisitKey(key.width, [&]<typename T>(T) {
      for (const uint32_t row : rows) {
        hashes[row] = key.has_nulls != 0 && IsNull(key, row)
                          ? Mix(hashes[row], kNullWord)
                          : MixValue(hashes[row], ValueAt<T>(key, row));
      }
    });
  }
  return OkStatus();
}

Rows KeyHasher::WithoutNulls(Rows rows) {
  for (const Vector* key : keys_) {
    if (key->has_nulls == 0) continue;
    uint32_t count = 0;
    for (const uint16_t row : rows) {
      row_ids_[count] = row;
      count += IsNull(*key, row) ? 0 : 1;
    }
    rows = {row_ids_.get(), count};
  }
  return rows;
}

void KeyTable::Clear() {
  keys_.Clear();
  const bool is_large = slots_.size() > 4 * kBatchRows;
  slots_.assign(kFirstSlots, {});
  if (is_large) slots_.shrink_to_fit();
  shift_ = 32 - std::countr_zero(kFirstSlots);
}

// The slot that has the row's key, or else the empty one where it belongs.
size_t KeyTable::Probe(const KeyHasher& hasher, uint32_t row) const {
  const uint32_t tag = TagOf(hasher.hash(row));
  for (size_t place = tag >> shift_;; place = (place + 1) & (slots_.size() - 1)) {
    const Slot slot = slots_[place];
    bool same = slot.tag == tag;
    for (size_t c = 0; same && slot.number != kAbsent && c < keys_.column_count(); ++c) {
      same = VisitKey(keys_.column(c).width, [&]<typename T>(T) {
        return SameKey<T>(*hasher.keys()[c], row, keys_.column(c), slot.number);
      });
    }
    if (same || slot.number == kAbsent) return place;
  }
}

// Takes the first slot with the right tag, then checks all rows a column at a time. Only the rare
// row whose tag misled is probed again.
void KeyTable::Find(const KeyHasher& hasher, Rows rows, uint32_t* numbers) const {
  const Slot* const slots = slots_.data();
  const size_t mask = slots_.size() - 1;
  const int shift = shift_;
  if (mask >= kCachedSlots) {
    for (const uint32_t row : rows) __builtin_prefetch(slots + (TagOf(hasher.hash(row)) >> shift));
  }
  uint16_t candidates[kBatchRows];
  uint32_t count = 0;
  for (const uint16_t row : rows) {
    const uint32_t tag = TagOf(hasher.hash(row));
    size_t place = tag >> shift;
    while ((slots[place].tag != tag) & (slots[place].number != kAbsent)) place = (place + 1) & mask;
    numbers[row] = slots[place].number;
    candidates[count] = row;
    count += slots[place].number != kAbsent ? 1 : 0;
  }
  for (size_t c = 0; c < keys_.column_count(); ++c) {
    const Vector key = *hasher.keys()[c];
    const Vector stored = keys_.column(c);
    VisitKey(key.width, [&]<typename T>(T) {
      for (const uint32_t row : Rows(candidates, count)) {
        if (numbers[row] != kAbsent && !SameKey<T>(key, row, stored, numbers[row])) [[unlikely]] {
          numbers[row] = slots[Probe(hasher, row)].number;
        }
      }
    });
  }
}

Rows KeyTable::Insert(const KeyHasher& hasher, Rows rows, uint32_t* numbers) {
  Find(hasher, rows, numbers);
  added_.clear();
  for (const uint16_t row : rows) {
    if (numbers[row] != kAbsent) [[likely]]
      continue;
    if (size() >= slots_.size() / 2) Grow();
    Slot& slot = slots_[Probe(hasher, row)];
    if (slot.number == kAbsent) {
      slot = {TagOf(hasher.hash(row)), size()};
      keys_.Append(hasher.keys(), Rows::Only(row));
      added_.push_back(row);
    }
    numbers[row] = slot.number;
  }
  return {added_.data(), static_cast<uint32_t>(added_.size())};
}

void KeyTable::Grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  --shift_;
  for (const Slot& slot : old) {
    if (slot.number == kAbsent) continue;
    size_t place = slot.tag >> shift_;
    while (slots_[place].number != kAbsent) place = (place + 1) & (slots_.size() - 1);
    slots_[place] = slot;
  }
}

}  // namespace tenon
