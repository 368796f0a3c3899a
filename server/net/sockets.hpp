#pragma once

#include <array>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "proto/address.hpp"

// Plain sockets to other makers' systems. Every failure is a std::runtime_error.
namespace sinew::server {

class UdpSocket {
 public:
  enum class Role : bool { kSend, kReceive };
  struct Datagram {
    // Valid until the next call.
    std::span<char> bytes;
    // Whether it came from the host that this socket is for, from any port.
    bool from_peer = false;
  };

  // One that sends to the address also gets the answers.
  UdpSocket(const proto::Address& address, Role role);
  // Listens there for these hosts, or for "any". Beyond loopback it needs some, and says so by the
  // names of the two options.
  UdpSocket(const proto::Address& address, std::span<const std::string> senders, const char* option,
            const char* senders_option);
  // Joins an IPv4 multicast group, on the interface that leads to `peer`.
  UdpSocket(const proto::Address& peer, const std::array<unsigned char, 4>& group,
            std::uint16_t port);
  ~UdpSocket();
  UdpSocket(const UdpSocket&) = delete;
  UdpSocket& operator=(const UdpSocket&) = delete;

  // What cannot be sent at once is lost.
  void send(std::string_view datagram) const;
  std::optional<Datagram> receive(std::chrono::milliseconds timeout = {});
  // What answers the sender of the last datagram, for as long as this socket lives.
  std::function<void(std::string_view)> way_back() const;
  // How much the system may hold until it is read.
  void set_buffer_size(int bytes);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class TcpConnection {
 public:
  // It waits for up to two seconds, as does send().
  explicit TcpConnection(const proto::Address& address);
  ~TcpConnection();
  TcpConnection(const TcpConnection&) = delete;
  TcpConnection& operator=(const TcpConnection&) = delete;

  void send(std::string_view bytes);
  // Appends what has come by then, if anything has.
  void receive(std::string& bytes, std::chrono::milliseconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace sinew::server
