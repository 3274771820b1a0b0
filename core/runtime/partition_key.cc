#include "core/runtime/partition_key.h"

#include <xxhash.h>

#include <algorithm>

#include "core/catalog/catalog_view.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr uint64_t kSeed = 0x7A5B22367996DCFD;  // PostgreSQL's.

// A container has a hash only if all that it holds has one.
bool HasHash(SessionContext& session, Oid oid) {
  const Ref<Type> type = session.catalog().FindType(oid);
  if (type == nullptr) return false;
  if (type->kind == TypeKind::kDomain) return HasHash(session, type->base.oid);
  const TypeBehavior* behavior = BehaviorOf(session, *type);
  if (behavior == nullptr || behavior->hash.run == nullptr) return false;
  if (type->kind == TypeKind::kArray) return HasHash(session, type->element.oid);
  return std::all_of(type->fields.begin(), type->fields.end(), [&](const Field& field) {
    return field.dropped || HasHash(session, field.type.oid);
  });
}

}  // namespace

StatusOr<PartHasher> PartHasher::Open(SessionContext& session, TypeRef type, uint32_t capacity) {
  const bool of_key_bytes = !HasHash(session, type.oid);
  const TypeOperation operation = of_key_bytes ? TypeOperation::kKey : TypeOperation::kHash;
  ASSIGN_OR_RETURN(VectorCall call, OpenTypeOperation(session, operation, type, capacity));
  return PartHasher(std::move(call), of_key_bytes);
}

Status PartHasher::Run(const Vector& values, Rows rows) {
  Constant seed(sizeof kSeed);
  seed.SetToRaw({reinterpret_cast<const char*>(&kSeed), sizeof kSeed});
  const Vector* const args[] = {&values, &seed};
  return call_.Run(args, rows);
}

std::optional<uint64_t> PartHasher::hash(uint32_t row) const {
  const Vector& result = call_.result();
  if (IsNull(result, row)) return std::nullopt;
  if (!of_key_bytes_) return ValueAt<uint64_t>(result, row);
  const std::string_view key = RawAt(result, row);
  return XXH3_64bits(key.data(), key.size());
}

StatusOr<PartitionRouter> PartitionRouter::Open(SessionContext& session, const PartitionKey& key) {
  PartitionRouter router;
  if (key.strategy == PartitionStrategy::kHash) {
    for (const KeyPart& part : key.parts) {
      ASSIGN_OR_RETURN(PartHasher hasher, PartHasher::Open(session, part.type));
      router.hashers_.push_back(std::move(hasher));
    }
    return router;
  }
  std::vector<KeyColumn> columns;
  for (const KeyPart& part : key.parts) columns.push_back({part.type});
  ASSIGN_OR_RETURN(router.encoder_, KeyEncoder::Open(session, columns));
  return router;
}

Status PartitionRouter::Compute(Columns parts, Rows rows) {
  parts_ = parts;
  if (encoder_) return encoder_->Encode(parts, rows);
  for (size_t i = 0; i < hashers_.size(); ++i) RETURN_IF_ERROR(hashers_[i].Run(*parts[i], rows));
  return OkStatus();
}

uint64_t PartitionRouter::RowHash(uint32_t row) const {
  uint64_t row_hash = 0;
  for (const PartHasher& hasher : hashers_) {
    if (const std::optional<uint64_t> part = hasher.hash(row))
      row_hash = WithPartHash(row_hash, *part);
  }
  return row_hash;
}

Oid PartitionRouter::Route(const PartitionMap& map, uint32_t row) const {
  if (!encoder_) return map.RouteHash(RowHash(row));
  const bool has_null = std::any_of(parts_.begin(), parts_.end(),
                                    [row](const Vector* part) { return IsNull(*part, row); });
  return map.Route(encoder_->key(row), has_null);
}

}  // namespace tenon
