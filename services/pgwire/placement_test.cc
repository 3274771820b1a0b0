#include "services/pgwire/placement.h"

#include <thread>

#include "core/base/cores.h"
#include "gtest/gtest.h"

namespace tenon::pgwire {
namespace {

size_t CoresOfThisThread() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

TEST(Placement, HoldsAThreadAndLetsItGo) {
  std::thread([] {
    Placement placement(pthread_self());
    const int core = sched_getcpu();
    placement.HoldTo(core);
    EXPECT_EQ(CoresOfThisThread(), 1U);
    std::thread([] {
      AllowAllCores();
      EXPECT_EQ(CoresOfThisThread(), UsableCores());
    }).join();
    placement.HoldTo(std::nullopt);
    EXPECT_EQ(CoresOfThisThread(), UsableCores());
    placement.HoldTo(core);
    placement.HoldTo(CPU_SETSIZE);
    EXPECT_EQ(CoresOfThisThread(), UsableCores());
  }).join();
}

}  // namespace
}  // namespace tenon::pgwire
