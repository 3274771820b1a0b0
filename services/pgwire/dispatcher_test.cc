// Connections here echo bytes over socket pairs, and note which thread did it.
#include "services/pgwire/dispatcher.h"

#include <sys/socket.h>
#include <unistd.h>

#include <deque>
#include <semaphore>
#include <thread>

#include "gtest/gtest.h"

namespace tenon::pgwire {
namespace {

constexpr size_t kCrowd = 8;
constexpr char kWait = 'w';

class Connection {
 public:
  explicit Connection(Dispatcher& dispatcher) {
    socketpair(AF_UNIX, SOCK_STREAM, 0, ends_);
    thread_ = std::thread([&] {
      const std::thread::id own = std::this_thread::get_id();
      dispatcher.Serve(ends_[1], [&] {
        char byte = 0;
        if (read(ends_[1], &byte, 1) != 1) return false;
        was_shared_ = std::this_thread::get_id() != own;
        if (byte == kWait) {
          waiting.release();
          gate.acquire();
        }
        return write(ends_[1], &byte, 1) == 1;
      });
    });
  }
  ~Connection() {
    close(ends_[0]);
    thread_.join();
    close(ends_[1]);
  }

  void Send(char byte) { ASSERT_EQ(write(ends_[0], &byte, 1), 1); }
  void Expect(char sent) {
    char byte = 0;
    ASSERT_EQ(read(ends_[0], &byte, 1), 1);
    ASSERT_EQ(byte, sent);
  }
  // True if a loop gave the answer.
  bool RoundTrip() {
    Send('x');
    Expect('x');
    return was_shared_;
  }
  bool JoinsALoop() {
    for (int i = 0; i < 50'000; ++i) {
      if (RoundTrip()) return true;
    }
    return false;
  }
  bool was_shared() const { return was_shared_; }

  std::binary_semaphore waiting{0};
  std::binary_semaphore gate{0};

 private:
  int ends_[2] = {-1, -1};
  std::atomic<bool> was_shared_ = false;
  std::thread thread_;
};

TEST(Dispatcher, SharesALoopOnlyInACrowd) {
  Dispatcher dispatcher(1);
  Connection connection(dispatcher);
  dispatcher.NoteBusyConnections(2);
  for (int i = 0; i < 100; ++i) ASSERT_FALSE(connection.RoundTrip());
  dispatcher.NoteBusyConnections(kCrowd);
  EXPECT_TRUE(connection.JoinsALoop());
  dispatcher.NoteBusyConnections(0);
  connection.RoundTrip();
  EXPECT_FALSE(connection.RoundTrip());
}

TEST(Dispatcher, ARequestThatWaitsHoldsUpNobody) {
  Dispatcher dispatcher(1);
  dispatcher.NoteBusyConnections(kCrowd);
  Connection waiter(dispatcher);
  Connection other(dispatcher);
  // A busy machine can send either back at any time, so try until the wait is in the loop.
  for (bool waited_in_loop = false; !waited_in_loop;) {
    ASSERT_TRUE(waiter.JoinsALoop() && other.JoinsALoop());
    waiter.Send(kWait);
    waiter.waiting.acquire();
    waited_in_loop = waiter.was_shared();
    for (int i = 0; i < 100; ++i) EXPECT_FALSE(other.RoundTrip() && waited_in_loop);
    waiter.gate.release();
    waiter.Expect(kWait);
  }
  EXPECT_FALSE(waiter.RoundTrip());
  EXPECT_TRUE(other.JoinsALoop());
}

TEST(Dispatcher, AnswersEveryRequestOnceWhileCrowdsComeAndGo) {
  Dispatcher dispatcher(2);
  std::deque<Connection> connections;
  for (size_t i = 0; i < kCrowd; ++i) connections.emplace_back(dispatcher);
  for (int round = 0; round < 2000; ++round) {
    const char byte = static_cast<char>('0' + round % 10);
    for (Connection& connection : connections) connection.Send(byte);
    if (round % 50 == 0) dispatcher.NoteBusyConnections(round / 50 % 4 * 3);
    for (Connection& connection : connections) connection.Expect(byte);
  }
}

}  // namespace
}  // namespace tenon::pgwire
