// A reader and a builder of records, whose stored form is in tenon/abi/containers.h.
#ifndef TENON_RECORD_H_
#define TENON_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "tenon/abi/containers.h"
#include "tenon/vector.h"

namespace tenon {

namespace internal {

inline constexpr size_t kRecordHeaderBytes = sizeof(tenon_record_header);
inline constexpr uint32_t kNullFieldBit = TENON_NULL_FIELD;

}  // namespace internal

// Reads a stored record, which must be well formed and outlive the view. Fields are numbered from
// 0, and each is found in constant time.
class RecordView {
 public:
  explicit RecordView(std::string_view stored) : stored_(stored.data()) {}

  Oid type() const { return Load<Oid>(stored_); }
  uint32_t size() const { return Load<uint32_t>(stored_ + sizeof(Oid)); }

  // A field that the type gained after the value was made is NULL.
  bool IsNull(uint32_t i) const { return i >= size() || (Entry(i) & internal::kNullFieldBit) != 0; }

  // The stored form of a field that is not NULL.
  std::string_view Raw(uint32_t i) const {
    const uint32_t start = i == 0 ? 0 : Entry(i - 1) & ~internal::kNullFieldBit;
    return {EntryAddress(size()) + start, Entry(i) - start};
  }

  // Sets a row of `to` to a field, NULL or not. A long value points into the record.
  void CopyTo(uint32_t i, Vector& to, uint32_t row) const {
    if (IsNull(i)) return SetNull(to, row);
    to.nulls[row] = 0;
    SetRaw(to, row, Raw(i));
  }

 private:
  const char* EntryAddress(uint32_t i) const {
    return stored_ + internal::kRecordHeaderBytes + size_t{i} * sizeof(uint32_t);
  }
  uint32_t Entry(uint32_t i) const { return Load<uint32_t>(EntryAddress(i)); }

  const char* stored_;
};

// Collects fields in order, then writes the record. `Reset` keeps its memory.
class RecordBuilder {
 public:
  RecordBuilder() = default;
  explicit RecordBuilder(Oid type) : type_(type) {}

  void Reset(Oid type) {
    type_ = type;
    ends_.clear();
    data_.clear();
  }

  // Copies a field's stored form.
  void Add(std::string_view raw) {
    data_.append(raw);
    EndField(0);
  }

  template <typename T>
  void AddFixed(T value) {
    Add({reinterpret_cast<const char*>(&value), sizeof value});
  }

  void AddNull() { EndField(internal::kNullFieldBit); }

  void AddRow(const Vector& from, uint32_t row) {
    IsNull(from, row) ? AddNull() : Add(RawAt(from, row));
  }

  void AddField(const RecordView& from, uint32_t i) {
    from.IsNull(i) ? AddNull() : Add(from.Raw(i));
  }

  uint32_t size() const { return static_cast<uint32_t>(ends_.size() / sizeof(uint32_t)); }

  // True once the record could not be a value (54000).
  bool TooLarge() const { return StoredSize() > kMaxValueBytes; }

  // The bytes that `WriteTo` writes.
  size_t StoredSize() const { return internal::kRecordHeaderBytes + ends_.size() + data_.size(); }

  void WriteTo(char* out) const {
    Store(out, type_);
    Store(out + sizeof(Oid), size());
    out += internal::kRecordHeaderBytes;
    out += ends_.copy(out, ends_.size());
    data_.copy(out, data_.size());
  }

  std::string Finish() const {
    std::string stored(StoredSize(), '\0');
    WriteTo(stored.data());
    return stored;
  }

 private:
  void EndField(uint32_t flags) {
    const uint32_t entry = static_cast<uint32_t>(data_.size()) | flags;
    ends_.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  }

  Oid type_ = 0;
  std::string ends_;
  std::string data_;
};

}  // namespace tenon

#endif  // TENON_RECORD_H_
