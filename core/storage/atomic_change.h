#ifndef TENON_CORE_STORAGE_ATOMIC_CHANGE_H_
#define TENON_CORE_STORAGE_ATOMIC_CHANGE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>

#include "core/base/status.h"
#include "core/storage/page.h"

namespace tenon {

class Storage;

// Changes to a few exclusively latched pages, of any files, that survive a crash together or not at
// all. Nothing happens until Commit, which logs the operations and then applies them in order: so
// the pages read as before until then, and stay so on failure. A change is not undone when its
// transaction aborts. The guards must be held until Commit returns.
class AtomicChange {
 public:
  static constexpr size_t kMaxPages = 16;

  explicit AtomicChange(Storage& storage) : storage_(storage) {}
  AtomicChange(const AtomicChange&) = delete;
  AtomicChange& operator=(const AtomicChange&) = delete;

  // Ranges lie in [kPageHeaderSize, kPageSize]; one that does not makes Commit fail.
  void Write(const WriteGuard& page, size_t offset, std::string_view bytes);
  template <typename T>
  void WriteValue(const WriteGuard& page, size_t offset, const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    Write(page, offset, {reinterpret_cast<const char*>(&value), sizeof value});
  }
  // As memmove.
  void Move(const WriteGuard& page, size_t to, size_t from, size_t size);
  // Fills the page with zeros. As a page's first operation it saves logging the old contents.
  void Initialize(const WriteGuard& page);
  // Gives the page the contents of `image`, kPageSize bytes whose header is ignored. Runs of zeros
  // are not logged.
  void Replace(const WriteGuard& page, const char* image);

  // Not yet durable: the commit of a transaction makes all before it so. 53100 if the log has no
  // room. Afterwards the object is empty and can be used again.
  Status Commit();
  // Just past the record of the last Commit.
  Lsn lsn() const { return lsn_; }

 private:
  static constexpr size_t kPrefixBytes = 6;
  static constexpr size_t kInlineBytes = kPageSize + 1024;

  char* Grow(size_t bytes);
  void AddPageTable(Lsn redo);
  char* AddOperation(Frame* frame, uint8_t kind, size_t offset, size_t size, size_t extra_bytes);
  Status LogAndApply();

  Storage& storage_;
  Lsn lsn_ = 0;
  bool invalid_ = false;
  size_t page_count_ = 0;
  uint32_t initialized_pages_ = 0;  // A bit for each of `frames_` whose old contents do not matter.
  Frame* frames_[kMaxPages];
  char* operations_ = inline_operations_;
  size_t size_ = kPrefixBytes;
  size_t capacity_ = kInlineBytes;
  std::unique_ptr<char[]> grown_operations_;
  char inline_operations_[kInlineBytes];
};

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_ATOMIC_CHANGE_H_
