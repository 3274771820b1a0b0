// Syntax trees of expressions. Special syntax that only names a function (EXTRACT, TRIM, AT TIME
// ZONE, CURRENT_DATE) arrives as a FunctionCall in pg_catalog, and LIKE as its operator.
#ifndef TENON_CORE_SQL_PARSE_AST_EXPR_H_
#define TENON_CORE_SQL_PARSE_AST_EXPR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/sql/parse/ast.h"

namespace tenon::ast {

enum class ExprKind : uint8_t {
  kLiteral,
  kParameter,
  kColumnRef,
  kIndirection,
  kDefault,
  kCast,
  kCollate,
  kOperator,
  kLogical,
  kTest,
  kDistinct,
  kBetween,
  kInList,
  kQuantified,
  kSubquery,
  kCase,
  kConditional,
  kFunctionCall,
  kArray,
  kRow,
  // ast_json.h
  kJsonObject,
  kJsonArray,
  kJsonAggregate,
  kJsonConversion,
  kJsonQuery,
  kJsonIs,
};

// A minus sign before a number is folded into it. `offset` is then the sign's.
struct Literal : NodeOf<Expr, ExprKind::kLiteral> {
  enum class Form : uint8_t {
    kNull,
    kBoolean,  // "true" or "false".
    kInteger,  // Decimal digits, of any size, whatever the base was.
    kDecimal,  // With a point or an exponent.
    kString,   // Unescaped.
  };

  Form form = Form::kNull;
  std::string text;
  int token_offset = -1;  // Of the number or string token; -1 if the grammar implied the value.
};

struct Parameter : NodeOf<Expr, ExprKind::kParameter> {
  int number = 0;  // 1 for $1.
};

// `a`, `t.a`, `s.t.a`, or with `star`: `*`, `t.*`.
struct ColumnRef : NodeOf<Expr, ExprKind::kColumnRef> {
  NameList names;
  bool star = false;
};

// `.field`, `.*`, `[upper]` or `[lower:upper]`.
struct Selector {
  enum class Form : uint8_t { kField, kStar, kSubscript, kSlice };

  Form form = Form::kField;
  std::string field;
  const Expr* lower = nullptr;
  const Expr* upper = nullptr;
};

struct Indirection : NodeOf<Expr, ExprKind::kIndirection> {
  const Expr* base = nullptr;
  std::vector<Selector> selectors;
};

// The word DEFAULT as a value.
struct Default : NodeOf<Expr, ExprKind::kDefault> {};

struct Cast : NodeOf<Expr, ExprKind::kCast> {
  const Expr* operand = nullptr;
  TypeName type;
};

struct Collate : NodeOf<Expr, ExprKind::kCollate> {
  const Expr* operand = nullptr;
  QualifiedName collation;
};

struct Operator : NodeOf<Expr, ExprKind::kOperator> {
  QualifiedName name;
  const Expr* left = nullptr;  // Null for a prefix operator.
  const Expr* right = nullptr;
};

// A chain of ANDs or of ORs is one node.
struct Logical : NodeOf<Expr, ExprKind::kLogical> {
  enum class Form : uint8_t { kAnd, kOr, kNot };

  Form form = Form::kAnd;
  ExprList operands;
};

// IS [NOT] NULL, TRUE, FALSE or UNKNOWN.
struct Test : NodeOf<Expr, ExprKind::kTest> {
  enum class Form : uint8_t { kNull, kTrue, kFalse, kUnknown };

  Form form = Form::kNull;
  bool negated = false;
  const Expr* operand = nullptr;
};

// IS [NOT] DISTINCT FROM.
struct Distinct : NodeOf<Expr, ExprKind::kDistinct> {
  bool negated = false;
  const Expr* left = nullptr;
  const Expr* right = nullptr;
};

struct Between : NodeOf<Expr, ExprKind::kBetween> {
  bool negated = false;
  bool symmetric = false;
  const Expr* operand = nullptr;
  const Expr* low = nullptr;
  const Expr* high = nullptr;
};

struct InList : NodeOf<Expr, ExprKind::kInList> {
  bool negated = false;
  const Expr* operand = nullptr;
  ExprList items;
};

// `left op ANY|ALL (array or query)`. `IN (query)` is `= ANY`, and NOT IN its negation.
struct Quantified : NodeOf<Expr, ExprKind::kQuantified> {
  QualifiedName name;
  bool all = false;
  const Expr* left = nullptr;
  const Expr* array = nullptr;
  const Select* query = nullptr;
};

struct Subquery : NodeOf<Expr, ExprKind::kSubquery> {
  enum class Form : uint8_t { kScalar, kExists, kArray };

  Form form = Form::kScalar;
  const Select* query = nullptr;
  const Select* first_alike = nullptr;  // An earlier query of the same tokens, or else `query`.
};

struct Case : NodeOf<Expr, ExprKind::kCase> {
  const Expr* operand = nullptr;
  ExprList conditions;
  ExprList results;  // One for each condition.
  const Expr* otherwise = nullptr;
};

struct Conditional : NodeOf<Expr, ExprKind::kConditional> {
  enum class Form : uint8_t { kCoalesce, kNullIf, kGreatest, kLeast };

  Form form = Form::kCoalesce;
  ExprList arguments;
};

struct SortKey {
  const Expr* expression = nullptr;
  SortDirection direction = SortDirection::kDefault;
  NullsOrder nulls = NullsOrder::kDefault;
  QualifiedName using_operator;
};

struct FrameBound {
  enum class Form : uint8_t {
    kUnboundedPreceding,
    kPreceding,
    kCurrentRow,
    kFollowing,
    kUnboundedFollowing
  };

  Form form = Form::kCurrentRow;
  const Expr* distance = nullptr;
};

struct Window : Node {
  enum class Unit : uint8_t { kRange, kRows, kGroups };
  enum class Exclusion : uint8_t { kNoOthers, kCurrentRow, kGroup, kTies };

  std::string name;           // In a WINDOW clause, the name that it defines.
  std::string base;           // The window that it refers to.
  bool is_reference = false;  // `OVER base`, without parentheses.
  ExprList partition_by;
  std::vector<SortKey> order_by;
  bool has_frame = false;
  Unit unit = Unit::kRange;
  FrameBound start{FrameBound::Form::kUnboundedPreceding};
  FrameBound end;
  Exclusion exclusion = Exclusion::kNoOthers;
};

struct FunctionCall : NodeOf<Expr, ExprKind::kFunctionCall> {
  QualifiedName name;
  ExprList arguments;
  NameList argument_names;  // Of the last arguments, those written `name => value`.
  std::string label;        // The column name that special syntax gives, if not `name`.
  std::string spelling;     // That syntax, with $0, $1... for the arguments. May be empty.
  bool star = false;        // count(*)
  bool distinct = false;
  bool variadic = false;      // VARIADIC precedes the last argument.
  bool within_group = false;  // `order_by` came from WITHIN GROUP.
  std::vector<SortKey> order_by;
  const Expr* filter = nullptr;
  const Window* over = nullptr;
};

// ARRAY[...], or a bare [...] inside one.
struct Array : NodeOf<Expr, ExprKind::kArray> {
  ExprList elements;
};

struct Row : NodeOf<Expr, ExprKind::kRow> {
  ExprList fields;
  bool has_keyword = false;  // Written with ROW.
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_EXPR_H_
