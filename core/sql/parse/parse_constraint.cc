// Column definitions, constraints and sequence options.
#include <optional>
#include <string>
#include <utility>

#include "core/sql/parse/grammar_ddl.h"

namespace tenon::syntax {
namespace {

using ast::Constraint;
using Form = Constraint::Form;

// The clauses that may follow a constraint, as written.
struct Attributes {
  std::optional<bool> deferrable;
  std::optional<bool> initially_deferred;
  std::optional<bool> enforced;
  bool not_valid = false;
  bool no_inherit = false;
  int offset = -1;
};

Attributes ParseAttributes(TokenStream& in, bool of_column) {
  Attributes attributes;
  attributes.offset = in.offset();
  const auto accept = [&](std::optional<bool>& slot, const char* yes, const char* no) {
    const auto value = in.AcceptOneOf<bool>({{yes, true}, {no, false}});
    if (!value) return false;
    if (slot && (of_column || slot != value)) {
      in.FailSyntax("conflicting constraint properties", attributes.offset);
    }
    slot = value;
    return true;
  };
  for (;;) {
    if (!of_column && in.Accept("not valid")) {
      attributes.not_valid = true;
    } else if (!of_column && in.Accept("no inherit")) {
      attributes.no_inherit = true;
    } else if (!accept(attributes.deferrable, "deferrable", "not deferrable") &&
               !accept(attributes.initially_deferred, "initially deferred",
                       "initially immediate") &&
               !accept(attributes.enforced, "enforced", "not enforced")) {
      break;
    }
  }
  if (attributes.initially_deferred == true && attributes.deferrable == false) {
    in.FailSyntax("constraint declared INITIALLY DEFERRED must be DEFERRABLE", attributes.offset);
  }
  return attributes;
}

void Apply(const Attributes& attributes, Constraint& constraint) {
  constraint.initially_deferred = attributes.initially_deferred.value_or(false);
  constraint.deferrable = attributes.deferrable.value_or(constraint.initially_deferred);
  constraint.not_enforced = attributes.enforced == false;
  constraint.not_valid = attributes.not_valid;
  constraint.no_inherit |= attributes.no_inherit;
}

void ConstraintAttributes(TokenStream& in, Constraint& constraint, bool of_column) {
  const Attributes attributes = ParseAttributes(in, of_column);
  Apply(attributes, constraint);
  const Form form = constraint.form;
  const bool is_key = form == Form::kPrimaryKey || form == Form::kUnique;
  const bool is_foreign = form == Form::kForeignKey;
  const bool says_deferral =
      of_column ? attributes.deferrable || attributes.initially_deferred : constraint.deferrable;
  const char* misplaced = nullptr;
  if (says_deferral && !is_key && !is_foreign) misplaced = "DEFERRABLE";
  if (attributes.enforced && form != Form::kCheck && !is_foreign) misplaced = "ENFORCED";
  if (attributes.not_valid && is_key) misplaced = "NOT VALID";
  if (attributes.no_inherit && (is_key || is_foreign)) misplaced = "NO INHERIT";
  if (misplaced == nullptr) return;
  in.Fail(SqlError(of_column ? sqlstate::kSyntaxError : sqlstate::kFeatureNotSupported,
                   "this kind of constraint cannot be marked ", misplaced)
              .At(attributes.offset));
}

ast::NameList KeyColumns(TokenStream& in) {
  in.Expect("(");
  ast::NameList columns;
  do {
    if (in.SeesName(1)) in.RefuseAny({"period"});
    columns.push_back(in.Name());
  } while (in.Accept(","));
  in.RefuseAny({"without overlaps"});
  in.Expect(")");
  return columns;
}

Constraint::Action ReferentialAction(TokenStream& in) {
  using Action = Constraint::Action;
  return in.ExpectOneOf<Action>({{"no action", Action::kNoAction},
                                 {"restrict", Action::kRestrict},
                                 {"cascade", Action::kCascade},
                                 {"set null", Action::kSetNull},
                                 {"set default", Action::kSetDefault}});
}

void References(TokenStream& in, Constraint& constraint) {
  in.Expect("references");
  constraint.form = Form::kForeignKey;
  constraint.referenced_table = QualifiedName(in);
  if (in.Sees("(")) constraint.referenced_columns = KeyColumns(in);
  in.RefuseAny({"match partial"});
  constraint.match_full = !in.Accept("match simple") && in.Accept("match full");
  bool has_update = false;
  bool has_delete = false;
  for (;;) {
    if (!has_update && in.Accept("on update")) {
      has_update = true;
      constraint.on_update = ReferentialAction(in);
      if (constraint.on_update >= Constraint::Action::kSetNull && in.Sees("(")) {
        in.Refuse("a column list in an ON UPDATE action");
      }
    } else if (!has_delete && in.Accept("on delete")) {
      has_delete = true;
      constraint.on_delete = ReferentialAction(in);
      if (constraint.on_delete >= Constraint::Action::kSetNull) {
        constraint.on_delete_columns = OptionalColumnList(in);
      }
    } else {
      return;
    }
  }
}

void KeyConstraint(TokenStream& in, Constraint& constraint, bool of_column) {
  constraint.form =
      in.ExpectOneOf<Form>({{"unique", Form::kUnique}, {"primary key", Form::kPrimaryKey}});
  if (constraint.form == Form::kUnique && !in.Accept("nulls distinct")) {
    constraint.nulls_not_distinct = in.Accept("nulls not distinct");
  }
  if (!of_column) {
    if (in.Accept("using index")) {
      constraint.using_index = in.Name();
      return;
    }
    constraint.columns = KeyColumns(in);
    if (in.Accept("include")) constraint.include = ListInParentheses(in, Name);
  }
  if (in.Accept("with")) constraint.index_options = StorageOptions(in);
  OptionalTablespace(in, "using index tablespace");
}

Constraint StartConstraint(TokenStream& in) {
  Constraint constraint;
  constraint.offset = in.offset();
  if (in.Accept("constraint")) constraint.name = in.Name();
  return constraint;
}

Constraint ColumnConstraint(TokenStream& in) {
  Constraint constraint = StartConstraint(in);
  if (in.Accept("null")) {
    constraint.form = Form::kNull;
  } else if (in.Accept("not null")) {
    constraint.form = Form::kNotNull;
    constraint.no_inherit = in.Accept("no inherit");
  } else if (in.Accept("check")) {
    constraint.form = Form::kCheck;
    constraint.expression = ExpressionInParentheses(in);
    constraint.no_inherit = in.Accept("no inherit");
  } else if (in.Accept("default")) {
    constraint.form = Form::kDefault;
    constraint.expression = RestrictedExpression(in);
  } else if (in.Accept("generated")) {
    GeneratedClause(in, constraint);
  } else if (in.Sees("references")) {
    References(in, constraint);
  } else {
    KeyConstraint(in, constraint, /*of_column=*/true);
  }
  ConstraintAttributes(in, constraint, /*of_column=*/true);
  return constraint;
}

}  // namespace

void GeneratedClause(TokenStream& in, Constraint& constraint) {
  const int offset = in.offset();
  constraint.always = in.ExpectOneOf<bool>({{"always", true}, {"by default", false}});
  in.Expect("as");
  if (in.Accept("identity")) {
    constraint.form = Form::kIdentity;
    if (!in.Accept("(")) return;
    while (OptionalSequenceOption(in, constraint.sequence)) continue;
    in.Expect(")");
    return;
  }
  if (!constraint.always) {
    in.FailSyntax("for a generated column, GENERATED ALWAYS must be specified", offset);
  }
  constraint.form = Form::kGenerated;
  constraint.expression = ExpressionInParentheses(in);
  constraint.stored = !in.Accept("virtual") && in.Accept("stored");
}

void ColumnQualifiers(TokenStream& in, ast::ColumnDefinition& column) {
  for (;;) {
    if (in.Accept("collate")) {
      if (!column.collation.name.empty()) {
        in.FailSyntax("multiple COLLATE clauses not allowed", in.offset());
      }
      column.collation = QualifiedName(in);
    } else if (in.SeesAny({"constraint", "null", "not null", "check", "default", "generated",
                           "references", "unique", "primary"})) {
      column.constraints.push_back(ColumnConstraint(in));
    } else {
      return;
    }
  }
}

ast::ColumnDefinition ColumnDefinition(TokenStream& in) {
  ast::ColumnDefinition column;
  column.offset = in.offset();
  column.name = in.Name();
  column.type = TypeName(in);
  if (in.Accept("storage")) column.storage = in.Label();
  if (in.Accept("compression")) column.compression = in.Label();
  ColumnQualifiers(in, column);
  return column;
}

bool SeesTableConstraint(const TokenStream& in) {
  return in.SeesAny({"constraint", "check", "unique", "primary", "foreign", "not null", "exclude (",
                     "exclude using"});
}

Constraint TableConstraint(TokenStream& in) {
  Constraint constraint = StartConstraint(in);
  if (in.Sees("exclude")) in.Refuse("an exclusion constraint");
  if (in.Accept("check")) {
    constraint.form = Form::kCheck;
    constraint.expression = ExpressionInParentheses(in);
  } else if (in.Accept("not null")) {
    constraint.form = Form::kNotNull;
    constraint.columns = {in.Name()};
  } else if (in.Accept("foreign key")) {
    constraint.columns = KeyColumns(in);
    References(in, constraint);
  } else {
    KeyConstraint(in, constraint, /*of_column=*/false);
  }
  ConstraintAttributes(in, constraint, /*of_column=*/false);
  return constraint;
}

Constraint DomainConstraint(TokenStream& in) {
  Constraint constraint = StartConstraint(in);
  constraint.form = in.ExpectOneOf<Form>({{"check", Form::kCheck}, {"not null", Form::kNotNull}});
  if (constraint.form == Form::kCheck) constraint.expression = ExpressionInParentheses(in);
  ConstraintAttributes(in, constraint, /*of_column=*/false);
  if (constraint.not_enforced) in.Refuse("a domain constraint that is NOT ENFORCED");
  return constraint;
}

void AlteredConstraintAttributes(TokenStream& in, ast::AlterTableAction& action) {
  action.alters_inheritance = in.Accept("inherit");
  if (action.alters_inheritance) return;
  const Attributes attributes = ParseAttributes(in, /*of_column=*/false);
  if (attributes.not_valid) in.Refuse("altering a constraint to be NOT VALID");
  Apply(attributes, action.constraint);
  action.alters_deferrability = attributes.deferrable || attributes.initially_deferred;
  action.alters_enforcement = attributes.enforced.has_value();
  action.alters_inheritance = attributes.no_inherit;
}

bool OptionalSequenceOption(TokenStream& in, ast::SequenceOptions& options) {
  using Number = std::optional<std::string>*;
  if (const auto number = in.AcceptOneOf<Number>({{"increment by", &options.increment},
                                                  {"increment", &options.increment},
                                                  {"minvalue", &options.minimum},
                                                  {"maxvalue", &options.maximum},
                                                  {"start with", &options.start},
                                                  {"start", &options.start},
                                                  {"restart with", &options.restart},
                                                  {"cache", &options.cache}})) {
    SetOnce(in, **number, in.SignedNumber());
  } else if (const auto absent = in.AcceptOneOf<Number>(
                 {{"no minvalue", &options.minimum}, {"no maxvalue", &options.maximum}})) {
    SetOnce(in, **absent, "");
  } else if (in.Accept("restart")) {
    const bool has_number =
        in.Sees(TokenKind::kInteger) || in.Sees(TokenKind::kDecimal) || in.SeesAny({"-", "+"});
    SetOnce(in, options.restart, has_number ? in.SignedNumber() : "");
  } else if (const auto cycle = in.AcceptOneOf<bool>({{"cycle", true}, {"no cycle", false}})) {
    SetOnce(in, options.cycle, *cycle);
  } else if (in.Accept("as")) {
    SetOnce(in, options.type, TypeName(in));
  } else if (in.Accept("owned by")) {
    SetOnce(in, options.owned_by, DottedName(in));
  } else if (in.Accept("sequence name")) {
    SetOnce(in, options.sequence_name, QualifiedName(in));
  } else {
    return false;
  }
  return true;
}

}  // namespace tenon::syntax
