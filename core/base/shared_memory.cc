#include "core/base/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

namespace tenon {
namespace {

// A smaller segment would waste too much of a huge page.
constexpr size_t kHugePageThreshold = size_t{16} << 20;

}  // namespace

SharedMemory::~SharedMemory() {
  for (const auto& [name, bytes] : segments_) munmap(bytes.data(), bytes.size());
}

StatusOr<std::span<char>> SharedMemory::Attach(std::string_view name, size_t size, bool* created) {
  absl::MutexLock lock(&mutex_);
  const auto found = segments_.find(name);
  if (created != nullptr) *created = found == segments_.end();
  if (found != segments_.end()) {
    if (found->second.size() == size) return found->second;
    return SqlError(sqlstate::kDuplicateObject, "shared memory segment ", Quoted(name), " has ",
                    found->second.size(), " bytes, not ", size);
  }
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    return SqlError(sqlstate::kOutOfMemory, "could not map ", size,
                    " bytes for shared memory segment ", Quoted(name));
  }
  if (size >= kHugePageThreshold) madvise(start, size, MADV_HUGEPAGE);
  return segments_[std::string(name)] = {static_cast<char*>(start), size};
}

void SharedMemory::Remove(std::string_view name) {
  absl::MutexLock lock(&mutex_);
  const auto found = segments_.find(name);
  if (found == segments_.end()) return;
  munmap(found->second.data(), found->second.size());
  segments_.erase(found);
}

std::vector<SharedMemory::Segment> SharedMemory::List() const {
  absl::MutexLock lock(&mutex_);
  std::vector<Segment> list;
  list.reserve(segments_.size());
  for (const auto& [name, bytes] : segments_) list.push_back({name, bytes});
  return list;
}

size_t SharedMemory::ResidentBytes(const Segment& segment) {
  const auto page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  std::vector<unsigned char> pages((segment.bytes.size() + page_size - 1) / page_size);
  if (mincore(segment.bytes.data(), segment.bytes.size(), pages.data()) != 0) return 0;
  return page_size * std::count_if(pages.begin(), pages.end(), [](auto page) { return page & 1; });
}

}  // namespace tenon
