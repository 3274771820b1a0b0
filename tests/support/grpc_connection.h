#ifndef TENON_TESTS_SUPPORT_GRPC_CONNECTION_H_
#define TENON_TESTS_SUPPORT_GRPC_CONNECTION_H_

#include <memory>
#include <string>

#include "services/sqltest/connection.h"

namespace tenon::test {

// A Session stream. Once it has ended it answers with 08006.
std::unique_ptr<Connection> ConnectGrpc(const std::string& address,
                                        const std::string& database = "postgres");

}  // namespace tenon::test

#endif  // TENON_TESTS_SUPPORT_GRPC_CONNECTION_H_
