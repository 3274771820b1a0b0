#ifndef TENON_CORE_HEAP_TEST_TABLE_H_
#define TENON_CORE_HEAP_TEST_TABLE_H_

#include <map>
#include <memory>
#include <optional>
#include <random>
#include <string>

#include "core/heap/heap_reader.h"
#include "core/heap/heap_writer.h"
#include "core/heap/test_store.h"

namespace tenon {

// Bytes that LZ4 cannot compress.
inline std::string Noise(size_t size, uint32_t seed = 1) {
  std::minstd_rand random(seed);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

// A heap of (key int4, text), for tests.
struct TestTable {
  using Text = std::optional<std::string>;
  using Contents = std::map<int32_t, Text>;
  static constexpr uint8_t kWidths[] = {4, kVariableWidth};
  static constexpr uint16_t kColumns[] = {0, 1};
  static constexpr ColumnUse kUses[] = {ColumnUse::kKey, ColumnUse::kUnindexed};

  static Value ValueOf(const Text& text) { return text ? Value::FromRaw(*text) : Value(); }
  static Text TextAt(const HeapReader& reader, uint32_t row) {
    return IsNull(reader.column(1), row) ? Text() : Text(RawAt(reader.column(1), row));
  }

  HeapWriter Writer(Transaction& transaction) const { return {transaction, *heap, layout}; }
  HeapReader Reader(const Snapshot& snapshot) const {
    HeapReader reader(kWidths);
    reader.Bind(*heap, layout, kColumns, snapshot);
    return reader;
  }

  StatusOr<RowId> Insert(Transaction& transaction, int32_t key, const Text& text) const {
    const Constant key_column(4, Value::Of(key));
    const Constant text_column(kVariableWidth, ValueOf(text));
    const Vector* columns[] = {&key_column, &text_column};
    RowId id = kNoRow;
    RETURN_IF_ERROR(Writer(transaction).Insert(columns, Rows::First(1), &id));
    return id;
  }
  StatusOr<RowOutcome> SetText(Transaction& transaction, RowId row, const Text& text) const {
    const Constant column(kVariableWidth, ValueOf(text));
    const Vector* changes[] = {nullptr, &column};
    return Writer(transaction).Update(row, changes, 0, kUses);
  }
  StatusOr<RowOutcome> SetKey(Transaction& transaction, RowId row, int32_t key) const {
    const Constant column(4, Value::Of(key));
    const Vector* changes[] = {&column, nullptr};
    return Writer(transaction).Update(row, changes, 0, kUses);
  }

  // What a new statement sees. A key that comes twice is an error.
  StatusOr<Contents> Scan(Transaction& transaction, std::map<int32_t, RowId>* ids = nullptr) const {
    transaction.BeginStatement();
    HeapReader reader = Reader(transaction.snapshot());
    reader.StartScan();
    Contents contents;
    while (true) {
      ASSIGN_OR_RETURN(const uint32_t count, reader.Next());
      if (count == 0) return contents;
      for (uint32_t row = 0; row < count; ++row) {
        const auto key = ValueAt<int32_t>(reader.column(0), row);
        if (!contents.emplace(key, TextAt(reader, row)).second) {
          return SqlError(sqlstate::kUniqueViolation, "key ", key, " is visible twice");
        }
        if (ids != nullptr) (*ids)[key] = ValueAt<RowId>(reader.row_ids(), row);
      }
    }
  }

  std::shared_ptr<Heap> heap;
  RowLayout layout{{{4}, {kVariableWidth}}};
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_TEST_TABLE_H_
