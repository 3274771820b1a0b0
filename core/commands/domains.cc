#include "core/commands/column_definition.h"
#include "core/commands/drop.h"
#include "core/commands/statements.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"

namespace tenon {
namespace {

using Form = ast::Constraint::Form;

template <typename Predicate>
Constraint* FindIn(Domain& domain, Predicate matches) {
  const auto found = std::find_if(domain.constraints.begin(), domain.constraints.end(), matches);
  return found != domain.constraints.end() ? &*found : nullptr;
}

Constraint* FindNamed(Domain& domain, std::string_view name) {
  return FindIn(domain, [&](const Constraint& it) { return it.name == name; });
}

Status SetDefault(Ddl& ddl, const ast::Expr* written, Domain& domain) {
  domain.default_value = {};
  if (written == nullptr) return OkStatus();
  ASSIGN_OR_RETURN(const ExprPtr bound, BindExpression(ddl.session, *written, Clause::kDefault, {},
                                                       domain.base, domain.name));
  if (bound->kind == ExprKind::kConstant && bound->value.is_null()) return OkStatus();
  ASSIGN_OR_RETURN(domain.default_value, StoreExpression(ddl.session, bound, nullptr));
  return OkStatus();
}

// Scans the columns of this domain for a value that breaks `constraint`.
Status VerifyValues(Ddl& ddl, const Domain& domain, const Constraint& constraint) {
  const bool is_not_null = constraint.kind == ConstraintKind::kNotNull;
  ExprPtr is_broken = MakeIsNull(MakeVariable(0, domain.base));
  if (!is_not_null) {
    ASSIGN_OR_RETURN(const ExprPtr check,
                     BindStoredExpression(ddl.session, constraint.check,
                                          {.domain_value = domain.base}, kBoolType));
    is_broken = MakeNot(check);
  }
  ASSIGN_OR_RETURN(const std::vector<StoringColumn> columns, FindStoringColumns(ddl, domain.oid));
  for (const StoringColumn& it : columns) {
    const Table& table = *it.table;
    const std::string where =
        Cat("column ", Quoted(table.columns[it.column].name), " of table ", Quoted(table.name));
    if (!it.is_direct) {
      return SqlError(sqlstate::kFeatureNotSupported, "cannot alter type ", Quoted(domain.name),
                      " because ", where, " uses it");
    }
    const ExprPtr value = MakeExpr(ExprKind::kRelabel, domain.base, {ColumnOf(table, it.column)});
    ASSIGN_OR_RETURN(const bool broken, AnyRow(ddl, table, Substitute(is_broken, {value})));
    if (!broken) continue;
    return SqlError(is_not_null ? sqlstate::kNotNullViolation : sqlstate::kCheckViolation, where,
                    is_not_null ? " contains null values"
                                : " contains values that violate the new constraint")
        .Table(ddl.catalog.SchemaName(table.schema), table.name)
        .Column(table.columns[it.column].name);
  }
  return OkStatus();
}

// The domain is in the catalog.
Status AddConstraint(Ddl& ddl, Oid oid, const ast::Constraint& written) {
  Domain domain = *ddl.Get<Domain>(oid);
  const bool is_not_null = written.form == Form::kNotNull;
  if (!is_not_null && written.form != Form::kCheck) {
    return SqlError(sqlstate::kSyntaxError,
                    "only CHECK and NOT NULL constraints are possible for domains")
        .At(written.offset);
  }
  if (written.no_inherit) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "constraints for domains cannot be marked NO INHERIT");
  }
  if (written.deferrable || written.not_enforced) {
    return NotSupported("a deferrable or unenforced constraint of a domain").At(written.offset);
  }
  if (is_not_null && domain.not_null) return OkStatus();
  Constraint constraint{.oid = ddl.catalog.NewOid(),
                        .name = written.name,
                        .kind = is_not_null ? ConstraintKind::kNotNull : ConstraintKind::kCheck,
                        .validated = !written.not_valid};
  if (constraint.name.empty()) {
    constraint.name = ChooseConstraintName(ddl, domain.schema, domain.name, {},
                                           is_not_null ? "not_null" : "check");
  } else if (FindNamed(domain, constraint.name) != nullptr) {
    return SqlError(sqlstate::kDuplicateObject, "constraint ", Quoted(constraint.name),
                    " for domain ", Quoted(domain.name), " already exists");
  }
  if (!is_not_null) {
    ASSIGN_OR_RETURN(const ExprPtr check,
                     BindExpression(ddl.session, *written.expression, Clause::kCheck,
                                    {.domain_value = domain.base}));
    ASSIGN_OR_RETURN(constraint.check, StoreExpression(ddl.session, check, nullptr));
  }
  if (constraint.validated) RETURN_IF_ERROR(VerifyValues(ddl, domain, constraint));
  domain.not_null = domain.not_null || is_not_null;
  domain.constraints.push_back(std::move(constraint));
  return ddl.catalog.Put(std::move(domain));
}

Status CheckBase(Ddl& ddl, const TypeRef& base) {
  if (!CheckColumnType(ddl, {}, base).ok()) {
    return SqlError(sqlstate::kDatatypeMismatch, Quoted(ddl.catalog.FormatType(base)),
                    " is not a valid base type for a domain");
  }
  int depth = 1;
  for (Ref<Domain> it = ddl.catalog.Find<Domain>(base.oid); it;
       it = ddl.catalog.Find<Domain>(it->base.oid))
    ++depth;
  if (depth <= kMaxDefinitionDepth) return OkStatus();
  return SqlError(sqlstate::kStatementTooComplex, "domains can be nested at most ",
                  kMaxDefinitionDepth, " deep");
}

}  // namespace

Status CreateDomain(Ddl& ddl, const ast::CreateDomain& statement) {
  const ast::ColumnDefinition& definition = statement.definition;
  Domain domain;
  RETURN_IF_ERROR(Place(ddl, domain, statement.name));
  domain.array_type = ddl.catalog.NewOid();
  ASSIGN_OR_RETURN(domain.base, BindType(ddl.session, definition.type));
  RETURN_IF_ERROR(CheckBase(ddl, domain.base));
  if (!definition.collation.name.empty()) {
    RETURN_IF_ERROR(CheckCollation(ddl.session, definition.collation, domain.base));
  }
  const auto count = [&](Form form) {
    return std::count_if(definition.constraints.begin(), definition.constraints.end(),
                         [&](const ast::Constraint& it) { return it.form == form; });
  };
  if (count(Form::kDefault) > 1 || (count(Form::kNull) > 0 && count(Form::kNotNull) > 0)) {
    return SqlError(sqlstate::kSyntaxError, count(Form::kDefault) > 1
                                                ? "multiple default expressions"
                                                : "conflicting NULL/NOT NULL constraints");
  }
  if (const Ref<Domain> beneath = ddl.catalog.Find<Domain>(domain.base.oid);
      beneath && beneath->oid == domain.base.oid) {
    domain.default_value = beneath->default_value;
  }
  for (const ast::Constraint& clause : definition.constraints) {
    if (clause.form == Form::kDefault) RETURN_IF_ERROR(SetDefault(ddl, clause.expression, domain));
  }
  RETURN_IF_ERROR(ddl.catalog.Put(domain));
  for (const ast::Constraint& clause : definition.constraints) {
    if (clause.form == Form::kDefault || clause.form == Form::kNull) continue;
    RETURN_IF_ERROR(AddConstraint(ddl, domain.oid, clause));
  }
  return OkStatus();
}

Status AlterDomain(Ddl& ddl, const ast::AlterDomain& statement) {
  using Action = ast::AlterTableAction::Form;
  ASSIGN_OR_RETURN(const Ref<CatalogObject> object, LockOwnedType(ddl, statement.name));
  RETURN_IF_ERROR(RequireKind(*object, ObjectKind::kDomain));
  Domain domain = *object->As<Domain>();
  const ast::AlterTableAction& action = statement.action;
  if (action.form == Action::kAddConstraint)
    return AddConstraint(ddl, domain.oid, action.constraint);
  if (action.form == Action::kSetNotNull)
    return AddConstraint(ddl, domain.oid, {.form = Form::kNotNull});
  if (action.form == Action::kSetDefault) {
    RETURN_IF_ERROR(SetDefault(ddl, action.expression, domain));
    return ddl.catalog.Put(std::move(domain));
  }
  Constraint* constraint = FindNamed(domain, action.constraint.name);
  if (action.form == Action::kDropNotNull) {
    constraint =
        FindIn(domain, [](const Constraint& it) { return it.kind == ConstraintKind::kNotNull; });
    if (constraint == nullptr) return OkStatus();
  } else if (constraint == nullptr) {
    return ddl.FailUnless(action.if_exists, SqlError(sqlstate::kUndefinedObject, "constraint ",
                                                     Quoted(action.constraint.name), " of domain ",
                                                     Quoted(domain.name), " does not exist"));
  }
  if (action.form != Action::kValidateConstraint) {
    const DropTarget target = DropTarget::OfConstraint(domain.oid, constraint->oid);
    return DropWithDependents(ddl, {&target, 1}, CascadeIf(action.cascade));
  }
  RETURN_IF_ERROR(VerifyValues(ddl, domain, *constraint));
  constraint->validated = true;
  return ddl.catalog.Put(std::move(domain));
}

}  // namespace tenon
