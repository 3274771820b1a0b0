// The processor cores that the server may use.
#ifndef TENON_CORE_BASE_CORES_H_
#define TENON_CORE_BASE_CORES_H_

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>

namespace tenon {

// Those of the main thread: another may be held to one.
inline cpu_set_t CoresOfProcess() {
  cpu_set_t cores{};
  sched_getaffinity(getpid(), sizeof cores, &cores);
  return cores;
}

inline size_t UsableCores() {
  const cpu_set_t cores = CoresOfProcess();
  return std::max(CPU_COUNT(&cores), 1);
}

// A thread inherits the cores of the one that starts it. So call this in any that a session starts.
inline void AllowAllCores(pthread_t thread = pthread_self()) {
  const cpu_set_t cores = CoresOfProcess();
  pthread_setaffinity_np(thread, sizeof cores, &cores);
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_CORES_H_
