// The in-memory part of Sorter.
#ifndef TENON_CORE_RUNTIME_RECORD_SORT_H_
#define TENON_CORE_RUNTIME_RECORD_SORT_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "core/base/status.h"
#include "tenon/vector.h"

namespace tenon {

class SessionContext;

// Reads a record: the sizes of its key and its payload, then both.
class SortRecord {
 public:
  static constexpr size_t kHeaderBytes = 2 * sizeof(uint32_t);

  explicit SortRecord(const char* bytes) : bytes_(bytes) {}
  std::string_view key() const { return {bytes_ + kHeaderBytes, Load<uint32_t>(bytes_)}; }
  std::string_view payload() const {
    return {key().end(), Load<uint32_t>(bytes_ + sizeof(uint32_t))};
  }
  std::string_view whole() const { return {bytes_, payload().end()}; }

 private:
  const char* bytes_;
};

struct SortEntry {
  uint64_t head;  // Eight bytes of the key, as a number that orders as they do.
  const char* record;
};

// The head for the bytes from `offset` on, padded with zeros.
uint64_t KeyHead(std::string_view key, size_t offset);

// Sorts stably by key, with idle workers' help. Heads must be those at offset 0; they are
// overwritten. It needs as much memory again as `entries` takes.
Status SortRecords(SessionContext& session, std::span<SortEntry> entries);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RECORD_SORT_H_
