#ifndef TENON_CORE_RUNTIME_WORKER_POOL_H_
#define TENON_CORE_RUNTIME_WORKER_POOL_H_

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace tenon {

// Threads that help sessions with large scans and sorts. They start when first needed.
// Thread-safe.
class WorkerPool {
 public:
  // At most `max_threads`, and one fewer than the cores that the process may use.
  explicit WorkerPool(size_t max_threads);
  ~WorkerPool();

  size_t size() const { return size_; }

  // Runs work(0) here, and work(1) to work(helpers) on such threads as come free before it ends.
  // So the calls must share out the work themselves. Returns once all that started have ended.
  void Run(size_t helpers, absl::FunctionRef<void(size_t)> work);

 private:
  struct Job;

  void Serve();

  const size_t size_;
  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::deque<Job*> jobs_;
  std::vector<std::thread> threads_;
  bool stopping_ = false;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_WORKER_POOL_H_
