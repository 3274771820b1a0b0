// The tag of every stored field. One list serves both to write and to read: `field(tag, member)`.
// A tag is never reused or renumbered. Tags below 20 are CatalogObject's, below 30 Relation's.
#ifndef TENON_CORE_CATALOG_STORED_FIELDS_H_
#define TENON_CORE_CATALOG_STORED_FIELDS_H_

#include "core/catalog/object.h"
#include "core/catalog/plugin_record.h"
#include "core/catalog/relation.h"
#include "core/catalog/statistics.h"
#include "core/catalog/user_type.h"

namespace tenon {

template <typename Visitor>
void VisitFields(TypeRef& it, Visitor& field) {
  field(1, it.oid);
  field(2, it.typmod);
  field(3, it.width);
}

template <typename Visitor>
void VisitFields(Grant& it, Visitor& field) {
  field(1, it.grantee);
  field(2, it.grantor);
  field(3, it.privileges);
  field(4, it.grantable);
}

template <typename Visitor>
void VisitFields(ObjectRef& it, Visitor& field) {
  field(1, it.oid);
  field(2, it.column);
}

template <typename Visitor>
void VisitFields(StoredExpr& it, Visitor& field) {
  field(1, it.sql);
  field(2, it.columns);
  field(3, it.uses);
}

template <typename Visitor>
void VisitFields(Option& it, Visitor& field) {
  field(1, it.name);
  field(2, it.value);
}

template <typename Visitor>
void VisitFields(RoleMembership& it, Visitor& field) {
  field(1, it.role);
  field(2, it.admin);
}

template <typename Visitor>
void VisitFields(Column& it, Visitor& field) {
  field(1, it.name);
  field(2, it.type);
  field(3, it.dropped);
  field(4, it.not_null);
  field(5, it.identity);
  field(6, it.generated);
  field(7, it.default_value);
  field(8, it.missing_value);
  field(9, it.is_local);
  field(10, it.inherit_count);
  field(11, it.statistics_target);
  field(12, it.comment);
  field(13, it.collation);
}

template <typename Visitor>
void VisitFields(ForeignKey& it, Visitor& field) {
  field(1, it.table);
  field(2, it.columns);
  field(3, it.index);
  field(4, it.match_full);
  field(5, it.on_update);
  field(6, it.on_delete);
  field(7, it.delete_set_columns);
}

template <typename Visitor>
void VisitFields(Constraint& it, Visitor& field) {
  field(1, it.oid);
  field(2, it.name);
  field(3, it.kind);
  field(4, it.columns);
  field(5, it.check);
  field(6, it.index);
  field(7, it.references);
  field(8, it.deferrable);
  field(9, it.initially_deferred);
  field(10, it.enforced);
  field(11, it.validated);
  field(12, it.no_inherit);
  field(13, it.is_local);
  field(14, it.inherit_count);
  field(15, it.parent);
  field(16, it.comment);
}

template <typename Visitor>
void VisitFields(KeyPart& it, Visitor& field) {
  field(1, it.column);
  field(2, it.expression);
  field(3, it.type);
}

template <typename Visitor>
void VisitFields(IndexKey& it, Visitor& field) {
  VisitFields(static_cast<KeyPart&>(it), field);
  field(10, it.operator_class);
  field(11, it.descending);
  field(12, it.nulls_first);
}

template <typename Visitor>
void VisitFields(PartitionKey& it, Visitor& field) {
  field(1, it.strategy);
  field(2, it.parts);
}

template <typename Visitor>
void VisitFields(RangeDatum& it, Visitor& field) {
  field(1, it.kind);
  field(2, it.value);
}

template <typename Visitor>
void VisitFields(RangeBound& it, Visitor& field) {
  field(1, it.datums);
  field(2, it.key);
}

template <typename Visitor>
void VisitFields(ListItem& it, Visitor& field) {
  field(1, it.value);
  field(2, it.key);
}

template <typename Visitor>
void VisitFields(PartitionBound& it, Visitor& field) {
  field(1, it.strategy);
  field(2, it.is_default);
  field(3, it.lower);
  field(4, it.upper);
  field(5, it.items);
  field(6, it.modulus);
  field(7, it.remainder);
}

template <typename Visitor>
void VisitFields(ViewBinding& it, Visitor& field) {
  field(1, it.offset);
  field(2, it.oid);
  field(3, it.column_names);
}

template <typename Visitor>
void VisitFields(EnumMember& it, Visitor& field) {
  field(1, it.oid);
  field(2, it.label);
  field(3, it.rank);
}

template <typename Visitor>
void VisitFields(ColumnStatistics& it, Visitor& field) {
  field(1, it.column);
  field(2, it.type);
  field(3, it.null_fraction);
  field(4, it.average_width);
  field(5, it.distinct);
  field(6, it.correlation);
  field(7, it.common_keys);
  field(8, it.common_frequencies);
  field(9, it.histogram);
}

template <typename Visitor>
void VisitFields(CatalogObject& it, Visitor& field) {
  field(1, it.oid);
  field(2, it.database);
  field(3, it.schema);
  field(4, it.name);
  field(5, it.owner);
  field(6, it.temporary);
  field(7, it.has_grants);
  field(8, it.grants);
  field(9, it.comment);
}

template <typename Visitor>
void VisitFields(SqlDatabase& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.allows_connections);
  field(21, it.connection_limit);
  field(22, it.settings);
}

template <typename Visitor>
void VisitFields(Role& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.superuser);
  field(21, it.inherits);
  field(22, it.can_login);
  field(23, it.can_create_databases);
  field(24, it.can_create_roles);
  field(25, it.connection_limit);
  field(26, it.password_verifier);
  field(27, it.valid_until);
  field(28, it.member_of);
  field(29, it.settings);
}

template <typename Visitor>
void VisitFields(Extension& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.version);
}

template <typename Visitor>
void VisitFields(RecordedType& it, Visitor& field) {
  field(1, it.name);
  field(2, it.oid);
  field(3, it.array_type);
  field(4, it.width);
  field(5, it.oldest_format);
  field(6, it.newest_format);
}

template <typename Visitor>
void VisitFields(RecordedOperatorClass& it, Visitor& field) {
  field(1, it.method);
  field(2, it.name);
}

template <typename Visitor>
void VisitFields(PluginRecord& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.types);
  field(21, it.index_methods);
  field(22, it.operator_classes);
  field(23, it.needs);
}

template <typename Visitor>
void VisitFields(Domain& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.array_type);
  field(21, it.base);
  field(22, it.default_value);
  field(23, it.not_null);
  field(24, it.constraints);
}

template <typename Visitor>
void VisitFields(Enum& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.array_type);
  field(21, it.members);
}

template <typename Visitor>
void VisitFields(Statistics& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.relation);
  field(21, it.rows);
  field(22, it.pages);
  field(23, it.all_visible_pages);
  field(24, it.columns);
}

template <typename Visitor>
void VisitFields(Relation& it, Visitor& field) {
  VisitFields(static_cast<CatalogObject&>(it), field);
  field(20, it.columns);
  field(21, it.row_type);
  field(22, it.array_type);
  field(23, it.file);
  field(24, it.options);
}

template <typename Visitor>
void VisitFields(Table& it, Visitor& field) {
  VisitFields(static_cast<Relation&>(it), field);
  field(30, it.constraints);
  field(31, it.parents);
  field(32, it.partition_key);
  field(33, it.partition_bound);
  field(34, it.unlogged);
}

template <typename Visitor>
void VisitFields(Index& it, Visitor& field) {
  VisitFields(static_cast<Relation&>(it), field);
  field(30, it.table);
  field(31, it.method);
  field(32, it.method_version);
  field(33, it.keys);
  field(34, it.included);
  field(35, it.predicate);
  field(36, it.unique);
  field(37, it.nulls_not_distinct);
  field(38, it.primary);
  field(39, it.deferrable);
  field(40, it.ready);
  field(41, it.valid);
  field(42, it.constraint);
  field(43, it.parent);
}

template <typename Visitor>
void VisitFields(SqlView& it, Visitor& field) {
  VisitFields(static_cast<Relation&>(it), field);
  field(30, it.query);
  field(31, it.bindings);
  field(32, it.uses);
  field(33, it.search_path);
}

template <typename Visitor>
void VisitFields(Sequence& it, Visitor& field) {
  VisitFields(static_cast<Relation&>(it), field);
  field(30, it.type);
  field(31, it.start);
  field(32, it.increment);
  field(33, it.min);
  field(34, it.max);
  field(35, it.cache);
  field(36, it.cycles);
  field(37, it.owned_by);
  field(38, it.is_identity);
  field(39, it.unlogged);
}

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_STORED_FIELDS_H_
