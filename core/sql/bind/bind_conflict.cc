// ON CONFLICT: which unique indexes it means, and what it does.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/assignment.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/tree/program.h"

namespace tenon::binding {
namespace {

bool Contains(const ExprList& list, const Expr& expr) {
  return std::any_of(list.begin(), list.end(),
                     [&](const ExprPtr& each) { return SameExpr(*each, expr); });
}

enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

// `operand` compared with a constant: true if that has one of `outcomes`.
struct Bound {
  const Expr* operand;
  uint8_t outcomes;
  std::string key;
};

std::optional<Bound> AsBound(SessionContext& session, const Expr& test) {
  constexpr uint8_t kOutcomes[] = {
      0, kEqual, kLess | kGreater, kLess, kLess | kEqual, kGreater, kGreater | kEqual};
  if (test.kind != ExprKind::kCall || test.function->comparison == KeyComparison::kNone)
    return std::nullopt;
  const ExprPtr& constant = test.args[1];
  if (constant->Has(~unsigned{Expr::kCanFail})) return std::nullopt;
  const StatusOr<Value> value = Evaluate(session, constant);
  if (!value.ok() || value->is_null()) return std::nullopt;
  const StatusOr<std::string> key = KeyOf(session, constant->type, *value);
  if (!key.ok()) return std::nullopt;
  return Bound{test.args[0].get(), kOutcomes[static_cast<size_t>(test.function->comparison)], *key};
}

// As x > 1 implies x >= 0.
bool IsTighter(SessionContext& session, const Expr& fact, const Expr& condition) {
  const std::optional<Bound> known = AsBound(session, fact);
  const std::optional<Bound> wanted = AsBound(session, condition);
  if (!known || !wanted || !SameExpr(*known->operand, *wanted->operand)) return false;
  if (known->key == wanted->key) return (known->outcomes & ~wanted->outcomes) == 0;
  const bool is_below = known->key < wanted->key;
  return (known->outcomes & (is_below ? kGreater : kLess)) == 0 &&
         (wanted->outcomes & (is_below ? kLess : kGreater)) != 0;
}

// Whether every row that meets all of `facts` meets `condition`, as far as their form shows.
bool Implies(SessionContext& session, const ExprList& facts, const Expr& condition) {
  for (const ExprPtr& fact : facts) {
    if (SameExpr(*fact, condition) || IsTighter(session, *fact, condition)) return true;
  }
  const auto follows = [&](const ExprPtr& term) { return Implies(session, facts, *term); };
  const ExprList& args = condition.args;
  if (condition.kind == ExprKind::kAnd) return std::all_of(args.begin(), args.end(), follows);
  if (condition.kind == ExprKind::kOr) return std::any_of(args.begin(), args.end(), follows);
  if (condition.kind != ExprKind::kNot || args[0]->kind != ExprKind::kIsNull) return false;
  return std::any_of(facts.begin(), facts.end(), [&](const ExprPtr& fact) {
    return fact->kind == ExprKind::kCall && fact->function->is_strict() &&
           Contains(fact->args, *args[0]->args[0]);
  });
}

class Inference {
 public:
  Inference(Scope& scope, const ast::OnConflict& syntax, const Table& table)
      : scope_(scope), syntax_(syntax), table_(table) {}

  StatusOr<std::vector<Oid>> Arbiters() {
    // Indexes are matched by their constants too.
    const Override<int> hidden(scope_.context.first_hidden_parameter, -1);
    for (const ast::IndexElement& element : syntax_.keys) {
      ASSIGN_OR_RETURN(keys_.emplace_back(), At(element.offset, BindKey(element)));
    }
    ASSIGN_OR_RETURN(facts_, BindConjuncts(scope_, Clause::kIndexPredicate, syntax_.key_predicate));
    std::vector<Oid> arbiters;
    for (const Ref<Index>& index : scope_.context.catalog.IndexesOf(table_.oid)) {
      if (!index->unique || !index->valid) continue;
      ASSIGN_OR_RETURN(const bool matches, Matches(*index));
      if (matches) arbiters.push_back(index->oid);
    }
    if (!arbiters.empty()) return arbiters;
    return SqlError(
        sqlstate::kInvalidColumnReference,
        "there is no unique or exclusion constraint matching the ON CONFLICT specification");
  }

 private:
  StatusOr<ExprPtr> BindKey(const ast::IndexElement& element) {
    if (element.direction != ast::SortDirection::kDefault ||
        element.nulls != ast::NullsOrder::kDefault) {
      return SqlError(sqlstate::kInvalidColumnReference,
                      "a sort order is not allowed in ON CONFLICT clause");
    }
    ast::ColumnRef column;
    column.names = {element.column};
    ASSIGN_OR_RETURN(const ExprPtr key,
                     BindIn(scope_, Clause::kIndexExpression,
                            element.expression != nullptr ? *element.expression : column));
    if (!element.collation.name.empty()) {
      RETURN_IF_ERROR(CheckCollation(scope_.context.session, element.collation, key->type));
    }
    return key;
  }

  StatusOr<ExprPtr> KeyOf(const IndexKey& key) {
    if (key.column == kNoColumn) return BindStoredText(scope_, key.expression);
    return FindColumn(scope_, table_.columns[key.column].name, -1);
  }

  StatusOr<bool> Matches(const Index& index) {
    ExprList index_keys;
    for (const IndexKey& key : index.keys) {
      ASSIGN_OR_RETURN(index_keys.emplace_back(), KeyOf(key));
      if (!Contains(keys_, *index_keys.back())) return false;
    }
    for (size_t i = 0; i < keys_.size(); ++i) {
      const std::string& operator_class = syntax_.keys[i].operator_class.name;
      bool found = false;
      for (size_t k = 0; k < index_keys.size(); ++k) {
        found |= SameExpr(*index_keys[k], *keys_[i]) &&
                 (operator_class.empty() || operator_class == index.keys[k].operator_class);
      }
      if (!found) return false;
    }
    if (index.predicate.empty()) return true;
    ASSIGN_OR_RETURN(const ExprPtr predicate, BindStoredText(scope_, index.predicate));
    return Implies(scope_.context.session, facts_, *predicate);
  }

  Scope& scope_;
  const ast::OnConflict& syntax_;
  const Table& table_;
  ExprList keys_;
  ExprList facts_;
};

StatusOr<std::vector<Oid>> FindArbiters(Scope& scope, const ast::OnConflict& syntax,
                                        const Table& table) {
  if (!syntax.keys.empty()) return Inference(scope, syntax, table).Arbiters();
  if (syntax.constraint.empty()) {
    if (syntax.assignments.empty()) return std::vector<Oid>{};
    return SqlError(sqlstate::kSyntaxError,
                    "ON CONFLICT DO UPDATE requires inference specification or constraint name");
  }
  const Constraint* constraint = table.FindConstraint(syntax.constraint);
  if (constraint == nullptr) {
    return SqlError(sqlstate::kUndefinedObject, "constraint ", Quoted(syntax.constraint),
                    " for table ", Quoted(table.name), " does not exist");
  }
  if (constraint->index == kNoOid) {
    return SqlError(sqlstate::kWrongObjectType,
                    "constraint in ON CONFLICT clause has no associated index");
  }
  return std::vector<Oid>{constraint->index};
}

}  // namespace

StatusOr<ConflictClause> BindOnConflict(Scope& scope, const ast::Insert& insert,
                                        const Table& table) {
  Context& context = scope.context;
  const ast::OnConflict& syntax = *insert.on_conflict;
  ConflictClause clause;
  clause.updates = !syntax.assignments.empty();
  const RowImage image = NewRowImage(scope, table);
  ASSIGN_OR_RETURN(const auto existing, RelationItem(context, table, image));
  RETURN_IF_ERROR(ApplyAlias({insert.alias}, *existing));
  existing->checks_select = true;
  const Override<ScopeItems> items(scope.items, {existing});
  // A mistake in the action is reported before the lack of an index.
  StatusOr<std::vector<Oid>> arbiters = At(syntax.offset, FindArbiters(scope, syntax, table));
  if (!HasSqlState(arbiters.status(), sqlstate::kInvalidColumnReference))
    RETURN_IF_ERROR(arbiters.status());
  if (clause.updates) {
    context.UseRelation(table.oid, LockMode::kRowExclusive, kUpdatePrivilege);
    clause.existing = image;
    clause.excluded = NewRowImage(scope, table, /*system_columns=*/false);
    ASSIGN_OR_RETURN(const auto excluded, RelationItem(context, table, clause.excluded));
    RETURN_IF_ERROR(ApplyAlias({"excluded"}, *excluded));
    excluded->checks_select = true;
    scope.items.push_back(excluded);
    ASSIGN_OR_RETURN(clause.assignments,
                     BindAssignments(scope, table, *existing, syntax.assignments));
    ASSIGN_OR_RETURN(ExprList conditions, BindConjuncts(scope, Clause::kWhere, syntax.where));
    if (!conditions.empty()) clause.condition = MakeAnd(std::move(conditions));
  }
  ASSIGN_OR_RETURN(clause.arbiters, std::move(arbiters));
  return clause;
}

}  // namespace tenon::binding
