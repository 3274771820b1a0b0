// The in-memory part of Sorter.
#ifndef TENON_CORE_RUNTIME_RECORD_SORT_H_
#define TENON_CORE_RUNTIME_RECORD_SORT_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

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

// A large block gets huge pages where they are allowed: a sort touches all of its memory at random,
// and would otherwise spend a fifth of its time on page faults.
void* AllocateForSort(size_t bytes);
void FreeForSort(void* block, size_t bytes);

template <typename T>
struct SortAllocator {
  using value_type = T;

  SortAllocator() = default;
  template <typename Other>
  explicit SortAllocator(const SortAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(readability-identifier-naming): the standard library's names.
  T* allocate(size_t count) { return static_cast<T*>(AllocateForSort(count * sizeof(T))); }
  void deallocate(T* block, size_t count) { FreeForSort(block, count * sizeof(T)); }
  // NOLINTEND(readability-identifier-naming)
  bool operator==(const SortAllocator&) const = default;
};

using SortEntries = std::vector<SortEntry, SortAllocator<SortEntry>>;

// Memory for records, unaligned, in blocks that grow with what it holds.
class RecordStore {
 public:
  char* Allocate(size_t size) {
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]] {
      AddBlock(size);
    }
    used_bytes_ += size;
    return std::exchange(next_, next_ + size);
  }
  size_t used_bytes() const { return used_bytes_; }

  // Takes over the records of `other`, which stay where they are.
  void Absorb(RecordStore& other);
  // Frees all but one small block.
  void Reset();

 private:
  struct Release {
    void operator()(char* block) const { FreeForSort(block, bytes); }
    size_t bytes;
  };
  using Block = std::unique_ptr<char, Release>;

  void AddBlock(size_t least_bytes);

  std::vector<Block> blocks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t used_bytes_ = 0;
};

// The head for the bytes from `offset` on, padded with zeros.
uint64_t KeyHead(std::string_view key, size_t offset);

// Sorts stably by key, with idle workers' help. Heads must be those at offset 0; they are
// overwritten. It needs as much memory again as `entries` takes.
Status SortRecords(SessionContext& session, std::span<SortEntry> entries);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RECORD_SORT_H_
