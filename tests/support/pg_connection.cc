#include "tests/support/pg_connection.h"

#include <utility>

namespace tenon::test {
namespace {

Answer ErrorAnswer(const PGresult* result) {
  const char* sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* position = PQresultErrorField(result, PG_DIAG_STATEMENT_POSITION);
  return {sqlstate != nullptr ? sqlstate : "08006", PQresultErrorMessage(result),
          position != nullptr ? std::stoi(position) : 0};
}

Answer RowsAnswer(PGresult* result) {
  Answer answer{.tag = PQcmdStatus(result), .column_count = static_cast<size_t>(PQnfields(result))};
  for (int row = 0; row < PQntuples(result); ++row) {
    std::string& line = answer.rows.emplace_back();
    for (int column = 0; column < PQnfields(result); ++column) {
      if (column != 0) line += '|';
      line += PQgetisnull(result, row, column) != 0 ? "NULL" : PQgetvalue(result, row, column);
    }
  }
  return answer;
}

std::vector<std::string> ReadCopyLines(PGconn* connection) {
  std::vector<std::string> lines;
  char* line = nullptr;
  for (int size = 0; (size = PQgetCopyData(connection, &line, 0)) > 0; PQfreemem(line))
    lines.emplace_back(line, size - 1);
  return lines;
}

}  // namespace

PgConnection::PgConnection(const std::string& dsn)
    : connection_(PQconnectdb(dsn.c_str()), PQfinish) {
  PQsetNoticeProcessor(
      raw(), [](void*, const char*) {}, nullptr);
}

Answer PgConnection::Run(const std::string& sql, const std::string& copy_data) {
  if (PQsendQuery(raw(), sql.c_str()) == 0) return {"08006", error()};
  return Receive(copy_data);
}

Answer PgConnection::Receive(const std::string& copy_data) {
  Answer answer;
  std::vector<std::string> copied;
  while (const std::unique_ptr<PGresult, decltype(&PQclear)> result{PQgetResult(raw()), PQclear}) {
    const ExecStatusType status = PQresultStatus(result.get());
    if (status == PGRES_COPY_IN) {
      PQputCopyData(raw(), copy_data.data(), static_cast<int>(copy_data.size()));
      PQputCopyEnd(raw(), nullptr);
    } else if (status == PGRES_COPY_OUT) {
      copied = ReadCopyLines(raw());
    } else if (answer.sqlstate.empty()) {
      answer = status == PGRES_FATAL_ERROR ? ErrorAnswer(result.get()) : RowsAnswer(result.get());
      if (!copied.empty()) answer.rows = std::exchange(copied, {});
    }
  }
  return answer;
}

}  // namespace tenon::test
