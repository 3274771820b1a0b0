#ifndef TENON_SERVICES_SQLTEST_CONNECTION_H_
#define TENON_SERVICES_SQLTEST_CONNECTION_H_

#include <string>
#include <vector>

namespace tenon::test {

// What the last statement of a text gave, or its error.
struct Answer {
  std::string sqlstate;  // Empty on success.
  std::string message;
  int position = 0;
  std::string tag;
  size_t column_count = 0;
  // Values in text, joined by "|", with NULL as "NULL". For COPY TO, its lines.
  std::vector<std::string> rows;
};

// A session over either protocol.
class Connection {
 public:
  virtual ~Connection() = default;

  // `copy_data` is the input of a COPY FROM STDIN.
  virtual Answer Run(const std::string& sql, const std::string& copy_data) = 0;

  // "ERROR " and the SQLSTATE; or the rows, a line each; or the command tag of a statement that
  // returns none.
  std::string Ask(const std::string& sql) {
    const Answer answer = Run(sql, "");
    if (!answer.sqlstate.empty()) return "ERROR " + answer.sqlstate;
    if (answer.column_count == 0) return answer.tag;
    std::string text;
    for (const std::string& row : answer.rows)
      text += (&row == answer.rows.data() ? "" : "\n") + row;
    return text;
  }
};

}  // namespace tenon::test

#endif  // TENON_SERVICES_SQLTEST_CONNECTION_H_
