#include "services/grpc/server.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "services/grpc/backend.h"
#include "services/grpc/errors.h"
#include "services/grpc/session_stream.h"
#include "services/grpc/stats.h"
#include "tenon/v1/control.grpc.pb.h"

namespace tenon::rpc {
namespace {

constexpr int kMaxRequestBytes = 64 << 20;
constexpr int kKeepaliveMs = 60'000;
constexpr int kKeepaliveTimeoutMs = 20'000;
constexpr int kMinClientPingIntervalMs = 10'000;
constexpr std::chrono::milliseconds kShutdownGrace(200);

class UnaryOutlet final : public Outlet {
 public:
  explicit UnaryOutlet(v1::ExecuteResponse& response) : response_(response) {}
  ResultList& results() override { return *response_.mutable_results(); }

 private:
  v1::ExecuteResponse& response_;
};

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

// Calls that work from start to end run on the thread that received them, which saves a
// hand-over. Those that may idle use callbacks.
using ServiceBase = v1::Control::WithCallbackMethod_Session<
    v1::Control::WithCallbackMethod_WatchStats<v1::Control::Service>>;

class ControlService final : public ServiceBase {
 public:
  explicit ControlService(Backend& backend) : backend_(backend) {}

  grpc::Status Execute(grpc::ServerContext* context, const v1::ExecuteRequest* request,
                       v1::ExecuteResponse* response) override {
    response->set_request_id(request->request_id());
    UnaryOutlet outlet(*response);
    return backend_.WithSession(
        *context, request->database(), request->request_id(),
        [&](Executor& executor) { return executor.Execute(*request, outlet); });
  }

  grpc::Status ExecuteStream(grpc::ServerContext* context, const v1::ExecuteRequest* request,
                             grpc::ServerWriter<v1::ExecuteResponse>* writer) override {
    StreamOutlet outlet(*writer, request->request_id());
    grpc::Status status = backend_.WithSession(
        *context, request->database(), request->request_id(),
        [&](Executor& executor) { return executor.Execute(*request, outlet); });
    if (!outlet.results().empty()) outlet.SendPart().IgnoreError();  // Then nobody is listening.
    return status;
  }

  grpc::ServerBidiReactor<v1::SessionRequest, v1::SessionResponse>* Session(
      grpc::CallbackServerContext* context) override {
    return StartSessionStream(backend_, *context);
  }

  grpc::Status Describe(grpc::ServerContext* context, const v1::DescribeRequest* request,
                        v1::DescribeResponse* response) override {
    return backend_.WithSession(
        *context, request->database(), request->request_id(),
        [&](Executor& executor) { return executor.Describe(*request, *response); });
  }

  grpc::Status Cancel(grpc::ServerContext* context, const v1::CancelRequest* request,
                      v1::CancelResponse* response) override {
    const StatusOr<std::string> role = backend_.Authenticate(*context);
    if (!role.ok()) return CallStatus(role.status());
    if (request->request_id().empty())
      return CallStatus(SqlError(sqlstate::kInvalidParameterValue, "request_id is empty"));
    response->set_cancelled(backend_.Cancel(*role, request->request_id()));
    return grpc::Status::OK;
  }

  grpc::Status GetStats(grpc::ServerContext* context, const v1::GetStatsRequest* request,
                        v1::GetStatsResponse* response) override {
    return GetStatsPage(backend_, *context, *request, *response);
  }

  grpc::ServerWriteReactor<v1::GetStatsResponse>* WatchStats(
      grpc::CallbackServerContext* context, const v1::WatchStatsRequest* request) override {
    return StartStatsStream(backend_, *context, *request);
  }

  grpc::Status ListPlugins(grpc::ServerContext* context, const v1::ListPluginsRequest* /*request*/,
                           v1::ListPluginsResponse* response) override {
    if (const auto role = backend_.Authenticate(*context); !role.ok())
      return CallStatus(role.status());
    for (const PluginSummary& summary : backend_.database().ListPlugins())
      DescribePlugin(summary, *response->add_plugins());
    return grpc::Status::OK;
  }

  grpc::Status LoadPlugin(grpc::ServerContext* context, const v1::LoadPluginRequest* request,
                          v1::Plugin* response) override {
    return backend_.WithSession(*context, "", "", [&](Executor& executor) -> Status {
      ASSIGN_OR_RETURN(const PluginSummary summary,
                       backend_.database().LoadPlugin(executor.session(), request->file()));
      DescribePlugin(summary, *response);
      return OkStatus();
    });
  }

  grpc::Status Backup(grpc::ServerContext* context, const v1::BackupRequest* request,
                      v1::BackupResponse* /*response*/) override {
    return backend_.WithSession(*context, "", "", [&](Executor& executor) {
      return backend_.database().Backup(executor.session(), request->directory());
    });
  }

 private:
  using ServiceBase::Session;
  using ServiceBase::WatchStats;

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

class RunningServer final : public Server {
 public:
  RunningServer(Database& database, Authenticator& authenticator)
      : backend_(database, authenticator), service_(backend_) {}

  ~RunningServer() override {
    if (server_ != nullptr) server_->Shutdown(std::chrono::system_clock::now() + kShutdownGrace);
  }

  Status Listen(const ServiceOptions& options) {
    // gRPC does not say why it cannot listen, so try first.
    address_ = options.address;
    ASSIGN_OR_RETURN(const int probe, Address(address_).Listen());
    close(probe);
    ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(options));

    grpc::EnableDefaultHealthCheckService(true);
    grpc::ServerBuilder builder;
    int port = 0;
    builder.AddListeningPort(address_.ToString(), credentials, &port);
    builder.RegisterService(&service_);
    builder.SetMaxReceiveMessageSize(kMaxRequestBytes);
    builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 8);
    const SettingValues& settings = backend_.database().settings();
    builder.SetResourceQuota(
        grpc::ResourceQuota().SetMaxThreads(static_cast<int>(settings.max_connections) + 64));
    builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS,
                               static_cast<int>(settings.authentication_timeout_s * 1000));
    builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS,
                               static_cast<int>(settings.max_connections) + 64);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, kKeepaliveMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, kKeepaliveTimeoutMs);
    builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
    builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS,
                               kMinClientPingIntervalMs);
    server_ = builder.BuildAndStart();
    if (server_ == nullptr || port == 0)
      return SqlError(sqlstate::kSystemError, "cannot serve gRPC on ", address_.ToString());
    address_ = address_.WithPort(port);
    server_->GetHealthCheckService()->SetServingStatus(v1::Control::service_full_name(), true);
    return OkStatus();
  }

  const Address& address() const override { return address_; }

 private:
  Backend backend_;
  ControlService service_;
  Address address_;
  std::unique_ptr<grpc::Server> server_;
};

}  // namespace

StatusOr<std::unique_ptr<Server>> Server::Start(Database& database, Authenticator& authenticator,
                                                const ServiceOptions& options) {
  auto server = std::make_unique<RunningServer>(database, authenticator);
  RETURN_IF_ERROR(server->Listen(options));
  return server;
}

}  // namespace tenon::rpc
