#include "core/sql/bind/standalone.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/runtime/session_context.h"
#include "core/sql/bind/assignment.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/deparse.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

using binding::Context;
using binding::Scope;

Status Populate(Scope& scope, const ExprSource& source) {
  if (source.domain_value) scope.domain_value = MakeVariable(0, *source.domain_value);
  if (source.table == nullptr) return OkStatus();
  const std::vector<Column>& columns = source.table->columns;
  RowImage image;
  for (size_t i = 0; i < columns.size(); ++i) {
    // A column that is being defined may have no expression yet.
    const bool is_computed = columns[i].generated == Generated::kVirtual && !source.columns.empty();
    if (columns[i].dropped || is_computed) continue;
    image.push_back({static_cast<int>(i), source.columns.empty()
                                              ? ColumnRef{static_cast<ColumnId>(i), columns[i].type}
                                              : source.columns[i]});
  }
  if (source.table_oid || source.columns.empty()) {
    image.push_back({kTableOidColumn, source.table_oid.value_or(ColumnRef{
                                          static_cast<ColumnId>(columns.size()), kOidType})});
  }
  ASSIGN_OR_RETURN(scope.items.emplace_back(),
                   binding::RelationItem(scope.context, *source.table, image));
  return OkStatus();
}

// What a stored expression depends on.
class Dependencies {
 public:
  Dependencies(const CatalogView& catalog, const Relation* table)
      : catalog_(catalog), table_(table) {}

  void Visit(const Expr& expr, bool is_written = true) {
    if (expr.function != nullptr) Use(RecordUsedFor(catalog_, expr.function->plugin));
    if (expr.kind == ExprKind::kColumn) {
      if (table_ != nullptr && expr.index < table_->columns.size())
        columns_.insert(static_cast<int>(expr.index));
    } else if (expr.kind == ExprKind::kField) {
      const Ref<Type> record = catalog_.FindType(expr.args[0]->type.oid);
      if (record != nullptr) Use(record->relation, static_cast<int>(expr.index));
    } else if (expr.kind == ExprKind::kConstant || expr.kind == ExprKind::kRecord ||
               expr.kind == ExprKind::kArray || expr.notation != Notation::kPlain) {
      if (is_written) Use(expr.type.oid);
      if (const Ref<Type> type = catalog_.FindType(expr.type.oid); type != nullptr && is_written)
        Use(RecordUsedFor(catalog_, *type));
      if (expr.kind == ExprKind::kConstant && expr.type.oid == binding::kRegclassOid &&
          !expr.value.is_null()) {
        Use(expr.value.As<Oid>());
      }
    }
    // The body of a cast holds a domain's own checks.
    const size_t skipped = expr.has_body() && expr.notation != Notation::kPlain ? 1 : 0;
    for (size_t i = 0; i + skipped < expr.args.size(); ++i) Visit(*expr.args[i]);
  }

  void WriteTo(StoredExpr& stored) const {
    stored.columns.assign(columns_.begin(), columns_.end());
    stored.uses.assign(uses_.begin(), uses_.end());
  }

 private:
  void Use(Oid oid, int column = kNoColumn) {
    const Ref<CatalogObject> holder = oid >= kFirstUserOid ? catalog_.FindObject(oid) : nullptr;
    if (holder != nullptr && (table_ == nullptr || holder->oid != table_->oid))
      uses_.insert({holder->oid, column});
  }

  const CatalogView& catalog_;
  const Relation* table_;
  std::set<int> columns_;
  std::set<ObjectRef> uses_;
};

}  // namespace

StatusOr<ExprPtr> BindExpression(SessionContext& session, const ast::Expr& expr, Clause clause,
                                 const ExprSource& source, std::optional<TypeRef> type,
                                 std::string_view column) {
  Context context(session);
  Scope scope(context, nullptr);
  RETURN_IF_ERROR(Populate(scope, source));
  ASSIGN_OR_RETURN(const ExprPtr bound, binding::BindIn(scope, clause, expr));
  if (clause == Clause::kCheck || clause == Clause::kIndexPredicate ||
      clause == Clause::kCopyWhere) {
    return binding::RequireType(context, bound, kBoolType,
                                clause == Clause::kCheck ? "CHECK" : "WHERE");
  }
  if (!type) return binding::TextIfUntyped(context, bound);
  return binding::Assign(context, bound, *type,
                         column.empty() ? "the value" : Cat("column ", Quoted(column)));
}

StatusOr<StoredExpr> StoreExpression(SessionContext& session, const ExprPtr& expr,
                                     const Relation* table) {
  const auto name_column = [&](const Expr& leaf) -> std::string {
    if (leaf.kind != ExprKind::kColumn || table == nullptr) return "";
    return leaf.index < table->columns.size() ? QuoteName(table->columns[leaf.index].name)
                                              : "tableoid";
  };
  StoredExpr stored;
  ASSIGN_OR_RETURN(
      stored.sql,
      Deparse(session, expr, {.name_leaf = name_column, .qualify = true, .hide_top_cast = true}));
  Dependencies dependencies(session.catalog(), table);
  dependencies.Visit(*expr, expr->notation != Notation::kImplicitCast);
  dependencies.WriteTo(stored);
  return stored;
}

StatusOr<ExprPtr> BindStoredExpression(SessionContext& session, const StoredExpr& stored,
                                       const ExprSource& source, std::optional<TypeRef> type) {
  Context context(session);
  Scope scope(context, nullptr);
  RETURN_IF_ERROR(Populate(scope, source));
  ASSIGN_OR_RETURN(const ExprPtr bound, binding::BindStoredText(scope, stored));
  return binding::WithoutOffset(type ? binding::Assign(context, bound, *type, "the stored value")
                                     : binding::TextIfUntyped(context, bound));
}

StatusOr<ExprPtr> BindColumnDefault(SessionContext& session, const Column& column) {
  Context context(session);
  return binding::DefaultOf(context, column);
}

}  // namespace tenon
