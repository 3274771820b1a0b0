// Bound expressions: every name resolved and every cast explicit. Trees are immutable and shared.
#ifndef TENON_CORE_SQL_TREE_EXPR_H_
#define TENON_CORE_SQL_TREE_EXPR_H_

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/base/value.h"
#include "core/catalog/function.h"

namespace tenon {

// Names one column of one node's output, throughout a statement.
using ColumnId = uint32_t;

struct ColumnRef {
  ColumnId id = 0;
  TypeRef type;
};

struct Expr;
struct Node;
using ExprPtr = std::shared_ptr<const Expr>;
using ExprList = std::vector<ExprPtr>;
using NodePtr = std::shared_ptr<const Node>;

enum class ExprKind : uint8_t {
  kConstant,   // `value`.
  kColumn,     // Column `index` of the node's input or, failing that, of an enclosing node's row.
  kParameter,  // $(index + 1).
  kCall,       // `function` over all its arguments, defaults filled in. Operators and casts too.
  kAnd,
  kOr,
  kNot,
  kIsNull,    // Whether the value itself is NULL, whatever a record's fields are.
  kCase,      // Pairs of condition and result, then the ELSE result.
  kCoalesce,  // The first argument that is not NULL.
  kIn,        // args[0] = any other, by `function`: a key-order = between two of args[0]'s type.

  // The last argument is a body, in which kVariable `index` stands for args[index], evaluated
  // once. A body reads nothing else that varies: no column, parameter or outer variable. This is
  // the form of NULLIF, BETWEEN, IS DISTINCT FROM, a domain's checks, SQL/JSON and the like.
  kLet,
  kVariable,
  kTry,     // args[0], or args[1] for the rows where that has an error in its values.
  kAssert,  // args[1], after raising `error` for a row where args[0] is false (NULL passes).

  kRelabel,      // The same bytes as another type or typmod.
  kApplyTypmod,  // Fits a value of a base type to `type.typmod`.
  kConvertText,  // A cast through the output of one type and the input of another, without typmod.
  kArrayMap,     // Applies args[1], a body over kVariable 0, to each element of the array args[0].
  kArray,        // ARRAY[args]. If they are arrays of `type`, it has one more dimension.
  kRecord,       // A record of `type`, with an argument for every field, dropped ones too.
  kField,        // Field `index` of the record args[0].
  kAny,          // args[0] op ANY (the array args[1]), where args[2] is a body that compares
  kAll,          // kVariable 0, which is args[0], with kVariable 1, an element.
  kSubquery,     // `subquery`, with args[i] as its parameters[i].
};

enum class SubqueryKind : uint8_t {
  kScalar,  // The one row's one column; a record of all columns if `as_record`.
  kExists,
  kArray,
  kAny,  // Whether `test` is true for some row. x op ALL (...) is NOT of a negated test.
};

// `plan` and `test` read nothing from outside but `parameters`, which cover the columns of all
// enclosing queries that they use, and the left side of ANY. The ids may be those of the outer
// columns themselves.
struct Subquery {
  SubqueryKind kind = SubqueryKind::kScalar;
  bool as_record = false;
  NodePtr plan;
  std::vector<ColumnRef> parameters;
  ExprPtr test;  // Over `parameters` and the plan's output.
};

// How an expression was written, which matters only to deparsing and column names.
enum class Notation : uint8_t { kPlain, kImplicitCast, kExplicitCast };

struct Expr {
  ExprKind kind = ExprKind::kConstant;
  Notation notation = Notation::kPlain;
  TypeRef type;
  uint32_t index = 0;
  uint32_t site_flags = 0;  // TENON_SITE_* of a kCall or a kApplyTypmod.
  int offset = -1;          // In the statement's text.
  ExprList args;
  Value value;
  const Function* function = nullptr;
  std::shared_ptr<const Subquery> subquery;
  std::shared_ptr<const Report> error;

  // Of a kLet, or a node that was written in a special syntax: its SQL text, where $0, $1... stand
  // for the arguments and $$ for a dollar sign.
  std::string spelling;
  // Of a kLet: the arguments, as bits, that are evaluated only where and when the body reaches
  // them.
  uint64_t lazy_args = 0;

  // Set by Finish, for the whole tree.
  enum Trait : uint8_t {
    kHasColumns = 1,
    kHasParameters = 2,
    kHasVariables = 4,  // Of an enclosing body.
    kHasSubqueries = 8,
    kIsStable = 16,
    kIsVolatile = 32,
    kCanFail = 64,
    kIsParallelUnsafe = 128,
  };
  uint8_t traits = 0;
  uint32_t depth = 0;
  uint64_t hash = 0;  // Equal for SameExpr trees.

  bool Has(unsigned any_of) const { return (traits & any_of) != 0; }
  // True if its last argument is a body, with variables of its own.
  bool has_body() const {
    return kind == ExprKind::kLet || kind == ExprKind::kArrayMap || kind == ExprKind::kAny ||
           kind == ExprKind::kAll;
  }
};

// Derives the last fields, and freezes the node. `traits` may hold more than can be derived: a
// kConvertText whose types depend on settings comes with kIsStable.
ExprPtr Finish(Expr expr);

ExprPtr MakeExpr(ExprKind kind, TypeRef type, ExprList args, uint32_t index = 0);
ExprPtr MakeConstant(TypeRef type, Value value);
ExprPtr MakeNull(TypeRef type);
ExprPtr MakeBool(bool value);
ExprPtr MakeColumn(const ColumnRef& column);
ExprPtr MakeParameter(uint32_t index, TypeRef type);
ExprPtr MakeVariable(uint32_t index, TypeRef type);
ExprPtr MakeCall(const Function& function, TypeRef type, ExprList args);
ExprPtr MakeLet(ExprList args, ExprPtr body, std::string spelling = {}, uint64_t lazy_args = 0);
// These two flatten, and give a constant for no argument and the argument itself for one.
ExprPtr MakeAnd(ExprList args);
ExprPtr MakeOr(ExprList args);
ExprPtr MakeNot(ExprPtr arg);
ExprPtr MakeIsNull(ExprPtr arg);

// `expr` with other arguments.
ExprPtr WithArgs(const Expr& expr, ExprList args);

// The same computation, whatever the notation and offsets. Subqueries must be the same object.
bool SameExpr(const Expr& a, const Expr& b);

// Appends the terms of a conjunction, or else `expr` itself.
void SplitConjuncts(const ExprPtr& expr, ExprList& out);

// Visits every kColumn. A subquery's are its arguments.
void ForEachColumn(const Expr& expr, absl::FunctionRef<void(const Expr&)> visit);

// Rebuilds a tree from the top. Where `replace` gives a tree, that is used as it is; where it gives
// null, the arguments are visited. It does not enter bodies or subqueries' plans.
ExprPtr Rewrite(const ExprPtr& expr, absl::FunctionRef<ExprPtr(const ExprPtr&)> replace);

// `body` with `values` in place of its variables: for looking through a kLet, where evaluating a
// value twice or never does no harm.
ExprPtr Substitute(const ExprPtr& body, const ExprList& values);

}  // namespace tenon

#endif  // TENON_CORE_SQL_TREE_EXPR_H_
