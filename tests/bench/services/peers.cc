#include "tests/bench/services/peers.h"

#include <grpcpp/grpcpp.h>
#include <netinet/in.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

#include "tenon/v1/control.grpc.pb.h"
#include "tests/support/test_server.h"

namespace tenon::bench {
namespace {

constexpr uid_t kNobody = 65534;

int FreePort() {
  const int probe = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  TENON_CHECK(bind(probe, reinterpret_cast<sockaddr*>(&address), size) == 0);
  getsockname(probe, reinterpret_cast<sockaddr*>(&address), &size);
  close(probe);
  return ntohs(address.sin_port);
}

class EmptyService final : public v1::Control::Service {
  grpc::Status Execute(grpc::ServerContext*, const v1::ExecuteRequest*,
                       v1::ExecuteResponse*) override {
    return grpc::Status::OK;
  }
};

}  // namespace

PostgresServer::PostgresServer(std::filesystem::path programs,
                               const std::vector<std::string>& settings)
    : programs_(std::move(programs)), home_(*ScratchFolder::Make()), port_(FreePort()) {
  if (geteuid() == 0) TENON_CHECK(chown(home_.path().c_str(), kNobody, kNobody) == 0);
  std::string options =
      Cat("-p ", port_, " -c listen_addresses=127.0.0.1 -c unix_socket_directories=");
  for (const std::string& setting : settings) Append(options, " -c ", setting);
  std::string failure =
      Run("initdb", {"--username=postgres", "--auth=trust", "--no-sync", "--encoding=UTF8",
                     "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"});
  if (failure.empty())
    failure = Run("pg_ctl", {"start", "-l", home_.path() / "log", "-o", options});
  if (!failure.empty()) throw std::runtime_error(failure);
}

PostgresServer::~PostgresServer() { Run("pg_ctl", {"stop", "--mode=immediate"}); }

std::string PostgresServer::dsn() const { return Cat("host=127.0.0.1 user=postgres port=", port_); }

std::string PostgresServer::Run(const std::string& program,
                                const std::vector<std::string>& arguments) const {
  std::vector<std::string> command = {"env", "--chdir=/"};
  if (geteuid() == 0) {
    command.insert(command.end(), {"setpriv", Cat("--reuid=", kNobody), Cat("--regid=", kNobody),
                                   "--clear-groups"});
  }
  command.insert(command.end(), {programs_ / program, "-D", home_.path() / "data"});
  command.insert(command.end(), arguments.begin(), arguments.end());
  const test::ProgramResult result = test::RunProgram(command);
  return result.exit_code == 0 ? "" : Cat(program, " failed: ", result.err);
}

EmptyGrpcServer::EmptyGrpcServer() : address_(Cat("127.0.0.1:", FreePort())), pid_(fork()) {
  TENON_CHECK(pid_ >= 0);
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  EmptyService service;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address_, grpc::InsecureServerCredentials());
  builder.RegisterService(&service);
  builder.BuildAndStart()->Wait();
  _exit(0);
}

EmptyGrpcServer::~EmptyGrpcServer() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

}  // namespace tenon::bench
