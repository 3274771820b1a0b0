#ifndef TENON_SERVICES_SHELL_PLUGIN_SCRATCH_SERVER_H_
#define TENON_SERVICES_SHELL_PLUGIN_SCRATCH_SERVER_H_

#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "services/common/scratch_folder.h"
#include "services/shell/plugin/process.h"
#include "services/shell/remote.h"
#include "services/sqltest/connection.h"

namespace tenon::shell {

// A tenond on a new data directory and a free loopback port, which only this user can log in to.
// Destruction kills it and removes the directory.
class ScratchServer {
 public:
  // Waits until it is ready. It writes its log to the file `log`.
  static StatusOr<ScratchServer> Start(const std::filesystem::path& daemon,
                                       const std::filesystem::path& plugin_dir,
                                       const std::filesystem::path& log);

  // A server starts without a plugin that it cannot load. This fails with the reason.
  Status RequirePlugin(const std::string& name) const;

  // If there is no connection, each statement fails with the reason.
  std::unique_ptr<test::Connection> Connect() const;

  // Fails if it has crashed, or does not stop cleanly.
  Status Stop();

 private:
  ScratchServer(ScratchFolder home, Process process, RemoteOptions login)
      : home_(std::move(home)), process_(std::move(process)), login_(std::move(login)) {}

  ScratchFolder home_;
  Process process_;
  RemoteOptions login_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PLUGIN_SCRATCH_SERVER_H_
