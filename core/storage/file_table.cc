#include "core/storage/file_table.h"

#include <algorithm>
#include <charconv>
#include <future>
#include <utility>

#include "core/storage/buffer_pool.h"
#include "core/storage/encoding.h"
#include "core/storage/storage.h"
#include "core/storage/wal.h"

namespace tenon {
namespace {

// A sync or an unlink mostly waits for the file system's journal, and concurrent ones share that
// wait. Returns one of the failures.
template <typename Work>
Status ForEachOverlapped(size_t count, const Work& work) {
  constexpr size_t kMaxThreads = 16;
  constexpr size_t kFilesPerThread = 8;
  std::atomic<size_t> next = 0;
  const auto run = [&]() -> Status {
    for (size_t i = next++; i < count; i = next++) RETURN_IF_ERROR(work(i));
    return OkStatus();
  };
  std::vector<std::future<Status>> helpers;
  for (size_t i = 1; i < std::min(count / kFilesPerThread, kMaxThreads); ++i) {
    helpers.push_back(std::async(std::launch::async | std::launch::deferred, run));
  }
  Status status = run();
  for (std::future<Status>& helper : helpers) status.Update(helper.get());
  return status;
}

}  // namespace

std::string FileTable::PathOf(const DataFile& file) const {
  return Cat(storage_.options().directory, "/", file.name());
}

std::shared_ptr<DataFile> FileTable::Find(FileId id) const {
  absl::ReaderMutexLock lock(&mutex_);
  const auto found = files_.find(id);
  return found == files_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<DataFile>> FileTable::List() const {
  std::vector<std::shared_ptr<DataFile>> list;
  {
    absl::ReaderMutexLock lock(&mutex_);
    list.reserve(files_.size());
    for (const auto& [id, file] : files_) list.push_back(file);
  }
  std::sort(list.begin(), list.end(), [](auto& a, auto& b) { return a->id() < b->id(); });
  return list;
}

std::shared_ptr<DataFile> FileTable::Add(FileId id) {
  absl::MutexLock lock(&mutex_);
  next_id_ = std::max(next_id_, id + 2);
  if (!files_.contains(id)) {
    for (const FileId each : {id, id + 1}) {
      files_[each] = std::make_shared<DataFile>(storage_, each, 0);
    }
  }
  return files_[id];
}

StatusOr<std::shared_ptr<DataFile>> FileTable::Create() {
  FileId id = 0;
  {
    absl::MutexLock lock(&mutex_);
    if (next_id_ >= UINT32_MAX - 2) {
      return SqlError(sqlstate::kProgramLimitExceeded, "all file ids have been used");
    }
    id = std::exchange(next_id_, next_id_ + 2);
  }
  // In the table before it is in the log, so that no checkpoint can miss both.
  std::shared_ptr<DataFile> file = Add(id);
  std::string record(1, static_cast<char>(RecordKind::kCreateFile));
  PutNumber(record, id);
  if (const auto logged = storage_.wal().Append(record); !logged.ok()) {
    Drop(id);
    return logged.status();
  }
  return file;
}

void FileTable::Keep(FileId id, bool keep) {
  absl::MutexLock lock(&mutex_);
  if (const auto found = files_.find(id); found != files_.end()) found->second->committed_ = keep;
}

void FileTable::Drop(FileId id) {
  std::shared_ptr<DataFile> pair[2];
  {
    absl::MutexLock lock(&mutex_);
    if (id % 2 != 0 || !files_.contains(id)) return;
    for (FileId i = 0; i < 2; ++i) pair[i] = std::move(files_.extract(id + i).mapped());
  }
  for (const std::shared_ptr<DataFile>& file : pair) {
    file->dropped_ = true;
    storage_.pool().Discard(*file, 0, file->page_count());
    Unlink(*file);
  }
}

void FileTable::DropAll(std::span<const FileId> ids) {
  ForEachOverlapped(ids.size(), [&](size_t i) {
    Drop(ids[i]);
    return OkStatus();
  }).IgnoreError();
}

std::shared_ptr<DataFile> FileTable::CreateTemporary() {
  absl::MutexLock lock(&mutex_);
  return std::make_shared<DataFile>(storage_, next_temporary_id_++, 0, /*temporary=*/true);
}

void FileTable::Unlink(DataFile& file) {
  std::shared_ptr<File> descriptor;  // Closed last and outside the lock: that frees the blocks.
  {
    absl::MutexLock lock(&mutex_);
    file.unlinked_ = true;
    descriptor = std::move(file.descriptor_);
    if (descriptor != nullptr) std::erase(open_, &file);
    if (!file.maybe_on_disk_) return;
  }
  storage_.options().file_system->Remove(PathOf(file)).IgnoreError();
}

void FileTable::CloseOneDescriptor() {
  while (true) {
    clock_hand_ = (clock_hand_ + 1) % open_.size();
    DataFile* file = open_[clock_hand_];
    if (std::exchange(file->recently_used_, false)) continue;
    file->descriptor_.reset();
    open_[clock_hand_] = open_.back();
    open_.pop_back();
    return;
  }
}

StatusOr<std::shared_ptr<File>> FileTable::Descriptor(DataFile& file, OpenMode mode) {
  absl::MutexLock lock(&mutex_);
  if (file.descriptor_ == nullptr) {
    if (file.unlinked_) {
      return SqlError(sqlstate::kUndefinedFile, "file ", Quoted(file.name()), " has been dropped");
    }
    if (!open_.empty() && open_.size() >= storage_.options().max_open_files) CloseOneDescriptor();
    FileSystem& system = *storage_.options().file_system;
    StatusOr<std::unique_ptr<File>> opened = system.Open(PathOf(file), mode);
    while (HasSqlState(opened.status(), sqlstate::kInsufficientResources) && !open_.empty()) {
      CloseOneDescriptor();
      opened = system.Open(PathOf(file), mode);
    }
    ASSIGN_OR_RETURN(file.descriptor_, std::move(opened));
    file.maybe_on_disk_ = true;
    open_.push_back(&file);
  }
  file.recently_used_ = true;
  return file.descriptor_;
}

Status FileTable::Sync(DataFile& file) {
  // Whoever finds the flag clear must not return before the sync that cleared it has.
  LatchHolder hold(file.sync_latch_);
  if (!storage_.options().fsync || !file.needs_sync_) return OkStatus();
  const auto descriptor = Descriptor(file, OpenMode::kExisting);
  if (!descriptor.ok()) return file.dropped() ? OkStatus() : descriptor.status();
  file.needs_sync_ = false;
  const Status synced = (*descriptor)->Sync();
  return synced.ok() ? synced : storage_.wal().Fail(synced);
}

Status FileTable::SyncAll() {
  if (!storage_.options().fsync) return OkStatus();
  std::vector<std::shared_ptr<DataFile>> files = List();
  std::erase_if(files, [](const std::shared_ptr<DataFile>& file) {
    LatchHolder hold(file->sync_latch_);  // See Sync.
    return !file->needs_sync_;
  });
  return ForEachOverlapped(files.size(), [&](size_t i) { return Sync(*files[i]); });
}

Status FileTable::SyncDirectory() {
  const StorageOptions& options = storage_.options();
  if (!options.fsync) return OkStatus();
  return storage_.wal().CheckSync(
      options.file_system->SyncDirectory(Cat(options.directory, "/", kDataDirectory)));
}

std::string FileTable::Save() const {
  const std::vector<std::shared_ptr<DataFile>> files = List();
  std::vector<PageNumber> sizes;
  sizes.reserve(files.size());
  for (const auto& file : files) {
    LatchHolder hold(file->extension_latch_);  // A new size may be logged and not yet set.
    sizes.push_back(file->page_count());
  }
  absl::MutexLock lock(&mutex_);
  std::string saved;
  PutNumber(saved, next_id_);
  for (size_t i = 0; i < files.size(); i += 2) {
    PutNumber(saved, files[i]->id());
    PutNumber(saved, files[i]->committed_ ? 1 : 0);
    PutNumber(saved, sizes[i]);
    PutNumber(saved, sizes[i + 1]);
  }
  return saved;
}

bool FileTable::Restore(std::string_view saved) {
  absl::MutexLock lock(&mutex_);
  Decoder decoder(saved);
  next_id_ = static_cast<FileId>(decoder.Number());
  while (decoder.more()) {
    const auto id = static_cast<FileId>(decoder.Number());
    const bool committed = decoder.Number() != 0;
    for (const FileId each : {id, id + 1}) {
      files_[each] =
          std::make_shared<DataFile>(storage_, each, static_cast<PageNumber>(decoder.Number()));
    }
    files_[id]->committed_ = committed;
  }
  return decoder.ok();
}

Status FileTable::RemoveOrphans() {
  for (const auto& file : List()) {
    if (file->id() % 2 == 0 && !file->committed_) Drop(file->id());
  }
  FileSystem& system = *storage_.options().file_system;
  for (const std::string_view folder : {kDataDirectory, kTempDirectory}) {
    const std::string directory = Cat(storage_.options().directory, "/", folder);
    ASSIGN_OR_RETURN(const std::vector<std::string> names, system.List(directory));
    for (const std::string& name : names) {
      FileId id = 0;
      std::from_chars(name.data(), name.data() + name.size(), id);
      if (name != Cat(id)) continue;
      const std::shared_ptr<DataFile> file = folder == kDataDirectory ? Find(id) : nullptr;
      if (file == nullptr) {
        RETURN_IF_ERROR(system.Remove(Cat(directory, "/", name)));
      } else {
        file->maybe_on_disk_ = true;
      }
    }
  }
  return OkStatus();
}

}  // namespace tenon
