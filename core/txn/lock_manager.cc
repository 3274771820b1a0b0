#include "core/txn/lock_manager.h"

#include <algorithm>
#include <chrono>

namespace tenon {
namespace {

using std::chrono::steady_clock;

constexpr std::chrono::milliseconds kPollInterval{10};

}  // namespace

ModeSet LockManager::Holder::modes() const {
  ModeSet set = 0;
  for (int mode = 0; mode < kLockModeCount; ++mode) set |= counts[mode] != 0 ? 1 << mode : 0;
  return set;
}

void LockManager::Add(Locker& locker) {
  LatchHolder hold(mutex_);
  lockers_.resize(std::max<size_t>(lockers_.size(), locker.session_ + 1));
  lockers_[locker.session_] = &locker;
}

void LockManager::Remove(Locker& locker) {
  LatchHolder hold(mutex_);
  lockers_[locker.session_] = nullptr;
  for (Locker* watcher : locker.watchers_) {
    watcher->awaited_session_ = nullptr;
    watcher->interrupt_.Wake();
  }
}

void LockManager::Grant(Entry& entry, Locker& locker, LockMode mode) {
  auto holder = std::find_if(entry.holders.begin(), entry.holders.end(),
                             [&](const Holder& each) { return each.locker == &locker; });
  if (holder == entry.holders.end()) holder = entry.holders.insert(holder, {&locker, {}});
  ++holder->counts[static_cast<int>(mode)];
}

bool LockManager::ConflictsWithHolders(const Entry& entry, const Locker& locker, LockMode mode) {
  return std::any_of(entry.holders.begin(), entry.holders.end(), [&](const Holder& holder) {
    return holder.locker != &locker && (holder.modes() & ConflictsOf(mode)) != 0;
  });
}

void LockManager::AdoptLocalLocks(const LockTag& tag, Entry& entry) {
  for (Locker* locker : lockers_) {
    if (locker == nullptr) continue;
    LatchHolder hold(locker->latch_);
    const size_t position = locker->Find(tag);
    if (position == Locker::kAbsent) continue;
    const ModeSet modes = std::exchange(locker->held_[position].local_modes, 0);
    for (int mode = 0; mode < kLockModeCount; ++mode) {
      if ((modes >> mode & 1) != 0) Grant(entry, *locker, LockMode(mode));
    }
  }
}

StatusOr<bool> LockManager::Acquire(Locker& locker, const LockTag& tag, LockMode mode, bool wait) {
  LatchHolder hold(mutex_);
  Entry& entry = entries_[tag];
  if (IsStrong(tag, mode)) {
    ++strong_counts_[Partition(tag)];
    AdoptLocalLocks(tag, entry);
  }
  // The request goes in line before the first waiter that this session already blocks.
  ModeSet own = 0;
  for (const Holder& holder : entry.holders) own |= holder.locker == &locker ? holder.modes() : 0;
  ModeSet ahead = 0;
  auto place = entry.queue.begin();
  for (; place != entry.queue.end() && (ConflictsOf((*place)->awaited_mode_) & own) == 0; ++place) {
    ahead |= ModeBit((*place)->awaited_mode_);
  }
  if ((ConflictsOf(mode) & ahead) == 0 && !ConflictsWithHolders(entry, locker, mode)) {
    Grant(entry, locker, mode);
    return true;
  }

  Status status;
  if (wait) {
    entry.queue.insert(place, &locker);
    locker.awaits_lock_ = true;
    locker.awaited_tag_ = tag;
    locker.awaited_mode_ = mode;
    status = Await(locker, /*poll=*/false, [&] { return !locker.awaits_lock_; });
    if (!std::exchange(locker.awaits_lock_, false)) return true;
    std::erase(entries_[tag].queue, &locker);
  }
  if (IsStrong(tag, mode)) --strong_counts_[Partition(tag)];
  ServeQueue(tag);
  RETURN_IF_ERROR(status);
  return false;
}

// Grants what can be granted in order, and drops the entry if it is left empty.
void LockManager::ServeQueue(const LockTag& tag) {
  const auto found = entries_.find(tag);
  Entry& entry = found->second;
  ModeSet ahead = 0;
  for (auto waiter = entry.queue.begin(); waiter != entry.queue.end();) {
    Locker& locker = **waiter;
    const LockMode mode = locker.awaited_mode_;
    if ((ConflictsOf(mode) & ahead) != 0 || ConflictsWithHolders(entry, locker, mode)) {
      ahead |= ModeBit(mode);
      ++waiter;
      continue;
    }
    Grant(entry, locker, mode);
    locker.awaits_lock_ = false;
    locker.interrupt_.Wake();
    waiter = entry.queue.erase(waiter);
  }
  if (entry.holders.empty() && entry.queue.empty()) entries_.erase(found);
}

void LockManager::Release(Locker& locker, std::span<const std::pair<LockTag, LockMode>> locks) {
  LatchHolder hold(mutex_);
  for (const auto& [tag, mode] : locks) {
    std::vector<Holder>& holders = entries_[tag].holders;
    const auto holder = std::find_if(holders.begin(), holders.end(),
                                     [&](const Holder& each) { return each.locker == &locker; });
    TENON_CHECK(holder != holders.end());
    --holder->counts[static_cast<int>(mode)];
    if (holder->modes() == 0) holders.erase(holder);
    if (IsStrong(tag, mode)) --strong_counts_[Partition(tag)];
    ServeQueue(tag);
  }
}

Status LockManager::AwaitSession(Locker& locker, uint32_t session, TxnId transaction,
                                 const std::function<bool()>& done) {
  LatchHolder hold(mutex_);
  Locker* other = lockers_[session];
  if (other == nullptr) return OkStatus();
  other->watchers_.push_back(&locker);
  other->watched_ = true;
  // Pairs with the fence in WakeWatchers: it sees the flag, or `done` sees the transaction's end.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  locker.awaited_session_ = other;
  locker.awaited_transaction_ = transaction;
  Status status = Await(locker, /*poll=*/transaction == 0,
                        [&] { return locker.awaited_session_ == nullptr || done(); });
  if (std::exchange(locker.awaited_session_, nullptr) != nullptr) {
    std::erase(other->watchers_, &locker);
    other->watched_ = !other->watchers_.empty();
  }
  return status;
}

void LockManager::WakeWatchers(Locker& locker) {
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (!locker.watched_) return;
  LatchHolder hold(mutex_);
  for (Locker* watcher : locker.watchers_) {
    watcher->awaited_session_ = nullptr;
    watcher->interrupt_.Wake();
  }
  locker.watchers_.clear();
  locker.watched_ = false;
}

Status LockManager::AwaitHolders(Locker& locker, const LockTag& tag, LockMode mode) {
  std::vector<std::pair<Locker*, uint64_t>> holders;
  std::vector<uint32_t> sessions;
  {
    LatchHolder hold(mutex_);
    for (Locker* other : lockers_) {
      if (other == nullptr || other == &locker) continue;
      LatchHolder hold_other(other->latch_);
      const size_t position = other->Find(tag);
      if (position == Locker::kAbsent || (other->held_[position].modes & ConflictsOf(mode)) == 0) {
        continue;
      }
      holders.emplace_back(other, other->generation_);
      sessions.push_back(other->session_);
    }
  }
  for (size_t i = 0; i < holders.size(); ++i) {
    bool ended = false;
    const auto has_ended = [&] {
      const Locker* other = lockers_[sessions[i]];
      return ended = other != holders[i].first || other->generation_ != holders[i].second;
    };
    while (!ended) {
      RETURN_IF_ERROR(AwaitSession(locker, sessions[i], 0, has_ended));
      LatchHolder hold(mutex_);
      has_ended();
    }
  }
  return OkStatus();
}

// Holds `mutex_` except while it sleeps.
Status LockManager::Await(Locker& locker, bool poll, const std::function<bool()>& done) {
  if (done()) return OkStatus();
  ++locker.wait_count_;
  const Transaction::Options& options = locker.options_;
  const auto check_interval = std::max(options.deadlock_timeout, std::chrono::milliseconds(1));
  auto now = steady_clock::now();
  auto next_check = now + check_interval;
  const auto deadline = options.lock_timeout.count() > 0 ? now + options.lock_timeout
                                                         : steady_clock::time_point::max();
  for (bool first_check = true;;) {
    mutex_.Unlock();
    const steady_clock::duration sleep = std::min(next_check, deadline) - now;
    locker.interrupt_.WaitFor(poll ? std::min<steady_clock::duration>(sleep, kPollInterval)
                                   : sleep);
    Status interrupted = locker.interrupt_.Check();
    mutex_.Lock();
    if (done()) return OkStatus();
    RETURN_IF_ERROR(interrupted);
    now = steady_clock::now();
    if (now >= deadline) {
      return SqlError(sqlstate::kLockNotAvailable, "canceling statement due to lock timeout");
    }
    if (now >= next_check) {
      RETURN_IF_ERROR(CheckForDeadlock(locker, std::exchange(first_check, false)));
      next_check = now + check_interval;
    }
  }
}

std::vector<Locker*> LockManager::BlockersOf(const Locker& locker, bool with_queue) const {
  std::vector<Locker*> blockers;
  if (locker.awaited_session_ != nullptr) blockers.push_back(locker.awaited_session_);
  if (!locker.awaits_lock_) return blockers;
  const Entry& entry = entries_.at(locker.awaited_tag_);
  const ModeSet conflicts = ConflictsOf(locker.awaited_mode_);
  for (const Holder& holder : entry.holders) {
    if (holder.locker != &locker && (holder.modes() & conflicts) != 0) {
      blockers.push_back(holder.locker);
    }
  }
  for (auto ahead = entry.queue.begin(); with_queue && *ahead != &locker; ++ahead) {
    if ((ModeBit((*ahead)->awaited_mode_) & conflicts) != 0) blockers.push_back(*ahead);
  }
  return blockers;
}

// The sessions on a cycle of waits through `start`, each waiting for the next; or none.
std::vector<Locker*> LockManager::FindCycle(Locker& start, bool with_queue) const {
  absl::flat_hash_map<Locker*, Locker*> reached_from;
  std::vector<Locker*> frontier = {&start};
  for (size_t next = 0; next < frontier.size(); ++next) {
    for (Locker* blocker : BlockersOf(*frontier[next], with_queue)) {
      if (!reached_from.emplace(blocker, frontier[next]).second) continue;
      if (blocker != &start) {
        frontier.push_back(blocker);
        continue;
      }
      std::vector<Locker*> cycle;
      for (Locker* at = frontier[next]; at != &start; at = reached_from[at]) cycle.push_back(at);
      cycle.push_back(&start);
      std::reverse(cycle.begin(), cycle.end());
      return cycle;
    }
  }
  return {};
}

// A cycle of held locks is closed by a new wait, whose first check finds it. A cycle that depends
// on the order of a queue is broken by moving a waiter to the front.
Status LockManager::CheckForDeadlock(Locker& locker, bool first_time) {
  const std::vector<Locker*> cycle = FindCycle(locker, /*with_queue=*/false);
  if (!cycle.empty()) {
    if (!first_time) return OkStatus();
    ++deadlocks_;
    std::string detail;
    for (size_t i = 0; i < cycle.size(); ++i) {
      const Locker& waiter = *cycle[i];
      Append(detail, i > 0 ? "\n" : "", "Session ", waiter.session_, " waits for ",
             waiter.awaits_lock_
                 ? Cat(LockModeName(waiter.awaited_mode_), " on object ", waiter.awaited_tag_.id)
                 : Cat("transaction ", waiter.awaited_transaction_),
             "; blocked by session ", cycle[(i + 1) % cycle.size()]->session_, ".");
    }
    return SqlError(sqlstate::kDeadlockDetected, "deadlock detected").Detail(detail);
  }
  const std::vector<Locker*> queued_cycle = FindCycle(locker, /*with_queue=*/true);
  for (size_t i = 0; i < queued_cycle.size(); ++i) {
    Locker* waiter = queued_cycle[i];
    const std::vector<Locker*> holders = BlockersOf(*waiter, /*with_queue=*/false);
    const Locker* blocker = queued_cycle[(i + 1) % queued_cycle.size()];
    if (std::find(holders.begin(), holders.end(), blocker) != holders.end()) continue;
    std::vector<Locker*>& queue = entries_[waiter->awaited_tag_].queue;
    std::erase(queue, waiter);
    queue.insert(queue.begin(), waiter);
    ServeQueue(waiter->awaited_tag_);
    break;
  }
  return OkStatus();
}

bool LockManager::IsBlockingOthers(const Locker& locker) const {
  LatchHolder hold(mutex_);
  return std::any_of(lockers_.begin(), lockers_.end(), [&](const Locker* other) {
    if (other == nullptr || !other->awaits_lock_) return false;
    const std::vector<Locker*> blockers = BlockersOf(*other, /*with_queue=*/false);
    return std::find(blockers.begin(), blockers.end(), &locker) != blockers.end();
  });
}

std::vector<LockReport> LockManager::List() const {
  LatchHolder hold(mutex_);
  std::vector<LockReport> reports;
  const auto add = [&](const LockTag& tag, ModeSet modes, const Locker& locker, bool local) {
    for (int mode = 0; mode < kLockModeCount; ++mode) {
      if ((modes >> mode & 1) == 0) continue;
      reports.push_back({tag, LockMode(mode), locker.session_, true, local, 0});
    }
  };
  for (const auto& [tag, entry] : entries_) {
    for (const Holder& holder : entry.holders) add(tag, holder.modes(), *holder.locker, false);
  }
  for (Locker* locker : lockers_) {
    if (locker == nullptr) continue;
    if (locker->awaits_lock_) {
      reports.push_back(
          {locker->awaited_tag_, locker->awaited_mode_, locker->session_, false, false, 0});
    } else if (locker->awaited_session_ != nullptr && locker->awaited_transaction_ != 0) {
      reports.push_back(
          {{}, LockMode::kShare, locker->session_, false, false, locker->awaited_transaction_});
    }
    LatchHolder hold_locker(locker->latch_);
    for (const Locker::Held& held : locker->held_) add(held.tag, held.local_modes, *locker, true);
  }
  return reports;
}

}  // namespace tenon
