#include "core/heap/page_editor.h"

#include <cstring>

namespace tenon {

StatusOr<WriteGuard> FindRoom(HeapFile& file, size_t size, size_t spare, Access access) {
  const size_t wanted = std::min(size + spare, kMaxRowSize);
  PageNumber page = file.insert_page.load(std::memory_order_relaxed);
  const PageNumber remembered = page;
  // After a crash nothing is known, and the last page is the likeliest to have room.
  if (page >= file.data->page_count()) page = file.data->page_count() - 1;
  while (page != kNoPage) {
    ASSIGN_OR_RETURN(WriteGuard guard, file.data->LockForWrite(page, access));
    const size_t room = HeapPage(guard.bytes()).room();
    if (room >= wanted) {
      if (page != remembered) file.insert_page.store(page, std::memory_order_relaxed);
      return guard;
    }
    guard.Release();
    file.free_space.Record(page, room);
    page = file.free_space.Find(wanted, file.data->page_count());
  }
  ASSIGN_OR_RETURN(WriteGuard guard, file.data->Extend(access));
  file.insert_page.store(guard.page(), std::memory_order_relaxed);
  return guard;
}

void PageEditor::Begin(const WriteGuard& page) {
  page_ = &page;
  header_ = HeapPage(page.bytes()).header();
  last_new_slot_ = 0;
  first_appended_slot_ = header_.slot_count + 1;
}

// 0 if there is no slot, or `size` bytes do not fit beside it.
uint32_t PageEditor::TakeSlot(size_t size) {
  const size_t used = SlotOffset(header_.slot_count + 1) + header_.row_bytes;
  if (used + size > kPageSize) return 0;
  if ((header_.flags & HeapPageHeader::kMayHaveUnusedSlots) != 0) {
    const HeapPage page(page_->bytes());
    for (uint32_t number = last_new_slot_ + 1; number < first_appended_slot_; ++number) {
      if (page.slot(number).unused()) return number;
    }
    header_.flags &= ~HeapPageHeader::kMayHaveUnusedSlots;
  }
  if (header_.slot_count == kMaxRowsPerPage || used + size + sizeof(Slot) > kPageSize) return 0;
  return ++header_.slot_count;
}

char* PageEditor::AddRow(size_t size, size_t spare, RowId& id) {
  const uint32_t number = TakeSlot(size + spare);
  if (number == 0) return nullptr;
  last_new_slot_ = number;
  header_.row_bytes += size;
  const Slot slot{static_cast<uint16_t>(kPageSize - header_.row_bytes),
                  static_cast<uint16_t>(size)};
  if (number < first_appended_slot_) {
    change_.WriteValue(*page_, SlotOffset(number), slot);
  } else {
    Store(draft_ + SlotOffset(number), slot);
  }
  id = MakeRowId(page_->page(), number);
  return draft_ + slot.offset;
}

void PageEditor::SetDeleter(Slot slot, const RowHeader& header) {
  constexpr size_t kStart = offsetof(RowHeader, deleter);
  constexpr size_t kEnd = offsetof(RowHeader, insert_command);
  change_.Write(*page_, slot.offset + kStart,
                {reinterpret_cast<const char*>(&header) + kStart, kEnd - kStart});
}

Status PageEditor::Commit() {
  const HeapPageHeader old = HeapPage(page_->bytes()).header();
  const auto write_draft = [&](size_t start, size_t end) {
    if (start < end) change_.Write(*page_, start, {draft_ + start, end - start});
  };
  write_draft(SlotOffset(first_appended_slot_), SlotOffset(header_.slot_count + 1));
  write_draft(kPageSize - header_.row_bytes, kPageSize - old.row_bytes);
  if ((old.flags & HeapPageHeader::kAllVisible) != 0) file_.visibility.Clear(page_->page());
  header_.flags &= ~HeapPageHeader::kAllVisible;
  if (std::memcmp(&old, &header_, sizeof old) != 0) {
    change_.WriteValue(*page_, kPageHeaderSize, header_);
  }
  return change_.Commit();
}

}  // namespace tenon
