#include "server/udp_socket.hpp"

#include <netdb.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace sinew {

UdpSocket::UdpSocket(const Address& address, Role role) {
  const std::string failure =
      (role == Role::kSend ? "cannot send to " : "cannot listen on ") + address.text() + ": ";
  const addrinfo wanted{.ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  const int error =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &wanted, &found);
  if (error != 0) throw std::runtime_error(failure + gai_strerror(error));
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  // "localhost" may give ::1 first, where few programs listen.
  while (found->ai_family != AF_INET && found->ai_next != nullptr) found = found->ai_next;
  std::memcpy(&peer_, found->ai_addr, peer_size_ = found->ai_addrlen);
  descriptor_ = socket(found->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (descriptor_ < 0 ||
      (role == Role::kReceive && bind(descriptor_, found->ai_addr, found->ai_addrlen) != 0)) {
    const std::string cause = std::generic_category().message(errno);
    close(descriptor_);
    throw std::runtime_error(failure + cause);
  }
}

UdpSocket::~UdpSocket() { close(descriptor_); }

void UdpSocket::send(std::string_view datagram) const {
  sendto(descriptor_, datagram.data(), datagram.size(), 0,
         reinterpret_cast<const sockaddr*>(&peer_), peer_size_);
}

std::optional<std::span<char>> UdpSocket::receive() {
  constexpr std::size_t kLargestDatagram = 65536;
  buffer_.resize(kLargestDatagram);
  const ssize_t size = recv(descriptor_, buffer_.data(), buffer_.size(), 0);
  if (size < 0) return std::nullopt;
  return std::span(buffer_).first(size);
}

}  // namespace sinew
