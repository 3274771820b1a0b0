// The format of .test files, which docs/plugin-testing.md describes.
#ifndef TENON_SERVICES_SQLTEST_SCRIPT_H_
#define TENON_SERVICES_SQLTEST_SCRIPT_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "services/sqltest/connection.h"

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
  bool eventually = false;  // It is repeated, for a while, until it gives what is expected.
  std::vector<std::string> rows;
};

StatusOr<std::vector<Record>> ParseTestScript(const std::string& text);

// How the answer differs from what the record expects; empty if it does not.
std::string Mismatch(const Record& record, const Answer& answer);

// Runs the records in order, with a session from `connect` for each connection that they name, and
// reports each that does not give what it expects. It stops if a connection is lost.
void RunRecords(const std::vector<Record>& records,
                const std::function<std::unique_ptr<Connection>()>& connect,
                const std::function<void(const Record&, const std::string& mismatch)>& report);

}  // namespace tenon::test

#endif  // TENON_SERVICES_SQLTEST_SCRIPT_H_
