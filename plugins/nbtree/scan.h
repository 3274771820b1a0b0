// Reading ranges of keys, a leaf at a time.
#ifndef TENON_PLUGINS_NBTREE_SCAN_H_
#define TENON_PLUGINS_NBTREE_SCAN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "plugins/nbtree/tree.h"

namespace tenon::nbtree {

// Between calls a scan holds only a position in the key order, and descends to it afresh.
class Scan {
 public:
  explicit Scan(const tenon_index& index) : tree_(index) {}

  tenon_session* session() const { return tree_.index().session; }

  void Start(const tenon_scan_request& request);
  void Resume(std::string_view position);
  tenon_status Next(tenon_matches& matches);

 private:
  struct Slots {
    uint32_t begin;
    uint32_t end;
    // Slots that have the very key of the position, of which only some rows are wanted.
    uint32_t edge_begin = 0;
    uint32_t edge_end = 0;
  };

  Slots FindSlots(Node& leaf) const;
  bool CutShort(Node& leaf, Slots& slots);
  bool Collect(Node& leaf, const Slots& slots);
  bool CollectKey(const Node& leaf, uint32_t slot, const Tuple& tuple, uint32_t first_match);
  bool IsBeyondRange(Position bound) const;
  void Advance();

  Tree tree_;
  const tenon_scan_request* request_ = nullptr;
  Position position_;  // Forward, the first place not yet read; backward, the last that was.
  NodeHeader last_leaf_;
  std::string saved_;  // A position after the first: its row, then its key.
  Separator bound_;
  uint32_t enough_ = 0;
  uint32_t count_ = 0;
  std::vector<RowId> rows_;
  std::vector<uint16_t> places_;
  std::vector<tenon_slice> keys_;
  std::vector<tenon_slice> payloads_;
  std::vector<char> key_bytes_;
  size_t key_bytes_used_ = 0;
};

// tenon_index_method::probe.
tenon_status Probe(const Tree& tree, const tenon_slice* prefixes, uint32_t count,
                   tenon_probe_result* results, RowId* rows, uint32_t capacity);

// Sets the dead bit of the stored rows at these offsets.
tenon_status MarkDead(const Tree& tree, tenon_latch* leaf, const uint16_t* places, uint32_t count);

}  // namespace tenon::nbtree

#endif  // TENON_PLUGINS_NBTREE_SCAN_H_
