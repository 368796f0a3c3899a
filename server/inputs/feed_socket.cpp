#include "server/inputs/feed_socket.hpp"

#include <netdb.h>
#include <poll.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

namespace sinew {

void check_socket_call(long result, const std::string& what) {
  if (result >= 0) return;
  const int cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
  throw std::runtime_error(what + " (" + std::generic_category().message(cause) + ")");
}

sockaddr_in resolve_ipv4(const Address& address) {
  const addrinfo wanted{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(address.host.c_str(), nullptr, &wanted, &found); error != 0) {
    throw std::runtime_error(std::string("it has no IPv4 address (") + gai_strerror(error) + ")");
  }
  sockaddr_in peer{};
  std::memcpy(&peer, found->ai_addr, sizeof(peer));
  freeaddrinfo(found);
  peer.sin_port = htons(address.port);
  return peer;
}

FeedSocket::FeedSocket(int type) : descriptor_(socket(AF_INET, type | SOCK_CLOEXEC, 0)) {
  check_socket_call(descriptor_, "there is no socket");
  const timeval patience{.tv_sec = 2};
  setsockopt(descriptor_, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
}

FeedSocket::~FeedSocket() { close(descriptor_); }

void FeedSocket::connect_to(const sockaddr_in& peer) const {
  check_socket_call(connect(descriptor_, reinterpret_cast<const sockaddr*>(&peer), sizeof(peer)),
                    "cannot connect");
}

void FeedSocket::send_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    check_socket_call(sent, "cannot send");
    bytes.remove_prefix(sent);
  }
}

bool FeedSocket::wait(int milliseconds) const {
  pollfd wanted{descriptor_, POLLIN};
  return poll(&wanted, 1, milliseconds) > 0;
}

}  // namespace sinew
