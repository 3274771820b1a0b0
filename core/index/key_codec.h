// Between an index's column values and the keys and payloads that its method stores.
//
// A key is KeyEncoder's. A payload has, for each key column that is not NULL and whose key bytes
// lose something, their size and the stored value; then the included columns. A size is a varint;
// a value is its size plus one, or 0 for NULL, and its bytes.
#ifndef TENON_CORE_INDEX_KEY_CODEC_H_
#define TENON_CORE_INDEX_KEY_CODEC_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/arena.h"
#include "core/catalog/relation.h"
#include "core/runtime/key_encoder.h"
#include "tenon/abi/index.h"

namespace tenon {

// One column of a stored entry.
struct StoredColumn {
  bool is_null() const { return value.data() == nullptr && key.size() <= 1; }

  std::string_view key;    // With its marker. Empty for an included column.
  std::string_view value;  // If the payload has it.
};

// How one index's entries are laid out. Immutable.
class KeyLayout {
 public:
  static StatusOr<KeyLayout> Of(SessionContext& session, const Index& index);

  std::span<const KeyColumn> keys() const { return keys_; }
  size_t column_count() const { return types_.size(); }  // With the included.
  TypeRef type(size_t column) const { return types_[column]; }
  bool in_payload(size_t column) const {
    return column >= keys_.size() || key_lengths_[column] == nullptr;
  }
  bool has_payload() const { return has_payload_; }

  // Finds the first `columns.size()` columns of an entry. False if it is malformed.
  [[nodiscard]] bool Split(std::string_view key, std::string_view payload,
                           std::span<StoredColumn> columns) const;

 private:
  size_t KeyLength(size_t column, std::string_view bytes) const;

  std::vector<KeyColumn> keys_;
  std::vector<TypeRef> types_;
  std::vector<size_t (*)(const char*, size_t)> key_lengths_;  // Null where the key is lossy.
  bool has_payload_ = false;
};

class EntryEncoder {
 public:
  static StatusOr<EntryEncoder> Open(SessionContext& session, const KeyLayout& layout,
                                     bool with_payloads);

  // `batch` has the key columns and then the included ones.
  Status Encode(const Batch& batch);
  // One for each of the batch's rows, in order, until the next Encode.
  const tenon_slice* keys() const { return keys_.data(); }
  const tenon_slice* payloads() const { return payloads_.data(); }

 private:
  EntryEncoder(const KeyLayout& layout, KeyEncoder whole_keys, bool with_payloads)
      : layout_(layout), whole_keys_(std::move(whole_keys)), with_payloads_(with_payloads) {}
  Status EncodePayloads(const Batch& batch);

  const KeyLayout& layout_;
  KeyEncoder whole_keys_;
  std::vector<std::optional<KeyEncoder>> lossy_keys_;  // By column, to learn their sizes.
  bool with_payloads_;
  std::vector<tenon_slice> keys_;
  std::vector<tenon_slice> payloads_;
  std::string payload_bytes_;
};

class EntryDecoder {
 public:
  // Output i is to be the index's column `columns[i]`.
  static StatusOr<std::unique_ptr<EntryDecoder>> Open(SessionContext& session,
                                                      const KeyLayout& layout,
                                                      std::span<const int> columns,
                                                      uint32_t capacity = kBatchRows);

  // Row r is entry r, for each of `rows`. Values may point into the entries. False if an entry is
  // malformed.
  StatusOr<bool> Decode(const tenon_slice* keys, const tenon_slice* payloads, Rows rows);
  const Vector& output(size_t position) const {
    const Output& output = outputs_[position];
    return output.from_key ? output.from_key->result() : output.stored;
  }

 private:
  struct Output {
    int column;
    VectorBuffer stored;  // The values, or else their key bytes.
    std::optional<VectorCall> from_key;
  };

  explicit EntryDecoder(const KeyLayout& layout) : layout_(layout) {}
  bool Set(Output& output, uint32_t row, const StoredColumn& column);

  const KeyLayout& layout_;
  std::vector<Output> outputs_;
  std::vector<StoredColumn> split_;
  Arena inverted_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_KEY_CODEC_H_
