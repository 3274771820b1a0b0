// What clients ask of a LocalSession.
#include <utility>

#include "core/base/utf8.h"
#include "core/engine/local_session.h"
#include "core/engine/statements.h"

namespace tenon {
namespace {

Status NoSuchPortal(std::string_view name) {
  return SqlError(sqlstate::kInvalidCursorName, "portal ", Quoted(name), " does not exist");
}

std::string_view TextOf(const PreparedStatement* prepared) {
  return prepared != nullptr ? std::string_view(prepared->script->sql) : std::string_view();
}

std::string_view TextOf(std::string_view script, const ast::Statement& statement) {
  return script.substr(statement.offset, statement.length);
}

}  // namespace

Status LocalSession::BeginStatement(const ast::Statement* statement) {
  RETURN_IF_ERROR(CheckInterrupt());
  RETURN_IF_ERROR(state_->block.CheckUsable(statement));
  state_->timers.StartStatement();
  if (std::exchange(statement_begun_, true)) {
    state_->block.Enter();
    return OkStatus();
  }
  context_->BeginStatementClock();
  state_->block.Enter();
  activity_.BeginStatement(context_->statement_time(), context_->transaction_time());
  ShowSettings();
  state_->reporter.Begin();
  return OkStatus();
}

Status LocalSession::CompleteStatement(std::string_view sql, StatementDigest* digest,
                                       const Completion& completion, bool sync) {
  state_->timers.EndStatement();
  RETURN_IF_ERROR(state_->block.EndStatement());
  if (sync) RETURN_IF_ERROR(state_->block.Sync());
  statement_begun_ = false;
  if (!sql.empty()) state_->reporter.Succeeded(sql, digest, completion.row_count.value_or(0));
  return client_.Complete(completion);
}

Status LocalSession::CompletePortal(const Portal& portal) {
  PreparedStatement* prepared = portal.prepared.get();
  const bool has_text = prepared != nullptr && prepared->statement != nullptr;
  return CompleteStatement(has_text ? TextOf(prepared->script->sql, *prepared->statement) : "",
                           has_text ? &prepared->digest : nullptr,
                           {portal.outcome.tag, portal.outcome.row_count}, false);
}

Status LocalSession::Execute(std::string_view sql, bool sync) {
  unnamed_statement_.reset();
  state_->portals.Close("");
  activity_.SetQuery(sql);
  std::string_view running;
  Status status = ExecuteText(sql, sync, running);
  return status.ok() ? status : Failed(std::move(status), sql, running);
}

Status LocalSession::ExecuteText(std::string_view sql, bool sync, std::string_view& running) {
  TransactionBlock& block = state_->block;
  if (block.state() != TransactionBlock::State::kFailed) {
    ASSIGN_OR_RETURN(const std::shared_ptr<QueryRunner> runner,
                     state_->cache.ReadyText(sql, [this] { return BeginStatement(nullptr); }));
    if (runner != nullptr) {
      ClientSink sink(client_);
      ASSIGN_OR_RETURN(const uint64_t count, runner->Run(sink));
      return CompleteStatement(sql, &state_->cache.digest_of_text(), {runner->query().tag, count},
                               sync);
    }
  }
  RETURN_IF_ERROR(end_reason_);
  state_->timers.StartStatement();  // A long text takes long to parse.
  ASSIGN_OR_RETURN(const std::shared_ptr<const Script> script, ParseScript(*context_, sql));
  const std::vector<const ast::Statement*>& statements = script->parsed.statements;
  if (statements.empty()) {
    state_->timers.EndStatement();
    if (sync) RETURN_IF_ERROR(block.Sync());
    return client_.Complete({});
  }
  for (const ast::Statement* statement : statements) {
    running = TextOf(sql, *statement);
    RETURN_IF_ERROR(BeginStatement(statement));
    if (statements.size() > 1 || !sync) block.ShareImplicit();
    ClientSink sink(client_);
    ASSIGN_OR_RETURN(const Outcome outcome, RunStatement(*state_, {script, *statement}, sink));
    RETURN_IF_ERROR(CompleteStatement(running, nullptr, {outcome.tag, outcome.row_count},
                                      sync && statement == statements.back()));
  }
  return OkStatus();
}

Status LocalSession::Prepare(std::string_view name, std::string_view sql,
                             std::span<const Oid> parameter_types) {
  if (name.empty()) unnamed_statement_.reset();
  activity_.SetQuery(sql);
  StatusOr<std::shared_ptr<PreparedStatement>> prepared = PrepareText(sql, parameter_types);
  if (!prepared.ok()) return Failed(std::move(prepared).status(), sql);
  if (name.empty()) {
    unnamed_statement_ = *std::move(prepared);
    return OkStatus();
  }
  Status status = CheckText(name);
  if (status.ok()) status = NamePrepared(*state_, name, *std::move(prepared));
  return status.ok() ? status : Failed(std::move(status));
}

StatusOr<std::shared_ptr<PreparedStatement>> LocalSession::PrepareText(
    std::string_view sql, std::span<const Oid> parameter_types) {
  MakePreparedKey(sql, parameter_types, key_);
  std::shared_ptr<PreparedStatement> prepared = state_->cache.Find(key_);
  std::shared_ptr<const Script> script = prepared != nullptr ? prepared->script : nullptr;
  if (script == nullptr) {
    state_->timers.StartStatement();
    ASSIGN_OR_RETURN(script, ParseScript(*context_, sql));
  }
  const std::vector<const ast::Statement*>& statements = script->parsed.statements;
  if (statements.size() > 1) {
    return SqlError(sqlstate::kSyntaxError,
                    "cannot insert multiple commands into a prepared statement");
  }
  const ast::Statement* statement = statements.empty() ? nullptr : statements.front();
  RETURN_IF_ERROR(BeginStatement(statement));
  if (prepared != nullptr && prepared->described_at == catalog_->version() &&
      prepared->described_in == CurrentPlanContext(*context_)) {
    return prepared;
  }
  ASSIGN_OR_RETURN(prepared,
                   PrepareStatement(*state_, std::move(script), statement, parameter_types));
  if (statement != nullptr &&
      (IsQuery(*statement) || statement->kind == ast::StatementKind::kTransaction)) {
    prepared->key = key_;
    state_->cache.Remember(prepared);
  }
  return prepared;
}

Status LocalSession::Bind(std::string_view portal, std::string_view statement,
                          std::span<const Argument> arguments, std::span<const Format> formats) {
  const StatusOr<const std::shared_ptr<PreparedStatement>*> prepared = FindStatement(statement);
  if (!prepared.ok()) return Failed(prepared.status());
  Status status = BindPortal(portal, **prepared, arguments, formats);
  return status.ok() ? status : Failed(std::move(status), TextOf((*prepared)->get()));
}

StatusOr<const std::shared_ptr<PreparedStatement>*> LocalSession::FindStatement(
    std::string_view name) {
  if (name.empty() && unnamed_statement_ != nullptr) return &unnamed_statement_;
  const auto found = state_->prepared.find(name);
  if (found != state_->prepared.end()) return &found->second;
  return FindPrepared(*state_, name).status();
}

Status LocalSession::BindPortal(std::string_view name,
                                const std::shared_ptr<PreparedStatement>& prepared,
                                std::span<const Argument> arguments,
                                std::span<const Format> formats) {
  const ast::Statement* statement = prepared->statement;
  QuerySignature& signature = prepared->signature;
  if (arguments.size() != signature.parameter_types.size()) {
    return SqlError(sqlstate::kProtocolViolation, "bind message supplies ", arguments.size(),
                    " parameters, but the prepared statement requires ",
                    signature.parameter_types.size());
  }
  activity_.SetQuery(prepared->script);
  RETURN_IF_ERROR(BeginStatement(statement));
  ASSIGN_OR_RETURN(Portal * portal, state_->portals.Open(name, state_->block.last_savepoint()));
  if (statement != nullptr && IsQuery(*statement)) {
    ASSIGN_OR_RETURN(portal->runner, state_->cache.Ready(*prepared, arguments));
    // Other statements may run before a named portal does, and must not change what it sees.
    if (!name.empty() && !portal->runner->query().has_side_effects)
      RETURN_IF_ERROR(OpenCursor(*portal));
  } else {
    RETURN_IF_ERROR(Redescribe(*prepared));
    for (size_t i = 0; i < arguments.size(); ++i) {
      Constant value(signature.parameter_types[i].width);
      RETURN_IF_ERROR(
          ArgumentReader(signature.parameter_types[i]).Read(*context_, arguments[i], value));
      portal->arguments.push_back(Value::At(value, 0));
    }
  }
  const size_t field_count = signature.shape.fields.size();
  if (formats.size() <= 1) {
    portal->formats.assign(field_count, formats.empty() ? Format::kText : formats[0]);
  } else if (formats.size() == field_count) {
    portal->formats.assign(formats.begin(), formats.end());
  } else {
    return SqlError(sqlstate::kProtocolViolation, "bind message has ", formats.size(),
                    " result formats but query has ", field_count, " columns");
  }
  portal->prepared = prepared;
  portal->state = Portal::State::kReady;
  return OkStatus();
}

// The result of FETCH or EXECUTE is that of whatever has the name now.
Status LocalSession::Redescribe(PreparedStatement& prepared) {
  const ast::Statement* statement = prepared.statement;
  if (statement == nullptr || (statement->kind != ast::StatementKind::kFetch &&
                               statement->kind != ast::StatementKind::kExecute)) {
    return OkStatus();
  }
  ASSIGN_OR_RETURN(prepared.signature,
                   SignatureOf(*state_, *statement, prepared.signature.parameter_types));
  return OkStatus();
}

Status LocalSession::OpenCursor(Portal& portal) {
  portal.outcome = {std::string(portal.runner->query().tag), 0};
  ASSIGN_OR_RETURN(portal.cursor,
                   Cursor::Open(*context_, std::move(portal.runner), /*scrolls=*/false));
  return OkStatus();
}

StatusOr<bool> LocalSession::Run(std::string_view name, uint64_t max_rows) {
  Portal* portal = state_->portals.Find(name);
  if (portal == nullptr) {
    const Status usable = state_->block.CheckUsable(nullptr);
    return Failed(usable.ok() ? NoSuchPortal(name) : usable);
  }
  const ast::Statement* statement =
      portal->prepared != nullptr ? portal->prepared->statement : nullptr;
  if (portal->prepared != nullptr) activity_.SetQuery(portal->prepared->script);
  if (Status begun = BeginStatement(statement); !begun.ok()) return Failed(std::move(begun));
  const bool has_no_more_rows =
      portal->state == Portal::State::kDone && portal->prepared->signature.returns_rows;
  if (portal->state != Portal::State::kReady && !has_no_more_rows) {
    return Failed(SqlError(sqlstate::kObjectNotInPrerequisiteState, "portal ", Quoted(name),
                           " cannot be run"));
  }
  if (has_no_more_rows) {
    if (portal->outcome.row_count) portal->outcome.row_count = 0;
    if (Status status =
            CompleteStatement({}, nullptr, {portal->outcome.tag, portal->outcome.row_count}, false);
        !status.ok())
      return Failed(status);
    return true;
  }

  // The statement may end the transaction, or close its own portal.
  const uint64_t ended_before = state_->block.ended_transactions();
  portal->state = Portal::State::kRunning;
  StatusOr<bool> finished = RunPortal(*portal, max_rows);
  if (!finished.ok()) [[unlikely]] {
    portal->state = Portal::State::kFailed;
    const std::shared_ptr<PreparedStatement> prepared = portal->prepared;
    if (state_->block.ended_transactions() != ended_before) state_->portals.Close(name);
    return Failed(std::move(finished).status(), TextOf(prepared.get()));
  }
  portal->state = portal->cursor != nullptr ? Portal::State::kReady : Portal::State::kDone;
  if (state_->block.ended_transactions() != ended_before) state_->portals.Close(name);
  return finished;
}

StatusOr<bool> LocalSession::RunPortal(Portal& portal, uint64_t max_rows) {
  ClientSink sink(client_, portal.formats);
  if (portal.cursor == nullptr) RETURN_IF_ERROR(StartPortal(portal, max_rows, sink));
  if (portal.cursor != nullptr) {
    const int64_t wanted = max_rows == 0 ? ast::Fetch::kAll : static_cast<int64_t>(max_rows);
    ASSIGN_OR_RETURN(const uint64_t rows,
                     portal.cursor->Fetch(ast::Fetch::Direction::kForward, wanted, &sink));
    if (max_rows != 0 && rows == max_rows) {
      statement_begun_ = false;
      state_->timers.EndStatement();
      return false;
    }
    if (portal.outcome.row_count) portal.outcome.row_count = rows;
  }
  RETURN_IF_ERROR(CompletePortal(portal));
  return true;
}

// Either sends the whole result, or leaves the portal with a cursor to send it from.
Status LocalSession::StartPortal(Portal& portal, uint64_t max_rows, RowSink& sink) {
  const PreparedStatement& prepared = *portal.prepared;
  RowSink* destination = &sink;
  if (max_rows != 0 && prepared.signature.returns_rows) {
    if (portal.runner != nullptr && !portal.runner->query().has_side_effects)
      return OpenCursor(portal);
    portal.cursor = std::make_unique<Cursor>(*context_);
    destination = portal.cursor.get();
  }
  if (portal.runner != nullptr) {
    const std::shared_ptr<QueryRunner> runner = std::move(portal.runner);
    ASSIGN_OR_RETURN(portal.outcome.row_count, runner->Run(*destination));
    portal.outcome.tag = runner->query().tag;
  } else if (prepared.statement == nullptr) {
    portal.outcome = {};
  } else {
    const StatementCall call{prepared.script, *prepared.statement,
                             prepared.signature.parameter_types, portal.arguments};
    ASSIGN_OR_RETURN(portal.outcome, RunStatement(*state_, call, *destination));
  }
  if (portal.cursor != nullptr && !portal.cursor->has_shape()) portal.cursor.reset();
  return OkStatus();
}

StatusOr<Description> LocalSession::DescribeStatement(std::string_view name) {
  const StatusOr<const std::shared_ptr<PreparedStatement>*> found = FindStatement(name);
  if (!found.ok()) return Failed(found.status());
  PreparedStatement& prepared = ***found;
  Status status = Redescribe(prepared);
  if (status.ok() && prepared.signature.returns_rows) status = state_->block.CheckUsable(nullptr);
  if (!status.ok()) return Failed(std::move(status));
  described_types_.clear();
  for (const TypeRef& type : prepared.signature.parameter_types)
    described_types_.push_back(type.oid);
  return Description{
      described_types_, prepared.signature.shape.fields, {}, prepared.signature.returns_rows};
}

StatusOr<Description> LocalSession::DescribePortal(std::string_view name) {
  const Portal* portal = state_->portals.Find(name);
  if (portal == nullptr) return Failed(NoSuchPortal(name));
  if (portal->prepared != nullptr) {
    const QuerySignature& signature = portal->prepared->signature;
    return Description{{}, signature.shape.fields, portal->formats, signature.returns_rows};
  }
  if (portal->cursor == nullptr) return Failed(NoSuchPortal(name));
  return Description{{}, portal->cursor->shape().fields, portal->formats, true};
}

void LocalSession::CloseStatement(std::string_view name) {
  if (name.empty()) return unnamed_statement_.reset();
  const auto found = state_->prepared.find(name);
  if (found != state_->prepared.end()) state_->prepared.erase(found);
}

Status LocalSession::Sync() {
  statement_begun_ = false;
  state_->timers.EndStatement();
  Status status = end_reason_.ok() ? state_->block.Sync() : end_reason_;
  return status.ok() ? status : Failed(std::move(status));
}

Status LocalSession::Set(std::string_view name, std::string_view value, bool local) {
  Status status = CheckText(Cat(name, ' ', value));
  if (status.ok()) status = BeginStatement(nullptr);
  if (status.ok())
    status = settings_.Set(name, value,
                           local ? Settings::Lifetime::kTransaction : Settings::Lifetime::kSession);
  statement_begun_ = false;
  state_->timers.EndStatement();
  return status.ok() ? status : Failed(std::move(status));
}

}  // namespace tenon
