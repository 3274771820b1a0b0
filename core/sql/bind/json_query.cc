// JSON_VALUE, JSON_QUERY and JSON_EXISTS. With NULL ON EMPTY, the usual case, each is
//
//   try(coerce(path), on_error)
//
// Otherwise the path step gives a mark for "no item", which must not be caught like an error:
//
//   let item = try(path, failure) in
//     case when is_empty(item) then on_empty when is_failure(item) then on_error
//          else try(coerce(item), on_error) end
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "core/sql/bind/json_common.h"
#include "core/sql/bind/overload.h"
#include "core/sql/parse/keywords.h"
#include "core/sql/tree/program.h"

namespace tenon::binding {
namespace {

using Form = ast::JsonQuery::Form;
using Behavior = ast::JsonBehavior::Form;
using Wrapper = ast::JsonQueryClauses::Wrapper;

constexpr std::string_view kFunctionNames[] = {"JSON_EXISTS", "JSON_QUERY", "JSON_VALUE"};
constexpr std::string_view kBehaviorNames[] = {
    "", "NULL", "ERROR", "TRUE", "FALSE", "UNKNOWN", "EMPTY ARRAY", "EMPTY OBJECT", "DEFAULT "};

bool Allows(Form form, Behavior behavior) {
  if (behavior == Behavior::kUnspecified || behavior == Behavior::kError) return true;
  if (behavior >= Behavior::kTrue && behavior <= Behavior::kUnknown) return form == Form::kExists;
  return behavior == Behavior::kNull || behavior == Behavior::kDefault ? form != Form::kExists
                                                                       : form == Form::kQuery;
}

ExprPtr Try(const ExprPtr& attempt, const ExprPtr& fallback) {
  return fallback == nullptr ? attempt
                             : MakeExpr(ExprKind::kTry, attempt->type, {attempt, fallback});
}

ExprPtr Raising(TypeRef type, const char* state, std::string message, const ExprPtr& condition) {
  return Finish({.kind = ExprKind::kAssert,
                 .type = type,
                 .args = {condition, MakeNull(type)},
                 .error = std::make_shared<const Report>(
                     Report{.sqlstate = state, .message = std::move(message)})});
}

// `expr` as if no type's input depended on settings.
ExprPtr WithImmutableInput(const ExprPtr& expr) {
  Expr copy = *expr;
  copy.traits = 0;
  for (ExprPtr& arg : copy.args)
    arg = arg->Has(Expr::kIsStable) && arg->kind != ExprKind::kLet ? WithImmutableInput(arg) : arg;
  return Finish(std::move(copy));
}

class Lowering {
 public:
  Lowering(Scope& scope, const JsonQueryCall& call)
      : scope_(scope),
        context_(scope.context),
        call_(call),
        base_(context_.BaseOf(call.type)),
        omit_quotes_(call.clauses.quotes == ast::JsonQueryClauses::Quotes::kOmit),
        catches_(call.clauses.on_error.form != Behavior::kError),
        spelled_(Cat(kFunctionNames[static_cast<int>(call.form)], '(')) {}

  StatusOr<ExprPtr> Run() {
    RETURN_IF_ERROR(CheckClauses());
    Outcome on_empty{call_.clauses.on_empty, " ON EMPTY"};
    Outcome on_error{call_.clauses.on_error, " ON ERROR"};
    if (call_.form != Form::kExists) RETURN_IF_ERROR(BindOutcome(on_empty));
    RETURN_IF_ERROR(BindOutcome(on_error));
    const Behavior empty = on_empty.syntax.form;
    const bool marks =
        call_.form != Form::kExists && (empty > Behavior::kNull || base_.oid != call_.type.oid);
    ASSIGN_OR_RETURN(const ExprPtr path, PathStep(marks));
    ExprPtr whole;
    if (marks) {
      ASSIGN_OR_RETURN(whole, WithMarks(path, on_empty.value, on_error.value));
    } else {
      ASSIGN_OR_RETURN(whole, Convert(path));
      whole = Try(whole, on_error.value);
    }
    Spell(on_empty, on_error);
    return spelled_.Around(context_, whole);
  }

 private:
  struct Outcome {
    const ast::JsonBehavior& syntax;
    std::string_view clause;
    ExprPtr value;    // Null for ERROR.
    size_t part = 0;  // Of a DEFAULT.
  };

  Status CheckClauses() const {
    const ast::JsonQueryClauses& clauses = call_.clauses;
    if (omit_quotes_ && clauses.wrapper >= Wrapper::kConditional) {
      return SqlError(sqlstate::kSyntaxError,
                      "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used");
    }
    for (const ast::JsonBehavior* behavior : {&clauses.on_empty, &clauses.on_error}) {
      if (Allows(call_.form, behavior->form)) continue;
      return SqlError(sqlstate::kSyntaxError, "invalid ",
                      behavior == &clauses.on_empty ? "ON EMPTY" : "ON ERROR", " behavior")
          .At(behavior->offset);
    }
    return absl::OkStatus();
  }

  StatusOr<ExprPtr> Step(std::string_view name, ExprList args) {
    return CallFunction(context_, Cat("sqljson_", name), std::move(args));
  }
  StatusOr<ExprPtr> Jsonb(std::string_view text) {
    return Coerce(context_, MakeConstant(kUnknownType, Value::FromRaw(text)), kJsonbType);
  }

  StatusOr<bool> PathIsStable() {
    if (call_.path->kind != ExprKind::kConstant) return true;
    ExprList args = {call_.path};
    for (const ExprPtr& arg : call_.variables.names_and_values)
      args.push_back(args.size() % 2 == 1 ? arg : MakeNull(context_.BaseOf(arg->type)));
    ASSIGN_OR_RETURN(const ExprPtr test, Step("path_is_stable", std::move(args)));
    ASSIGN_OR_RETURN(const Value stable, Evaluate(context_.session, test));
    return stable.As<bool>();
  }

  StatusOr<ExprPtr> PathStep(bool marks) {
    constexpr std::string_view kSteps[] = {"exists", "query", "value"};
    ExprList args = {call_.document, call_.path, call_.variables.object};
    if (call_.form != Form::kExists) args.push_back(MakeBool(marks));
    if (call_.form == Form::kQuery)
      args.push_back(Int4Constant(std::max(static_cast<int>(call_.clauses.wrapper) - 1, 0)));
    ASSIGN_OR_RETURN(const bool stable, PathIsStable());
    return Step(Cat(kSteps[static_cast<int>(call_.form)], stable ? "_stable" : ""),
                std::move(args));
  }

  StatusOr<ExprPtr> WithMarks(const ExprPtr& path, ExprPtr on_empty, const ExprPtr& on_error) {
    ASSIGN_OR_RETURN(const ExprPtr failure, Step("failure", {}));
    const ExprPtr item = Try(path, catches_ ? failure : nullptr);
    ASSIGN_OR_RETURN(const ExprPtr is_empty, Step("is_empty", {item}));
    ASSIGN_OR_RETURN(const ExprPtr is_failure, Step("is_failure", {item}));
    ASSIGN_OR_RETURN(const ExprPtr converted, Convert(item));
    ExprList parts = {on_empty};
    if (on_empty == nullptr) {
      parts.clear();
      on_empty = Raising(call_.type, sqlstate::kNoSqlJsonItem,
                         "no SQL/JSON item found for specified path", MakeNot(is_empty));
    }
    ExprList branches = {is_empty, on_empty};
    if (catches_) {
      branches.insert(branches.end(), {is_failure, on_error});
      parts.push_back(on_error);
    }
    branches.push_back(Try(converted, on_error));
    const uint64_t lazy = (uint64_t{1} << parts.size()) - 1;
    parts.push_back(item);
    return Share(context_, MakeExpr(ExprKind::kCase, call_.type, std::move(branches)),
                 std::move(parts), {}, lazy);
  }

  // --- Coercions. All but the last step work on the base type, without its typmod. ---

  StatusOr<ExprPtr> Fit(const ExprPtr& value) {
    return Coerce(context_, value, call_.type, CastContext::kAssignment);
  }

  StatusOr<ExprPtr> FromText(const ExprPtr& text) {
    ASSIGN_OR_RETURN(const ExprPtr value,
                     Coerce(context_, text, base_.WithTypmod(kNoTypmod), CastContext::kExplicit));
    // As in PostgreSQL, the returned type does not keep a function out of an index.
    const bool stored =
        scope_.clause >= Clause::kGenerated && scope_.clause <= Clause::kPartitionKey;
    return stored && value != text ? WithImmutableInput(value) : value;
  }

  StatusOr<ExprPtr> FromJsonb(const ExprPtr& json) {
    if (!omit_quotes_ && base_.oid == kJsonbType.oid) return json;
    const TypeKind kind = context_.TypeOf(base_.oid).kind;
    if (!omit_quotes_ && (kind == TypeKind::kArray || kind == TypeKind::kRecord))
      return Step("populate", {MakeNull(base_.WithTypmod(kNoTypmod)), json});
    ASSIGN_OR_RETURN(const ExprPtr text,
                     omit_quotes_ ? Step("unquote", {json})
                                  : Coerce(context_, json, kTextType, CastContext::kExplicit));
    return FromText(text);
  }

  // An item goes through its text, unless it is already a value of the type.
  StatusOr<ExprPtr> FromItem(const ExprPtr& item) {
    const bool is_domain = base_.oid != call_.type.oid;
    // What a bare number means to an interval depends on its typmod.
    const bool is_typed_interval =
        base_.typmod != kNoTypmod && context_.TypeOf(base_.oid).category == 'T';
    if (IsJsonType(base_.oid) || is_domain || is_typed_interval) {
      ASSIGN_OR_RETURN(const ExprPtr json, Step("item_jsonb", {item}));
      if (IsJsonType(base_.oid)) return FromJsonb(json);
      if (is_typed_interval) {
        ASSIGN_OR_RETURN(const ExprPtr call, Step("populate", {MakeNull(base_), json}));
        return MakeCall(*call->function, base_, call->args);
      }
      ASSIGN_OR_RETURN(const ExprPtr text, Step("unquote", {json}));
      return FromText(text);
    }
    ASSIGN_OR_RETURN(const ExprPtr text, Step("item_text", {item}));
    ASSIGN_OR_RETURN(const ExprPtr parsed, FromText(text));
    constexpr std::string_view kShortcuts[] = {"int2", "int4", "int8", "numeric", "bool"};
    const Type& type = context_.TypeOf(base_.oid);
    if (type.behavior == nullptr ||
        std::find(std::begin(kShortcuts), std::end(kShortcuts), type.name) == std::end(kShortcuts))
      return parsed;
    ASSIGN_OR_RETURN(const ExprPtr exact, Step(Cat("item_", type.name), {item}));
    return Share(context_, MakeExpr(ExprKind::kCoalesce, parsed->type, {exact, parsed}), {item});
  }

  StatusOr<ExprPtr> FromTruth(const ExprPtr& truth) {
    if (base_.oid == TENON_OID_BOOL || base_.oid == TENON_OID_INT4)
      return Coerce(context_, truth, base_, CastContext::kExplicit);
    ASSIGN_OR_RETURN(const ExprPtr text,
                     Coerce(context_, truth, kTextType, CastContext::kExplicit));
    return FromText(text);
  }

  StatusOr<ExprPtr> Convert(const ExprPtr& found) {
    ASSIGN_OR_RETURN(const ExprPtr value, call_.form == Form::kExists  ? FromTruth(found)
                                          : call_.form == Form::kQuery ? FromJsonb(found)
                                                                       : FromItem(found));
    return Fit(value);
  }

  // --- ON EMPTY and ON ERROR ---

  StatusOr<ExprPtr> BindDefault(const ast::Expr& syntax) {
    ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope_, syntax));
    if (value->Has(Expr::kHasColumns | Expr::kHasSubqueries)) {
      return SqlError(sqlstate::kDatatypeMismatch,
                      "can only specify a constant, non-aggregate function, or operator expression "
                      "for DEFAULT")
          .At(syntax.offset);
    }
    if (value->type.oid == kJsonbType.oid ||
        (value->type.oid == TENON_OID_BOOL && base_.oid != TENON_OID_BOOL))
      return value;
    const bool is_string = context_.TypeOf(call_.type.oid).category == 'S';
    return At(syntax.offset, Coerce(context_, value, call_.type,
                                    is_string ? CastContext::kAssignment : CastContext::kExplicit));
  }

  StatusOr<ExprPtr> ValueOf(Outcome& outcome) {
    switch (outcome.syntax.form) {
      case Behavior::kDefault: {
        ASSIGN_OR_RETURN(const ExprPtr value, BindDefault(*outcome.syntax.value));
        outcome.part = spelled_.Add(value, true);
        return value;
      }
      case Behavior::kEmptyArray:
        return Jsonb("[]");
      case Behavior::kEmptyObject:
        return Jsonb("{}");
      case Behavior::kTrue:
      case Behavior::kFalse:
        return MakeBool(outcome.syntax.form == Behavior::kTrue);
      default:
        if (outcome.syntax.form == Behavior::kUnspecified && call_.form == Form::kExists)
          return MakeBool(false);
        return MakeNull(base_);
    }
  }

  Status BindOutcome(Outcome& outcome) {
    if (outcome.syntax.form == Behavior::kError) return absl::OkStatus();
    ASSIGN_OR_RETURN(const ExprPtr given, ValueOf(outcome));
    ExprPtr value = given;
    if (given->type.oid != call_.type.oid && given->type.oid != base_.oid) {
      ASSIGN_OR_RETURN(value,
                       given->type.oid == TENON_OID_BOOL ? FromTruth(given) : FromJsonb(given));
    }
    ASSIGN_OR_RETURN(outcome.value, Fit(value));
    if (catches_ && (value != given || base_.oid != call_.type.oid)) {
      outcome.value =
          Try(outcome.value,
              Raising(call_.type, sqlstate::kDatatypeMismatch,
                      Cat("could not coerce", outcome.clause, " expression to the RETURNING type"),
                      MakeBool(false)));
    }
    return absl::OkStatus();
  }

  void Spell(const Outcome& on_empty, const Outcome& on_error) {
    spelled_.Part(call_.document).Text(", ").Part(call_.path);
    const ExprList& passing = call_.variables.names_and_values;
    for (size_t i = 0; i < passing.size(); i += 2) {
      spelled_.Text(i == 0 ? " PASSING " : ", ")
          .Part(passing[i + 1])
          .Text(" AS ")
          .Text(QuoteName(passing[i]->value.raw()));
    }
    if (call_.form != Form::kExists) spelled_.Returning(context_, call_.type);
    if (call_.clauses.wrapper >= Wrapper::kConditional)
      spelled_.Text(call_.clauses.wrapper == Wrapper::kConditional ? " WITH CONDITIONAL WRAPPER"
                                                                   : " WITH UNCONDITIONAL WRAPPER");
    if (omit_quotes_) spelled_.Text(" OMIT QUOTES");
    for (const Outcome* outcome : {&on_empty, &on_error}) {
      if (outcome->syntax.form == Behavior::kUnspecified) continue;
      spelled_.Text(" ").Text(kBehaviorNames[static_cast<int>(outcome->syntax.form)]);
      if (outcome->syntax.form == Behavior::kDefault) spelled_.Mention(outcome->part);
      spelled_.Text(outcome->clause);
    }
    spelled_.Text(")");
  }

  Scope& scope_;
  Context& context_;
  const JsonQueryCall& call_;
  const TypeRef base_;
  const bool omit_quotes_;
  const bool catches_;
  Spelled spelled_;
};

}  // namespace

StatusOr<ExprPtr> LowerJsonQuery(Scope& scope, const JsonQueryCall& call) {
  return Lowering(scope, call).Run();
}

StatusOr<ExprPtr> BindJsonQuery(Scope& scope, const ast::JsonQuery& query) {
  TypeRef type = query.form == Form::kExists  ? kBoolType
                 : query.form == Form::kQuery ? kJsonbType
                                              : kTextType;
  if (query.returning) {
    if (query.form == Form::kValue && query.returning->format.is_json) {
      return SqlError(sqlstate::kSyntaxError,
                      "cannot specify FORMAT JSON in RETURNING clause of JSON_VALUE()")
          .At(query.returning->format.offset);
    }
    ASSIGN_OR_RETURN(type, ResolveJsonOutput(scope.context, query.returning->type,
                                             query.returning->format, false));
  }
  ASSIGN_OR_RETURN(const ExprPtr document, BindJsonDocument(scope, query.document));
  ASSIGN_OR_RETURN(const ExprPtr path, BindJsonPath(scope, *query.path));
  ASSIGN_OR_RETURN(const JsonVariables variables, BindJsonVariables(scope, query.passing));
  return LowerJsonQuery(scope, {query.form, query, document, path, variables, type});
}

}  // namespace tenon::binding
