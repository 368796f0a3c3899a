#include "server/web_server.hpp"

#include <fcntl.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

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
    try {
      say_goodbyes();
    } catch (const std::exception& error) {
      spdlog::warn("not every viewer was told that the server stops: {}", error.what());
    }
  }

  const Address& address() const { return address_; }

  void start(std::string scene, std::size_t backlog) {
    audience_.scene = std::make_shared<web::Packet>(std::move(scene));
    audience_.backlog = backlog;
    outbox_ = FreshQueue<std::string>(backlog);
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  void add_route(IncomingRoute route) {
    web::asio::post(context_, [this, added = std::move(route)] {
      audience_.routes.insert_or_assign(added.path, added);
    });
  }

  void publish(std::string frame) {
    const std::scoped_lock lock(outbox_mutex_);
    if (outbox_.empty()) web::asio::post(context_, [this] { deliver(); });
    outbox_.push(std::move(frame));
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

  void say_goodbyes() {
    context_.restart();
    web::ErrorCode ignored;
    std::ignore = acceptor_.close(ignored);
    for (web::Connection* connection : audience_.connections) connection->say_goodbye();
    context_.run_for(kTimeForGoodbyes);
  }

  void deliver() {
    FreshQueue<std::string> frames(audience_.backlog);
    {
      const std::scoped_lock lock(outbox_mutex_);
      std::swap(frames, outbox_);
    }
    while (!frames.empty()) {
      const auto packet = std::make_shared<web::Packet>(frames.pop());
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
  FreshQueue<std::string> outbox_{1};
  std::thread thread_;
};

WebServer::WebServer(const Address& address, const WebLimits& limits)
    : hub_(std::make_unique<Hub>(address, limits)) {}

WebServer::~WebServer() = default;

const Address& WebServer::address() const { return hub_->address(); }

void WebServer::start(std::string scene, std::size_t backlog) {
  hub_->start(std::move(scene), backlog);
}

void WebServer::add_route(IncomingRoute route) { hub_->add_route(std::move(route)); }

void WebServer::publish(std::string frame) { hub_->publish(std::move(frame)); }

}  // namespace sinew
