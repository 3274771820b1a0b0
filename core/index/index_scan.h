#ifndef TENON_CORE_INDEX_INDEX_SCAN_H_
#define TENON_CORE_INDEX_INDEX_SCAN_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/base/arena.h"
#include "core/heap/heap.h"
#include "core/index/key_ranges.h"
#include "core/index/open_index.h"

namespace tenon {

// What a scan is for, which settles once and for all what it does about each leaf. No kind holds a
// leaf between calls: a row id that vacuum frees meanwhile can only come to name a row that is too
// new for the scan's snapshot.
enum class ScanKind : uint8_t {
  kPlain,      // Reads the LSN of a leaf that has matches, to mark those that prove dead.
  kIndexOnly,  // Reads the matches' visibility bits, then validates the leaf.
  kBitmap,     // Neither.
};

// Sets `visible[i]` if every snapshot sees `rows[i]`, which were copied from `leaf`. Vacuum removes
// an entry before it sets its page's bit, so the bits count only if the leaf is still unchanged.
// Returns how many it set.
uint32_t FindAllVisible(const Heap& heap, std::span<const RowId> rows, const tenon_page_view& leaf,
                        uint8_t* visible);

// A scan of an index of any method, a leaf's matches at a time. It can be started any number of
// times, and allocates nothing in the steady state.
class IndexScan {
 public:
  // `heap` is needed for kIndexOnly alone.
  static StatusOr<std::unique_ptr<IndexScan>> Open(OpenIndex& index, ScanKind kind,
                                                   const Heap* heap = nullptr,
                                                   bool wants_keys = false);
  ~IndexScan();

  // With key bytes: clear these, add the conditions, and start.
  KeyRanges& ranges() { return ranges_; }
  void Start(bool backward);
  // Otherwise. Both must last until the scan ends.
  void Start(std::span<const tenon_scan_key> keys, const tenon_scan_key* distance);
  // Starts a scan that finds nothing.
  void StartEmpty();

  // Moves to the next matches, of which there is at least one. False at the end. A `budget` below
  // kBatchRows says that so many may be all that the caller wants.
  StatusOr<bool> Next(uint32_t budget = kBatchRows);

  // These last until the next move.
  std::span<const RowId> rows() const { return {matches_.rows, matches_.count}; }
  const tenon_slice* keys() const { return matches_.keys; }
  const tenon_slice* payloads() const { return matches_.payloads; }
  bool needs_recheck() const { return matches_.recheck != 0; }
  const uint8_t* all_visible() const { return all_visible_.data(); }  // For kIndexOnly.
  // True if the matches' leaf is known to be as it was when they were read.
  bool leaf_is_unchanged() const;

  // Tells the method that no snapshot can see anything through matches `first + positions[i]`, if
  // their leaf has not changed. It is only a hint, so it cannot fail.
  void MarkDead(size_t first, std::span<const uint32_t> positions);

  // Remembers the present matches, to make them the present ones again any number of times.
  // 0A000 if the method cannot resume a scan.
  Status Mark();
  Status Restore();

 private:
  enum class State : uint8_t { kStartRange, kInRange, kRangeEnded, kEnded };

  // Matches in the host's memory.
  struct MatchCopy {
    void Clear();
    void Add(const tenon_matches& from, uint32_t position);
    void Show(tenon_matches& matches) const;

    std::vector<RowId> rows;
    std::vector<tenon_slice> keys;
    std::vector<tenon_slice> payloads;
    std::vector<uint16_t> places;
  };
  struct Marked;

  IndexScan(OpenIndex& index, ScanKind kind, const Heap* heap, bool wants_keys);
  Status ReadMatches(uint32_t budget);
  Status TestKeys();
  void NoteLeaf();
  tenon_latch* LatchUnchangedLeaf();

  OpenIndex& index_;
  const ScanKind kind_;
  const Heap* const heap_;
  const bool wants_keys_;
  void* handle_ = nullptr;
  bool is_open_ = false;
  KeyRanges ranges_;
  tenon_scan_request request_{};
  State state_ = State::kEnded;
  tenon_matches matches_{};
  std::optional<Lsn> leaf_lsn_;
  std::vector<uint8_t> all_visible_;
  MatchCopy admitted_;
  std::vector<uint16_t> dead_places_;
  std::unique_ptr<Marked> marked_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_INDEX_SCAN_H_
