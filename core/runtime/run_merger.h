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

class RunWriter {
 public:
  explicit RunWriter(TempFile& file) : file_(file) {}

  Status Add(SortRecord record);
  // Returns where the run ends in the file.
  StatusOr<uint64_t> Finish();

 private:
  TempFile& file_;
  std::string block_;
};

// Merges neighbouring runs. Of equal keys, those of earlier runs come first.
class RunMerger {
 public:
  RunMerger(const TempFile& file, uint64_t start, std::span<const uint64_t> run_ends);

  // Null at the end. The record lasts until the next call.
  StatusOr<const char*> Next();

 private:
  struct Run {
    uint64_t next_offset;
    uint64_t end_offset;
    std::string block;
    size_t position = 0;  // Of the current record in `block`.
    uint64_t head = 0;

    SortRecord record() const { return SortRecord(block.data() + position); }
  };

  StatusOr<bool> Load(Run& run);
  Status Buffer(Run& run, size_t bytes);
  static bool ComesLater(const Run* a, const Run* b);

  const TempFile& file_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  bool started_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RUN_MERGER_H_
