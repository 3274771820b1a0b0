#include "core/sql/bind/context.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "core/catalog/catalog_view.h"
#include "core/catalog/plugin_use.h"
#include "core/catalog/registry.h"
#include "core/runtime/session_context.h"
#include "core/sql/parse/parser.h"

namespace tenon::binding {
namespace {

constexpr size_t kMaxColumnIds = 1'000'000;

}  // namespace

Context::Context(SessionContext& bound_for, const BindOptions& bind_options)
    : session(bound_for),
      catalog(bound_for.catalog()),
      options(bind_options),
      first_hidden_parameter(options.first_hidden_parameter) {
  for (const TypeRef& type : options.parameter_types) {
    result.parameter_types.push_back(type.oid == kNoOid ? kUnknownType : type);
  }
}

const Type& Context::TypeOf(Oid oid) {
  Ref<Type>& type = types_[oid];
  if (type == nullptr) type = catalog.FindType(oid);
  if (type == nullptr) {
    type =
        std::make_shared<const Type>(Type{.oid = oid, .kind = TypeKind::kPseudo, .category = 'X'});
  }
  return *type;
}

TypeRef Context::BaseOf(TypeRef type) {
  const Type& definition = TypeOf(type.oid);
  return definition.kind == TypeKind::kDomain ? definition.base : type;
}

Oid Context::ElementOf(Oid oid) { return TypeOf(BaseOf(oid)).element.oid; }

StatusOr<TypeRef> Context::ArrayOf(TypeRef element) {
  const Oid array = TypeOf(element.oid).array_type;
  if (array == kNoOid) {
    return SqlError(sqlstate::kUndefinedObject, "could not find array type for data type ",
                    TypeName(element.oid));
  }
  return TypeRef{array, element.typmod};
}

StatusOr<TypeRef> Context::BuiltInType(std::string_view name) {
  const Ref<Type> type = catalog.registry().FindType(name);
  if (type == nullptr) {
    RETURN_IF_ERROR(BlameMissingType(catalog, name));
    return SqlError(sqlstate::kUndefinedObject, "type ", Quoted(name), " does not exist");
  }
  return type->ref();
}

StatusOr<TypeRef> Context::RecordType(std::span<const Field> fields) {
  ASSIGN_OR_RETURN(const Ref<Type> type, catalog.InternRecordType(fields));
  return type->ref();
}

bool Context::IsRecord(Oid oid) {
  return oid == TENON_OID_RECORD || TypeOf(BaseOf(oid)).kind == TypeKind::kRecord;
}

Oid Context::Erased(Oid oid) {
  if (oid < kFirstTransientTypeOid) return oid;
  return TypeOf(oid).kind == TypeKind::kArray ? TypeOf(TENON_OID_RECORD).array_type
                                              : Oid{TENON_OID_RECORD};
}

std::string Context::TypeName(Oid oid) { return catalog.FormatType(TypeRef{oid}); }

ColumnRef Context::NewColumn(TypeRef type, const ColumnInfo& info) {
  columns_.push_back(info);
  return {static_cast<ColumnId>(columns_.size() - 1), type};
}

StatusOr<ExprPtr> Context::ReferenceParameter(int number, int offset) {
  const bool is_hidden =
      options.first_hidden_parameter >= 0 && number > options.first_hidden_parameter;
  if (!options.allow_parameters || is_hidden) {
    return SqlError(sqlstate::kUndefinedParameter, "there is no parameter $", number);
  }
  std::vector<TypeRef>& types = result.parameter_types;
  const auto index = static_cast<uint32_t>(number - 1);
  if (index >= types.size()) types.resize(index + 1, kUnknownType);
  const ExprPtr parameter = Finish(
      {.kind = ExprKind::kParameter, .type = types[index], .index = index, .offset = offset});
  if (types[index].oid == TENON_OID_UNKNOWN) untyped_parameters_.insert(parameter);
  return parameter;
}

StatusOr<ExprPtr> Context::InferParameter(const ExprPtr& parameter, TypeRef type) {
  TypeRef& inferred = result.parameter_types[parameter->index];
  if (inferred.oid != TENON_OID_UNKNOWN && inferred.oid != type.oid) {
    return SqlError(sqlstate::kAmbiguousParameter, "inconsistent types deduced for parameter $",
                    parameter->index + 1)
        .Detail(TypeName(inferred.oid), " versus ", TypeName(type.oid))
        .At(parameter->offset);
  }
  inferred = type.WithTypmod(kNoTypmod);
  untyped_parameters_.erase(parameter);
  return WithInferredType(parameter);
}

ExprPtr Context::WithInferredType(const ExprPtr& expr) const {
  if (expr->kind != ExprKind::kParameter || expr->type.oid != TENON_OID_UNKNOWN ||
      untyped_parameters_.contains(expr)) {
    return expr;
  }
  return MakeParameter(expr->index, result.parameter_types[expr->index]);
}

Status Context::FinishParameters() {
  std::vector<TypeRef>& types = result.parameter_types;
  const auto undetermined = [](const char* code, size_t index) {
    return SqlError(code, "could not determine data type of parameter $", index + 1);
  };
  // A reference that stayed untyped holds text.
  for (const ExprPtr& parameter : untyped_parameters_) {
    TypeRef& type = types[parameter->index];
    if (type.oid == TENON_OID_UNKNOWN) type = kTextType;
    if (type.oid != TENON_OID_TEXT) {
      return undetermined(sqlstate::kAmbiguousParameter, parameter->index).At(parameter->offset);
    }
  }
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].oid == TENON_OID_UNKNOWN) return undetermined(sqlstate::kIndeterminateDatatype, i);
  }
  return OkStatus();
}

void Context::NoteLiteral(int offset, int token_offset, bool negated) {
  if (may_hide_literals && token_offset >= 0) literals_[offset] = {token_offset, negated};
}

bool Context::IsMomentary(Oid oid) {
  const Type& type = TypeOf(BaseOf(oid));
  if (type.kind == TypeKind::kArray) return IsMomentary(type.element.oid);
  if (type.kind == TypeKind::kRecord) {
    return std::any_of(type.fields.begin(), type.fields.end(), [&](const Field& field) {
      return !field.dropped && IsMomentary(field.type.oid);
    });
  }
  return type.behavior != nullptr && (type.behavior->io_flags & TENON_FN_STABLE) != 0;
}

ExprPtr Context::HideLiteral(const ExprPtr& expr) {
  if (!may_hide_literals || !origin.is_statement) return expr;
  if (expr->notation != Notation::kPlain && !expr->args.empty() &&
      expr->kind != ExprKind::kRecord && expr->kind != ExprKind::kArray) {
    ExprList args = expr->args;
    args[0] = HideLiteral(args[0]);
    return args[0] == expr->args[0] ? expr : WithArgs(*expr, std::move(args));
  }
  if (expr->kind != ExprKind::kConstant || expr->type.oid == TENON_OID_UNKNOWN) return expr;
  const auto token = literals_.find(expr->offset);
  if (token == literals_.end()) return expr;
  if (IsMomentary(expr->type.oid)) --momentary_constants;
  const size_t index = options.first_hidden_parameter + result.hidden_parameters.size();
  result.hidden_parameters.push_back(
      {token->second.offset, token->second.negated, expr->type, expr->value});
  return MakeParameter(index, expr->type);
}

void Context::UseRelation(Oid oid, LockMode mode, Privileges privileges) {
  const std::string* as_invoker =
      origin.view != nullptr ? origin.view->FindOption("security_invoker") : nullptr;
  const bool as_owner = origin.view != nullptr && (as_invoker == nullptr || *as_invoker != "true");
  const Oid role = as_owner ? origin.view->owner : kNoOid;
  for (RelationUse& use : result.relations) {
    if (use.oid != oid || use.role != role) continue;
    use.mode = std::max(use.mode, mode);
    use.privileges |= privileges;
    return;
  }
  result.relations.push_back({oid, mode, privileges, role});
}

void Context::FreezeName(int offset, Oid oid, std::vector<std::string> column_names) {
  if (defined_view == nullptr || !origin.is_statement || offset < 0) return;
  std::vector<ViewBinding>& bindings = defined_view->bindings;
  std::erase_if(bindings, [&](const ViewBinding& binding) { return binding.offset == offset; });
  bindings.push_back({offset, oid, std::move(column_names)});
  if (const Ref<CatalogObject> holder = catalog.FindObject(oid)) UseObject({holder->oid});
}

const ViewBinding* Context::FrozenName(int offset) const {
  if (origin.view == nullptr) return nullptr;
  for (const ViewBinding& binding : origin.view->bindings) {
    if (binding.offset == offset) return &binding;
  }
  return nullptr;
}

void Context::UseObject(ObjectRef object) {
  if (defined_view == nullptr || !origin.is_statement) return;
  std::vector<ObjectRef>& uses = defined_view->uses;
  if (std::find(uses.begin(), uses.end(), object) == uses.end()) uses.push_back(object);
}

void Context::UsePluginOf(const Function& function) {
  if (defined_view == nullptr) return;
  if (const Oid record = RecordUsedFor(catalog, function.plugin)) UseObject({record});
}

void Context::UsePluginOf(const Type& type) {
  if (defined_view == nullptr) return;
  if (const Oid record = RecordUsedFor(catalog, type)) UseObject({record});
}

void Context::NeedType(Oid oid) {
  const Type& type = TypeOf(BaseOf(oid));
  if (type.kind == TypeKind::kPseudo && type.name.empty()) {
    missing_type.Update(BlameMissingType(catalog, type.oid));
  }
}

Status Context::Nesting::Check() const {
  if (context_.depth_ > kMaxSyntaxDepth) {
    return SqlError(sqlstate::kStatementTooComplex, "statement is nested too deeply");
  }
  if (context_.columns_.size() > kMaxColumnIds) {
    return SqlError(sqlstate::kStatementTooComplex, "statement involves too many columns");
  }
  return context_.session.CheckInterrupt();
}

}  // namespace tenon::binding
