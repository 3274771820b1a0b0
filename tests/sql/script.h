// The format of .test files, which README.md describes.
#ifndef TENON_TESTS_SQL_SCRIPT_H_
#define TENON_TESTS_SQL_SCRIPT_H_

#include <string>
#include <vector>

#include "core/base/status.h"
#include "tests/support/connection.h"

namespace tenon::test {

struct Record {
  int line = 0;
  std::string connection;
  std::string sql;
  std::string copy_data;

  // What is expected.
  std::string sqlstate;
  std::string row_count;    // Empty for any.
  size_t column_count = 0;  // 0 unless it is a query.
  bool any_order = false;
  std::vector<std::string> rows;
};

StatusOr<std::vector<Record>> ParseTestScript(const std::string& text);

// How the answer differs from what the record expects; empty if it does not.
std::string Mismatch(const Record& record, const Answer& answer);

}  // namespace tenon::test

#endif  // TENON_TESTS_SQL_SCRIPT_H_
