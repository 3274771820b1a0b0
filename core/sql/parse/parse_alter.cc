// ALTER, for all but roles.
#include <string>
#include <utility>

#include "core/sql/parse/grammar_ddl.h"

namespace tenon::syntax {
namespace {

using Action = ast::AlterTableAction;
using Form = Action::Form;
using Kind = ast::ObjectKind;

// What every ALTER starts with.
struct Subject {
  Kind object = Kind::kTable;
  bool if_exists = false;
  ast::RelationName name;
};

bool IsRelation(Kind object) { return object <= Kind::kSequence; }

ast::Statement* OptionalAlterObject(TokenStream& in, const Subject& subject) {
  using ObjectForm = ast::AlterObject::Form;
  if (!in.SeesAny({"rename", "set schema"}) && (IsRelation(subject.object) || !in.Sees("owner"))) {
    return nullptr;
  }
  if (subject.object == Kind::kType && in.Sees("rename value")) return nullptr;
  auto* alter = in.New<ast::AlterObject>();
  alter->object = subject.object;
  alter->if_exists = subject.if_exists;
  alter->name = subject.name;
  alter->form = in.ExpectOneOf<ObjectForm>(
      {{"owner to", ObjectForm::kSetOwner},
       {"set schema", ObjectForm::kSetSchema},
       {"rename to", ObjectForm::kRename},
       {"rename constraint", ObjectForm::kRenameConstraint},
       {subject.object == Kind::kType ? "rename attribute" : "rename column",
        ObjectForm::kRenameColumn},
       {"rename", ObjectForm::kRenameColumn}});
  if (alter->form == ObjectForm::kSetOwner) {
    alter->owner = RoleName(in);
    return alter;
  }
  if (alter->form == ObjectForm::kRenameColumn || alter->form == ObjectForm::kRenameConstraint) {
    alter->member = in.Name();
    in.Expect("to");
  }
  alter->new_name = in.Name();
  if (subject.object == Kind::kType) DropBehavior(in);
  return alter;
}

void SetType(TokenStream& in, Action& action) {
  if (!in.Accept("type")) in.Expect("set data type");
  action.form = Form::kSetType;
  action.column.type = TypeName(in);
  if (in.Accept("collate")) action.column.collation = QualifiedName(in);
  if (in.Accept("using")) action.expression = Expression(in);
}

void SetIdentity(TokenStream& in, Action& action) {
  action.form = Form::kSetIdentity;
  do {
    if (in.Accept("set generated")) {
      SetOnce(in, action.identity_always,
              in.ExpectOneOf<bool>({{"always", true}, {"by default", false}}));
      continue;
    }
    if (!in.Sees("restart")) in.Expect("set");
    if (in.SeesAny({"as", "owned"}) || !OptionalSequenceOption(in, action.constraint.sequence)) {
      in.Unexpected();
    }
  } while (in.SeesAny({"set", "restart"}));
}

void AlterColumn(TokenStream& in, Action& action) {
  in.Accept("column");
  if (in.Sees(TokenKind::kInteger) && in.Sees("set statistics", 1)) {
    action.column_number = in.Integer();
  } else {
    action.name = in.Name();
  }
  if (in.SeesAny({"type", "set data"})) return SetType(in, action);
  if (in.SeesAny({"set (", "reset ("})) {
    action.form = in.Take().value == "set" ? Form::kSetColumnOptions : Form::kResetColumnOptions;
    action.options = StorageOptions(in);
    return;
  }
  if (in.Accept("drop default")) {
    action.form = Form::kSetDefault;
    return;
  }
  const auto form = in.AcceptOneOf<Form>({{"set default", Form::kSetDefault},
                                          {"set not null", Form::kSetNotNull},
                                          {"drop not null", Form::kDropNotNull},
                                          {"set expression as", Form::kSetExpression},
                                          {"drop expression", Form::kDropExpression},
                                          {"add generated", Form::kAddIdentity},
                                          {"drop identity", Form::kDropIdentity},
                                          {"set statistics", Form::kSetStatistics},
                                          {"set storage", Form::kSetStorage},
                                          {"set compression", Form::kSetCompression}});
  if (!form) return SetIdentity(in, action);
  action.form = *form;
  switch (*form) {
    case Form::kSetDefault:
      action.expression = Expression(in);
      break;
    case Form::kSetExpression:
      action.expression = ExpressionInParentheses(in);
      break;
    case Form::kDropExpression:
    case Form::kDropIdentity:
      action.if_exists = in.Accept("if exists");
      break;
    case Form::kAddIdentity:
      GeneratedClause(in, action.constraint);
      if (action.constraint.form != ast::Constraint::Form::kIdentity) in.Unexpected();
      break;
    case Form::kSetStatistics:
      action.number = in.Accept("default") ? -1 : in.SignedInteger();
      break;
    case Form::kSetStorage:
      action.column.storage = in.Label();
      break;
    case Form::kSetCompression:
      action.column.compression = in.Label();
      break;
    default:
      break;
  }
}

void DropMember(TokenStream& in, Action& action, Form form) {
  action.form = form;
  action.if_exists = in.Accept("if exists");
  (form == Form::kDropColumn ? action.name : action.constraint.name) = in.Name();
  action.cascade = DropBehavior(in);
}

bool OptionalDropOrValidateConstraint(TokenStream& in, Action& action) {
  if (in.Accept("drop constraint")) {
    DropMember(in, action, Form::kDropConstraint);
    return true;
  }
  if (!in.Accept("validate constraint")) return false;
  action.form = Form::kValidateConstraint;
  action.constraint.name = in.Name();
  return true;
}

void WholeTableAction(TokenStream& in, Action& action, Kind object) {
  if (in.SeesAny({"set (", "reset ("})) {
    action.form = in.Take().value == "set" ? Form::kSetOptions : Form::kResetOptions;
    action.options = StorageOptions(in);
    return;
  }
  if (const auto persistence =
          in.AcceptOneOf<ast::Persistence>({{"set logged", ast::Persistence::kPermanent},
                                            {"set unlogged", ast::Persistence::kUnlogged}})) {
    action.form = Form::kSetPersistence;
    action.persistence = *persistence;
    return;
  }
  // Each asks for what is so of every table, and so resets no option.
  if (in.AcceptAny({"set without oids", "set without cluster", "set tablespace pg_default",
                    "set access method heap", "set access method default",
                    "replica identity default", "disable row level security",
                    "no force row level security", "enable trigger all", "enable trigger user",
                    "disable trigger user"})) {
    action.form = Form::kResetOptions;
    return;
  }
  in.RefuseAny({"enable trigger", "disable trigger", "enable row level security",
                "force row level security"},
               "ALTER TABLE ... ");
  in.RefuseAny(
      {"enable", "disable", "force", "no force", "cluster on", "set without", "of", "not of",
       "replica identity", "set tablespace", "set access method", "options", "depends on"},
      "ALTER TABLE ... ");
  action.form = in.ExpectOneOf<Form>({{"owner to", Form::kSetOwner},
                                      {"inherit", Form::kInherit},
                                      {"no inherit", Form::kNoInherit},
                                      {"attach partition", Form::kAttachPartition},
                                      {"detach partition", Form::kDetachPartition}});
  if (action.form == Form::kSetOwner) {
    action.owner = RoleName(in);
    return;
  }
  action.table = QualifiedName(in);
  if (action.form == Form::kAttachPartition && object != Kind::kIndex) {
    action.bound = PartitionBound(in);
  } else if (action.form == Form::kDetachPartition) {
    in.RefuseAny({"finalize"}, "DETACH PARTITION ... ");
    action.concurrently = in.Accept("concurrently");
  }
}

Action TableAction(TokenStream& in, Kind object) {
  Action action;
  action.offset = in.offset();
  if (OptionalDropOrValidateConstraint(in, action)) return action;
  if (in.Accept("add")) {
    if (SeesTableConstraint(in)) {
      action.form = Form::kAddConstraint;
      action.constraint = TableConstraint(in);
    } else {
      in.Accept("column");
      action.if_not_exists = in.Accept("if not exists");
      action.column = ColumnDefinition(in);
    }
  } else if (in.AcceptAny({"drop column", "drop"})) {
    DropMember(in, action, Form::kDropColumn);
  } else if (in.Accept("alter constraint")) {
    action.form = Form::kAlterConstraint;
    action.constraint.name = in.Name();
    AlteredConstraintAttributes(in, action);
  } else if (in.Accept("alter")) {
    AlterColumn(in, action);
  } else {
    WholeTableAction(in, action, object);
  }
  return action;
}

Action AttributeAction(TokenStream& in) {
  Action action;
  action.offset = in.offset();
  if (in.Accept("drop attribute")) {
    DropMember(in, action, Form::kDropColumn);
    return action;
  }
  if (in.Accept("add attribute")) {
    action.column = ColumnDefinition(in);
  } else {
    in.RefuseAny({"set"}, "ALTER TYPE ... ");
    in.Expect("alter attribute");
    action.name = in.Name();
    SetType(in, action);
  }
  action.cascade = DropBehavior(in);
  return action;
}

ast::Statement* AlterEnum(TokenStream& in, const Subject& subject) {
  auto* alter = in.New<ast::AlterEnum>();
  alter->name = subject.name;
  in.RefuseAny({"drop value"}, "ALTER TYPE ... ");
  if (in.Accept("rename value")) {
    alter->old_label = in.String();
    in.Expect("to");
    alter->label = in.String();
    return alter;
  }
  in.Expect("add value");
  alter->if_not_exists = in.Accept("if not exists");
  alter->label = in.String();
  alter->before_neighbor = in.Accept("before");
  if (alter->before_neighbor || in.Accept("after")) alter->neighbor = in.String();
  return alter;
}

ast::Statement* AlterDomain(TokenStream& in, const Subject& subject) {
  auto* alter = in.New<ast::AlterDomain>();
  alter->name = subject.name;
  Action& action = alter->action;
  action.offset = in.offset();
  if (OptionalDropOrValidateConstraint(in, action)) return alter;
  if (in.Accept("add")) {
    action.form = Form::kAddConstraint;
    action.constraint = DomainConstraint(in);
  } else if (in.Accept("set default")) {
    action.form = Form::kSetDefault;
    action.expression = Expression(in);
  } else {
    action.form = in.ExpectOneOf<Form>({{"drop default", Form::kSetDefault},
                                        {"set not null", Form::kSetNotNull},
                                        {"drop not null", Form::kDropNotNull}});
  }
  return alter;
}

ast::Statement* AlterDatabase(TokenStream& in, const Subject& subject) {
  in.RefuseAny({"set tablespace", "refresh"}, "ALTER DATABASE ... ");
  if (in.SeesAny({"set", "reset"})) return AlterSetting(in, subject.name.name, "", false);
  auto* alter = in.New<ast::AlterDatabase>();
  alter->name = subject.name.name;
  alter->options = DatabaseOptions(in);
  return alter;
}

ast::Statement* AlterSequence(TokenStream& in, const Subject& subject) {
  auto* alter = in.New<ast::AlterSequence>();
  alter->name = subject.name;
  alter->if_exists = subject.if_exists;
  if (!OptionalSequenceOption(in, alter->options)) in.Unexpected();
  while (OptionalSequenceOption(in, alter->options)) continue;
  return alter;
}

}  // namespace

ast::Statement* Alter(TokenStream& in) {
  in.RefuseAny({"default privileges", "extension", "table all", "index all"}, "ALTER ");
  Subject subject;
  subject.object = ObjectKind(in, "ALTER ");
  subject.if_exists = IsRelation(subject.object) && in.Accept("if exists");
  subject.name =
      subject.object == Kind::kTable ? RelationName(in) : ast::RelationName{QualifiedName(in)};
  if (ast::Statement* statement = OptionalAlterObject(in, subject)) return statement;
  if (subject.object == Kind::kDatabase) return AlterDatabase(in, subject);
  if (subject.object == Kind::kDomain) return AlterDomain(in, subject);
  if (subject.object == Kind::kSchema) in.Unexpected();
  if (subject.object == Kind::kType && in.Sees("value", 1)) return AlterEnum(in, subject);
  if (subject.object == Kind::kSequence && !in.SeesAny({"owner", "set"})) {
    return AlterSequence(in, subject);
  }
  auto* alter = in.New<ast::AlterTable>();
  alter->object = subject.object;
  alter->name = subject.name;
  alter->if_exists = subject.if_exists;
  do {
    alter->actions.push_back(subject.object == Kind::kType ? AttributeAction(in)
                                                           : TableAction(in, subject.object));
  } while (in.Accept(","));
  return alter;
}

}  // namespace tenon::syntax
