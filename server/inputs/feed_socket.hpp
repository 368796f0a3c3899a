#pragma once

#include <netinet/in.h>

#include <string>
#include <utility>

#include "proto/address.hpp"

namespace sinew {

// An IPv4 socket to another maker's system. Every failure is a std::runtime_error.
class FeedSocket {
 public:
  // SOCK_STREAM or SOCK_DGRAM.
  explicit FeedSocket(int type);
  ~FeedSocket();
  FeedSocket(const FeedSocket&) = delete;
  FeedSocket& operator=(const FeedSocket&) = delete;

  int descriptor() const { return descriptor_; }

  // It waits for up to two seconds.
  void connect_to(const sockaddr_in& peer) const;
  void send_all(std::string_view bytes) const;
  // Whether there is something to read by then.
  bool wait(int milliseconds) const;

 private:
  int descriptor_;
};

sockaddr_in resolve_ipv4(const Address& address);

// Throws with errno's words after `what`, if a call's result is negative.
void check_socket_call(long result, const std::string& what);

}  // namespace sinew
