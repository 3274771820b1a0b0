// The terms of a query's formula, each a cursor over the rows that meet it.
#ifndef TENON_PLUGINS_GIN_TERM_H_
#define TENON_PLUGINS_GIN_TERM_H_

#include <memory>
#include <string>
#include <vector>

#include "plugins/gin/segment.h"
#include "tenon/pages.h"

namespace tenon::gin {

// Holds no latch between calls.
class Term {
 public:
  virtual ~Term() = default;

  // Moves to the first row from `target` on, or to kEndOfRows. Targets never descend.
  virtual tenon_status Seek(RowId target) = 0;
  RowId row() const { return row_; }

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
