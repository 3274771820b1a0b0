// Syntax trees of the statements that steer a session, move data or maintain tables.
#ifndef TENON_CORE_SQL_PARSE_AST_UTILITY_H_
#define TENON_CORE_SQL_PARSE_AST_UTILITY_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/parse/ast.h"

namespace tenon::ast {

struct TransactionModes {
  std::string isolation;  // "read committed" and so on, or empty.
  std::optional<bool> read_only;
  std::optional<bool> deferrable;
};

struct Transaction : StatementOf<StatementKind::kTransaction> {
  enum class Form : uint8_t {
    kBegin,
    kStart,  // As kBegin, with another command tag.
    kCommit,
    kRollback,
    kSavepoint,
    kRelease,
    kRollbackTo,
    kSetModes,        // SET TRANSACTION.
    kSetSessionModes  // SET SESSION CHARACTERISTICS AS TRANSACTION.
  };

  Form form = Form::kBegin;
  TransactionModes modes;
  std::string savepoint;
  bool chain = false;
};

// SET or RESET. Special forms arrive under their setting's name: timezone, search_path,
// client_encoding, role, session_authorization, transaction_isolation. A time zone given as an
// interval is the string "INTERVAL '...'".
struct Set : StatementOf<StatementKind::kSet> {
  enum class Form : uint8_t { kValue, kDefault, kFromCurrent, kReset, kResetAll };

  Form form = Form::kValue;
  std::string name;
  OptionList values;  // Without names.
  bool local = false;
};

struct Show : StatementOf<StatementKind::kShow> {
  std::string name;  // "all" for SHOW ALL.
};

// ALTER SYSTEM, DATABASE or ROLE with SET or RESET.
struct AlterSetting : StatementOf<StatementKind::kAlterSetting> {
  bool system = false;
  std::string database;
  std::string role;  // Empty for ALL, and with `current_role`.
  bool current_role = false;
  const Set* set = nullptr;
};

struct SetConstraints : StatementOf<StatementKind::kSetConstraints> {
  std::vector<QualifiedName> names;  // Empty for ALL.
  bool deferred = false;
};

struct Lock : StatementOf<StatementKind::kLock> {
  enum class Mode : uint8_t {
    kAccessShare,
    kRowShare,
    kRowExclusive,
    kShareUpdateExclusive,
    kShare,
    kShareRowExclusive,
    kExclusive,
    kAccessExclusive
  };

  std::vector<RelationName> tables;
  Mode mode = Mode::kAccessExclusive;
  bool nowait = false;
};

// The old option syntax arrives as the new: CSV as `format csv`, FORCE NOT NULL as
// `force_not_null`. Repeated options are left for the command to refuse.
struct Copy : StatementOf<StatementKind::kCopy> {
  QualifiedName table;
  NameList columns;
  const Statement* query = nullptr;  // In place of `table`.
  bool is_from = false;
  std::optional<std::string> file;  // Absent for STDIN and STDOUT.
  OptionList options;
  const Expr* where = nullptr;
};

// Bare ANALYZE and VERBOSE arrive as options.
struct Explain : StatementOf<StatementKind::kExplain> {
  OptionList options;
  const Statement* statement = nullptr;
};

// VACUUM, or with `analyze_only` ANALYZE. Bare FULL, FREEZE, VERBOSE and ANALYZE arrive as options.
struct Vacuum : StatementOf<StatementKind::kVacuum> {
  struct Table {
    RelationName name;
    NameList columns;
  };

  bool analyze_only = false;
  OptionList options;
  std::vector<Table> tables;
};

struct Checkpoint : StatementOf<StatementKind::kCheckpoint> {};

struct Discard : StatementOf<StatementKind::kDiscard> {
  enum class Form : uint8_t { kAll, kPlans, kSequences, kTemporary, kUnlisten };

  Form form = Form::kAll;
};

struct Prepare : StatementOf<StatementKind::kPrepare> {
  std::string name;
  std::vector<TypeName> parameter_types;
  const Statement* statement = nullptr;
};

struct Execute : StatementOf<StatementKind::kExecute> {
  std::string name;
  ExprList arguments;
};

struct Deallocate : StatementOf<StatementKind::kDeallocate> {
  std::string name;  // Empty for ALL.
};

struct DeclareCursor : StatementOf<StatementKind::kDeclareCursor> {
  std::string name;
  bool binary = false;
  bool insensitive = false;
  std::optional<bool> scroll;
  bool with_hold = false;
  const Select* query = nullptr;
};

// FETCH or MOVE. FIRST is kAbsolute 1, LAST kAbsolute -1, PRIOR kBackward 1.
struct Fetch : StatementOf<StatementKind::kFetch> {
  enum class Direction : uint8_t { kForward, kBackward, kAbsolute, kRelative };
  static constexpr int64_t kAll = INT64_MAX;

  std::string cursor;
  bool is_move = false;
  Direction direction = Direction::kForward;
  int64_t count = 1;  // May be negative.
};

struct CloseCursor : StatementOf<StatementKind::kCloseCursor> {
  std::string name;  // Empty for ALL.
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_UTILITY_H_
