// Syntax trees of the statements that define objects.
#ifndef TENON_CORE_SQL_PARSE_AST_DDL_H_
#define TENON_CORE_SQL_PARSE_AST_DDL_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/parse/ast.h"

namespace tenon::ast {

enum class ObjectKind : uint8_t {
  kTable,
  kView,
  kIndex,
  kSequence,
  kSchema,
  kDatabase,
  kType,
  kDomain,
  kExtension,
  kRole,
};

// As SQL spells it: "TABLE".
const char* ObjectKindName(ObjectKind kind);

enum class Persistence : uint8_t { kPermanent, kUnlogged, kTemporary };
enum class OnCommit : uint8_t { kUnspecified, kPreserveRows, kDeleteRows, kDrop };

// A role by name, or one of the words that stand for a role.
struct RoleName {
  enum class Form : uint8_t { kNamed, kCurrentUser, kSessionUser, kPublic };

  Form form = Form::kNamed;
  std::string name;
};

// Each is present if it was written; the parser refuses repeats. Numbers are signed text, and an
// empty one is NO MINVALUE, NO MAXVALUE or a bare RESTART.
struct SequenceOptions {
  std::optional<TypeName> type;
  std::optional<std::string> increment;
  std::optional<std::string> minimum;
  std::optional<std::string> maximum;
  std::optional<std::string> start;
  std::optional<std::string> restart;
  std::optional<std::string> cache;
  std::optional<bool> cycle;
  std::optional<NameList> owned_by;  // The parts of the column's name; {"none"} for NONE.
  std::optional<QualifiedName> sequence_name;
};

// A constraint of a column, a table or a domain, or a clause in the place of one. DEFERRABLE,
// INITIALLY and ENFORCED are already checked and folded into the constraint that they follow.
struct Constraint {
  enum class Form : uint8_t {
    kNull,
    kNotNull,
    kDefault,
    kIdentity,
    kGenerated,
    kCheck,
    kPrimaryKey,
    kUnique,
    kForeignKey
  };
  enum class Action : uint8_t { kNoAction, kRestrict, kCascade, kSetNull, kSetDefault };

  Form form = Form::kNull;
  std::string name;
  NameList columns;                  // Empty in a column's own constraint.
  const Expr* expression = nullptr;  // kDefault, kGenerated, kCheck.
  bool deferrable = false;
  bool initially_deferred = false;
  bool not_valid = false;
  bool no_inherit = false;
  bool not_enforced = false;

  bool always = false;  // kIdentity: ALWAYS, not BY DEFAULT.
  SequenceOptions sequence;
  bool stored = false;  // kGenerated: STORED, not VIRTUAL.

  // kPrimaryKey and kUnique
  bool nulls_not_distinct = false;
  NameList include;
  OptionList index_options;
  std::string using_index;

  // kForeignKey
  QualifiedName referenced_table;
  NameList referenced_columns;
  bool match_full = false;
  Action on_update = Action::kNoAction;
  Action on_delete = Action::kNoAction;
  NameList on_delete_columns;  // ON DELETE SET NULL (columns).

  int offset = -1;
};

struct ColumnDefinition {
  std::string name;
  TypeName type;  // Its name is empty in PARTITION OF and OF lists. `serial` arrives as written.
  QualifiedName collation;
  std::string storage;
  std::string compression;
  std::vector<Constraint> constraints;
  int offset = -1;
};

struct LikeClause {
  enum Part : uint32_t {
    kComments = 1,
    kCompression = 2,
    kConstraints = 4,
    kDefaults = 8,
    kGenerated = 16,
    kIdentity = 32,
    kIndexes = 64,
    kStatistics = 128,
    kStorage = 256,
    kAll = 511,
  };

  QualifiedName table;
  uint32_t including = 0;
  size_t position = 0;  // How many column definitions precede it.
};

enum class PartitionStrategy : uint8_t { kRange, kList, kHash };

struct PartitionBy {
  PartitionStrategy strategy = PartitionStrategy::kRange;
  std::vector<IndexElement> keys;
  int offset = -1;
};

struct PartitionBound {
  struct RangeValue {
    enum class Form : uint8_t { kMinValue, kValue, kMaxValue };

    Form form = Form::kValue;
    const Expr* value = nullptr;
  };

  bool is_default = false;
  PartitionStrategy strategy = PartitionStrategy::kRange;
  std::vector<RangeValue> from;
  std::vector<RangeValue> to;
  ExprList values;
  int modulus = 0;
  int remainder = 0;
  int offset = -1;
};

// What CREATE TABLE shares with CREATE TABLE AS.
struct NewTable {
  QualifiedName name;
  Persistence persistence = Persistence::kPermanent;
  bool if_not_exists = false;
  OptionList options;
  OnCommit on_commit = OnCommit::kUnspecified;
};

struct CreateTable : StatementOf<StatementKind::kCreateTable>, NewTable {
  std::vector<ColumnDefinition> columns;
  std::vector<Constraint> constraints;
  std::vector<LikeClause> likes;
  std::vector<QualifiedName> parents;  // INHERITS, or with `bound` the one of PARTITION OF.
  std::optional<PartitionBound> bound;
  std::optional<PartitionBy> partition_by;
  std::optional<TypeName> of_type;
};

// Also SELECT INTO.
struct CreateTableAs : StatementOf<StatementKind::kCreateTableAs>, NewTable {
  NameList columns;
  const Statement* query = nullptr;  // A Select or an Execute.
  bool with_data = true;
};

struct AlterTableAction {
  // Each names the fields that it uses. `name` is a column unless said otherwise.
  enum class Form : uint8_t {
    kAddColumn,           // column, if_not_exists
    kDropColumn,          // name, if_exists, cascade
    kSetType,             // name, column.type, column.collation, expression (USING)
    kSetDefault,          // name, expression (null for DROP DEFAULT)
    kSetNotNull,          // name
    kDropNotNull,         // name
    kSetExpression,       // name, expression
    kDropExpression,      // name, if_exists
    kAddIdentity,         // name, constraint
    kSetIdentity,         // name, identity_always, constraint.sequence
    kDropIdentity,        // name, if_exists
    kSetStatistics,       // name (or column_number), number (-1 for DEFAULT)
    kSetStorage,          // name, column.storage
    kSetCompression,      // name, column.compression
    kSetColumnOptions,    // name, options
    kResetColumnOptions,  // name, options
    kAddConstraint,       // constraint
    kAlterConstraint,     // constraint.name, the alters_ flags and the fields that they name
    kValidateConstraint,  // constraint.name
    kDropConstraint,      // constraint.name, if_exists, cascade
    kSetOptions,          // options
    kResetOptions,        // options
    kSetPersistence,      // persistence
    kInherit,             // table
    kNoInherit,           // table
    kAttachPartition,     // table, bound (not for an index)
    kDetachPartition,     // table, concurrently
    kSetOwner,            // owner
  };

  Form form = Form::kAddColumn;
  std::string name;
  ColumnDefinition column;
  Constraint constraint;
  const Expr* expression = nullptr;
  OptionList options;
  QualifiedName table;
  PartitionBound bound;
  RoleName owner;
  Persistence persistence = Persistence::kPermanent;
  std::optional<bool> identity_always;
  int column_number = 0;
  int number = 0;
  bool alters_deferrability = false;
  bool alters_enforcement = false;
  bool alters_inheritance = false;
  bool if_exists = false;
  bool if_not_exists = false;
  bool cascade = false;
  bool concurrently = false;
  int offset = -1;
};

// ALTER TABLE, INDEX, VIEW or SEQUENCE with actions, or ALTER TYPE on attributes.
struct AlterTable : StatementOf<StatementKind::kAlterTable> {
  ObjectKind object = ObjectKind::kTable;
  RelationName name;
  bool if_exists = false;
  std::vector<AlterTableAction> actions;
};

struct CreateIndex : StatementOf<StatementKind::kCreateIndex> {
  std::string name;
  RelationName table;
  std::string method;  // Empty without USING.
  std::vector<IndexElement> keys;
  std::vector<IndexElement> include;
  OptionList options;
  const Expr* predicate = nullptr;
  bool unique = false;
  bool nulls_not_distinct = false;
  bool concurrently = false;
  bool if_not_exists = false;
};

// CREATE RECURSIVE VIEW arrives as the WITH RECURSIVE query that it stands for.
struct CreateView : StatementOf<StatementKind::kCreateView> {
  QualifiedName name;
  Persistence persistence = Persistence::kPermanent;
  bool or_replace = false;
  NameList columns;
  OptionList options;
  const Select* query = nullptr;
  std::string query_text;
};

struct CreateSequence : StatementOf<StatementKind::kCreateSequence> {
  QualifiedName name;
  Persistence persistence = Persistence::kPermanent;
  bool if_not_exists = false;
  SequenceOptions options;
};

struct AlterSequence : StatementOf<StatementKind::kAlterSequence> {
  QualifiedName name;
  bool if_exists = false;
  SequenceOptions options;
};

struct CreateSchema : StatementOf<StatementKind::kCreateSchema> {
  std::string name;  // Empty if only AUTHORIZATION names it.
  std::optional<RoleName> owner;
  bool if_not_exists = false;
  std::vector<const Statement*> elements;
};

// CONNECTION LIMIT is the option "connection_limit"; DEFAULT is no value.
struct CreateDatabase : StatementOf<StatementKind::kCreateDatabase> {
  std::string name;
  OptionList options;
};

struct AlterDatabase : StatementOf<StatementKind::kAlterDatabase> {
  std::string name;
  OptionList options;
};

struct CreateEnum : StatementOf<StatementKind::kCreateEnum> {
  QualifiedName name;
  NameList labels;
};

// ADD VALUE label, or RENAME VALUE old_label TO label.
struct AlterEnum : StatementOf<StatementKind::kAlterEnum> {
  QualifiedName name;
  std::string label;
  std::optional<std::string> old_label;
  std::optional<std::string> neighbor;
  bool before_neighbor = false;
  bool if_not_exists = false;
};

struct CreateComposite : StatementOf<StatementKind::kCreateComposite> {
  QualifiedName name;
  std::vector<ColumnDefinition> attributes;
};

struct CreateDomain : StatementOf<StatementKind::kCreateDomain> {
  QualifiedName name;
  ColumnDefinition definition;  // Without a name.
};

// The action is kSetDefault, kSetNotNull, kDropNotNull, kAddConstraint, kDropConstraint or
// kValidateConstraint.
struct AlterDomain : StatementOf<StatementKind::kAlterDomain> {
  QualifiedName name;
  AlterTableAction action;
};

struct CreateExtension : StatementOf<StatementKind::kCreateExtension> {
  std::string name;
  std::string schema;
  std::string version;
  bool if_not_exists = false;
  bool cascade = false;
};

// RENAME or SET SCHEMA on anything; OWNER TO on all but what AlterTable covers.
struct AlterObject : StatementOf<StatementKind::kAlterObject> {
  enum class Form : uint8_t { kRename, kRenameColumn, kRenameConstraint, kSetSchema, kSetOwner };

  Form form = Form::kRename;
  ObjectKind object = ObjectKind::kTable;
  RelationName name;
  bool if_exists = false;
  std::string member;    // The column, attribute or constraint.
  std::string new_name;  // Or the new schema.
  RoleName owner;
};

struct Drop : StatementOf<StatementKind::kDrop> {
  ObjectKind object = ObjectKind::kTable;
  std::vector<QualifiedName> names;
  bool if_exists = false;
  bool cascade = false;
  bool concurrently = false;
  bool force = false;  // DROP DATABASE ... (FORCE).
};

struct Truncate : StatementOf<StatementKind::kTruncate> {
  std::vector<RelationName> tables;
  bool restart_identity = false;
  bool cascade = false;
};

struct Comment : StatementOf<StatementKind::kComment> {
  ObjectKind object = ObjectKind::kTable;  // With `column` or `constraint`, what holds that.
  QualifiedName name;
  std::string column;
  std::string constraint;
  std::optional<std::string> text;
};

struct Reindex : StatementOf<StatementKind::kReindex> {
  ObjectKind object = ObjectKind::kIndex;  // Or kTable, kSchema, kDatabase.
  QualifiedName name;                      // May be empty for kDatabase.
  OptionList options;                      // CONCURRENTLY is one.
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_DDL_H_
