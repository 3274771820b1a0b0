// pg_stats: what ANALYZE found in the tables that the role may read.
#include "core/catalog/privileges.h"
#include "core/runtime/key_encoder.h"
#include "core/runtime/type_operations.h"
#include "core/system/system_table.h"
#include "tenon/array.h"

namespace tenon {
namespace {

// The values behind some keys, as the text of an array. NULL unless the type can turn keys back
// into values, and every key was kept whole.
StatusOr<Cell> ValuesOf(SessionContext& session, TypeRef type,
                        const std::vector<std::string>& keys) {
  const KeyTraits traits = KeyTraitsOf(session, type.oid);
  if (keys.empty() || !traits.lossless) return Cell();
  ASSIGN_OR_RETURN(VectorCall from_key,
                   OpenTypeOperation(session, TypeOperation::kFromKey, type, 1));
  ArrayBuilder texts(TENON_OID_TEXT, kVariableWidth);
  for (const std::string& marked : keys) {
    const std::string_view key = std::string_view(marked).substr(sizeof KeyEncoder::kNotNull);
    if (traits.key_length(key.data(), key.size()) != key.size()) return Cell();
    ASSIGN_OR_RETURN(const Value value, from_key.Apply(Value::FromRaw(key)));
    ASSIGN_OR_RETURN(const std::string text, FormatValue(session, type, value));
    texts.Add(text);
  }
  const TypeRef text_array{session.catalog().FindType(TENON_OID_TEXT)->array_type};
  ASSIGN_OR_RETURN(std::string text,
                   FormatValue(session, text_array, Value::FromRaw(texts.Finish())));
  return Cell(std::move(text));
}

Status AddColumn(TableRows& rows, const Table& table, const ColumnStatistics& it) {
  const Column& column = table.columns[it.column];
  if (column.dropped || column.type.oid != it.type) return OkStatus();
  ASSIGN_OR_RETURN(const Cell common, ValuesOf(rows.session, column.type, it.common_keys));
  ASSIGN_OR_RETURN(const Cell histogram, ValuesOf(rows.session, column.type, it.histogram));
  ArrayBuilder frequencies(TENON_OID_FLOAT4, sizeof(float));
  for (const double share : it.common_frequencies) frequencies.AddFixed(static_cast<float>(share));
  rows.Add({rows.NameOf(table.schema), table.name, column.name, table.is_partitioned(),
            it.null_fraction, static_cast<int64_t>(it.average_width), it.distinct, common,
            If(frequencies.size() > 0, frequencies.Finish()), histogram,
            If(it.distinct != 0, it.correlation)});
  return OkStatus();
}

Status FillStats(TableRows& rows) {
  const CatalogView& catalog = rows.catalog;
  for (const Ref<Table>& table : catalog.List<Table>()) {
    const Ref<Statistics> statistics = catalog.StatisticsOf(table->oid);
    if (!statistics || (PrivilegesOn(catalog, catalog.role(), *table) & kSelectPrivilege) == 0)
      continue;
    for (const ColumnStatistics& column : statistics->columns) {
      if (column.column < std::ssize(table->columns))
        RETURN_IF_ERROR(AddColumn(rows, *table, column));
    }
  }
  return OkStatus();
}

// What is `anyarray` in PostgreSQL is text here.
constexpr SystemTable kTables[] = {
    {"pg_stats",
     "schemaname name, tablename name, attname name, inherited bool, null_frac float4, "
     "avg_width int4, n_distinct float4, most_common_vals text, most_common_freqs float4[], "
     "histogram_bounds text, correlation float4, most_common_elems text=, "
     "most_common_elem_freqs float4[]=, elem_count_histogram float4[]=, "
     "range_length_histogram text=, range_empty_frac float4=, range_bounds_histogram text=",
     FillStats},
};

}  // namespace

void RegisterColumnStatistics(Registrar& registrar) { AddSystemTables(registrar, kTables); }

}  // namespace tenon
