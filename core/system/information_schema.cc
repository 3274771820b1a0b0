// The views of information_schema on relations and their constraints.
#include <set>

#include "core/sql/bind/binder.h"
#include "core/system/definitions.h"
#include "core/system/standard_views.h"
#include "tenon/array.h"

namespace tenon {
namespace {

template <typename Visitor>
Status ForEachConstraint(const TableRows& rows, Visitor visit) {
  for (const Ref<Table>& table : rows.catalog.List<Table>()) {
    if (!IsListed(rows, *table)) continue;
    for (const Constraint& constraint : table->constraints) visit(*table, constraint);
  }
  return OkStatus();
}

Status FillSchemata(TableRows& rows) {
  for (const Ref<Schema>& it : rows.catalog.List<Schema>()) {
    if (IsListed(rows, *it)) rows.Add({DatabaseName(rows), it->name, rows.NameOf(it->owner)});
  }
  return OkStatus();
}

Status FillTables(TableRows& rows) {
  for (const Ref<Relation>& it : TablesAndViews(rows)) {
    const bool is_table = it->As<Table>() != nullptr;
    rows.Add({DatabaseName(rows), rows.NameOf(it->schema), it->name,
              it->temporary ? "LOCAL TEMPORARY"
              : is_table    ? "BASE TABLE"
                            : "VIEW",
              YesOrNo(is_table)});
  }
  return OkStatus();
}

void AddColumn(TableRows& rows, const Relation& relation, int position) {
  const CatalogView& catalog = rows.catalog;
  const Column& it = relation.columns[position];
  Ref<Domain> domain = catalog.Find<Domain>(it.type.oid);
  if (domain && domain->oid != it.type.oid) domain = nullptr;
  const TypeRef base = domain ? domain->base : it.type;
  const TypeTraits traits(catalog, base);
  const bool is_identity = it.identity != Identity::kNone;
  const bool is_collated = !it.collation.empty() && it.collation != "default";
  const bool is_generated = it.generated != Generated::kNone;
  const std::string expression =
      it.default_value.empty() || is_identity
          ? ""
          : ExpressionText(rows.session, it.default_value, {.table = &relation});
  Sequence sequence;
  if (is_identity) sequence = *catalog.Find<Sequence>(it.default_value.uses.front().oid);
  rows.Add({DatabaseName(rows),
            rows.NameOf(relation.schema),
            relation.name,
            it.name,
            position + 1,
            If(!is_generated, NullIfEmpty(expression)),
            YesOrNo(!it.not_null && !(domain && domain->not_null)),
            traits.name,
            traits.length,
            traits.octets,
            traits.precision,
            traits.radix,
            traits.scale,
            traits.fraction_digits,
            If(is_collated, DatabaseName(rows)),
            If(is_collated, "pg_catalog"),
            If(is_collated, it.collation),
            If(domain != nullptr, DatabaseName(rows)),
            rows.NameOf(domain ? domain->schema : kNoOid),
            rows.NameOf(domain ? domain->oid : kNoOid),
            DatabaseName(rows),
            traits.own_schema,
            traits.own_name,
            Cat(position + 1),
            YesOrNo(is_identity),
            If(is_identity, it.identity == Identity::kAlways ? "ALWAYS" : "BY DEFAULT"),
            If(is_identity, Cat(sequence.start)),
            If(is_identity, Cat(sequence.increment)),
            If(is_identity, Cat(sequence.max)),
            If(is_identity, Cat(sequence.min)),
            YesOrNo(sequence.cycles),
            is_generated ? "ALWAYS" : "NEVER",
            If(is_generated, expression),
            YesOrNo(relation.As<Table>() != nullptr)});
}

Status FillColumns(TableRows& rows) {
  for (const Ref<Relation>& relation : TablesAndViews(rows)) {
    for (const int position : relation->LiveColumns()) AddColumn(rows, *relation, position);
  }
  return OkStatus();
}

Status FillViews(TableRows& rows) {
  for (const Ref<SqlView>& it : rows.catalog.List<SqlView>()) {
    if (!IsListed(rows, *it)) continue;
    ASSIGN_OR_RETURN(const std::string query, ViewDefinition(rows.session, *it));
    rows.Add({DatabaseName(rows), rows.NameOf(it->schema), it->name,
              If(Owns(rows, *it), Cat(' ', query, ';'))});
  }
  return OkStatus();
}

Status FillSequences(TableRows& rows) {
  for (const Ref<Sequence>& it : rows.catalog.List<Sequence>()) {
    if (it->is_identity || !IsListed(rows, *it)) continue;
    rows.Add({DatabaseName(rows), rows.NameOf(it->schema), it->name,
              rows.catalog.FormatType(it->type), 8 * it->type.width, Cat(it->start), Cat(it->min),
              Cat(it->max), Cat(it->increment), YesOrNo(it->cycles)});
  }
  return OkStatus();
}

Status FillTableConstraints(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    constexpr const char* kKinds[] = {"CHECK", "CHECK", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY"};
    const Ref<Index> index =
        it.kind == ConstraintKind::kUnique ? rows.catalog.Find<Index>(it.index) : nullptr;
    rows.Add({DatabaseName(rows), rows.NameOf(table.schema), it.name, DatabaseName(rows),
              rows.NameOf(table.schema), table.name, kKinds[static_cast<int>(it.kind) - 1],
              YesOrNo(it.deferrable), YesOrNo(it.initially_deferred), YesOrNo(it.enforced),
              index ? Cell(YesOrNo(!index->nulls_not_distinct)) : Cell()});
  });
}

Status FillKeyColumns(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    const Ref<Index> target = rows.catalog.Find<Index>(it.references.index);
    for (size_t i = 0; it.kind >= ConstraintKind::kPrimaryKey && i < it.columns.size(); ++i) {
      Cell in_target;
      for (size_t key = 0; target && key < target->keys.size(); ++key) {
        if (target->keys[key].column == it.references.columns[i]) in_target = key + 1;
      }
      rows.Add({DatabaseName(rows), rows.NameOf(table.schema), it.name, DatabaseName(rows),
                rows.NameOf(table.schema), table.name, table.columns[it.columns[i]].name, i + 1,
                in_target});
    }
  });
}

Status FillReferential(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    const Ref<Index> target = rows.catalog.Find<Index>(it.references.index);
    if (!target) return;
    const bool is_named = target->constraint != kNoOid;
    rows.Add({DatabaseName(rows), rows.NameOf(table.schema), it.name,
              If(is_named, DatabaseName(rows)), If(is_named, rows.NameOf(target->schema)),
              If(is_named, target->name), it.references.match_full ? "FULL" : "NONE",
              ActionName(it.references.on_update), ActionName(it.references.on_delete)});
  });
}

Status FillConstraintColumns(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    const Ref<Table> target = rows.catalog.Find<Table>(it.references.table);
    const Table& used = target ? *target : table;
    if (!Owns(rows, used)) return;
    for (const int column : target             ? it.references.columns
                            : it.check.empty() ? it.columns
                                               : it.check.columns) {
      rows.Add({DatabaseName(rows), rows.NameOf(used.schema), used.name, used.columns[column].name,
                DatabaseName(rows), rows.NameOf(table.schema), it.name});
    }
  });
}

Status FillChecks(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    if (it.kind >= ConstraintKind::kPrimaryKey || !Owns(rows, table)) return;
    rows.Add({DatabaseName(rows), rows.NameOf(table.schema), it.name,
              it.check.empty() ? Cat(table.columns[it.columns.front()].name, " IS NOT NULL")
                               : ExpressionText(rows.session, it.check, {.table = &table})});
  });
}

Status FillConstraintTables(TableRows& rows) {
  return ForEachConstraint(rows, [&](const Table& table, const Constraint& it) {
    const Ref<Table> target = rows.catalog.Find<Table>(it.references.table);
    const Table& used = target ? *target : table;
    if (it.kind < ConstraintKind::kPrimaryKey || !Owns(rows, used)) return;
    rows.Add({DatabaseName(rows), rows.NameOf(used.schema), used.name, DatabaseName(rows),
              rows.NameOf(table.schema), it.name});
  });
}

template <bool kColumns>
Status FillViewUsage(TableRows& rows) {
  for (const Ref<SqlView>& view : rows.catalog.List<SqlView>()) {
    std::set<ObjectRef> listed;
    for (const ObjectRef& use : view->uses) {
      const Ref<Relation> table = rows.catalog.Find<Relation>(use.oid);
      if (!table || table->oid != use.oid || table->As<Sequence>() || !Owns(rows, *table)) continue;
      if (!listed.insert({use.oid, kColumns ? use.column : kNoColumn}).second) continue;
      const Cell database = DatabaseName(rows);
      const Cell view_schema = rows.NameOf(view->schema);
      if (!kColumns) {
        rows.Add(
            {database, view_schema, view->name, database, rows.NameOf(table->schema), table->name});
      } else if (use.column >= 0) {
        rows.Add({database, view_schema, view->name, database, rows.NameOf(table->schema),
                  table->name, table->columns[use.column].name});
      }
    }
  }
  return OkStatus();
}

// Each element of an array, with its position.
class ExpandArray {
 public:
  static constexpr double kEstimatedRows = 3;

  void Start(std::string_view array) {
    array_.emplace(array);
    next_ = 0;
  }
  bool Next(OutputRow& row) {
    if (next_ == array_->size()) return false;
    array_->IsNull(next_) ? row.SetNull(0) : row.Set(0, Raw{array_->Raw(next_)});
    row.Set(1, ++next_);
    return true;
  }

 private:
  std::optional<ArrayView> array_;
  uint32_t next_ = 0;
};

constexpr TableRow kTableFunctions[] = {
    {"_pg_expandarray", "(anyarray) -> table(x anyelement, n int4)", kImmutable,
     TableFunction<ExpandArray>},
};

constexpr SystemTable kTables[] = {
    {"information_schema.schemata",
     "catalog_name name, schema_name name, schema_owner name, default_character_set_catalog name=, "
     "default_character_set_schema name=, default_character_set_name name=, sql_path varchar=",
     FillSchemata},
    {"information_schema.tables",
     "table_catalog name, table_schema name, table_name name, table_type varchar, "
     "self_referencing_column_name name=, reference_generation varchar=, "
     "user_defined_type_catalog name=, user_defined_type_schema name=, "
     "user_defined_type_name name=, is_insertable_into varchar, is_typed varchar=NO, "
     "commit_action varchar=",
     FillTables},
    {"information_schema.columns",
     "table_catalog name, table_schema name, table_name name, column_name name, "
     "ordinal_position int4, column_default varchar, is_nullable varchar, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, numeric_precision int4, "
     "numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, "
     "interval_type varchar=, interval_precision int4=, character_set_catalog name=, "
     "character_set_schema name=, character_set_name name=, collation_catalog name, "
     "collation_schema name, collation_name name, domain_catalog name, domain_schema name, "
     "domain_name name, udt_catalog name, udt_schema name, udt_name name, scope_catalog name=, "
     "scope_schema name=, scope_name name=, maximum_cardinality int4=, dtd_identifier name, "
     "is_self_referencing varchar=NO, is_identity varchar, identity_generation varchar, "
     "identity_start varchar, identity_increment varchar, identity_maximum varchar, "
     "identity_minimum varchar, identity_cycle varchar, is_generated varchar, "
     "generation_expression varchar, is_updatable varchar",
     FillColumns},
    {"information_schema.views",
     "table_catalog name, table_schema name, table_name name, view_definition varchar, "
     "check_option varchar=NONE, is_updatable varchar=NO, is_insertable_into varchar=NO, "
     "is_trigger_updatable varchar=NO, is_trigger_deletable varchar=NO, "
     "is_trigger_insertable_into varchar=NO",
     FillViews},
    {"information_schema.sequences",
     "sequence_catalog name, sequence_schema name, sequence_name name, data_type varchar, "
     "numeric_precision int4, numeric_precision_radix int4=2, numeric_scale int4=0, "
     "start_value varchar, minimum_value varchar, maximum_value varchar, increment varchar, "
     "cycle_option varchar",
     FillSequences},
    {"information_schema.table_constraints",
     "constraint_catalog name, constraint_schema name, constraint_name name, table_catalog name, "
     "table_schema name, table_name name, constraint_type varchar, is_deferrable varchar, "
     "initially_deferred varchar, enforced varchar, nulls_distinct varchar",
     FillTableConstraints},
    {"information_schema.key_column_usage",
     "constraint_catalog name, constraint_schema name, constraint_name name, table_catalog name, "
     "table_schema name, table_name name, column_name name, ordinal_position int4, "
     "position_in_unique_constraint int4",
     FillKeyColumns},
    {"information_schema.referential_constraints",
     "constraint_catalog name, constraint_schema name, constraint_name name, "
     "unique_constraint_catalog name, unique_constraint_schema name, unique_constraint_name name, "
     "match_option varchar, update_rule varchar, delete_rule varchar",
     FillReferential},
    {"information_schema.constraint_column_usage",
     "table_catalog name, table_schema name, table_name name, column_name name, "
     "constraint_catalog name, constraint_schema name, constraint_name name",
     FillConstraintColumns},
    {"information_schema.check_constraints",
     "constraint_catalog name, constraint_schema name, constraint_name name, check_clause varchar",
     FillChecks},
    {"information_schema.constraint_table_usage",
     "table_catalog name, table_schema name, table_name name, constraint_catalog name, "
     "constraint_schema name, constraint_name name",
     FillConstraintTables},
    {"information_schema.view_table_usage",
     "view_catalog name, view_schema name, view_name name, table_catalog name, table_schema name, "
     "table_name name",
     FillViewUsage<false>},
    {"information_schema.view_column_usage",
     "view_catalog name, view_schema name, view_name name, table_catalog name, table_schema name, "
     "table_name name, column_name name",
     FillViewUsage<true>},
};

}  // namespace

void RegisterInformationSchema(Registrar& registrar) {
  AddSystemTables(registrar, kTables);
  registrar.Add(kTableFunctions);
}

}  // namespace tenon
