#include "core/txn/commit_log.h"

#include <algorithm>
#include <bit>

#include "core/storage/encoding.h"

namespace tenon {

CommitLog::CommitLog() = default;
CommitLog::~CommitLog() = default;

TxnState CommitLog::Get(TxnId id) const {
  if (id >= next_id()) return TxnState::Aborted();
  const auto segment = static_cast<uint32_t>(id / kSegmentIds);
  const uint64_t index = id % kSegmentIds;
  if (const Word* words = recent_.Get(segment)) {
    const TxnState state(words[index].load(std::memory_order_acquire));
    if (recent_.Get(segment) == words) return state;  // Otherwise the array has been reused.
  }
  const Word* bits = aborted_.Get(segment);
  const bool aborted =
      bits != nullptr && (bits[index / 64].load(std::memory_order_relaxed) >> index % 64 & 1) != 0;
  return aborted ? TxnState::Aborted() : TxnState::Committed(kFirstCsn);
}

CommitLog::Word* CommitLog::AbortedBits(uint32_t segment) {
  if (aborted_.Get(segment) == nullptr) {
    aborted_.At(segment) = allocations_.emplace_back(new Word[kSegmentIds / 64]{}).get();
  }
  return aborted_.Get(segment);
}

void CommitLog::MarkAborted(TxnId first, TxnId end) {
  for (TxnId id = first; id < end; ++id) {
    AbortedBits(id / kSegmentIds)[id % kSegmentIds / 64].fetch_or(uint64_t{1} << id % 64,
                                                                  std::memory_order_relaxed);
  }
}

void CommitLog::OpenSegment(uint32_t segment) {
  if (spare_.empty()) spare_.push_back(allocations_.emplace_back(new Word[kSegmentIds]).get());
  Word* words = spare_.back();
  spare_.pop_back();
  for (TxnId id = segment * kSegmentIds; id < next_id(); ++id)
    words[id % kSegmentIds] = Get(id).word_;
  recent_.At(segment) = words;
}

TxnId CommitLog::Assign(TxnState state) {
  const TxnId id = next_id();
  if (recent_.Get(id / kSegmentIds) == nullptr) OpenSegment(id / kSegmentIds);
  Set(id, state);
  next_id_.store(id + 1, std::memory_order_release);
  return id;
}

void CommitLog::Set(TxnId id, TxnState state) {
  recent_.Get(id / kSegmentIds)[id % kSegmentIds].store(state.word_, std::memory_order_release);
}

void CommitLog::Compact(Csn horizon) {
  for (; first_recent_segment_ < next_id() / kSegmentIds; ++first_recent_segment_) {
    Word* words = recent_.Get(first_recent_segment_);
    if (words == nullptr) continue;
    const bool settled = std::all_of(words, words + kSegmentIds, [&](const Word& word) {
      return TxnState(word).aborted() || TxnState(word).CommittedBy(horizon);
    });
    if (!settled) return;
    const TxnId first = first_recent_segment_ * kSegmentIds;
    for (uint64_t i = 0; i < kSegmentIds; ++i) {
      if (TxnState(words[i]).aborted()) MarkAborted(first + i, first + i + 1);
    }
    recent_.At(first_recent_segment_) = nullptr;
    spare_.push_back(words);
  }
}

// The next id, then the lengths of alternating runs of committed and other ids.
void CommitLog::Save(std::string& out) const {
  const TxnId end = next_id();
  PutNumber(out, end);
  TxnId run_start = 0;
  bool run_committed = true;
  for (TxnId id = 0; id < end;) {
    const auto segment = static_cast<uint32_t>(id / kSegmentIds);
    if (Get(id).committed() != run_committed) {
      PutNumber(out, id - std::exchange(run_start, id));
      run_committed = !run_committed;
    }
    const Word* bits = aborted_.Get(segment);
    if (recent_.Get(segment) != nullptr) {
      ++id;
    } else if (bits == nullptr) {
      id += kSegmentIds;
    } else {
      const uint64_t aborted = bits[id % kSegmentIds / 64] >> id % 64;
      id += std::min<uint64_t>(std::countr_zero(run_committed ? aborted : ~aborted), 64 - id % 64);
    }
  }
  if (!run_committed) PutNumber(out, end - run_start);
}

bool CommitLog::Restore(std::string_view saved) {
  Decoder decoder(saved);
  next_id_ = decoder.Number();
  for (TxnId id = 0; decoder.more();) {
    const TxnId first = id + decoder.Number();
    id = first + decoder.Number();
    if (id > next_id()) return false;
    MarkAborted(first, id);
  }
  return decoder.ok();
}

void CommitLog::AbortUpTo(TxnId end) {
  if (end > next_id()) MarkAborted(next_id_.exchange(end), end);
}

void CommitLog::MarkCommitted(TxnId id) {
  AbortUpTo(id + 1);
  AbortedBits(id / kSegmentIds)[id % kSegmentIds / 64] &= ~(uint64_t{1} << id % 64);
}

}  // namespace tenon
