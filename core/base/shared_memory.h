#ifndef TENON_CORE_BASE_SHARED_MEMORY_H_
#define TENON_CORE_BASE_SHARED_MEMORY_H_

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/status.h"

namespace tenon {

// Named regions that all sessions share. They start as zeros, take memory only where they are
// touched, and stay mapped as long as this object. Thread-safe.
class SharedMemory {
 public:
  struct Segment {
    std::string name;
    std::span<char> bytes;  // Aligned to 4 KiB at least.
  };

  SharedMemory() = default;
  ~SharedMemory();

  // The segment of this name, made on first use. Another size than it has is an error.
  StatusOr<std::span<char>> Attach(std::string_view name, size_t size, bool* created = nullptr);
  // Unmaps a segment that nobody uses any more.
  void Remove(std::string_view name);

  std::vector<Segment> List() const;
  static size_t ResidentBytes(const Segment& segment);

 private:
  mutable absl::Mutex mutex_;
  std::map<std::string, std::span<char>, std::less<>> segments_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_SHARED_MEMORY_H_
