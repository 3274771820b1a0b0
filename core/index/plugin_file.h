// The host's side of tenon_file.
#ifndef TENON_CORE_INDEX_PLUGIN_FILE_H_
#define TENON_CORE_INDEX_PLUGIN_FILE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "core/base/status.h"
#include "core/storage/data_file.h"
#include "tenon/abi/storage.h"

namespace tenon {
class PluginFile;
class SessionContext;
}  // namespace tenon

struct tenon_file {};

struct tenon_latch {
  const char* bytes() const { return exclusive.held() ? exclusive.bytes() : shared.bytes(); }
  tenon::PageNumber page() const { return exclusive.held() ? exclusive.page() : shared.page(); }

  tenon::PluginFile* file = nullptr;  // Null while the slot is free.
  tenon::WriteGuard exclusive;
  tenon::ReadGuard shared;
  bool may_be_unused = false;  // It was allocated or freed under this latch.
};

namespace tenon {

inline tenon_page_view ViewOf(const OptimisticPage& page) {
  static_assert(offsetof(Frame, version) == 0);
  return {reinterpret_cast<const uint8_t*>(page.bytes),
          reinterpret_cast<const uint64_t*>(page.frame), page.version};
}

inline OptimisticPage OptimisticPageOf(const tenon_page_view& view) {
  return {reinterpret_cast<const char*>(view.bytes), reinterpret_cast<const Frame*>(view.version),
          view.seen};
}

// One session's use of a plugin's file: its latches, and the reuse of its pages.
//
// The host's part of each page's header says whether the page is in use. The list of those that
// are not lives in memory, and the first vacuum after a start makes it again.
class PluginFile : public tenon_file {
 public:
  PluginFile(SessionContext& session, std::shared_ptr<DataFile> data, std::string name);
  PluginFile(const PluginFile&) = delete;
  PluginFile& operator=(const PluginFile&) = delete;
  ~PluginFile();

  static PluginFile& From(tenon_file* handle) { return *static_cast<PluginFile*>(handle); }

  SessionContext& session() const { return session_; }
  DataFile& data() const { return *data_; }

  // As the functions of tenon_storage_api.
  StatusOr<tenon_latch*> LatchPage(PageNumber page, uint32_t mode);
  tenon_latch* TryUpgrade(const tenon_page_view& view);
  StatusOr<tenon_latch*> Allocate();
  void Unlatch(tenon_latch& latch);
  Status Change(std::span<const tenon_page_step> steps);
  Status WriteNewPage(PageNumber page, const void* bytes);
  Status Damaged(PageNumber page, std::string_view problem) const;

  // Between these two, WriteNewPage is allowed. Any other use of the pages ends it early.
  void BeginBuild();
  Status EndBulkWriting() { return has_queued_ ? FinishBulkWriter() : OkStatus(); }
  Status EndBuild();
  // For one other thread during a build: writes the new pages until the builder dismisses it.
  void ServeBuild();
  void DismissServer();

  // Finds the unused pages, unless that has been done since the server started.
  Status FindUnusedPages();

  uint32_t latches_held() const { return latches_held_; }
  uint64_t latches_taken() const { return latches_taken_; }
  void ReleaseLatches();

 private:
  class PageQueue;
  class UnusedPages;

  UnusedPages& unused() const;
  tenon_latch* Hold(WriteGuard exclusive, ReadGuard shared = {});
  Status CheckLatchCount() const;
  StatusOr<WriteGuard> TakeUnusedPage();
  StatusOr<char*> QueueNewPage(PageNumber page);
  Status FinishBulkWriter();

  SessionContext& session_;
  const std::shared_ptr<DataFile> data_;
  const std::string name_;
  std::shared_ptr<PageQueue> queue_;
  bool has_queued_ = false;
  bool building_ = false;
  uint32_t latches_held_ = 0;
  uint64_t latches_taken_ = 0;
  std::array<tenon_latch, TENON_MAX_LATCHES> latches_;
};

}  // namespace tenon

#endif  // TENON_CORE_INDEX_PLUGIN_FILE_H_
