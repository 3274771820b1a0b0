#ifndef TENON_CORE_PLAN_PRUNING_KEYS_H_
#define TENON_CORE_PLAN_PRUNING_KEYS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "core/plan/key_maker.h"
#include "core/runtime/partition_key.h"

namespace tenon {

// Makes keys as a KeyMaker does, and can then tell the hash of the value behind a key: conditions
// are worked out on keys, but hash partitions are chosen by value.
class PruningKeys {
 public:
  explicit PruningKeys(SessionContext& session) : session_(session), maker_(session) {}

  // Forgets the values so far. HashOf works only if `hashed`.
  void Begin(bool hashed);
  Status Append(TypeRef type, const Vector& value, bool elements, std::vector<std::string>& keys);
  // The hash of the value of `type` that has this key, if that can be told. If the type has no
  // such value, it is arbitrary.
  std::optional<uint64_t> HashOf(TypeRef type, std::string_view key);

 private:
  struct TypeCalls {
    std::string family;
    PartHasher hasher;
    std::optional<VectorCall> from_key;
  };

  StatusOr<TypeCalls*> CallsFor(TypeRef type);
  Status Remember(TypeRef type, const Vector& value, const std::string& key);

  SessionContext& session_;
  KeyMaker maker_;
  bool hashed_ = false;
  absl::node_hash_map<Oid, TypeCalls> calls_;
  // By family and key, for types whose keys cannot be turned back into values.
  absl::flat_hash_map<std::pair<std::string, std::string>, uint64_t> hashes_;
};

}  // namespace tenon

#endif  // TENON_CORE_PLAN_PRUNING_KEYS_H_
