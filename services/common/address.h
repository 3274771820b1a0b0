#ifndef TENON_SERVICES_COMMON_ADDRESS_H_
#define TENON_SERVICES_COMMON_ADDRESS_H_

#include <sys/socket.h>

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

// Where a service listens.
class Address {
 public:
  // "127.0.0.1:7432", "[::1]:7432" or "localhost:7432". Port 0 asks for a free one.
  static StatusOr<Address> Parse(std::string_view text);

  bool is_loopback() const;
  std::string ToString() const;

  // Returns a listening socket, which the caller closes, and fills in the port that it got.
  StatusOr<int> Listen();

 private:
  std::string host_;  // Numeric.
  int port_ = 0;
  bool is_ipv6_ = false;
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_ADDRESS_H_
