// An index's pages, which are in the buffer pool or, while it is built, in private memory.
#ifndef TENON_EXAMPLES_VECTOR_PAGE_STORE_H_
#define TENON_EXAMPLES_VECTOR_PAGE_STORE_H_

#include <tenon/pages.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace tenon::vectors {

// A page that is held for changing, until destruction.
struct HeldPage {
  pages::PageId id = TENON_NO_PAGE;
  const uint8_t* bytes = nullptr;
  pages::Latch latch;
};

class PageStore {
 public:
  explicit PageStore(tenon_file* file) : file_(file), change_(file_) {}

  const pages::File& file() const { return file_; }

  // Keeps the pages of a new file in memory, unlogged, until WriteOut.
  void KeepInMemory() { in_memory_ = true; }
  size_t MemoryBytes() const { return images_.size() * sizeof(Image); }
  tenon_status WriteOut();

  tenon_status View(pages::PageId page, tenon_page_view& view) const {
    if (!in_memory_) return file_.View(page, view);
    view = {images_[page]->bytes, &kFixedVersion, kFixedVersion};
    return TENON_OK;
  }

  tenon_status Hold(pages::PageId page, HeldPage& held);
  // Holds a new page, which reads as zeros after the next Commit.
  tenon_status HoldNew(HeldPage& held);

  // The writes up to a Commit are one atomic change. `data` must stay put until then.
  void Write(const HeldPage& page, size_t offset, const void* data, size_t size);
  tenon_status Commit() { return change_.Commit(); }

 private:
  struct alignas(64) Image {
    uint8_t bytes[pages::kPageBytes];
  };
  static constexpr uint64_t kFixedVersion = 0;

  pages::File file_;
  pages::Change change_;
  bool in_memory_ = false;
  std::vector<std::unique_ptr<Image>> images_;
};

}  // namespace tenon::vectors

#endif  // TENON_EXAMPLES_VECTOR_PAGE_STORE_H_
