#pragma once

// Asio 1.74 uses std::exchange without including this.
#include <utility>

#include <netinet/tcp.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>

#include "server/fresh_queue.hpp"
#include "server/http_rules.hpp"
#include "server/web_packets.hpp"
#include "server/web_server.hpp"

// For web_server.cpp alone: Beast is slow to compile. All of it runs on the network's thread.
namespace sinew::web {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Socket = asio::ip::tcp::socket;
using ErrorCode = boost::system::error_code;

class Connection;

// What all connections share.
struct Audience {
  WebLimits limits;
  std::size_t backlog = 1;
  std::shared_ptr<ScenePackets> scene;
  // Null until there is something to say.
  std::shared_ptr<Packet> status;
  // Has a command carried out on another thread, and replies to the connection on this one.
  std::function<void(std::string command, std::shared_ptr<Connection>)> control;
  std::unordered_set<Connection*> connections;
  std::map<std::string, IncomingRoute, std::less<>> routes;
};

// One request, which may turn into a viewer or a sender. It lives while an operation is under way.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Audience& audience)
      : audience_(audience),
        stream_(std::move(socket)),
        deadline_(stream_.get_executor()),
        waiting_(audience.backlog) {
    audience_.connections.insert(this);
  }
  ~Connection() { audience_.connections.erase(this); }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  void start() {
    hang_up_after(audience_.limits.handshake);
    request_.header_limit(audience_.limits.message_bytes);
    request_.body_limit(audience_.limits.message_bytes);
    http::async_read(stream_.next_layer(), incoming_, request_, then(&Connection::answer));
  }

  void send(const FramePacket& frame) {
    if (!watching_) return;
    waiting_.push(frame);
    send_news();
  }

  void send_news() {
    if (!sending_) send_next({});
  }

  void reply(const HttpAnswer& answer) {
    response_.result(answer.status);
    response_.keep_alive(false);
    response_.set(http::field::content_type,
                  answer.json ? "application/json" : "text/plain; charset=utf-8");
    response_.content_length(answer.text.size());
    if (request_.get().method() != http::verb::head) response_.body() = answer.text;
    http::async_write(stream_.next_layer(), response_, then(&Connection::finish));
  }

  void say_goodbye() {
    if (!std::exchange(watching_, false) && !std::exchange(receiver_, {})) {
      hang_up();
      return;
    }
    stream_.async_close(beast::websocket::close_code::going_away, then(&Connection::finish));
  }

 private:
  // One type of handler for every operation, so that Beast's templates are compiled once.
  struct Continuation {
    std::shared_ptr<Connection> self;
    void (Connection::*step)(ErrorCode);

    void operator()(ErrorCode error, std::size_t /*bytes*/ = 0) const { ((*self).*step)(error); }
  };

  Continuation then(void (Connection::*step)(ErrorCode)) { return {shared_from_this(), step}; }

  void hang_up_after(std::chrono::milliseconds patience) {
    deadline_.expires_after(patience);
    deadline_.async_wait([weak = weak_from_this()](ErrorCode cancelled) {
      if (const auto self = weak.lock(); self && !cancelled) self->hang_up();
    });
  }

  void answer(ErrorCode error) {
    if (error == http::error::header_limit || error == http::error::body_limit) {
      reply({error == http::error::body_limit ? 413 : 431, "The request is too large.\n"});
      return;
    }
    if (error) {
      reply({400, "This is not an HTTP request.\n"});
      return;
    }
    const auto& request = request_.get();
    const auto view = [](beast::string_view s) { return std::string_view(s.data(), s.size()); };
    const auto route = audience_.routes.find(path_of(view(request.target())));
    if (route != audience_.routes.end()) route_ = &route->second;
    const HttpAnswer verdict =
        answer_to({view(request.method_string()), view(request.target()),
                   view(request[http::field::host]), view(request[http::field::origin]),
                   beast::websocket::is_upgrade(request), route_ != nullptr});
    if (verdict.status == HttpAnswer::kControl) {
      deadline_.cancel();
      audience_.control(request.body(), shared_from_this());
      return;
    }
    if (verdict.status != HttpAnswer::kWatch) {
      reply(verdict);
      return;
    }
    with_skins_ = verdict.skins;
    stream_.text(verdict.json);
    stream_.auto_fragment(false);
    const bool sends = route_ != nullptr;
    stream_.read_message_max(sends ? route_->message_bytes : audience_.limits.message_bytes);
    stream_.async_accept(request,
                         then(sends ? &Connection::begin_receiving : &Connection::begin_watching));
  }

  void begin_receiving(ErrorCode error) {
    if (error) return;
    receiver_ = route_->admit();
    await_message();
  }

  void await_message() {
    hang_up_after(route_->silence);
    incoming_.clear();
    stream_.async_read(incoming_, then(&Connection::take_message));
  }

  void take_message(ErrorCode error) {
    if (error) hang_up();
    if (!receiver_) return;
    const auto dismissal =
        receiver_({static_cast<const char*>(incoming_.data().data()), incoming_.size()});
    if (dismissal) {
      dismiss(*dismissal);
    } else {
      await_message();
    }
  }

  void dismiss(const Dismissal& dismissal) {
    using Code = beast::websocket::close_code;
    receiver_ = {};
    std::string reason = dismissal.reason.substr(0, beast::websocket::reason_string::max_size_n);
    // It must stay UTF-8 where it was cut.
    while (reason.size() < dismissal.reason.size() && !reason.empty() &&
           static_cast<unsigned char>(reason.back()) >= 0x80) {
      reason.pop_back();
    }
    stream_.async_close({dismissal.for_now ? Code::try_again_later : Code::policy_error, reason},
                        then(&Connection::finish));
  }

  void begin_watching(ErrorCode error) {
    if (error) return;
    deadline_.cancel();
    tune_socket();
    watching_ = true;
    write_scene(audience_.scene);
    listen({});
  }

  // Frames that the kernel holds cannot be replaced by newer ones, so it is given few. Keep-alive
  // finds a viewer that is dead; one that is only stalled stays.
  void tune_socket() {
    constexpr int kUnsentBytes = 4096;
    constexpr int kBufferBytes = 65536;
    Socket& socket = stream_.next_layer();
    ErrorCode ignored;
    std::ignore = socket.set_option(asio::ip::tcp::no_delay(true), ignored);
    std::ignore = socket.set_option(Socket::keep_alive(true), ignored);
    std::ignore = socket.set_option(Socket::send_buffer_size(kBufferBytes), ignored);
    setsockopt(socket.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kUnsentBytes, sizeof(int));
  }

  // Viewers have nothing to say, but reading answers their pings and sees them leave.
  void listen(ErrorCode error) {
    if (error) {
      hang_up();
      return;
    }
    incoming_.clear();
    stream_.async_read(incoming_, then(&Connection::listen));
  }

  void write(std::shared_ptr<Packet> packet) {
    sending_ = std::move(packet);
    stream_.async_write(asio::buffer(sending_->bytes(stream_.text())),
                        then(&Connection::send_next));
  }

  void write_scene(const std::shared_ptr<ScenePackets>& scene) {
    scene_ = scene;
    write(scene->packet(with_skins_));
  }

  void send_next(ErrorCode error) {
    sending_.reset();
    // The read that is under way fails too, and hangs up.
    if (error) watching_ = false;
    if (!watching_) return;
    if (status_ != audience_.status) {
      write(status_ = audience_.status);
    } else if (!waiting_.empty() && waiting_.oldest().scene != scene_) {
      write_scene(waiting_.oldest().scene);
    } else if (!waiting_.empty()) {
      write(waiting_.pop().frame);
    }
  }

  void finish(ErrorCode /*error*/) { hang_up(); }

  void hang_up() {
    watching_ = false;
    receiver_ = {};
    beast::close_socket(stream_.next_layer());
  }

  Audience& audience_;
  beast::websocket::stream<Socket, false> stream_;
  asio::steady_timer deadline_;
  beast::flat_buffer incoming_;
  http::request_parser<http::string_body> request_;
  http::response<http::string_body> response_;
  const IncomingRoute* route_ = nullptr;
  IncomingRoute::Receiver receiver_;
  bool watching_ = false;
  std::shared_ptr<Packet> sending_;
  FreshQueue<FramePacket> waiting_;
  bool with_skins_ = false;
  // The last that it was sent.
  std::shared_ptr<ScenePackets> scene_;
  std::shared_ptr<Packet> status_;
};

}  // namespace sinew::web
