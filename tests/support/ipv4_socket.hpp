#pragma once

#include <arpa/inet.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "proto/address.hpp"
#include "tests/support/namespaces.hpp"

namespace sinew::test {

// The host is a number.
inline sockaddr_in ipv4_of(const Address& address) {
  return {AF_INET, htons(address.port), {inet_addr(address.host.c_str())}};
}

// For playing another maker's system, with none of the product's own socket code.
class Ipv4Socket {
 public:
  explicit Ipv4Socket(int type) : descriptor_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {}
  ~Ipv4Socket() { close(descriptor_); }
  Ipv4Socket(const Ipv4Socket&) = delete;
  Ipv4Socket& operator=(const Ipv4Socket&) = delete;

  int descriptor() const { return descriptor_; }

  // On a free port of loopback.
  Address bind_anywhere() const {
    sockaddr_in place = ipv4_of({.port = 0});
    socklen_t size = sizeof(place);
    check(bind(descriptor_, reinterpret_cast<sockaddr*>(&place), size));
    getsockname(descriptor_, reinterpret_cast<sockaddr*>(&place), &size);
    return {.port = ntohs(place.sin_port)};
  }

  void connect_and_send(const Address& address, std::string_view bytes) const {
    const sockaddr_in peer = ipv4_of(address);
    check(connect(descriptor_, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)));
    check(send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
  }

  // Whether there is something to read by then.
  bool wait(int milliseconds) const {
    pollfd wanted{descriptor_, POLLIN};
    return poll(&wanted, 1, milliseconds) > 0;
  }

 private:
  static void check(long result) {
    if (result < 0) throw std::system_error(errno, std::generic_category());
  }

  int descriptor_;
};

}  // namespace sinew::test
