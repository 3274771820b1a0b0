// The same work through libpq and through gRPC. Each function returns a checksum of what it read,
// and throws std::runtime_error if the server fails.
#ifndef TENON_TESTS_BENCH_SERVICES_CLIENTS_H_
#define TENON_TESTS_BENCH_SERVICES_CLIENTS_H_

#include <grpcpp/grpcpp.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "tenon/v1/control.grpc.pb.h"
#include "tests/support/pg_connection.h"

namespace tenon::bench {

inline constexpr char kPointQuery[] = "SELECT balance FROM account WHERE id = $1";

class PqClient {
 public:
  explicit PqClient(const std::string& dsn) : connection_(dsn) {}

  // The first cell of the last result, or nothing.
  std::string Run(const std::string& sql);
  // kPointQuery, prepared, for all the keys in one pipeline with one Sync.
  uint64_t PipelinePoints(std::span<const int32_t> keys);
  // In the binary format, which is libpq's faster one.
  uint64_t ReadAll(const std::string& sql);
  void Copy(const std::string& sql, std::string_view data);

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;
  Result Checked(PGresult* result);

  test::PgConnection connection_;
  bool is_prepared_ = false;
};

class GrpcClient {
 public:
  GrpcClient(const std::string& address, const std::string& password);
  ~GrpcClient();

  // An Execute of an empty request.
  void EmptyCall();
  // kPointQuery in an Execute of its own.
  uint64_t UnaryPoint(int32_t key);
  // kPointQuery on a Session, in pipelined requests with a hundred parameter sets each.
  uint64_t BatchPoints(std::span<const int32_t> keys);
  // An ExecuteStream of packed columns.
  uint64_t ReadAll(const std::string& sql);

 private:
  void Authorize(grpc::ClientContext& context) const;

  const std::string authorization_;
  const std::unique_ptr<v1::Control::Stub> stub_;
  grpc::ClientContext session_context_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::SessionRequest, v1::SessionResponse>> session_;
  v1::SessionRequest batch_;
  v1::SessionResponse reply_;
};

}  // namespace tenon::bench

#endif  // TENON_TESTS_BENCH_SERVICES_CLIENTS_H_
