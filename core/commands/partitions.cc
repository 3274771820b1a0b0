#include "core/commands/partitions.h"

#include "absl/container/flat_hash_set.h"
#include "core/commands/foreign_keys.h"
#include "core/commands/indexes.h"
#include "core/commands/inheritance.h"
#include "core/commands/stored_expressions.h"
#include "core/commands/table_rows.h"
#include "core/runtime/partition_key.h"
#include "core/runtime/type_operations.h"
#include "core/sql/tree/program.h"

namespace tenon {
namespace {

constexpr LockMode kLock = LockMode::kAccessExclusive;

PartitionStrategy StrategyOf(ast::PartitionStrategy written) {
  if (written == ast::PartitionStrategy::kRange) return PartitionStrategy::kRange;
  return written == ast::PartitionStrategy::kList ? PartitionStrategy::kList
                                                  : PartitionStrategy::kHash;
}

// Appends the value's part of a key, as a KeyEncoder would.
StatusOr<Value> EvaluateDatum(Ddl& ddl, const KeyPart& part, const ast::Expr& written,
                              std::string& key) {
  ASSIGN_OR_RETURN(const ExprPtr bound,
                   BindExpression(ddl.session, written, Clause::kPartitionBound, {}, part.type,
                                  "partition key"));
  ASSIGN_OR_RETURN(Value value, Evaluate(ddl.session, bound));
  key.push_back(value.is_null() ? KeyEncoder::kNullLast : KeyEncoder::kNotNull);
  if (!value.is_null()) {
    ASSIGN_OR_RETURN(const std::string bytes, KeyOf(ddl.session, part.type, value));
    key += bytes;
  }
  return value;
}

StatusOr<RangeBound> ResolveRangeEnd(Ddl& ddl, const PartitionKey& key,
                                     const std::vector<ast::PartitionBound::RangeValue>& written) {
  using Form = ast::PartitionBound::RangeValue::Form;
  if (written.size() != key.parts.size()) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    "FROM and TO must specify exactly one value per partitioning column");
  }
  RangeBound bound;
  Form open_end = Form::kValue;
  for (size_t i = 0; i < written.size(); ++i) {
    const Form form = written[i].form;
    RangeDatum& datum = bound.datums.emplace_back();
    if (open_end != Form::kValue && form != open_end) {
      const char* word = open_end == Form::kMinValue ? "MINVALUE" : "MAXVALUE";
      return SqlError(sqlstate::kDatatypeMismatch, "every bound following ", word, " must also be ",
                      word);
    }
    if (form == Form::kValue) {
      ASSIGN_OR_RETURN(datum.value, EvaluateDatum(ddl, key.parts[i], *written[i].value, bound.key));
      if (!datum.value.is_null()) continue;
      return SqlError(sqlstate::kInvalidObjectDefinition, "cannot specify NULL in range bound");
    }
    if (form == Form::kMaxValue && open_end == Form::kValue) bound.key.push_back(kAboveAllKeys);
    datum.kind = form == Form::kMinValue ? RangeDatum::kMinValue : RangeDatum::kMaxValue;
    open_end = form;
  }
  return bound;
}

Status ResolveValues(Ddl& ddl, const PartitionKey& key, const ast::PartitionBound& written,
                     PartitionBound& bound) {
  if (key.strategy == PartitionStrategy::kRange) {
    ASSIGN_OR_RETURN(bound.lower, ResolveRangeEnd(ddl, key, written.from));
    ASSIGN_OR_RETURN(bound.upper, ResolveRangeEnd(ddl, key, written.to));
    if (bound.lower.key < bound.upper.key) return OkStatus();
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "empty range bound specified for partition");
  }
  if (key.strategy == PartitionStrategy::kHash) {
    if (written.modulus <= 0 || written.remainder < 0 || written.remainder >= written.modulus) {
      return SqlError(sqlstate::kInvalidTableDefinition,
                      "a hash partition needs a modulus above zero, and a remainder below that");
    }
    bound.modulus = written.modulus;
    bound.remainder = written.remainder;
    return OkStatus();
  }
  absl::flat_hash_set<std::string> listed;
  for (const ast::Expr* value : written.values) {
    ListItem item;
    ASSIGN_OR_RETURN(item.value, EvaluateDatum(ddl, key.parts.front(), *value, item.key));
    if (listed.insert(item.key).second) bound.items.push_back(std::move(item));
  }
  return OkStatus();
}

// Whether `parent` routes every row of `leaf` to its direct partition `expected`.
StatusOr<bool> RoutesAllTo(Ddl& ddl, const Table& parent, const Table& leaf, Oid expected) {
  ExprList parts;
  for (const KeyPart& part : parent.partition_key->parts) {
    if (part.column != kNoColumn) {
      parts.push_back(ColumnOf(leaf, leaf.FindColumn(parent.columns[part.column].name)));
    } else {
      ASSIGN_OR_RETURN(parts.emplace_back(), LoadExpression(ddl, part.expression, leaf));
    }
  }
  ASSIGN_OR_RETURN(PartitionRouter router,
                   PartitionRouter::Open(ddl.session, *parent.partition_key));
  const Ref<PartitionMap> map = ddl.catalog.PartitionsOf(parent.oid);
  bool all_fit = true;
  RETURN_IF_ERROR(ScanRows(ddl, leaf, nullptr, parts, [&](const Batch& batch) -> StatusOr<bool> {
    RETURN_IF_ERROR(router.Compute(batch.columns, batch.rows));
    for (const uint32_t row : batch.rows) all_fit = all_fit && router.Route(*map, row) == expected;
    return all_fit;
  }));
  return all_fit;
}

// Checks the rows beneath `partition` against its bound and, with `all_levels`, its ancestors'.
Status VerifyBound(Ddl& ddl, Oid partition, bool all_levels) {
  ASSIGN_OR_RETURN(const std::vector<Oid> family, LockFamily(ddl, partition, kLock));
  for (const Oid member : family) {
    const Ref<Table> leaf = ddl.Get<Table>(member);
    ASSIGN_OR_RETURN(const bool has_pages, HasPages(ddl, *leaf));
    for (Ref<Table> level = ddl.Get<Table>(partition); has_pages && level->is_partition();) {
      const Ref<Table> parent = ddl.Get<Table>(level->parents.front());
      ASSIGN_OR_RETURN(const bool fits, RoutesAllTo(ddl, *parent, *leaf, level->oid));
      if (!fits) {
        return SqlError(sqlstate::kCheckViolation, "partition constraint of relation ",
                        Quoted(leaf->name), " would be violated by some row")
            .Table(ddl.catalog.SchemaName(leaf->schema), leaf->name);
      }
      if (!all_levels) break;
      level = parent;
    }
  }
  return OkStatus();
}

Status CheckAttachable(Ddl& ddl, const Table& table, const Table& parent) {
  const std::string name = Quoted(table.name);
  if (!table.parents.empty() || (!table.is_partitioned() && ddl.catalog.HasChildren(table.oid))) {
    return SqlError(
        sqlstate::kWrongObjectType, name,
        table.is_partition() ? " is already a partition" : " takes part in inheritance");
  }
  RETURN_IF_ERROR(CheckCanBeChild(ddl, table, parent, true));
  for (const int position : table.LiveColumns()) {
    const Column& column = table.columns[position];
    if (column.identity != Identity::kNone) {
      return SqlError(sqlstate::kObjectNotInPrerequisiteState, "table ", name,
                      " being attached contains an identity column ", Quoted(column.name));
    }
    if (parent.FindColumn(column.name) == kNoColumn) {
      return SqlError(sqlstate::kDatatypeMismatch, "table ", name, " contains column ",
                      Quoted(column.name), " not found in parent ", Quoted(parent.name));
    }
  }
  return OkStatus();
}

Status RequirePartitioned(const Table& table) {
  if (table.is_partitioned()) return OkStatus();
  return SqlError(sqlstate::kWrongObjectType, "table ", Quoted(table.name), " is not partitioned");
}

}  // namespace

Status SetPartitionKey(Ddl& ddl, const ast::PartitionBy& written, Table& table) {
  PartitionKey key{StrategyOf(written.strategy)};
  if (table.unlogged) return NotSupported("an unlogged partitioned table");
  if (written.keys.size() > kMaxIndexColumns) {
    return SqlError(sqlstate::kTooManyColumns, "cannot partition using more than ",
                    kMaxIndexColumns, " columns");
  }
  if (key.strategy == PartitionStrategy::kList && written.keys.size() != 1) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "cannot use \"list\" partition strategy with more than one column");
  }
  for (const ast::IndexElement& element : written.keys) {
    if (IsSystemColumn(element.column)) {
      return SqlError(sqlstate::kInvalidObjectDefinition, "cannot use system column ",
                      Quoted(element.column), " in partition key");
    }
    if (!element.operator_class.name.empty())
      return NotSupported("an operator class in a partition key");
    ASSIGN_OR_RETURN(KeyPart part, BindKeyPart(ddl, table, element, Clause::kPartitionKey));
    const std::vector<int> read =
        part.column != kNoColumn ? std::vector{part.column} : part.expression.columns;
    const auto is_generated = [&](int column) {
      return table.columns[column].generated != Generated::kNone;
    };
    if (read.empty() || std::any_of(read.begin(), read.end(), is_generated)) {
      return SqlError(sqlstate::kInvalidObjectDefinition, "cannot use ",
                      read.empty() ? "constant expression as" : "generated column in",
                      " partition key")
          .At(element.offset);
    }
    if (!KeyTraitsOf(ddl.session, part.type.oid).has_key) {
      return SqlError(sqlstate::kUndefinedObject, "data type ", ddl.catalog.FormatType(part.type),
                      " has no order, so it cannot be in a partition key");
    }
    key.parts.push_back(std::move(part));
  }
  table.partition_key = std::move(key);
  return OkStatus();
}

StatusOr<PartitionBound> ResolveBound(Ddl& ddl, const Table& parent, std::string_view name,
                                      const ast::PartitionBound& written) {
  const PartitionKey& key = *parent.partition_key;
  PartitionBound bound{.strategy = key.strategy, .is_default = written.is_default};
  if (written.is_default ? key.strategy == PartitionStrategy::kHash
                         : key.strategy != StrategyOf(written.strategy)) {
    return SqlError(sqlstate::kInvalidTableDefinition,
                    "invalid bound specification for a partition of ", Quoted(parent.name))
        .At(written.offset);
  }
  if (!written.is_default)
    RETURN_IF_ERROR(WithOffset(ResolveValues(ddl, key, written, bound), written.offset));
  const Ref<PartitionMap> siblings = ddl.catalog.PartitionsOf(parent.oid);
  if (key.strategy == PartitionStrategy::kHash && !siblings->AllowsModulus(bound.modulus)) {
    return SqlError(sqlstate::kInvalidObjectDefinition,
                    "every hash partition modulus must be a factor of the next larger modulus");
  }
  if (const Oid other = siblings->FindOverlap(bound); other != kNoOid) {
    return SqlError(sqlstate::kInvalidObjectDefinition, "partition ", Quoted(name),
                    " would overlap partition ", Quoted(ddl.Get<Table>(other)->name))
        .At(written.offset);
  }
  return bound;
}

Status JoinPartitionedTable(Ddl& ddl, Oid partition) {
  const Oid parent = ddl.Get<Table>(partition)->parents.front();
  const Oid fallback = ddl.catalog.PartitionsOf(parent)->default_partition();
  if (fallback != kNoOid && fallback != partition) {
    RETURN_IF_ERROR(ddl.catalog.Lock(fallback, kLock).status());
    RETURN_IF_ERROR(VerifyBound(ddl, fallback, false));
  }
  RETURN_IF_ERROR(InheritIndexes(ddl, parent, partition));
  RETURN_IF_ERROR(InheritForeignKeys(ddl, parent, partition));
  return VerifyBound(ddl, partition, true);
}

Status AttachPartition(Ddl& ddl, Oid parent_oid, const ast::AlterTableAction& action) {
  const Ref<Table> parent = ddl.Get<Table>(parent_oid);
  RETURN_IF_ERROR(RequirePartitioned(*parent));
  ASSIGN_OR_RETURN(const Ref<Table> table, LockOwnedTable(ddl, action.table, kLock));
  RETURN_IF_ERROR(LockFamily(ddl, table->oid, kLock).status());
  RETURN_IF_ERROR(CheckAttachable(ddl, *table, *parent));
  ASSIGN_OR_RETURN(PartitionBound bound, ResolveBound(ddl, *parent, table->name, action.bound));
  RETURN_IF_ERROR(LinkToParent(ddl, table->oid, *parent, std::move(bound)));
  return JoinPartitionedTable(ddl, table->oid);
}

Status DetachPartition(Ddl& ddl, Oid parent_oid, const ast::AlterTableAction& action) {
  if (action.concurrently) return NotSupported("DETACH PARTITION CONCURRENTLY");
  const Ref<Table> parent = ddl.Get<Table>(parent_oid);
  RETURN_IF_ERROR(RequirePartitioned(*parent));
  ASSIGN_OR_RETURN(const Ref<Table> table, LockTableFor(ddl, action.table, kLock, 0));
  if (!Contains(table->parents, parent_oid)) {
    return SqlError(sqlstate::kUndefinedTable, "relation ", Quoted(table->name),
                    " is not a partition of relation ", Quoted(parent->name));
  }
  RETURN_IF_ERROR(LockFamily(ddl, table->oid, kLock).status());
  RETURN_IF_ERROR(DisinheritForeignKeys(ddl, table->oid));
  RETURN_IF_ERROR(DisinheritIndexes(ddl, table->oid));
  return UnlinkFromParent(ddl, table->oid, *parent);
}

}  // namespace tenon
