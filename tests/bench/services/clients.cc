#include "tests/bench/services/clients.h"

#include <arpa/inet.h>

#include <cstring>
#include <stdexcept>

#include "core/base/scram.h"
#include "core/base/status.h"
#include "services/common/grpc_channel.h"

namespace tenon::bench {
namespace {

constexpr size_t kCopyPieceBytes = 256 << 10;
constexpr size_t kSetsPerRequest = 100;
constexpr int kBinary = 1;
constexpr Oid kTextOid = 25;

template <typename T>
T Read(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

uint64_t TextChecksum(const char* text, size_t size) {
  return size == 0 ? 0 : size + static_cast<uint8_t>(text[size - 1]);
}

uint64_t ColumnChecksum(const v1::PackedColumn& column, size_t rows) {
  uint64_t sum = 0;
  const char* data = column.data().data();
  for (size_t row = 0, start = 0; row < rows; ++row) {
    if (column.width() == 0) {
      const size_t end = Read<uint32_t>(column.ends().data() + 4 * row);
      sum += TextChecksum(data + start, end - start);
      start = end;
    } else {
      sum += column.width() == 4 ? Read<uint32_t>(data + 4 * row) : Read<uint64_t>(data + 8 * row);
    }
  }
  return sum;
}

void Check(const grpc::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.error_message());
}

}  // namespace

PqClient::Result PqClient::Checked(PGresult* result) {
  Result owned(result, PQclear);
  if (PQresultStatus(result) == PGRES_FATAL_ERROR) throw std::runtime_error(connection_.error());
  return owned;
}

std::string PqClient::Run(const std::string& sql) {
  const Result result = Checked(PQexec(connection_.raw(), sql.c_str()));
  return PQntuples(result.get()) > 0 ? PQgetvalue(result.get(), 0, 0) : "";
}

uint64_t PqClient::PipelinePoints(std::span<const int32_t> keys) {
  PGconn* const connection = connection_.raw();
  if (!std::exchange(is_prepared_, true))
    Checked(PQprepare(connection, "point", kPointQuery, 0, nullptr));
  PQenterPipelineMode(connection);
  for (const int32_t key : keys) {
    const uint32_t big_endian = htonl(key);
    const char* const value = reinterpret_cast<const char*>(&big_endian);
    const int size = sizeof big_endian;
    PQsendQueryPrepared(connection, "point", 1, &value, &size, &kBinary, kBinary);
  }
  PQpipelineSync(connection);
  uint64_t sum = 0;
  for (size_t i = 0; i < keys.size(); ++i) {
    sum += ntohl(Read<uint32_t>(PQgetvalue(Checked(PQgetResult(connection)).get(), 0, 0)));
    PQgetResult(connection);  // The null that ends each query's results.
  }
  Checked(PQgetResult(connection));
  PQexitPipelineMode(connection);
  return sum;
}

uint64_t PqClient::ReadAll(const std::string& sql) {
  const Result result = Checked(
      PQexecParams(connection_.raw(), sql.c_str(), 0, nullptr, nullptr, nullptr, nullptr, kBinary));
  std::vector<bool> is_text;
  for (int column = 0; column < PQnfields(result.get()); ++column)
    is_text.push_back(PQftype(result.get(), column) == kTextOid);
  uint64_t sum = 0;
  for (int row = 0, rows = PQntuples(result.get()); row < rows; ++row) {
    for (int column = 0; column < std::ssize(is_text); ++column) {
      const char* value = PQgetvalue(result.get(), row, column);
      const int size = PQgetlength(result.get(), row, column);
      sum += is_text[column] ? TextChecksum(value, size)
             : size == 4     ? ntohl(Read<uint32_t>(value))
                             : __builtin_bswap64(Read<uint64_t>(value));
    }
  }
  return sum;
}

void PqClient::Copy(const std::string& sql, std::string_view data) {
  PGconn* const connection = connection_.raw();
  Checked(PQexec(connection, sql.c_str()));
  for (size_t start = 0; start < data.size(); start += kCopyPieceBytes) {
    const std::string_view piece = data.substr(start, kCopyPieceBytes);
    PQputCopyData(connection, piece.data(), static_cast<int>(piece.size()));
  }
  PQputCopyEnd(connection, nullptr);
  while (PGresult* result = PQgetResult(connection)) Checked(result);
}

GrpcClient::GrpcClient(const std::string& address, const std::string& password)
    : authorization_("Basic " + EncodeBase64("postgres:" + password)),
      stub_(v1::Control::NewStub(OpenGrpcChannel(address))) {}

GrpcClient::~GrpcClient() {
  if (session_ == nullptr) return;
  session_->WritesDone();
  session_->Finish();
}

void GrpcClient::Authorize(grpc::ClientContext& context) const {
  context.AddMetadata("authorization", authorization_);
}

void GrpcClient::EmptyCall() {
  grpc::ClientContext context;
  context.set_wait_for_ready(true);
  v1::ExecuteResponse response;
  Check(stub_->Execute(&context, {}, &response));
}

uint64_t GrpcClient::UnaryPoint(int32_t key) {
  grpc::ClientContext context;
  Authorize(context);
  v1::ExecuteRequest request;
  request.set_sql(kPointQuery);
  request.add_parameters()->set_integer(key);
  v1::ExecuteResponse response;
  Check(stub_->Execute(&context, request, &response));
  return response.results().at(0).rows().at(0).values().at(0).integer();
}

uint64_t GrpcClient::BatchPoints(std::span<const int32_t> keys) {
  if (session_ == nullptr) {
    Authorize(session_context_);
    session_ = stub_->Session(&session_context_);
  }
  v1::ExecuteRequest& request = *batch_.mutable_execute();
  request.set_sql(kPointQuery);
  int unanswered = 0;
  for (; !keys.empty(); ++unanswered) {
    const std::span<const int32_t> some = keys.first(std::min(keys.size(), kSetsPerRequest));
    keys = keys.subspan(some.size());
    request.clear_parameter_sets();
    for (const int32_t key : some) request.add_parameter_sets()->add_values()->set_integer(key);
    session_->Write(batch_);
  }
  uint64_t sum = 0;
  while (unanswered > 0) {
    if (!session_->Read(&reply_)) throw std::runtime_error("the session has ended");
    if (reply_.has_error()) throw std::runtime_error(reply_.error().message());
    for (const v1::Result& result : reply_.results()) {
      for (const v1::Row& row : result.rows()) sum += row.values().at(0).integer();
    }
    unanswered -= reply_.done() ? 1 : 0;
  }
  return sum;
}

uint64_t GrpcClient::ReadAll(const std::string& sql) {
  grpc::ClientContext context;
  Authorize(context);
  v1::ExecuteRequest request;
  request.set_sql(sql);
  request.set_encoding(v1::ENCODING_PACKED);
  const auto reader = stub_->ExecuteStream(&context, request);
  uint64_t sum = 0;
  for (v1::ExecuteResponse part; reader->Read(&part);) {
    for (const v1::Result& result : part.results()) {
      for (const v1::PackedColumn& column : result.packed().columns())
        sum += ColumnChecksum(column, result.packed().row_count());
    }
  }
  Check(reader->Finish());
  return sum;
}

}  // namespace tenon::bench
