// Statements that apply to several kinds of object: DROP, COMMENT, REINDEX, and TRUNCATE.
#include <string>
#include <utility>

#include "core/sql/parse/grammar_ddl.h"

namespace tenon::ast {

const char* ObjectKindName(ObjectKind kind) {
  constexpr const char* kNames[] = {"TABLE",    "VIEW", "INDEX",  "SEQUENCE",  "SCHEMA",
                                    "DATABASE", "TYPE", "DOMAIN", "EXTENSION", "ROLE"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace tenon::ast

namespace tenon::syntax {
namespace {

using Kind = ast::ObjectKind;

ast::QualifiedName ObjectName(TokenStream& in, Kind object) {
  const int offset = in.offset();
  if (object == Kind::kRole) return {.name = in.Unreserved(), .offset = offset};
  if (object == Kind::kSchema || object == Kind::kDatabase || object == Kind::kExtension) {
    return {.name = in.Name(), .offset = offset};
  }
  return QualifiedName(in);
}

ast::Statement* Drop(TokenStream& in) {
  auto* drop = in.New<ast::Drop>();
  drop->object = ObjectKind(in, "DROP ");
  drop->concurrently = drop->object == Kind::kIndex && in.Accept("concurrently");
  drop->if_exists = in.Accept("if exists");
  do {
    drop->names.push_back(ObjectName(in, drop->object));
  } while (drop->object != Kind::kDatabase && in.Accept(","));
  if (drop->object == Kind::kDatabase) {
    drop->force = in.AcceptAny({"( force )", "with ( force )"});
  } else if (drop->object != Kind::kRole) {
    drop->cascade = DropBehavior(in);
  }
  return drop;
}

ast::Statement* Truncate(TokenStream& in) {
  auto* truncate = in.New<ast::Truncate>();
  in.Accept("table");
  truncate->tables = CommaList(in, RelationName);
  truncate->restart_identity = !in.Accept("continue identity") && in.Accept("restart identity");
  truncate->cascade = DropBehavior(in);
  return truncate;
}

ast::Statement* Comment(TokenStream& in) {
  auto* comment = in.New<ast::Comment>();
  if (in.Accept("column")) {
    const int offset = in.offset();
    ast::NameList parts = DottedName(in);
    comment->column = parts.back();
    parts.pop_back();
    if (parts.empty()) in.FailSyntax("column name must be qualified", offset);
    comment->name = Qualify(in, std::move(parts), offset);
  } else if (in.Accept("constraint")) {
    comment->constraint = in.Name();
    in.Expect("on");
    if (in.SeesName(1) && in.Accept("domain")) comment->object = Kind::kDomain;
    comment->name = QualifiedName(in);
  } else {
    comment->object = ObjectKind(in, "COMMENT ON ");
    comment->name = ObjectName(in, comment->object);
  }
  in.Expect("is");
  if (!in.Accept("null")) comment->text = in.String();
  return comment;
}

ast::Statement* Reindex(TokenStream& in) {
  auto* reindex = in.New<ast::Reindex>();
  if (in.Sees("(")) reindex->options = UtilityOptions(in);
  in.RefuseAny({"system"}, "REINDEX ");
  reindex->object = in.ExpectOneOf<Kind>({{"index", Kind::kIndex},
                                          {"table", Kind::kTable},
                                          {"schema", Kind::kSchema},
                                          {"database", Kind::kDatabase}});
  if (in.Accept("concurrently")) reindex->options.push_back(Flag("concurrently", in.offset()));
  if (reindex->object != Kind::kDatabase || in.SeesName()) {
    reindex->name = ObjectName(in, reindex->object);
  }
  return reindex;
}

}  // namespace

void RefuseUnknownObjects(TokenStream& in, std::string_view verb) {
  in.RefuseAny({"access method",
                "aggregate",
                "cast",
                "collation",
                "constraint trigger",
                "conversion",
                "default conversion",
                "event trigger",
                "foreign data wrapper",
                "foreign table",
                "function",
                "language",
                "procedural language",
                "trusted",
                "large object",
                "materialized view",
                "operator",
                "policy",
                "procedure",
                "publication",
                "routine",
                "rule",
                "server",
                "statistics",
                "subscription",
                "tablespace",
                "text search",
                "transform",
                "trigger",
                "user mapping for",
                "user mapping if"},
               verb);
}

ast::ObjectKind ObjectKind(TokenStream& in, std::string_view verb) {
  RefuseUnknownObjects(in, verb);
  return in.ExpectOneOf<Kind>({{"table", Kind::kTable},
                               {"view", Kind::kView},
                               {"index", Kind::kIndex},
                               {"sequence", Kind::kSequence},
                               {"schema", Kind::kSchema},
                               {"database", Kind::kDatabase},
                               {"type", Kind::kType},
                               {"domain", Kind::kDomain},
                               {"extension", Kind::kExtension},
                               {"role", Kind::kRole},
                               {"user", Kind::kRole},
                               {"group", Kind::kRole}});
}

ast::Statement* OptionalObjectStatement(TokenStream& in) {
  if (in.Accept("drop")) return Drop(in);
  if (in.Accept("truncate")) return Truncate(in);
  if (in.Accept("comment on")) return Comment(in);
  if (in.Accept("reindex")) return Reindex(in);
  return nullptr;
}

}  // namespace tenon::syntax
