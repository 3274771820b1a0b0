#include "services/prometheus/server.h"

#include <microhttpd.h>

#include <exception>
#include <string_view>
#include <utility>
#include <vector>

#include "core/engine/silent_client.h"
#include "services/common/text_file.h"
#include "services/prometheus/exposition.h"

namespace tenon::prometheus {
namespace {

constexpr intptr_t kMaxConnections = 32;
constexpr intptr_t kMaxSilentSeconds = 10;
constexpr intptr_t kMaxRequestBytes = 32 << 10;
constexpr char kTlsVersions[] = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";

bool Respond(MHD_Connection* connection, unsigned status, std::string body) {
  const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> response(
      MHD_create_response_from_buffer(body.size(), body.data(), MHD_RESPMEM_MUST_COPY),
      MHD_destroy_response);
  if (response == nullptr) return false;
  MHD_add_response_header(response.get(), MHD_HTTP_HEADER_CONTENT_TYPE, kContentType);
  if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
    MHD_add_response_header(response.get(), MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
  if (status == MHD_HTTP_UNAUTHORIZED)
    return MHD_queue_basic_auth_fail_response(connection, "tenon", response.get()) == MHD_YES;
  return MHD_queue_response(connection, status, response.get()) == MHD_YES;
}

unsigned HttpStatusOf(std::string_view state) {
  if (state.starts_with("28")) return MHD_HTTP_UNAUTHORIZED;
  if (state == sqlstate::kInsufficientPrivilege) return MHD_HTTP_FORBIDDEN;
  if (state == sqlstate::kInvalidCatalogName) return MHD_HTTP_NOT_FOUND;
  if (state == sqlstate::kCharacterNotInRepertoire) return MHD_HTTP_BAD_REQUEST;
  if (state.starts_with("53") || state.starts_with("57")) return MHD_HTTP_SERVICE_UNAVAILABLE;
  return MHD_HTTP_INTERNAL_SERVER_ERROR;
}

std::string ArgumentOf(MHD_Connection* connection, const char* name, std::string_view fallback) {
  const char* value = MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, name);
  return std::string(value != nullptr ? value : fallback);
}

// Returns the role.
StatusOr<std::string> Authenticate(Authenticator& authenticator, MHD_Connection* connection) {
  using Text = std::unique_ptr<char, decltype(&MHD_free)>;
  char* given_password = nullptr;
  const Text given_role(MHD_basic_auth_get_username_password(connection, &given_password),
                        MHD_free);
  const Text password(given_password, MHD_free);
  if (given_role == nullptr &&
      MHD_lookup_connection_value(connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_AUTHORIZATION)) {
    return SqlError(sqlstate::kInvalidAuthorizationSpecification, "malformed Authorization header");
  }
  std::string role(given_role != nullptr ? given_role.get() : kDefaultRole);
  RETURN_IF_ERROR(authenticator.CheckPassword(role, password != nullptr ? password.get() : ""));
  return role;
}

}  // namespace

StatusOr<std::unique_ptr<Server>> Server::Start(Database& database, Authenticator& authenticator,
                                                ServiceOptions options) {
  std::unique_ptr<Server> server(new Server(database, authenticator, std::move(options)));
  RETURN_IF_ERROR(server->Listen());
  return server;
}

Server::~Server() {
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

Status Server::Listen() {
  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  std::vector<MHD_OptionItem> settings = {
      {MHD_OPTION_CONNECTION_LIMIT, kMaxConnections},
      {MHD_OPTION_CONNECTION_TIMEOUT, kMaxSilentSeconds},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMaxRequestBytes},
      {MHD_OPTION_THREAD_STACK_SIZE, kSessionStackBytes},
  };
  if (options_.uses_tls()) {
    ASSIGN_OR_RETURN(certificate_, ReadTextFile(options_.tls_certificate_file));
    ASSIGN_OR_RETURN(key_, ReadTextFile(options_.tls_key_file));
    flags |= MHD_USE_TLS;
    settings.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, certificate_.data()});
    settings.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, key_.data()});
    settings.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(kTlsVersions)});
  }
  ASSIGN_OR_RETURN(const int socket, options_.address.Listen());
  settings.push_back({MHD_OPTION_LISTEN_SOCKET, socket});
  settings.push_back({MHD_OPTION_END});
  const MHD_AccessHandlerCallback handler = [](void* server, MHD_Connection* connection,
                                               const char* path, const char* method, const char*,
                                               const char*, size_t*, void**) noexcept {
    try {
      return static_cast<Server*>(server)->Answer(connection, path, method) ? MHD_YES : MHD_NO;
    } catch (const std::exception&) {
      return MHD_NO;
    }
  };
  daemon_ = MHD_start_daemon(flags, 0, nullptr, nullptr, handler, this, MHD_OPTION_ARRAY,
                             settings.data(), MHD_OPTION_END);
  if (daemon_ != nullptr) return OkStatus();
  return SqlError(sqlstate::kSystemError, "cannot serve metrics on ", address().ToString(),
                  options_.uses_tls() ? " with the TLS certificate and key" : "");
}

// It answers as soon as the headers are in, so no body is ever read and the connection then closes.
bool Server::Answer(MHD_Connection* connection, std::string_view path, std::string_view method) {
  if (path != "/metrics") return Respond(connection, MHD_HTTP_NOT_FOUND, "Ask for /metrics.\n");
  if (method != MHD_HTTP_METHOD_GET && method != MHD_HTTP_METHOD_HEAD)
    return Respond(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Use GET.\n");
  StatusOr<std::string> text = Scrape(connection);
  if (text.ok()) return Respond(connection, MHD_HTTP_OK, *std::move(text));
  const Report error = ReportOf(text.status());
  return Respond(connection, HttpStatusOf(error.sqlstate),
                 Cat(error.sqlstate, ": ", error.message, '\n'));
}

StatusOr<std::string> Server::Scrape(MHD_Connection* connection) {
  ASSIGN_OR_RETURN(std::string role, Authenticate(authenticator_, connection));
  const Login login{.role = std::move(role),
                    .database = ArgumentOf(connection, "database", kDefaultDatabase),
                    .protocol = "http"};
  const std::lock_guard one_at_a_time(collecting_);
  SilentClient client;
  ASSIGN_OR_RETURN(const std::unique_ptr<Session> session, database_.Connect(login, client));
  const std::lock_guard lock(*session);
  ASSIGN_OR_RETURN(const MetricSamples samples,
                   database_.Metrics(*session, {ArgumentOf(connection, "prefix", "")}));
  return Exposition(samples);
}

}  // namespace tenon::prometheus
