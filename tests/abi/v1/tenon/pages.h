// C++ guards over tenon/abi/storage.h, for index methods.
#ifndef TENON_PAGES_H_
#define TENON_PAGES_H_

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "tenon/host.h"

// Passes a failed tenon_status on to the caller.
#define TENON_TRY(expression)                  \
  do {                                         \
    if ((expression) != TENON_OK) [[unlikely]] \
      return TENON_FAILED;                     \
  } while (false)

#if defined(__SANITIZE_THREAD__)
#define TENON_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TENON_THREAD_SANITIZER
#endif
#endif

#ifdef TENON_THREAD_SANITIZER
extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif

namespace tenon::pages {

using PageId = tenon_page_id;

inline constexpr uint32_t kPageBytes = TENON_PAGE_BYTES;
inline constexpr uint32_t kHeaderBytes = TENON_PAGE_HEADER_BYTES;

// Marks a scope that reads viewed pages, so that ThreadSanitizer knows its races to be meant.
class [[maybe_unused]] OptimisticReads {
#ifdef TENON_THREAD_SANITIZER
 public:
  OptimisticReads() { AnnotateIgnoreReadsBegin(__FILE__, __LINE__); }
  ~OptimisticReads() { AnnotateIgnoreReadsEnd(__FILE__, __LINE__); }
#endif
};

// Loads an integer from a viewed page exactly once, so that what is checked is what is used.
template <typename Integer>
Integer RacyLoad(const uint8_t* from) {
  using Unaligned [[gnu::aligned(1), gnu::may_alias]] = Integer;
  return *reinterpret_cast<const volatile Unaligned*>(from);
}

inline bool IsValid(const tenon_page_view& view) { return tenon_view_is_valid(&view) != 0; }

// Owns a latch, or nothing.
class [[nodiscard]] Latch {
 public:
  Latch() = default;
  explicit Latch(tenon_latch* handle) : handle_(handle) {}
  Latch(Latch&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Latch& operator=(Latch&& other) noexcept {
    Release();
    handle_ = std::exchange(other.handle_, nullptr);
    return *this;
  }
  ~Latch() { Release(); }

  void Release() {
    if (handle_ != nullptr) host->storage->unlatch(std::exchange(handle_, nullptr));
  }

  explicit operator bool() const { return handle_ != nullptr; }
  tenon_latch* handle() const { return handle_; }
  PageId page() const { return host->storage->latched_page(handle_); }
  const uint8_t* bytes() const { return host->storage->latched_bytes(handle_); }

 private:
  tenon_latch* handle_ = nullptr;
};

// A tenon_file. Each method is the host function of the like name.
class File {
 public:
  explicit File(tenon_file* handle) : handle_(handle), api_(host->storage) {}

  tenon_file* handle() const { return handle_; }
  PageId PageCount() const { return api_->page_count(handle_); }
  tenon_status View(PageId page, tenon_page_view& view) const {
    return api_->view_page(handle_, page, &view);
  }
  void Prefetch(PageId page, uint32_t size) const { api_->prefetch_page(handle_, page, size); }
  tenon_status LatchPage(PageId page, uint32_t mode, Latch& latch) const {
    tenon_latch* taken = nullptr;
    TENON_TRY(api_->latch_page(handle_, page, mode, &taken));
    latch = Latch(taken);
    return TENON_OK;
  }
  Latch TryUpgrade(const tenon_page_view& view) const {
    return Latch(api_->try_upgrade(handle_, &view));
  }
  tenon_status Allocate(Latch& latch) const {
    tenon_latch* taken = nullptr;
    TENON_TRY(api_->allocate_page(handle_, &taken));
    latch = Latch(taken);
    return TENON_OK;
  }
  tenon_status WriteNewPage(PageId page, const void* bytes) const {
    return api_->write_new_page(handle_, page, bytes);
  }
  tenon_status Damaged(PageId page, const char* problem) const {
    return api_->report_damage(handle_, page, problem);
  }
  tenon_status CheckInterrupt() const { return api_->check_interrupt(handle_); }

 private:
  tenon_file* handle_;
  const tenon_storage_api* api_;
};

// Collects the steps of one atomic change. What Write is given must stay put until Commit.
class Change {
 public:
  static constexpr uint32_t kMaxSteps = 64;

  explicit Change(File file) : file_(file) {}

  void Write(tenon_latch* page, size_t offset, const void* data, size_t size) {
    if (size != 0) Add(page, TENON_PAGE_WRITE, offset, size, 0, data);
  }
  void Move(tenon_latch* page, size_t to, size_t from, size_t size) {
    if (size != 0) Add(page, TENON_PAGE_MOVE, to, size, from, nullptr);
  }
  void Clear(tenon_latch* page) { Add(page, TENON_PAGE_CLEAR, 0, 0, 0, nullptr); }
  void Free(tenon_latch* page) { Add(page, TENON_PAGE_FREE, 0, 0, 0, nullptr); }
  void Retire(tenon_latch* page) { Add(page, TENON_PAGE_RETIRE, 0, 0, 0, nullptr); }

  bool full() const { return count_ >= kMaxSteps; }

  // Afterwards the change is empty and can be used again.
  tenon_status Commit() {
    const uint32_t count = std::exchange(count_, 0);
    if (count > kMaxSteps) return file_.Damaged(TENON_NO_PAGE, "a change has too many steps");
    return count == 0 ? TENON_OK : host->storage->change(file_.handle(), steps_, count);
  }

 private:
  void Add(tenon_latch* page, uint16_t kind, size_t offset, size_t size, size_t from,
           const void* data) {
    if (!full()) {
      steps_[count_] = {page,
                        data,
                        kind,
                        static_cast<uint16_t>(offset),
                        static_cast<uint16_t>(size),
                        static_cast<uint16_t>(from)};
    }
    ++count_;
  }

  File file_;
  uint32_t count_ = 0;
  tenon_page_step steps_[kMaxSteps];
};

// Runs `body`, and turns an exception into an error of the session.
template <typename Body>
tenon_status Guarded(tenon_session* session, Body&& body) noexcept try {
  return body();
} catch (...) {
  return RaiseCurrentException(session);
}

}  // namespace tenon::pages

#endif  // TENON_PAGES_H_
