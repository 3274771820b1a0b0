#include "services/pgwire/placement.h"

#include <sys/socket.h>

#include <utility>

#include "core/base/cores.h"

namespace tenon::pgwire {

std::optional<int> IncomingCore(int fd) {
  int core = -1;
  socklen_t size = sizeof core;
  getsockopt(fd, SOL_SOCKET, SO_INCOMING_CPU, &core, &size);
  return core < 0 ? std::nullopt : std::optional(core);
}

void Placement::HoldTo(std::optional<int> core) {
  if (std::exchange(core_, core) == core) return;
  cpu_set_t cores = CoresOfProcess();
  if (core && CPU_ISSET(*core, &cores)) {
    CPU_ZERO(&cores);
    CPU_SET(*core, &cores);
  }
  pthread_setaffinity_np(thread_, sizeof cores, &cores);
}

}  // namespace tenon::pgwire
