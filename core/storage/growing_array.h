#ifndef TENON_CORE_STORAGE_GROWING_ARRAY_H_
#define TENON_CORE_STORAGE_GROWING_ARRAY_H_

#include <atomic>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "core/base/status.h"

namespace tenon {

// An array of atomics, all zero at first, whose elements never move and are found without a lock.
// Each chunk is as large as all before it, and is allocated on first use. Thread-safe.
template <typename T>
class GrowingArray {
 public:
  GrowingArray() = default;
  GrowingArray(const GrowingArray&) = delete;
  GrowingArray& operator=(const GrowingArray&) = delete;
  ~GrowingArray() {
    for (auto& chunk : chunks_) std::free(chunk.load());
  }

  T Get(uint32_t index) const {
    const uint64_t shifted = index + kFirstSize;
    const int top = 63 - std::countl_zero(shifted);
    const std::atomic<T>* chunk = chunks_[top - kFirstBits].load(std::memory_order_acquire);
    if (chunk == nullptr) return T{};
    return chunk[shifted ^ (uint64_t{1} << top)].load(std::memory_order_acquire);
  }

  void PrefetchFirst() const { __builtin_prefetch(chunks_[0].load(std::memory_order_relaxed)); }

  std::atomic<T>& At(uint32_t index) {
    const uint64_t shifted = index + kFirstSize;
    const int top = 63 - std::countl_zero(shifted);
    std::atomic<T>* chunk = chunks_[top - kFirstBits].load(std::memory_order_acquire);
    if (chunk == nullptr) [[unlikely]]
      chunk = Allocate(top);
    return chunk[shifted ^ (uint64_t{1} << top)];
  }

 private:
  static constexpr int kFirstBits = 6;
  static constexpr uint64_t kFirstSize = 1 << kFirstBits;

  std::atomic<T>* Allocate(int top) {
    auto* fresh = static_cast<std::atomic<T>*>(std::calloc(size_t{1} << top, sizeof(T)));
    TENON_CHECK(fresh != nullptr);
    std::atomic<T>* present = nullptr;
    if (chunks_[top - kFirstBits].compare_exchange_strong(present, fresh)) return fresh;
    std::free(fresh);
    return present;
  }

  std::atomic<std::atomic<T>*> chunks_[33 - kFirstBits] = {};
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_GROWING_ARRAY_H_
