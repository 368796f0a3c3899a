#include "server/web_server.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include <boost/asio/thread_pool.hpp>
#include <mutex>
#include <stdexcept>
#include <thread>

#include "server/web_connection.hpp"

namespace sinew {
namespace {

constexpr std::chrono::milliseconds kTimeForGoodbyes{300};
constexpr std::chrono::milliseconds kPauseWithoutDescriptors{100};

// The usual soft limit of 1024 descriptors is below our limit of connections.
void allow_descriptors(std::size_t connections) {
  constexpr rlim_t kForOtherUses = 256;
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::clamp<rlim_t>(connections + kForOtherUses, limit.rlim_cur, limit.rlim_max);
  setrlimit(RLIMIT_NOFILE, &limit);
}

// A child process that inherited a socket would keep it open after the server has gone.
void keep_from_children(int descriptor) { fcntl(descriptor, F_SETFD, FD_CLOEXEC); }

void turn_away(web::Socket& socket) {
  constexpr std::string_view kBusy =
      "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
  send(socket.native_handle(), kBusy.data(), kBusy.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace

class WebServer::Hub {
 public:
  Hub(Address address, const WebLimits& limits) : address_(std::move(address)), audience_{limits} {
    if (!address_.is_loopback()) {
      throw std::invalid_argument("cannot listen on " + address_.text() +
                                  ": there is no access control, so use a loopback address");
    }
    try {
      listen();
    } catch (const boost::system::system_error& error) {
      const bool in_use = error.code() == web::asio::error::address_in_use;
      throw std::runtime_error(
          "cannot listen on " + address_.text() + ": " +
          (in_use ? "the port is in use; choose another with --listen" : error.code().message()));
    }
    allow_descriptors(limits.connections);
  }

  ~Hub() {
    if (!thread_.joinable()) return;
    context_.stop();
    thread_.join();
    clerk_.stop();
    clerk_.join();
    try {
      say_goodbyes();
    } catch (const std::exception& error) {
      spdlog::warn("not every viewer was told that the server stops: {}", error.what());
    }
  }

  const Address& address() const { return address_; }

  void on_control(std::function<HttpAnswer(const std::string&)> obey) { obey_ = std::move(obey); }

  void start(StreamScene scene, std::size_t backlog) {
    set_scene(std::move(scene));
    audience_.scene = newest_scene_;
    audience_.backlog = backlog;
    audience_.control = std::bind_front(&Hub::control, this);
    outbox_ = FreshQueue<web::FramePacket>(backlog);
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  void add_route(IncomingRoute route) {
    web::asio::post(context_, [this, added = std::move(route)] {
      audience_.routes.insert_or_assign(added.path, added);
    });
  }

  void set_scene(StreamScene scene) {
    const std::scoped_lock lock(outbox_mutex_);
    newest_scene_ = std::make_shared<web::ScenePackets>(std::move(scene));
  }

  void set_status(std::string status) {
    web::asio::post(context_, [this, packet = std::make_shared<web::Packet>(std::move(status))] {
      audience_.status = packet;
      for (web::Connection* connection : audience_.connections) connection->send_news();
    });
  }

  void publish(std::string frame) {
    const std::scoped_lock lock(outbox_mutex_);
    if (outbox_.empty()) web::asio::post(context_, [this] { deliver(); });
    outbox_.push({newest_scene_, std::make_shared<web::Packet>(std::move(frame))});
  }

 private:
  void listen() {
    const std::string number = address_.host == "localhost" ? Address().host : address_.host;
    const web::asio::ip::tcp::endpoint endpoint(web::asio::ip::make_address(number), address_.port);
    acceptor_.open(endpoint.protocol());
    keep_from_children(acceptor_.native_handle());
    acceptor_.set_option(web::Socket::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    address_.port = acceptor_.local_endpoint().port();
  }

  void accept() {
    acceptor_.async_accept([this](web::ErrorCode error, web::Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        pause_.expires_after(kPauseWithoutDescriptors);
        pause_.async_wait([this](web::ErrorCode) { accept(); });
        return;
      }
      keep_from_children(socket.native_handle());
      if (audience_.connections.size() < audience_.limits.connections) {
        std::make_shared<web::Connection>(std::move(socket), audience_)->start();
      } else {
        turn_away(socket);
      }
      accept();
    });
  }

  // The connection is only ever moved, so that it ends on the network's thread.
  void control(std::string body, std::shared_ptr<web::Connection> asker) {
    web::asio::post(clerk_, [this, body = std::move(body), asker = std::move(asker)]() mutable {
      HttpAnswer answer = obey_ ? obey_(body) : HttpAnswer{404, "This takes no commands.\n"};
      web::asio::post(context_, [answer = std::move(answer), asker = std::move(asker)] {
        asker->reply(answer);
      });
    });
  }

  void say_goodbyes() {
    context_.restart();
    web::ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
    for (web::Connection* connection : audience_.connections) connection->say_goodbye();
    context_.run_for(kTimeForGoodbyes);
  }

  void deliver() {
    FreshQueue<web::FramePacket> frames(audience_.backlog);
    {
      const std::scoped_lock lock(outbox_mutex_);
      std::swap(frames, outbox_);
    }
    while (!frames.empty()) {
      const web::FramePacket packet = frames.pop();
      audience_.scene = packet.scene;
      for (web::Connection* connection : audience_.connections) connection->send(packet);
    }
  }

  Address address_;
  // Outlives the context, whose handlers own the connections.
  web::Audience audience_;
  web::asio::io_context context_{1};
  web::asio::ip::tcp::acceptor acceptor_{context_};
  web::asio::steady_timer pause_{context_};
  std::mutex outbox_mutex_;
  FreshQueue<web::FramePacket> outbox_{1};
  std::shared_ptr<web::ScenePackets> newest_scene_;
  std::function<HttpAnswer(const std::string&)> obey_;
  web::asio::thread_pool clerk_{1};
  std::thread thread_;
};

WebServer::WebServer(const Address& address, const WebLimits& limits)
    : hub_(std::make_unique<Hub>(address, limits)) {}

WebServer::~WebServer() = default;

const Address& WebServer::address() const { return hub_->address(); }

void WebServer::on_control(std::function<HttpAnswer(const std::string& body)> obey) {
  hub_->on_control(std::move(obey));
}

void WebServer::start(StreamScene scene, std::size_t backlog) {
  hub_->start(std::move(scene), backlog);
}

void WebServer::set_scene(StreamScene scene) { hub_->set_scene(std::move(scene)); }

void WebServer::set_status(std::string status) { hub_->set_status(std::move(status)); }

void WebServer::add_route(IncomingRoute route) { hub_->add_route(std::move(route)); }

void WebServer::publish(std::string frame) { hub_->publish(std::move(frame)); }

}  // namespace sinew
