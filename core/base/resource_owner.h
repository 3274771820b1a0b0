#ifndef TENON_CORE_BASE_RESOURCE_OWNER_H_
#define TENON_CORE_BASE_RESOURCE_OWNER_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace tenon {

// One sort of resource. It outlives every owner that holds one.
struct ResourceKind {
  const char* name;
  // Must not fail, or use the owner.
  void (*release)(void* context, uint64_t handle);
  void* context = nullptr;
};

// Tracks what a piece of work holds, so that all is released however the work ends. Each step takes
// constant time in any order: the newest few are in an array and the rest in a hash table. Any
// handle is legal, also more than once. Not thread-safe.
class ResourceOwner {
 public:
  using LeakReporter = std::function<void(const ResourceKind&, uint64_t handle)>;

  // `parent` owns the enclosing piece of work, and outlives this object.
  explicit ResourceOwner(ResourceOwner* parent = nullptr) : parent_(parent) {}
  ResourceOwner(const ResourceOwner&) = delete;
  ResourceOwner& operator=(const ResourceOwner&) = delete;
  ~ResourceOwner() { ReleaseAll(); }

  // Makes room for one Remember. Call it before acquiring the resource.
  void Reserve() {
    if (recent_count_ == kRecent) [[unlikely]]
      MoveRecentToTable();
  }
  void Remember(const ResourceKind& kind, uint64_t handle) {
    recent_[recent_count_++] = {&kind, handle};
  }
  // Stops tracking a resource without releasing it, here or in an ancestor. False if none has it.
  bool Forget(const ResourceKind& kind, uint64_t handle) {
    return ForgetRecent({&kind, handle}) || ForgetOlder({&kind, handle});
  }

  // Releases everything, in no particular order, telling `report` of each first.
  void ReleaseAll(const LeakReporter& report = nullptr);
  // Hands everything over to the parent.
  void PassToParent();
  size_t size() const { return recent_count_ + table_count_; }

 private:
  static constexpr size_t kRecent = 16;
  struct Entry {
    const ResourceKind* kind;  // Null in an empty slot of the table.
    uint64_t handle;
  };
  struct Slot {
    Entry entry;
    size_t count;
  };

  bool ForgetRecent(Entry entry) {
    for (size_t i = recent_count_; i-- > 0;) {
      if (recent_[i].handle == entry.handle && recent_[i].kind == entry.kind) {
        recent_[i] = recent_[--recent_count_];
        return true;
      }
    }
    return false;
  }
  bool ForgetOlder(Entry entry);
  template <typename Take>
  void Drain(Take take);
  void MoveRecentToTable();
  bool ForgetInTable(Entry entry);
  size_t Home(Entry entry) const;
  Slot& Probe(Entry entry);

  ResourceOwner* const parent_;
  // Not of a handle's type, so that storing a handle cannot alias it.
  uint32_t recent_count_ = 0;
  Entry recent_[kRecent];
  std::unique_ptr<Slot[]> table_;
  size_t capacity_ = 0;  // A power of two.
  size_t used_slots_ = 0;
  size_t table_count_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_RESOURCE_OWNER_H_
