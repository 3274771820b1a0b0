#ifndef TENON_SERVICES_PGWIRE_DISPATCHER_H_
#define TENON_SERVICES_PGWIRE_DISPATCHER_H_

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "services/pgwire/shared_loop.h"

namespace tenon::pgwire {

// Decides which thread answers a connection. Each has its own, which may wait for as long as it
// likes. But with many more busy connections than cores, switching between threads costs more than
// a short query, so those whose requests never wait share one loop for each core. A request that
// does wait delays the others by about two ticks: they go back to their own threads.
class Dispatcher {
 public:
  static bool IsCrowd(size_t connections, size_t cores) { return connections > 2 * cores; }

  explicit Dispatcher(size_t cores) : cores_(cores) {}
  // No call of Serve may be left.
  ~Dispatcher();

  // On the connection's thread. Has `step` called, one call at a time, until it returns false.
  void Serve(int fd, SharedLoop::Step step);

  // From one thread, now and then: how many connections have had requests since the last call.
  void NoteBusyConnections(size_t count);

  bool is_crowded() const { return is_crowded_.load(std::memory_order_acquire); }

 private:
  SharedLoop::Stay Visit(int fd, SharedLoop::Step step);
  void WatchLoops();

  const size_t cores_;
  std::vector<std::unique_ptr<SharedLoop>> loops_;  // Made before the first crowd is announced.
  std::atomic<size_t> next_loop_ = 0;
  std::atomic<bool> is_crowded_ = false;
  std::optional<pthread_t> watchdog_;

  std::mutex mutex_;
  std::condition_variable changed_;
  bool stopping_ = false;
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_DISPATCHER_H_
