// Debian's Abseil is built without ThreadSanitizer, which therefore cannot see that absl::Mutex
// orders anything. These definitions take the library's place, call it, and announce the order.
#include <dlfcn.h>
#include <sanitizer/tsan_interface.h>

#include <string>

#include "absl/synchronization/mutex.h"

namespace {

#define SPELL(name) #name
#define SPELL_VALUE(name) SPELL(name)

// `member` is the mangled name after Abseil's namespaces.
template <typename Result, typename... Arguments>
auto Original(const char* member) {
  const std::string space = SPELL_VALUE(ABSL_OPTION_INLINE_NAMESPACE_NAME);
  const std::string name = "_ZN4absl" + std::to_string(space.size()) + space + member;
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name.c_str()));
}

// Abseil's own detector has locks that cannot be seen either.
[[gnu::constructor]] void TurnOffDeadlockDetection() {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
}

// Readers are ordered after writers and before them, but not among themselves.
void* ReadersOf(absl::Mutex* mutex) { return reinterpret_cast<char*>(mutex) + 1; }

void NoteLocked(absl::Mutex* mutex) {
  __tsan_acquire(mutex);
  __tsan_acquire(ReadersOf(mutex));
}

}  // namespace

#define REPLACES __attribute__((visibility("default"), no_thread_safety_analysis))

REPLACES void absl::Mutex::Lock() {
  static const auto original = Original<void, Mutex*>("5Mutex4LockEv");
  original(this);
  NoteLocked(this);
}

REPLACES bool absl::Mutex::TryLock() {
  static const auto original = Original<bool, Mutex*>("5Mutex7TryLockEv");
  const bool locked = original(this);
  if (locked) NoteLocked(this);
  return locked;
}

REPLACES void absl::Mutex::Unlock() {
  static const auto original = Original<void, Mutex*>("5Mutex6UnlockEv");
  __tsan_release(this);
  original(this);
}

REPLACES void absl::Mutex::ReaderLock() {
  static const auto original = Original<void, Mutex*>("5Mutex10ReaderLockEv");
  original(this);
  __tsan_acquire(this);
}

REPLACES void absl::Mutex::ReaderUnlock() {
  static const auto original = Original<void, Mutex*>("5Mutex12ReaderUnlockEv");
  __tsan_release(ReadersOf(this));
  original(this);
}

REPLACES void absl::Mutex::Await(const Condition& condition) {
  static const auto original =
      Original<void, Mutex*, const Condition&>("5Mutex5AwaitERKNS0_9ConditionE");
  __tsan_release(this);
  original(this, condition);
  NoteLocked(this);
}

REPLACES void absl::CondVar::Wait(Mutex* mutex) {
  static const auto original = Original<void, CondVar*, Mutex*>("7CondVar4WaitEPNS0_5MutexE");
  __tsan_release(mutex);
  original(this, mutex);
  NoteLocked(mutex);
}

REPLACES bool absl::CondVar::WaitWithTimeout(Mutex* mutex, Duration timeout) {
  static const auto original = Original<bool, CondVar*, Mutex*, Duration>(
      "7CondVar15WaitWithTimeoutEPNS0_5MutexENS0_8DurationE");
  __tsan_release(mutex);
  const bool timed_out = original(this, mutex, timeout);
  NoteLocked(mutex);
  return timed_out;
}

REPLACES bool absl::CondVar::WaitWithDeadline(Mutex* mutex, Time deadline) {
  static const auto original =
      Original<bool, CondVar*, Mutex*, Time>("7CondVar16WaitWithDeadlineEPNS0_5MutexENS0_4TimeE");
  __tsan_release(mutex);
  const bool timed_out = original(this, mutex, deadline);
  NoteLocked(mutex);
  return timed_out;
}
