#include "core/base/resource_owner.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tenon {
namespace {

constexpr size_t kFirstCapacity = 64;
constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

}  // namespace

size_t ResourceOwner::Home(Entry entry) const {
  uint64_t hash = (entry.handle + reinterpret_cast<uintptr_t>(entry.kind)) * kGoldenRatio;
  hash = (hash ^ hash >> 32) * kGoldenRatio;
  return hash >> (std::countl_zero(capacity_) + 1);
}

// The entry's slot, or the empty one where it belongs.
ResourceOwner::Slot& ResourceOwner::Probe(Entry entry) {
  for (size_t at = Home(entry);; at = (at + 1) & (capacity_ - 1)) {
    const Entry& found = table_[at].entry;
    if (found.kind == nullptr || (found.handle == entry.handle && found.kind == entry.kind)) {
      return table_[at];
    }
  }
}

void ResourceOwner::MoveRecentToTable() {
  if (2 * (used_slots_ + kRecent) > capacity_) {
    const size_t old_capacity = std::exchange(capacity_, std::max(kFirstCapacity, 2 * capacity_));
    const auto old = std::exchange(table_, std::make_unique<Slot[]>(capacity_));
    for (size_t i = 0; i < old_capacity; ++i) {
      if (old[i].entry.kind != nullptr) Probe(old[i].entry) = old[i];
    }
  }
  for (const Entry& entry : recent_) __builtin_prefetch(&table_[Home(entry)]);
  for (const Entry& entry : recent_) {
    Slot& slot = Probe(entry);
    slot.entry = entry;
    if (slot.count++ == 0) ++used_slots_;
  }
  table_count_ += std::exchange(recent_count_, 0);
}

bool ResourceOwner::ForgetInTable(Entry entry) {
  if (table_count_ == 0) return false;
  Slot& slot = Probe(entry);
  if (slot.entry.kind == nullptr) return false;
  --table_count_;
  if (--slot.count > 0) return true;
  // Later entries of the run move up, so that there are no tombstones to slow probes down.
  const size_t mask = capacity_ - 1;
  size_t hole = &slot - table_.get();
  for (size_t at = (hole + 1) & mask; table_[at].entry.kind != nullptr; at = (at + 1) & mask) {
    if (((at - Home(table_[at].entry)) & mask) >= ((at - hole) & mask)) {
      table_[hole] = table_[at];
      hole = at;
    }
  }
  table_[hole] = {};
  --used_slots_;
  return true;
}

bool ResourceOwner::ForgetOlder(Entry entry) {
  if (ForgetInTable(entry)) return true;
  for (ResourceOwner* above = parent_; above != nullptr; above = above->parent_) {
    if (above->ForgetRecent(entry) || above->ForgetInTable(entry)) return true;
  }
  return false;
}

template <typename Take>
void ResourceOwner::Drain(Take take) {
  for (size_t i = std::exchange(recent_count_, 0); i-- > 0;) take(recent_[i]);
  if (capacity_ == 0) return;
  for (size_t i = 0; i < capacity_; ++i) {
    for (size_t n = 0; n < table_[i].count; ++n) take(table_[i].entry);
  }
  table_.reset();
  capacity_ = used_slots_ = table_count_ = 0;
}

void ResourceOwner::ReleaseAll(const LeakReporter& report) {
  const auto release = [](Entry entry) { entry.kind->release(entry.kind->context, entry.handle); };
  if (!report) return Drain(release);
  Drain([&](Entry entry) {
    report(*entry.kind, entry.handle);
    release(entry);
  });
}

void ResourceOwner::PassToParent() {
  Drain([this](Entry entry) {
    parent_->Reserve();
    parent_->Remember(*entry.kind, entry.handle);
  });
}

}  // namespace tenon
