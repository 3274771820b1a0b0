#include "services/grpc/listener.h"

#include <netinet/in.h>
#include <unistd.h>

#include <future>

#include "core/base/test_util.h"
#include "gtest/gtest.h"

namespace tenon::rpc {
namespace {

class ListenerTest : public testing::Test {
 protected:
  ~ListenerTest() override {
    listener_.reset();
    for (const int socket : sockets_) close(socket);
  }

  void Start(Listener::Limits limits) {
    listener_ = *Listener::Open(address_, limits);
    listener_->Start([this](int socket) { accepted_.at(next_++).set_value(socket); });
  }

  // Returns the client's end, once the listener has passed on the other.
  int Connect() {
    const int client = socket(AF_INET, SOCK_STREAM, 0);
    const auto port = static_cast<uint16_t>(Peer::Parse("ipv4:" + address_.ToString()).port);
    const sockaddr_in name{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(client, reinterpret_cast<const sockaddr*>(&name), sizeof name), 0);
    sockets_.push_back(accepted_.at(sockets_.size() / 2).get_future().get());
    sockets_.push_back(client);
    return client;
  }

  void LogIn(int client) {
    sockaddr_in name{};
    socklen_t size = sizeof name;
    getsockname(client, reinterpret_cast<sockaddr*>(&name), &size);
    listener_->NoteLogin({"127.0.0.1", ntohs(name.sin_port)});
  }

  static bool HasEnded(int client, int flags) {
    char byte = 0;
    return recv(client, &byte, 1, flags) == 0;
  }

  Address address_ = *Address::Parse("127.0.0.1:0");
  std::array<std::promise<int>, 4> accepted_;
  size_t next_ = 0;
  std::vector<int> sockets_;
  std::unique_ptr<Listener> listener_;
};

TEST_F(ListenerTest, EndsTheOldestStrangerPastTheLimit) {
  Start({.strangers = 2, .stranger_time = std::chrono::hours(1)});
  const int known = Connect();
  LogIn(known);
  const int oldest = Connect();
  const int younger = Connect();
  Connect();
  EXPECT_TRUE(HasEnded(oldest, 0));
  EXPECT_FALSE(HasEnded(younger, MSG_DONTWAIT));
  EXPECT_FALSE(HasEnded(known, MSG_DONTWAIT));
}

TEST_F(ListenerTest, EndsAStrangerInTime) {
  Start({.strangers = 2, .stranger_time = std::chrono::milliseconds(1)});
  EXPECT_TRUE(HasEnded(Connect(), 0));
}

TEST(Peer, ReadsGrpcsNames) {
  EXPECT_EQ(Peer::Parse("ipv4:127.0.0.1:50"), (Peer{"127.0.0.1", 50}));
  EXPECT_EQ(Peer::Parse("ipv6:%5B::1%5D:50"), (Peer{"::1", 50}));
  EXPECT_EQ(Peer::Parse("ipv6:[::1]:50"), (Peer{"::1", 50}));
  EXPECT_EQ(Peer::Parse("unix:/a"), Peer());
}

}  // namespace
}  // namespace tenon::rpc
