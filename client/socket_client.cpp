#include "client/socket_client.hpp"

#include "proto/any_stream.hpp"
// These come after that header's mending of Asio.
#include <boost/asio/connect.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>

namespace sinew::client {
namespace {

namespace http = boost::beast::http;
namespace websocket = boost::beast::websocket;
using Tcp = boost::asio::ip::tcp;
using boost::system::error_code;

// A server takes its port first, and may then need this long to load a take and fit its actor.
constexpr std::chrono::seconds kTimeToOpen{20};
constexpr std::chrono::seconds kTimeToSend{3};
constexpr std::size_t kLargestMessage = 256 << 20;
// What waits in the kernel cannot be skipped, so a slow reader stays fresh only if this is small.
constexpr int kSocketBufferBytes = 65536;

// A large character takes a while to read.
constexpr std::chrono::seconds kTimeToAnswer{120};

// Opens a connection, and checks the server's certificate against those that OpenSSL trusts.
class Dialler {
 public:
  Dialler(proto::ServerLink server, boost::asio::io_context& context)
      : server_(std::move(server)), resolver_(context) {}

  const proto::ServerLink& server() const { return server_; }

  void dial(proto::AnyStream& stream, std::function<void(error_code)> done) {
    stream_ = &stream;
    done_ = std::move(done);
    resolver_.async_resolve(server_.host, std::to_string(server_.port),
                            [this](error_code error, const Tcp::resolver::results_type& found) {
                              error ? done_(error) : connect(found);
                            });
  }

  // In the URL it would be kept in a proxy's log.
  void add_token(http::fields& fields) const {
    if (!server_.token.empty()) fields.set(http::field::authorization, "Bearer " + server_.token);
  }

  [[noreturn]] void fail(error_code error) const {
    if (tls_ == nullptr) {
      throw ConnectionError("no server at " + server_.text() + " (" + error.message() +
                            "); start one with sinew serve");
    }
    const long verdict = SSL_get_verify_result(tls_->native_handle());
    if (verdict == X509_V_OK) {
      throw ConnectionError(server_.text() + " does not speak TLS (" + error.message() +
                            "); ws:// connects without it");
    }
    throw Refused("the certificate of " + server_.text() + " is not trusted (" +
                  X509_verify_cert_error_string(verdict) +
                  "); SSL_CERT_FILE can name the certificate to trust");
  }

 private:
  void connect(const Tcp::resolver::results_type& endpoints) {
    Tcp::socket& socket = stream_->next_layer();
    boost::asio::async_connect(socket, endpoints, [&](error_code error, const Tcp::endpoint&) {
      if (!error) {
        socket.set_option(Tcp::socket::receive_buffer_size(kSocketBufferBytes));
        socket.set_option(Tcp::socket::send_buffer_size(kSocketBufferBytes));
        socket.set_option(Tcp::no_delay(true));
      }
      error || !server_.tls ? done_(error) : secure();
    });
  }

  void secure() {
    trust_.emplace(boost::asio::ssl::context::tls_client).set_default_verify_paths();
    tls_ = &stream_->start_tls(*trust_);
    tls_->set_verify_mode(boost::asio::ssl::verify_peer);
    SSL* const session = tls_->native_handle();
    if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), server_.host.c_str()) != 1) {
      SSL_set1_host(session, server_.host.c_str());
      SSL_ctrl(session, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name,
               server_.host.data());
    }
    tls_->async_handshake(proto::AnyStream::Tls::client, done_);
  }

  proto::ServerLink server_;
  Tcp::resolver resolver_;
  std::optional<boost::asio::ssl::context> trust_;
  proto::AnyStream* stream_ = nullptr;
  proto::AnyStream::Tls* tls_ = nullptr;
  std::function<void(error_code)> done_;
};

}  // namespace

std::string HttpReply::summary() const {
  const std::string line = body.substr(0, body.find('\n'));
  const bool is_reason = line.size() + 1 == body.size() && line.size() < 300 &&
                         std::ranges::none_of(line, [](unsigned char c) { return c < ' '; });
  return "HTTP " + std::to_string(status) + (is_reason ? ": " + line : "");
}

HttpReply http_request(const proto::ServerLink& server, std::string_view route,
                       const std::string& body) {
  boost::asio::io_context context(1);
  proto::AnyStream stream{Tcp::socket(context)};
  Dialler dialler(server, context);
  error_code error;
  const auto keep = [&](error_code result, std::size_t /*bytes*/ = 0) { error = result; };
  const auto failed = [&] {
    error = boost::asio::error::timed_out;
    context.restart();
    context.run_for(kTimeToAnswer);
    return error.failed();
  };
  dialler.dial(stream, keep);
  if (failed()) dialler.fail(error);
  http::request<http::string_body> request(body.empty() ? http::verb::get : http::verb::post,
                                           server.prefix + std::string(route), 11, body);
  request.set(http::field::host, server.text());
  if (!body.empty()) request.set(http::field::content_type, "application/json");
  dialler.add_token(request);
  request.prepare_payload();
  http::async_write(stream, request, keep);
  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> response;
  response.body_limit(kLargestMessage);
  if (!failed()) {
    http::async_read(stream, buffer, response, keep);
    if (!failed()) return {static_cast<int>(response.get().result_int()), response.get().body()};
  }
  throw ConnectionError(server.text() + " gave no answer (" + error.message() + ")");
}

class SocketClient::Link {
 public:
  Link(const proto::ServerLink& server, std::string target)
      : dialler_(server, context_), target_(std::move(target)) {
    stream_.binary(true);
    stream_.read_message_max(kLargestMessage);
    stream_.set_option(websocket::stream_base::decorator(
        [this](websocket::request_type& request) { dialler_.add_token(request); }));
    dialler_.dial(stream_.next_layer(), [this](error_code error) {
      if (succeeded(error)) shake_hands();
    });
  }

  std::optional<std::string> receive(std::chrono::milliseconds patience) {
    context_.restart();
    // A message may have come during send().
    if (phase_ == Phase::kIdle && !holds_message_) read();
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (phase_ != Phase::kIdle && !error_ && context_.run_one_until(deadline) > 0) continue;
    if (error_) fail();
    if (phase_ < Phase::kReading && std::chrono::steady_clock::now() > open_by_) {
      throw ConnectionError(dialler_.server().text() + " does not answer");
    }
    if (phase_ != Phase::kIdle) return std::nullopt;
    std::string message = boost::beast::buffers_to_string(buffer_.data());
    buffer_.clear();
    holds_message_ = false;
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

  void shake_hands() {
    phase_ = Phase::kShakingHands;
    stream_.async_handshake(response_, dialler_.server().text(), target_, [this](error_code error) {
      if (succeeded(error)) read();
    });
  }

  void read() {
    phase_ = Phase::kReading;
    stream_.async_read(buffer_, [this](error_code error, std::size_t) {
      holds_message_ = succeeded(error);
      if (holds_message_) phase_ = Phase::kIdle;
    });
  }

  [[noreturn]] void fail() const {
    const std::string place = dialler_.server().text();
    if (phase_ == Phase::kConnecting) dialler_.fail(error_);
    if (phase_ == Phase::kShakingHands) {
      if (error_ != websocket::error::upgrade_declined) {
        throw ConnectionError(place + " gave no Sinew stream (" + error_.message() + ")");
      }
      const HttpReply reply{static_cast<int>(response_.result_int()), response_.body()};
      const std::string line = place + " gave no Sinew stream (" + reply.summary() + ")";
      if (reply.status / 100 == 4) throw Refused(line);
      throw ConnectionError(line);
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

  boost::asio::io_context context_{1};
  Dialler dialler_;
  std::string target_;
  std::chrono::steady_clock::time_point open_by_ = std::chrono::steady_clock::now() + kTimeToOpen;
  boost::beast::flat_buffer buffer_;
  std::optional<std::string> outgoing_;
  websocket::response_type response_;
  websocket::stream<proto::AnyStream, false> stream_{Tcp::socket(context_)};
  Phase phase_ = Phase::kConnecting;
  bool holds_message_ = false;
  error_code error_;
};

SocketClient::SocketClient(const proto::ServerLink& server, std::string_view route,
                           std::string_view query)
    : link_(std::make_unique<Link>(server, server.target(route, query))) {}

SocketClient::~SocketClient() = default;

std::optional<std::string> SocketClient::receive(std::chrono::milliseconds patience) {
  return link_->receive(patience);
}

bool SocketClient::is_open() const { return link_->is_open(); }

void SocketClient::send(std::string message) { link_->send(std::move(message)); }

}  // namespace sinew::client
