#include "core/sql/tree/lowering.h"

#include <algorithm>
#include <utility>

#include "core/runtime/type_operations.h"

namespace tenon {
namespace {

template <typename... Ts>
std::string KeyFrom(const Ts&... parts) {
  std::string key;
  (key.append(reinterpret_cast<const char*>(&parts), sizeof(Ts)), ...);
  return key;
}

const char* LabelOf(const Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kCall:
      return expr.function->name.c_str();
    case ExprKind::kAssert:
      return "assert";
    case ExprKind::kApplyTypmod:
      return "typmod";
    case ExprKind::kArrayMap:
      return "each element";
    case ExprKind::kArray:
      return "array";
    case ExprKind::kRecord:
      return "record";
    case ExprKind::kField:
      return "field";
    case ExprKind::kAny:
      return "any";
    case ExprKind::kAll:
      return "all";
    default:
      return "subquery";
  }
}

// Whether the call itself is volatile, whatever its arguments are.
uint32_t FlagsOf(const Expr& expr) {
  if (expr.kind == ExprKind::kCall) return expr.function->flags;
  const bool runs_more = expr.has_body() || expr.kind == ExprKind::kSubquery;
  return runs_more && expr.Has(Expr::kIsVolatile) ? TENON_FN_VOLATILE : 0;
}

std::string IdentityOf(const Expr& expr) {
  if (expr.has_body() || expr.kind == ExprKind::kAssert) return KeyFrom(&expr);
  std::string identity = KeyFrom(expr.kind, expr.function, expr.subquery.get(), expr.type.oid,
                                 expr.type.typmod, expr.index, expr.site_flags);
  for (const ExprPtr& arg : expr.args) identity += KeyFrom(arg->type.oid);
  return identity;
}

Status OutOfScope() {
  return SqlError(sqlstate::kInternalError, "an expression reads something that is not in scope");
}

}  // namespace

Lowering::Lowering(SessionContext& session, const ProgramSpec& spec, ProgramInputs& inputs)
    : session_(session), spec_(spec), inputs_(inputs) {
  for (uint32_t i = 0; i < spec.variables.size(); ++i) {
    variables_.push_back(BatchInput(i, spec.variables[i].width));
  }
}

StatusOr<const tenon_node*> Lowering::Lower(const Expr& expr, Variables variables) {
  switch (expr.kind) {
    case ExprKind::kConstant:
      return ConstantNode(expr.type.width, expr.value);
    case ExprKind::kColumn:
      return LowerColumn(expr);
    case ExprKind::kVariable:
      if (expr.index >= variables.size()) return OutOfScope();
      return variables[expr.index];
    case ExprKind::kParameter: {
      if (spec_.scope == nullptr) return OutOfScope();
      ASSIGN_OR_RETURN(const Vector* parameter, spec_.scope->Parameter(expr.index));
      return ScopeInput(parameter);
    }
    default:
      break;
  }
  // Rewrites share subtrees, so a walk without this could take exponential time.
  // A LET that only names a value is one value wherever it is used, even a volatile one.
  const bool names_value =
      expr.kind == ExprKind::kLet && expr.args.back()->kind == ExprKind::kVariable;
  const bool reusable =
      !expr.Has(Expr::kHasVariables) && (names_value || !expr.Has(Expr::kIsVolatile));
  if (const auto known = by_expr_.find(&expr); known != by_expr_.end()) return known->second;
  NodeList args(expr.args.size() - (expr.has_body() ? 1 : 0));
  for (size_t i = 0; i < args.size(); ++i) {
    ASSIGN_OR_RETURN(args[i], Lower(*expr.args[i], variables));
  }
  ASSIGN_OR_RETURN(const tenon_node* node, LowerOver(expr, std::move(args)));
  if (reusable) by_expr_[&expr] = node;
  return node;
}

StatusOr<const tenon_node*> Lowering::LowerOver(const Expr& expr, NodeList args) {
  const uint8_t width = expr.type.width;
  switch (expr.kind) {
    case ExprKind::kAnd:
      return Operation(TENON_NODE_AND, width, std::move(args));
    case ExprKind::kOr:
      return Operation(TENON_NODE_OR, width, std::move(args));
    case ExprKind::kNot:
      return Operation(TENON_NODE_NOT, width, std::move(args));
    case ExprKind::kIsNull:
      return Operation(TENON_NODE_IS_NULL, width, std::move(args));
    case ExprKind::kCase:
      return Operation(TENON_NODE_CASE, width, std::move(args));
    case ExprKind::kCoalesce:
      return Operation(TENON_NODE_COALESCE, width, std::move(args));
    case ExprKind::kTry:
      return Operation(TENON_NODE_TRY, width, std::move(args));
    case ExprKind::kIn:
      return LowerIn(expr, std::move(args));
    case ExprKind::kLet:
      return LowerLet(expr, std::move(args));
    case ExprKind::kRelabel:
      return args[0];
    case ExprKind::kConvertText:
      return TypeCall(TENON_OP_INPUT, expr.type.WithTypmod(kNoTypmod), width,
                      TypeCall(TENON_OP_OUTPUT, expr.args[0]->type, kVariableWidth, args[0]));
    case ExprKind::kSubquery:
      if (spec_.scope == nullptr) return OutOfScope();
      return CallNode(IdentityOf(expr), LabelOf(expr), FlagsOf(expr), width, std::move(args),
                      [this, &expr] { return spec_.scope->OpenSubquery(expr); });
    case ExprKind::kCall:
      if (expr.function->is_relabel()) return args[0];
      break;
    default:
      break;
  }
  const Opener open = [this, &expr] { return OpenCallOf(session_, expr); };
  if (expr.kind != ExprKind::kAssert) {
    return CallNode(IdentityOf(expr), LabelOf(expr), FlagsOf(expr), width, std::move(args), open);
  }
  const tenon_node* check = CallNode(IdentityOf(expr), LabelOf(expr), 0, 1, {args[0]}, open);
  return Operation(TENON_NODE_LET, width, {check, args[1]});
}

StatusOr<const tenon_node*> Lowering::LowerLet(const Expr& expr, NodeList args) {
  ASSIGN_OR_RETURN(const tenon_node* body, Lower(*expr.args.back(), args));
  NodeList in_order;
  for (size_t i = 0; i < args.size(); ++i) {
    const bool lazy = i < 64 && (expr.lazy_args >> i & 1) != 0;
    if (!lazy && args[i]->child_count + (args[i]->callee != nullptr ? 1 : 0) > 0) {
      in_order.push_back(args[i]);
    }
  }
  if (in_order.empty()) return body;
  in_order.push_back(body);
  return Operation(TENON_NODE_LET, body->width, std::move(in_order));
}

StatusOr<const tenon_node*> Lowering::LowerIn(const Expr& expr, NodeList args) {
  const TypeRef type = expr.args[0]->type;
  if (!KeyTraitsOf(session_, type.oid).bitwise_equal) {
    ASSIGN_OR_RETURN(VectorCall key, OpenTypeOperation(session_, TypeOperation::kKey, type, 1));
    for (const tenon_node*& arg : args) {
      if (arg->kind != TENON_NODE_CONSTANT) {
        arg = TypeCall(TENON_OP_KEY, type, kVariableWidth, arg);
        continue;
      }
      ASSIGN_OR_RETURN(const Value bytes, key.Apply(Value::At(*arg->constant, 0)));
      arg = ConstantNode(kVariableWidth, bytes);
    }
  }
  return Operation(TENON_NODE_IN, 1, std::move(args));
}

StatusOr<const tenon_node*> Lowering::LowerColumn(const Expr& expr) {
  const auto found = std::find_if(spec_.input.begin(), spec_.input.end(),
                                  [&](const ColumnRef& column) { return column.id == expr.index; });
  if (found != spec_.input.end()) {
    return BatchInput(static_cast<uint32_t>(found - spec_.input.begin()), expr.type.width);
  }
  if (spec_.scope == nullptr) return OutOfScope();
  ASSIGN_OR_RETURN(const Vector* outer, spec_.scope->OuterColumn(expr.index));
  return ScopeInput(outer);
}

const tenon_node* Lowering::BatchInput(uint32_t column, uint8_t width) {
  const auto [node, is_new] = Intern(KeyFrom(column), TENON_NODE_INPUT, width, {});
  if (is_new) {
    node->input = static_cast<uint32_t>(inputs_.vectors.size());
    inputs_.vectors.push_back(nullptr);
    inputs_.from_batch.push_back({node->input, column});
  }
  return node;
}

const tenon_node* Lowering::ScopeInput(const Vector* vector) {
  const auto [node, is_new] = Intern(KeyFrom(vector), TENON_NODE_INPUT, vector->width, {});
  if (is_new) {
    node->input = static_cast<uint32_t>(inputs_.vectors.size());
    inputs_.vectors.push_back(vector);
  }
  return node;
}

const tenon_node* Lowering::ConstantNode(uint8_t width, const Value& value) {
  const auto [node, is_new] =
      Intern(Cat(value.is_null() ? "n" : "v", value.raw()), TENON_NODE_CONSTANT, width, {});
  if (is_new) node->constant = &inputs_.constants.emplace_back(width, value);
  return node;
}

const tenon_node* Lowering::Operation(uint8_t kind, uint8_t width, NodeList children) {
  return Intern({}, kind, width, std::move(children)).first;
}

const tenon_node* Lowering::TypeCall(uint32_t operation, TypeRef type, uint8_t width,
                                     const tenon_node* arg) {
  const char* label = operation == TENON_OP_INPUT ? "input"
                      : operation == TENON_OP_KEY ? "key"
                                                  : "output";
  return CallNode(KeyFrom(operation, type.oid), label, 0, width, {arg}, [this, operation, type] {
    return OpenBareTypeCall(session_, static_cast<TypeOperation>(operation), type);
  });
}

const tenon_node* Lowering::CallNode(std::string identity, const char* label, uint32_t flags,
                                     uint8_t width, NodeList args, Opener open) {
  if ((flags & TENON_FN_VOLATILE) != 0) identity += KeyFrom(node_count());
  const auto [node, is_new] = Intern(std::move(identity), TENON_NODE_CALL, width, std::move(args));
  if (is_new) {
    node->flags = flags;
    node->label = label;
    node->owned_callee = {&session_, std::move(open)};
    node->callee = &node->owned_callee;
  }
  return node;
}

std::pair<Lowering::OwnedNode*, bool> Lowering::Intern(std::string key, uint8_t kind, uint8_t width,
                                                       NodeList children) {
  const auto child_count = static_cast<uint32_t>(children.size());
  for (const tenon_node* child : children) key += KeyFrom(child->id);
  key += KeyFrom(child_count, kind, width);
  const auto [entry, is_new] = by_key_.try_emplace(std::move(key));
  if (!is_new) return {entry->second, false};
  const uint32_t id = node_count();
  OwnedNode& node = nodes_.emplace_back();
  node.child_list = std::move(children);
  static_cast<tenon_node&>(node) = {.size = sizeof(tenon_node),
                                    .id = id,
                                    .kind = kind,
                                    .width = width,
                                    .child_count = child_count,
                                    .children = node.child_list.data()};
  entry->second = &node;
  return {&node, true};
}

}  // namespace tenon
