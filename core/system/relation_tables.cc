// The tables of pg_catalog that describe relations, their columns and their constraints.
#include "core/system/access_lists.h"
#include "core/system/definitions.h"
#include "core/system/system_table.h"
#include "core/system/type_facts.h"

namespace tenon {
namespace {

char Persistence(const Relation& relation) {
  const bool unlogged = (relation.As<Table>() && relation.As<Table>()->unlogged) ||
                        (relation.As<Sequence>() && relation.As<Sequence>()->unlogged);
  return relation.temporary ? 't' : unlogged ? 'u' : 'p';
}

int CountConstraints(const Relation& relation, ConstraintKind kind) {
  const std::vector<Constraint>& all = ConstraintsOf(relation);
  return static_cast<int>(
      std::count_if(all.begin(), all.end(), [&](const Constraint& it) { return it.kind == kind; }));
}

Status FillClass(TableRows& rows) {
  const CatalogView& catalog = rows.catalog;
  for (const Ref<Relation>& it : AllRelations(catalog)) {
    const auto* table = it->As<Table>();
    const auto* index = it->As<Index>();
    const Ref<Statistics> statistics = catalog.StatisticsOf(it->oid);
    const Oid method = index                       ? IndexMethodOid(rows.session, index->method)
                       : table && table->file != 0 ? kHeapMethod
                                                   : kNoOid;
    // Clients look for foreign keys only where PostgreSQL would have triggers for them.
    const bool has_keys = table && (CountConstraints(*table, ConstraintKind::kForeignKey) > 0 ||
                                    !catalog.KeysReferencing(*table).empty());
    std::string bound;
    if (table && table->is_partition()) {
      ASSIGN_OR_RETURN(bound, BoundDefinition(rows.session, *table));
    }
    rows.Add({it->oid,
              it->name,
              it->schema,
              it->row_type,
              it->owner,
              method,
              it->file,
              statistics ? statistics->pages : 0,
              statistics ? statistics->rows : -1.0,
              statistics ? statistics->all_visible_pages : 0,
              catalog.HasLinked(it->oid, Link::kIndexOf),
              Persistence(*it),
              KindLetter(*it),
              it->columns.size(),
              CountConstraints(*it, ConstraintKind::kCheck),
              has_keys,
              catalog.HasChildren(it->oid),
              table ? 'd' : 'n',
              !bound.empty() || (index && index->parent != kNoOid),
              AccessList(catalog, *it),
              OptionArray(it->options),
              NullIfEmpty(bound)});
  }
  return OkStatus();
}

Status FillAttribute(TableRows& rows) {
  for (const Ref<Relation>& relation : AllRelations(rows.catalog)) {
    int number = 0;
    for (const Column& it : relation->columns) {
      ++number;
      const TypeFacts facts = FactsOf(rows.catalog, it.type.oid);
      rows.Add({relation->oid,
                it.dropped ? Cat("........pg.dropped.", number, "........") : it.name,
                it.dropped ? kNoOid : it.type.oid,
                facts.length,
                number,
                it.type.typmod,
                facts.is_array,
                facts.by_value,
                facts.alignment,
                facts.storage,
                it.not_null,
                HasDefault(it),
                !it.missing_value.is_null(),
                "\0ad"[static_cast<int>(it.identity)],
                "\0sv"[static_cast<int>(it.generated)],
                it.dropped,
                it.is_local,
                it.inherit_count,
                CollationOf(rows.catalog, it),
                If(it.statistics_target >= 0, it.statistics_target)});
    }
  }
  return OkStatus();
}

Status FillDefaults(TableRows& rows) {
  for (const auto& [place, oid] : DefaultOids(rows.catalog)) {
    const Ref<Table> table = rows.catalog.Find<Table>(place.oid);
    rows.Add({oid, place.oid, place.column + 1, table->columns[place.column].default_value.sql});
  }
  return OkStatus();
}

// The columns of an index or a partition key, as the catalogs list them.
struct KeyLists {
  void Add(const CatalogView& catalog, const KeyPart& part) {
    columns.push_back(part.column);
    collations.push_back(FactsOf(catalog, part.type.oid).collation);
    if (part.column == kNoColumn)
      Append(expressions, expressions.empty() ? "" : ", ", part.expression.sql);
  }

  std::vector<int> columns;
  std::vector<Oid> collations;
  std::string expressions;
};

Status FillIndex(TableRows& rows) {
  for (const Ref<Index>& it : rows.catalog.List<Index>()) {
    KeyLists keys;
    std::vector<Oid> classes;
    std::vector<int> options;
    for (const IndexKey& key : it->keys) {
      keys.Add(rows.catalog, key);
      classes.push_back(OperatorClassOid(it->method, key.operator_class));
      options.push_back((key.descending ? 1 : 0) | (key.nulls_first ? 2 : 0));
    }
    keys.columns.insert(keys.columns.end(), it->included.begin(), it->included.end());
    rows.Add({it->oid, it->table, keys.columns.size(), it->keys.size(), it->unique,
              it->nulls_not_distinct, it->primary, !it->deferrable, it->valid, it->ready,
              AttributeNumbers(keys.columns, 0), OidArray(keys.collations, 0), OidArray(classes, 0),
              Int2Array(options, 0), NullIfEmpty(keys.expressions),
              NullIfEmpty(it->predicate.sql)});
  }
  return OkStatus();
}

void AddConstraints(TableRows& rows, const CatalogObject& holder) {
  const bool of_table = holder.kind == ObjectKind::kTable;
  for (const Constraint& it : ConstraintsOf(holder)) {
    const ForeignKey& key = it.references;
    const bool is_foreign = it.kind == ConstraintKind::kForeignKey;
    const auto action = [&](ReferentialAction which) {
      return is_foreign ? "arcnd"[static_cast<int>(which)] : ' ';
    };
    const std::vector<int>& columns =
        it.kind == ConstraintKind::kCheck ? it.check.columns : it.columns;
    const bool is_key = it.kind >= ConstraintKind::kPrimaryKey;
    rows.Add({it.oid,
              it.name,
              holder.schema,
              " cnpuf"[static_cast<int>(it.kind)],
              it.deferrable,
              it.initially_deferred,
              it.enforced,
              it.validated,
              of_table ? holder.oid : kNoOid,
              of_table ? kNoOid : holder.oid,
              is_foreign ? key.index : it.index,
              it.parent,
              key.table,
              action(key.on_update),
              action(key.on_delete),
              !is_foreign      ? ' '
              : key.match_full ? 'f'
                               : 's',
              it.is_local,
              it.inherit_count,
              it.no_inherit || (is_key && it.parent == kNoOid),
              If(!columns.empty(), AttributeNumbers(columns)),
              If(is_foreign, AttributeNumbers(key.columns)),
              If(!key.delete_set_columns.empty(), AttributeNumbers(key.delete_set_columns)),
              NullIfEmpty(it.check.sql)});
  }
}

Status FillConstraint(TableRows& rows) {
  for (const ObjectKind kind : {ObjectKind::kTable, ObjectKind::kDomain}) {
    for (const Ref<CatalogObject>& holder : rows.catalog.ListObjects(kind))
      AddConstraints(rows, *holder);
  }
  return OkStatus();
}

Status FillInherits(TableRows& rows) {
  for (const Ref<Table>& table : rows.catalog.List<Table>()) {
    int number = 0;
    for (const Oid parent : table->parents) rows.Add({table->oid, parent, ++number});
  }
  for (const Ref<Index>& index : rows.catalog.List<Index>()) {
    if (index->parent != kNoOid) rows.Add({index->oid, index->parent, 1});
  }
  return OkStatus();
}

Status FillPartitioned(TableRows& rows) {
  for (const Ref<Table>& it : rows.catalog.List<Table>()) {
    if (!it->is_partitioned()) continue;
    KeyLists keys;
    for (const KeyPart& part : it->partition_key->parts) keys.Add(rows.catalog, part);
    rows.Add({it->oid, " rlh"[static_cast<int>(it->partition_key->strategy)], keys.columns.size(),
              rows.catalog.PartitionsOf(it->oid)->default_partition(),
              AttributeNumbers(keys.columns, 0), OidArray(std::vector<Oid>(keys.columns.size()), 0),
              OidArray(keys.collations, 0), NullIfEmpty(keys.expressions)});
  }
  return OkStatus();
}

Status FillSequence(TableRows& rows) {
  for (const Ref<Sequence>& it : rows.catalog.List<Sequence>()) {
    rows.Add(
        {it->oid, it->type.oid, it->start, it->increment, it->max, it->min, it->cache, it->cycles});
  }
  return OkStatus();
}

Status FillNamespace(TableRows& rows) {
  for (const Ref<Schema>& it : rows.catalog.List<Schema>()) {
    rows.Add({it->oid, it->name, it->owner, AccessList(rows.catalog, *it)});
  }
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"pg_class",
     "oid oid, relname name, relnamespace oid, reltype oid, reloftype oid=0, relowner oid, "
     "relam oid, relfilenode oid, reltablespace oid=0, relpages int4, reltuples float4, "
     "relallvisible int4, relallfrozen int4=0, reltoastrelid oid=0, relhasindex bool, "
     "relisshared bool=f, relpersistence char, relkind char, relnatts int2, relchecks int2, "
     "relhasrules bool=f, relhastriggers bool, relhassubclass bool, relrowsecurity bool=f, "
     "relforcerowsecurity bool=f, relispopulated bool=t, relreplident char, relispartition bool, "
     "relrewrite oid=0, relfrozenxid xid=0, relminmxid xid=0, relacl aclitem[], "
     "reloptions text[], relpartbound pg_node_tree",
     FillClass},
    {"pg_attribute",
     "attrelid oid, attname name, atttypid oid, attlen int2, attnum int2, atttypmod int4, "
     "attndims int2, attbyval bool, attalign char, attstorage char, attcompression char='', "
     "attnotnull bool, atthasdef bool, atthasmissing bool, attidentity char, attgenerated char, "
     "attisdropped bool, attislocal bool, attinhcount int2, attcollation oid, attstattarget int2, "
     "attacl aclitem[]=, attoptions text[]=, attfdwoptions text[]=, attmissingval text[]=",
     FillAttribute},
    {"pg_attrdef", "oid oid, adrelid oid, adnum int2, adbin pg_node_tree", FillDefaults},
    {"pg_index",
     "indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool, "
     "indnullsnotdistinct bool, indisprimary bool, indisexclusion bool=f, indimmediate bool, "
     "indisclustered bool=f, indisvalid bool, indcheckxmin bool=f, indisready bool, "
     "indislive bool=t, indisreplident bool=f, indkey int2vector, indcollation oidvector, "
     "indclass oidvector, indoption int2vector, indexprs pg_node_tree, indpred pg_node_tree",
     FillIndex},
    {"pg_constraint",
     "oid oid, conname name, connamespace oid, contype char, condeferrable bool, "
     "condeferred bool, conenforced bool, convalidated bool, conrelid oid, contypid oid, "
     "conindid oid, conparentid oid, confrelid oid, confupdtype char, confdeltype char, "
     "confmatchtype char, conislocal bool, coninhcount int2, connoinherit bool, conperiod bool=f, "
     "conkey int2[], confkey int2[], conpfeqop oid[]=, conppeqop oid[]=, conffeqop oid[]=, "
     "confdelsetcols int2[], conexclop oid[]=, conbin pg_node_tree",
     FillConstraint},
    {"pg_inherits", "inhrelid oid, inhparent oid, inhseqno int4, inhdetachpending bool=f",
     FillInherits},
    {"pg_partitioned_table",
     "partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector, "
     "partclass oidvector, partcollation oidvector, partexprs pg_node_tree",
     FillPartitioned},
    {"pg_sequence",
     "seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8, "
     "seqcache int8, seqcycle bool",
     FillSequence},
    {"pg_namespace", "oid oid, nspname name, nspowner oid, nspacl aclitem[]", FillNamespace},
};

}  // namespace

void RegisterRelationTables(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
