#include "core/txn/locker.h"

#include <algorithm>
#include <bit>

#include "core/txn/lock_manager.h"

namespace tenon {

std::string_view LockModeName(LockMode mode) {
  constexpr std::string_view kNames[] = {
      "AccessShareLock", "RowShareLock",          "RowExclusiveLock", "ShareUpdateExclusiveLock",
      "ShareLock",       "ShareRowExclusiveLock", "ExclusiveLock",    "AccessExclusiveLock"};
  return kNames[static_cast<int>(mode)];
}

ModeSet ConflictsOf(LockMode mode) {
  // The rightmost bit is ACCESS SHARE.
  constexpr ModeSet kConflicts[] = {0b10000000, 0b11000000, 0b11110000, 0b11111000,
                                    0b11101100, 0b11111100, 0b11111110, 0b11111111};
  return kConflicts[static_cast<int>(mode)];
}

Locker::Locker(LockManager& manager, uint32_t session, Interrupt& interrupt,
               const Transaction::Options& options)
    : manager_(manager), session_(session), interrupt_(interrupt), options_(options) {
  manager_.Add(*this);
}

Locker::~Locker() {
  ReleaseTo(0);
  UnlockAllOfSession(/*only_advisory=*/false);
  manager_.Remove(*this);
}

size_t Locker::Find(const LockTag& tag) const {
  if (held_.size() > kLinearLimit) {
    const auto found = positions_.find(tag);
    return found == positions_.end() ? kAbsent : found->second;
  }
  for (size_t i = 0; i < held_.size(); ++i) {
    if (held_[i].tag == tag) return i;
  }
  return kAbsent;
}

void Locker::Record(size_t position, const LockTag& tag, LockMode mode, bool local) {
  if (position == kAbsent) {
    position = held_.size();
    held_.push_back({tag, 0, 0});
    if (held_.size() > kLinearLimit) {
      for (size_t i = positions_.size(); i < held_.size(); ++i) positions_[held_[i].tag] = i;
    }
  }
  held_[position].modes |= ModeBit(mode);
  if (local) held_[position].local_modes |= ModeBit(mode);
  grants_.push_back({static_cast<uint32_t>(position), ModeBit(mode)});
}

StatusOr<bool> Locker::Lock(const LockTag& tag, LockMode mode, LockScope scope, bool wait) {
  if (scope == LockScope::kSession) {
    const auto found = session_counts_.find(tag);
    if (found == session_counts_.end() || found->second[static_cast<int>(mode)] == 0) {
      ASSIGN_OR_RETURN(const bool granted, manager_.Acquire(*this, tag, mode, wait));
      if (!granted) return false;
    }
    ++session_counts_[tag][static_cast<int>(mode)];
    return true;
  }
  const size_t position = Find(tag);
  if (position != kAbsent && (held_[position].modes & ModeBit(mode)) != 0) return true;
  if (mode <= LockMode::kRowExclusive && !tag.is_advisory()) {
    // A strong locker counts itself and then takes our latch, so one of us sees the other.
    LatchHolder hold(latch_);
    if (!manager_.MayHaveStrongLock(tag)) [[likely]] {
      Record(position, tag, mode, /*local=*/true);
      return true;
    }
  }
  ASSIGN_OR_RETURN(const bool granted, manager_.Acquire(*this, tag, mode, wait));
  if (!granted) return false;
  LatchHolder hold(latch_);
  Record(Find(tag), tag, mode, /*local=*/false);
  return true;
}

bool Locker::Holds(const LockTag& tag, LockMode mode) const {
  const size_t position = Find(tag);
  if (position != kAbsent && (held_[position].modes & ModeBit(mode)) != 0) return true;
  const auto found = session_counts_.find(tag);
  return found != session_counts_.end() && found->second[static_cast<int>(mode)] > 0;
}

bool Locker::UnlockSession(const LockTag& tag, LockMode mode) {
  const auto found = session_counts_.find(tag);
  if (found == session_counts_.end() || found->second[static_cast<int>(mode)] == 0) return false;
  if (--found->second[static_cast<int>(mode)] == 0) manager_.Release(*this, {{{tag, mode}}});
  if (found->second == decltype(found->second){}) session_counts_.erase(found);
  return true;
}

void Locker::UnlockAllOfSession(bool only_advisory) {
  absl::erase_if(session_counts_, [&](const auto& entry) {
    if (only_advisory && !entry.first.is_advisory()) return false;
    for (int mode = 0; mode < kLockModeCount; ++mode) {
      if (entry.second[mode] > 0) manager_.Release(*this, {{{entry.first, LockMode(mode)}}});
    }
    return true;
  });
}

void Locker::UnlockEarly(const LockTag& tag, LockMode mode) {
  const size_t position = Find(tag);
  const auto grant = std::find_if(grants_.rbegin(), grants_.rend(), [&](const Grant& each) {
    return each.held == position && each.mode == ModeBit(mode);
  });
  if (grant == grants_.rend()) return;
  grant->mode = 0;
  latch_.Lock();
  Held& held = held_[position];
  const bool local = (held.local_modes & ModeBit(mode)) != 0;
  held.modes &= ~ModeBit(mode);
  held.local_modes &= ~ModeBit(mode);
  latch_.Unlock();
  if (!local) manager_.Release(*this, {{{tag, mode}}});
}

void Locker::ReleaseTo(size_t mark) {
  if (grants_.size() <= mark) return;
  {
    LatchHolder hold(latch_);
    for (; grants_.size() > mark; grants_.pop_back()) {
      const Grant grant = grants_.back();
      Held& held = held_[grant.held];
      if ((grant.mode & ~held.local_modes) != 0) {
        releasing_.emplace_back(held.tag, LockMode(std::countr_zero(grant.mode)));
      }
      held.modes &= ~grant.mode;
      held.local_modes &= ~grant.mode;
    }
    if (mark == 0) {
      if (held_.size() > kLinearLimit) positions_.erase(positions_.begin(), positions_.end());
      held_.clear();
    }
  }
  if (!releasing_.empty()) {
    manager_.Release(*this, releasing_);
    releasing_.clear();
  }
  if (mark == 0) {
    generation_.store(generation_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  }
}

}  // namespace tenon
