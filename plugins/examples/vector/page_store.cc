#include "page_store.h"

#include <cstring>

namespace tenon::vectors {

tenon_status PageStore::WriteOut() {
  for (pages::PageId page = 0; page < images_.size(); ++page) {
    TENON_TRY(file_.CheckInterrupt());
    TENON_TRY(file_.WriteNewPage(page, images_[page]->bytes));
  }
  images_.clear();
  in_memory_ = false;
  return TENON_OK;
}

tenon_status PageStore::Hold(pages::PageId page, HeldPage& held) {
  if (!in_memory_) TENON_TRY(file_.LatchPage(page, TENON_LATCH_EXCLUSIVE, held.latch));
  held.id = page;
  held.bytes = in_memory_ ? images_[page]->bytes : held.latch.bytes();
  return TENON_OK;
}

tenon_status PageStore::HoldNew(HeldPage& held) {
  if (in_memory_) {
    images_.push_back(std::make_unique<Image>());
    return Hold(static_cast<pages::PageId>(images_.size() - 1), held);
  }
  TENON_TRY(file_.Allocate(held.latch));
  held.id = held.latch.page();
  held.bytes = held.latch.bytes();
  change_.Clear(held.latch.handle());
  return TENON_OK;
}

void PageStore::Write(const HeldPage& page, size_t offset, const void* data, size_t size) {
  if (!in_memory_) {
    change_.Write(page.latch.handle(), offset, data, size);
  } else if (size != 0) {
    std::memcpy(images_[page.id]->bytes + offset, data, size);
  }
}

}  // namespace tenon::vectors
