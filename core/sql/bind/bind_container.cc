// Casts, arrays and records: making them, reading their parts and replacing their parts.
#include <algorithm>
#include <optional>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

using Selectors = std::span<const ast::Selector>;
using SelectorForm = ast::Selector::Form;

constexpr size_t kMaxDimensions = 6;
constexpr size_t kMaxRecordFields = 1664;

// With `target`, the array type that a cast asks for.
StatusOr<ExprPtr> BindArrayAs(Scope& scope, const ast::Array& array,
                              std::optional<TypeRef> target) {
  Context& context = scope.context;
  ExprList elements;
  bool has_subarrays = false;
  for (const ast::Expr* syntax : array.elements) {
    const auto* inner = syntax->TryAs<ast::Array>();
    ASSIGN_OR_RETURN(elements.emplace_back(),
                     inner != nullptr ? BindArrayAs(scope, *inner, target) : Bind(scope, *syntax));
    has_subarrays |= context.TypeOf(elements.back()).kind == TypeKind::kArray;
  }
  if (target) {
    const TypeRef each =
        has_subarrays ? *target : context.TypeOf(target->oid).element.WithTypmod(target->typmod);
    for (ExprPtr& element : elements) {
      ASSIGN_OR_RETURN(element, Coerce(context, element, each, CastContext::kExplicit));
    }
    return MakeExpr(ExprKind::kArray, *target, std::move(elements));
  }
  if (elements.empty()) {
    return SqlError(sqlstate::kIndeterminateDatatype, "cannot determine type of empty array")
        .Hint("Explicitly cast to the desired type, for example ARRAY[]::integer[].")
        .At(array.offset);
  }
  ASSIGN_OR_RETURN(TypeRef type, Unify(context, elements, "ARRAY"));
  if (!has_subarrays) {
    ASSIGN_OR_RETURN(type, context.ArrayOf(type));
  }
  return MakeExpr(ExprKind::kArray, type, std::move(elements));
}

// A run of subscripts on one container. Other types than arrays take part by registering
// TYPE_subscript(container, subscripts...) and TYPE_assign(container, value, subscripts...).
struct Subscripts {
  ExprPtr container;  // Without its domain.
  TypeRef part;
  ExprList values;
  std::string family;  // "array", or the type's name.
  bool is_slice = false;
};

StatusOr<ExprPtr> BindSubscript(Scope& scope, const ast::Expr& syntax, bool of_array) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const ExprPtr value, Bind(scope, syntax));
  const Oid type = value->type.oid;
  if (of_array) {
    if (CanCoerce(context, type, TENON_OID_INT4, CastContext::kAssignment)) {
      return Coerce(context, value, kInt4Type, CastContext::kAssignment);
    }
    return SqlError(sqlstate::kDatatypeMismatch, "array subscript must have type integer")
        .At(syntax.offset);
  }
  for (const TypeRef& accepted : {kTextType, kInt4Type}) {
    if (CanCoerce(context, type, accepted.oid, CastContext::kImplicit)) {
      return Coerce(context, value, accepted);
    }
  }
  return SqlError(sqlstate::kDatatypeMismatch, "subscript type ", context.TypeName(type),
                  " is not supported")
      .At(syntax.offset);
}

// Takes the leading subscripts off `selectors`.
StatusOr<Subscripts> TakeSubscripts(Scope& scope, const ExprPtr& container, Selectors& selectors) {
  Context& context = scope.context;
  Subscripts run{WithoutDomain(context, container)};
  const Type& type = context.TypeOf(run.container);
  const bool is_array = type.kind == TypeKind::kArray;
  run.family = is_array ? "array" : type.name;
  if (context.catalog.registry().FindFunctions(run.family + "_subscript").empty()) {
    return SqlError(sqlstate::kDatatypeMismatch, "cannot subscript type ",
                    context.TypeName(type.oid), " because it does not support subscripting");
  }
  size_t count = 0;
  for (; count < selectors.size() && selectors[count].form >= SelectorForm::kSubscript; ++count) {
    run.is_slice |= selectors[count].form == SelectorForm::kSlice;
  }
  if (run.is_slice && !is_array) {
    return SqlError(sqlstate::kDatatypeMismatch, type.name, " subscript does not support slices");
  }
  if (is_array && count > kMaxDimensions) {
    return SqlError(sqlstate::kProgramLimitExceeded, "number of array dimensions (", count,
                    ") exceeds the maximum allowed (", kMaxDimensions, ")");
  }
  // A boolean stands for a bound that is left out.
  const auto add = [&](const ast::Expr* bound, ExprPtr otherwise) -> Status {
    ASSIGN_OR_RETURN(run.values.emplace_back(),
                     bound == nullptr ? otherwise : BindSubscript(scope, *bound, is_array));
    return OkStatus();
  };
  for (const ast::Selector& selector : selectors.first(count)) {
    if (run.is_slice) {
      RETURN_IF_ERROR(add(selector.lower, selector.form == SelectorForm::kSlice ? MakeBool(true)
                                                                                : Int4Constant(1)));
    }
    RETURN_IF_ERROR(add(selector.upper, MakeBool(true)));
  }
  selectors = selectors.subspan(count);
  const TypeRef whole = run.container->type;
  run.part = is_array && !run.is_slice ? type.element.WithTypmod(whole.typmod) : whole;
  return run;
}

StatusOr<ExprPtr> CallWithSubscripts(Context& context, const std::string& name, ExprList args,
                                     const Subscripts& run, TypeRef type) {
  args.insert(args.end(), run.values.begin(), run.values.end());
  ASSIGN_OR_RETURN(const ExprPtr call, CallFunction(context, name, std::move(args)));
  Expr typed = *call;
  typed.type.typmod = type.typmod;
  return Finish(std::move(typed));
}

StatusOr<ExprPtr> ReadPart(Context& context, const Subscripts& run) {
  return CallWithSubscripts(context, run.family + (run.is_slice ? "_slice" : "_subscript"),
                            {run.container}, run, run.part);
}

StatusOr<ExprPtr> SelectField(Scope& scope, const ExprPtr& record, const std::string& name) {
  Context& context = scope.context;
  if (ExprPtr field = FindField(context, record, name)) return field;
  ASSIGN_OR_RETURN(const ExprPtr call, CallAsField(scope, name, record, -1));
  if (call != nullptr) return call;
  if (!context.IsRecord(record->type.oid)) {
    return SqlError(sqlstate::kWrongObjectType, "column notation .", name, " applied to type ",
                    context.TypeName(record->type.oid), ", which is not a composite type");
  }
  return SqlError(sqlstate::kUndefinedColumn, "column ", Quoted(name), " not found in data type ",
                  context.TypeName(record->type.oid));
}

// The new value of a part, with its domain's checks.
StatusOr<ExprPtr> ReplacePart(Scope& scope, const ExprPtr& old_part, Selectors rest,
                              ValueOfType value) {
  ASSIGN_OR_RETURN(const ExprPtr part, AssignPart(scope, old_part, rest, value));
  return Coerce(scope.context, part, old_part->type, CastContext::kAssignment);
}

StatusOr<ExprPtr> AssignField(Scope& scope, const ExprPtr& container, Selectors selectors,
                              ValueOfType value) {
  Context& context = scope.context;
  const std::string& name = selectors[0].field;
  const Type& type = context.TypeOf(context.BaseOf(container->type.oid));
  if (type.kind != TypeKind::kRecord) {
    return SqlError(sqlstate::kDatatypeMismatch, "cannot assign to field ", Quoted(name),
                    " because type ", context.TypeName(type.oid), " is not a composite type");
  }
  ExprList fields;
  bool found = false;
  for (size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    fields.push_back(field.dropped ? MakeNull(field.type) : FieldOf(context, container, i));
    if (field.dropped || field.name != name) continue;
    found = true;
    ASSIGN_OR_RETURN(fields.back(), ReplacePart(scope, fields.back(), selectors.subspan(1), value));
  }
  if (!found) {
    return SqlError(sqlstate::kUndefinedColumn, "cannot assign to field ", Quoted(name),
                    " because there is no such column in data type ", context.TypeName(type.oid));
  }
  const ExprPtr record = MakeExpr(ExprKind::kRecord, type.ref(), std::move(fields));
  return container->kind == ExprKind::kRecord || CanRepeat(container)
             ? record
             : Share(context, record, {container});
}

Status MisplacedStar() { return NotSupported("row expansion via \"*\" in this place"); }

}  // namespace

StatusOr<ExprPtr> BindCast(Scope& scope, const ast::Cast& cast) {
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const TypeRef type, ResolveType(context, cast.type));
  const auto* array = cast.operand->TryAs<ast::Array>();
  ASSIGN_OR_RETURN(const ExprPtr operand, array != nullptr && context.ElementOf(type.oid) != kNoOid
                                              ? BindArrayAs(scope, *array, context.BaseOf(type))
                                              : Bind(scope, *cast.operand));
  if (type.oid == TENON_OID_RECORD && context.IsRecord(operand->type.oid)) return operand;
  if (Polymorphism::Involves(type.oid) || type.oid == TENON_OID_ANY) {
    if (IsUntyped(operand) && type.oid == TENON_OID_ANYARRAY && !operand->value.is_null()) {
      return NotSupported("a constant of type anyarray");
    }
    const Oid declared[] = {type.oid};
    const Oid actual[] = {operand->type.oid};
    if (Polymorphism(context).Match(declared, actual)) return operand;
  }
  return Coerce(context, operand, type, CastContext::kExplicit);
}

StatusOr<ExprPtr> BindArray(Scope& scope, const ast::Array& array) {
  return BindArrayAs(scope, array, std::nullopt);
}

StatusOr<ExprPtr> BindIndirection(Scope& scope, const ast::Expr& base, Selectors selectors) {
  ASSIGN_OR_RETURN(ExprPtr value, Bind(scope, base));
  while (!selectors.empty()) {
    if (selectors[0].form == SelectorForm::kStar) return MisplacedStar();
    if (selectors[0].form == SelectorForm::kField) {
      ASSIGN_OR_RETURN(value, SelectField(scope, value, selectors[0].field));
      selectors = selectors.subspan(1);
    } else {
      ASSIGN_OR_RETURN(const Subscripts run, TakeSubscripts(scope, value, selectors));
      ASSIGN_OR_RETURN(value, ReadPart(scope.context, run));
    }
  }
  return value;
}

StatusOr<ExprPtr> MakeRecord(Context& context, ExprList fields,
                             std::span<const std::string> names) {
  if (fields.size() > kMaxRecordFields) {
    return SqlError(sqlstate::kTooManyColumns, "ROW expressions can have at most ",
                    kMaxRecordFields, " entries");
  }
  // An untyped field reads as text, but stays untyped in case the record is cast.
  std::vector<Field> shape;
  for (size_t i = 0; i < fields.size(); ++i) {
    shape.push_back({names.empty() ? Cat("f", i + 1) : names[i],
                     IsUntyped(fields[i]) ? kTextType : fields[i]->type});
  }
  ASSIGN_OR_RETURN(const TypeRef type, context.RecordType(shape));
  return MakeExpr(ExprKind::kRecord, type, std::move(fields));
}

ExprPtr FieldOf(Context& context, const ExprPtr& record, size_t position) {
  const ExprPtr plain = WithoutDomain(context, record);
  const Type& type = context.TypeOf(plain);
  const TypeRef field = type.fields[position].type;
  if (type.relation != kNoOid) context.UseObject({type.relation, static_cast<int>(position)});
  if (plain->kind == ExprKind::kRecord && !IsUntyped(plain->args[position])) {
    return Relabel(plain->args[position], field);
  }
  return MakeExpr(ExprKind::kField, field, {plain}, position);
}

ExprPtr FindField(Context& context, const ExprPtr& record, std::string_view name) {
  const std::vector<Field>& fields = context.TypeOf(context.BaseOf(record->type.oid)).fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!fields[i].dropped && fields[i].name == name) return FieldOf(context, record, i);
  }
  return nullptr;
}

StatusOr<ExprPtr> AssignPart(Scope& scope, const ExprPtr& container, Selectors selectors,
                             ValueOfType value) {
  if (selectors.empty()) return value(container->type);
  if (selectors[0].form == SelectorForm::kStar) return MisplacedStar();
  if (selectors[0].form == SelectorForm::kField)
    return AssignField(scope, container, selectors, value);
  Context& context = scope.context;
  ASSIGN_OR_RETURN(const Subscripts run, TakeSubscripts(scope, container, selectors));
  ASSIGN_OR_RETURN(const ExprPtr old_part, ReadPart(context, run));
  ASSIGN_OR_RETURN(const ExprPtr part, ReplacePart(scope, old_part, selectors, value));
  ASSIGN_OR_RETURN(
      const ExprPtr whole,
      CallWithSubscripts(context, run.family + (run.is_slice ? "_assign_slice" : "_assign"),
                         {run.container, part}, run, run.container->type));
  if (selectors.empty()) return whole;
  // The old part is read with the same container and subscripts.
  ExprList shared = run.values;
  shared.push_back(container);
  return Share(context, whole, std::move(shared));
}

}  // namespace tenon::binding
