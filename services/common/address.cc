#include "services/common/address.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <system_error>

namespace tenon {

StatusOr<Address> Address::Parse(std::string_view text) {
  const Status invalid =
      SqlError(sqlstate::kInvalidParameterValue, "invalid address ", Quoted(text))
          .Hint("Write an IP address and a port, such as 127.0.0.1:7432.");
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return invalid;
  Address address;
  const char* end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data() + colon + 1, end, address.port_);
  if (parsed.ec != std::errc() || parsed.ptr != end || address.port_ < 0 || address.port_ > 65535)
    return invalid;
  std::string_view host = text.substr(0, colon);
  address.is_ipv6_ = host.starts_with('[') && host.ends_with(']');
  if (address.is_ipv6_) host = host.substr(1, host.size() - 2);
  address.host_ = host == "localhost" ? "127.0.0.1" : host;
  in6_addr binary{};
  if (inet_pton(address.is_ipv6_ ? AF_INET6 : AF_INET, address.host_.c_str(), &binary) != 1)
    return invalid;
  return address;
}

bool Address::is_loopback() const { return is_ipv6_ ? host_ == "::1" : host_.starts_with("127."); }

std::string Address::ToString() const {
  return is_ipv6_ ? Cat('[', host_, "]:", port_) : Cat(host_, ':', port_);
}

StatusOr<int> Address::Listen() {
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(port_)};
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(port_)};
  inet_pton(AF_INET, host_.c_str(), &v4.sin_addr);
  inet_pton(AF_INET6, host_.c_str(), &v6.sin6_addr);
  auto* name = is_ipv6_ ? reinterpret_cast<sockaddr*>(&v6) : reinterpret_cast<sockaddr*>(&v4);
  socklen_t size = is_ipv6_ ? sizeof v6 : sizeof v4;

  const int fd = socket(name->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  const int on = 1;
  if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(fd, name, size) != 0 || listen(fd, SOMAXCONN) != 0 ||
      getsockname(fd, name, &size) != 0) {
    const std::string cause = std::generic_category().message(errno);
    if (fd >= 0) close(fd);
    return SqlError(sqlstate::kSystemError, "cannot listen on ", ToString(), ": ", cause);
  }
  port_ = ntohs(is_ipv6_ ? v6.sin6_port : v4.sin_port);
  return fd;
}

}  // namespace tenon
