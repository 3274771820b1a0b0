// Sends a value of every kind through Tenon and back, then runs a pipelined transaction.
//
//     bazel run //examples/grpc:client 127.0.0.1:7432     # The password is in TENON_PASSWORD.
#include <google/protobuf/util/message_differencer.h>
#include <grpcpp/grpcpp.h>

#include <chrono>
#include <cstdlib>
#include <iostream>
#include <string>

#include "absl/strings/escaping.h"
#include "tenon/v1/control.grpc.pb.h"

namespace {

namespace api = tenon::v1;

void Authorize(grpc::ClientContext& context) {
  const char* password = std::getenv("TENON_PASSWORD");
  const std::string credentials = std::string("postgres:") + (password != nullptr ? password : "");
  context.AddMetadata("authorization", "Basic " + absl::Base64Escape(credentials));
}

grpc::Status EchoValues(api::Control::Stub& control) {
  api::ExecuteRequest request;
  request.set_sql("SELECT $1");
  const auto value = [&] { return request.add_parameter_sets()->add_values(); };
  value()->set_null(true);
  value()->set_integer((int64_t{1} << 53) + 1);
  value()->set_real(0.1);
  value()->set_boolean(true);
  value()->set_binary(std::string("\x00\xff", 2));
  value()->set_text("naïve");
  value()->set_numeric("1.50");
  value()->set_date("2024-02-29");
  value()->set_time("13:00:00.5");
  value()->set_timestamp("infinity");
  value()->set_timestamptz("2024-02-29 13:00:00+00");
  value()->set_interval("1 day");
  value()->set_json(R"({"a": [1]})");
  api::Array* array = value()->mutable_array();
  array->add_elements()->set_integer(1);
  array->add_elements()->set_null(true);
  api::TypedText* uuid = value()->mutable_other();
  uuid->set_type("uuid");
  uuid->set_text("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");

  grpc::ClientContext context;
  Authorize(context);
  api::ExecuteResponse reply;
  if (grpc::Status status = control.Execute(&context, request, &reply); !status.ok()) return status;
  int unchanged = 0;
  for (int i = 0; i < reply.results_size(); ++i) {
    using google::protobuf::util::MessageDifferencer;
    if (MessageDifferencer::Equals(reply.results(i).rows(0), request.parameter_sets(i)))
      ++unchanged;
  }
  std::cout << unchanged << " of " << request.parameter_sets_size()
            << " values came back unchanged\n";
  return grpc::Status::OK;
}

grpc::Status RunPipeline(api::Control::Stub& control) {
  grpc::ClientContext context;
  Authorize(context);
  const auto session = control.Session(&context);
  for (const char* sql :
       {"BEGIN", "CREATE TEMP TABLE t AS SELECT 1 AS n", "SELECT n / 0 FROM t", "COMMIT"}) {
    api::SessionRequest request;
    request.mutable_execute()->set_sql(sql);
    session->Write(request);
  }
  session->WritesDone();
  for (api::SessionResponse response; session->Read(&response);) {
    for (const api::Result& result : response.results()) {
      if (!result.command().empty()) std::cout << result.command() << '\n';
    }
    if (response.has_error())
      std::cout << response.error().sqlstate() << ' ' << response.error().message() << '\n';
  }
  return session->Finish();
}

}  // namespace

int main(int argc, char** argv) {
  grpc::ChannelArguments options;
  options.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto channel = grpc::CreateCustomChannel(argc > 1 ? argv[1] : "127.0.0.1:7432",
                                                 grpc::InsecureChannelCredentials(), options);
  channel->WaitForConnected(std::chrono::system_clock::now() + std::chrono::seconds(10));
  api::Control::Stub control(channel);
  grpc::Status status = EchoValues(control);
  if (status.ok()) status = RunPipeline(control);
  if (!status.ok()) std::cerr << status.error_message() << '\n';
  return status.ok() ? 0 : 1;
}
