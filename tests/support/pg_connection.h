#ifndef TENON_TESTS_SUPPORT_PG_CONNECTION_H_
#define TENON_TESTS_SUPPORT_PG_CONNECTION_H_

#include <postgresql/libpq-fe.h>

#include <memory>
#include <string>

#include "services/sqltest/connection.h"

namespace tenon::test {

// Through libpq, in simple queries. One that has failed or been lost answers with 08006.
class PgConnection final : public Connection {
 public:
  explicit PgConnection(const std::string& dsn);

  Answer Run(const std::string& sql, const std::string& copy_data) override;

  // Reads the answer to what was sent through raw().
  Answer Receive(const std::string& copy_data = "");

  PGconn* raw() { return connection_.get(); }
  bool ok() const { return PQstatus(connection_.get()) == CONNECTION_OK; }
  std::string error() const { return PQerrorMessage(connection_.get()); }

 private:
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_SUPPORT_PG_CONNECTION_H_
