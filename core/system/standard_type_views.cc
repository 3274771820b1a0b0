// The views of information_schema on types and functions.
#include "core/catalog/registry.h"
#include "core/system/definitions.h"
#include "core/system/standard_views.h"

namespace tenon {
namespace {

Status FillDomains(TableRows& rows) {
  for (const Ref<Domain>& it : rows.catalog.List<Domain>()) {
    const TypeTraits base(rows.catalog, it->base);
    const Cell fallback =
        it->default_value.empty() ? Cell() : ExpressionText(rows.session, it->default_value, {});
    rows.Add({DatabaseName(rows), rows.NameOf(it->schema), it->name, base.name, base.length,
              base.octets, base.precision, base.radix, base.scale, base.fraction_digits, fallback,
              DatabaseName(rows), base.own_schema, base.own_name});
  }
  return OkStatus();
}

Status FillDomainConstraints(TableRows& rows) {
  for (const Ref<Domain>& domain : rows.catalog.List<Domain>()) {
    const Cell schema = rows.NameOf(domain->schema);
    for (const Constraint& it : domain->constraints)
      rows.Add({DatabaseName(rows), schema, it.name, DatabaseName(rows), schema, domain->name});
  }
  return OkStatus();
}

Status FillElementTypes(TableRows& rows) {
  for (const Ref<Relation>& table : TablesAndViews(rows)) {
    for (const int position : table->LiveColumns()) {
      const Ref<Type> type = rows.catalog.FindType(table->columns[position].type.oid);
      if (!type || type->kind != TypeKind::kArray) continue;
      const TypeTraits element(rows.catalog, type->element);
      rows.Add({DatabaseName(rows), rows.NameOf(table->schema), table->name, Cat(position + 1),
                element.name, DatabaseName(rows), element.own_schema, element.own_name,
                Cat('a', position + 1)});
    }
  }
  return OkStatus();
}

Status FillCompositeTypes(TableRows& rows) {
  for (const Ref<CompositeType>& it : rows.catalog.List<CompositeType>())
    rows.Add({DatabaseName(rows), rows.NameOf(it->schema), it->name});
  return OkStatus();
}

std::string SpecificName(const Function& function) { return Cat(function.name, '_', function.oid); }

Status FillRoutines(TableRows& rows) {
  for (const Function* it : rows.session.registry().functions()) {
    if (!IsCalledByName(*it)) continue;
    const TypeTraits result(rows.catalog, {it->result_type});
    const bool is_plain = it->kind == FunctionKind::kScalar || it->kind == FunctionKind::kTable;
    rows.Add({DatabaseName(rows), SpecificName(*it), DatabaseName(rows), it->name,
              If(is_plain, "FUNCTION"), result.name, DatabaseName(rows), result.own_schema,
              result.own_name, YesOrNo(!it->Has(TENON_FN_VOLATILE | TENON_FN_STABLE)),
              YesOrNo(it->is_strict())});
  }
  return OkStatus();
}

Status FillParameters(TableRows& rows) {
  for (const Function* function : rows.session.registry().functions()) {
    if (!IsCalledByName(*function)) continue;
    int number = 0;
    for (const Parameter& it : function->parameters) {
      const TypeTraits type(rows.catalog, {it.type});
      ++number;
      rows.Add({DatabaseName(rows), SpecificName(*function), number, NullIfEmpty(it.name),
                type.name, DatabaseName(rows), type.own_schema, type.own_name, Cat(number)});
    }
  }
  return OkStatus();
}

Status FillCollations(TableRows& rows) {
  for (const char* name : {"default", "pg_c_utf8", "C", "POSIX", "ucs_basic"})
    rows.Add({DatabaseName(rows), name});
  return OkStatus();
}

Status FillDatabaseName(TableRows& rows) {
  rows.Add({DatabaseName(rows)});
  return OkStatus();
}

constexpr SystemTable kTables[] = {
    {"information_schema.domains",
     "domain_catalog name, domain_schema name, domain_name name, data_type varchar, "
     "character_maximum_length int4, character_octet_length int4, character_set_catalog name=, "
     "character_set_schema name=, character_set_name name=, collation_catalog name=, "
     "collation_schema name=, collation_name name=, numeric_precision int4, "
     "numeric_precision_radix int4, numeric_scale int4, datetime_precision int4, "
     "interval_type varchar=, interval_precision int4=, domain_default varchar, udt_catalog name, "
     "udt_schema name, udt_name name, scope_catalog name=, scope_schema name=, scope_name name=, "
     "maximum_cardinality int4=, dtd_identifier name=1",
     FillDomains},
    {"information_schema.domain_constraints",
     "constraint_catalog name, constraint_schema name, constraint_name name, domain_catalog name, "
     "domain_schema name, domain_name name, is_deferrable varchar=NO, "
     "initially_deferred varchar=NO",
     FillDomainConstraints},
    {"information_schema.element_types",
     "object_catalog name, object_schema name, object_name name, object_type varchar=TABLE, "
     "collection_type_identifier name, data_type varchar, character_maximum_length int4=, "
     "character_octet_length int4=, character_set_catalog name=, character_set_schema name=, "
     "character_set_name name=, collation_catalog name=, collation_schema name=, "
     "collation_name name=, numeric_precision int4=, numeric_precision_radix int4=, "
     "numeric_scale int4=, datetime_precision int4=, interval_type varchar=, "
     "interval_precision int4=, udt_catalog name, udt_schema name, udt_name name, "
     "scope_catalog name=, scope_schema name=, scope_name name=, maximum_cardinality int4=, "
     "dtd_identifier name",
     FillElementTypes},
    {"information_schema.user_defined_types",
     "user_defined_type_catalog name, user_defined_type_schema name, user_defined_type_name name, "
     "user_defined_type_category varchar=STRUCTURED, is_instantiable varchar=YES, "
     "is_final varchar=, ordering_form varchar=, ordering_category varchar=, "
     "ordering_routine_catalog name=, ordering_routine_schema name=, ordering_routine_name name=, "
     "reference_type varchar=, data_type varchar=, character_maximum_length int4=, "
     "character_octet_length int4=, character_set_catalog name=, character_set_schema name=, "
     "character_set_name name=, collation_catalog name=, collation_schema name=, "
     "collation_name name=, numeric_precision int4=, numeric_precision_radix int4=, "
     "numeric_scale int4=, datetime_precision int4=, interval_type varchar=, "
     "interval_precision int4=, source_dtd_identifier name=, ref_dtd_identifier name=",
     FillCompositeTypes},
    {"information_schema.routines",
     "specific_catalog name, specific_schema name=pg_catalog, specific_name name, "
     "routine_catalog name, routine_schema name=pg_catalog, routine_name name, "
     "routine_type varchar, module_catalog name=, module_schema name=, module_name name=, "
     "udt_catalog name=, udt_schema name=, udt_name name=, data_type varchar, "
     "character_maximum_length int4=, character_octet_length int4=, character_set_catalog name=, "
     "character_set_schema name=, character_set_name name=, collation_catalog name=, "
     "collation_schema name=, collation_name name=, numeric_precision int4=, "
     "numeric_precision_radix int4=, numeric_scale int4=, datetime_precision int4=, "
     "interval_type varchar=, interval_precision int4=, type_udt_catalog name, "
     "type_udt_schema name, type_udt_name name, scope_catalog name=, scope_schema name=, "
     "scope_name name=, maximum_cardinality int4=, dtd_identifier name=0, "
     "routine_body varchar=EXTERNAL, routine_definition varchar=, external_name varchar=, "
     "external_language varchar=C, parameter_style varchar=GENERAL, is_deterministic varchar, "
     "sql_data_access varchar=MODIFIES, is_null_call varchar, sql_path varchar=, "
     "schema_level_routine varchar=YES, max_dynamic_result_sets int4=0, "
     "is_user_defined_cast varchar=, is_implicitly_invocable varchar=, "
     "security_type varchar=INVOKER, to_sql_specific_catalog name=, to_sql_specific_schema name=, "
     "to_sql_specific_name name=, as_locator varchar=NO, created timestamptz=, "
     "last_altered timestamptz=, new_savepoint_level varchar=, is_udt_dependent varchar=NO, "
     "result_cast_from_data_type varchar=, result_cast_as_locator varchar=, "
     "result_cast_char_max_length int4=, result_cast_char_octet_length int4=, "
     "result_cast_char_set_catalog name=, result_cast_char_set_schema name=, "
     "result_cast_char_set_name name=, result_cast_collation_catalog name=, "
     "result_cast_collation_schema name=, result_cast_collation_name name=, "
     "result_cast_numeric_precision int4=, result_cast_numeric_precision_radix int4=, "
     "result_cast_numeric_scale int4=, result_cast_datetime_precision int4=, "
     "result_cast_interval_type varchar=, result_cast_interval_precision int4=, "
     "result_cast_type_udt_catalog name=, result_cast_type_udt_schema name=, "
     "result_cast_type_udt_name name=, result_cast_scope_catalog name=, "
     "result_cast_scope_schema name=, result_cast_scope_name name=, "
     "result_cast_maximum_cardinality int4=, result_cast_dtd_identifier name=",
     FillRoutines},
    {"information_schema.parameters",
     "specific_catalog name, specific_schema name=pg_catalog, specific_name name, "
     "ordinal_position int4, parameter_mode varchar=IN, is_result varchar=NO, "
     "as_locator varchar=NO, parameter_name name, data_type varchar, "
     "character_maximum_length int4=, character_octet_length int4=, character_set_catalog name=, "
     "character_set_schema name=, character_set_name name=, collation_catalog name=, "
     "collation_schema name=, collation_name name=, numeric_precision int4=, "
     "numeric_precision_radix int4=, numeric_scale int4=, datetime_precision int4=, "
     "interval_type varchar=, interval_precision int4=, udt_catalog name, udt_schema name, "
     "udt_name name, scope_catalog name=, scope_schema name=, scope_name name=, "
     "maximum_cardinality int4=, dtd_identifier name, parameter_default varchar=",
     FillParameters},
    {"information_schema.collations",
     "collation_catalog name, collation_schema name=pg_catalog, collation_name name, "
     "pad_attribute varchar=NO PAD",
     FillCollations},
    {"information_schema.character_sets",
     "character_set_catalog name=, character_set_schema name=, character_set_name name=UTF8, "
     "character_repertoire name=UCS, form_of_use name=UTF8, default_collate_catalog name, "
     "default_collate_schema name=, default_collate_name name=",
     FillDatabaseName},
    {"information_schema.information_schema_catalog_name", "catalog_name name", FillDatabaseName},
};

}  // namespace

void RegisterStandardTypeViews(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
