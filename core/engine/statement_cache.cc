#include "core/engine/statement_cache.h"

#include <algorithm>
#include <utility>

#include "core/base/utf8.h"
#include "core/catalog/catalog_view.h"
#include "core/engine/literals.h"
#include "core/plan/planner.h"
#include "core/runtime/session_context.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// Each holds operators, which may take some hundred kilobytes.
constexpr size_t kMaxStatements = 64;

void Keep(PreparedStatement& prepared, std::shared_ptr<QueryRunner> runner) {
  if (prepared.runners.size() == PlanCache::kMaxVariants)
    prepared.runners.erase(prepared.runners.begin());
  prepared.runners.push_back(std::move(runner));
}

void DropBuiltBefore(uint64_t catalog_version, PreparedStatement& prepared) {
  std::erase_if(prepared.runners,
                [&](const auto& runner) { return runner->catalog_version() != catalog_version; });
}

Status CheckSameResult(const PreparedStatement& prepared, const CompiledQuery& query) {
  const auto same = [](const ResultField& a, const ResultField& b) {
    return a.type == b.type && a.name == b.name;
  };
  const std::vector<ResultField>& promised = prepared.signature.shape.fields;
  if (prepared.statement == nullptr ||
      std::equal(promised.begin(), promised.end(), query.shape.fields.begin(),
                 query.shape.fields.end(), same)) {
    return OkStatus();
  }
  return SqlError(sqlstate::kFeatureNotSupported, "cached plan must not change result type");
}

}  // namespace

StatusOr<std::shared_ptr<const Script>> ParseScript(SessionContext& session, std::string_view sql) {
  if (sql.size() > kMaxSqlBytes) {
    return SqlError(sqlstate::kProgramLimitExceeded, "SQL text is longer than ", kMaxSqlBytes,
                    " bytes");
  }
  RETURN_IF_ERROR(CheckText(sql));
  ASSIGN_OR_RETURN(ParsedSql parsed, ParseSql(sql, [&] { return session.CheckInterrupt(); }));
  for (const Report& notice : parsed.notices)
    session.Notify(MessageLevel::kNotice, SqlError(notice));
  return std::make_shared<const Script>(Script{std::string(sql), std::move(parsed)});
}

StatusOr<std::shared_ptr<QueryRunner>> StatementCache::ReadyText(
    std::string_view sql, const std::function<Status()>& begin) {
  if (!IsValidText(sql) || !SeparateLiterals(sql, key_, literals_)) return nullptr;
  RETURN_IF_ERROR(begin());
  std::shared_ptr<PreparedStatement> prepared = Find(key_);
  const bool is_new = prepared == nullptr;
  if (is_new) prepared = std::make_shared<PreparedStatement>(PreparedStatement{key_, key_});
  ASSIGN_OR_RETURN(std::shared_ptr<QueryRunner> runner, FindRunner(*prepared, literals_, {}));
  if (runner == nullptr) {
    ASSIGN_OR_RETURN(const std::shared_ptr<const Script> script, ParseScript(session_, sql));
    // SELECT INTO starts like a query.
    if (script->parsed.statements.front()->kind == ast::StatementKind::kCreateTableAs) {
      return nullptr;
    }
    ASSIGN_OR_RETURN(
        runner, Compile({script->parsed.statements.front(), {}, literals_}, {}, prepared.get()));
  }
  if (is_new && !prepared->runners.empty()) Remember(prepared);
  last_text_ = std::move(prepared);
  return runner;
}

StatusOr<std::shared_ptr<QueryRunner>> StatementCache::Ready(PreparedStatement& prepared,
                                                             std::span<const Argument> arguments) {
  if (session_.settings().plan_cache_mode != PlanCacheMode::kForceCustom) {
    StatusOr<std::shared_ptr<QueryRunner>> found = FindRunner(prepared, {}, arguments);
    if (!found.ok() || *found != nullptr) [[likely]]
      return found;
  }
  return Compile({prepared.statement, prepared.signature.parameter_types}, arguments, &prepared);
}

StatusOr<std::shared_ptr<QueryRunner>> StatementCache::ReadyOnce(
    const QuerySource& source, std::span<const Argument> arguments) {
  return Compile(source, arguments, nullptr);
}

// Null if the statement must be planned.
StatusOr<std::shared_ptr<QueryRunner>> StatementCache::FindRunner(
    PreparedStatement& prepared, std::span<const Token> literals,
    std::span<const Argument> arguments) {
  const PlanContext context = CurrentPlanContext(session_);
  if (session_.catalog().version() != catalog_version_) [[unlikely]]
    DropStaleRunners();
  std::shared_ptr<QueryRunner> fallback;
  for (const std::shared_ptr<QueryRunner>& runner : prepared.runners) {
    if (runner.use_count() > 1 || runner->catalog_version() != catalog_version_ ||
        !MayServe(runner->query(), context, literals)) {
      continue;
    }
    ASSIGN_OR_RETURN(const Fit fit, Try(*runner, literals, arguments));
    if (fit == Fit::kGood) [[likely]]
      return runner;
    if (fit == Fit::kCorrect) fallback = runner;
  }
  DropBuiltBefore(session_.catalog().version(), prepared);
  if (fallback != nullptr && prepared.runners.size() == PlanCache::kMaxVariants) return fallback;
  if (prepared.plan_key.empty()) return nullptr;
  for (std::shared_ptr<const CompiledQuery>& query : shared_.Find(prepared.plan_key, context)) {
    const auto runs_it = [&](const auto& runner) { return &runner->query() == query.get(); };
    if (!MayServe(*query, context, literals) ||
        std::any_of(prepared.runners.begin(), prepared.runners.end(), runs_it))
      continue;
    ASSIGN_OR_RETURN(std::shared_ptr<QueryRunner> runner, Adopt(prepared, std::move(query)));
    if (runner == nullptr) continue;
    ASSIGN_OR_RETURN(const Fit fit, Try(*runner, literals, arguments));
    if (fit == Fit::kGood) return runner;
  }
  return nullptr;
}

// Builds operators for a shared plan. Null if something that it depends on has changed.
StatusOr<std::shared_ptr<QueryRunner>> StatementCache::Adopt(
    PreparedStatement& prepared, std::shared_ptr<const CompiledQuery> query) {
  CatalogView& catalog = session_.catalog();
  if (!catalog.Confirms(query->reads)) return nullptr;
  // Its operators may be built only while its tables cannot change.
  for (const auto& [table, mode] : query->locks)
    RETURN_IF_ERROR(session_.transaction().Lock(LockTag::Relation(table), mode));
  catalog.Refresh();
  if (!catalog.Confirms(query->reads)) return nullptr;
  RETURN_IF_ERROR(CheckSameResult(prepared, *query));
  ASSIGN_OR_RETURN(std::shared_ptr<QueryRunner> runner,
                   QueryRunner::Create(session_, std::move(query)));
  Keep(prepared, runner);
  return runner;
}

bool StatementCache::MayServe(const CompiledQuery& query, const PlanContext& context,
                              std::span<const Token> literals) const {
  return query.context == context &&
         std::all_of(query.literal_guards.begin(), query.literal_guards.end(),
                     [&](const auto& guard) { return literals[guard.first].text == guard.second; });
}

// Takes the runner's locks and sets its parameters.
StatusOr<StatementCache::Fit> StatementCache::Try(QueryRunner& runner,
                                                  std::span<const Token> literals,
                                                  std::span<const Argument> arguments) {
  const CompiledQuery& query = runner.query();
  Transaction& transaction = session_.transaction();
  for (const auto& [table, mode] : query.locks)
    RETURN_IF_ERROR(transaction.Lock(LockTag::Relation(table), mode));
  session_.catalog().Refresh();
  if (session_.catalog().version() != runner.catalog_version()) return Fit::kWrong;
  if (transaction.isolation() == Isolation::kRepeatableRead && transaction.has_taken_snapshot() &&
      transaction.snapshot().csn < query.planned_at) {
    return Fit::kWrong;
  }

  uint32_t index = 0;
  for (const Argument& argument : arguments)
    RETURN_IF_ERROR(runner.SetParameter(index++, argument));
  for (const CompiledQuery::Lifted& lifted : query.lifted) {
    // The binder reports a bad literal better, with its position.
    const StatusOr<std::string_view> text =
        LiteralText(literals[lifted.literal], lifted.negated, literal_text_);
    if (!text.ok() || !runner.SetParameter(index++, {*text}).ok()) return Fit::kWrong;
  }
  for (const auto& [guarded, value] : query.parameter_guards) {
    if (Value::At(runner.execution().parameter(guarded), 0) != value) return Fit::kWrong;
  }
  if (query.plan->assumptions.empty()) [[likely]]
    return Fit::kGood;
  return SuitsParameters(session_, *query.plan, runner.ParameterValues()) ? Fit::kGood
                                                                          : Fit::kCorrect;
}

StatusOr<std::shared_ptr<QueryRunner>> StatementCache::Compile(const QuerySource& source,
                                                               std::span<const Argument> arguments,
                                                               PreparedStatement* keeper) {
  ASSIGN_OR_RETURN(const Compilation compiled, CompileQuery(session_, source, arguments));
  if (keeper != nullptr) RETURN_IF_ERROR(CheckSameResult(*keeper, *compiled.query));
  ASSIGN_OR_RETURN(std::shared_ptr<QueryRunner> runner,
                   QueryRunner::Create(session_, compiled.query));
  for (uint32_t i = 0; i < compiled.parameters.size(); ++i)
    runner->execution().parameter(i).Set(compiled.parameters[i]);
  if (keeper == nullptr || !compiled.reusable) return runner;
  Keep(*keeper, runner);
  const CatalogView& catalog = session_.catalog();
  if (keeper->plan_key.empty() || catalog.has_changes()) return runner;
  PlanCache::Variants outdated = shared_.Find(keeper->plan_key, compiled.query->context);
  std::erase_if(outdated, [&](const auto& variant) { return catalog.Confirms(variant->reads); });
  shared_.Add(keeper->plan_key, compiled.query, outdated);
  return runner;
}

// Operators hold types, constraints and files as they were, so they are built again after any
// change of the catalog. Their plans stay in the shared cache.
void StatementCache::DropStaleRunners() {
  catalog_version_ = session_.catalog().version();
  for (const auto& [key, prepared] : statements_) DropBuiltBefore(catalog_version_, *prepared);
}

std::shared_ptr<PreparedStatement> StatementCache::Find(std::string_view key) {
  const auto found = statements_.find(key);
  if (found == statements_.end()) return nullptr;
  found->second->last_use = ++uses_;
  return found->second;
}

void StatementCache::Remember(std::shared_ptr<PreparedStatement> prepared) {
  if (prepared->key.empty()) return;
  statements_.erase(prepared->key);
  if (statements_.size() == kMaxStatements) {
    statements_.erase(std::min_element(
        statements_.begin(), statements_.end(),
        [](const auto& a, const auto& b) { return a.second->last_use < b.second->last_use; }));
  }
  prepared->last_use = ++uses_;
  const std::string_view key = prepared->key;
  statements_.emplace(key, std::move(prepared));
}

}  // namespace tenon
