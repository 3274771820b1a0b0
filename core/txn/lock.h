// The names and modes of locks.
#ifndef TENON_CORE_TXN_LOCK_H_
#define TENON_CORE_TXN_LOCK_H_

#include <cstdint>
#include <string_view>

namespace tenon {

// PostgreSQL's table lock modes, with its conflicts. The first three are weak: they do not
// conflict with each other, and are taken without touching shared memory.
enum class LockMode : uint8_t {
  kAccessShare,
  kRowShare,
  kRowExclusive,
  kShareUpdateExclusive,
  kShare,
  kShareRowExclusive,
  kExclusive,
  kAccessExclusive,
};
inline constexpr int kLockModeCount = 8;

// As pg_locks shows it: "AccessShareLock".
std::string_view LockModeName(LockMode mode);

enum class RowLockMode : uint8_t { kKeyShare, kShare, kNoKeyUpdate, kUpdate };

// What to do about a row that somebody else has locked.
enum class WaitPolicy : uint8_t { kWait, kSkipLocked, kNoWait };

struct LockTag {
  enum class Kind : uint8_t { kRelation, kObject, kName, kAdvisory, kAdvisoryPair };

  // OIDs are unique across databases, so `database` is needed only to tell other ids apart.
  static LockTag Relation(uint32_t oid) { return {oid, 0, Kind::kRelation}; }
  static LockTag Object(uint32_t oid) { return {oid, 0, Kind::kObject}; }
  // A name that is being created or taken away, by its hash.
  static LockTag Name(uint64_t hash) { return {hash, 0, Kind::kName}; }
  static LockTag Advisory(uint32_t database, int64_t key) {
    return {static_cast<uint64_t>(key), database, Kind::kAdvisory};
  }
  static LockTag Advisory(uint32_t database, int32_t first, int32_t second) {
    return {uint64_t{static_cast<uint32_t>(first)} << 32 | static_cast<uint32_t>(second), database,
            Kind::kAdvisoryPair};
  }

  bool is_advisory() const { return kind >= Kind::kAdvisory; }
  friend bool operator==(const LockTag&, const LockTag&) = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const LockTag& tag) {
    return Hash::combine(std::move(hash), tag.id, tag.database, tag.kind);
  }

  uint64_t id;
  uint32_t database;
  Kind kind;
};

// A transaction's lock goes when it ends or rolls back past it. A session's is counted, and stays
// until it is unlocked as often as it was taken.
enum class LockScope : uint8_t { kTransaction, kSession };

// One held or awaited lock, for pg_locks.
struct LockReport {
  LockTag tag;
  LockMode mode;
  uint32_t session;  // Transaction::session_number.
  bool granted;
  bool fast_path;
  uint64_t awaited_transaction;  // If not 0, the wait is for this TxnId and `tag` means nothing.
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_LOCK_H_
