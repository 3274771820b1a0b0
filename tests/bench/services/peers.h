// The servers that Tenon is compared with, each on a free loopback port.
#ifndef TENON_TESTS_BENCH_SERVICES_PEERS_H_
#define TENON_TESTS_BENCH_SERVICES_PEERS_H_

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <vector>

#include "services/common/scratch_folder.h"

namespace tenon::bench {

// A new PostgreSQL cluster, with checksums and durable commits. Under root it runs as `nobody`.
class PostgresServer {
 public:
  // `settings` are "name=value". Throws std::runtime_error if it does not start.
  PostgresServer(std::filesystem::path programs, const std::vector<std::string>& settings);
  ~PostgresServer();

  std::string dsn() const;

 private:
  // Returns what it printed if it failed, and otherwise nothing.
  std::string Run(const std::string& program, const std::vector<std::string>& arguments) const;

  const std::filesystem::path programs_;
  const ScratchFolder home_;
  const int port_;
};

// A process whose gRPC server answers Control.Execute with an empty reply, and does nothing else:
// the synchronous API with its defaults. It forks, so make it before anything else uses gRPC or
// starts a thread.
class EmptyGrpcServer {
 public:
  EmptyGrpcServer();
  EmptyGrpcServer(const EmptyGrpcServer&) = delete;
  EmptyGrpcServer& operator=(const EmptyGrpcServer&) = delete;
  ~EmptyGrpcServer();

  const std::string& address() const { return address_; }

 private:
  const std::string address_;
  pid_t pid_;
};

}  // namespace tenon::bench

#endif  // TENON_TESTS_BENCH_SERVICES_PEERS_H_
