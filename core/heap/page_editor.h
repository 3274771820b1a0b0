#ifndef TENON_CORE_HEAP_PAGE_EDITOR_H_
#define TENON_CORE_HEAP_PAGE_EDITOR_H_

#include <cstddef>
#include <cstdint>

#include "core/base/status.h"
#include "core/heap/heap.h"
#include "core/heap/heap_page.h"
#include "core/storage/atomic_change.h"

namespace tenon {

// Latches a page of `file` with room for a row of `size` bytes and, unless it is empty, `spare`
// more.
StatusOr<WriteGuard> FindRoom(HeapFile& file, size_t size, size_t spare, Access access);

// Collects new rows and header changes for one latched heap page, and logs them as one record.
class PageEditor {
 public:
  explicit PageEditor(HeapFile& file) : file_(file), change_(file.data->storage()) {}
  // Starts on a page. The guard must stay where it is until Commit.
  void Begin(const WriteGuard& page);

  // Room for a row, to be filled in before Commit, or null if it would leave less than `spare`.
  char* AddRow(size_t size, size_t spare, RowId& id);
  // Replaces what a row's header says about its deleter.
  void SetDeleter(Slot slot, const RowHeader& header);
  // The page is no longer all-visible afterwards.
  Status Commit();

 private:
  uint32_t TakeSlot(size_t size);

  HeapFile& file_;
  const WriteGuard* page_ = nullptr;
  HeapPageHeader header_{};
  uint32_t last_new_slot_ = 0;
  uint32_t first_appended_slot_ = 0;
  AtomicChange change_;
  char draft_[kPageSize];  // New slots and rows, where they will be in the page.
};

}  // namespace tenon

#endif  // TENON_CORE_HEAP_PAGE_EDITOR_H_
