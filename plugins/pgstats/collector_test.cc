// Drives the collector through a host that has one session and one timer, and counts its calls.
#include "plugins/pgstats/collector.h"

#include <cstdlib>
#include <utility>

#include "gtest/gtest.h"

namespace tenon::pgstats {
namespace {

constexpr Oid kTable = 20000;

struct FakeSession {
  tenon_observer observer{};
  tenon_timer_callback on_timer = nullptr;
  void* timer_argument = nullptr;
  int times_armed = 0;
  bool in_transaction = false;
  uint64_t unflushed_scans = 0;
  void* segment = nullptr;
  alignas(16) char memory[64]{};
} fake;

constexpr tenon_runtime_api kRuntime = {
    .add_observer = [](tenon_registrar*, const tenon_observer* observer) -> tenon_status {
      fake.observer = *observer;
      return TENON_OK;
    },
    .open_timer = [](tenon_session*, const char*, tenon_timer_callback callback, void* argument,
                     tenon_timer**) -> tenon_status {
      fake.on_timer = callback;
      fake.timer_argument = argument;
      return TENON_OK;
    },
    .arm_timer = [](tenon_timer*, int64_t) { ++fake.times_armed; },
    .close_timer = [](tenon_timer*) {},
    .in_transaction = [](tenon_session*) -> int32_t { return fake.in_transaction; },
    .session_memory = [](tenon_session*, const void*, size_t) -> void* { return fake.memory; },
    .attach_segment = [](tenon_session*, const char*, size_t bytes, void** memory) -> tenon_status {
      *memory = fake.segment = std::calloc(1, bytes);
      return TENON_OK;
    },
    .drain_counters =
        [](tenon_session*, void (*take)(void*, const Counters*), void* argument) {
          const Counters counters{.relation = kTable,
                                  .scans = std::exchange(fake.unflushed_scans, 0)};
          take(argument, &counters);
        },
};
constexpr tenon_host kHost = {.runtime = &kRuntime};

class CollectorTest : public testing::Test {
 protected:
  CollectorTest() {
    fake = {};
    host = &kHost;
    Registrar registrar(nullptr, nullptr);
    RegisterCollector(registrar);
    state_ = fake.observer.session_start(nullptr);
  }
  ~CollectorTest() override { std::free(fake.segment); }

  void RunStatements(int count) {
    for (int i = 0; i < count; ++i) {
      ++fake.unflushed_scans;
      fake.observer.transaction_end(nullptr, state_, 1);
    }
  }
  static void FireTimer() { fake.on_timer(nullptr, fake.timer_argument); }
  static uint64_t PublishedScans() { return Shared().Find(kTable).scans; }

  void* state_;
};

TEST_F(CollectorTest, ManyStatementsArmTheTimerOnceAndItPublishesThem) {
  RunStatements(10'000);
  EXPECT_EQ(fake.times_armed, 1);
  EXPECT_EQ(PublishedScans(), 0U);
  FireTimer();
  EXPECT_EQ(PublishedScans(), 10'000U);
  RunStatements(1);
  EXPECT_EQ(fake.times_armed, 2);
}

TEST_F(CollectorTest, TimerInsideATransactionPublishesAtItsEnd) {
  RunStatements(2);
  fake.in_transaction = true;
  FireTimer();
  EXPECT_EQ(PublishedScans(), 0U);
  fake.in_transaction = false;
  RunStatements(1);
  EXPECT_EQ(PublishedScans(), 3U);
}

TEST_F(CollectorTest, SessionEndPublishesTheRest) {
  RunStatements(4);
  fake.observer.session_end(nullptr, state_);
  EXPECT_EQ(PublishedScans(), 4U);
}

TEST_F(CollectorTest, RemovingRelationsKeepsThoseThatCollideWithThem) {
  constexpr Oid kStride = 2 * SharedCounters::kCapacity;
  for (Oid i = 1; i <= 4; ++i) Shared().Add({.relation = i * kStride, .scans = i});
  Shared().RemoveIf([](Oid relation) { return relation / kStride % 2 == 1; });
  for (Oid i = 1; i <= 4; ++i) EXPECT_EQ(Shared().Find(i * kStride).scans, i % 2 == 1 ? 0 : i);
}

}  // namespace
}  // namespace tenon::pgstats
