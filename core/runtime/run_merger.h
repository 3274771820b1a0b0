// The on-disk part of Sorter: sorted runs of records in a temporary file.
#ifndef TENON_CORE_RUNTIME_RUN_MERGER_H_
#define TENON_CORE_RUNTIME_RUN_MERGER_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/base/status.h"
#include "core/runtime/record_sort.h"
#include "core/storage/temp_file.h"

namespace tenon {

inline constexpr size_t kRunBlockBytes = 16 * 1024;

struct SortedRun {
  const TempFile* file;
  uint64_t start;
  uint64_t end;
};

// Appends runs to a file, one after another.
class RunWriter {
 public:
  explicit RunWriter(TempFile& file) : file_(file), start_(file.size()) {}

  Status Add(SortRecord record);
  StatusOr<SortedRun> Finish();

 private:
  Status Flush();

  TempFile& file_;
  uint64_t start_;
  std::string block_;
};

// Merges runs. Of equal keys, those of earlier runs come first.
class RunMerger {
 public:
  explicit RunMerger(std::span<const SortedRun> runs);

  // Null at the end. The record lasts until the next call.
  StatusOr<const char*> Next();

 private:
  struct Run {
    SortedRun unread;
    std::string block;
    size_t position = 0;  // Of the current record in `block`.
    uint64_t head = 0;

    SortRecord record() const { return SortRecord(block.data() + position); }
  };

  static StatusOr<bool> Load(Run& run);
  static Status Buffer(Run& run, size_t bytes);
  static bool ComesLater(const Run* a, const Run* b);

  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  bool started_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RUN_MERGER_H_
