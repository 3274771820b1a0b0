// Finds a delimited file's delimiter and header.
#ifndef TENON_SERVICES_SHELL_IMPORT_LAYOUT_H_
#define TENON_SERVICES_SHELL_IMPORT_LAYOUT_H_

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "services/shell/import/options.h"
#include "services/shell/import/records.h"

namespace tenon::shell {

struct Layout {
  Dialect dialect;
  int64_t header_line = 0;           // 0 if there is none. Rows start after it.
  std::vector<std::string> names;    // Simplified, and distinct.
  bool ends_with_delimiter = false;  // So each row has a last, empty field that is no column.
  std::set<int64_t> skipped_lines;
};

// The value of --skip_lines.
StatusOr<std::set<int64_t>> ParseLineList(const std::string& list);

// Fails, naming the flag that settles it, if a file's last row seems to sum up the others.
Status CheckNoTotals(const Record& last_row);

// Looks at the first rows. Fails, naming the flag that settles it, where it would have to guess.
StatusOr<Layout> FindLayout(std::istream& file, const std::string& encoding,
                            const ImportOptions& options);

// A column's name as SQL can write it without quotes, where possible: "Unit Price" is unit_price.
std::string SimplifyName(std::string_view name);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_LAYOUT_H_
