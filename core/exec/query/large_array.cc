#include "core/exec/query/large_array.h"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/base/status.h"

namespace tenon {
namespace {

constexpr size_t kHugePageBytes = 2 << 20;

bool IsMapped(size_t bytes) { return bytes >= 2 * kHugePageBytes; }

void* Checked(void* memory) {
  if (memory == nullptr || memory == MAP_FAILED) Panic("out of memory");
  return memory;
}

void* Allocate(size_t bytes) {
  if (!IsMapped(bytes)) return bytes == 0 ? nullptr : Checked(std::malloc(bytes));
  void* memory =
      Checked(mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

}  // namespace

void LargeBlock::Resize(size_t bytes) {
  if (bytes == bytes_) return;
  if (IsMapped(bytes_) && IsMapped(bytes)) {
    data_ = Checked(mremap(data_, bytes_, bytes, MREMAP_MAYMOVE));
  } else if (!IsMapped(bytes_) && !IsMapped(bytes) && bytes != 0) {
    data_ = Checked(std::realloc(data_, bytes));
  } else {
    void* const old = std::exchange(data_, Allocate(bytes));
    if (bytes != 0 && bytes_ != 0) std::memcpy(data_, old, std::min(bytes, bytes_));
    if (IsMapped(bytes_)) {
      munmap(old, bytes_);
    } else {
      std::free(old);
    }
  }
  bytes_ = bytes;
}

size_t LargeBlock::Footprint(size_t used) const {
  return IsMapped(bytes_) ? std::min(bytes_, used + kHugePageBytes) : used;
}

}  // namespace tenon
