#include "server/net/web_server.hpp"

#include <spdlog/spdlog.h>

#include <stdexcept>
#include <thread>

#include "platform/socket_options.hpp"
#include "platform/this_process.hpp"
#include "server/net/connection.hpp"
// This comes after that header's mending of Asio.
#include <boost/asio/thread_pool.hpp>

namespace sinew::server {
namespace {

constexpr std::size_t kWaitingThreads = 4;
constexpr std::chrono::milliseconds kTimeForGoodbyes{300};
constexpr double kPauseWithoutDescriptorsS = 0.1;

// Besides one for each connection. The usual soft limit of 1024 is below the limit of those.
constexpr std::size_t kOtherDescriptors = 256;

void turn_away(web::Socket& socket) {
  constexpr std::string_view kBusy =
      "HTTP/1.1 503 Service Unavailable\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
  // A new socket's buffer is empty, so this does not wait.
  boost::system::error_code gone;
  socket.write_some(web::asio::buffer(kBusy), gone);
}

web::asio::ssl::context tls_of(const Listening& listening) {
  using Context = web::asio::ssl::context;
  Context tls(Context::tls_server);
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  // OpenSSL would otherwise ask for it on the terminal.
  tls.set_password_callback([](std::size_t, Context::password_purpose) { return std::string(); });
  web::ErrorCode error;
  if (tls.use_certificate_chain_file(listening.certificate, error)) {
    throw std::runtime_error(listening.certificate.string() +
                             ": cannot be read as a PEM certificate");
  }
  if (tls.use_private_key_file(listening.private_key, Context::pem, error) ||
      SSL_CTX_check_private_key(tls.native_handle()) != 1) {
    throw std::runtime_error(listening.private_key.string() +
                             ": is not that certificate's PEM key, without a password");
  }
  return tls;
}

}  // namespace

void Listening::check() const {
  if (address.is_loopback()) return;
  if (!guarded) {
    throw std::invalid_argument(fmt::format(
        "{} is not a loopback address, so it needs --tokens FILE; make one with `sinew token add`",
        address.text()));
  }
  if (certificate.empty() && !allows_no_tls) {
    throw std::invalid_argument(
        fmt::format("{} is not a loopback address, so it needs --tls-certificate and --tls-key; "
                    "behind an HTTPS proxy or on a network that you trust, give --no-tls",
                    address.text()));
  }
}

class WebServer::Hub {
 public:
  explicit Hub(const Listening& listening) : address_(listening.address), site_{listening.limits} {
    listening.check();
    if (!listening.certificate.empty()) site_.tls = tls_of(listening);
    try {
      listen();
    } catch (const boost::system::system_error& error) {
      const bool in_use = error.code() == web::asio::error::address_in_use;
      throw std::runtime_error(
          "cannot listen on " + address_.text() + ": " +
          (in_use ? "the port is in use; choose another with --listen" : error.code().message()));
    }
    platform::allow_descriptors(site_.limits.connections + kOtherDescriptors);
  }

  void stop() {
    if (!thread_.joinable()) return;
    context_.stop();
    thread_.join();
    workers_.stop();
    workers_.join();
    try {
      say_goodbyes();
    } catch (const std::exception& error) {
      spdlog::warn("not every viewer was told that the server stops: {}", error.what());
    }
  }

  const proto::Address& address() const { return address_; }

  void start(Responder respond) {
    site_.respond = std::move(respond);
    // The second task is only ever moved, so that its connection ends on the network's thread.
    site_.work_then = [this](Task work, Task next) {
      offload([this, work = std::move(work), next = std::move(next)]() mutable {
        work();
        post(std::exchange(next, {}));
      });
    };
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  void post(Task task) { web::asio::post(context_, std::move(task)); }
  void offload(Task task) { web::asio::post(workers_, std::move(task)); }

  void post_after(double seconds, Task task) {
    const auto timer = std::make_shared<web::asio::steady_timer>(
        context_, std::chrono::nanoseconds(std::llround(1e9 * seconds)));
    timer->async_wait([timer, task = std::move(task)](web::ErrorCode) { task(); });
  }

 private:
  void listen() {
    const std::string host = address_.host == "localhost" ? proto::Address().host : address_.host;
    const web::asio::ip::tcp::endpoint endpoint =
        *web::asio::ip::tcp::resolver(context_)
             .resolve(host, std::to_string(address_.port), web::asio::ip::resolver_base::passive)
             .begin();
    acceptor_.open(endpoint.protocol());
    platform::keep_from_children(acceptor_.native_handle());
    acceptor_.set_option(web::Socket::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    address_.port = acceptor_.local_endpoint().port();
  }

  void accept() {
    acceptor_.async_accept([this](web::ErrorCode error, web::Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {
        post_after(kPauseWithoutDescriptorsS, [this] { accept(); });
        return;
      }
      platform::keep_from_children(socket.native_handle());
      if (site_.connections.size() < site_.limits.connections) {
        std::make_shared<web::Connection>(std::move(socket), site_)->start();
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
    for (web::Connection* connection : site_.connections) connection->say_goodbye();
    const auto deadline = std::chrono::steady_clock::now() + kTimeForGoodbyes;
    while (!site_.connections.empty() && context_.run_one_until(deadline) > 0) continue;
  }

  proto::Address address_;
  // Outlives the context and the workers, whose tasks own the connections.
  web::Site site_;
  web::asio::io_context context_{1};
  web::asio::ip::tcp::acceptor acceptor_{context_};
  web::asio::thread_pool workers_{kWaitingThreads};
  std::thread thread_;
};

WebServer::WebServer(const Listening& listening) : hub_(std::make_unique<Hub>(listening)) {}

WebServer::~WebServer() { stop(); }

void WebServer::stop() { hub_->stop(); }

const proto::Address& WebServer::address() const { return hub_->address(); }

void WebServer::start(Responder respond) { hub_->start(std::move(respond)); }

void WebServer::post(Task task) { hub_->post(std::move(task)); }

void WebServer::post_after(double seconds, Task task) {
  hub_->post_after(seconds, std::move(task));
}

void WebServer::offload(Task task) { hub_->offload(std::move(task)); }

}  // namespace sinew::server
