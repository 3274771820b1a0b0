#include "core/sql/bind/deparse.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "core/catalog/catalog_view.h"
#include "core/runtime/session_context.h"
#include "core/runtime/type_operations.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

using Args = std::span<const ExprPtr>;

constexpr Oid kNumericOid = 1700;
constexpr Oid kVarcharOid = 1043;
constexpr Oid kBpcharOid = 1042;
constexpr Oid kBpcharArrayOid = 1014;

// Functions whose calls have a syntax of their own.
bool IsValueWord(std::string_view name) {
  return name == "current_date" || name == "current_time" || name == "current_timestamp" ||
         name == "localtime" || name == "localtimestamp" || name == "current_user" ||
         name == "session_user";
}

std::string Upper(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

const Expr& BeneathImplicitCasts(const Expr& expr) {
  return expr.notation == Notation::kImplicitCast ? BeneathImplicitCasts(*expr.args[0]) : expr;
}

// How tightly the operator at the top of `expr` binds. kAtom needs no parentheses.
enum Binding : uint8_t { kOr, kAnd, kTest, kSum, kProduct, kAtom };

Binding BindingOf(const Expr& expr) {
  if (expr.notation != Notation::kPlain) return kAtom;
  if (expr.kind == ExprKind::kOr) return kOr;
  if (expr.kind == ExprKind::kAnd) return kAnd;
  if (expr.kind == ExprKind::kCall && expr.function->is_operator) {
    const std::string name = expr.args.size() == 2 ? expr.function->name : "";
    if (name == "+" || name == "-") return kSum;
    return name == "*" || name == "/" || name == "%" ? kProduct : kTest;
  }
  const bool is_test = expr.kind == ExprKind::kNot || expr.kind == ExprKind::kIsNull ||
                       expr.kind == ExprKind::kIn || expr.kind == ExprKind::kAny ||
                       expr.kind == ExprKind::kAll ||
                       (expr.kind == ExprKind::kLet && expr.spelling.starts_with("($0 IS ") &&
                        expr.spelling.ends_with(')'));
  return is_test ? kTest : kAtom;
}

// While it lasts, values print in the forms that read the same under any settings.
class PortableOutput {
 public:
  explicit PortableOutput(Settings& settings) : settings_(settings), mark_(settings.Mark()) {}
  PortableOutput(const PortableOutput&) = delete;
  PortableOutput& operator=(const PortableOutput&) = delete;
  ~PortableOutput() { settings_.RollbackTo(mark_); }

  Status Begin() {
    constexpr auto kLifetime = Settings::Lifetime::kTransaction;
    RETURN_IF_ERROR(settings_.Set("DateStyle", "ISO", kLifetime));
    RETURN_IF_ERROR(settings_.Set("IntervalStyle", "postgres", kLifetime));
    return settings_.Set("extra_float_digits", "1", kLifetime);
  }

 private:
  Settings& settings_;
  size_t mark_;
};

class Deparser {
 public:
  Deparser(SessionContext& session, const DeparseOptions& options)
      : session_(session), options_(options) {}

  const Status& status() const { return status_; }

  // Pretty text drops the parentheses of an operator that binds at least as tightly as `needed`.
  std::string Operand(const Expr& expr, int needed = kOr) {
    const std::string text = Text(expr);
    const Binding binding = BindingOf(expr);
    const bool is_bare = options_.pretty && binding != kAtom && binding >= needed;
    return is_bare ? text.substr(1, text.size() - 2) : text;
  }

  std::string Text(const Expr& expr) {
    if (expr.notation != Notation::kPlain) return Cast(expr);
    const Args args = expr.args;
    switch (expr.kind) {
      case ExprKind::kConstant:
        return ConstantText(expr);
      case ExprKind::kColumn:
      case ExprKind::kParameter:
      case ExprKind::kVariable:
      case ExprKind::kSubquery:
        return Leaf(expr);
      case ExprKind::kCall:
        return CallText(expr);
      case ExprKind::kAnd:
        return Cat('(', List(args, " AND ", kAnd), ')');
      case ExprKind::kOr:
        return Cat('(', List(args, " OR "), ')');
      case ExprKind::kNot:
        if (args[0]->kind == ExprKind::kIn && !options_.qualify) return In(*args[0], " <> ALL (");
        return args[0]->kind == ExprKind::kIsNull ? NullTest(*args[0]->args[0], "NOT ")
                                                  : Cat("(NOT ", Text(*args[0]), ')');
      case ExprKind::kIsNull:
        return NullTest(*args[0], "");
      case ExprKind::kCase:
        return Case(args);
      case ExprKind::kCoalesce:
        return Cat("COALESCE(", List(args), ')');
      case ExprKind::kIn:
        return options_.qualify ? Cat('(', Text(*args[0]), " IN (", List(args.subspan(1)), "))")
                                : In(expr, " = ANY (");
      case ExprKind::kLet:
        return expr.spelling.empty() ? Text(*Substitute(args.back(), expr.args)) : Spelled(expr);
      case ExprKind::kTry:
        return Cat("TRY(", List(args), ')');
      case ExprKind::kAssert:
        return Text(*args[1]);
      case ExprKind::kArray:
        return Cat("ARRAY[", List(args), ']', args.empty() ? "::" + TypeText(expr.type) : "");
      case ExprKind::kRecord:
        return Record(expr);
      case ExprKind::kField:
        return FieldText(expr);
      case ExprKind::kAny:
      case ExprKind::kAll:
        return Cat('(', Text(*args[0]), ' ',
                   args[2]->function != nullptr ? args[2]->function->name : "=",
                   expr.kind == ExprKind::kAny ? " ANY (" : " ALL (", Text(*args[1]), "))");
      default:
        return Cast(expr);
    }
  }

 private:
  std::string List(Args args, std::string_view separator = ", ", int needed = kOr) {
    std::string text;
    for (const ExprPtr& arg : args)
      Append(text, &arg == args.data() ? "" : separator, Operand(*arg, needed));
    return text;
  }

  std::string TypeText(const TypeRef& type) const {
    // Bare `character` would mean character(1).
    if (type.typmod < 0 && type.oid == kBpcharOid) return "bpchar";
    if (type.typmod < 0 && type.oid == kBpcharArrayOid) return "bpchar[]";
    return session_.catalog().FormatType(type, options_.qualify, QuoteName);
  }

  Ref<Type> TypeOf(const Expr& expr) const { return session_.catalog().FindType(expr.type.oid); }

  std::string Leaf(const Expr& leaf) const {
    std::string name = options_.name_leaf ? options_.name_leaf(leaf) : "";
    if (!name.empty()) return name;
    if (leaf.kind == ExprKind::kColumn) return Cat("column", leaf.index);
    if (leaf.kind == ExprKind::kParameter) return Cat('$', leaf.index + 1);
    return leaf.kind == ExprKind::kVariable ? "VALUE" : "(SubPlan)";
  }

  std::string ConstantText(const Expr& constant) {
    const Oid type = constant.type.oid;
    const Value& value = constant.value;
    if (type == TENON_OID_UNKNOWN) return value.is_null() ? "NULL" : QuoteString(value.raw());
    if (value.is_null()) return Cat("NULL::", TypeText(constant.type));
    if (type == TENON_OID_BOOL) return value.As<bool>() ? "true" : "false";
    // Stored text names a relation by OID, which no rename changes.
    if (type == binding::kRegclassOid && options_.qualify)
      return Cat("'", value.As<Oid>(), "'::regclass");
    const StatusOr<std::string> text = FormatValue(session_, constant.type, value);
    status_.Update(text.status());
    if (!text.ok()) return "";
    const bool is_unsigned = text->find_first_not_of("0123456789.") == std::string::npos;
    const bool has_point = text->find('.') != std::string::npos;
    if (is_unsigned && (type == TENON_OID_INT4 ||
                        (type == kNumericOid && has_point && constant.type.typmod < 0))) {
      return *text;
    }
    return Cat(QuoteString(*text), "::", TypeText(constant.type));
  }

  std::string Cast(const Expr& cast) {
    const Expr& operand = BeneathImplicitCasts(*cast.args[0]);
    if (operand.kind == ExprKind::kCall && IsValueWord(operand.function->name) &&
        cast.kind == ExprKind::kApplyTypmod && operand.type.oid == cast.type.oid) {
      return Cat(Text(operand), '(', cast.type.typmod, ')');
    }
    const Ref<Type> type = TypeOf(cast);
    if (type != nullptr && type->is_anonymous_record()) return Text(operand);
    if (options_.pretty &&
        (operand.kind == ExprKind::kConstant || operand.kind == ExprKind::kVariable ||
         operand.kind == ExprKind::kColumn || operand.kind == ExprKind::kCall ||
         operand.kind == ExprKind::kCoalesce || operand.kind == ExprKind::kArray)) {
      return Cat(Text(operand), "::", TypeText(cast.type));
    }
    return Cat('(', Operand(operand), ")::", TypeText(cast.type));
  }

  std::string Subscripted(const Expr& call, bool is_slice) {
    const Expr& container = *call.args[0];
    std::string text =
        container.kind == ExprKind::kColumn ? Text(container) : Cat('(', Text(container), ')');
    for (size_t i = 1; i < call.args.size(); ++i) {
      const Expr& bound = *call.args[i];
      Append(text, !is_slice || i % 2 == 1 ? "[" : ":",
             bound.type.oid == TENON_OID_BOOL ? "" : Text(bound),
             !is_slice || i % 2 == 0 ? "]" : "");
    }
    return text;
  }

  std::string CallText(const Expr& call) {
    const Function& function = *call.function;
    const std::string& name = function.name;
    const Args args = call.args;
    if (function.cast_context) return Cast(call);
    if (!call.spelling.empty()) return Spelled(call);
    if (const Binding binding = BindingOf(call); binding == kSum || binding == kProduct) {
      return Cat('(', Operand(*args[0], binding), ' ', name, ' ', Operand(*args[1], binding + 1),
                 ')');
    }
    if (function.is_operator) {
      return Cat('(', args.size() == 2 ? Text(*args[0]) + " " : "", name, ' ', Text(*args.back()),
                 ')');
    }
    if (args.empty() && IsValueWord(name)) return Upper(name);
    if (name == "greatest" || name == "least") return Cat(Upper(name), '(', List(args), ')');
    if (name == "array_subscript" || name == "jsonb_subscript")
      return Subscripted(call, /*is_slice=*/false);
    if (name == "array_slice") return Subscripted(call, /*is_slice=*/true);
    if (args.empty() && function.kind == FunctionKind::kAggregate) return Cat(name, "(*)");
    const bool passes_array =
        function.variadic && (function.parameters.back().type != TENON_OID_ANY ||
                              (call.site_flags & TENON_SITE_VARIADIC_ARRAY) != 0);
    if (!passes_array) return Cat(QuoteName(name), '(', List(args), ')');
    return Cat(QuoteName(name), '(', List(args.first(args.size() - 1)), args.size() > 1 ? ", " : "",
               "VARIADIC ", Text(*args.back()), ')');
  }

  // As PostgreSQL shows it, since schema tools match this text: a list of varchar is cast whole.
  std::string In(const Expr& in, std::string_view comparison) {
    const Args items = Args(in.args).subspan(1);
    const bool is_relabeled = std::all_of(items.begin(), items.end(), [&](const ExprPtr& item) {
      return item->kind == ExprKind::kRelabel && item->args[0]->type.oid == kVarcharOid;
    });
    ExprList elements;
    for (const ExprPtr& item : items) elements.push_back(is_relabeled ? item->args[0] : item);
    std::string array = Cat("ARRAY[", List(elements), ']');
    if (is_relabeled) {
      array =
          Cat(options_.pretty ? array : Cat('(', array, ')'), "::", TypeText(items[0]->type), "[]");
    }
    return Cat('(', Text(*in.args[0]), comparison, array, "))");
  }

  // IS NULL on a record would test its fields.
  std::string NullTest(const Expr& value, std::string_view negation) {
    const Ref<Type> type = TypeOf(value);
    if (type == nullptr || type->category != 'C')
      return Cat('(', Text(value), " IS ", negation, "NULL)");
    return Cat('(', Text(value), negation.empty() ? " IS NOT" : " IS", " DISTINCT FROM NULL)");
  }

  std::string Case(Args args) {
    std::string text = "CASE";
    for (size_t i = 0; i + 1 < args.size(); i += 2) {
      Append(text, " WHEN ", Text(*args[i]), " THEN ", Text(*args[i + 1]));
    }
    return Cat(text, " ELSE ", Text(*args.back()), " END");
  }

  std::string Spelled(const Expr& expr) {
    const std::string& spelling = expr.spelling;
    std::string text;
    for (size_t i = 0; i < spelling.size();) {
      if (spelling[i] != '$' || spelling[++i] == '$') {
        text.push_back(spelling[i++]);
        continue;
      }
      size_t position = 0;
      while (i < spelling.size() && spelling[i] >= '0' && spelling[i] <= '9') {
        position = position * 10 + (spelling[i++] - '0');
      }
      text += Text(*expr.args[position]);
    }
    return text;
  }

  std::string Record(const Expr& record) {
    const Ref<Type> type = TypeOf(record);
    if (type == nullptr || type->is_anonymous_record()) return Cat("ROW(", List(record.args), ')');
    ExprList live;
    for (size_t i = 0; i < record.args.size() && i < type->fields.size(); ++i) {
      if (!type->fields[i].dropped) live.push_back(record.args[i]);
    }
    return Cat("ROW(", List(live), ")::", TypeText(record.type));
  }

  std::string FieldText(const Expr& field) {
    const Ref<Type> record = TypeOf(*field.args[0]);
    const bool is_named = record != nullptr && field.index < record->fields.size();
    return Cat('(', Text(*field.args[0]), ").",
               is_named ? QuoteName(record->fields[field.index].name) : Cat('f', field.index + 1));
  }

  SessionContext& session_;
  const DeparseOptions& options_;
  Status status_;
};

}  // namespace

StatusOr<std::string> Deparse(SessionContext& session, const ExprPtr& expr,
                              const DeparseOptions& options) {
  PortableOutput portable(session.settings());
  if (options.qualify) RETURN_IF_ERROR(portable.Begin());
  Deparser deparser(session, options);
  std::string text = deparser.Operand(options.hide_top_cast ? BeneathImplicitCasts(*expr) : *expr);
  RETURN_IF_ERROR(deparser.status());
  return text;
}

}  // namespace tenon
