#ifndef TENON_CORE_INDEX_INDEX_PROBER_H_
#define TENON_CORE_INDEX_INDEX_PROBER_H_

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/index/index_scan.h"

namespace tenon {

// Looks up many keys in an index with key bytes: all at once where the method can, and by a scan
// for each key that this leaves open.
class IndexProber {
 public:
  // With `heap`, matches come with their visibility bits, as for an index-only scan.
  static StatusOr<std::unique_ptr<IndexProber>> Open(OpenIndex& index, const Heap* heap);

  // Each of `prefixes` is some whole leading columns of a key. They must last until the next Start.
  Status Start(std::span<const tenon_slice> prefixes);

  // Moves to the next matches: at most `limit`, of at most `limit` prefixes, in the prefixes'
  // order. There may be none.
  Status Next(uint32_t limit);
  // The number of prefixes whose matches have all been given.
  uint32_t finished() const { return next_; }
  // Drops the matches that prefix number finished() still has.
  void SkipCurrent();

  std::span<const RowId> rows() const { return {rows_.data(), count_}; }
  const uint16_t* owners() const { return owners_.data(); }  // Each match's prefix.
  const uint8_t* all_visible() const { return all_visible_.data(); }

  // As IndexScan::MarkDead. It takes effect if the matches came from a scan.
  void MarkDead(size_t first, std::span<const uint32_t> positions);

 private:
  IndexProber(OpenIndex& index, const Heap* heap) : index_(index), heap_(heap) {}
  void TakeProbed(uint32_t limit);
  Status TakeScanned(uint32_t limit);

  OpenIndex& index_;
  const Heap* const heap_;
  std::unique_ptr<IndexScan> scan_;
  std::span<const tenon_slice> prefixes_;
  std::vector<tenon_probe_result> results_;
  std::vector<RowId> probed_rows_;

  uint32_t next_ = 0;
  uint32_t taken_ = 0;  // Of the next prefix's probed rows, or of its scan's present matches.
  bool scanning_ = false;
  uint32_t count_ = 0;
  std::vector<RowId> rows_;
  std::vector<uint16_t> owners_;
  std::vector<uint8_t> all_visible_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_INDEX_PROBER_H_
