// PluginFile's part in a build: writing pages past the pool and the log.
#include <condition_variable>
#include <mutex>
#include <utility>
#include <vector>

#include "core/index/plugin_file.h"
#include "core/storage/bulk_writer.h"

namespace tenon {

// Collects pages in a chunk. A full one is checksummed and written by the serving thread while the
// next one fills, or by the building thread if none serves.
class PluginFile::PageQueue {
 public:
  explicit PageQueue(DataFile& file) : writer_(file) {}

  // Room for the image of `page`.
  StatusOr<char*> Add(PageNumber page) {
    if (filling_.pages.size() == kChunkPages) RETURN_IF_ERROR(Submit());
    const size_t offset = filling_.pages.size() * kPageSize;
    filling_.pages.push_back(page);
    if (filling_.images.size() == offset) filling_.images.resize(offset + kPageSize);
    return &filling_.images[offset];
  }

  Status Finish() {
    RETURN_IF_ERROR(AwaitWritten(std::unique_lock(mutex_)));
    RETURN_IF_ERROR(Write(filling_));
    return writer_.Finish();
  }

  void Serve() {
    std::unique_lock lock(mutex_);
    is_served_ = true;
    for (;;) {
      changed_.wait(lock, [&] { return is_writing_ || is_dismissed_; });
      if (!is_writing_) break;
      lock.unlock();
      Status written = Write(writing_);
      lock.lock();
      outcome_.Update(std::move(written));
      is_writing_ = false;
      changed_.notify_all();
    }
    is_served_ = false;
  }

  void Dismiss() {
    const std::lock_guard lock(mutex_);
    is_dismissed_ = true;
    changed_.notify_all();
  }

 private:
  static constexpr size_t kChunkPages = 64;

  struct Chunk {
    std::vector<PageNumber> pages;
    std::vector<char> images;
  };

  Status AwaitWritten(std::unique_lock<std::mutex> lock) {
    changed_.wait(lock, [&] { return !is_writing_; });
    return outcome_;
  }

  Status Submit() {
    RETURN_IF_ERROR(AwaitWritten(std::unique_lock(mutex_)));
    std::unique_lock lock(mutex_);
    if (!is_served_ || is_dismissed_) {
      lock.unlock();
      return Write(filling_);
    }
    std::swap(filling_, writing_);
    is_writing_ = true;
    changed_.notify_all();
    return OkStatus();
  }

  Status Write(Chunk& chunk) try {
    for (size_t i = 0; i < chunk.pages.size(); ++i) {
      while (allocated_ <= chunk.pages[i]) allocated_ = writer_.Allocate() + 1;
      RETURN_IF_ERROR(writer_.Write(chunk.pages[i], &chunk.images[i * kPageSize]));
    }
    chunk.pages.clear();
    return OkStatus();
  } catch (const std::bad_alloc&) {
    return SqlError(sqlstate::kOutOfMemory, "out of memory");
  }

  Chunk filling_;
  // The serving thread's while `is_writing_`, and otherwise the building thread's.
  Chunk writing_;
  BulkWriter writer_;
  PageNumber allocated_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  bool is_served_ = false;
  bool is_dismissed_ = false;
  bool is_writing_ = false;
  Status outcome_;
};

void PluginFile::BeginBuild() {
  building_ = true;
  queue_ = std::make_shared<PageQueue>(*data_);
}

void PluginFile::ServeBuild() { queue_->Serve(); }
void PluginFile::DismissServer() { queue_->Dismiss(); }

StatusOr<char*> PluginFile::QueueNewPage(PageNumber page) {
  has_queued_ = true;
  return queue_->Add(page);
}

Status PluginFile::FinishBulkWriter() {
  building_ = has_queued_ = false;
  return queue_->Finish();
}

}  // namespace tenon
