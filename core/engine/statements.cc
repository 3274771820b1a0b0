#include "core/engine/statements.h"

#include <chrono>

#include "core/catalog/catalog_view.h"
#include "core/catalog/privileges.h"
#include "core/commands/explain/explain.h"
#include "core/exec/constraints/constraint_checks.h"
#include "core/sql/parse/ast_ddl.h"
#include "core/sql/parse/ast_query.h"

namespace tenon {
namespace {

using Kind = ast::StatementKind;

ResultShape ExplainShape() {
  const std::string name = "QUERY PLAN";
  return TextShape({&name, 1});
}

// The error, which is about another text than the client's, without a position.
Status WithoutOffset(const Status& error) {
  Report report = ReportOf(error);
  report.offset = -1;
  return SqlError(std::move(report));
}

StatusOr<Outcome> RunQuery(SessionState& session, const StatementCall& call, RowSink& sink) {
  ASSIGN_OR_RETURN(const std::shared_ptr<QueryRunner> runner,
                   ReadyQuery(session, call, call.statement));
  ASSIGN_OR_RETURN(const uint64_t count, runner->Run(sink));
  return Outcome{std::string(runner->query().tag), count};
}

Status RunExplain(SessionState& session, const StatementCall& call, RowSink& sink) {
  const auto& explain = call.statement.As<ast::Explain>();
  ExplainOptions options;
  for (const ast::Option& option : explain.options) {
    RETURN_IF_ERROR(WithOffset(options.Set(option.name, option.value), option.offset));
  }
  const ast::Statement* query = explain.statement;
  if (const auto* declare = query->TryAs<ast::DeclareCursor>()) query = declare->query;
  if (!IsQuery(*query) && query->kind != Kind::kExecute)
    return NotSupported("EXPLAIN of this statement");

  const auto start = std::chrono::steady_clock::now();
  ASSIGN_OR_RETURN(const std::shared_ptr<QueryRunner> runner, ReadyQuery(session, call, *query));
  const std::chrono::duration<double, std::milli> planning =
      std::chrono::steady_clock::now() - start;
  if (options.analyze)
    RETURN_IF_ERROR(CheckMayWrite(session.context, runner->query().write_command));
  session.context.transaction().BeginStatement();
  ASSIGN_OR_RETURN(const std::vector<std::string> lines,
                   Explain(session.context, *runner->query().plan, runner->query().parameter_types,
                           runner->ParameterValues(), options, planning.count()));
  RETURN_IF_ERROR(RunStatementChecks(session.context));
  return SendTextRows(session.context, ExplainShape(), lines, sink);
}

StatusOr<Outcome> RunDeallocate(SessionState& session, const ast::Deallocate& deallocate) {
  if (deallocate.name.empty()) {
    session.prepared.clear();
    return Outcome{"DEALLOCATE ALL"};
  }
  RETURN_IF_ERROR(FindPrepared(session, deallocate.name).status());
  session.prepared.erase(deallocate.name);
  return Outcome{"DEALLOCATE"};
}

StatusOr<Outcome> Tagged(const Status& status, const char* tag) {
  if (!status.ok()) return status;
  return Outcome{tag};
}

// The statement within, whose parameters are those of the whole; or null.
const ast::Statement* InnerStatement(const ast::Statement& statement) {
  if (const auto* explain = statement.TryAs<ast::Explain>()) return explain->statement;
  if (const auto* declare = statement.TryAs<ast::DeclareCursor>()) return declare->query;
  if (const auto* create = statement.TryAs<ast::CreateTableAs>()) return create->query;
  return nullptr;
}

}  // namespace

StatusOr<Outcome> RunStatement(SessionState& session, const StatementCall& call, RowSink& sink) {
  const ast::Statement& statement = call.statement;
  if (IsQuery(statement)) return RunQuery(session, call, sink);
  switch (statement.kind) {
    case Kind::kTransaction: {
      ASSIGN_OR_RETURN(const std::string_view tag,
                       session.block.Run(statement.As<ast::Transaction>()));
      return Outcome{std::string(tag)};
    }
    case Kind::kSet:
      return RunSet(session, statement.As<ast::Set>());
    case Kind::kShow:
      return Tagged(RunShow(session.context, statement.As<ast::Show>(), sink), "SHOW");
    case Kind::kDiscard:
      return RunDiscard(session, statement.As<ast::Discard>().form);
    case Kind::kExplain:
      return Tagged(RunExplain(session, call, sink), "EXPLAIN");
    case Kind::kCopy: {
      ASSIGN_OR_RETURN(const uint64_t rows, RunCopy(session, call));
      return Outcome{"COPY", rows};
    }
    case Kind::kPrepare:
      return Tagged(RunPrepare(session, call), "PREPARE");
    case Kind::kExecute:
      return RunQuery(session, call, sink);
    case Kind::kDeallocate:
      return RunDeallocate(session, statement.As<ast::Deallocate>());
    case Kind::kDeclareCursor:
      return Tagged(RunDeclareCursor(session, call), "DECLARE CURSOR");
    case Kind::kFetch:
      return RunFetch(session, statement.As<ast::Fetch>(), sink);
    case Kind::kCloseCursor:
      return RunCloseCursor(session, statement.As<ast::CloseCursor>());
    default:
      return RunSchemaStatement(session, call);
  }
}

StatusOr<QuerySignature> SignatureOf(SessionState& session, const ast::Statement& statement,
                                     std::span<const TypeRef> parameter_types) {
  if (IsQuery(statement)) return DescribeQuery(session.context, {&statement, parameter_types});
  QuerySignature signature{{parameter_types.begin(), parameter_types.end()}};
  if (const ast::Statement* inner = InnerStatement(statement)) {
    ASSIGN_OR_RETURN(const QuerySignature within, SignatureOf(session, *inner, parameter_types));
    signature.parameter_types = within.parameter_types;
  }
  const auto returns = [&](ResultShape shape) {
    signature.shape = std::move(shape);
    signature.returns_rows = true;
  };
  if (statement.kind == Kind::kExplain) returns(ExplainShape());
  if (const auto* show = statement.TryAs<ast::Show>()) returns(ShowShape(session.context, *show));
  if (const auto* fetch = statement.TryAs<ast::Fetch>(); fetch != nullptr && !fetch->is_move) {
    const Portal* portal = session.portals.Find(fetch->cursor);
    if (portal != nullptr && portal->cursor != nullptr) returns(portal->cursor->shape());
  }
  if (const auto* execute = statement.TryAs<ast::Execute>()) {
    const auto found = session.prepared.find(execute->name);
    if (found != session.prepared.end() && found->second->signature.returns_rows)
      returns(found->second->signature.shape);
  }
  return signature;
}

StatusOr<std::shared_ptr<QueryRunner>> ReadyQuery(SessionState& session, const StatementCall& call,
                                                  const ast::Statement& query) {
  const auto* execute = query.TryAs<ast::Execute>();
  if (execute == nullptr) {
    const bool for_cursor = call.statement.kind == Kind::kDeclareCursor;
    return session.cache.ReadyOnce({&query, call.parameter_types, {}, for_cursor},
                                   StoredArguments(call.parameters));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<PreparedStatement> prepared,
                   FindPrepared(session, execute->name));
  if (prepared->statement == nullptr || !IsQuery(*prepared->statement)) {
    return NotSupported("EXECUTE of a statement that is not a query");
  }
  ASSIGN_OR_RETURN(const std::vector<Value> values,
                   EvaluateArguments(session, *execute, *prepared));
  StatusOr<std::shared_ptr<QueryRunner>> runner =
      session.cache.Ready(*prepared, StoredArguments(values));
  if (!runner.ok()) return WithoutOffset(runner.status());
  return runner;
}

Status RequireSuperuser(SessionContext& session, std::string_view action) {
  if (IsSuperuser(session.catalog(), session.catalog().role())) return OkStatus();
  return SqlError(sqlstate::kInsufficientPrivilege, "permission denied to ", action)
      .Detail("Only a superuser may.");
}

}  // namespace tenon
