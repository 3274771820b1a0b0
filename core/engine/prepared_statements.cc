// Statements that are parsed once and run by name.
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/engine/statements.h"
#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

constexpr size_t kMaxKeyBytes = 64 << 10;
constexpr size_t kMaxParameters = 65'535;
constexpr size_t kMaxPreparedStatements = 100'000;

}  // namespace

// The leading NUL keeps it apart from every key of SeparateLiterals.
void MakePreparedKey(std::string_view sql, std::span<const Oid> declared_types, std::string& key) {
  key.clear();
  if (sql.size() > kMaxKeyBytes || sql.find('\0') != std::string_view::npos) return;
  Append(key, '\0', sql, '\0');
  for (const Oid type : declared_types)
    key.append(reinterpret_cast<const char*>(&type), sizeof type);
}

StatusOr<std::shared_ptr<PreparedStatement>> PrepareStatement(SessionState& session,
                                                              std::shared_ptr<const Script> script,
                                                              const ast::Statement* statement,
                                                              std::span<const Oid> declared_types) {
  auto prepared = std::make_shared<PreparedStatement>();
  prepared->described_in = CurrentPlanContext(session.context);
  prepared->described_at = session.context.catalog().version();
  std::vector<TypeRef> types;
  for (const Oid oid : declared_types) {
    TypeRef& type = types.emplace_back();
    if (oid == 0 || oid == TENON_OID_UNKNOWN) continue;
    ASSIGN_OR_RETURN(const Ref<Type> found, RequireType(session.context, oid));
    type = found->ref();
  }
  if (statement != nullptr) {
    ASSIGN_OR_RETURN(prepared->signature, SignatureOf(session, *statement, types));
    types = prepared->signature.parameter_types;
  }
  if (types.size() > kMaxParameters) {
    return SqlError(sqlstate::kProgramLimitExceeded, "a statement can have at most ",
                    kMaxParameters, " parameters");
  }
  std::vector<Oid> resolved;
  for (const TypeRef& type : types) {
    resolved.push_back(type.oid);
    if (type.oid != 0) continue;
    return SqlError(sqlstate::kIndeterminateDatatype,
                    "could not determine data type of parameter $", resolved.size());
  }
  prepared->signature.parameter_types = std::move(types);
  if (statement != nullptr && IsQuery(*statement)) {
    // Plans are shared under the resolved types, which the catalog may come to infer otherwise.
    MakePreparedKey(std::string_view(script->sql).substr(statement->offset, statement->length),
                    resolved, prepared->plan_key);
  }
  prepared->script = std::move(script);
  prepared->statement = statement;
  return prepared;
}

Status NamePrepared(SessionState& session, std::string_view name,
                    std::shared_ptr<PreparedStatement> prepared) {
  if (session.prepared.size() == kMaxPreparedStatements) {
    return SqlError(sqlstate::kProgramLimitExceeded, "too many prepared statements");
  }
  if (session.prepared.emplace(name, std::move(prepared)).second) return OkStatus();
  return SqlError(sqlstate::kDuplicatePreparedStatement, "prepared statement ", Quoted(name),
                  " already exists");
}

StatusOr<std::shared_ptr<PreparedStatement>> FindPrepared(SessionState& session,
                                                          std::string_view name) {
  const auto found = session.prepared.find(name);
  if (found != session.prepared.end()) return found->second;
  if (name.empty())
    return SqlError(sqlstate::kInvalidSqlStatementName,
                    "unnamed prepared statement does not exist");
  return SqlError(sqlstate::kInvalidSqlStatementName, "prepared statement ", Quoted(name),
                  " does not exist");
}

Status RunPrepare(SessionState& session, const StatementCall& call) {
  const auto& prepare = call.statement.As<ast::Prepare>();
  std::vector<Oid> types;
  for (const ast::TypeName& name : prepare.parameter_types) {
    ASSIGN_OR_RETURN(const TypeRef type, ResolveParameterType(session.context, name));
    types.push_back(type.oid);
  }
  ASSIGN_OR_RETURN(auto prepared, PrepareStatement(session, call.script, prepare.statement, types));
  return NamePrepared(session, prepare.name, std::move(prepared));
}

StatusOr<std::vector<Value>> EvaluateArguments(SessionState& session, const ast::Execute& execute,
                                               const PreparedStatement& prepared) {
  const std::vector<TypeRef>& types = prepared.signature.parameter_types;
  std::vector<Value> values;
  if (types.empty()) return values;
  if (execute.arguments.size() != types.size()) {
    return SqlError(sqlstate::kSyntaxError, "wrong number of parameters for prepared statement ",
                    Quoted(execute.name))
        .Detail("Expected ", types.size(), " parameters but got ", execute.arguments.size(), ".");
  }
  for (size_t i = 0; i < types.size(); ++i) {
    ASSIGN_OR_RETURN(values.emplace_back(),
                     EvaluateArgument(session.context, *execute.arguments[i], types[i], i + 1));
  }
  return values;
}

}  // namespace tenon
