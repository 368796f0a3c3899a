#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string>

#include "tests/support/namespaces.hpp"

namespace sinew::test {

// A TCP socket on loopback, for what a well-behaved client never does.
class RawSocket {
 public:
  // Holds a free port on which nothing listens.
  RawSocket() {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0) {
      throw std::runtime_error("there is no free port");
    }
    port_ = ntohs(address.sin_port);
  }

  explicit RawSocket(std::uint16_t port, const std::string& bytes = "") : port_(port) {
    const timeval patience{.tv_sec = 60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
    const sockaddr_in address = loopback(port);
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) != 0) {
      throw std::runtime_error("cannot connect");
    }
    write(bytes);
  }

  ~RawSocket() { close(socket_); }
  RawSocket(const RawSocket&) = delete;
  RawSocket& operator=(const RawSocket&) = delete;

  std::string address() const { return "127.0.0.1:" + std::to_string(port_); }

  void write(const std::string& bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  void finish_writing() const { shutdown(socket_, SHUT_WR); }

  // Until `end` has come, or else until the other side hangs up. Throws if it only falls silent.
  std::string read(const std::string& end = "") const {
    std::string bytes;
    std::array<char, 4096> chunk{};
    while (end.empty() || bytes.find(end) == std::string::npos) {
      const ssize_t count = recv(socket_, chunk.data(), chunk.size(), 0);
      if (count < 0 && errno == EINTR) continue;
      if (count < 0 && errno == EAGAIN) throw std::runtime_error("the other side fell silent");
      if (count <= 0) break;
      bytes.append(chunk.data(), count);
    }
    return bytes;
  }

 private:
  static sockaddr_in loopback(std::uint16_t port) {
    return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  }

  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::uint16_t port_ = 0;
};

}  // namespace sinew::test
