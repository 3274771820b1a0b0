// Operators and predicates, on single values and on rows.
#include <algorithm>
#include <utility>

#include "core/runtime/session_context.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/row_lookup.h"

namespace tenon::binding {
namespace {

// Longer lists stay constants, which the evaluator can hash once.
constexpr size_t kMaxHiddenListItems = 32;
// An ordering of rows nests two levels for each field.
constexpr size_t kMaxOrderedFields = 200;

// One side of a comparison: the fields of a row constructor, or else one value.
struct Operand {
  ExprList values;
  bool is_row = false;
};

StatusOr<Operand> BindOperand(Scope& scope, const ast::Expr& expr) {
  if (const auto* row = expr.TryAs<ast::Row>()) {
    ASSIGN_OR_RETURN(ExprList fields, BindRowFields(scope, row->fields));
    return Operand{std::move(fields), true};
  }
  ASSIGN_OR_RETURN(ExprPtr value, Bind(scope, expr));
  return Operand{{std::move(value)}};
}

StatusOr<ExprPtr> AsValue(Context& context, const Operand& operand) {
  return operand.is_row ? MakeRecord(context, operand.values) : operand.values[0];
}

// Whether values of these types are known to have fields of the same types, at every level.
bool AreSimilar(Context& context, Oid left, Oid right) {
  if (left == TENON_OID_RECORD || right == TENON_OID_RECORD) return false;
  if (left == right) return true;
  if (!context.IsRecord(left) || !context.IsRecord(right)) return false;
  const auto field_types = [&](Oid record) {
    std::vector<Oid> types;
    for (const Field& field : context.TypeOf(context.BaseOf(record)).fields) {
      if (!field.dropped) types.push_back(field.type.oid);
    }
    return types;
  };
  const std::vector<Oid> a = field_types(left);
  const std::vector<Oid> b = field_types(right);
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [&](Oid x, Oid y) {
    return context.Erased(x) == context.Erased(y) && AreSimilar(context, x, y);
  });
}

// Comparing dissimilar records is an error, which their keys would not show. So the planner must
// not see such a comparison, or it would join and search by it.
ExprPtr HideKeyOrder(const ExprPtr& call) {
  const ExprPtr test =
      WithArgs(*call, {MakeVariable(0, call->args[0]->type), MakeVariable(1, call->args[1]->type)});
  // The planner looks into a body that is only a call.
  return MakeLet(call->args, MakeExpr(ExprKind::kCoalesce, kBoolType, {test, MakeNull(kBoolType)}),
                 Cat("($0 ", call->function->name, " $1)"));
}

// The operands of comparisons, and numbers that are added, only supply values.
ExprPtr PrepareOperator(Context& context, const ExprPtr& call, const ExprPtr& left,
                        const ExprPtr& right) {
  if (call->function->comparison != KeyComparison::kNone &&
      call->function->parameters[0].type == TENON_OID_RECORD &&
      !AreSimilar(context, call->args[0]->type.oid, call->args[1]->type.oid)) {
    return HideKeyOrder(call);
  }
  if (!context.may_hide_literals) return call;
  const bool compares = call->function->comparison != KeyComparison::kNone;
  const bool adds = call->function->name == "+" || call->function->name == "-";
  const ExprPtr* written[] = {&left, &right};
  ExprList args = call->args;
  for (size_t i = 0; i < args.size(); ++i) {
    const bool is_alone = !(*written[1 - i])->Has(Expr::kHasColumns);
    if (!is_alone && (compares || (adds && !IsUntyped(*written[i])))) {
      args[i] = context.HideLiteral(args[i]);
    }
  }
  return args == call->args ? call : WithArgs(*call, std::move(args));
}

StatusOr<ExprPtr> CompareOperands(Context& context, std::string_view name, const Operand& left,
                                  const Operand& right, int offset) {
  if (left.is_row && right.is_row)
    return CompareRows(context, name, left.values, right.values, offset);
  ASSIGN_OR_RETURN(const ExprPtr left_value, AsValue(context, left));
  ASSIGN_OR_RETURN(const ExprPtr right_value, AsValue(context, right));
  ASSIGN_OR_RETURN(const ExprPtr call,
                   CallOperator(context, name, left_value, right_value, offset));
  return PrepareOperator(context, call, left_value, right_value);
}

std::string Placeholders(size_t first, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) Append(text, i == 0 ? "$" : ", $", first + i);
  return text;
}

// Collects the operands of a construct that uses some of them more than once.
class Parts {
 public:
  // Gives the operand's spelling.
  std::string Add(const Operand& operand) {
    const std::string text = Placeholders(values_.size(), operand.values.size());
    values_.insert(values_.end(), operand.values.begin(), operand.values.end());
    return operand.is_row ? Cat("ROW(", text, ")") : text;
  }

  bool CanAllRepeat() const { return std::all_of(values_.begin(), values_.end(), CanRepeat); }

  ExprPtr Share(Context& context, const ExprPtr& whole, std::string spelling) const {
    return binding::Share(context, whole, values_, std::move(spelling));
  }

 private:
  ExprList values_;
};

StatusOr<ExprPtr> IsDistinct(Context& context, const ExprPtr& left, const ExprPtr& right,
                             int offset) {
  ASSIGN_OR_RETURN(const ExprPtr equal, CallOperator(context, "=", left, right, offset));
  if (equal->type.oid != TENON_OID_BOOL) {
    return SqlError(sqlstate::kDatatypeMismatch,
                    "IS DISTINCT FROM requires = operator to yield boolean");
  }
  const ExprPtr both_null = MakeAnd({MakeIsNull(equal->args[0]), MakeIsNull(equal->args[1])});
  const ExprPtr whole = MakeNot(MakeExpr(ExprKind::kCoalesce, kBoolType, {equal, both_null}));
  return Share(context, whole, equal->args, "($0 IS DISTINCT FROM $1)");
}

StatusOr<ExprPtr> TestNull(Context& context, const ExprPtr& value, bool negated) {
  const auto test = [&](const ExprPtr& each) {
    return negated ? MakeNot(MakeIsNull(each)) : MakeIsNull(each);
  };
  const Type& type = context.TypeOf(context.BaseOf(value->type.oid));
  const char* spelling = negated ? "($0 IS NOT NULL)" : "($0 IS NULL)";
  if (type.oid == TENON_OID_RECORD) {
    ASSIGN_OR_RETURN(const ExprPtr all,
                     CallFunction(context, "record_fields_null", {value, MakeBool(!negated)}));
    return Share(context, MakeExpr(ExprKind::kCoalesce, kBoolType, {all, MakeBool(!negated)}),
                 {value}, spelling);
  }
  if (type.kind != TypeKind::kRecord) return test(value);
  // A row IS NULL if all its fields are, and IS NOT NULL if none is.
  ExprList tests;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    if (type.fields[i].dropped) continue;
    tests.push_back(
        test(MakeExpr(ExprKind::kField, type.fields[i].type, {WithoutDomain(context, value)}, i)));
  }
  if (negated) tests.push_back(test(value));
  return Share(context, MakeAnd(std::move(tests)), {value}, spelling);
}

bool IsNullLiteral(const ast::Expr& expr) {
  const auto* literal = expr.TryAs<ast::Literal>();
  return literal != nullptr && literal->form == ast::Literal::Form::kNull;
}

Status CheckSameLength(const ExprList& left, const ExprList& right) {
  if (left.size() == right.size()) return OkStatus();
  return SqlError(sqlstate::kSyntaxError, "unequal number of entries in row expressions");
}

// `value` IN `items` as one node. Null if they have no common type with an equality by key.
StatusOr<ExprPtr> MakeIn(Context& context, const ExprPtr& value, const ExprList& items,
                         int offset) {
  std::vector<Oid> types{value->type.oid};
  for (const ExprPtr& item : items) types.push_back(item->type.oid);
  const std::optional<Oid> common = CommonType(context, types);
  if (!common || context.Erased(*common) == TENON_OID_RECORD ||
      !std::all_of(types.begin(), types.end(), [&](Oid type) {
        return CanCoerce(context, type, *common, CastContext::kImplicit);
      })) {
    return nullptr;
  }
  const TypeRef type = context.TypeOf(*common).ref();
  ASSIGN_OR_RETURN(const ExprPtr equal,
                   CallOperator(context, "=", MakeNull(type), MakeNull(type), offset));
  const TypeRef compared = equal->args[0]->type;
  if (equal->function->comparison != KeyComparison::kEqual || equal->args[1]->type != compared) {
    return nullptr;
  }
  Expr in{.kind = ExprKind::kIn, .type = kBoolType, .offset = offset, .function = equal->function};
  in.args = items;
  in.args.insert(in.args.begin(), value);
  for (ExprPtr& arg : in.args) {
    // A parameter or a literal takes the common type first: 'a ' IN a list of char(n).
    if (IsUntyped(arg) || arg != value) {
      ASSIGN_OR_RETURN(arg, Coerce(context, arg, type));
    }
    ASSIGN_OR_RETURN(arg, Coerce(context, arg, compared));
    if (items.size() <= kMaxHiddenListItems && value->Has(Expr::kHasColumns)) {
      arg = context.HideLiteral(arg);
    }
  }
  return Finish(std::move(in));
}

}  // namespace

StatusOr<ExprPtr> Compare(Context& context, std::string_view name, const ExprPtr& left,
                          const ExprPtr& right, int offset) {
  ASSIGN_OR_RETURN(const ExprPtr call, CallOperator(context, name, left, right, offset));
  if (call->type.oid != TENON_OID_BOOL) {
    return SqlError(sqlstate::kDatatypeMismatch,
                    "comparison operator must yield type boolean, not type ",
                    context.TypeName(call->type.oid))
        .At(offset);
  }
  return PrepareOperator(context, call, left, right);
}

StatusOr<ExprPtr> CompareRows(Context& context, std::string_view name, const ExprList& left,
                              const ExprList& right, int offset) {
  RETURN_IF_ERROR(CheckSameLength(left, right));
  if (left.empty())
    return SqlError(sqlstate::kFeatureNotSupported, "cannot compare rows of zero length");
  ExprList tests;
  for (size_t i = 0; i < left.size(); ++i) {
    ASSIGN_OR_RETURN(tests.emplace_back(), Compare(context, name, left[i], right[i], offset));
  }
  if (name == "=" || tests.size() == 1) return MakeAnd(std::move(tests));
  if (name == "<>") return MakeOr(std::move(tests));
  const bool by_pattern = name.size() > 2 && name.starts_with('~') && name.ends_with('~');
  const std::string_view order = by_pattern ? name.substr(1, name.size() - 2) : name;
  if (order != "<" && order != "<=" && order != ">" && order != ">=") {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "could not determine interpretation of row comparison operator ", name);
  }
  if (tests.size() > kMaxOrderedFields) {
    return SqlError(sqlstate::kStatementTooComplex, "cannot order rows of more than ",
                    kMaxOrderedFields, " fields");
  }
  Operand left_row{.is_row = true};
  Operand right_row{.is_row = true};
  for (const ExprPtr& test : tests) {
    left_row.values.push_back(test->args[0]);
    right_row.values.push_back(test->args[1]);
  }
  const std::string strict = by_pattern ? Cat("~", order.front(), "~") : Cat(order.front());
  ExprPtr rest = tests.back();
  for (size_t i = tests.size() - 1; i-- > 0;) {
    const ExprList& pair = tests[i]->args;
    ASSIGN_OR_RETURN(const ExprPtr decides, CallOperator(context, strict, pair[0], pair[1]));
    ASSIGN_OR_RETURN(const ExprPtr ties, CallOperator(context, "=", pair[0], pair[1]));
    rest = MakeOr({decides, MakeAnd({ties, rest})});
  }
  Parts parts;
  const std::string left_text = parts.Add(left_row);
  const std::string spelling = Cat("(", left_text, " ", name, " ", parts.Add(right_row), ")");
  return parts.CanAllRepeat() ? rest : parts.Share(context, rest, spelling);
}

StatusOr<ExprPtr> BindOperator(Scope& scope, const ast::Operator& call) {
  Context& context = scope.context;
  RETURN_IF_ERROR(CheckRoutineSchema(context, call.name));
  if (call.left == nullptr) {
    ASSIGN_OR_RETURN(const ExprPtr operand, Bind(scope, *call.right));
    return CallOperator(context, call.name.name, nullptr, operand, call.offset);
  }
  ASSIGN_OR_RETURN(const Operand left, BindOperand(scope, *call.left));
  const auto* subquery = call.right->TryAs<ast::Subquery>();
  if (left.is_row && subquery != nullptr && subquery->form == ast::Subquery::Form::kScalar) {
    ASSIGN_OR_RETURN(const ExprPtr record,
                     BindRowSubquery(scope, *subquery->query, subquery->offset));
    ExprList fields;
    for (size_t i = 0; i < context.TypeOf(record).fields.size(); ++i) {
      fields.push_back(FieldOf(context, record, i));
    }
    ASSIGN_OR_RETURN(const ExprPtr test,
                     CompareRows(context, call.name.name, left.values, fields, call.offset));
    return Share(context, test, {record});
  }
  ASSIGN_OR_RETURN(const Operand right, BindOperand(scope, *call.right));
  return CompareOperands(context, call.name.name, left, right, call.offset);
}

StatusOr<ExprPtr> BindTest(Scope& scope, const ast::Test& test) {
  using Form = ast::Test::Form;
  Context& context = scope.context;
  if (test.form == Form::kNull) {
    ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope, *test.operand));
    return TestNull(context, value, test.negated);
  }
  const std::string words = Cat("IS ", test.negated ? "NOT " : "",
                                test.form == Form::kTrue    ? "TRUE"
                                : test.form == Form::kFalse ? "FALSE"
                                                            : "UNKNOWN");
  ASSIGN_OR_RETURN(const ExprPtr value, BindCondition(scope, *test.operand, words));
  ExprPtr body = MakeVariable(0, kBoolType);
  if (test.form == Form::kFalse) body = MakeNot(body);
  body = test.form == Form::kUnknown
             ? MakeIsNull(body)
             : MakeExpr(ExprKind::kCoalesce, kBoolType, {body, MakeBool(false)});
  return MakeLet({value}, test.negated ? MakeNot(body) : body, Cat("($0 ", words, ")"));
}

StatusOr<ExprPtr> BindDistinct(Scope& scope, const ast::Distinct& distinct) {
  Context& context = scope.context;
  ExprList tests;
  if (IsNullLiteral(*distinct.left) || IsNullLiteral(*distinct.right)) {
    ASSIGN_OR_RETURN(const ExprPtr value,
                     Bind(scope, IsNullLiteral(*distinct.left) ? *distinct.right : *distinct.left));
    return distinct.negated ? MakeIsNull(value) : MakeNot(MakeIsNull(value));
  }
  ASSIGN_OR_RETURN(Operand left, BindOperand(scope, *distinct.left));
  ASSIGN_OR_RETURN(Operand right, BindOperand(scope, *distinct.right));
  if (left.is_row != right.is_row) {
    Operand& row = left.is_row ? left : right;
    ASSIGN_OR_RETURN(const ExprPtr record, AsValue(context, row));
    row.values = {record};
  }
  RETURN_IF_ERROR(CheckSameLength(left.values, right.values));
  for (size_t i = 0; i < left.values.size(); ++i) {
    ASSIGN_OR_RETURN(tests.emplace_back(),
                     IsDistinct(context, left.values[i], right.values[i], distinct.offset));
  }
  const ExprPtr any = MakeOr(std::move(tests));
  return distinct.negated ? MakeNot(any) : any;
}

StatusOr<ExprPtr> BindBetween(Scope& scope, const ast::Between& between) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const Operand value, BindOperand(scope, *between.operand));
  ASSIGN_OR_RETURN(const Operand low, BindOperand(scope, *between.low));
  ASSIGN_OR_RETURN(const Operand high, BindOperand(scope, *between.high));
  Parts parts;
  std::string spelling = Cat("(", parts.Add(value), between.negated ? " NOT" : "", " BETWEEN ",
                             between.symmetric ? "SYMMETRIC " : "");
  bool inlines = parts.CanAllRepeat();
  Append(spelling, parts.Add(low), " AND ");
  Append(spelling, parts.Add(high), ")");
  if (between.symmetric) inlines = parts.CanAllRepeat();
  // A literal that is used twice must not be hidden in only one of its places.
  const Override<bool> hiding(context.may_hide_literals,
                              context.may_hide_literals && inlines && !between.symmetric &&
                                  !value.is_row && value.values[0]->Has(Expr::kHasColumns));
  ExprList ranges;
  for (const bool swapped : {false, true}) {
    if (swapped && !between.symmetric) break;
    ASSIGN_OR_RETURN(ExprPtr above, CompareOperands(context, between.negated ? "<" : ">=", value,
                                                    swapped ? high : low, between.offset));
    ASSIGN_OR_RETURN(ExprPtr below, CompareOperands(context, between.negated ? ">" : "<=", value,
                                                    swapped ? low : high, between.offset));
    ranges.push_back(between.negated ? MakeOr({above, below}) : MakeAnd({above, below}));
  }
  const ExprPtr whole = between.negated ? MakeAnd(std::move(ranges)) : MakeOr(std::move(ranges));
  return inlines ? whole : parts.Share(context, whole, spelling);
}

StatusOr<ExprPtr> BindInList(Scope& scope, const ast::InList& list) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const Operand value, BindOperand(scope, *list.operand));
  std::vector<Operand> items;
  ExprList fixed;  // The items that read no column.
  const auto is_fixed = [&](const Operand& item) {
    return !value.is_row && !item.is_row && !item.values[0]->Has(Expr::kHasColumns);
  };
  for (const ast::Expr* syntax : list.items) {
    ASSIGN_OR_RETURN(items.emplace_back(), BindOperand(scope, *syntax));
    if (!is_fixed(items.back())) continue;
    ExprPtr& item = items.back().values[0];
    // The operator takes any record, so it cannot give a literal its type.
    if (list.items.size() > 1 && IsUntyped(item) && context.IsRecord(value.values[0]->type.oid)) {
      ASSIGN_OR_RETURN(item, Coerce(context, item, value.values[0]->type));
    }
    fixed.push_back(item);
  }
  const bool is_plain = std::all_of(
      value.values.begin(), value.values.end(),
      [](const ExprPtr& each) { return CanRepeat(each) && each->Has(Expr::kHasColumns); });
  const Override<bool> hiding(context.may_hide_literals, context.may_hide_literals && is_plain &&
                                                             items.size() <= kMaxHiddenListItems);
  if (value.is_row &&
      std::all_of(items.begin(), items.end(), [](const Operand& item) { return item.is_row; })) {
    std::vector<ExprList> rows;
    rows.reserve(items.size());
    for (const Operand& item : items) rows.push_back(item.values);
    ASSIGN_OR_RETURN(const ExprPtr found,
                     LookUpRow(scope, value.values, std::move(rows), list.offset));
    if (found != nullptr) return list.negated ? MakeNot(found) : found;
  }
  ExprList tests;
  if (fixed.size() > 1) {
    ASSIGN_OR_RETURN(const ExprPtr in, MakeIn(context, value.values[0], fixed, list.offset));
    if (in != nullptr) tests.push_back(list.negated ? MakeNot(in) : in);
  }
  const bool has_in = !tests.empty();
  for (const Operand& item : items) {
    if (has_in && is_fixed(item)) continue;
    RETURN_IF_ERROR(context.session.CheckInterrupt());
    ASSIGN_OR_RETURN(const ExprPtr test,
                     CompareOperands(context, list.negated ? "<>" : "=", value, item, list.offset));
    ASSIGN_OR_RETURN(tests.emplace_back(), RequireType(context, test, kBoolType, "IN"));
  }
  Parts parts;
  parts.Add(value);
  const bool inlines = tests.size() == 1 || parts.CanAllRepeat();
  const ExprPtr whole = list.negated ? MakeAnd(std::move(tests)) : MakeOr(std::move(tests));
  return inlines ? whole : parts.Share(context, whole, "");
}

StatusOr<ExprPtr> CompareWithArray(Context& context, std::string_view name, const ExprPtr& left,
                                   ExprPtr array, bool all, int offset) {
  const Oid element = context.ElementOf(array->type.oid);
  if (element == kNoOid && !IsUntyped(array)) {
    return SqlError(sqlstate::kWrongObjectType, "op ANY/ALL (array) requires array on right side");
  }
  const ExprPtr probe =
      IsUntyped(array) ? MakeNull(kUnknownType) : MakeVariable(1, context.TypeOf(element).ref());
  ASSIGN_OR_RETURN(const ExprPtr call, CallOperator(context, name, left, probe, offset));
  if (call->type.oid != TENON_OID_BOOL) {
    return SqlError(sqlstate::kWrongObjectType,
                    "op ANY/ALL (array) requires operator to yield boolean");
  }
  ExprPtr each = call->args[1];
  if (IsUntyped(array)) {
    ASSIGN_OR_RETURN(const TypeRef type, context.ArrayOf(each->type));
    ASSIGN_OR_RETURN(array, Coerce(context, array, type));
    each = MakeVariable(1, each->type);
  }
  const ExprPtr body = WithArgs(*call, {MakeVariable(0, call->args[0]->type), each});
  return MakeExpr(all ? ExprKind::kAll : ExprKind::kAny, kBoolType,
                  {call->args[0], WithoutDomain(context, array), body});
}

StatusOr<ExprPtr> BindQuantified(Scope& scope, const ast::Quantified& quantified) {
  RETURN_IF_ERROR(CheckRoutineSchema(scope.context, quantified.name));
  if (quantified.query != nullptr) return BindQuantifiedSubquery(scope, quantified);
  ASSIGN_OR_RETURN(const ExprPtr left, Bind(scope, *quantified.left));
  ASSIGN_OR_RETURN(const ExprPtr array, Bind(scope, *quantified.array));
  return CompareWithArray(scope.context, quantified.name.name, left, array, quantified.all,
                          quantified.offset);
}

}  // namespace tenon::binding
