#include "core/runtime/worker_pool.h"

#include <algorithm>

#include "core/base/cores.h"

namespace tenon {

struct WorkerPool::Job {
  absl::FunctionRef<void(size_t)> work;
  size_t wanted;
  size_t started = 0;
  size_t running = 0;
  std::condition_variable ended;
};

WorkerPool::WorkerPool(size_t max_threads) : size_(std::min(max_threads, UsableCores() - 1)) {}

WorkerPool::~WorkerPool() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  has_jobs_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void WorkerPool::Run(size_t helpers, absl::FunctionRef<void(size_t)> work) {
  Job job{work, std::min(helpers, size_)};
  if (job.wanted == 0) return work(0);
  {
    const std::lock_guard lock(mutex_);
    while (threads_.size() < size_) threads_.emplace_back([this] { Serve(); });
    jobs_.push_back(&job);
  }
  for (size_t i = 0; i < job.wanted; ++i) has_jobs_.notify_one();
  work(0);
  std::unique_lock lock(mutex_);
  std::erase(jobs_, &job);
  job.ended.wait(lock, [&] { return job.running == 0; });
}

void WorkerPool::Serve() {
  AllowAllCores();
  std::unique_lock lock(mutex_);
  while (true) {
    has_jobs_.wait(lock, [&] { return stopping_ || !jobs_.empty(); });
    if (stopping_) return;
    Job& job = *jobs_.front();
    const size_t number = ++job.started;
    if (job.started == job.wanted) jobs_.pop_front();
    ++job.running;
    lock.unlock();
    job.work(number);
    lock.lock();
    if (--job.running == 0) job.ended.notify_one();
  }
}

}  // namespace tenon
