// The objects that share a schema's relation names: tables, indexes, views, sequences and
// composite types.
#ifndef TENON_CORE_CATALOG_RELATION_H_
#define TENON_CORE_CATALOG_RELATION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/value.h"
#include "core/catalog/object.h"
#include "core/catalog/partition_bound.h"

namespace tenon {

inline constexpr int kMaxColumns = 1600;
inline constexpr int kMaxIndexColumns = 32;

enum class Identity : uint8_t { kNone = 0, kAlways = 1, kByDefault = 2 };
enum class Generated : uint8_t { kNone = 0, kStored = 1, kVirtual = 2 };

struct Column {
  std::string name;
  TypeRef type;
  bool dropped = false;  // It keeps its position and width. It has no name, and is written as NULL.
  bool not_null = false;  // Enforced on writes. A kNotNull constraint gives its name and validity.
  Identity identity = Identity::kNone;
  Generated generated = Generated::kNone;
  // The default, already cast to the column's type, or the generation expression. An identity
  // column's is the call of nextval. If it is empty, the default is that of the column's domain.
  StoredExpr default_value;
  Value missing_value;    // What rows written before the column was added hold.
  bool is_local = true;   // Declared by this table, whether or not it is inherited too.
  int inherit_count = 0;  // The parents that have it.
  int statistics_target = -1;
  std::string comment;
  std::string collation;  // Empty for the type's own. Only remembered: all mean the same.
};

struct Relation : CatalogObject {
  using CatalogObject::CatalogObject;
  static bool Includes(ObjectKind kind) {
    return kind >= ObjectKind::kTable && kind <= ObjectKind::kCompositeType;
  }

  // The position of the column of this name, or kNoColumn.
  int FindColumn(std::string_view column_name) const;
  // The positions of the columns that are not dropped.
  std::vector<int> LiveColumns() const;
  const std::string* FindOption(std::string_view option_name) const;

  std::vector<Column> columns;
  Oid row_type = kNoOid;  // Indexes and sequences have neither type.
  Oid array_type = kNoOid;
  uint64_t file = 0;  // The FileId of its pages; 0 if it has none. TRUNCATE and rewrites change it.
  std::vector<Option> options;
};

// For each column of `from`, the position of its namesake in `to`, or kNoColumn.
std::vector<int> MapColumnsByName(const Relation& from, const Relation& to);

enum class ConstraintKind : uint8_t {
  kCheck = 1,
  kNotNull = 2,
  kPrimaryKey = 3,
  kUnique = 4,
  kForeignKey = 5,
};

enum class ReferentialAction : uint8_t {
  kNoAction = 0,
  kRestrict = 1,
  kCascade = 2,
  kSetNull = 3,
  kSetDefault = 4,
};

struct ForeignKey {
  Oid table = kNoOid;        // The referenced table, which may be partitioned.
  std::vector<int> columns;  // Of that table, paired with Constraint::columns.
  Oid index = kNoOid;        // Its unique index on those columns, in any order.
  bool match_full = false;
  ReferentialAction on_update = ReferentialAction::kNoAction;
  ReferentialAction on_delete = ReferentialAction::kNoAction;
  // The referencing table's columns that ON DELETE SET NULL or SET DEFAULT sets; empty for all.
  std::vector<int> delete_set_columns;
};

// A constraint of a table or a domain. Children and partitions hold their own copies of what they
// inherit, foreign keys included, so a table's list is all that its rows must satisfy.
struct Constraint {
  Oid oid = kNoOid;
  std::string name;
  ConstraintKind kind = ConstraintKind::kCheck;
  std::vector<int> columns;  // Empty for a check: see StoredExpr::columns.
  StoredExpr check;          // A domain's names its input VALUE.
  Oid index = kNoOid;        // What enforces a primary key or a unique constraint.
  ForeignKey references;
  bool deferrable = false;
  bool initially_deferred = false;
  bool enforced = true;
  bool validated = true;  // If not, older rows may violate it.
  bool no_inherit = false;
  bool is_local = true;
  int inherit_count = 0;
  Oid parent = kNoOid;  // For a partition's key or foreign key, the constraint that it copies.
  std::string comment;
};

// A column, or else an expression over the table's columns.
struct KeyPart {
  int column = kNoColumn;
  StoredExpr expression;
  TypeRef type;
};

struct PartitionKey {
  PartitionStrategy strategy = PartitionStrategy::kRange;
  std::vector<KeyPart> parts;
};

struct Table : ObjectOfKind<ObjectKind::kTable, Relation> {
  bool is_partitioned() const { return partition_key.has_value(); }  // Then it has no file.
  bool is_partition() const { return partition_bound.has_value(); }
  const Constraint* FindConstraint(std::string_view constraint_name) const;
  const Constraint* FindConstraint(Oid constraint_oid) const;
  const Constraint* FindNotNull(int column) const;
  const Constraint* primary_key() const;
  int fill_factor() const;  // Per cent.

  std::vector<Constraint> constraints;
  std::vector<Oid> parents;  // A partition has exactly one.
  std::optional<PartitionKey> partition_key;
  std::optional<PartitionBound> partition_bound;
  bool unlogged = false;  // Only remembered: such a table is as durable as any.
};

struct IndexKey : KeyPart {
  std::string operator_class;  // Always named, even if it is the default.
  bool descending = false;
  bool nulls_first = false;
};

// `columns` gives the name and type of each key and then of each included column.
struct Index : ObjectOfKind<ObjectKind::kIndex, Relation> {
  bool is_partitioned() const { return file == 0; }

  Oid table = kNoOid;
  std::string method;
  uint32_t method_version = 0;  // Of the stored format, as the method declared it at the build.
  std::vector<IndexKey> keys;
  std::vector<int> included;
  StoredExpr predicate;
  bool unique = false;
  bool nulls_not_distinct = false;
  bool primary = false;
  bool deferrable = false;  // Uniqueness is checked at the end of the statement, or later.
  bool ready = true;        // Writers keep it up to date.
  bool valid = true;        // Queries may use it.
  Oid constraint = kNoOid;  // The table's constraint that it enforces.
  Oid parent = kNoOid;      // The partitioned index that it is a part of.
  // Snapshots with a smaller Csn may see row versions that it lacks. Not stored: a restart ends
  // them.
  uint64_t usable_from_csn = 0;
};

// What a name in a view's text meant when the view was made.
struct ViewBinding {
  int offset = 0;  // Of the name, in SqlView::query.
  Oid oid = kNoOid;
  std::vector<std::string> column_names;  // A relation's, by position; empty for a dropped column.
};

struct SqlView : ObjectOfKind<ObjectKind::kView, Relation> {
  std::string query;
  std::vector<ViewBinding> bindings;
  std::vector<ObjectRef> uses;
  std::vector<Oid> search_path;  // The schemas in which other names in `query` are looked up.
};

// Its current value is in its file, outside transactions: see sequence_store.h.
struct Sequence : ObjectOfKind<ObjectKind::kSequence, Relation> {
  TypeRef type = kInt8Type;
  int64_t start = 1;
  int64_t increment = 1;
  int64_t min = 1;
  int64_t max = INT64_MAX;
  int64_t cache = 1;
  bool cycles = false;
  ObjectRef owned_by;        // The column with which it is dropped.
  bool is_identity = false;  // It is a part of that column, and cannot be dropped alone.
  bool unlogged = false;
};

struct CompositeType : ObjectOfKind<ObjectKind::kCompositeType, Relation> {};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_RELATION_H_
