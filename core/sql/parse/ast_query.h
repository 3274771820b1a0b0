// Syntax trees of SELECT, INSERT, UPDATE and DELETE.
#ifndef TENON_CORE_SQL_PARSE_AST_QUERY_H_
#define TENON_CORE_SQL_PARSE_AST_QUERY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/parse/ast.h"
#include "core/sql/parse/ast_expr.h"

namespace tenon::ast {

struct Alias {
  std::string name;  // Empty if there is none.
  NameList columns;
  std::vector<TypeName> column_types;  // With a column definition list, one for each column.
};

enum class FromKind : uint8_t { kTable, kSubquery, kFunctions, kJoin, kJsonTable };

struct FromItem : Tagged<FromKind> {
  using Tagged::Tagged;

  Alias alias;
  bool lateral = false;
};
using FromList = std::vector<const FromItem*>;

struct FromTable : NodeOf<FromItem, FromKind::kTable> {
  RelationName name;
};

struct FromSubquery : NodeOf<FromItem, FromKind::kSubquery> {
  const Select* query = nullptr;
};

// One function, or those of ROWS FROM.
struct FromFunctions : NodeOf<FromItem, FromKind::kFunctions> {
  struct Function {
    const Expr* call = nullptr;
    Alias definition;  // Its own column definition list inside ROWS FROM.
  };

  std::vector<Function> functions;
  bool rows_from = false;
  bool with_ordinality = false;
};

// A cross join is an inner join with no condition.
struct FromJoin : NodeOf<FromItem, FromKind::kJoin> {
  enum class Form : uint8_t { kInner, kLeft, kRight, kFull };

  Form form = Form::kInner;
  const FromItem* left = nullptr;
  const FromItem* right = nullptr;
  bool natural = false;
  NameList using_columns;
  std::string using_alias;
  const Expr* condition = nullptr;
};

struct CommonTable {
  enum class Materialization : uint8_t { kDefault, kAlways, kNever };
  struct Search {
    bool breadth_first = false;
    NameList columns;
    std::string sequence_column;
  };
  struct Cycle {
    NameList columns;
    std::string mark_column;
    const Expr* mark_value = nullptr;
    const Expr* mark_default = nullptr;
    std::string path_column;
  };

  std::string name;
  NameList columns;
  Materialization materialization = Materialization::kDefault;
  const Statement* query = nullptr;  // SELECT, INSERT, UPDATE or DELETE.
  std::optional<Search> search;
  std::optional<Cycle> cycle;
  NameList mentions;  // The unqualified names in FROM clauses anywhere inside `query`.
  int offset = -1;
};

struct With {
  bool recursive = false;
  std::vector<CommonTable> tables;
};

struct Target {
  const Expr* expression = nullptr;
  std::string alias;
};

struct LockingClause {
  enum class Strength : uint8_t { kKeyShare, kShare, kNoKeyUpdate, kUpdate };
  enum class Wait : uint8_t { kBlock, kSkipLocked, kNoWait };

  Strength strength = Strength::kUpdate;
  Wait wait = Wait::kBlock;
  std::vector<QualifiedName> tables;
};

struct Select : StatementOf<StatementKind::kSelect> {
  enum class Form : uint8_t { kPlain, kValues, kUnion, kIntersect, kExcept };

  Form form = Form::kPlain;
  With with;

  // kPlain
  bool distinct = false;
  ExprList distinct_on;
  std::vector<Target> targets;
  FromList from;
  const Expr* where = nullptr;
  bool has_group_by = false;  // True for `GROUP BY ()` too.
  ExprList group_by;
  const Expr* having = nullptr;
  std::vector<const Window*> windows;

  // kValues
  std::vector<ExprList> rows;

  // Set operations. A chain of unions may be of any length, so walk down `left` in a loop.
  bool all = false;
  const Select* left = nullptr;
  const Select* right = nullptr;

  std::vector<SortKey> order_by;
  const Expr* limit = nullptr;
  const Expr* skip = nullptr;  // OFFSET.
  bool with_ties = false;
  std::vector<LockingClause> locking;
};

// A column, or a part of one, that INSERT or UPDATE writes.
struct AssignedColumn {
  std::string name;
  std::vector<Selector> selectors;
  int offset = -1;
};

// `column = value`, or with `multiple`, `(columns) = value`.
struct Assignment {
  std::vector<AssignedColumn> columns;
  bool multiple = false;
  const Expr* value = nullptr;
};

// What the three data-changing statements share.
struct Modification : Statement {
  using Statement::Statement;

  With with;
  RelationName table;
  std::string alias;
  std::vector<Target> returning;
  std::string old_alias;  // RETURNING WITH (OLD AS ...).
  std::string new_alias;
};

struct OnConflict {
  std::vector<IndexElement> keys;
  const Expr* key_predicate = nullptr;
  std::string constraint;
  std::vector<Assignment> assignments;  // Empty for DO NOTHING.
  const Expr* where = nullptr;
  int offset = -1;
};

struct Insert : NodeOf<Modification, StatementKind::kInsert> {
  enum class Overriding : uint8_t { kNothing, kSystemValue, kUserValue };

  std::vector<AssignedColumn> columns;
  Overriding overriding = Overriding::kNothing;
  const Select* source = nullptr;  // Null for DEFAULT VALUES.
  std::optional<OnConflict> on_conflict;
};

struct Update : NodeOf<Modification, StatementKind::kUpdate> {
  std::vector<Assignment> assignments;
  FromList from;
  const Expr* where = nullptr;
  std::string current_of;  // A cursor's name.
};

struct Delete : NodeOf<Modification, StatementKind::kDelete> {
  FromList from;  // USING.
  const Expr* where = nullptr;
  std::string current_of;
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_QUERY_H_
