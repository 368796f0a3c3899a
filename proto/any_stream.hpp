#pragma once

// Asio 1.74 uses std::exchange without including this.
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/websocket/teardown.hpp>
#include <functional>
#include <memory>

namespace sinew::proto {

// A TCP connection with or without TLS, chosen when it runs, so that Beast is compiled for one type
// of stream. Its handlers are called by the socket's own executor.
class AnyStream {
 public:
  using Socket = boost::asio::ip::tcp::socket;
  using Tls = boost::asio::ssl::stream<Socket&>;
  using executor_type = Socket::executor_type;

  explicit AnyStream(Socket socket) : socket_(std::move(socket)) {}

  executor_type get_executor() { return socket_.get_executor(); }
  // Beast closes a stream by this.
  Socket& next_layer() { return socket_; }

  // The caller does the handshake.
  Tls& start_tls(boost::asio::ssl::context& context) {
    tls_ = std::make_unique<Tls>(socket_, context);
    return *tls_;
  }

  template <class Buffers, class Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) {
      socket_.async_read_some(buffers, std::forward<Handler>(handler));
      return;
    }
    const boost::asio::mutable_buffer first = boost::beast::buffers_front(buffers);
    tls_->async_read_some(first, erased(std::forward<Handler>(handler)));
  }

  template <class Buffers, class Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (!tls_) {
      socket_.async_write_some(buffers, std::forward<Handler>(handler));
      return;
    }
    // A message and its header go in one record.
    constexpr std::size_t kLargestRecord = 16384;
    record_.resize(std::min(boost::asio::buffer_size(buffers), kLargestRecord));
    boost::asio::buffer_copy(boost::asio::buffer(record_), buffers);
    tls_->async_write_some(boost::asio::const_buffer(record_.data(), record_.size()),
                           erased(std::forward<Handler>(handler)));
  }

 private:
  using AnyHandler = std::function<void(boost::system::error_code, std::size_t)>;

  template <class Handler>
  static AnyHandler erased(Handler&& handler) {
    return [kept = std::make_shared<std::decay_t<Handler>>(std::forward<Handler>(handler))](
               boost::system::error_code error, std::size_t bytes) { (*kept)(error, bytes); };
  }

  Socket socket_;
  std::unique_ptr<Tls> tls_;
  std::string record_;
};

// A WebSocket's own closing message has shown that nothing was cut off, so TLS need not.
template <class Handler>
void async_teardown(boost::beast::role_type role, AnyStream& stream, Handler&& handler) {
  boost::beast::websocket::async_teardown(role, stream.next_layer(),
                                          std::forward<Handler>(handler));
}

}  // namespace sinew::proto
