#pragma once

#include <sys/socket.h>

#include <optional>
#include <span>
#include <string>

#include "proto/address.hpp"

namespace sinew {

// Datagrams to or at one address. No call waits: what cannot be sent at once is lost.
class UdpSocket {
 public:
  enum class Role : bool { kSend, kReceive };

  // Throws std::runtime_error, naming the address.
  UdpSocket(const Address& address, Role role);
  ~UdpSocket();
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;

  void send(std::string_view datagram) const;
  // Valid until the next call.
  std::optional<std::span<char>> receive();

 private:
  int descriptor_ = -1;
  sockaddr_storage peer_{};
  socklen_t peer_size_ = 0;
  std::string buffer_;
};

}  // namespace sinew
