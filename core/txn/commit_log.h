#ifndef TENON_CORE_TXN_COMMIT_LOG_H_
#define TENON_CORE_TXN_COMMIT_LOG_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/storage/growing_array.h"
#include "core/txn/snapshot.h"

namespace tenon {

// What has become of a transaction id, in one word that orders as a CSN: running and aborted ids
// come after every commit.
class TxnState {
 public:
  static constexpr TxnState Running(uint32_t session) { return TxnState(kRunning | session); }
  static constexpr TxnState Aborted() { return TxnState(UINT64_MAX); }
  static constexpr TxnState Committed(Csn csn) { return TxnState(csn); }

  bool aborted() const { return word_ == UINT64_MAX; }
  bool running() const { return word_ >= kRunning && !aborted(); }
  bool committed() const { return word_ < kRunning; }
  bool CommittedBy(Csn csn) const { return word_ <= csn; }
  bool RunsIn(uint32_t session) const { return word_ == (kRunning | session); }
  uint32_t session() const { return static_cast<uint32_t>(word_); }
  Csn csn() const { return word_; }

 private:
  friend class CommitLog;
  static constexpr uint64_t kRunning = uint64_t{1} << 63;
  explicit constexpr TxnState(uint64_t word) : word_(word) {}

  uint64_t word_;
};

// The state of every transaction id. A recent id has a word; once every snapshot agrees on all ids
// of a segment, the segment shrinks to a bit for each that aborted, or to nothing if none did.
// Get takes no lock. Callers serialise everything else.
class CommitLog {
 public:
  CommitLog();
  ~CommitLog();

  // Any number is safe to ask about: one that was never given out reads as aborted.
  TxnState Get(TxnId id) const;

  TxnId next_id() const { return next_id_.load(std::memory_order_acquire); }
  TxnId Assign(TxnState state);
  // Also without the callers' lock, for an id that is running.
  void Set(TxnId id, TxnState state);
  // Shrinks the segments in which nothing runs and nothing committed after `horizon`.
  void Compact(Csn horizon);
  bool worth_compacting() const { return next_id() / kSegmentIds > first_recent_segment_ + 1; }

  // For checkpoints. Ids that are running are saved as aborted; replay corrects that.
  void Save(std::string& out) const;
  // These three are for recovery.
  bool Restore(std::string_view saved);
  void AbortUpTo(TxnId end);
  void MarkCommitted(TxnId id);

 private:
  static constexpr uint64_t kSegmentIds = 1 << 15;
  using Word = std::atomic<uint64_t>;

  Word* AbortedBits(uint32_t segment);
  void MarkAborted(TxnId first, TxnId end);
  void OpenSegment(uint32_t segment);

  std::atomic<TxnId> next_id_ = 0;
  GrowingArray<Word*> recent_;   // By segment: a word an id, or null.
  GrowingArray<Word*> aborted_;  // By segment: a bit an id, or null. Counts if `recent_` is null.
  uint32_t first_recent_segment_ = 0;
  // Word arrays are reused and never freed, as a reader may still be looking at one.
  std::vector<Word*> spare_;
  std::vector<std::unique_ptr<Word[]>> allocations_;
};

}  // namespace tenon

#endif  // TENON_CORE_TXN_COMMIT_LOG_H_
