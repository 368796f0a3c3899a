#pragma once

#include "proto/any_stream.hpp"
// These come after that header's mending of Asio.

#include <boost/asio/read.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <charconv>
#include <unordered_set>

#include "platform/socket_options.hpp"
#include "server/net/web_server.hpp"

// For web_server.cpp alone: Beast is slow to compile. All of it runs on the network's thread.
namespace sinew::server::web {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Socket = proto::AnyStream::Socket;
using ErrorCode = boost::system::error_code;

class Connection;

// What all connections share.
struct Site {
  WebLimits limits;
  std::optional<asio::ssl::context> tls;
  Responder respond;
  // Runs the first task on a thread that may wait, and then the second on this one.
  std::function<void(WebServer::Task, WebServer::Task)> work_then;
  std::unordered_set<Connection*> connections;
};

// One request, which may turn into a WebSocket. It lives while an operation is under way.
class Connection final : public Peer, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Site& site)
      : site_(site), stream_(std::move(socket)), deadline_(stream_.get_executor()) {
    site_.connections.insert(this);
  }
  ~Connection() override { site_.connections.erase(this); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start() {
    hang_up_after(site_.limits.handshake);
    std::ignore = socket().set_option(asio::ip::tcp::no_delay(true), ignored_);
    if (site_.tls) {
      stream_.next_layer()
          .start_tls(*site_.tls)
          .async_handshake(proto::AnyStream::Tls::server, then(&Connection::read_request));
    } else {
      read_request({});
    }
  }

  void wake() override {
    if (!sending_ && !pinging_) send_next({});
  }

  void dismiss(const Dismissal& dismissal) override {
    using Code = beast::websocket::close_code;
    std::string reason = dismissal.reason.substr(0, beast::websocket::reason_string::max_size_n);
    // It must stay UTF-8 where it was cut.
    while (reason.size() < dismissal.reason.size() && !reason.empty() &&
           static_cast<unsigned char>(reason.back()) >= 0x80) {
      reason.pop_back();
    }
    close({dismissal.for_now ? Code::try_again_later : Code::policy_error, reason});
  }

  double round_trip_s() override { return platform::tcp_round_trip_s(socket().native_handle()); }

  void say_goodbye() { talking_ ? close(beast::websocket::close_code::going_away) : hang_up(); }

 private:
  // A transfer that takes no piece for this long is given up.
  static constexpr std::chrono::seconds kTimeForPiece{60};

  // One type of handler for every operation, so that Beast's templates are compiled once.
  struct Continuation {
    std::shared_ptr<Connection> self;
    void (Connection::*step)(ErrorCode);

    void operator()(ErrorCode error = {}, std::size_t /*bytes*/ = 0) const {
      ((*self).*step)(error);
    }
  };

  Continuation then(void (Connection::*step)(ErrorCode)) { return {shared_from_this(), step}; }
  Socket& socket() { return stream_.next_layer().next_layer(); }

  void hang_up_after(std::chrono::milliseconds patience) {
    deadline_.expires_after(patience);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->hang_up();
    });
  }

  void read_request(ErrorCode error) {
    if (error) return;
    request_.header_limit(site_.limits.message_bytes);
    request_.body_limit(std::numeric_limits<std::uint64_t>::max());
    http::async_read_header(stream_.next_layer(), incoming_, request_,
                            then(&Connection::read_body));
  }

  bool is_put() const { return request_.get().method() == http::verb::put; }

  // A PUT's body waits until its sender is known to have the right.
  void read_body(ErrorCode error) {
    if (!error && !is_put() && request_.content_length().value_or(0) > site_.limits.message_bytes)
      error = http::error::body_limit;
    if (error || is_put() || request_.is_done()) {
      consider(error);
      return;
    }
    request_.body_limit(site_.limits.message_bytes);
    http::async_read(stream_.next_layer(), incoming_, request_, then(&Connection::consider));
  }

  void receive_piece(ErrorCode /*none*/) {
    const std::size_t left = request_.content_length().value_or(0) - received_;
    if (!answer_.receive || left == 0) {
      answer({});
      return;
    }
    piece_.resize(std::min(left, kPieceBytes));
    const std::size_t early = asio::buffer_copy(asio::buffer(piece_), incoming_.data());
    incoming_.consume(early);
    hang_up_after(kTimeForPiece);
    asio::async_read(stream_.next_layer(), asio::buffer(piece_) + early,
                     then(&Connection::store_piece));
  }

  void store_piece(ErrorCode error) {
    if (error) return;
    received_ += piece_.size();
    site_.work_then(
        [this] {
          const HttpAnswer outcome = answer_or_error([this] {
            answer_.receive(piece_);
            return HttpAnswer{};
          });
          if (outcome.status != 200) answer_ = outcome;
        },
        then(&Connection::receive_piece));
  }

  HttpRequest plain_request() const {
    const auto& raw = request_.get();
    HttpRequest request{raw.method() == http::verb::head ? "GET" : raw.method_string().to_string(),
                        raw.target().to_string()};
    constexpr beast::string_view kBearer = "Bearer ";
    const beast::string_view credentials = raw[http::field::authorization];
    request.token = beast::iequals(credentials.substr(0, kBearer.size()), kBearer)
                        ? credentials.substr(kBearer.size()).to_string()
                        : request.query("token").value_or("");
    request.body = raw.body();
    request.host = raw[http::field::host].to_string();
    request.origin = raw[http::field::origin].to_string();
    request.asks_for_websocket = beast::websocket::is_upgrade(raw);
    request.accepts_gzip = http::token_list(raw[http::field::accept_encoding]).exists("gzip");
    if (is_put()) request.put_bytes = request_.content_length().value_or(0);
    return request;
  }

  void consider(ErrorCode error) {
    if (!error) {
      deadline_.cancel();
      site_.work_then(
          [this] { answer_ = answer_or_error([this] { return site_.respond(plain_request()); }); },
          then(&Connection::receive_piece));
      return;
    }
    answer_ = {400, "This is not an HTTP request.\n"};
    if (error == http::error::header_limit || error == http::error::body_limit) {
      answer_ = {error == http::error::body_limit ? 413 : 431, "The request is too large.\n"};
    }
    answer({});
  }

  void answer(ErrorCode /*none*/) {
    if (answer_.websocket) {
      hang_up_after(site_.limits.handshake);
      stream_.text(answer_.websocket->sends_text);
      stream_.auto_fragment(false);
      stream_.read_message_max(answer_.websocket->message_bytes);
      stream_.async_accept(request_.get(), then(&Connection::begin_talking));
      return;
    }
    if (!answer_.more) answer_.size = answer_.body.size();
    narrow_to_range();
    const beast::string_view reason = http::obsolete_reason(http::int_to_status(answer_.status));
    std::string header = "HTTP/1.1 " + std::to_string(answer_.status) + " " + reason.to_string() +
                         "\r\nContent-Type: " + answer_.content_type +
                         "\r\nContent-Length: " + std::to_string(answer_.size - sent_) +
                         "\r\nX-Content-Type-Options: nosniff\r\nCache-Control: no-store"
                         "\r\nConnection: close\r\n" +
                         answer_.header_lines;
    if (answer_.status == 401) header += "WWW-Authenticate: Bearer\r\n";
    if (!answer_.allowed_origin.empty()) {
      header += "Access-Control-Allow-Origin: " + answer_.allowed_origin + "\r\n";
    }
    if (request_.get().method() == http::verb::head) answer_ = {};
    sent_ += answer_.body.size();
    answer_.body.insert(0, header + "\r\n");
    write_piece({});
  }

  // A browser seeks in a sound or a video by asking for a part of it.
  void narrow_to_range() {
    const std::string& type = answer_.content_type;
    if (answer_.status != 200 || !answer_.more ||
        !(type.starts_with("audio/") || type.starts_with("video/")))
      return;
    answer_.header_lines += "Accept-Ranges: bytes\r\n";
    const auto range = byte_range_of(request_.get()[http::field::range].to_string(), answer_.size);
    if (!range) return;
    const auto [first, end] = *range;
    const std::string part =
        first < end ? std::to_string(first) + "-" + std::to_string(end - 1) : "*";
    answer_.header_lines +=
        "Content-Range: bytes " + part + "/" + std::to_string(answer_.size) + "\r\n";
    answer_.status = first < end ? 206 : 416;
    answer_.body =
        first < std::min(end, answer_.body.size()) ? answer_.body.substr(first, end - first) : "";
    answer_.size = end;
    sent_ = std::min(first, end);
  }

  void write_piece(ErrorCode /*none*/) {
    if (answer_.body.empty()) return;
    hang_up_after(kTimeForPiece);
    asio::async_write(stream_.next_layer(), asio::buffer(std::as_const(answer_.body)),
                      then(&Connection::fetch_piece));
  }

  void fetch_piece(ErrorCode error) {
    if (error || sent_ >= answer_.size) return;
    site_.work_then(
        [this] {
          HttpAnswer piece =
              answer_or_error([this] { return HttpAnswer{200, answer_.more(sent_)}; });
          // The client sees by the length that it was cut short.
          answer_.body = piece.status == 200 ? piece.body.substr(0, answer_.size - sent_) : "";
          sent_ += answer_.body.size();
        },
        then(&Connection::write_piece));
  }

  void begin_talking(ErrorCode error) {
    if (error) return;
    deadline_.cancel();
    tune_socket();
    conversation_ = answer_.websocket->begin(*this);
    stream_.control_callback([this](beast::websocket::frame_type kind, beast::string_view payload) {
      if (kind == beast::websocket::frame_type::pong) take_pong(payload);
    });
    talking_ = true;
    wake();
    await_message();
  }

  // Frames that the kernel holds cannot be replaced by newer ones, so it is given few. Keep-alive
  // finds a client that is dead; one that is only stalled stays.
  void tune_socket() {
    constexpr int kBufferBytes = 65536;
    std::ignore = socket().set_option(Socket::keep_alive(true), ignored_);
    std::ignore = socket().set_option(Socket::send_buffer_size(kBufferBytes), ignored_);
    platform::tune_for_streaming(socket().native_handle());
  }

  void await_message() {
    if (answer_.websocket->silence.count() > 0) hang_up_after(answer_.websocket->silence);
    incoming_.clear();
    stream_.async_read(incoming_, then(&Connection::take_message));
  }

  void take_message(ErrorCode error) {
    if (error) hang_up();
    if (!talking_) return;
    const auto dismissal = conversation_->receive(
        {static_cast<const char*>(incoming_.data().data()), incoming_.size()}, stream_.got_text());
    dismissal ? dismiss(*dismissal) : await_message();
  }

  void take_pong(beast::string_view payload) {
    std::uint64_t number = 0;
    if (std::from_chars(payload.begin(), payload.end(), number).ec != std::errc()) return;
    conversation_->take_pong(number);
    // This is called from within a read, where no write may start.
    asio::post(stream_.get_executor(), [self = shared_from_this()] { self->wake(); });
  }

  // A take's frames are passed on unread, so one that is damaged may show only here.
  std::shared_ptr<const std::string> next_message() {
    try {
      return conversation_->next();
    } catch (const std::exception& error) {
      dismiss({error.what()});
      return nullptr;
    }
  }

  void send_next(ErrorCode error) {
    // The read that is under way fails too, and hangs up.
    if (error) talking_ = false;
    const std::optional<std::uint64_t> ping = talking_ ? conversation_->next_ping() : std::nullopt;
    pinging_ = ping.has_value();
    if (ping) {
      stream_.async_ping(beast::websocket::ping_data(std::to_string(*ping)),
                         then(&Connection::send_next));
    }
    sending_ = talking_ && !ping ? next_message() : nullptr;
    // A packet costs far more than its bytes, so messages that are ready together share one.
    if (!ping && (sending_ ? conversation_->has_more() && !is_corked_ : is_corked_))
      platform::cork(socket().native_handle(), is_corked_ = !is_corked_);
    if (sending_) stream_.async_write(asio::buffer(*sending_), then(&Connection::send_next));
  }

  void close(const beast::websocket::close_reason& reason) {
    if (!std::exchange(talking_, false)) return;
    hang_up_after(site_.limits.handshake);
    stream_.async_close(reason, then(&Connection::finish));
  }

  void finish(ErrorCode /*error*/) { hang_up(); }

  void hang_up() {
    talking_ = false;
    std::ignore = socket().close(ignored_);
  }

  Site& site_;
  beast::websocket::stream<proto::AnyStream, false> stream_;
  asio::steady_timer deadline_;
  beast::flat_buffer incoming_;
  http::request_parser<http::string_body> request_;
  HttpAnswer answer_;
  std::size_t sent_ = 0;
  // Of a PUT's body.
  std::string piece_;
  std::size_t received_ = 0;
  ErrorCode ignored_;
  bool talking_ = false;
  bool pinging_ = false;
  bool is_corked_ = false;
  std::shared_ptr<const std::string> sending_;
  std::shared_ptr<Conversation> conversation_;
};

}  // namespace sinew::server::web
