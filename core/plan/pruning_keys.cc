#include "core/plan/pruning_keys.h"

#include "core/runtime/type_operations.h"
#include "tenon/array.h"

namespace tenon {

void PruningKeys::Begin(bool hashed) {
  hashed_ = hashed;
  if (!hashes_.empty()) hashes_.clear();
}

StatusOr<PruningKeys::TypeCalls*> PruningKeys::CallsFor(TypeRef type) {
  if (const auto known = calls_.find(type.oid); known != calls_.end()) return &known->second;
  KeyTraits traits = KeyTraitsOf(session_, type.oid);
  ASSIGN_OR_RETURN(PartHasher hasher, PartHasher::Open(session_, type, 1));
  TypeCalls calls{std::move(traits.family), std::move(hasher)};
  if (traits.lossless) {
    ASSIGN_OR_RETURN(calls.from_key, OpenTypeOperation(session_, TypeOperation::kFromKey, type, 1));
  }
  return &calls_.emplace(type.oid, std::move(calls)).first->second;
}

Status PruningKeys::Append(TypeRef type, const Vector& value, bool elements,
                           std::vector<std::string>& keys) {
  const size_t first = keys.size();
  RETURN_IF_ERROR(maker_.Append(type, value, elements, keys));
  if (!hashed_ || IsNull(value, 0)) return OkStatus();
  if (!elements) return Remember(type, value, keys[first]);
  const ArrayView array(RawAt(value, 0));
  const TypeRef element_type{array.element_type(), kNoTypmod, array.element_width()};
  Constant element(element_type.width);
  for (uint32_t i = 0; i < array.size(); ++i) {
    if (array.IsNull(i)) continue;
    element.SetToRaw(array.Raw(i));
    RETURN_IF_ERROR(Remember(element_type, element, keys[first + i]));
  }
  return OkStatus();
}

Status PruningKeys::Remember(TypeRef type, const Vector& value, const std::string& key) {
  ASSIGN_OR_RETURN(TypeCalls * calls, CallsFor(type));
  if (calls->from_key) return OkStatus();
  RETURN_IF_ERROR(calls->hasher.Run(value, Rows::First(1)));
  if (const std::optional<uint64_t> hash = calls->hasher.hash(0))
    hashes_[{calls->family, key}] = *hash;
  return OkStatus();
}

std::optional<uint64_t> PruningKeys::HashOf(TypeRef type, std::string_view key) {
  const StatusOr<TypeCalls*> found = CallsFor(type);
  if (!found.ok()) return std::nullopt;
  TypeCalls& calls = **found;
  if (!calls.from_key) {
    const auto known = hashes_.find(std::pair(calls.family, std::string(key)));
    return known != hashes_.end() ? std::optional(known->second) : std::nullopt;
  }
  Constant bytes(kVariableWidth);
  bytes.SetToRaw(key.substr(sizeof KeyEncoder::kNotNull));
  if (!calls.from_key->Run(bytes, Rows::First(1)).ok() ||
      !calls.hasher.Run(calls.from_key->result(), Rows::First(1)).ok()) {
    return std::nullopt;
  }
  return calls.hasher.hash(0);
}

}  // namespace tenon
