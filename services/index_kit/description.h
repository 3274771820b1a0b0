// An .index file, which tells the kit how to use an index method. docs/plugin-testing.md has its
// format.
#ifndef TENON_SERVICES_INDEX_KIT_DESCRIPTION_H_
#define TENON_SERVICES_INDEX_KIT_DESCRIPTION_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace tenon::kit {

struct IndexDescription {
  static StatusOr<IndexDescription> Parse(std::string_view text);

  std::vector<std::string> setup;       // SQL that runs once, first.
  std::string type;                     // Of the column `v`.
  std::string value;                    // Makes a value from the integer `n`.
  std::string index;                    // What follows CREATE INDEX ... ON the table.
  std::vector<std::string> conditions;  // On `v` and a value `$1`.
  std::string distance;                 // Between `v` and `$1`, or empty.
  double recall = 1;                    // The least share of the nearest rows to be found.
  int64_t rows = 3000;
  int64_t rounds = 4;
  int64_t seed = 1;
};

}  // namespace tenon::kit

#endif  // TENON_SERVICES_INDEX_KIT_DESCRIPTION_H_
