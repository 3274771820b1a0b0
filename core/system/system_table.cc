#include "core/system/system_table.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "core/catalog/registry.h"
#include "core/runtime/type_operations.h"
#include "tenon/array.h"

namespace tenon {
namespace {

struct ColumnSpec {
  std::string declaration;  // "name type".
  std::optional<std::string> constant;
};

std::vector<ColumnSpec> ParseColumns(const SystemTable& table) {
  std::vector<ColumnSpec> columns;
  for (const absl::string_view item : absl::StrSplit(table.columns, ',')) {
    const std::string text(absl::StripAsciiWhitespace(item));
    const size_t sign = text.find('=');
    columns.push_back({text.substr(0, sign)});
    if (sign != std::string::npos) columns.back().constant = text.substr(sign + 1);
  }
  return columns;
}

class TableSource {
 public:
  static constexpr double kEstimatedRows = 200;

  void Start(Call& call) {
    if (const Status filled = Fill(call); !filled.ok()) Abort(call, filled);
  }

  bool Next(OutputRow& row) {
    if (next_ == cells_.size()) return false;
    for (uint32_t i = 0; i < constants_.size(); ++i) {
      (constants_[i] ? *constants_[i] : cells_[next_++]).WriteTo(row, i, widths_[i]);
    }
    return true;
  }

 private:
  Status Fill(Call& call) {
    const auto& table = *static_cast<const SystemTable*>(call.site().data);
    SessionContext& session = SessionOf(call);
    next_ = 0;
    cells_.clear();
    if (table.fill == nullptr) return OkStatus();
    if (constants_.empty()) RETURN_IF_ERROR(ReadColumns(session, table));
    TableRows rows(session, std::count_if(constants_.begin(), constants_.end(), std::logical_not()),
                   cells_);
    return table.fill(rows);
  }

  Status ReadColumns(SessionContext& session, const SystemTable& table) {
    std::vector<std::optional<Cell>> constants;
    widths_.clear();
    for (const ColumnSpec& column : ParseColumns(table)) {
      const Ref<Type> type =
          session.registry().FindType(column.declaration.substr(column.declaration.find(' ') + 1));
      widths_.push_back(type ? type->width : kVariableWidth);  // Only "name[]" is not found.
      std::optional<Cell>& constant = constants.emplace_back();
      if (column.constant) constant.emplace();
      if (!column.constant || column.constant->empty()) continue;
      const std::string text = *column.constant == "''" ? "" : *column.constant;
      ASSIGN_OR_RETURN(const Value value, ParseValue(session, type->ref(), text));
      constant.emplace(value.raw());
    }
    constants_ = std::move(constants);
    return OkStatus();
  }

  std::vector<uint8_t> widths_;
  std::vector<std::optional<Cell>> constants_;  // By column.
  std::vector<Cell> cells_;
  size_t next_ = 0;
};

Ref<Relation> DescribeVirtualTable(const CatalogView& catalog, const Function& function) {
  auto view = std::make_shared<SqlView>();
  view->oid = function.oid;
  view->schema = function.schema == "information_schema" ? kInformationSchema : kPgCatalogSchema;
  view->name = function.name;
  view->owner = kFirstSuperuser;
  view->has_grants = true;
  view->grants = {{kPublicRole, kFirstSuperuser, kSelectPrivilege}};
  for (const Parameter& column : function.result_columns) {
    view->columns.push_back({.name = column.name, .type = catalog.FindType(column.type)->ref()});
  }
  return view;
}

template <typename T, typename Item>
std::string FixedArray(Oid element, const std::vector<Item>& items, int32_t lower) {
  ArrayBuilder array(element, sizeof(T));
  for (const Item item : items) array.AddFixed(static_cast<T>(item));
  return array.Finish(ArrayShape::List(array.size(), lower));
}

}  // namespace

void Cell::WriteTo(OutputRow& row, uint32_t column, uint8_t width) const {
  if (const auto* stored = std::get_if<std::string>(&value_)) {
    TENON_CHECK(width == kVariableWidth || width == stored->size());
    row.Set(column, Raw{*stored});
  } else if (const auto* integer = std::get_if<int64_t>(&value_)) {
    TENON_CHECK(width != kVariableWidth && width <= sizeof *integer);
    row.Set(column, Raw{{reinterpret_cast<const char*>(integer), width}});
  } else if (const auto* real = std::get_if<double>(&value_)) {
    width == sizeof(float) ? row.Set(column, static_cast<float>(*real)) : row.Set(column, *real);
  } else {
    row.SetNull(column);
  }
}

std::string TextArray(const std::vector<std::string>& items, Oid element) {
  ArrayBuilder array(element, kVariableWidth);
  for (const std::string& item : items) array.Add(item);
  return array.Finish();
}

std::string OidArray(const std::vector<Oid>& items, int32_t lower) {
  return FixedArray<Oid>(TENON_OID_OID, items, lower);
}

std::string Int2Array(const std::vector<int>& items, int32_t lower) {
  return FixedArray<int16_t>(TENON_OID_INT2, items, lower);
}

std::string AttributeNumbers(std::vector<int> positions, int32_t lower) {
  for (int& position : positions) ++position;
  return Int2Array(positions, lower);
}

Cell OptionArray(const std::vector<Option>& options) {
  std::vector<std::string> items;
  items.reserve(options.size());
  for (const Option& option : options) items.push_back(Cat(option.name, '=', option.value));
  return If(!items.empty(), TextArray(items));
}

void AddSystemTables(Registrar& registrar, std::span<const SystemTable> tables) {
  for (const SystemTable& table : tables) {
    std::string signature = "() -> table(";
    for (const ColumnSpec& column : ParseColumns(table))
      Append(signature, column.declaration, ", ");
    signature.replace(signature.size() - 2, 2, ")");
    // Volatile, so that it runs on the session's own thread and may take locks.
    registrar.Add(TableRow{table.name, signature.c_str(), kVolatile | kVirtualTable,
                           TableFunction<TableSource>, &table});
  }
}

std::vector<Ref<Relation>> AllRelations(const CatalogView& catalog) {
  std::vector<Ref<Relation>> relations;
  for (const ObjectKind kind : {ObjectKind::kTable, ObjectKind::kIndex, ObjectKind::kView,
                                ObjectKind::kSequence, ObjectKind::kCompositeType}) {
    for (const Ref<CatalogObject>& object : catalog.ListObjects(kind))
      relations.push_back(RefAs<Relation>(object));
  }
  for (const Function* function : catalog.registry().functions()) {
    if (function->Has(TENON_FN_VIRTUAL_TABLE))
      relations.push_back(DescribeVirtualTable(catalog, *function));
  }
  return relations;
}

Ref<Relation> FindAnyRelation(const CatalogView& catalog, Oid oid) {
  if (Ref<Relation> relation = FindVisible<Relation>(catalog, oid))
    return relation->oid == oid ? relation : nullptr;
  for (const Function* function : catalog.registry().functions()) {
    if (function->oid == oid && function->Has(TENON_FN_VIRTUAL_TABLE))
      return DescribeVirtualTable(catalog, *function);
  }
  return nullptr;
}

bool HasDefault(const Column& column) {
  return !column.dropped && !column.default_value.empty() && column.identity == Identity::kNone;
}

std::map<ObjectRef, Oid> DefaultOids(const CatalogView& catalog) {
  std::map<ObjectRef, Oid> oids;
  for (const Ref<Table>& table : catalog.List<Table>()) {
    for (const int position : table->LiveColumns()) {
      const Oid oid = kFirstUserOid + oids.size();
      if (HasDefault(table->columns[position])) oids.emplace(ObjectRef{table->oid, position}, oid);
    }
  }
  return oids;
}

bool IsCalledByName(const Function& function) {
  return !function.is_operator && !function.cast_context && !function.Has(TENON_FN_VIRTUAL_TABLE);
}

Oid SystemTableOid(const CatalogView& catalog, std::string_view name) {
  const Function* table = catalog.registry().FindVirtualTable("pg_catalog", name);
  return table != nullptr ? table->oid : kNoOid;
}

}  // namespace tenon
