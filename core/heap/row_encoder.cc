#include "core/heap/row_encoder.h"

#include <algorithm>
#include <cstring>

#include "core/heap/large_value.h"
#include "core/heap/stored_value.h"
#include "core/txn/transaction.h"

namespace tenon {
namespace {

// Four such rows fit a page.
constexpr size_t kTargetRowSize = (kPageSize - kSlotsOffset) / 4 - sizeof(Slot);
constexpr size_t kMinCompressedBytes = 64;

size_t BitmapBytes(size_t columns) { return (columns + 7) / 8; }

bool IsOutOfLine(std::string_view packed) { return packed.size() == sizeof(PackedHeader); }

}  // namespace

RowEncoder::Field RowEncoder::KeptField(size_t column, const char* old_row,
                                        uint32_t old_size) const {
  if (old_row == nullptr) return {{}, true, false, true};
  const StoredValue value = ReadStoredValue(*layout_, column, old_row, old_size);
  return {value.bytes, value.null, value.packed, true};
}

void RowEncoder::Gather(const RowLayout& layout, Columns columns, uint32_t row, const char* old_row,
                        uint32_t old_size) {
  layout_ = &layout;
  fields_.resize(layout.size());
  arena_.Reset();
  bool has_nulls = false;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Vector* vector = columns[i];
    if (vector == nullptr) {
      fields_[i] = KeptField(i, old_row, old_size);
    } else if (IsNull(*vector, row)) {
      fields_[i] = {{}, true, false, false};
    } else {
      fields_[i] = {RawAt(*vector, row), false, false, false};
    }
    has_nulls |= fields_[i].null;
  }
  has_nulls_ = has_nulls;
  size_ = layout.fixed_size() + (has_nulls ? BitmapBytes(fields_.size()) : 0);
  for (const uint16_t column : layout.variable_columns()) size_ += fields_[column].bytes.size();
}

bool RowEncoder::is_large() const { return size_ > kTargetRowSize; }

std::vector<RowEncoder::Field*> RowEncoder::LongestFirst() {
  std::vector<Field*> fields;
  for (const uint16_t column : layout_->variable_columns()) {
    if (fields_[column].bytes.size() > sizeof(PackedHeader)) fields.push_back(&fields_[column]);
  }
  std::sort(fields.begin(), fields.end(),
            [](const Field* a, const Field* b) { return a->bytes.size() > b->bytes.size(); });
  return fields;
}

void RowEncoder::ReplaceBytes(Field& field, std::string_view packed) {
  size_ = size_ - field.bytes.size() + packed.size();
  field.bytes = packed;
  field.packed = true;
}

Status RowEncoder::Shrink(Transaction& transaction, TxnId writer, HeapFile& large_values) {
  for (Field* field : LongestFirst()) {
    if (!is_large() || field->bytes.size() < kMinCompressedBytes) break;
    if (field->packed) continue;
    if (const auto packed = CompressValue(field->bytes, arena_)) ReplaceBytes(*field, *packed);
  }
  for (Field* field : LongestFirst()) {
    // A short value costs more to fetch than its room is worth, so it leaves only if it must.
    if (size_ <= (field->bytes.size() < kMinCompressedBytes ? kMaxRowSize : kTargetRowSize)) break;
    std::string_view stored = field->bytes;
    auto raw_size = static_cast<uint32_t>(stored.size());
    if (field->packed) {
      raw_size = Load<PackedHeader>(stored.data()).raw_size;
      stored.remove_prefix(sizeof(PackedHeader));
    }
    ASSIGN_OR_RETURN(
        const std::string_view packed,
        StoreOutOfLine(large_values, stored, raw_size, writer, 0, transaction.interrupt(), arena_));
    ReplaceBytes(*field, packed);
  }
  if (size_ <= kMaxRowSize) return OkStatus();
  return SqlError(sqlstate::kProgramLimitExceeded, "row is too big: size ", size_,
                  ", maximum size ", kMaxRowSize);
}

Status RowEncoder::CopyLargeValues(Transaction& transaction, TxnId inserter, TxnId deleter,
                                   HeapFile& from, HeapFile& to) {
  for (Field& field : fields_) {
    if (!field.packed || !IsOutOfLine(field.bytes)) continue;
    const std::optional<PackedHeader> header = ParsePacked(field.bytes);
    if (!header.has_value()) return from.data->Corrupt(0, "a pointer into the file is damaged");
    std::string stored(header->stored_size, '\0');
    RETURN_IF_ERROR(ReadChunks(from, *header, stored.data()));
    ASSIGN_OR_RETURN(field.bytes, StoreOutOfLine(to, stored, header->raw_size, inserter, deleter,
                                                 transaction.interrupt(), arena_));
  }
  return OkStatus();
}

void RowEncoder::Encode(TxnId inserter, CommandId command, uint8_t flags, char* out) const {
  const RowLayout& layout = *layout_;
  auto end = static_cast<uint16_t>(layout.fixed_size());
  for (size_t i = 0; i < fields_.size(); ++i) {
    const RowLayout::Column& column = layout[i];
    const Field& field = fields_[i];
    if (column.in_place) {
      VisitElement(column.width, [&]<typename T>(T zero) {
        Store(out + column.offset, field.null ? zero : Load<T>(field.bytes.data()));
      });
      continue;
    }
    end += field.bytes.copy(out + end, field.bytes.size());
    Store<uint16_t>(out + column.offset, field.packed ? end | kPackedValue : end);
    if (field.packed && IsOutOfLine(field.bytes)) flags |= RowHeader::kHasLargeValues;
  }
  if (has_nulls_) {
    flags |= RowHeader::kHasNulls;
    std::memset(out + end, 0, size_ - end);
    for (size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].null) reinterpret_cast<uint8_t*>(out)[size_ - 1 - i / 8] |= 1 << i % 8;
    }
  }
  Store(out, RowHeader{.inserter = inserter,
                       .flags = flags,
                       .insert_command = command,
                       .fixed_size = static_cast<uint16_t>(layout.fixed_size())});
}

bool RowEncoder::IsUnchanged(size_t column, const char* old_row, uint32_t old_size) const {
  const StoredValue old = ReadStoredValue(*layout_, column, old_row, old_size);
  const Field& field = fields_[column];
  return old.null == field.null && old.packed == field.packed && old.bytes == field.bytes;
}

}  // namespace tenon
