// Window definitions.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using Unit = ast::Window::Unit;

SqlError WindowingError(std::string_view message) {
  return SqlError(sqlstate::kWindowingError, message);
}

StatusOr<const NamedWindow*> FindNamed(const Scope& scope, const std::string& name) {
  for (const NamedWindow& window : scope.named_windows) {
    if (window.syntax->name == name) return &window;
  }
  return SqlError(sqlstate::kUndefinedObject, "window ", Quoted(name), " does not exist");
}

Status InheritWindow(const Scope& scope, const ast::Window& syntax, WindowNode& window) {
  ASSIGN_OR_RETURN(const NamedWindow* base, FindNamed(scope, syntax.base));
  const WindowNode& inherited = *scope.windows[base->position];
  if (!syntax.partition_by.empty()) {
    return WindowingError(
        Cat("cannot override PARTITION BY clause of window ", Quoted(syntax.base)));
  }
  if (!syntax.order_by.empty() && !inherited.order.empty()) {
    return WindowingError(Cat("cannot override ORDER BY clause of window ", Quoted(syntax.base)));
  }
  if (base->syntax->has_frame) {
    return WindowingError(
        Cat("cannot copy window ", Quoted(syntax.base), " because it has a frame clause"));
  }
  window.partition = inherited.partition;
  window.order = inherited.order;
  return OkStatus();
}

// Casts the bound's offset to what in_range takes for the sort key.
Status ChooseRangeTest(Context& context, const ExprPtr& key, FrameBound& bound) {
  const ExprPtr value = WithoutDomain(context, MakeVariable(0, key->type));
  const ExprPtr base = WithoutDomain(context, MakeVariable(1, key->type));
  const ExprPtr subtract = MakeVariable(3, kBoolType);
  const ExprPtr less = MakeVariable(4, kBoolType);
  if (IsUntyped(bound.offset) && context.TypeOf(value).category == 'N') {
    ASSIGN_OR_RETURN(bound.offset,
                     Coerce(context, bound.offset, value->type.WithTypmod(kNoTypmod)));
  }
  const StatusOr<ExprPtr> call =
      CallFunction(context, "in_range", {value, base, bound.offset, subtract, less});
  const bool is_missing = HasSqlState(call.status(), sqlstate::kUndefinedFunction) ||
                          HasSqlState(call.status(), sqlstate::kAmbiguousFunction);
  if (is_missing || (call.ok() && (*call)->args[0] != value)) {
    return NotSupported(Cat("RANGE with offset PRECEDING/FOLLOWING for column type ",
                            context.TypeName(key->type.oid), " and offset type ",
                            context.TypeName(bound.offset->type.oid)));
  }
  RETURN_IF_ERROR(call.status());
  bound.offset = (*call)->args[2];
  bound.in_range =
      WithArgs(**call, {value, base, MakeVariable(2, bound.offset->type), subtract, less});
  return OkStatus();
}

StatusOr<FrameBound> BindFrameBound(Scope& scope, const ast::FrameBound& syntax,
                                    const WindowNode& window) {
  FrameBound bound{static_cast<FrameBound::Kind>(syntax.form)};
  if (syntax.distance == nullptr) return bound;
  const bool is_range = window.unit == FrameUnit::kRange;
  if (is_range && window.order.size() != 1) {
    return WindowingError(
        "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
  }
  ASSIGN_OR_RETURN(bound.offset, BindIn(scope, Clause::kFrameOffset, *syntax.distance));
  if (is_range) {
    RETURN_IF_ERROR(ChooseRangeTest(scope.context, window.order[0].expr, bound));
  } else {
    ASSIGN_OR_RETURN(bound.offset,
                     RequireType(scope.context, bound.offset, kInt8Type, "the frame"));
  }
  RETURN_IF_ERROR(CheckReadsNoRow(scope, *bound.offset, "a window frame"));
  return bound;
}

bool SameBound(const FrameBound& a, const FrameBound& b) {
  return a.kind == b.kind && (a.offset == nullptr || SameExpr(*a.offset, *b.offset));
}

bool SameWindow(const WindowNode& a, const WindowNode& b) {
  return a.unit == b.unit && a.exclusion == b.exclusion && SameBound(a.start, b.start) &&
         SameBound(a.end, b.end) && SameSortKeys(a.order, b.order) &&
         std::equal(a.partition.begin(), a.partition.end(), b.partition.begin(), b.partition.end(),
                    [](const ExprPtr& x, const ExprPtr& y) { return SameExpr(*x, *y); });
}

StatusOr<size_t> DefineWindow(Scope& scope, const ast::Window& syntax) {
  constexpr size_t kMaxWindows = 200;
  Context& context = scope.context;
  auto window = std::make_shared<WindowNode>();
  if (!syntax.base.empty()) RETURN_IF_ERROR(InheritWindow(scope, syntax, *window));
  for (const ast::Expr* key : syntax.partition_by) {
    ASSIGN_OR_RETURN(const ExprPtr expr, BindIn(scope, Clause::kWindowDefinition, *key));
    ASSIGN_OR_RETURN(window->partition.emplace_back(), TextIfUntyped(context, expr));
    RETURN_IF_ERROR(RequireKey(context, window->partition.back(), "equality"));
  }
  for (const ast::SortKey& key : syntax.order_by) {
    ASSIGN_OR_RETURN(const ExprPtr expr, BindIn(scope, Clause::kWindowDefinition, *key.expression));
    ASSIGN_OR_RETURN(window->order.emplace_back(), MakeSortKey(context, expr, key));
  }
  window->unit = syntax.unit == Unit::kRange  ? FrameUnit::kRange
                 : syntax.unit == Unit::kRows ? FrameUnit::kRows
                                              : FrameUnit::kGroups;
  if (window->unit == FrameUnit::kGroups && window->order.empty()) {
    return WindowingError("GROUPS mode requires an ORDER BY clause");
  }
  window->exclusion = static_cast<FrameExclusion>(syntax.exclusion);
  ASSIGN_OR_RETURN(window->start, BindFrameBound(scope, syntax.start, *window));
  ASSIGN_OR_RETURN(window->end, BindFrameBound(scope, syntax.end, *window));
  for (size_t i = 0; i < scope.windows.size(); ++i) {
    if (SameWindow(*scope.windows[i], *window)) return i;
  }
  if (scope.windows.size() == kMaxWindows) {
    return SqlError(sqlstate::kStatementTooComplex, "a query can have at most ", kMaxWindows,
                    " windows");
  }
  scope.windows.push_back(std::move(window));
  return scope.windows.size() - 1;
}

// Longer sort orders first, so that one sort can serve the windows after it.
bool RunsEarlier(const std::shared_ptr<WindowNode>& a, const std::shared_ptr<WindowNode>& b) {
  return a->partition.size() + a->order.size() > b->partition.size() + b->order.size();
}

}  // namespace

Status DefineNamedWindows(Scope& scope, std::span<const ast::Window* const> windows) {
  for (const ast::Window* syntax : windows) {
    if (FindNamed(scope, syntax->name).ok()) {
      return WindowingError(Cat("window ", Quoted(syntax->name), " is already defined"))
          .At(syntax->offset);
    }
    ASSIGN_OR_RETURN(const size_t position, At(syntax->offset, DefineWindow(scope, *syntax)));
    scope.named_windows.push_back({syntax, position});
  }
  return OkStatus();
}

StatusOr<size_t> FindWindow(Scope& scope, const ast::Window& syntax) {
  if (!syntax.is_reference) return At(syntax.offset, DefineWindow(scope, syntax));
  ASSIGN_OR_RETURN(const NamedWindow* window, At(syntax.offset, FindNamed(scope, syntax.base)));
  return window->position;
}

NodePtr AddWindows(Scope& scope, NodePtr input) {
  std::stable_sort(scope.windows.begin(), scope.windows.end(), RunsEarlier);
  for (const std::shared_ptr<WindowNode>& window : scope.windows) {
    if (window->functions.empty()) continue;
    ExprList keys = window->partition;
    for (const SortKey& key : window->order) keys.push_back(key.expr);
    input = ExpandSetFunctions(scope, std::move(input), &keys);
    // The sort and the window must see the same values.
    const auto settle = [&](ExprPtr& key) {
      if (!key->Has(Expr::kIsVolatile)) return;
      ExprList computed{key};
      input = Extended(scope, std::move(input), computed);
      key = computed[0];
    };
    VisitEach(window->partition, settle);
    for (SortKey& key : window->order) settle(key.expr);
    window->output = input->output;
    for (const AggregateCall& function : window->functions)
      window->output.push_back(function.result);
    window->inputs = {std::move(input)};
    input = window;
  }
  return input;
}

}  // namespace tenon::binding
