#include "tests/support/grpc_connection.h"

#include <grpcpp/grpcpp.h>

#include <sstream>
#include <utility>

#include "services/common/grpc_channel.h"
#include "tenon/v1/control.grpc.pb.h"

namespace tenon::test {
namespace {

void AddRow(const v1::Row& row, Answer& answer) {
  std::string& line = answer.rows.emplace_back();
  for (int i = 0; i < row.values_size(); ++i) {
    if (i != 0) line += '|';
    line += row.values(i).has_null() ? "NULL" : row.values(i).text();
  }
}

class GrpcConnection final : public Connection {
 public:
  GrpcConnection(const std::string& address, std::string database)
      : database_(std::move(database)),
        stub_(v1::Control::NewStub(OpenGrpcChannel(address))),
        stream_(stub_->Session(&context_)) {}

  ~GrpcConnection() override {
    stream_->WritesDone();
    stream_->Finish();
  }

  Answer Run(const std::string& sql, const std::string& copy_data) override {
    v1::SessionRequest request;
    v1::ExecuteRequest& execute = *request.mutable_execute();
    execute.set_sql(sql);
    execute.set_database(database_);
    execute.set_encoding(v1::ENCODING_TEXT);
    stream_->Write(request);
    Answer last;
    partial_ = {};
    for (v1::SessionResponse response; stream_->Read(&response);) {
      for (const v1::Result& piece : response.results()) Take(piece, last);
      if (response.wants_copy_data()) SendCopyData(copy_data);
      if (!response.done()) continue;
      const v1::Error& error = response.error();
      return response.has_error()
                 ? Answer{error.sqlstate(), error.message(), static_cast<int>(error.position())}
                 : last;
    }
    return {"08006", "the stream has ended"};
  }

 private:
  void Take(const v1::Result& piece, Answer& last) {
    partial_.column_count += piece.columns_size();
    for (const v1::Row& row : piece.rows()) AddRow(row, partial_);
    bytes_ += piece.row_fragment() + piece.copy_data();
    if (v1::Row row; piece.ends_row() && row.ParseFromString(std::exchange(bytes_, {})))
      AddRow(row, partial_);
    if (piece.command().empty()) return;
    std::istringstream copied(std::exchange(bytes_, {}));
    for (std::string line; std::getline(copied, line);) partial_.rows.push_back(line);
    partial_.tag = piece.command();
    last = std::exchange(partial_, {});
  }

  void SendCopyData(const std::string& data) {
    v1::SessionRequest request;
    request.set_copy_data(data);
    stream_->Write(request);
    request.mutable_copy_end();
    stream_->Write(request);
  }

  const std::string database_;
  const std::unique_ptr<v1::Control::Stub> stub_;
  grpc::ClientContext context_;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::SessionRequest, v1::SessionResponse>> stream_;
  Answer partial_;
  std::string bytes_;
};

}  // namespace

std::unique_ptr<Connection> ConnectGrpc(const std::string& address, const std::string& database) {
  return std::make_unique<GrpcConnection>(address, database);
}

}  // namespace tenon::test
