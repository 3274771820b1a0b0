#include "core/exec/query/key_hasher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <type_traits>

#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr uint64_t kNullWord = 0x6C62272E07BB0142;
constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;

uint64_t Mix(uint64_t hash, uint64_t word) {
  const auto product = static_cast<unsigned __int128>(hash ^ word) * kMultiplier;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

[[gnu::noinline]] uint64_t HashLong(const Bytes& value) {
  return XXH3_64bits(value.large.data, value.large.size);
}

template <typename T>
uint64_t MixValue(uint64_t hash, const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return Mix(hash, value);
  } else {
    if constexpr (std::is_same_v<T, Bytes>) {
      if (!IsInline(value)) return Mix(hash, HashLong(value));
    }
    const auto words = Load<Word128>(&value);
    return Mix(Mix(hash, words.low), words.high);
  }
}

bool IsInteger(TypeRef type) {
  return type.oid == TENON_OID_INT2 || type.oid == TENON_OID_INT4 || type.oid == TENON_OID_INT8;
}

bool IsNormalAsItIs(SessionContext& session, TypeRef type, TypeRef peer) {
  if (type.oid != peer.oid) return false;
  const KeyTraits traits = KeyTraitsOf(session, type.oid);
  return traits.bitwise_equal ||
         (traits.bitwise_equal_in_typmod && type.typmod != kNoTypmod && type == peer);
}

void Widen(const Vector from, Rows rows, VectorBuffer& to) {
  to.ClearNulls();
  VisitWord(from.width, [&]<typename T>(T) {
    for (const uint32_t row : rows) Values<int64_t>(to)[row] = ValueAt<T>(from, row);
  });
  if (from.has_nulls == 0) return;
  for (const uint32_t row : rows) {
    if (IsNull(from, row)) SetNull(to, row);
  }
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
    const TypeRef type = types[i];
    const TypeRef peer = peers.empty() ? type : peers[i];
    Part& part = hasher.parts_.emplace_back();
    uint8_t& width = hasher.widths_.emplace_back(type.width);
    if (IsInteger(type) && IsInteger(peer) && type.oid != peer.oid) {
      width = sizeof(int64_t);
      if (type.width != width) part.widened.emplace(width);
    } else if (!IsNormalAsItIs(session, type, peer)) {
      width = kVariableWidth;
      ASSIGN_OR_RETURN(part.key, OpenTypeOperation(session, TypeOperation::kKey, type));
    }
  }
  hasher.keys_.resize(types.size());
  hasher.hashes_.reset(new uint64_t[kBatchRows]);
  hasher.row_ids_.reset(new uint16_t[kBatchRows]);
  return hasher;
}

Status KeyHasher::Prepare(Columns columns, Rows rows) {
  RETURN_IF_ERROR(Normalize(columns, rows));
  Hash(rows);
  return OkStatus();
}

Status KeyHasher::Normalize(Columns columns, Rows rows) {
  for (size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[i];
    keys_[i] = columns[i];
    if (part.key) {
      RETURN_IF_ERROR(part.key->Run(*columns[i], rows));
      keys_[i] = &part.key->result();
    } else if (part.widened) {
      Widen(*columns[i], rows, *part.widened);
      keys_[i] = &*part.widened;
    }
  }
  return OkStatus();
}

void KeyHasher::Hash(Rows rows) {
  uint64_t* const hashes = hashes_.get();
  if (!rows.empty()) std::fill(hashes + rows[0], hashes + rows[rows.count - 1] + 1, ~kNullWord);
  for (const Vector* column : keys_) {
    if (column->width == kVariableWidth && !rows.empty() &&
        !IsInline(ValueAt<Bytes>(*column, rows[0]))) {
      // They may lie anywhere in a join's table.
      for (const uint32_t row : rows) {
        const Bytes& value = ValueAt<Bytes>(*column, row);
        __builtin_prefetch(IsInline(value) ? value.small.data : value.large.data, 0, 2);
      }
    }
    VisitKey(column->width, [hashes, rows, key = *column]<typename T>(T) {
      for (const uint32_t row : rows) {
        hashes[row] = key.has_nulls != 0 && IsNull(key, row)
                          ? Mix(hashes[row], kNullWord)
                          : MixValue(hashes[row], ValueAt<T>(key, row));
      }
    });
  }
}

Rows KeyHasher::WithoutNulls(Rows rows) {
  for (const Vector* key : keys_) {
    if (key->has_nulls == 0) continue;
    rows = ChooseRows(rows, row_ids_.get(), [&](uint32_t row) { return !IsNull(*key, row); });
  }
  return rows;
}

}  // namespace tenon
