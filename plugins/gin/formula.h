// Has the operator classes turn a scan's conditions into one term.
#ifndef TENON_PLUGINS_GIN_FORMULA_H_
#define TENON_PLUGINS_GIN_FORMULA_H_

#include <memory>
#include <span>

#include "plugins/gin/term.h"

namespace tenon::gin {

struct Formula {
  std::unique_ptr<Term> term;  // Null if any row may match.
  bool recheck = false;
};

tenon_status MakeFormula(const tenon_index& index, std::span<const tenon_scan_key> conditions,
                         Formula& formula);

}  // namespace tenon::gin

#endif  // TENON_PLUGINS_GIN_FORMULA_H_
