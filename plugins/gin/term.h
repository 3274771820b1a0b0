// The terms of a query's formula, each a cursor over the rows that meet it.
#ifndef TENON_PLUGINS_GIN_TERM_H_
#define TENON_PLUGINS_GIN_TERM_H_

#include <memory>
#include <string>
#include <vector>

#include "plugins/gin/key_extent.h"
#include "plugins/gin/segment.h"
#include "tenon/pages.h"

namespace tenon::gin {

// The state of one estimate. It looks up the first keys, and takes the others to be like those.
struct Survey {
  static constexpr uint32_t kMaxLookups = 64;

  double table_rows;
  uint32_t lookups = 0;
  Extent total;  // Of those.
};

// Holds no latch between calls.
class Term {
 public:
  virtual ~Term() = default;

  // Moves to the first row from `target` on, or to kEndOfRows. Targets never descend.
  virtual tenon_status Seek(RowId target) = 0;
  RowId row() const { return row_; }

  // Lets it give rows that do not meet it, where that saves work: they will be rechecked.
  virtual void AllowExtraRows() {}

  // Estimates a reading of all its rows.
  virtual tenon_status Measure(Survey& survey, Extent& extent) const = 0;

 protected:
  RowId row_ = 0;
};

using Terms = std::vector<std::unique_ptr<Term>>;

std::unique_ptr<Term> HasKey(pages::File file, std::string key);
// Of one term at least.
std::unique_ptr<Term> AllOf(Terms terms);
std::unique_ptr<Term> AnyOf(Terms terms);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_TERM_H_
