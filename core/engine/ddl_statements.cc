// Hands schema and maintenance statements to core/commands.
#include <utility>

#include "absl/strings/ascii.h"
#include "core/catalog/catalog_view.h"
#include "core/commands/ddl.h"
#include "core/commands/vacuum/vacuum.h"
#include "core/engine/engine.h"
#include "core/engine/statements.h"
#include "core/exec/constraints/constraint_checks.h"

namespace tenon {
namespace {

using Kind = ast::StatementKind;

class ConsumingSink final : public RowSink {
 public:
  explicit ConsumingSink(const std::function<Status(const Batch&)>& consume) : consume_(consume) {}

  Status Start(ResultEncoder& /*encoder*/) override { return OkStatus(); }
  Status Add(const Batch& batch) override { return consume_(batch); }

 private:
  const std::function<Status(const Batch&)>& consume_;
};

class StatementHost final : public DdlHost {
 public:
  StatementHost(SessionState& session, const StatementCall& call)
      : session_(session), call_(call) {}

  StatusOr<std::vector<Column>> Describe(const ast::Statement& query) override {
    if (const auto* execute = query.TryAs<ast::Execute>()) {
      ASSIGN_OR_RETURN(const auto prepared, FindPrepared(session_, execute->name));
      if (prepared->statement == nullptr || prepared->statement->kind != Kind::kSelect) {
        return SqlError(sqlstate::kWrongObjectType, "prepared statement is not a SELECT");
      }
    }
    ASSIGN_OR_RETURN(const QuerySignature signature,
                     SignatureOf(session_, query, call_.parameter_types));
    std::vector<Column> columns;
    for (const ResultField& field : signature.shape.fields)
      columns.push_back({field.name, signature.shape.types[columns.size()]});
    return columns;
  }

  Status Run(const ast::Statement& query,
             const std::function<Status(const Batch&)>& consume) override {
    ASSIGN_OR_RETURN(const std::shared_ptr<QueryRunner> runner, ReadyQuery(session_, call_, query));
    ConsumingSink sink(consume);
    return runner->Run(sink).status();
  }

  Status RequireOwnTransaction(std::string_view command) override {
    return session_.block.RequireOwnTransaction(command);
  }
  Status CommitAndBegin() override { return session_.block.CommitAndBegin(); }

  Status RequireUnused(const Table& table, std::string_view command) override {
    const bool is_read = session_.portals.Reads(table.oid);
    if (!is_read && !HasDeferredChecks(session_.context, table.oid)) return OkStatus();
    return SqlError(
        sqlstate::kObjectInUse, "cannot ", command, ' ', Quoted(table.name), " because it ",
        is_read ? "is being used by active queries in this session" : "has pending trigger events");
  }

  void TerminateSessions(Oid database) override {
    session_.engine.sessions().TerminateDatabase(database, session_.context.process_id);
  }

  StatusOr<std::string> LoadPlugin(std::string_view name) override {
    RETURN_IF_ERROR(RequireSuperuser(session_.context, "load a plugin"));
    ASSIGN_OR_RETURN(PluginSummary plugin, session_.engine.EnsurePlugin(name));
    return std::move(plugin.version);
  }

 private:
  SessionState& session_;
  const StatementCall& call_;
};

// The first words of a statement, such as "DROP TABLE".
std::string CommandName(const StatementCall& call) {
  Lexer lexer(std::string_view(call.script->sql).substr(call.statement.offset));
  std::string name = absl::AsciiStrToUpper(std::string(lexer.Next().text));
  if (name == "CREATE" || name == "ALTER" || name == "DROP")
    Append(name, ' ', absl::AsciiStrToUpper(std::string(lexer.Next().text)));
  return name;
}

}  // namespace

StatusOr<Outcome> RunSchemaStatement(SessionState& session, const StatementCall& call) {
  SessionContext& context = session.context;
  const ast::Statement& statement = call.statement;
  StatementHost host(session, call);
  switch (statement.kind) {
    case Kind::kLock:
      RETURN_IF_ERROR(RunLock(session, statement.As<ast::Lock>()));
      return Outcome{"LOCK TABLE"};
    case Kind::kSetConstraints:
      session.block.WarnOutsideBlock("SET CONSTRAINTS");
      RETURN_IF_ERROR(SetConstraints(context, statement.As<ast::SetConstraints>()));
      return Outcome{"SET CONSTRAINTS"};
    case Kind::kCheckpoint:
      RETURN_IF_ERROR(RequireSuperuser(context, "execute CHECKPOINT command"));
      RETURN_IF_ERROR(context.store().storage().Checkpoint());
      return Outcome{"CHECKPOINT"};
    case Kind::kVacuum:
      context.transaction().BeginStatement();
      RETURN_IF_ERROR(RunVacuum(context, host, statement.As<ast::Vacuum>()));
      return Outcome{statement.As<ast::Vacuum>().analyze_only ? "ANALYZE" : "VACUUM"};
    default:
      break;
  }
  if (!IsDdl(statement)) return NotSupported(CommandName(call));
  if (statement.kind != Kind::kReindex) RETURN_IF_ERROR(CheckMayWrite(context, CommandName(call)));
  context.transaction().BeginStatement();
  ASSIGN_OR_RETURN(std::string tag, RunDdl(context, host, statement));
  return Outcome{std::move(tag)};
}

}  // namespace tenon
