#include "services/grpc/server.h"

#include <grpcpp/grpcpp.h>
#include <sys/resource.h>

#include <fstream>
#include <sstream>

#include "services/grpc/backend.h"
#include "services/grpc/errors.h"
#include "services/grpc/execute_call.h"
#include "services/grpc/health.h"
#include "services/grpc/session_stream.h"
#include "services/grpc/stats.h"
#include "tenon/v1/control.grpc.pb.h"

namespace tenon::rpc {
namespace {

constexpr int kMaxRequestBytes = 64 << 20;
constexpr size_t kMaxBufferedBytes = size_t{1} << 30;  // By gRPC, for all connections.
constexpr int kKeepaliveMs = 60'000;
constexpr int kKeepaliveTimeoutMs = 20'000;
constexpr int kMinClientPingIntervalMs = 10'000;
constexpr std::chrono::milliseconds kShutdownGrace(200);

class StreamOutlet final : public Outlet {
 public:
  StreamOutlet(grpc::ServerWriter<v1::ExecuteResponse>& writer, const std::string& request_id)
      : writer_(writer) {
    part_.set_request_id(request_id);
  }

  ResultList& results() override { return *part_.mutable_results(); }
  bool streams() const override { return true; }
  Status SendPart() override {
    const bool sent = writer_.Write(part_);
    part_.clear_results();
    if (!sent) return SqlError(sqlstate::kConnectionFailure, "connection to client lost");
    return OkStatus();
  }

 private:
  grpc::ServerWriter<v1::ExecuteResponse>& writer_;
  v1::ExecuteResponse part_;
};

void DescribePlugin(const PluginSummary& summary, v1::Plugin& plugin) {
  plugin.set_name(summary.name);
  plugin.set_version(summary.version);
  plugin.set_description(summary.description);
  plugin.set_file(summary.file);
}

class ControlService final : public AsyncService {
 public:
  explicit ControlService(Backend& backend) : backend_(backend) {}

  grpc::Status ExecuteStream(grpc::ServerContext* context, const v1::ExecuteRequest* request,
                             grpc::ServerWriter<v1::ExecuteResponse>* writer) override {
    StreamOutlet outlet(*writer, request->request_id());
    grpc::Status status = backend_.WithSession(
        *context, request->database(), request->request_id(),
        [&](Executor& executor) { return executor.Execute(*request, outlet); });
    if (!outlet.results().empty()) outlet.SendPart().IgnoreError();  // Then nobody is listening.
    return status;
  }

  grpc::Status Describe(grpc::ServerContext* context, const v1::DescribeRequest* request,
                        v1::DescribeResponse* response) override {
    return backend_.WithSession(
        *context, request->database(), request->request_id(),
        [&](Executor& executor) { return executor.Describe(*request, *response); });
  }

  grpc::Status Cancel(grpc::ServerContext* context, const v1::CancelRequest* request,
                      v1::CancelResponse* response) override {
    const StatusOr<Login> login = backend_.Authenticate(*context);
    if (!login.ok()) return CallStatus(login.status());
    if (request->request_id().empty())
      return CallStatus(SqlError(sqlstate::kInvalidParameterValue, "request_id is empty"));
    response->set_cancelled(backend_.Cancel(login->role, request->request_id()));
    return grpc::Status::OK;
  }

  grpc::Status GetStats(grpc::ServerContext* context, const v1::GetStatsRequest* request,
                        v1::GetStatsResponse* response) override {
    return GetStatsPage(backend_, *context, *request, *response);
  }

  grpc::Status ListPlugins(grpc::ServerContext* context, const v1::ListPluginsRequest* /*request*/,
                           v1::ListPluginsResponse* response) override {
    if (const auto login = backend_.Authenticate(*context); !login.ok())
      return CallStatus(login.status());
    for (const PluginSummary& summary : backend_.database().ListPlugins())
      DescribePlugin(summary, *response->add_plugins());
    return grpc::Status::OK;
  }

  grpc::Status LoadPlugin(grpc::ServerContext* context, const v1::LoadPluginRequest* request,
                          v1::LoadPluginResponse* response) override {
    return backend_.WithSession(*context, "", "", [&](Executor& executor) -> Status {
      RETURN_IF_ERROR(CheckKnownFields(*request));
      ASSIGN_OR_RETURN(const PluginSummary summary,
                       backend_.database().LoadPlugin(executor.session(), request->file()));
      DescribePlugin(summary, *response->mutable_plugin());
      return OkStatus();
    });
  }

  grpc::Status Backup(grpc::ServerContext* context, const v1::BackupRequest* request,
                      v1::BackupResponse* /*response*/) override {
    return backend_.WithSession(*context, "", "", [&](Executor& executor) -> Status {
      RETURN_IF_ERROR(CheckKnownFields(*request));
      return backend_.database().Backup(executor.session(), request->directory());
    });
  }

 private:
  Backend& backend_;
};

StatusOr<std::string> ReadPemFile(const std::string& path) {
  std::ostringstream content;
  if (content << std::ifstream(path).rdbuf()) return content.str();
  return SqlError(sqlstate::kUndefinedFile, "cannot read ", Quoted(path));
}

StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsFor(const ServiceOptions& options) {
  if (!options.uses_tls()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  auto& pair = tls.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.private_key, ReadPemFile(options.tls_key_file));
  ASSIGN_OR_RETURN(pair.cert_chain, ReadPemFile(options.tls_certificate_file));
  return grpc::SslServerCredentials(tls);
}

// Strangers leave descriptors for data files.
Listener::Limits StrangerLimits(const SettingValues& settings) {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return {.strangers = std::min<size_t>(settings.max_connections + 16, files.rlim_cur / 8),
          .stranger_time = std::chrono::seconds(settings.authentication_timeout_s)};
}

// A gRPC client takes longer to send its next request than one of PostgreSQL's protocol does.
std::chrono::microseconds PollTime(const SettingValues& settings) {
  constexpr int kSlowness = 3;
  const bool has_spare_core = std::thread::hardware_concurrency() > 1;
  return std::chrono::microseconds(has_spare_core ? kSlowness * settings.client_poll_us : 0);
}

class RunningServer final : public Server {
 public:
  RunningServer(Database& database, Authenticator& authenticator, Address address,
                std::unique_ptr<Listener> listener)
      : address_(std::move(address)),
        listener_(std::move(listener)),
        backend_(database, authenticator, *listener_),
        service_(backend_) {}

  ~RunningServer() override {
    listener_->Stop();
    if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  Status Serve(const ServiceOptions& options) {
    ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));

    grpc::ServerBuilder builder;
    acceptor_ = builder.experimental().AddExternalConnectionAcceptor(
        grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
    builder.RegisterService(&service_);
    builder.RegisterService(&health_);
    queue_ = builder.AddCompletionQueue();
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    const SettingValues& settings = backend_.database().settings();
    builder.SetResourceQuota(grpc::ResourceQuota()
                                 .Resize(kMaxBufferedBytes)
                                 .SetMaxThreads(static_cast<int>(settings.max_connections) + 64));
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                               static_cast<int>(settings.authentication_timeout_s * 1000));
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                               static_cast<int>(settings.max_connections) + 64);
    builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                               kMinClientPingIntervalMs);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr)
      return SqlError(sqlstate::kSystemError, "cannot serve gRPC on ", address_.ToString());
    loop_.emplace(*queue_, settings.max_connections + 64, PollTime(settings));
    const CallSetting setting{service_, backend_, *loop_};
    ServeExecute(setting);
    ServeSession(setting);
    ServeWatchStats(setting);
    health_.ServeWatch(*loop_);
    loop_->Start();
    listener_->Start([this](int socket) {
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.fd = socket;
      acceptor_->HandleNewConnection(&connection);
    });
    return OkStatus();
  }

  const Address& address() const override { return address_; }

 private:
  const Address address_;
  const std::unique_ptr<Listener> listener_;
  Backend backend_;
  ControlService service_;
  HealthService health_;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  std::unique_ptr<grpc::Server> server_;
  std::optional<CallLoop> loop_;
};

}  // namespace

StatusOr<std::unique_ptr<Server>> Server::Start(Database& database, Authenticator& authenticator,
                                                const ServiceOptions& options) {
  Address address = options.address;
  ASSIGN_OR_RETURN(auto listener, Listener::Open(address, StrangerLimits(database.settings())));
  auto server =
      std::make_unique<RunningServer>(database, authenticator, address, std::move(listener));
  RETURN_IF_ERROR(server->Serve(options));
  return server;
}

}  // namespace tenon::rpc
