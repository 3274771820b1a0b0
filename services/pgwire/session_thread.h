#ifndef TENON_SERVICES_PGWIRE_SESSION_THREAD_H_
#define TENON_SERVICES_PGWIRE_SESSION_THREAD_H_

#include <pthread.h>

#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "core/engine/database.h"

namespace tenon::pgwire {

// Starts a thread with the stack that a session needs, unless the system has none to give. The
// caller joins or detaches it.
inline std::optional<pthread_t> StartSessionThread(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSessionStackBytes);
  const auto run = [](void* argument) -> void* {
    const std::unique_ptr<std::function<void()>> owned(
        static_cast<std::function<void()>*>(argument));
    (*owned)();
    return nullptr;
  };
  auto* argument = new std::function<void()>(std::move(work));
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  if (started) return thread;
  delete argument;
  return std::nullopt;
}

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_SESSION_THREAD_H_
