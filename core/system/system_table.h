// Virtual tables whose rows are made from the catalog when a scan starts.
#ifndef TENON_CORE_SYSTEM_SYSTEM_TABLE_H_
#define TENON_CORE_SYSTEM_SYSTEM_TABLE_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/catalog/function.h"
#include "core/system/system_call.h"

namespace tenon {

// One value of a row. A number takes the width of its column.
class Cell {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Cell(std::nullopt_t = std::nullopt) {}
  template <std::integral Integer>
  Cell(Integer number) : value_(static_cast<int64_t>(number)) {}
  Cell(double number) : value_(number) {}
  Cell(std::string stored) : value_(std::move(stored)) {}
  Cell(std::string_view stored) : value_(std::string(stored)) {}
  Cell(const char* text) : value_(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)

  void WriteTo(OutputRow& row, uint32_t column, uint8_t width) const;

 private:
  std::variant<std::monostate, int64_t, double, std::string> value_;
};

// NULL unless `present`.
inline Cell If(bool present, Cell cell) { return present ? std::move(cell) : Cell(); }
inline Cell NullIfEmpty(std::string_view text) { return If(!text.empty(), text); }

// Stored forms of arrays. int2vector and oidvector start at 0.
std::string TextArray(const std::vector<std::string>& items, Oid element = TENON_OID_TEXT);
std::string OidArray(const std::vector<Oid>& items, int32_t lower = 1);
std::string Int2Array(const std::vector<int>& items, int32_t lower = 1);
// As PostgreSQL numbers columns.
std::string AttributeNumbers(std::vector<int> positions, int32_t lower = 1);
// "name=value" items, or NULL.
Cell OptionArray(const std::vector<Option>& options);

// Collects the rows of one scan.
class TableRows {
 public:
  TableRows(SessionContext& context, size_t width, std::vector<Cell>& cells)
      : session(context), catalog(context.catalog()), width_(width), cells_(cells) {}

  // A cell for each column that is no constant.
  void Add(std::initializer_list<Cell> row) {
    TENON_CHECK(row.size() == width_);
    cells_.insert(cells_.end(), row);
  }

  // Of any object, or NULL.
  Cell NameOf(Oid oid) const {
    const Ref<CatalogObject> object = catalog.FindObject(oid);
    return object ? Cell(object->name) : Cell();
  }

  SessionContext& session;
  CatalogView& catalog;

 private:
  size_t width_;
  std::vector<Cell>& cells_;
};

struct SystemTable {
  const char* name;
  // "name type, ...". A column written "name type=text" is that constant, with '' for no text;
  // one written "name type=" is NULL.
  const char* columns;
  Status (*fill)(TableRows& rows) = nullptr;  // Null if what it would list cannot exist.
};

// The tables must be constants, as their addresses are kept.
void AddSystemTables(Registrar& registrar, std::span<const SystemTable> tables);

// The relations of the session's database, and the virtual tables as if they were views.
std::vector<Ref<Relation>> AllRelations(const CatalogView& catalog);
// One of them, or null.
Ref<Relation> FindAnyRelation(const CatalogView& catalog, Oid oid);
// Whether pg_attrdef lists the column.
bool HasDefault(const Column& column);
// A default has no OID of its own. These last until the catalog changes.
std::map<ObjectRef, Oid> DefaultOids(const CatalogView& catalog);
// Whether pg_proc lists it.
bool IsCalledByName(const Function& function);
// The OID of a virtual table of pg_catalog.
Oid SystemTableOid(const CatalogView& catalog, std::string_view name);

}  // namespace tenon

#endif  // TENON_CORE_SYSTEM_SYSTEM_TABLE_H_
