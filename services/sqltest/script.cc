#include "services/sqltest/script.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <thread>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace tenon::test {
namespace {

constexpr std::chrono::seconds kEventuallyLimit(30);
constexpr std::chrono::milliseconds kEventuallyPause(20);

bool ReadHeading(const std::vector<std::string>& words, Record& record) {
  if (words.size() < 2 || words.size() > 3) return false;
  const std::string last = words.size() == 3 ? words[2] : "";
  if (words[1] == "error") {
    record.sqlstate = last;
    return (words[0] == "statement" || words[0] == "query") && last.size() == 5;
  }
  if (words[0] == "query") {
    record.column_count = words[1].size();
    record.any_order = last == "rowsort";
    record.eventually = last == "eventually";
    return record.any_order || record.eventually || last == "nosort" || last.empty();
  }
  record.row_count = last;
  return words[0] == "statement" && words[1] == (last.empty() ? "ok" : "count");
}

}  // namespace

StatusOr<std::vector<Record>> ParseTestScript(const std::string& text) {
  const std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::vector<Record> records;
  std::string connection;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (lines[at].empty() || lines[at].starts_with('#')) continue;
    const std::vector<std::string> words = absl::StrSplit(lines[at], ' ');
    if (words.size() == 2 && words[0] == "connection") {
      connection = words[1];
      continue;
    }
    Record& record = records.emplace_back(Record{static_cast<int>(at) + 1, connection});
    if (!ReadHeading(words, record))
      return SqlError(sqlstate::kSyntaxError, "line ", record.line, ": bad heading");
    bool in_sql = true;
    while (++at < lines.size() && !lines[at].empty()) {
      if (in_sql && lines[at] == "----") {
        in_sql = false;
      } else if (in_sql) {
        Append(record.sql, record.sql.empty() ? "" : "\n", lines[at]);
      } else if (record.column_count != 0) {
        record.rows.push_back(lines[at]);
      } else {
        Append(record.copy_data, lines[at], '\n');
      }
    }
    if (record.sql.empty())
      return SqlError(sqlstate::kSyntaxError, "line ", record.line, ": no SQL");
  }
  return records;
}

std::string Mismatch(const Record& record, const Answer& answer) {
  if (answer.sqlstate != record.sqlstate) {
    return Cat("expected ", record.sqlstate.empty() ? "success" : record.sqlstate, ", got ",
               answer.sqlstate.empty() ? answer.tag : answer.sqlstate, ' ', answer.message);
  }
  if (!record.row_count.empty() && !answer.tag.ends_with(" " + record.row_count)) {
    return Cat("expected ", record.row_count, " rows, got ", answer.tag);
  }
  if (record.column_count == 0) return "";
  if (answer.column_count != record.column_count && !answer.tag.starts_with("COPY")) {
    return Cat("expected ", record.column_count, " columns, got ", answer.column_count);
  }
  std::vector<std::string> expected = record.rows;
  std::vector<std::string> actual = answer.rows;
  for (std::string& row : actual)
    row = row.empty() ? "(empty)" : absl::StrReplaceAll(row, {{"\n", "\\n"}});
  if (record.any_order) {
    std::sort(expected.begin(), expected.end());
    std::sort(actual.begin(), actual.end());
  }
  if (actual == expected) return "";
  return Cat("expected:\n", absl::StrJoin(expected, "\n"), "\ngot:\n", absl::StrJoin(actual, "\n"));
}

void RunRecords(const std::vector<Record>& records,
                const std::function<std::unique_ptr<Connection>()>& connect,
                const std::function<void(const Record&, const std::string& mismatch)>& report) {
  std::map<std::string, std::unique_ptr<Connection>> connections;
  for (const Record& record : records) {
    std::unique_ptr<Connection>& connection = connections[record.connection];
    if (connection == nullptr) connection = connect();
    const auto deadline = std::chrono::steady_clock::now() + kEventuallyLimit;
    Answer answer = connection->Run(record.sql, record.copy_data);
    while (record.eventually && answer.sqlstate.empty() && !Mismatch(record, answer).empty() &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(kEventuallyPause);
      answer = connection->Run(record.sql, record.copy_data);
    }
    if (const std::string mismatch = Mismatch(record, answer); !mismatch.empty())
      report(record, mismatch);
    if (answer.sqlstate == sqlstate::kConnectionFailure) return;
  }
}

}  // namespace tenon::test
