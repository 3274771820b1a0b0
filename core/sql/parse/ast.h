// What all syntax trees share. A tree says what was written; it knows nothing of the catalog.
// Names are already folded to lower case (unless quoted) and cut to 63 bytes.
#ifndef TENON_CORE_SQL_PARSE_AST_H_
#define TENON_CORE_SQL_PARSE_AST_H_

#include <cstdint>
#include <string>
#include <vector>

namespace tenon::ast {

// Owned by the ParsedSql that it came from. Pointers between nodes do not own, and are null
// where a clause is absent.
struct Node {
  Node() = default;
  Node(const Node&) = default;
  Node& operator=(const Node&) = default;
  virtual ~Node() = default;

  int offset = -1;  // Where errors point: a byte offset into the parsed text.
};

// The root of a family of nodes that `Kind` tells apart.
template <typename Kind>
struct Tagged : Node {
  explicit Tagged(Kind node_kind) : kind(node_kind) {}

  // This node as a T, which it must be.
  template <typename T>
  const T& As() const {
    return static_cast<const T&>(*this);
  }
  // This node as a T, or null.
  template <typename T>
  const T* TryAs() const {
    return kind == T::kKind ? static_cast<const T*>(this) : nullptr;
  }

  Kind kind;
};

template <typename Base, auto kind_of_node>
struct NodeOf : Base {
  static constexpr auto kKind = kind_of_node;
  NodeOf() : Base(kKind) {}
};

enum class ExprKind : uint8_t;
using Expr = Tagged<ExprKind>;  // See ast_expr.h.
using ExprList = std::vector<const Expr*>;
using NameList = std::vector<std::string>;

// `[[database.]schema.]name`. Absent parts are empty.
struct QualifiedName {
  std::string database;
  std::string schema;
  std::string name;
  int offset = -1;
};

// A table, and whether ONLY excludes its descendants.
struct RelationName : QualifiedName {
  bool only = false;
};

// The standard's spellings arrive under their pg_catalog names: `double precision` as
// pg_catalog.float8, `char` as pg_catalog.bpchar(1). An interval's modifiers are its field mask,
// in PostgreSQL's bits (0x7FFF for all), then the precision if there is one.
struct TypeName : QualifiedName {
  NameList modifiers;
  bool is_array = false;
};

// `name [=] value`, as in WITH (...), COPY (...) or EXPLAIN (...).
struct Option {
  enum class Form : uint8_t { kNoValue, kWord, kString, kNumber, kStar, kList };

  std::string name;   // With its prefix, if any: "toast.autovacuum_enabled".
  std::string value;  // A number keeps its sign.
  NameList list;
  Form form = Form::kNoValue;
  int offset = -1;
};
using OptionList = std::vector<Option>;

enum class SortDirection : uint8_t { kDefault, kAscending, kDescending };
enum class NullsOrder : uint8_t { kDefault, kFirst, kLast };

// A key of an index, of a partitioning or of ON CONFLICT: a column or an expression.
struct IndexElement {
  std::string column;
  const Expr* expression = nullptr;
  QualifiedName collation;
  QualifiedName operator_class;
  OptionList operator_class_options;
  SortDirection direction = SortDirection::kDefault;
  NullsOrder nulls = NullsOrder::kDefault;
  int offset = -1;
};

enum class StatementKind : uint8_t {
  // ast_query.h
  kSelect,
  kInsert,
  kUpdate,
  kDelete,
  // ast_ddl.h
  kCreateTable,
  kCreateTableAs,
  kAlterTable,
  kCreateIndex,
  kCreateView,
  kCreateSequence,
  kAlterSequence,
  kCreateSchema,
  kCreateDatabase,
  kAlterDatabase,
  kCreateEnum,
  kAlterEnum,
  kCreateComposite,
  kCreateDomain,
  kAlterDomain,
  kCreateExtension,
  kAlterObject,
  kDrop,
  kTruncate,
  kComment,
  kReindex,
  // ast_access.h
  kCreateRole,
  kAlterRole,
  kGrant,
  kGrantRole,
  kDisposeOwned,
  // ast_utility.h
  kTransaction,
  kSet,
  kShow,
  kAlterSetting,
  kSetConstraints,
  kLock,
  kCopy,
  kExplain,
  kVacuum,
  kCheckpoint,
  kDiscard,
  kPrepare,
  kExecute,
  kDeallocate,
  kDeclareCursor,
  kFetch,
  kCloseCursor,
};

// Its text is the `length` bytes from `offset`, without the semicolon.
struct Statement : Tagged<StatementKind> {
  using Tagged::Tagged;

  int length = 0;
};

template <StatementKind kind>
using StatementOf = NodeOf<Statement, kind>;

struct Select;  // See ast_query.h.

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_H_
