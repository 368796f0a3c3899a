#include "server/net/sockets.hpp"

#include <fmt/format.h>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/multicast.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/write.hpp>
#include <set>

#include "platform/socket_options.hpp"

namespace sinew::server {
namespace {

namespace ip = boost::asio::ip;
using SocketError = boost::system::error_code;

constexpr std::chrono::seconds kSocketTimeout{2};

void check_socket(const SocketError& error, const std::string& what) {
  if (error) throw std::runtime_error(what + ": " + error.message());
}

template <class Protocol>
struct TimedSocket {
  // "localhost" may give ::1 first, where few programs listen.
  Protocol::endpoint resolve(const proto::Address& address, const std::string& what) {
    SocketError error;
    const auto found = typename Protocol::resolver(context).resolve(
        address.host, std::to_string(address.port), ip::resolver_base::numeric_service, error);
    check_socket(error, what);
    for (const auto& entry : found) {
      if (entry.endpoint().address().is_v4()) return entry.endpoint();
    }
    return *found.begin();
  }

  void open(const Protocol& protocol, const std::string& what) {
    SocketError error;
    check_socket(socket.open(protocol, error), what);
    platform::keep_from_children(socket.native_handle());
  }

  // `start` begins an operation with the handler that it is given.
  template <class Start>
  SocketError wait(std::chrono::milliseconds timeout, Start start) {
    SocketError result;
    start([&](const SocketError& error, auto... /*count*/) { result = error; });
    context.restart();
    context.run_for(timeout);
    if (!context.stopped()) {
      socket.cancel();
      context.run();
    }
    return result == boost::asio::error::operation_aborted ? boost::asio::error::timed_out : result;
  }

  boost::asio::io_context context{1};
  Protocol::socket socket{context};
  std::string buffer = std::string(65536, '\0');
};

}  // namespace

struct UdpSocket::State : TimedSocket<ip::udp> {
  // A socket on [::] sees an IPv4 sender by a mapped address.
  static ip::address unmapped(const ip::address& address) {
    const bool is_mapped = address.is_v6() && address.to_v6().is_v4_mapped();
    return is_mapped ? ip::make_address_v4(ip::v4_mapped, address.to_v6()) : address;
  }

  bool is_peer(const ip::address& sender) const {
    if (hears_anyone) return true;
    if (!senders.empty()) return senders.contains(unmapped(sender));
    // A program on this machine may send from any of its addresses.
    return peer.address().is_loopback() || sender == peer.address();
  }

  ip::udp::endpoint peer;
  std::set<ip::address> senders;
  bool hears_anyone = false;
  ip::udp::endpoint last_sender;
};

UdpSocket::UdpSocket(const proto::Address& address, Role role) : state_(std::make_unique<State>()) {
  const std::string what =
      (role == Role::kSend ? "cannot send to " : "cannot listen on ") + address.text();
  state_->peer = state_->resolve(address, what);
  state_->open(state_->peer.protocol(), what);
  state_->socket.non_blocking(true);
  if (role == Role::kSend) state_->socket.set_option(ip::udp::socket::broadcast(true));
  if (SocketError error; role == Role::kReceive)
    check_socket(state_->socket.bind(state_->peer, error), what);
}

UdpSocket::UdpSocket(const proto::Address& address, std::span<const std::string> senders,
                     const char* option, const char* senders_option)
    : UdpSocket(address, Role::kReceive) {
  if (senders.empty() && !address.is_loopback()) {
    throw std::invalid_argument(
        fmt::format("{} {} is not a loopback address, so name who may send with {} HOST", option,
                    address.text(), senders_option));
  }
  for (const std::string& host : senders) {
    state_->hears_anyone = state_->hears_anyone || host == "any";
    if (host == "any") continue;
    SocketError error;
    const auto found = ip::udp::resolver(state_->context)
                           .resolve(host, "0", ip::resolver_base::numeric_service, error);
    check_socket(error, "cannot find " + host);
    for (const auto& entry : found) state_->senders.insert(entry.endpoint().address());
  }
}

UdpSocket::UdpSocket(const proto::Address& peer, const std::array<unsigned char, 4>& group,
                     std::uint16_t port)
    : UdpSocket(peer, Role::kSend) {
  SocketError error;
  ip::udp::socket route(state_->context);
  check_socket(route.connect(state_->peer, error), "there is no route to it");
  ip::udp::socket& socket = state_->socket;
  socket.set_option(ip::udp::socket::reuse_address(true));
  check_socket(socket.bind({ip::address_v4(group), port}, error), "cannot listen on its data port");
  const ip::multicast::join_group join(ip::address_v4(group),
                                       route.local_endpoint().address().to_v4());
  check_socket(socket.set_option(join, error), "cannot join its multicast group; choose unicast");
}

UdpSocket::~UdpSocket() = default;

void UdpSocket::send(std::string_view datagram) const {
  SocketError lost;
  state_->socket.send_to(boost::asio::buffer(datagram), state_->peer, 0, lost);
}

std::optional<UdpSocket::Datagram> UdpSocket::receive(std::chrono::milliseconds timeout) {
  ip::udp::socket& socket = state_->socket;
  SocketError error;
  if (timeout.count() > 0 && socket.available(error) == 0) {
    error = state_->wait(timeout,
                         [&](auto then) { socket.async_wait(ip::udp::socket::wait_read, then); });
    if (error) return std::nullopt;
  }
  ip::udp::endpoint& sender = state_->last_sender;
  const std::size_t size =
      socket.receive_from(boost::asio::buffer(state_->buffer), sender, 0, error);
  if (error) return std::nullopt;
  return Datagram{std::span(state_->buffer).first(size), state_->is_peer(sender.address())};
}

std::function<void(std::string_view)> UdpSocket::way_back() const {
  return [this, sender = state_->last_sender](std::string_view datagram) {
    SocketError lost;
    state_->socket.send_to(boost::asio::buffer(datagram), sender, 0, lost);
  };
}

void UdpSocket::set_buffer_size(int bytes) {
  state_->socket.set_option(ip::udp::socket::receive_buffer_size(bytes));
}

struct TcpConnection::State : TimedSocket<ip::tcp> {};

TcpConnection::TcpConnection(const proto::Address& address) : state_(std::make_unique<State>()) {
  const std::string what = "cannot connect";
  const ip::tcp::endpoint peer = state_->resolve(address, what);
  state_->open(peer.protocol(), what);
  check_socket(
      state_->wait(kSocketTimeout, [&](auto then) { state_->socket.async_connect(peer, then); }),
      what);
  state_->socket.set_option(ip::tcp::no_delay(true));
}

TcpConnection::~TcpConnection() = default;

void TcpConnection::send(std::string_view bytes) {
  const auto write = [&](auto then) {
    async_write(state_->socket, boost::asio::buffer(bytes), then);
  };
  check_socket(state_->wait(kSocketTimeout, write), "cannot send");
}

void TcpConnection::receive(std::string& bytes, std::chrono::milliseconds timeout) {
  const SocketError error = state_->wait(timeout, [&](auto then) {
    state_->socket.async_read_some(boost::asio::buffer(state_->buffer),
                                   [&, then](const SocketError& result, std::size_t count) {
                                     bytes.append(state_->buffer, 0, count);
                                     then(result);
                                   });
  });
  if (error == boost::asio::error::eof) throw std::runtime_error("it closed the connection");
  if (error != boost::asio::error::timed_out) check_socket(error, "the connection broke");
}

}  // namespace sinew::server
