#ifndef TENON_CORE_BASE_ARENA_H_
#define TENON_CORE_BASE_ARENA_H_

#include <cstddef>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "tenon/vector.h"

namespace tenon {

// Bump allocation of memory that is all freed at once. Not thread-safe.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  // Uninitialised, and aligned to 8 bytes.
  char* Allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    if (size > static_cast<size_t>(end_ - next_)) [[unlikely]]
      return AllocateInNewBlock(size);
    char* start = next_;
    next_ += size;
    return start;
  }

  std::string_view Copy(std::string_view text) {
    if (text.empty()) return {};
    return {static_cast<char*>(std::memcpy(Allocate(text.size()), text.data(), text.size())),
            text.size()};
  }

  // `value`, no longer pointing at anybody else's memory.
  Bytes Keep(const Bytes& value) {
    Bytes kept = value;
    if (!IsInline(value)) kept.large.data = Copy(View(value)).data();
    return kept;
  }

  // Frees everything. One block of ordinary size stays, so that a steady state allocates nothing.
  void Reset() {
    if (retired_bytes_ != 0) [[unlikely]]
      ReleaseRetired();
    next_ = current_.get();
  }

  // The bytes given out since the last Reset, with the unused ends of full blocks.
  size_t used_bytes() const { return retired_bytes_ + (next_ - current_.get()); }

 private:
  char* AllocateInNewBlock(size_t size);
  void ReleaseRetired();

  char* next_ = nullptr;
  char* end_ = nullptr;
  std::unique_ptr<char[]> current_;
  size_t retired_bytes_ = 0;
  std::vector<std::unique_ptr<char[]>> retired_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_ARENA_H_
