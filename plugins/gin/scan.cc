#include "plugins/gin/scan.h"

#include "plugins/gin/tree.h"

namespace tenon::gin {

tenon_status Scan::Start(const tenon_scan_request& request) {
  next_row_ = 0;
  next_leaf_.clear();
  return MakeFormula(index_, {request.keys, request.key_count}, formula_);
}

tenon_status Scan::Next(tenon_matches& matches) {
  bool is_last = false;
  TENON_TRY(formula_.term != nullptr ? ReadMatches(is_last) : ReadLeaf(is_last));
  matches.count = static_cast<uint32_t>(rows_.size());
  matches.is_last = is_last ? 1 : 0;
  matches.recheck = formula_.recheck ? 1 : 0;
  matches.rows = rows_.data();
  return TENON_OK;
}

tenon_status Scan::ReadMatches(bool& is_last) {
  Term& term = *formula_.term;
  for (rows_.clear(); rows_.size() < kBatchRows; next_row_ = term.row() + 1) {
    TENON_TRY(term.Seek(next_row_));
    is_last = term.row() == kEndOfRows;
    if (is_last) break;
    rows_.push_back(term.row());
  }
  return TENON_OK;
}

// Every row has a key in every column, so those of the first column are enough.
tenon_status Scan::ReadLeaf(bool& is_last) {
  const pages::File file(index_.file);
  for (Place place;;) {
    TENON_TRY(Descend(file, next_leaf_, 0, place));
    const pages::OptimisticReads reads;
    const Node leaf(place.view.bytes);
    bool is_sound = true;
    rows_.clear();
    for (uint32_t i = 0; is_sound && i < leaf.count(); ++i) {
      const Record segment = leaf.record(i);
      if (ColumnOf(segment.key()) == 0) is_sound = UnpackSegment(segment, rows_);
    }
    if (!pages::IsValid(place.view)) continue;
    if (!is_sound || leaf.damaged()) return Malformed(file, place.page);
    next_leaf_ = place.fence;
    is_last = next_leaf_.empty() || ColumnOf(next_leaf_) != 0;
    return TENON_OK;
  }
}

}  // namespace tenon::gin
