#include "core/engine/local_session.h"

#include <utility>

#include "core/base/log.h"
#include "core/base/utf8.h"
#include "core/catalog/catalog.h"
#include "core/catalog/privileges.h"
#include "core/catalog/sequence_store.h"
#include "core/commands/ddl.h"
#include "core/engine/acting_role.h"
#include "core/engine/engine.h"
#include "core/engine/session_functions.h"
#include "core/engine/statements.h"
#include "core/heap/store.h"

namespace tenon {
namespace {

std::string_view SeverityName(MessageLevel level) {
  constexpr std::string_view kNames[] = {"DEBUG", "LOG", "NOTICE", "WARNING", "WARNING"};
  return kNames[static_cast<int>(level)];
}

int32_t ActivityWhileUnlocked(TransactionBlock::State block) {
  switch (block) {
    case TransactionBlock::State::kNone:
      return TENON_ACTIVITY_IDLE;
    case TransactionBlock::State::kFailed:
      return TENON_ACTIVITY_IN_FAILED_TRANSACTION;
    default:
      return TENON_ACTIVITY_IN_TRANSACTION;
  }
}

}  // namespace

SessionState::SessionState(Engine& server, Client& peer, SessionContext& session)
    : engine(server),
      client(peer),
      context(session),
      timers(server.timeouts(), session.interrupt(), session.settings()),
      observers(server.plugin_hooks(), session),
      reporter(session, observers, server.timeouts().clock()),
      cache(session, server.plan_cache()),
      block(session, portals, timers, observers) {
  session.attachment<SessionLink>().state = this;
}

LocalSession::LocalSession(Engine& engine, Client& client)
    : engine_(engine),
      client_(client),
      settings_(engine.setting_registry()),
      transaction_(engine.store().transactions(), interrupt_) {}

StatusOr<std::unique_ptr<Session>> LocalSession::Connect(Engine& engine, const Login& login,
                                                         Client& client) {
  std::unique_ptr<LocalSession> session(new LocalSession(engine, client));
  {
    const std::lock_guard lock(session->ownership_);
    RETURN_IF_ERROR(session->LogIn(login));
  }
  return session;
}

Status LocalSession::LogIn(const Login& login) {
  RETURN_IF_ERROR(CheckText(Cat(login.role, login.database)));
  const Ref<Role> role = CatalogView(engine_.catalog(), transaction_).FindRole(login.role);
  if (role == nullptr || !role->can_login) {
    return SqlError(sqlstate::kInvalidAuthorizationSpecification, "role ", Quoted(login.role),
                    role == nullptr ? " does not exist" : " is not permitted to log in");
  }
  ASSIGN_OR_RETURN(catalog_, engine_.catalog().Connect(transaction_, login.database));
  const Ref<SqlDatabase> database = catalog_->Find<SqlDatabase>(catalog_->database());
  RETURN_IF_ERROR(CheckPrivileges(*catalog_, role->oid, *database, kConnectPrivilege));
  RETURN_IF_ERROR(ApplyLoginSettings(*role, *database, login));
  RETURN_IF_ERROR(ActingRole(*catalog_, role->oid, *settings_.Get("role")).status());

  context_.emplace(engine_.server_context(), settings_, interrupt_, transaction_, *catalog_);
  context_->login_role = AuthenticatedRole::Of(*context_).oid = role->oid;
  AuthenticatedRole::Of(*context_).name = role->name;
  RETURN_IF_ERROR(AuthenticatedRole::Of(*context_)
                      .SessionRole(*catalog_, *settings_.Get("session_authorization"))
                      .status());
  context_->set_notice_handler([this](MessageLevel level, const Report& report) {
    client_.Notice(SeverityName(level), report);
  });
  state_.emplace(engine_, client_, *context_);
  activity_.Start({.database = database->oid,
                   .login_role = role->oid,
                   .client_port = login.client_port,
                   .client_address = login.client_address,
                   .protocol = login.protocol,
                   .session_start = CurrentTimestamp(),
                   .session_number = transaction_.session_number(),
                   .interrupt = &interrupt_});
  ShowSettings();
  SessionDirectory& directory = engine_.sessions();
  ASSIGN_OR_RETURN(id_, directory.Add(*this, *role, *database));
  context_->process_id = id_;
  interrupt_.SetWaker([this, &directory] { directory.RequestAttention(id_); });
  catalog_->SetIdentity(role->oid, settings_.search_path);
  state_->observers.CatchUp();
  return OkStatus();
}

Status LocalSession::ApplyLoginSettings(const Role& role, const SqlDatabase& database,
                                        const Login& login) {
  // Whoever stored these had the right to.
  for (const std::vector<Option>* stored : {&database.settings, &role.settings}) {
    for (const Option& option : *stored) {
      LogIfError(settings_.Set(option.name, option.value, Settings::Lifetime::kLogin),
                 "applying a stored setting");
    }
  }
  settings_.set_superuser(role.superuser);
  settings_.SetInternal("is_superuser", role.superuser ? "on" : "off");
  settings_.SetInternal("session_authorization", role.name);
  for (const auto& [name, value] : login.settings) {
    RETURN_IF_ERROR(CheckText(Cat(name, ' ', value)));
    RETURN_IF_ERROR(settings_.Set(name, value, Settings::Lifetime::kLogin));
  }
  pristine_settings_ = settings_.version();
  return OkStatus();
}

LocalSession::~LocalSession() {
  if (id_ == 0) return;
  engine_.sessions().Remove(id_);
  interrupt_.SetWaker(nullptr);
  const std::lock_guard lock(ownership_);
  context_->set_notice_handler([](MessageLevel, const Report&) {});
  state_->block.Abort();
  unnamed_statement_.reset();
  const Oid temp_schema = catalog_->temp_schema();
  state_.reset();
  settings_.set_guard(nullptr);
  transaction_.options().report_leak = nullptr;
  if (temp_schema != kNoOid) DropTemporarySchema();
}

void LocalSession::DropTemporarySchema() {
  interrupt_.Clear();
  if (!interrupt_.terminated()) {
    transaction_.Begin();
    transaction_.BeginStatement();
    catalog_->Refresh();
    if (DropTemporaryObjects(*context_, /*schema_too=*/true).ok() && transaction_.Commit().ok())
      return;
    transaction_.Abort();
  }
  // A terminated session can no longer wait or write, so another does it.
  const Status status =
      engine_.RunInBackground(catalog_->database(), [&](SessionContext& helper) -> Status {
        const Oid schema = catalog_->temp_schema();
        ASSIGN_OR_RETURN(const Ref<CatalogObject> locked,
                         helper.catalog().Lock(schema, LockMode::kAccessExclusive));
        return locked == nullptr ? OkStatus() : helper.catalog().RemoveWithContents(schema);
      });
  LogIfError(status, "dropping temporary objects");
}

void LocalSession::lock() {
  ownership_.lock();
  state_->timers.EndIdling();
  error_position_ = 0;
  if (interrupt_.pending()) [[unlikely]] {
    // A cancel request that came while there was nothing to cancel.
    ServeInterrupt().IgnoreError();
    interrupt_.Clear();
  }
}

void LocalSession::unlock() {
  const TransactionBlock::State block = state_->block.state();
  state_->timers.StartIdling(block != TransactionBlock::State::kNone);
  activity_.Rest(ActivityWhileUnlocked(block));
  ShowSettings();
  const bool must_announce = !end_reason_.ok() && !end_announced_;
  ownership_.unlock();
  if (must_announce || interrupt_.pending()) [[unlikely]]
    engine_.sessions().RequestAttention(id_);
}

void LocalSession::AttendWhileIdle() {
  ServeInterrupt().IgnoreError();
  if (end_reason_.ok()) return;
  if (std::exchange(end_announced_, true)) return;
  state_->block.Abort();
  client_.SessionEnded();
}

Status LocalSession::ServeInterrupt() {
  Status status = interrupt_.Check();
  if (end_reason_.ok() && interrupt_.terminated()) end_reason_ = interrupt_.Peek();
  return end_reason_.ok() ? status : end_reason_;
}

void LocalSession::Cancel() {
  interrupt_.Raise(SqlError(sqlstate::kQueryCanceled, "canceling statement due to user request"));
}

void LocalSession::Fail() {
  statement_begun_ = false;
  state_->timers.EndStatement();
  if (interrupt_.pending()) {
    ServeInterrupt().IgnoreError();
    interrupt_.Clear();
  }
  end_reason_.ok() ? state_->block.Fail() : state_->block.Abort();
}

Status LocalSession::Failed(Status error, std::string_view sql, std::string_view statement) {
  const int offset = ReportOf(error).offset;
  const bool has_position =
      offset >= 0 && !sql.empty() && static_cast<size_t>(offset) <= sql.size();
  error_position_ = has_position ? static_cast<int>(CountCharacters(sql.substr(0, offset))) + 1 : 0;
  if (!sql.empty())
    state_->reporter.Failed(statement.empty() ? sql : statement, error, statement_begun_);
  Fail();
  return end_reason_.ok() ? std::move(error) : end_reason_;
}

Status LocalSession::Reset() {
  RETURN_IF_ERROR(end_reason_);
  state_->block.Abort();
  state_->portals.CloseAll();
  state_->prepared.clear();
  transaction_.UnlockSessionAdvisory();
  catalog_->sequences().Discard();
  if (settings_.version() == pristine_settings_ && catalog_->temp_schema() == kNoOid)
    return OkStatus();
  RETURN_IF_ERROR(RunAlone(
      [&](SessionContext&) { return RunDiscard(*state_, ast::Discard::Form::kAll).status(); }));
  pristine_settings_ = settings_.version();
  return OkStatus();
}

Status LocalSession::RunAlone(const std::function<Status(SessionContext&)>& work) {
  Status status = BeginStatement(nullptr);
  if (status.ok()) status = work(*context_);
  return status.ok() ? Sync() : Failed(std::move(status));
}

TransactionState LocalSession::transaction_state() const {
  switch (state_->block.state()) {
    case TransactionBlock::State::kExplicit:
      return TransactionState::kActive;
    case TransactionBlock::State::kFailed:
      return TransactionState::kFailed;
    default:
      return TransactionState::kIdle;
  }
}

std::string LocalSession::TypeName(TypeRef type) { return catalog_->FormatType(type); }

Oid LocalSession::ElementType(Oid type) {
  const Ref<Type> found = catalog_->FindType(type);
  return found != nullptr && found->kind == TypeKind::kArray ? found->element.oid : kNoOid;
}

StatusOr<Oid> LocalSession::FindType(std::string_view name) {
  const StatusOr<TypeRef> type = [&]() -> StatusOr<TypeRef> {
    RETURN_IF_ERROR(BeginStatement(nullptr));
    RETURN_IF_ERROR(CheckText(name));
    ASSIGN_OR_RETURN(const ast::TypeName parsed, ParseTypeName(name));
    return ResolveParameterType(*context_, parsed);
  }();
  if (!type.ok()) return Failed(type.status());
  return type->oid;
}

}  // namespace tenon
