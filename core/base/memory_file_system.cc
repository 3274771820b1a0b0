#include "core/base/memory_file_system.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tenon {
namespace {

constexpr size_t kSectorBytes = 512;

std::string DirectoryOf(const std::string& path) { return path.substr(0, path.rfind('/')); }

Status Missing(const std::string& path) {
  return SqlError(sqlstate::kUndefinedFile, Quoted(path), " does not exist");
}

}  // namespace

struct MemoryFileSystem::Node {
  // Gives `durable` the current bytes of a range, as far as both reach.
  void Persist(size_t start, size_t end) {
    end = std::min({end, bytes.size(), durable.size()});
    if (start < end) std::memcpy(&durable[start], &bytes[start], end - start);
  }

  void Sync() {
    durable.resize(bytes.size());
    for (const auto& [start, end] : unsynced) Persist(start, end);
    unsynced.clear();
  }

  void LosePower(std::mt19937_64& random) {
    if (random() % 2 == 0) durable.resize(bytes.size());
    for (const auto& [start, end] : unsynced) {
      const uint64_t chance_in_four = random() % 5;
      for (size_t at = start - start % kSectorBytes; at < end; at += kSectorBytes) {
        if (random() % 4 < chance_in_four) Persist(at, at + kSectorBytes);
      }
    }
    unsynced.clear();
    bytes = durable;
    locked = false;
  }

  std::string bytes;
  std::string durable;
  std::vector<std::pair<size_t, size_t>> unsynced;
  uint64_t allocated = 0;
  bool locked = false;
};

class MemoryFileSystem::OpenFile : public File {
 public:
  OpenFile(MemoryFileSystem& system, std::shared_ptr<Node> node, std::string path)
      : system_(system), node_(std::move(node)), path_(std::move(path)) {
    ++system_.open_files_;
  }
  ~OpenFile() override {
    absl::MutexLock lock(&system_.mutex_);
    --system_.open_files_;
    if (has_lock_) node_->locked = false;
  }

  StatusOr<size_t> Read(uint64_t offset, std::span<char> into) override {
    absl::MutexLock lock(&system_.mutex_);
    RETURN_IF_ERROR(system_.CountOperation(path_));
    return offset >= node_->bytes.size() ? 0 : node_->bytes.copy(into.data(), into.size(), offset);
  }

  Status Write(uint64_t offset, std::string_view bytes) override {
    absl::MutexLock lock(&system_.mutex_);
    Status status = system_.CountOperation(path_);
    if (!status.ok()) bytes.remove_suffix(bytes.size() / 2);  // A failed write may be half done.
    const size_t end = offset + bytes.size();
    RETURN_IF_ERROR(system_.Allocate(*node_, end, path_));
    if (node_->bytes.size() < end) node_->bytes.resize(end);
    bytes.copy(node_->bytes.data() + offset, bytes.size());
    node_->unsynced.emplace_back(offset, end);
    return status;
  }

  Status Reserve(uint64_t offset, uint64_t size) override {
    absl::MutexLock lock(&system_.mutex_);
    RETURN_IF_ERROR(system_.CountOperation(path_));
    return system_.Allocate(*node_, offset + size, path_);
  }

  Status Truncate(uint64_t size) override {
    absl::MutexLock lock(&system_.mutex_);
    RETURN_IF_ERROR(system_.CountOperation(path_));
    if (size < node_->bytes.size()) node_->unsynced.emplace_back(size, node_->bytes.size());
    node_->bytes.resize(size);
    return OkStatus();
  }

  StatusOr<uint64_t> Size() override {
    absl::MutexLock lock(&system_.mutex_);
    return node_->bytes.size();
  }

  Status Sync() override {
    absl::MutexLock lock(&system_.mutex_, absl::Condition(&system_.syncs_may_run_));
    RETURN_IF_ERROR(system_.CountOperation(path_));
    if (!system_.IgnoresSyncOf(path_)) node_->Sync();
    return OkStatus();
  }

  StatusOr<bool> TryLock() override {
    absl::MutexLock lock(&system_.mutex_);
    if (node_->locked) return has_lock_;
    return node_->locked = has_lock_ = true;
  }

 private:
  MemoryFileSystem& system_;
  const std::shared_ptr<Node> node_;
  const std::string path_;
  bool has_lock_ = false;
};

MemoryFileSystem::MemoryFileSystem() = default;
MemoryFileSystem::~MemoryFileSystem() = default;

void MemoryFileSystem::LosePower(uint64_t seed) {
  absl::MutexLock lock(&mutex_);
  TENON_CHECK(open_files_ == 0);
  std::mt19937_64 random(seed);
  for (const NameChange& change : std::exchange(unsynced_changes_, {})) {
    if (random() % 2 == 0) Apply(change, durable_names_);
  }
  // A file that survived under two names becomes two files.
  for (auto& [name, node] : durable_names_) {
    node = std::make_shared<Node>(*node);
    node->LosePower(random);
  }
  names_ = durable_names_;
  operations_until_fault_ = 0;
  fault_lasts_ = fault_was_hit_ = false;
  free_bytes_ = -1;
}

void MemoryFileSystem::FailOperation(int64_t n, bool lasting) {
  absl::MutexLock lock(&mutex_);
  operations_until_fault_ = n;
  fault_lasts_ = lasting;
  fault_was_hit_ = false;
}

bool MemoryFileSystem::fault_was_hit() const {
  absl::MutexLock lock(&mutex_);
  return fault_was_hit_;
}

void MemoryFileSystem::LimitFreeSpace(int64_t bytes) {
  absl::MutexLock lock(&mutex_);
  free_bytes_ = bytes;
}

void MemoryFileSystem::IgnoreSyncsOf(std::string path) {
  absl::MutexLock lock(&mutex_);
  ignored_syncs_ = std::move(path);
}

void MemoryFileSystem::HoldSyncs(bool hold) {
  absl::MutexLock lock(&mutex_);
  syncs_may_run_ = !hold;
}

void MemoryFileSystem::LimitDescriptors(int count) {
  absl::MutexLock lock(&mutex_);
  max_open_files_ = count;
}

int MemoryFileSystem::open_file_count() const {
  absl::MutexLock lock(&mutex_);
  return open_files_;
}

bool MemoryFileSystem::IgnoresSyncOf(const std::string& path) const {
  if (!ignored_syncs_.ends_with('*')) return path == ignored_syncs_;
  return path.starts_with(std::string_view(ignored_syncs_).substr(0, ignored_syncs_.size() - 1));
}

Status MemoryFileSystem::CheckDescriptorIsFree(const std::string& path) const {
  if (open_files_ < max_open_files_) return OkStatus();
  return SqlError(sqlstate::kInsufficientResources, "no descriptor for ", Quoted(path));
}

void MemoryFileSystem::Deallocate(const std::string& path) {
  const auto found = names_.find(path);
  if (found == names_.end() || free_bytes_ < 0) return;
  free_bytes_ += static_cast<int64_t>(found->second->allocated);
}

Status MemoryFileSystem::CountOperation(const std::string& path) {
  const bool due = operations_until_fault_ > 0 && --operations_until_fault_ == 0;
  if (!due && !(fault_was_hit_ && fault_lasts_)) return OkStatus();
  fault_was_hit_ = true;
  return SqlError(sqlstate::kIoError, "injected fault on ", Quoted(path));
}

Status MemoryFileSystem::Allocate(Node& node, uint64_t end, const std::string& path) {
  if (end <= node.allocated) return OkStatus();
  if (free_bytes_ >= 0) {
    const auto needed = static_cast<int64_t>(end - node.allocated);
    if (needed > free_bytes_) return SqlError(sqlstate::kDiskFull, "no room for ", Quoted(path));
    free_bytes_ -= needed;
  }
  node.allocated = end;
  return OkStatus();
}

void MemoryFileSystem::Apply(const NameChange& change, Names& names) {
  names.erase(change.removed);
  if (change.node != nullptr) names[change.added] = change.node;
}

void MemoryFileSystem::ChangeNames(NameChange change) {
  Apply(change, names_);
  unsynced_changes_.push_back(std::move(change));
}

StatusOr<std::unique_ptr<File>> MemoryFileSystem::Open(const std::string& path, OpenMode mode) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(path));
  RETURN_IF_ERROR(CheckDescriptorIsFree(path));
  if (!names_.contains(path)) {
    if (mode == OpenMode::kExisting || !directories_.contains(DirectoryOf(path))) {
      return Missing(path);
    }
    ChangeNames({"", path, std::make_shared<Node>()});
  }
  return std::make_unique<OpenFile>(*this, names_[path], path);
}

Status MemoryFileSystem::Remove(const std::string& path) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(path));
  if (!names_.contains(path)) return Missing(path);
  Deallocate(path);
  ChangeNames({path, "", nullptr});
  return OkStatus();
}

Status MemoryFileSystem::Rename(const std::string& from, const std::string& to) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(from));
  if (!names_.contains(from)) return Missing(from);
  Deallocate(to);
  ChangeNames({from, to, names_[from]});
  return OkStatus();
}

Status MemoryFileSystem::CreateDirectory(const std::string& path) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(path));
  directories_.insert(path);
  return OkStatus();
}

StatusOr<std::vector<std::string>> MemoryFileSystem::List(const std::string& directory) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(directory));
  if (!directories_.contains(directory)) return Missing(directory);
  std::vector<std::string> found;
  const auto add = [&](const std::string& path) {
    if (DirectoryOf(path) == directory) found.push_back(path.substr(directory.size() + 1));
  };
  for (const auto& [path, node] : names_) add(path);
  for (const std::string& path : directories_) add(path);
  return found;
}

Status MemoryFileSystem::SyncDirectory(const std::string& directory) {
  absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(CountOperation(directory));
  RETURN_IF_ERROR(CheckDescriptorIsFree(directory));
  if (IgnoresSyncOf(directory)) return OkStatus();
  for (NameChange& change : std::exchange(unsynced_changes_, {})) {
    if (DirectoryOf(change.node != nullptr ? change.added : change.removed) == directory) {
      Apply(change, durable_names_);
    } else {
      unsynced_changes_.push_back(std::move(change));
    }
  }
  return OkStatus();
}

}  // namespace tenon
