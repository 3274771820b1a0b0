#include "core/commands/create_table.h"

#include <map>
#include <set>

#include "core/commands/column_definition.h"
#include "core/commands/constraints.h"
#include "core/commands/indexes.h"
#include "core/commands/inheritance.h"
#include "core/commands/partitions.h"
#include "core/commands/sequences.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_options.h"
#include "core/commands/table_rows.h"
#include "core/commands/temporary.h"

namespace tenon {
namespace {

using Form = ast::Constraint::Form;
using Like = ast::LikeClause;

// False if IF NOT EXISTS ends the statement.
StatusOr<bool> StartTable(Ddl& ddl, const ast::NewTable& statement, Table& table) {
  RETURN_IF_ERROR(Place(ddl, table, statement.name, statement.persistence));
  ASSIGN_OR_RETURN(const bool exists, AlreadyExists(ddl, table, statement.if_not_exists));
  if (exists) return false;
  if (statement.on_commit != ast::OnCommit::kUnspecified && !table.temporary) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    "ON COMMIT can only be used on temporary tables");
  }
  RememberOnCommitAction(ddl, table.oid, statement.on_commit);
  AddRowType(ddl, table);
  table.unlogged = statement.persistence == ast::Persistence::kUnlogged;
  return true;
}

// Two that would build the same index are one constraint.
bool SameKey(const ast::Constraint& a, const ast::Constraint& b) {
  const auto fields = [](const ast::Constraint& it) {
    return std::tie(it.columns, it.include, it.nulls_not_distinct, it.deferrable,
                    it.initially_deferred);
  };
  return fields(a) == fields(b);
}

class TableMaker {
 public:
  TableMaker(Ddl& ddl, const ast::CreateTable& statement) : ddl_(ddl), statement_(statement) {}

  Status Run() {
    if (statement_.of_type) return NotSupported("a typed table");
    ASSIGN_OR_RETURN(const bool is_new, StartTable(ddl_, statement_, table_));
    if (!is_new) return OkStatus();
    for (const ast::QualifiedName& parent : statement_.parents) RETURN_IF_ERROR(Inherit(parent));
    RETURN_IF_ERROR(AddOwnColumns());
    if (statement_.partition_by)
      RETURN_IF_ERROR(SetPartitionKey(ddl_, *statement_.partition_by, table_));
    if (statement_.bound) {
      ASSIGN_OR_RETURN(table_.partition_bound,
                       ResolveBound(ddl_, *parents_.front(), table_.name, *statement_.bound));
    }
    RETURN_IF_ERROR(ApplyOptions(table_, statement_.options));
    if (!table_.is_partitioned()) RETURN_IF_ERROR(GiveEmptyHeap(ddl_, table_));
    RETURN_IF_ERROR(ddl_.catalog.Put(table_));
    for (const auto& [position, spec] : specs_) {
      RETURN_IF_ERROR(DefineDefault(ddl_, table_.oid, position, spec));
    }
    RETURN_IF_ERROR(InheritConstraints());
    return AddOwnConstraints();
  }

 private:
  // Where a default comes from. It is mapped once all columns have their positions.
  struct Copied {
    Ref<Relation> source;
    int position;
  };

  bool is_partition() const { return statement_.bound.has_value(); }

  Status Inherit(const ast::QualifiedName& name) {
    const LockMode mode =
        is_partition() ? LockMode::kAccessExclusive : LockMode::kShareUpdateExclusive;
    ASSIGN_OR_RETURN(const Ref<Table> parent, LockOwnedTable(ddl_, name, mode));
    if (!is_partition() && statement_.partition_by) {
      return SqlError(sqlstate::kInvalidObjectDefinition,
                      "cannot create partitioned table as inheritance child");
    }
    RETURN_IF_ERROR(CheckCanBeChild(ddl_, table_, *parent, is_partition()));
    if (is_partition()) RETURN_IF_ERROR(ddl_.CheckUnused(*parent, "CREATE TABLE .. PARTITION OF"));
    parents_.push_back(parent);
    table_.parents.push_back(parent->oid);
    for (const int position : parent->LiveColumns())
      RETURN_IF_ERROR(InheritColumn(parent, position));
    return OkStatus();
  }

  Status InheritColumn(const Ref<Table>& parent, int source) {
    const Column& theirs = parent->columns[source];
    const bool shares_identity = is_partition() || theirs.identity == Identity::kNone;
    int position = table_.FindColumn(theirs.name);
    if (position == kNoColumn) {
      position = static_cast<int>(table_.columns.size());
      RETURN_IF_ERROR(
          AppendColumn(table_, {.name = theirs.name,
                                .type = theirs.type,
                                .identity = shares_identity ? theirs.identity : Identity::kNone,
                                .generated = theirs.generated,
                                .is_local = false}));
    } else {
      ddl_.Notice("merging multiple inherited definitions of column ", Quoted(theirs.name));
      RETURN_IF_ERROR(CheckColumnsAgree(ddl_, theirs, table_.columns[position]));
    }
    Column& ours = table_.columns[position];
    ++ours.inherit_count;
    if (theirs.default_value.empty() || !shares_identity) return OkStatus();
    if (!ours.default_value.empty() && ours.default_value.sql != theirs.default_value.sql) {
      conflicting_defaults_.insert(position);
    }
    CopyDefault(parent, source, position);
    return OkStatus();
  }

  void CopyDefault(const Ref<Relation>& source, int from, int to) {
    table_.columns[to].default_value = source->columns[from].default_value;
    copied_[to] = {source, from};
  }

  Status AddOwnColumns() {
    auto like = statement_.likes.begin();
    for (size_t i = 0; i <= statement_.columns.size(); ++i) {
      for (; like != statement_.likes.end() && like->position == i; ++like) {
        RETURN_IF_ERROR(AddLikeColumns(*like));
      }
      if (i == statement_.columns.size()) break;
      ASSIGN_OR_RETURN(ColumnSpec spec, ReadColumn(ddl_, statement_.columns[i]));
      RETURN_IF_ERROR(AddOwnColumn(std::move(spec)).status());
    }
    if (!conflicting_defaults_.empty()) {
      return SqlError(sqlstate::kInvalidColumnDefinition, "column ",
                      Quoted(table_.columns[*conflicting_defaults_.begin()].name),
                      " inherits conflicting default values")
          .Hint("To resolve the conflict, specify a default explicitly.");
    }
    for (const auto& [position, copied] : copied_) {
      table_.columns[position].default_value = MapExpression(
          copied.source->columns[copied.position].default_value, *copied.source, table_);
    }
    return OkStatus();
  }

  StatusOr<int> AddOwnColumn(ColumnSpec spec) {
    int position = table_.FindColumn(spec.column.name);
    if (position == kNoColumn && is_partition()) return RequireColumn(table_, spec.column.name);
    if (position == kNoColumn || specs_.contains(position)) {
      position = static_cast<int>(table_.columns.size());
      RETURN_IF_ERROR(AppendColumn(table_, spec.column));
    } else {
      RETURN_IF_ERROR(MergeWithInherited(spec, table_.columns[position]));
    }
    if (spec.has_default()) {
      table_.columns[position].default_value = {};
      copied_.erase(position);
      conflicting_defaults_.erase(position);
    }
    constraints_.insert(constraints_.end(), spec.constraints.begin(), spec.constraints.end());
    specs_[position] = std::move(spec);
    return position;
  }

  Status MergeWithInherited(const ColumnSpec& spec, Column& inherited) {
    Column own = spec.column;
    if (is_partition()) {
      if (own.identity != Identity::kNone) return NotSupported("an identity column of a partition");
      own.type = inherited.type;
    } else {
      ddl_.Notice("merging column ", Quoted(own.name), " with inherited definition");
      inherited.is_local = true;
      inherited.identity = own.identity;
    }
    if (!spec.has_default() && own.generated == Generated::kNone)
      own.generated = inherited.generated;
    if (own.generated != inherited.generated) {
      return SqlError(sqlstate::kInvalidColumnDefinition, "column ", Quoted(own.name),
                      " and the one that it inherits must be generated in the same way");
    }
    return CheckColumnsAgree(ddl_, inherited, own);
  }

  Status AddLikeColumns(const Like& like) {
    ASSIGN_OR_RETURN(Ref<Relation> source, LookUpRelation(ddl_, like.table));
    ASSIGN_OR_RETURN(source, ddl_.catalog.LockRelation(like.table.schema, like.table.name,
                                                       LockMode::kAccessShare));
    if (!source || source->row_type == kNoOid) {
      return SqlError(sqlstate::kWrongObjectType, "relation ", Quoted(like.table.name),
                      " is invalid in LIKE clause");
    }
    if (!source->As<CompositeType>()) RETURN_IF_ERROR(ddl_.CheckMay(kSelectPrivilege, *source));
    const auto includes = [&](Like::Part part) { return (like.including & part) != 0; };
    for (const int from : source->LiveColumns()) {
      const Column& theirs = source->columns[from];
      ColumnSpec spec{.column = {.name = theirs.name, .type = theirs.type}};
      if (includes(Like::kComments)) spec.column.comment = theirs.comment;
      if (includes(Like::kGenerated)) spec.column.generated = theirs.generated;
      if (theirs.identity != Identity::kNone && includes(Like::kIdentity)) {
        spec.column.identity = theirs.identity;
        spec.sequence = OptionsOf(*IdentitySequenceOf(ddl_, *source->As<Table>(), from));
      }
      ASSIGN_OR_RETURN(const int position, AddOwnColumn(std::move(spec)));
      if (theirs.identity == Identity::kNone && !theirs.default_value.empty() &&
          includes(theirs.generated == Generated::kNone ? Like::kDefaults : Like::kGenerated)) {
        CopyDefault(source, from, position);
        conflicting_defaults_.erase(position);
      }
    }
    if (source->As<Table>()) liked_.emplace_back(RefAs<Table>(source), like.including);
    return OkStatus();
  }

  Status InheritConstraints() {
    for (const Ref<Table>& parent : parents_) {
      for (const Constraint& constraint : parent->constraints) {
        if (!IsInheritable(constraint)) continue;
        Constraint copy = MapConstraint(constraint, *parent, table_);
        copy.validated = copy.enforced;
        RETURN_IF_ERROR(AddInheritable(ddl_, table_.oid, std::move(copy), Arrival::kInherited));
      }
    }
    return is_partition() ? JoinPartitionedTable(ddl_, table_.oid) : OkStatus();
  }

  Status AddLikeConstraints(const Table& source, uint32_t including) {
    const bool with_comments = (including & Like::kComments) != 0;
    for (const Constraint& constraint : source.constraints) {
      const bool is_wanted =
          constraint.kind == ConstraintKind::kNotNull ||
          (constraint.kind == ConstraintKind::kCheck && (including & Like::kConstraints) != 0);
      if (!is_wanted) continue;
      Constraint copy = MapConstraint(constraint, source, table_);
      copy.validated = copy.enforced;
      if (with_comments) copy.comment = constraint.comment;
      RETURN_IF_ERROR(AddInheritable(ddl_, table_.oid, std::move(copy), Arrival::kCreateTable));
    }
    if ((including & Like::kIndexes) == 0) return OkStatus();
    for (const Ref<Index>& index : ddl_.catalog.IndexesOf(source.oid)) {
      IndexPlan plan = PlanCopyOfIndex(ddl_, *index, table_);
      if (with_comments) plan.index.comment = index->comment;
      RETURN_IF_ERROR(AddIndex(ddl_, table_.oid, std::move(plan)));
    }
    return OkStatus();
  }

  // Checks and NOT NULL as written, then the primary key, unique constraints and foreign keys.
  void SortConstraints() {
    constraints_.insert(constraints_.end(), statement_.constraints.begin(),
                        statement_.constraints.end());
    const auto rank = [](const ast::Constraint& it) {
      return std::pair(std::max(it.form, Form::kCheck), it.offset);
    };
    std::stable_sort(constraints_.begin(), constraints_.end(),
                     [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    std::vector<ast::Constraint> distinct;
    for (const ast::Constraint& constraint : constraints_) {
      const auto twin =
          std::find_if(distinct.begin(), distinct.end(), [&](const ast::Constraint& it) {
            return constraint.form == Form::kUnique && it.form > Form::kCheck &&
                   SameKey(it, constraint);
          });
      if (twin == distinct.end()) {
        distinct.push_back(constraint);
      } else if (twin->name.empty()) {
        twin->name = constraint.name;
      }
    }
    constraints_ = std::move(distinct);
  }

  Status AddOwnConstraints() {
    SortConstraints();
    const auto add = [&](bool foreign_keys) {
      for (const ast::Constraint& constraint : constraints_) {
        if ((constraint.form == Form::kForeignKey) != foreign_keys) continue;
        RETURN_IF_ERROR(AddConstraint(ddl_, table_.oid, constraint, Arrival::kCreateTable));
      }
      return OkStatus();
    };
    RETURN_IF_ERROR(add(false));
    for (const auto& [source, including] : liked_)
      RETURN_IF_ERROR(AddLikeConstraints(*source, including));
    return add(true);
  }

  Ddl& ddl_;
  const ast::CreateTable& statement_;
  Table table_;
  std::vector<Ref<Table>> parents_;
  std::vector<std::pair<Ref<Table>, uint32_t>> liked_;  // With what is to be included.
  std::map<int, ColumnSpec> specs_;                     // These three are by position.
  std::map<int, Copied> copied_;
  std::set<int> conflicting_defaults_;
  std::vector<ast::Constraint> constraints_;
};

}  // namespace

Status CreateTable(Ddl& ddl, const ast::CreateTable& statement) {
  return TableMaker(ddl, statement).Run();
}

StatusOr<std::string> CreateTableAs(Ddl& ddl, const ast::CreateTableAs& statement) {
  const std::string tag_without_rows = "CREATE TABLE AS";
  ASSIGN_OR_RETURN(const std::vector<Column> columns, ddl.host->Describe(*statement.query));
  Table table;
  ASSIGN_OR_RETURN(const bool is_new, StartTable(ddl, statement, table));
  if (!is_new) return tag_without_rows;
  if (statement.columns.size() > columns.size()) {
    return SqlError(sqlstate::kSyntaxError, "too many column names were specified");
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string& name = i < statement.columns.size() ? statement.columns[i] : columns[i].name;
    RETURN_IF_ERROR(CheckColumnType(ddl, name, columns[i].type));
    RETURN_IF_ERROR(AppendColumn(table, {.name = name, .type = columns[i].type}));
  }
  // The rows come first, as the new table's name must not hide one that the query reads.
  RETURN_IF_ERROR(ApplyOptions(table, statement.options));
  RETURN_IF_ERROR(GiveEmptyHeap(ddl, table));
  ASSIGN_OR_RETURN(const std::unique_ptr<TableFiller> filler, TableFiller::Open(ddl, table));
  if (statement.with_data) {
    RETURN_IF_ERROR(
        ddl.host->Run(*statement.query, [&](const Batch& batch) { return filler->Add(batch); }));
    ddl.session.counters().For(table.oid)->Touch().rows_inserted += filler->row_count();
  }
  RETURN_IF_ERROR(ddl.catalog.Put(std::move(table)));
  const bool counts = statement.with_data || statement.query->kind == ast::StatementKind::kExecute;
  return counts ? Cat("SELECT ", filler->row_count()) : tag_without_rows;
}

}  // namespace tenon
