#ifndef TENON_CORE_RUNTIME_SORTER_H_
#define TENON_CORE_RUNTIME_SORTER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"
#include "core/runtime/record_sort.h"
#include "core/runtime/run_merger.h"

namespace tenon {

class SessionContext;

// A stable sort of records by the memcmp order of their keys, on disk once they pass a memory
// budget. Add them all, call Finish, then read them with Next.
class Sorter {
 public:
  Sorter(SessionContext& session, size_t memory_bytes);
  ~Sorter();

  // Empties it for another sort, of which only the first `limit` records will be read.
  void Reset(size_t memory_bytes, uint64_t limit = UINT64_MAX);

  // False if a record with this key could not be among the first `limit`.
  bool Wants(std::string_view key) const { return !has_cutoff_ || key < cutoff_; }
  Status Add(std::string_view key, std::string_view payload) { return Add(key, {}, payload); }
  // For a key that comes in two parts.
  Status Add(std::string_view key, std::string_view key_end, std::string_view payload);
  // Takes over the records and the budget of `other`, which another thread may have filled.
  // Neither is finished. Among equal keys, the order between the two is not defined.
  void Absorb(Sorter& other);
  Status Finish();

  // Moves to the next record; false at the end.
  StatusOr<bool> Next();
  // These last until the next record; or, unless spilled(), until Reset.
  std::string_view key() const { return SortRecord(current_).key(); }
  std::string_view payload() const { return SortRecord(current_).payload(); }
  bool spilled() const { return !files_.empty(); }

 private:
  Status SortInMemory();
  Status KeepFirst();
  Status WriteRun();
  Status ReduceRuns();

  SessionContext& session_;
  size_t memory_bytes_;
  uint64_t limit_ = UINT64_MAX;
  bool has_cutoff_ = false;
  std::string cutoff_;

  RecordStore records_;
  SortEntries entries_;
  size_t position_ = 0;
  const char* current_ = nullptr;

  std::vector<std::unique_ptr<TempFile>> files_;
  std::vector<SortedRun> runs_;
  std::unique_ptr<RunMerger> merger_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_SORTER_H_
