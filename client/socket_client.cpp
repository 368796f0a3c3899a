#include "client/socket_client.hpp"

// Asio 1.74 uses std::exchange without including this.
#include <utility>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/websocket.hpp>

namespace sinew {
namespace {

namespace websocket = boost::beast::websocket;
using Tcp = boost::asio::ip::tcp;
using boost::system::error_code;

// A server takes its port first, and may then need this long to load a take and fit its actor.
constexpr std::chrono::seconds kTimeToOpen{20};
constexpr std::chrono::seconds kTimeToSend{3};
constexpr std::size_t kLargestMessage = 256 << 20;
// What waits in the kernel cannot be skipped, so a slow reader stays fresh only if this is small.
constexpr int kSocketBufferBytes = 65536;

}  // namespace

class SocketClient::Link {
 public:
  Link(Address address, std::string target)
      : address_(std::move(address)), target_(std::move(target)) {
    stream_.binary(true);
    stream_.read_message_max(kLargestMessage);
    resolver_.async_resolve(address_.host, std::to_string(address_.port),
                            [this](error_code error, const Tcp::resolver::results_type& found) {
                              if (succeeded(error)) connect(found);
                            });
  }

  std::optional<std::string> receive(std::chrono::milliseconds patience) {
    context_.restart();
    if (phase_ == Phase::kIdle) read();
    context_.run_for(patience);
    if (error_) fail();
    if (phase_ < Phase::kReading && std::chrono::steady_clock::now() > open_by_) {
      throw ConnectionError(address_.text() + " does not answer");
    }
    if (phase_ != Phase::kIdle) return std::nullopt;
    std::string message = boost::beast::buffers_to_string(buffer_.data());
    buffer_.clear();
    return message;
  }

  bool is_open() const { return phase_ >= Phase::kReading; }

  void send(std::string message) {
    context_.restart();
    // The server's reason for closing, if it has come, says more than a failed write.
    context_.poll();
    if (error_) fail();
    outgoing_ = std::move(message);
    stream_.async_write(boost::asio::buffer(*outgoing_), [this](error_code error, std::size_t) {
      if (succeeded(error)) outgoing_.reset();
    });
    const auto deadline = std::chrono::steady_clock::now() + kTimeToSend;
    context_.restart();
    while (outgoing_ && !error_) {
      if (context_.run_one_until(deadline) == 0) error_ = boost::asio::error::timed_out;
    }
    if (error_) fail();
  }

 private:
  enum class Phase : std::uint8_t { kConnecting, kShakingHands, kReading, kIdle };

  bool succeeded(error_code error) {
    if (error) error_ = error;
    return !error;
  }

  void connect(const Tcp::resolver::results_type& endpoints) {
    boost::asio::async_connect(stream_.next_layer(), endpoints,
                               [this](error_code error, const Tcp::endpoint&) {
                                 if (succeeded(error)) shake_hands();
                               });
  }

  void shake_hands() {
    phase_ = Phase::kShakingHands;
    stream_.next_layer().set_option(Tcp::socket::receive_buffer_size(kSocketBufferBytes));
    stream_.next_layer().set_option(Tcp::socket::send_buffer_size(kSocketBufferBytes));
    stream_.next_layer().set_option(Tcp::no_delay(true));
    stream_.async_handshake(response_, address_.text(), target_, [this](error_code error) {
      if (succeeded(error)) read();
    });
  }

  void read() {
    phase_ = Phase::kReading;
    stream_.async_read(buffer_, [this](error_code error, std::size_t) {
      if (succeeded(error)) phase_ = Phase::kIdle;
    });
  }

  [[noreturn]] void fail() const {
    const std::string place = address_.text();
    if (phase_ == Phase::kConnecting) {
      throw ConnectionError("no server at " + place + " (" + error_.message() +
                            "); start one with sinew serve");
    }
    if (phase_ == Phase::kShakingHands) {
      const bool declined = error_ == websocket::error::upgrade_declined;
      throw ConnectionError(
          place + " gave no Sinew stream (" +
          (declined ? "HTTP " + std::to_string(response_.result_int()) : error_.message()) + ")");
    }
    // Not the error, which is another if the server left before its goodbye was answered.
    if (stream_.reason().code == websocket::close_code::going_away)
      throw StreamEnded("the server at " + place + " stopped");
    const std::string reason(stream_.reason().reason.data(), stream_.reason().reason.size());
    if (stream_.reason().code == websocket::close_code::policy_error) {
      throw Refused("the server at " + place + " refuses: " + reason);
    }
    throw ConnectionError("lost the stream from " + place + " (" +
                          (reason.empty() ? error_.message() : reason) + ")");
  }

  Address address_;
  std::string target_;
  std::chrono::steady_clock::time_point open_by_ = std::chrono::steady_clock::now() + kTimeToOpen;
  boost::beast::flat_buffer buffer_;
  std::optional<std::string> outgoing_;
  websocket::response_type response_;
  boost::asio::io_context context_{1};
  Tcp::resolver resolver_{context_};
  websocket::stream<Tcp::socket, false> stream_{context_};
  Phase phase_ = Phase::kConnecting;
  error_code error_;
};

SocketClient::SocketClient(const Address& address, std::string target)
    : link_(std::make_unique<Link>(address, std::move(target))) {}

SocketClient::~SocketClient() = default;

std::optional<std::string> SocketClient::receive(std::chrono::milliseconds patience) {
  return link_->receive(patience);
}

bool SocketClient::is_open() const { return link_->is_open(); }

void SocketClient::send(std::string message) { link_->send(std::move(message)); }

}  // namespace sinew
