#include "core/engine/transaction_block.h"

#include <algorithm>

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/commands/ddl.h"
#include "core/engine/acting_role.h"
#include "core/host/session_observers.h"
#include "core/runtime/session_context.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

using Form = ast::Transaction::Form;

constexpr size_t kMaxSavepoints = 1'000'000;

Isolation IsolationOf(IsolationSetting setting) {
  return setting >= IsolationSetting::kRepeatableRead ? Isolation::kRepeatableRead
                                                      : Isolation::kReadCommitted;
}

Status OutsideBlock(std::string_view command) {
  return SqlError(sqlstate::kNoActiveSqlTransaction, command,
                  " can only be used in transaction blocks");
}

Status TooLate(std::string_view message) {
  return SqlError(sqlstate::kActiveSqlTransaction, message);
}

}  // namespace

TransactionBlock::TransactionBlock(SessionContext& session, Portals& portals, SessionTimers& timers,
                                   SessionObservers& observers)
    : session_(session),
      settings_(session.settings()),
      transaction_(session.transaction()),
      portals_(portals),
      timers_(timers),
      observers_(observers) {
  settings_.set_guard([this](const SettingDefinition& setting, std::string_view value) {
    return GuardSetting(setting, value);
  });
  transaction_.options().report_leak = [this](const ResourceKind& kind, uint64_t handle) {
    Warn(SqlError(sqlstate::kWarning, "resource was not released: ", kind.name, ' ', handle));
  };
}

void TransactionBlock::Enter() {
  if (state_ == State::kFailed) return;
  if (state_ == State::kNone) Begin();
  CatalogView& catalog = session_.catalog();
  catalog.Refresh();
  if (settings_.version() != seen_settings_ || catalog.version() != seen_catalog_) [[unlikely]]
    CatchUp();
}

void TransactionBlock::Begin() {
  settings_.transaction_isolation = settings_.default_transaction_isolation;
  settings_.transaction_read_only = settings_.default_transaction_read_only;
  settings_.transaction_deferrable = settings_.default_transaction_deferrable;
  transaction_.Begin(IsolationOf(settings_.transaction_isolation), settings_.transaction_read_only);
  session_.BeginTransactionClock();
  timers_.StartTransaction();
  state_ = State::kImplicit;
}

void TransactionBlock::CatchUp() {
  CatalogView& catalog = session_.catalog();
  session_.login_role = AuthenticatedRole::Of(session_)
                            .SessionRole(catalog, *settings_.Get("session_authorization"))
                            .value_or(kVanishedRole);
  const Oid role =
      ActingRole(catalog, session_.login_role, *settings_.Get("role")).value_or(kVanishedRole);
  catalog.SetIdentity(role, settings_.search_path);
  const bool superuser = IsSuperuser(catalog, role);
  settings_.set_superuser(superuser);
  if (const char* shown = superuser ? "on" : "off"; settings_.Get("is_superuser") != shown)
    settings_.SetInternal("is_superuser", shown);
  Transaction::Options& options = transaction_.options();
  options.synchronous_commit = settings_.synchronous_commit;
  options.lock_timeout = std::chrono::milliseconds(settings_.lock_timeout_ms);
  options.deadlock_timeout = std::chrono::milliseconds(settings_.deadlock_timeout_ms);
  timers_.StartTransaction();
  seen_settings_ = settings_.version();
  seen_catalog_ = catalog.version();
}

Status TransactionBlock::CheckEndsFailure(const ast::Statement* statement) const {
  const auto* control = statement != nullptr ? statement->TryAs<ast::Transaction>() : nullptr;
  if (control != nullptr && (control->form == Form::kCommit || control->form == Form::kRollback ||
                             control->form == Form::kRollbackTo)) {
    return OkStatus();
  }
  return SqlError(
      sqlstate::kInFailedSqlTransaction,
      "current transaction is aborted, commands ignored until end of transaction block");
}

Status TransactionBlock::RequireBlock(std::string_view command) const {
  return in_block() ? OkStatus() : OutsideBlock(command);
}

void TransactionBlock::WarnOutsideBlock(std::string_view command) const {
  if (!in_block()) Warn(OutsideBlock(command));
}

void TransactionBlock::Warn(const Status& warning) const {
  session_.Notify(MessageLevel::kWarning, warning);
}

Status TransactionBlock::RequireOwnTransaction(std::string_view command) {
  if (in_block())
    return SqlError(sqlstate::kActiveSqlTransaction, command,
                    " cannot run inside a transaction block");
  commits_after_statement_ = true;
  return OkStatus();
}

Status TransactionBlock::EndStatement() {
  if (state_ == State::kNone) return OkStatus();
  if (commits_after_statement_) return Commit();
  transaction_.EndStatement();
  shared_ = true;
  if (settings_.version() != seen_settings_) [[unlikely]]
    CatchUp();
  return OkStatus();
}

Status TransactionBlock::Commit() {
  Status status = portals_.PrepareCommit();
  if (status.ok() && session_.catalog().temp_schema() != kNoOid)
    status = RunOnCommitActions(session_);
  if (status.ok()) status = transaction_.Commit();
  if (!status.ok()) [[unlikely]] {
    Abort();
    return status;
  }
  portals_.Committed();
  settings_.Commit();
  Ended(true);
  return status;
}

Status TransactionBlock::CommitAndBegin() {
  RETURN_IF_ERROR(Commit());
  Enter();
  commits_after_statement_ = true;
  transaction_.BeginStatement();
  return OkStatus();
}

void TransactionBlock::RollBackWork() {
  portals_.RollBack(0);
  transaction_.Abort();
  settings_.RollbackTo(0);
  timers_.EndTransaction();
}

void TransactionBlock::Abort() {
  if (state_ == State::kNone) return;
  RollBackWork();
  Ended(false);
}

void TransactionBlock::Ended(bool committed) {
  timers_.EndTransaction();
  savepoints_.clear();
  state_ = State::kNone;
  shared_ = false;
  commits_after_statement_ = false;
  ++ended_transactions_;
  observers_.TransactionEnded(committed);
}

// Locks go at once, without waiting for the client's ROLLBACK.
void TransactionBlock::Fail() {
  if (state_ == State::kImplicit) Abort();
  if (state_ != State::kExplicit) return;
  savepoints_.empty() ? RollBackWork() : RollBackTo(savepoints_.size());
  state_ = State::kFailed;
}

void TransactionBlock::RollBackTo(size_t depth) {
  savepoints_.resize(depth);
  const Savepoint& savepoint = savepoints_.back();
  portals_.RollBack(savepoint.number);
  transaction_.RollbackTo(depth);
  settings_.RollbackTo(savepoint.settings_mark);
  settings_.transaction_read_only = savepoint.read_only;
  transaction_.set_read_only(savepoint.read_only);
}

Status TransactionBlock::GuardSetting(const SettingDefinition& setting, std::string_view value) {
  if (setting.name == "session_authorization")
    return AuthenticatedRole::Of(session_).SessionRole(session_.catalog(), value).status();
  if (setting.name == "role")
    return ActingRole(session_.catalog(), session_.login_role, value).status();
  if (!transaction_.active() || !setting.name.starts_with("transaction_")) return OkStatus();
  const bool has_queried = transaction_.has_taken_snapshot();
  const bool is_nested = !savepoints_.empty();
  if (setting.name == "transaction_isolation" && value != settings_.Get(setting.name)) {
    if (has_queried)
      return TooLate("SET TRANSACTION ISOLATION LEVEL must be called before any query");
    if (is_nested)
      return TooLate("SET TRANSACTION ISOLATION LEVEL must not be called in a subtransaction");
    transaction_.set_isolation(value == "repeatable read" ? Isolation::kRepeatableRead
                                                          : Isolation::kReadCommitted);
  } else if (setting.name == "transaction_read_only") {
    if (value == "off" && transaction_.read_only()) {
      if (is_nested)
        return TooLate("cannot set transaction read-write mode inside a read-only transaction");
      if (has_queried) return TooLate("transaction read-write mode must be set before any query");
    }
    transaction_.set_read_only(value == "on");
  } else if (setting.name == "transaction_deferrable") {
    if (is_nested)
      return TooLate("SET TRANSACTION [NOT] DEFERRABLE cannot be called within a subtransaction");
    if (has_queried)
      return TooLate("SET TRANSACTION [NOT] DEFERRABLE must be called before any query");
  }
  return OkStatus();
}

Status TransactionBlock::SetModes(const ast::TransactionModes& modes, std::string_view prefix) {
  const auto set = [&](std::string_view name, std::string_view value) {
    return settings_.Set(Cat(prefix, "transaction_", name), value);
  };
  if (!modes.isolation.empty()) RETURN_IF_ERROR(set("isolation", modes.isolation));
  if (modes.read_only) RETURN_IF_ERROR(set("read_only", *modes.read_only ? "on" : "off"));
  if (modes.deferrable) RETURN_IF_ERROR(set("deferrable", *modes.deferrable ? "on" : "off"));
  return OkStatus();
}

StatusOr<std::string_view> TransactionBlock::Run(const ast::Transaction& statement) {
  switch (statement.form) {
    case Form::kBegin:
    case Form::kStart:
      if (state_ == State::kExplicit) Warn(TooLate("there is already a transaction in progress"));
      RETURN_IF_ERROR(SetModes(statement.modes, ""));
      state_ = State::kExplicit;
      return statement.form == Form::kBegin ? "BEGIN" : "START TRANSACTION";
    case Form::kCommit:
    case Form::kRollback:
      return End(statement);
    case Form::kSetModes:
      WarnOutsideBlock("SET TRANSACTION");
      RETURN_IF_ERROR(SetModes(statement.modes, ""));
      return "SET";
    case Form::kSetSessionModes:
      RETURN_IF_ERROR(SetModes(statement.modes, "default_"));
      return "SET";
    default:
      RETURN_IF_ERROR(RunSavepointCommand(statement));
      if (statement.form == Form::kRollbackTo) return "ROLLBACK";
      return statement.form == Form::kSavepoint ? "SAVEPOINT" : "RELEASE";
  }
}

StatusOr<std::string_view> TransactionBlock::End(const ast::Transaction& statement) {
  const bool commits = statement.form == Form::kCommit && state_ != State::kFailed;
  const std::string_view tag = commits ? "COMMIT" : "ROLLBACK";
  if (state_ == State::kImplicit) {
    if (statement.chain) return OutsideBlock(Cat(tag, " AND CHAIN"));
    Warn(SqlError(sqlstate::kNoActiveSqlTransaction, "there is no transaction in progress"));
  }
  const IsolationSetting isolation = settings_.transaction_isolation;
  const bool read_only = settings_.transaction_read_only;
  const bool deferrable = settings_.transaction_deferrable;
  if (commits) {
    RETURN_IF_ERROR(Commit());
  } else {
    Abort();
  }
  if (statement.chain) {
    Enter();
    settings_.transaction_isolation = isolation;
    settings_.transaction_read_only = read_only;
    settings_.transaction_deferrable = deferrable;
    transaction_.set_isolation(IsolationOf(isolation));
    transaction_.set_read_only(read_only);
    state_ = State::kExplicit;
  }
  return tag;
}

Status TransactionBlock::RunSavepointCommand(const ast::Transaction& statement) {
  if (state_ == State::kImplicit) {
    if (statement.form == Form::kSavepoint) return OutsideBlock("SAVEPOINT");
    return OutsideBlock(statement.form == Form::kRelease ? "RELEASE SAVEPOINT"
                                                         : "ROLLBACK TO SAVEPOINT");
  }
  if (statement.form == Form::kSavepoint) {
    if (savepoints_.size() == kMaxSavepoints)
      return SqlError(sqlstate::kProgramLimitExceeded, "too many savepoints");
    transaction_.DefineSavepoint();
    savepoints_.push_back(
        {statement.savepoint, ++last_savepoint_, settings_.Mark(), transaction_.read_only()});
    return OkStatus();
  }
  const auto found = std::find_if(
      savepoints_.rbegin(), savepoints_.rend(),
      [&](const Savepoint& savepoint) { return savepoint.name == statement.savepoint; });
  if (found == savepoints_.rend()) {
    return SqlError(sqlstate::kInvalidSavepointSpecification, "savepoint ",
                    Quoted(statement.savepoint), " does not exist");
  }
  const size_t depth = savepoints_.rend() - found;
  if (statement.form == Form::kRollbackTo) {
    RollBackTo(depth);
    state_ = State::kExplicit;
    return OkStatus();
  }
  settings_.transaction_read_only = found->read_only;
  transaction_.set_read_only(found->read_only);
  transaction_.ReleaseSavepoint(depth);
  savepoints_.resize(depth - 1);
  return OkStatus();
}

}  // namespace tenon
