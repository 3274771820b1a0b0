#ifndef TENON_CORE_ENGINE_LOCAL_SESSION_H_
#define TENON_CORE_ENGINE_LOCAL_SESSION_H_

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/engine/database.h"
#include "core/engine/session_activity.h"
#include "core/engine/session_state.h"

namespace tenon {

// The engine's Session. local_session.cc has its life and its idle time; session_requests.cc has
// what clients ask of it.
class LocalSession final : public Session {
 public:
  static StatusOr<std::unique_ptr<Session>> Connect(Engine& engine, const Login& login,
                                                    Client& client);
  ~LocalSession() override;

  void lock() override;
  void unlock() override;

  Status Execute(std::string_view sql, bool sync) override;
  Status Prepare(std::string_view name, std::string_view sql,
                 std::span<const Oid> parameter_types) override;
  Status Bind(std::string_view portal, std::string_view statement,
              std::span<const Argument> arguments, std::span<const Format> formats) override;
  StatusOr<bool> Run(std::string_view portal, uint64_t max_rows) override;
  StatusOr<Description> DescribeStatement(std::string_view name) override;
  StatusOr<Description> DescribePortal(std::string_view name) override;
  void CloseStatement(std::string_view name) override;
  void ClosePortal(std::string_view name) override { state_->portals.Close(name); }
  Status Sync() override;
  void Fail() override;
  Status Reset() override;
  Status Set(std::string_view name, std::string_view value, bool local) override;

  TransactionState transaction_state() const override;
  const Settings& settings() const override { return settings_; }
  std::string TypeName(TypeRef type) override;
  Oid ElementType(Oid type) override;
  StatusOr<Oid> FindType(std::string_view name) override;
  int error_position() const override { return error_position_; }
  const Status& end_reason() const override { return end_reason_; }
  Status CheckInterrupt() override { return interrupt_.pending() ? ServeInterrupt() : end_reason_; }

  int32_t id() const override { return id_; }
  void Cancel() override;
  void Terminate(Status reason) override { interrupt_.Terminate(std::move(reason)); }

  // Runs `work` as a statement that is a transaction of its own.
  Status RunAlone(const std::function<Status(SessionContext&)>& work);

  // For the directory, which calls AttendWhileIdle with this mutex held.
  std::mutex& ownership() { return ownership_; }
  void AttendWhileIdle();
  // Any thread.
  const SessionActivity& activity() const { return activity_; }

 private:
  LocalSession(Engine& engine, Client& client);

  Status LogIn(const Login& login);
  Status ApplyLoginSettings(const Role& role, const SqlDatabase& database, const Login& login);
  Status ServeInterrupt();
  void DropTemporarySchema();
  void ShowSettings() {
    if (std::exchange(shown_settings_, settings_.version()) != settings_.version()) [[unlikely]]
      activity_.SetApplicationName(settings_.application_name);
  }

  // `statement` is null for a query.
  Status BeginStatement(const ast::Statement* statement);
  // With `sync` it commits first. `digest` is where that of `sql` is kept, or null.
  Status CompleteStatement(std::string_view sql, StatementDigest* digest,
                           const Completion& completion, bool sync);
  // Fails the transaction. The error's offset, if it has one, is into `sql`, of which
  // `statement` is the part that failed if that is known.
  Status Failed(Status error, std::string_view sql = {}, std::string_view statement = {});
  Status CompletePortal(const Portal& portal);

  // Sets `running` to each statement of several in turn.
  Status ExecuteText(std::string_view sql, bool sync, std::string_view& running);
  StatusOr<std::shared_ptr<PreparedStatement>> PrepareText(std::string_view sql,
                                                           std::span<const Oid> parameter_types);
  StatusOr<const std::shared_ptr<PreparedStatement>*> FindStatement(std::string_view name);
  Status Redescribe(PreparedStatement& prepared);
  Status OpenCursor(Portal& portal);
  Status BindPortal(std::string_view name, const std::shared_ptr<PreparedStatement>& prepared,
                    std::span<const Argument> arguments, std::span<const Format> formats);
  StatusOr<bool> RunPortal(Portal& portal, uint64_t max_rows);
  Status StartPortal(Portal& portal, uint64_t max_rows, RowSink& sink);

  Engine& engine_;
  Client& client_;
  std::mutex ownership_;
  int32_t id_ = 0;

  Settings settings_;
  Interrupt interrupt_;
  Transaction transaction_;
  std::unique_ptr<CatalogView> catalog_;
  std::optional<SessionContext> context_;
  std::optional<SessionState> state_;

  std::shared_ptr<PreparedStatement> unnamed_statement_;
  bool statement_begun_ = false;
  uint64_t pristine_settings_ = 0;  // Their version when nothing was left to reset.
  int error_position_ = 0;
  Status end_reason_;
  bool end_announced_ = false;
  SessionActivity activity_;
  uint64_t shown_settings_ = 0;  // Their version when `activity_` last saw them.

  // Reused from call to call.
  std::string key_;
  std::vector<Oid> described_types_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_LOCAL_SESSION_H_
