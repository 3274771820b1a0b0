#include "core/commands/column_definition.h"

#include "core/commands/sequences.h"
#include "core/commands/stored_expressions.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/parse/parser.h"

namespace tenon {
namespace {

using Form = ast::Constraint::Form;

// The integer type that a serial type stands for, or nothing.
std::string_view SerialBase(const ast::TypeName& type) {
  if (!type.schema.empty()) return {};
  if (type.name == "smallserial" || type.name == "serial2") return "int2";
  if (type.name == "serial" || type.name == "serial4") return "int4";
  if (type.name == "bigserial" || type.name == "serial8") return "int8";
  return {};
}

Status ReadClause(const ast::Constraint& clause, bool& nullable, ColumnSpec& spec) {
  Column& column = spec.column;
  if (clause.form == Form::kNull) {
    nullable = true;
  } else if (clause.form == Form::kDefault || clause.form == Form::kIdentity ||
             clause.form == Form::kGenerated) {
    if (spec.has_default()) {
      return SqlError(sqlstate::kSyntaxError, "multiple default, identity or generation clauses ",
                      "specified for column ", Quoted(column.name))
          .At(clause.offset);
    }
    spec.expression = clause.expression;
    if (clause.form == Form::kGenerated) {
      column.generated = clause.stored ? Generated::kStored : Generated::kVirtual;
    } else if (clause.form == Form::kIdentity) {
      column.identity = clause.always ? Identity::kAlways : Identity::kByDefault;
      spec.sequence = clause.sequence;
    }
  } else {
    spec.constraints.push_back(clause);
    if (clause.form != Form::kCheck) spec.constraints.back().columns = {column.name};
  }
  return OkStatus();
}

}  // namespace

Status CheckColumnType(Ddl& ddl, std::string_view column, const TypeRef& ref) {
  Ref<Type> type = ddl.catalog.FindType(ref.oid);
  if (type && type->kind == TypeKind::kArray) type = ddl.catalog.FindType(type->element.oid);
  if (type && type->kind != TypeKind::kPseudo && !type->is_anonymous_record() &&
      type->oid != TENON_OID_UNKNOWN) {
    return OkStatus();
  }
  return SqlError(sqlstate::kInvalidTableDefinition, "column ", Quoted(column), " has pseudo-type ",
                  ddl.catalog.FormatType(ref));
}

Status CheckNotRecursive(Ddl& ddl, const Relation& relation, const TypeRef& ref) {
  std::vector<Oid> reached = {ref.oid};
  for (size_t i = 0; i < reached.size(); ++i) {
    if (reached[i] == relation.row_type) {
      return SqlError(sqlstate::kInvalidTableDefinition, "composite type ", relation.name,
                      " cannot be made a member of itself");
    }
    const Ref<Type> type = ddl.catalog.FindType(reached[i]);
    if (!type) continue;
    std::vector<Oid> inner = {type->element.oid, type->base.oid};
    for (const Field& field : type->fields) inner.push_back(field.type.oid);
    for (const Oid oid : inner) {
      if (oid >= kFirstUserOid && !Contains(reached, oid)) reached.push_back(oid);
    }
  }
  return OkStatus();
}

StatusOr<TypeRef> ResolveColumnType(Ddl& ddl, const ast::ColumnDefinition& definition) {
  ASSIGN_OR_RETURN(const TypeRef type, BindType(ddl.session, definition.type));
  RETURN_IF_ERROR(CheckColumnType(ddl, definition.name, type));
  if (!definition.collation.name.empty())
    RETURN_IF_ERROR(CheckCollation(ddl.session, definition.collation, type));
  return type;
}

StatusOr<ColumnSpec> ReadColumn(Ddl& ddl, const ast::ColumnDefinition& definition) {
  ColumnSpec spec{.column = {.name = definition.name, .collation = definition.collation.name}};
  if (!definition.storage.empty() || !definition.compression.empty()) {
    return NotSupported("choosing a column's storage or compression").At(definition.offset);
  }
  if (const std::string_view base = SerialBase(definition.type); !base.empty()) {
    if (definition.type.is_array) return NotSupported("an array of serial").At(definition.offset);
    ast::ColumnDefinition plain = definition;
    plain.type.schema = "pg_catalog";
    plain.type.name = base;
    ASSIGN_OR_RETURN(spec.column.type, ResolveColumnType(ddl, plain));
    spec.sequence.emplace();
  } else if (!definition.type.name.empty()) {
    ASSIGN_OR_RETURN(spec.column.type, ResolveColumnType(ddl, definition));
  }
  bool nullable = false;
  for (const ast::Constraint& clause : definition.constraints) {
    RETURN_IF_ERROR(ReadClause(clause, nullable, spec));
  }
  const auto has = [&](Form form) {
    return std::any_of(spec.constraints.begin(), spec.constraints.end(),
                       [&](const ast::Constraint& it) { return it.form == form; });
  };
  if (!has(Form::kNotNull) && (spec.sequence || has(Form::kPrimaryKey))) {
    spec.constraints.push_back(
        {.form = Form::kNotNull, .columns = {definition.name}, .offset = definition.offset});
  }
  if (nullable && has(Form::kNotNull)) {
    return SqlError(sqlstate::kSyntaxError, "conflicting NULL/NOT NULL declarations for column ",
                    Quoted(definition.name))
        .At(definition.offset);
  }
  return spec;
}

Status AppendColumn(Relation& relation, Column column) {
  if (relation.FindColumn(column.name) != kNoColumn) {
    return SqlError(sqlstate::kDuplicateColumn, "column ", Quoted(column.name),
                    " specified more than once");
  }
  if (relation.As<Table>() && IsSystemColumn(column.name)) {
    return SqlError(sqlstate::kDuplicateColumn, "column name ", Quoted(column.name),
                    " conflicts with a system column name");
  }
  if (relation.columns.size() >= kMaxColumns) {
    return SqlError(sqlstate::kTooManyColumns, "tables can have at most ", kMaxColumns, " columns");
  }
  relation.columns.push_back(std::move(column));
  return OkStatus();
}

StatusOr<StoredExpr> StoreDefault(Ddl& ddl, const ast::Expr& written, const Table& table,
                                  const Column& column) {
  const bool generated = column.generated != Generated::kNone;
  if (column.generated == Generated::kVirtual && column.type.oid >= kFirstUserOid &&
      column.type.oid < kFirstPluginTypeOid) {
    return NotSupported("a virtual generated column of a user-defined type");
  }
  ASSIGN_OR_RETURN(
      const ExprPtr bound,
      BindExpression(ddl.session, written, generated ? Clause::kGenerated : Clause::kDefault,
                     {.table = generated ? &table : nullptr}, column.type, column.name));
  if (generated) RETURN_IF_ERROR(RequireImmutable(*bound, "generation expression"));
  // A plain NULL is no default, though it overrides that of a domain.
  if (!generated && bound->kind == ExprKind::kConstant && bound->value.is_null() &&
      !ddl.catalog.Find<Domain>(column.type.oid)) {
    return StoredExpr();
  }
  ASSIGN_OR_RETURN(StoredExpr stored, StoreExpression(ddl.session, bound, &table));
  for (const int read : stored.columns) {
    if (table.columns[read].generated == Generated::kNone) continue;
    return SqlError(sqlstate::kInvalidObjectDefinition, "cannot use generated column ",
                    Quoted(table.columns[read].name), " in column generation expression");
  }
  return stored;
}

Status DefineDefault(Ddl& ddl, Oid oid, int position, const ColumnSpec& spec) {
  if (!spec.has_default()) return OkStatus();
  const Ref<Table> table = ddl.Get<Table>(oid);
  ParsedSql call;
  if (spec.sequence) {
    ASSIGN_OR_RETURN(const Oid sequence,
                     CreateColumnSequence(ddl, *table, position, *spec.sequence));
    const std::string name = QuoteString(QualifiedSql(ddl, *ddl.Get<Sequence>(sequence)));
    ASSIGN_OR_RETURN(call,
                     ParseExpression(Cat("pg_catalog.nextval(", name, "::pg_catalog.regclass)")));
  }
  const ast::Expr& written = spec.sequence ? *call.expression : *spec.expression;
  ASSIGN_OR_RETURN(const StoredExpr stored,
                   StoreDefault(ddl, written, *table, table->columns[position]));
  return ddl.Edit<Table>(oid, [&](Table& it) { it.columns[position].default_value = stored; });
}

}  // namespace tenon
