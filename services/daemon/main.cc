// tenond: serves one data directory over gRPC and the PostgreSQL protocol.
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "absl/flags/flag.h"
#include "absl/synchronization/mutex.h"
#include "core/base/log.h"
#include "core/engine/database.h"
#include "services/common/command_line.h"
#include "services/daemon/first_password.h"
#include "services/grpc/server.h"
#include "services/pgwire/server.h"
#include "services/prometheus/server.h"

ABSL_FLAG(std::string, data_dir, "", "The data directory; created if it is missing. Required.");
ABSL_FLAG(std::string, grpc_listen, "127.0.0.1:7432", "Where to serve gRPC; empty for nowhere.");
ABSL_FLAG(std::string, pg_listen, "127.0.0.1:7433",
          "Where to serve the PostgreSQL protocol; empty for nowhere.");
ABSL_FLAG(std::string, metrics_listen, "",
          "Where to serve /metrics over HTTP, for Prometheus; by default nowhere.");
ABSL_FLAG(std::string, auth, "password",
          "\"password\", or \"trust\" to let anybody in as any role.");
ABSL_FLAG(std::string, plugin_dir, "",
          "The plugin folder; by default ../lib/tenon from this program.");
ABSL_FLAG(std::vector<std::string>, set, {}, "Settings, as name=value,name=value.");
ABSL_FLAG(std::string, tls_cert, "",
          "A PEM certificate chain. With it, every listener requires TLS.");
ABSL_FLAG(std::string, tls_key, "", "The PEM private key of --tls_cert.");
ABSL_FLAG(bool, allow_insecure_network, false,
          "Allow an address other than loopback without TLS, or with --auth=trust.");
ABSL_FLAG(bool, check, false, "Verify a data directory that is not in use, and exit.");

namespace tenon {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

struct Configuration {
  DatabaseOptions database;
  AuthMode auth = AuthMode::kPassword;
  std::optional<ServiceOptions> grpc;
  std::optional<ServiceOptions> pgwire;
  std::optional<ServiceOptions> metrics;
};

template <typename... Pieces>
SqlError UsageError(const Pieces&... message) {
  return SqlError(sqlstate::kInvalidParameterValue, message...);
}

StatusOr<SettingList> ReadSettings() {
  SettingList settings;
  for (const std::string& item : absl::GetFlag(FLAGS_set)) {
    if (const size_t equals = item.find('='); equals != std::string::npos) {
      settings.emplace_back(item.substr(0, equals), item.substr(equals + 1));
    } else if (!settings.empty()) {
      Append(settings.back().second, ',', item);  // A value that is a list, such as search_path's.
    } else {
      return UsageError("--set takes name=value, not ", Quoted(item));
    }
  }
  return settings;
}

StatusOr<std::optional<ServiceOptions>> ReadService(const std::string& listen, AuthMode auth) {
  if (listen.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const Address address, Address::Parse(listen));
  ServiceOptions options{address, absl::GetFlag(FLAGS_tls_cert), absl::GetFlag(FLAGS_tls_key)};
  if (options.tls_certificate_file.empty() != options.tls_key_file.empty())
    return UsageError("--tls_cert and --tls_key go together");
  const bool is_protected = options.uses_tls() && auth == AuthMode::kPassword;
  if (!address.is_loopback() && !is_protected && !absl::GetFlag(FLAGS_allow_insecure_network)) {
    return UsageError(listen, " is not a loopback address, so it needs TLS and passwords")
        .Hint("Give --tls_cert and --tls_key, or accept the risk with --allow_insecure_network.");
  }
  return options;
}

StatusOr<Configuration> ReadConfiguration() {
  Configuration configuration;
  DatabaseOptions& database = configuration.database;
  database.data_dir = absl::GetFlag(FLAGS_data_dir);
  if (database.data_dir.empty()) return UsageError("--data_dir is required");
  database.plugin_dir = absl::GetFlag(FLAGS_plugin_dir);
  if (database.plugin_dir.empty()) {
    std::error_code ignored;  // The loader then names the folder that it cannot read.
    database.plugin_dir =
        std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
        "lib/tenon";
  }
  ASSIGN_OR_RETURN(database.settings, ReadSettings());
  const std::string auth = absl::GetFlag(FLAGS_auth);
  if (auth != "password" && auth != "trust")
    return UsageError("--auth is \"password\" or \"trust\", not ", Quoted(auth));
  configuration.auth = auth == "trust" ? AuthMode::kTrust : AuthMode::kPassword;
  ASSIGN_OR_RETURN(configuration.grpc,
                   ReadService(absl::GetFlag(FLAGS_grpc_listen), configuration.auth));
  ASSIGN_OR_RETURN(configuration.pgwire,
                   ReadService(absl::GetFlag(FLAGS_pg_listen), configuration.auth));
  ASSIGN_OR_RETURN(configuration.metrics,
                   ReadService(absl::GetFlag(FLAGS_metrics_listen), configuration.auth));
  return configuration;
}

// Must precede the first thread. Returns the signals that stop the server, which are blocked.
sigset_t PrepareProcess() {
  umask(S_IRWXG | S_IRWXO);
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSessionStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);

  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the file size limit then fails like a full disk.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGTERM);
  sigaddset(&stop_signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  return stop_signals;
}

Status ServeUntilSignal(Database& database, const Configuration& configuration,
                        const sigset_t& stop_signals) {
  if (configuration.auth == AuthMode::kPassword)
    RETURN_IF_ERROR(EnsureFirstPassword(database, configuration.database.data_dir));
  Authenticator authenticator(database, configuration.auth);
  std::unique_ptr<rpc::Server> grpc_server;
  std::unique_ptr<pgwire::Server> pgwire_server;
  std::unique_ptr<prometheus::Server> metrics_server;
  Status status = [&]() -> Status {
    if (configuration.grpc) {
      ASSIGN_OR_RETURN(grpc_server,
                       rpc::Server::Start(database, authenticator, *configuration.grpc));
      LogInfo("serving gRPC on ", grpc_server->address().ToString());
    }
    if (configuration.pgwire) {
      ASSIGN_OR_RETURN(pgwire_server,
                       pgwire::Server::Start(database, authenticator, *configuration.pgwire));
      LogInfo("serving the PostgreSQL protocol on ", pgwire_server->address().ToString());
    }
    if (configuration.metrics) {
      ASSIGN_OR_RETURN(metrics_server,
                       prometheus::Server::Start(database, authenticator, *configuration.metrics));
      LogInfo("serving metrics on ", metrics_server->address().ToString());
    }
    LogInfo("ready");
    int received = 0;
    sigwait(&stop_signals, &received);
    LogInfo("shutting down");
    return OkStatus();
  }();
  database.EndSessions();
  return status;
}

Status Serve(const Configuration& configuration) {
  const sigset_t stop_signals = PrepareProcess();
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> database,
                   Database::Open(configuration.database));
  Status status = ServeUntilSignal(*database, configuration, stop_signals);
  status.Update(database->Close());
  return status;
}

Status Check(const DatabaseOptions& options) {
  const std::string& data_dir = options.data_dir;
  ASSIGN_OR_RETURN(const std::vector<std::string> faults, Database::Check(options));
  for (const std::string& fault : faults) std::cout << fault << '\n';
  if (!faults.empty())
    return SqlError(sqlstate::kDataCorrupted, "found ", faults.size(), " faults in ", data_dir);
  std::cout << "no faults found in " << data_dir << '\n';
  return OkStatus();
}

int ExitWith(int code, const Status& error) {
  const Report report = ReportOf(error);
  std::cerr << "tenond: " << report.message << '\n';
  for (const std::string& line : {report.detail, report.hint}) {
    if (!line.empty()) std::cerr << line << '\n';
  }
  return code;
}

int Main(int argc, char** argv) {
  // Debian's Abseil would otherwise track every lock of every mutex, gRPC's too, in one graph.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const StatusOr<CommandLine> line = ParseCommandLine(argc, argv);
  if (!line.ok()) return ExitWith(kExitUsage, line.status());
  if (line->wants_help) {
    std::cout << HelpText("The Tenon database server.\nUsage: tenond --data_dir=DIR [flags]");
    return 0;
  }
  const std::vector<std::string>& arguments = line->operands;
  if (!arguments.empty())
    return ExitWith(kExitUsage, UsageError("unexpected argument ", Quoted(arguments[0])));
  const StatusOr<Configuration> configuration = ReadConfiguration();
  if (!configuration.ok()) return ExitWith(kExitUsage, configuration.status());
  const Status status =
      absl::GetFlag(FLAGS_check) ? Check(configuration->database) : Serve(*configuration);
  return status.ok() ? 0 : ExitWith(kExitFailure, status);
}

}  // namespace
}  // namespace tenon

int main(int argc, char** argv) { return tenon::Main(argc, argv); }
