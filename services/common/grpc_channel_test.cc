#include "services/common/grpc_channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "core/base/test_util.h"
#include "gtest/gtest.h"
#include "services/common/address.h"

namespace tenon {
namespace {

// Negative once the listener has been shut down.
int Accept(int listener) {
  pollfd arrival{listener, POLLIN, 0};
  poll(&arrival, 1, -1);
  return accept(listener, nullptr, nullptr);
}

TEST(GrpcChannel, TriesASecondConnection) {
  ASSERT_OK_AND_ASSIGN(Address address, Address::Parse("127.0.0.1:0"));
  ASSERT_OK_AND_ASSIGN(const int listener, address.Listen());
  int second = -1;
  std::thread server([&] {
    close(Accept(listener));
    second = Accept(listener);
    constexpr char kEmptyHttp2Settings[9] = {0, 0, 0, 4};
    send(second, kEmptyHttp2Settings, sizeof kEmptyHttp2Settings, MSG_NOSIGNAL);
  });
  EXPECT_EQ(OpenGrpcChannel(address.ToString())->GetState(false), GRPC_CHANNEL_READY);
  shutdown(listener, SHUT_RDWR);
  server.join();
  close(second);
  close(listener);
}

}  // namespace
}  // namespace tenon
