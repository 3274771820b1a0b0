#include "core/sql/bind/coercion.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/catalog/registry.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/expression.h"

namespace tenon::binding {
namespace {

constexpr char kStringCategory = 'S';
constexpr char kTimespanCategory = 'T';

enum class Path : uint8_t { kNone, kRelabel, kFunction, kElements, kText, kFields };

bool InheritsFrom(const CatalogView& catalog, Oid child, Oid ancestor) {
  std::vector<Oid> family{child};
  for (size_t i = 0; i < family.size(); ++i) {
    const Ref<Table> table = catalog.Find<Table>(family[i]);
    if (table == nullptr) continue;
    for (const Oid parent : table->parents) {
      if (parent == ancestor) return true;
      if (std::find(family.begin(), family.end(), parent) == family.end()) family.push_back(parent);
    }
  }
  return false;
}

// Between types that are not domains.
Path FindPath(Context& context, Oid from, Oid to, CastContext cast_context) {
  if (from == to) return Path::kRelabel;
  if (const Function* cast = context.catalog.registry().FindCast(from, to)) {
    if (cast->cast_context > cast_context) return Path::kNone;
    return cast->is_relabel() ? Path::kRelabel : Path::kFunction;
  }
  const Type& source = context.TypeOf(from);
  const Type& target = context.TypeOf(to);
  if (to == TENON_OID_RECORD && source.kind == TypeKind::kRecord) return Path::kRelabel;
  if (target.kind == TypeKind::kRecord && context.IsRecord(from)) {
    if (from == TENON_OID_RECORD) return Path::kText;
    const bool related = source.is_anonymous_record() ||
                         InheritsFrom(context.catalog, source.relation, target.relation);
    return related ? Path::kFields : Path::kNone;
  }
  if (source.kind == TypeKind::kArray && target.kind == TypeKind::kArray) {
    const bool needs_shape = context.Erased(source.element.oid) == TENON_OID_RECORD &&
                             context.Erased(target.element.oid) != TENON_OID_RECORD;
    return !needs_shape && CanCoerce(context, source.element.oid, target.element.oid, cast_context)
               ? Path::kElements
               : Path::kNone;
  }
  if (target.kind == TypeKind::kPseudo) return Path::kNone;
  if ((cast_context >= CastContext::kAssignment && target.category == kStringCategory) ||
      (cast_context == CastContext::kExplicit && source.category == kStringCategory)) {
    return Path::kText;
  }
  return Path::kNone;
}

SqlError CannotCast(Context& context, Oid from, Oid to) {
  return SqlError(sqlstate::kCannotCoerce, "cannot cast type ", context.TypeName(from), " to ",
                  context.TypeName(to));
}

ExprPtr CastStep(ExprKind kind, TypeRef type, ExprList args, uint32_t site_flags = 0) {
  const int offset = args[0]->offset;
  return Finish({.kind = kind,
                 .notation = Notation::kImplicitCast,
                 .type = type,
                 .site_flags = site_flags,
                 .offset = offset,
                 .args = std::move(args)});
}

// A view keeps the member that a label named.
StatusOr<Value> ReadLabel(Context& context, const Expr& literal, const Enum& type) {
  const ViewBinding* frozen = context.FrozenName(literal.offset);
  for (const EnumMember& member : type.members) {
    if (frozen != nullptr && member.oid == frozen->oid) return Value::Of(member.rank);
    if (member.label == literal.value.raw()) context.FreezeName(literal.offset, member.oid);
  }
  return At(literal.offset,
            ParseValue(context.session, context.TypeOf(type.oid).ref(), literal.value.raw()));
}

// A view keeps the relation that a regclass literal named.
StatusOr<Value> ReadLiteral(Context& context, const Expr& literal, TypeRef type) {
  const bool is_in_view = context.defined_view != nullptr || context.origin.view != nullptr;
  if (is_in_view && context.TypeOf(type.oid).kind == TypeKind::kEnum) {
    if (const Ref<Enum> labels = context.catalog.Find<Enum>(type.oid)) {
      return ReadLabel(context, literal, *labels);
    }
  }
  const bool names_relation = type.oid == kRegclassOid;
  if (const ViewBinding* frozen = names_relation ? context.FrozenName(literal.offset) : nullptr) {
    return Value::Of(frozen->oid);
  }
  ASSIGN_OR_RETURN(Value value,
                   At(literal.offset, ParseValue(context.session, type, literal.value.raw())));
  if (names_relation) context.FreezeName(literal.offset, value.As<Oid>());
  if (context.IsMomentary(type.oid)) ++context.momentary_constants;
  return value;
}

StatusOr<ExprPtr> TypeLiteral(Context& context, const Expr& literal, TypeRef type) {
  // An interval's fields decide what its text means; other typmods are applied afterwards.
  if (context.TypeOf(type.oid).category != kTimespanCategory) type.typmod = kNoTypmod;
  Value value;
  if (!literal.value.is_null()) {
    if (type.oid == TENON_OID_RECORD) return NotSupported("input of anonymous composite types");
    ASSIGN_OR_RETURN(value, ReadLiteral(context, literal, type));
  }
  return Finish({.type = type, .offset = literal.offset, .value = std::move(value)});
}

StatusOr<ExprPtr> ConvertFields(Context& context, const ExprPtr& record, const Type& target,
                                CastContext cast_context) {
  const Type& source = context.TypeOf(record);
  const auto mismatch = [&](std::string_view detail) {
    return CannotCast(context, source.oid, target.oid).Detail(detail);
  };
  ExprList fields;
  size_t next = 0;
  for (const Field& field : target.fields) {
    if (field.dropped) {
      fields.push_back(MakeNull(field.type));
    } else if (!source.is_anonymous_record()) {
      fields.push_back(FindField(context, record, field.name));
    } else if (next == source.fields.size()) {
      return mismatch("Input has too few columns.");
    } else {
      const ExprPtr value =
          record->kind == ExprKind::kRecord ? record->args[next] : FieldOf(context, record, next);
      ++next;
      if (!CanCoerce(context, value->type.oid, field.type.oid, cast_context)) {
        return mismatch(Cat("Cannot cast type ", context.TypeName(value->type.oid), " to ",
                            context.TypeName(field.type.oid), " in column ", next, "."));
      }
      ASSIGN_OR_RETURN(fields.emplace_back(), Coerce(context, value, field.type, cast_context));
    }
  }
  if (source.is_anonymous_record() && next < source.fields.size()) {
    return mismatch("Input has too many columns.");
  }
  ExprPtr converted = MakeExpr(ExprKind::kRecord, target.ref(), std::move(fields));
  if (record->kind == ExprKind::kRecord) return converted;
  converted = MakeExpr(ExprKind::kCase, target.ref(),
                       {MakeIsNull(record), MakeNull(target.ref()), converted});
  return Noted(Share(context, converted, {record}), Notation::kImplicitCast);
}

// To a type that is no domain. The typmod may be left for ApplyTypmod.
StatusOr<ExprPtr> Convert(Context& context, const ExprPtr& expr, TypeRef to,
                          CastContext cast_context) {
  if (expr->type.oid == to.oid) return expr;
  if (IsUntyped(expr) && expr->kind == ExprKind::kConstant) return TypeLiteral(context, *expr, to);
  const TypeRef plain = to.WithTypmod(kNoTypmod);
  const ExprPtr source = WithoutDomain(context, expr);
  const Oid from = source->type.oid;
  switch (IsUntyped(expr) ? Path::kText : FindPath(context, from, to.oid, cast_context)) {
    case Path::kNone:
      break;
    case Path::kRelabel:
      return from == to.oid ? source : Relabel(source, plain);
    case Path::kFunction:
      context.UsePluginOf(*context.catalog.registry().FindCast(from, to.oid));
      return Finish({.kind = ExprKind::kCall,
                     .notation = Notation::kImplicitCast,
                     .type = plain,
                     .offset = source->offset,
                     .args = {source},
                     .function = context.catalog.registry().FindCast(from, to.oid)});
    case Path::kElements: {
      const TypeRef element = context.TypeOf(from).element.WithTypmod(source->type.typmod);
      ASSIGN_OR_RETURN(const ExprPtr body,
                       Coerce(context, MakeVariable(0, element),
                              context.TypeOf(to.oid).element.WithTypmod(to.typmod), cast_context));
      return CastStep(ExprKind::kArrayMap, to, {source, body});
    }
    case Path::kText: {
      Expr cast = *CastStep(ExprKind::kConvertText, plain, {source});
      if (context.IsMomentary(from) || context.IsMomentary(to.oid)) cast.traits |= Expr::kIsStable;
      return Finish(std::move(cast));
    }
    case Path::kFields:
      return ConvertFields(context, source, context.TypeOf(to.oid), cast_context);
  }
  return CannotCast(context, expr->type.oid, to.oid);
}

ExprPtr ApplyTypmod(Context& context, const ExprPtr& expr, TypeRef to, CastContext cast_context) {
  const bool is_explicit = cast_context == CastContext::kExplicit;
  if (expr->type.typmod == to.typmod) return expr;
  if (to.typmod < 0) return is_explicit ? Relabel(expr, to) : expr;
  const uint32_t flags = is_explicit ? TENON_SITE_EXPLICIT_CAST : 0;
  const Type& type = context.TypeOf(to.oid);
  if (type.kind != TypeKind::kArray) return CastStep(ExprKind::kApplyTypmod, to, {expr}, flags);
  const ExprPtr body = CastStep(ExprKind::kApplyTypmod, type.element.WithTypmod(to.typmod),
                                {MakeVariable(0, type.element)}, flags);
  return CastStep(ExprKind::kArrayMap, to, {expr, body});
}

ExprPtr Assert(ExprPtr condition, ExprPtr value, const Status& error) {
  const TypeRef type = value->type;
  return Finish({.kind = ExprKind::kAssert,
                 .type = type,
                 .args = {std::move(condition), std::move(value)},
                 .error = std::make_shared<const Report>(ReportOf(error))});
}

StatusOr<ExprPtr> BindDomainChecks(Context& context, const Type& type) {
  const Context::Nesting nesting(context, 4);
  RETURN_IF_ERROR(nesting.Check());
  const ExprPtr variable = MakeVariable(0, type.base);
  const std::string name = context.TypeName(type.oid);
  // Built from the last check to the first: those of inner domains run first, each by name.
  ExprPtr body = Relabel(variable, type.ref());
  bool not_null = false;
  for (Ref<Domain> domain = context.catalog.Find<Domain>(type.oid); domain != nullptr;) {
    not_null |= domain->not_null;
    std::vector<const Constraint*> checks;
    for (const Constraint& constraint : domain->constraints) {
      if (constraint.kind == ConstraintKind::kCheck) checks.push_back(&constraint);
    }
    std::sort(checks.begin(), checks.end(), [](auto* a, auto* b) { return a->name > b->name; });
    for (const Constraint* check : checks) {
      Scope scope(context, nullptr);
      scope.domain_value = Relabel(variable, domain->base);
      ASSIGN_OR_RETURN(ExprPtr condition, BindStoredText(scope, check->check));
      ASSIGN_OR_RETURN(condition, Coerce(context, condition, kBoolType, CastContext::kAssignment));
      body = Assert(condition, body,
                    SqlError(sqlstate::kCheckViolation, "value for domain ", name,
                             " violates check constraint ", Quoted(check->name))
                        .Constraint(check->name));
    }
    const bool is_nested = context.TypeOf(domain->base.oid).kind == TypeKind::kDomain;
    domain = is_nested ? context.catalog.Find<Domain>(domain->base.oid) : nullptr;
  }
  if (not_null) {
    body = Assert(
        MakeNot(MakeIsNull(variable)), body,
        SqlError(sqlstate::kNotNullViolation, "domain ", name, " does not allow null values"));
  }
  return body;
}

StatusOr<ExprPtr> CheckDomain(Context& context, const ExprPtr& value, const Type& type) {
  ExprPtr& body = context.domain_checks[type.oid];
  if (body == nullptr) {
    ASSIGN_OR_RETURN(body, BindDomainChecks(context, type));
  }
  if (body->kind != ExprKind::kAssert) return Relabel(value, type.ref());
  return CastStep(ExprKind::kLet, type.ref(), {value, body});
}

}  // namespace

bool CanCoerce(Context& context, Oid from, Oid to, CastContext cast_context) {
  return from == to || from == TENON_OID_UNKNOWN ||
         FindPath(context, context.BaseOf(from), context.BaseOf(to), cast_context) != Path::kNone;
}

StatusOr<ExprPtr> Coerce(Context& context, const ExprPtr& expr, TypeRef to,
                         CastContext cast_context) {
  RETURN_IF_ERROR(context.session.CheckInterrupt());
  ExprPtr source = expr;
  if (IsUntyped(expr) && expr->kind == ExprKind::kParameter && to.oid != TENON_OID_UNKNOWN) {
    ASSIGN_OR_RETURN(source, context.InferParameter(expr, to));
  }
  const Type& target = context.TypeOf(to.oid);
  const bool is_domain = target.kind == TypeKind::kDomain;
  if (is_domain && source->type.oid == to.oid) return source;
  const TypeRef base = is_domain ? target.base : to;
  ASSIGN_OR_RETURN(ExprPtr cast, Convert(context, source, base, cast_context));
  cast = ApplyTypmod(context, cast, base, cast_context);
  if (is_domain) {
    ASSIGN_OR_RETURN(cast, CheckDomain(context, cast, target));
  }
  const bool shows = cast_context == CastContext::kExplicit && cast->notation != Notation::kPlain;
  return shows ? Noted(cast, Notation::kExplicitCast) : cast;
}

StatusOr<ExprPtr> Assign(Context& context, const ExprPtr& expr, TypeRef to, std::string_view what) {
  context.NeedType(to.oid);
  if (!CanCoerce(context, expr->type.oid, to.oid, CastContext::kAssignment)) {
    return SqlError(sqlstate::kDatatypeMismatch, what, " is of type ", context.TypeName(to.oid),
                    " but expression is of type ", context.TypeName(expr->type.oid))
        .Hint("You will need to rewrite or cast the expression.")
        .At(expr->offset);
  }
  return Coerce(context, expr, to, CastContext::kAssignment);
}

StatusOr<ExprPtr> RequireType(Context& context, const ExprPtr& expr, TypeRef to,
                              std::string_view construct) {
  if (!CanCoerce(context, expr->type.oid, to.oid, CastContext::kAssignment)) {
    return SqlError(sqlstate::kDatatypeMismatch, "argument of ", construct, " must be type ",
                    context.TypeName(to.oid), ", not type ", context.TypeName(expr->type.oid))
        .At(expr->offset);
  }
  return Coerce(context, expr, to, CastContext::kAssignment);
}

StatusOr<ExprPtr> TextIfUntyped(Context& context, const ExprPtr& expr) {
  return IsUntyped(expr) ? Coerce(context, expr, kTextType) : expr;
}

ExprPtr Relabel(const ExprPtr& expr, TypeRef to) {
  return expr->type == to ? expr : CastStep(ExprKind::kRelabel, to, {expr});
}

ExprPtr WithoutDomain(Context& context, const ExprPtr& expr) {
  return Relabel(expr, context.BaseOf(expr->type));
}

std::optional<Oid> CommonType(Context& context, std::span<const Oid> types, size_t* mismatch) {
  const bool all_same =
      std::all_of(types.begin(), types.end(), [&](Oid type) { return type == types[0]; });
  if (all_same && !types.empty() && types[0] != TENON_OID_UNKNOWN) return types[0];
  Oid chosen = TENON_OID_UNKNOWN;
  for (size_t i = 0; i < types.size(); ++i) {
    const Oid next = context.BaseOf(types[i]);
    if (next == TENON_OID_UNKNOWN || next == chosen) continue;
    if (chosen == TENON_OID_UNKNOWN) {
      chosen = next;
    } else if (context.Erased(next) == context.Erased(chosen)) {
      chosen = context.Erased(chosen);
    } else if (context.TypeOf(next).category != context.TypeOf(chosen).category) {
      if (mismatch != nullptr) *mismatch = i;
      return std::nullopt;
    } else if (!context.TypeOf(chosen).is_preferred() &&
               CanCoerce(context, chosen, next, CastContext::kImplicit) &&
               !CanCoerce(context, next, chosen, CastContext::kImplicit)) {
      chosen = next;
    }
  }
  return chosen == TENON_OID_UNKNOWN ? Oid{TENON_OID_TEXT} : chosen;
}

StatusOr<TypeRef> Unify(Context& context, ExprList& exprs, std::string_view construct) {
  std::vector<Oid> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type.oid);
  size_t mismatch = 0;
  const std::optional<Oid> common = CommonType(context, types, &mismatch);
  if (!common) {
    const Oid earlier = CommonType(context, std::span(types).first(mismatch)).value_or(kNoOid);
    return SqlError(sqlstate::kDatatypeMismatch, construct, " types ", context.TypeName(earlier),
                    " and ", context.TypeName(types[mismatch]), " cannot be matched")
        .At(exprs[mismatch]->offset);
  }
  TypeRef type = context.TypeOf(*common).ref();
  if (!exprs.empty() && exprs[0]->type.oid == type.oid) type.typmod = exprs[0]->type.typmod;
  for (ExprPtr& expr : exprs) {
    if (expr->type != type) type.typmod = kNoTypmod;
    if (!CanCoerce(context, expr->type.oid, type.oid, CastContext::kImplicit)) {
      return SqlError(sqlstate::kCannotCoerce, construct, " could not convert type ",
                      context.TypeName(expr->type.oid), " to ", context.TypeName(type.oid))
          .At(expr->offset);
    }
    ASSIGN_OR_RETURN(expr, Coerce(context, expr, type.WithTypmod(kNoTypmod)));
  }
  return type;
}

Status RequireKey(Context& context, const ExprPtr& expr, std::string_view need) {
  if (KeyTraitsOf(context.session, expr->type.oid).has_key) return OkStatus();
  return SqlError(sqlstate::kUndefinedFunction, "could not identify an ", need,
                  " operator for type ", context.TypeName(expr->type.oid))
      .At(expr->offset);
}

}  // namespace tenon::binding
