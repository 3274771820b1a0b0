// CREATE, for all but tables and roles.
#include <string>
#include <utility>

#include "core/sql/parse/grammar_ddl.h"

namespace tenon::syntax {
namespace {

std::string String(TokenStream& in) { return in.String(); }

ast::Statement* CreateIndex(TokenStream& in, bool unique) {
  auto* index = in.New<ast::CreateIndex>();
  index->unique = unique;
  index->concurrently = in.Accept("concurrently");
  index->if_not_exists = in.Accept("if not exists");
  if (index->if_not_exists || !in.Sees("on")) index->name = in.Name();
  in.Expect("on");
  index->table = RelationName(in);
  if (in.Accept("using")) index->method = in.Name();
  index->keys = ListInParentheses(in, IndexElement);
  if (in.Accept("include")) index->include = ListInParentheses(in, IndexElement);
  index->nulls_not_distinct = !in.Accept("nulls distinct") && in.Accept("nulls not distinct");
  if (in.Accept("with")) index->options = StorageOptions(in);
  OptionalTablespace(in, "tablespace");
  index->predicate = OptionalWhere(in);
  return index;
}

// Replaces the query of a recursive view with the WITH RECURSIVE query that it stands for.
void MakeRecursive(TokenStream& in, ast::CreateView& view) {
  std::string columns;
  for (const std::string& column : view.columns) {
    Append(columns, columns.empty() ? "" : ", ", QuoteName(column));
  }
  const std::string name = QuoteName(view.name.name);
  view.query_text = Cat("WITH RECURSIVE ", name, "(", columns, ") AS (", view.query_text,
                        ") SELECT ", columns, " FROM ", name);
  auto* star = in.New<ast::ColumnRef>(view.name.offset);
  star->star = true;
  auto* table = in.New<ast::FromTable>(view.name.offset);
  table->name.name = view.name.name;
  auto* select = in.New<ast::Select>(view.query->offset);
  select->length = view.query->length;
  select->targets = {{star}};
  select->from = {table};
  select->with.recursive = true;
  select->with.tables.push_back({.name = view.name.name,
                                 .columns = view.columns,
                                 .query = view.query,
                                 .mentions = in.table_mentions});
  view.query = select;
}

ast::Statement* CreateView(TokenStream& in, ast::Persistence persistence, bool or_replace) {
  auto* view = in.New<ast::CreateView>();
  const bool recursive = in.Accept("recursive");
  in.Expect("view");
  if (persistence == ast::Persistence::kUnlogged) {
    in.FailSyntax("views cannot be unlogged because they do not have storage", view->offset);
  }
  view->persistence = persistence;
  view->or_replace = or_replace;
  view->name = QualifiedName(in);
  view->columns = recursive ? ListInParentheses(in, Name) : OptionalColumnList(in);
  if (in.Accept("with")) view->options = StorageOptions(in);
  in.Expect("as");
  const int start = in.offset();
  view->query = Query(in);
  view->query_text = in.TextFrom(start);
  in.RefuseAny({"with check option", "with cascaded check option", "with local check option"});
  if (recursive) MakeRecursive(in, *view);
  return view;
}

ast::Statement* CreateSequence(TokenStream& in, ast::Persistence persistence) {
  auto* sequence = in.New<ast::CreateSequence>();
  sequence->persistence = persistence;
  sequence->if_not_exists = in.Accept("if not exists");
  sequence->name = QualifiedName(in);
  while (OptionalSequenceOption(in, sequence->options)) continue;
  return sequence;
}

ast::Statement* CreateSchema(TokenStream& in) {
  using Kind = ast::StatementKind;
  auto* schema = in.New<ast::CreateSchema>();
  schema->if_not_exists = in.Accept("if not exists");
  if (!in.Sees("authorization")) schema->name = in.Name();
  if (in.Accept("authorization")) schema->owner = RoleName(in);
  while (in.SeesAny({"create", "grant"})) {
    if (schema->if_not_exists) in.Refuse("CREATE SCHEMA IF NOT EXISTS with schema elements");
    const ast::Statement* element = Statement(in);
    if (element->kind != Kind::kCreateTable && element->kind != Kind::kCreateIndex &&
        element->kind != Kind::kCreateSequence && element->kind != Kind::kCreateView &&
        element->kind != Kind::kGrant) {
      in.FailSyntax("syntax error: this statement cannot be a schema element", element->offset);
    }
    schema->elements.push_back(element);
  }
  return schema;
}

ast::ColumnDefinition Attribute(TokenStream& in) {
  ast::ColumnDefinition attribute = ColumnDefinition(in);
  if (!attribute.constraints.empty()) {
    in.FailSyntax("syntax error: an attribute cannot have constraints",
                  attribute.constraints[0].offset);
  }
  return attribute;
}

ast::Statement* CreateType(TokenStream& in) {
  ast::QualifiedName name = QualifiedName(in);
  if (in.Accept("as enum (")) {
    auto* type = in.New<ast::CreateEnum>();
    type->name = std::move(name);
    if (!in.Sees(")")) type->labels = CommaList(in, String);
    in.Expect(")");
    return type;
  }
  if (in.SeesAny({"as range", "(", ";"}) || in.Sees(TokenKind::kEnd)) {
    in.Refuse("CREATE TYPE for a base or range type");
  }
  auto* type = in.New<ast::CreateComposite>();
  type->name = std::move(name);
  in.Expect("as (");
  if (!in.Sees(")")) type->attributes = CommaList(in, Attribute);
  in.Expect(")");
  return type;
}

ast::Statement* CreateDomain(TokenStream& in) {
  auto* domain = in.New<ast::CreateDomain>();
  domain->name = QualifiedName(in);
  in.Accept("as");
  domain->definition.offset = in.offset();
  domain->definition.type = TypeName(in);
  ColumnQualifiers(in, domain->definition);
  return domain;
}

ast::Statement* CreateExtension(TokenStream& in) {
  auto* extension = in.New<ast::CreateExtension>();
  extension->if_not_exists = in.Accept("if not exists");
  extension->name = in.Name();
  in.Accept("with");
  for (;;) {
    if (in.Accept("schema")) {
      extension->schema = in.Name();
    } else if (in.Accept("version")) {
      extension->version = OptionValue(in).value;
    } else if (in.Accept("cascade")) {
      extension->cascade = true;
    } else {
      return extension;
    }
  }
}

}  // namespace

ast::OptionList DatabaseOptions(TokenStream& in) {
  ast::OptionList options;
  in.Accept("with");
  while (in.SeesName()) {
    const int offset = in.offset();
    std::string name = in.Accept("connection limit") ? "connection_limit" : in.Name();
    in.Accept("=");
    ast::Option& option =
        options.emplace_back(in.Accept("default") ? ast::Option{} : OptionValue(in));
    option.name = std::move(name);
    option.offset = offset;
  }
  return options;
}

ast::Statement* Create(TokenStream& in) {
  if (in.Accept("index")) return CreateIndex(in, /*unique=*/false);
  if (in.Accept("unique index")) return CreateIndex(in, /*unique=*/true);
  if (in.Accept("schema")) return CreateSchema(in);
  if (in.Accept("type")) return CreateType(in);
  if (in.Accept("domain")) return CreateDomain(in);
  if (in.Accept("extension")) return CreateExtension(in);
  if (in.Accept("database")) {
    auto* database = in.New<ast::CreateDatabase>();
    database->name = in.Name();
    database->options = DatabaseOptions(in);
    return database;
  }
  const bool or_replace = in.Accept("or replace");
  const ast::Persistence persistence = OptionalPersistence(in);
  if (!or_replace && in.Accept("table")) return CreateTable(in, persistence);
  if (!or_replace && in.Accept("sequence")) return CreateSequence(in, persistence);
  RefuseUnknownObjects(in, "CREATE ");
  return CreateView(in, persistence, or_replace);
}

}  // namespace tenon::syntax
