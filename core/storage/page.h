// Pages, their names, and the guards through which they are read and changed.
#ifndef TENON_CORE_STORAGE_PAGE_H_
#define TENON_CORE_STORAGE_PAGE_H_

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/storage/latch.h"

namespace tenon {

// A position in the write-ahead log.
using Lsn = uint64_t;
// Names a data file. Never reused; 0 names none. Created ids are even, and each comes with a
// companion, id + 1, which is created and dropped with it.
using FileId = uint32_t;
using PageNumber = uint32_t;

inline constexpr PageNumber kNoPage = UINT32_MAX;
inline constexpr size_t kPageSize = 8192;
// A page starts with its LSN and checksum. The rest belongs to the file's owner. All offsets
// count from the start of the page.
inline constexpr size_t kPageHeaderSize = 16;
// This many bytes from the start of any cached page can be read without a fault, so that an
// optimistic reader may mask a torn offset instead of checking it.
inline constexpr size_t kReadableBytes = 16 * kPageSize;

class DataFile;

// The state of one slot of the buffer pool. Only the storage layer touches it.
struct alignas(64) Frame {
  std::atomic<uint64_t> version;  // Odd while the bytes or the identity change. Only rises.
  std::atomic<uint64_t> key;      // File id << 32 | page number; 0 if free.
  std::atomic<Lsn> lsn;
  char* bytes;
  DataFile* file;
  Latch latch;
  std::atomic<uint32_t> pins;
  std::atomic<uint8_t> usage;
  std::atomic<bool> dirty;

  PageNumber page() const { return static_cast<PageNumber>(key.load(std::memory_order_relaxed)); }
  void BeginChange() {
    version.store(version.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_release);
  }
  void EndChange() {
    version.store(version.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
};

// A look at a page that holds nothing and writes nothing. The bytes may change or become another
// page's at any time: keep reads in bounds, and trust what was read only if Validate then holds.
struct OptimisticPage {
  const char* bytes = nullptr;
  const Frame* frame = nullptr;
  uint64_t version = 0;

  bool Validate() const {
    std::atomic_thread_fence(std::memory_order_acquire);
    return frame->version.load(std::memory_order_relaxed) == version;
  }
  // One atomic load. Like the bytes, it counts only once validated.
  Lsn lsn() const { return frame->lsn.load(std::memory_order_relaxed); }
};

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TENON_THREAD_SANITIZER 1
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif
#endif

// Marks a scope that reads an OptimisticPage's bytes, whose races are intended.
struct [[maybe_unused]] RacyReads {
#ifdef TENON_THREAD_SANITIZER
  RacyReads() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
  ~RacyReads() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
#endif
};

enum class Hold { kPin, kShared, kExclusive };

// Keeps a page in the pool until destruction; a latched one also keeps others from changing it.
// Latches are not re-entrant, and are never held while waiting for a lock or a client.
template <Hold kHold>
class [[nodiscard]] PageGuard {
 public:
  PageGuard() = default;
  PageGuard(PageGuard&& other) noexcept : frame_(std::exchange(other.frame_, nullptr)) {}
  PageGuard& operator=(PageGuard&& other) noexcept {
    Release();
    frame_ = std::exchange(other.frame_, nullptr);
    return *this;
  }
  ~PageGuard() { Release(); }

  void Release() {
    Frame* frame = std::exchange(frame_, nullptr);
    if (frame == nullptr) return;
    if constexpr (kHold == Hold::kPin) frame->pins.fetch_sub(1, std::memory_order_release);
    if constexpr (kHold == Hold::kShared) frame->latch.UnlockShared();
    if constexpr (kHold == Hold::kExclusive) frame->latch.Unlock();
  }

  bool held() const { return frame_ != nullptr; }
  // Read-only: a page changes through an AtomicChange, which logs it.
  const char* bytes() const { return frame_->bytes; }
  PageNumber page() const { return frame_->page(); }
  // Rises with every change, and survives eviction.
  Lsn lsn() const { return frame_->lsn.load(std::memory_order_relaxed); }
  // Of a latched page: valid until its next change.
  OptimisticPage optimistic() const {
    return {frame_->bytes, frame_, frame_->version.load(std::memory_order_relaxed)};
  }

 private:
  friend class AtomicChange;
  friend class BufferPool;
  friend class DataFile;
  friend class Recovery;
  explicit PageGuard(Frame* frame) : frame_(frame) {}

  Frame* frame_ = nullptr;
};

using PinGuard = PageGuard<Hold::kPin>;
using ReadGuard = PageGuard<Hold::kShared>;
using WriteGuard = PageGuard<Hold::kExclusive>;

// kBulk is for pages that one pass reads or writes once: they do not push others out of the pool.
enum class Access : uint8_t { kNormal, kBulk };

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_PAGE_H_
