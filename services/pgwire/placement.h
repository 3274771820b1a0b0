// Keeping a connection on the core where its packets arrive. Its buffers are cached there, and
// waking it takes no interrupt between cores, which together cost as much as a short query.
#ifndef TENON_SERVICES_PGWIRE_PLACEMENT_H_
#define TENON_SERVICES_PGWIRE_PLACEMENT_H_

#include <pthread.h>

#include <cstddef>
#include <optional>

namespace tenon::pgwire {

std::optional<int> IncomingCore(int fd);

// How many of some connections one core may serve: little more than an equal share.
inline size_t SeatsPerCore(size_t connections, size_t cores) {
  return connections * 5 / 4 / cores + 1;
}

// The cores that one thread runs on. Not thread-safe.
class Placement {
 public:
  explicit Placement(pthread_t thread) : thread_(thread) {}

  // Without a core, or with one that the process may not use, the thread runs on any.
  void HoldTo(std::optional<int> core);

 private:
  pthread_t thread_;
  std::optional<int> core_;
};

}  // namespace tenon::pgwire

#endif  // TENON_SERVICES_PGWIRE_PLACEMENT_H_
