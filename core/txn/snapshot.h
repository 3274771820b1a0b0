#ifndef TENON_CORE_TXN_SNAPSHOT_H_
#define TENON_CORE_TXN_SNAPSHOT_H_

#include <cstdint>

namespace tenon {

// Names a transaction, or the part of one after a savepoint. Given out at the first write; never
// reused. 0 names none, and counts as aborted.
using TxnId = uint64_t;
// A commit sequence number: commits become visible in this order. They rise across restarts.
using Csn = uint64_t;
// Numbers the writing statements of a transaction.
using CommandId = uint32_t;

inline constexpr Csn kFirstCsn = 1;  // Stands for every commit that all snapshots see.

// What a reader sees: the commits up to `csn`, and its own transaction's commands before `command`.
// A plain value that any thread may use, for as long as its transaction holds it.
struct Snapshot {
  Csn csn = 0;
  CommandId command = 0;
  uint32_t session = 0;  // Transaction::session_number.
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_SNAPSHOT_H_
