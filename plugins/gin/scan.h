#ifndef TENON_PLUGINS_GIN_SCAN_H_
#define TENON_PLUGINS_GIN_SCAN_H_

#include <string>
#include <vector>

#include "plugins/gin/formula.h"

namespace tenon::gin {

// Gives the rows that meet a request's formula, or every row if the formula narrows nothing.
class Scan {
 public:
  explicit Scan(const tenon_index& index) : index_(index) {}

  tenon_session* session() const { return index_.session; }

  tenon_status Start(const tenon_scan_request& request);
  tenon_status Next(tenon_matches& matches);

 private:
  tenon_status ReadMatches(bool& is_last);
  tenon_status ReadLeaf(bool& is_last);

  const tenon_index& index_;
  Formula formula_;
  RowId next_row_ = 0;
  std::string next_leaf_;
  std::vector<RowId> rows_;
};

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_SCAN_H_
