// The gRPC examples, on stubs that each language's generator makes, and with a password.
#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

class GrpcExample : public testing::Test {
 protected:
  void SetUp() override { ASSERT_OK(server_.Start({"--auth=password", "--set=fsync=off"})); }

  // `command` may start with settings of the environment.
  void ExpectToWork(std::vector<std::string> command) {
    std::string password = ReadFile(server_.data_dir() / "password");
    password.pop_back();
    command.insert(command.begin(), {"env", "TENON_PASSWORD=" + password});
    command.push_back(server_.grpc_address());
    const ProgramResult result = RunProgram(command);
    EXPECT_EQ(
        result.out,
        "15 of 15 values came back unchanged\nBEGIN\nSELECT 1\n22012 division by zero\nROLLBACK\n")
        << result.err;
    EXPECT_EQ(result.exit_code, 0);
  }

  TestServer server_;
};

TEST_F(GrpcExample, Cpp) { ExpectToWork({BuiltFile("examples/grpc/client")}); }

TEST_F(GrpcExample, Java) { ExpectToWork({"examples/grpc/run_java"}); }

TEST_F(GrpcExample, Python) {
  const std::string stubs = server_.home();
  ASSERT_EQ(RunProgram({"protoc", "-Iproto", "--python_out=" + stubs, "--grpc_out=" + stubs,
                        "--plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin",
                        "proto/tenon/v1/control.proto"})
                .err,
            "");
  ExpectToWork({"PYTHONPATH=" + stubs, "/usr/bin/python3", "examples/grpc/client.py"});
}

}  // namespace
}  // namespace tenon::test
