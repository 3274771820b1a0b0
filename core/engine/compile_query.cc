#include "core/engine/compile_query.h"

#include <algorithm>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/engine/query_runner.h"
#include "core/plan/planner.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/binder.h"
#include "core/sql/bind/standalone.h"
#include "core/sql/tree/program.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

using Kind = ast::StatementKind;

ResultShape ShapeOf(SessionContext& session, const BoundStatement& bound) {
  ResultShape shape;
  for (const ResultColumn& column : bound.columns) {
    const auto number =
        static_cast<int16_t>(column.table == kNoOid || column.column < 0 ? 0 : column.column + 1);
    AddField(session, {column.name, column.type, column.table, number}, shape);
  }
  return shape;
}

void Classify(Kind kind, const BoundStatement& bound, SessionContext& session,
              CompiledQuery& query) {
  constexpr std::string_view kTags[] = {"SELECT", "INSERT 0", "UPDATE", "DELETE"};
  query.tag = kTags[static_cast<int>(kind)];
  query.returns_rows = bound.returns_rows;
  query.counts_changes = kind != Kind::kSelect;
  query.has_side_effects = bound.changes_data;
  query.locks_rows = bound.locks_rows;
  query.position_tables = bound.positions;
  for (const RelationUse& use : bound.relations) {
    const std::pair lock(use.oid, use.mode);
    if (std::find(query.locks.begin(), query.locks.end(), lock) == query.locks.end())
      query.locks.push_back(lock);
    if (use.mode == LockMode::kAccessShare) continue;
    // A read-only transaction may write to temporary tables.
    const Ref<CatalogObject> relation = session.catalog().FindObject(use.oid);
    if (relation != nullptr && relation->temporary) continue;
    query.write_command =
        kind == Kind::kSelect && !bound.changes_data ? "SELECT FOR UPDATE" : query.tag.substr(0, 6);
  }
}

// Returns false if the binder made a parameter of a token that is not among the literals.
bool TraceLiterals(std::span<const Token> literals, const BoundStatement& bound,
                   CompiledQuery& query) {
  std::vector<bool> is_lifted(literals.size());
  for (const HiddenParameter& hidden : bound.hidden_parameters) {
    const auto found =
        std::lower_bound(literals.begin(), literals.end(), hidden.token_offset,
                         [](const Token& token, int offset) { return token.offset < offset; });
    if (found == literals.end() || found->offset != hidden.token_offset) return false;
    const auto index = static_cast<uint32_t>(found - literals.begin());
    query.lifted.push_back({index, hidden.negated});
    is_lifted[index] = true;
  }
  for (uint32_t i = 0; i < literals.size(); ++i) {
    if (!is_lifted[i]) query.literal_guards.emplace_back(i, literals[i].text);
  }
  return true;
}

}  // namespace

PlanContext CurrentPlanContext(SessionContext& session) {
  const CatalogView& catalog = session.catalog();
  return {session.registry().version(), session.settings().plan_fingerprint(), catalog.database(),
          catalog.role(), catalog.temp_schema()};
}

StatusOr<QuerySignature> DescribeQuery(SessionContext& session, const QuerySource& source) {
  ASSIGN_OR_RETURN(const BoundStatement bound,
                   BindStatement(session, *source.statement, {source.parameter_types}));
  return QuerySignature{bound.parameter_types, ShapeOf(session, bound), bound.returns_rows};
}

StatusOr<Compilation> CompileQuery(SessionContext& session, const QuerySource& source,
                                   std::span<const Argument> arguments) {
  auto query = std::make_shared<CompiledQuery>();
  query->context = CurrentPlanContext(session);
  const CatalogView::Recorder recorder(session.catalog(), query->reads);
  const BindOptions options{.parameter_types = source.parameter_types,
                            .allow_parameters = !source.parameter_types.empty(),
                            .first_hidden_parameter = source.literals.empty() ? -1 : 0,
                            .track_positions = source.for_cursor};
  ASSIGN_OR_RETURN(const BoundStatement bound, BindStatement(session, *source.statement, options));
  Classify(source.statement->kind, bound, session, *query);
  // Privileges are part of the catalog, so this holds for as long as the plan does.
  RETURN_IF_ERROR(CheckRelationPrivileges(session, bound.relations));
  if (bound.parameter_types.size() != arguments.size()) {
    return SqlError(sqlstate::kUndefinedParameter, "there is no parameter $",
                    bound.parameter_types.size());
  }

  Compilation compiled;
  query->parameter_types = bound.parameter_types;
  for (size_t i = 0; i < arguments.size(); ++i) {
    Constant value(bound.parameter_types[i].width);
    RETURN_IF_ERROR(ArgumentReader(bound.parameter_types[i]).Read(session, arguments[i], value));
    compiled.parameters.push_back(Value::At(value, 0));
  }
  for (const HiddenParameter& hidden : bound.hidden_parameters) {
    query->parameter_types.push_back(hidden.type);
    compiled.parameters.push_back(hidden.value);
  }

  Transaction& transaction = session.transaction();
  transaction.BeginStatement();
  query->planned_at = transaction.snapshot().csn;
  const bool may_guard = session.settings().plan_cache_mode != PlanCacheMode::kForceGeneric;
  ASSIGN_OR_RETURN(query->plan, PlanStatement(session, bound.root,
                                              {compiled.parameters, may_guard, source.for_cursor}));
  for (const uint32_t guarded : query->plan->guarded_parameters) {
    query->parameter_guards.emplace_back(guarded, compiled.parameters[guarded]);
  }
  query->shape = ShapeOf(session, bound);
  compiled.reusable = TraceLiterals(source.literals, bound, *query) && query->plan->cacheable &&
                      !bound.has_momentary_constants &&
                      query->context == CurrentPlanContext(session) &&
                      session.catalog().Confirms(query->reads);
  compiled.query = std::move(query);
  return compiled;
}

StatusOr<TypeRef> ResolveParameterType(SessionContext& session, const ast::TypeName& name) {
  return BindType(session, name);
}

StatusOr<Value> EvaluateArgument(SessionContext& session, const ast::Expr& expr, TypeRef type,
                                 size_t number) {
  ASSIGN_OR_RETURN(const ExprPtr bound, BindExpression(session, expr, Clause::kExecuteArgument, {},
                                                       type, Cat('$', number)));
  return Evaluate(session, bound);
}

std::vector<Argument> StoredArguments(std::span<const Value> values) {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  for (const Value& value : values)
    arguments.push_back({value.raw(), Format::kStored, value.is_null()});
  return arguments;
}

}  // namespace tenon
