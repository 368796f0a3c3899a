#include "server/outputs/qtm/qtm_server.hpp"

#include <spdlog/spdlog.h>

#include <atomic>
#include <thread>
#include <utility>

#include "platform/socket_options.hpp"
#include "platform/this_process.hpp"
#include "proto/any_stream.hpp"
#include "server/inputs/packet_reader.hpp"
#include "server/outputs/qtm/qtm_dialogue.hpp"

// These come after that header's mending of Asio.
#include <boost/asio/ip/network_v4.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/write.hpp>

namespace sinew::server {
namespace {

namespace net = boost::asio;
using NetError = boost::system::error_code;

constexpr std::size_t kMostQtmClients = 32;
constexpr std::size_t kLongestQtmCommand = 65536;
constexpr int kMostFramesOnTheWay = 16;

net::ip::address plain_address(const net::ip::address& address) {
  const bool is_mapped = address.is_v6() && address.to_v6().is_v4_mapped();
  return is_mapped ? net::ip::make_address_v4(net::ip::v4_mapped, address.to_v6()) : address;
}

// Who may connect, besides this machine.
class AllowedHosts {
 public:
  explicit AllowedHosts(const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      NetError error;
      if (text.find('/') == std::string::npos) {
        hosts_.push_back(net::ip::make_address(text, error));
      } else {
        networks_.push_back(net::ip::make_network_v4(text, error).canonical());
      }
      if (error)
        throw std::invalid_argument("--qtm-allow: " + text +
                                    " is no address, and no network such as 192.168.1.0/24");
    }
  }

  bool has(const net::ip::address& address) const {
    const auto holds_it = [&](const net::ip::network_v4& network) {
      return address.is_v4() &&
             net::ip::network_v4(address.to_v4(), network.prefix_length()).canonical() == network;
    };
    return address == net::ip::address_v4::loopback() ||
           address == net::ip::address_v6::loopback() || std::ranges::count(hosts_, address) > 0 ||
           std::ranges::any_of(networks_, holds_it);
  }

 private:
  std::vector<net::ip::address> hosts_;
  std::vector<net::ip::network_v4> networks_;
};

// What all clients share, on the server's thread.
struct QtmStage {
  std::shared_ptr<const QtmScene> scene = std::make_shared<QtmScene>();
  std::optional<proto::StreamFrame> latest;
};

class QtmClient : public std::enable_shared_from_this<QtmClient> {
 public:
  QtmClient(net::ip::tcp::socket socket, const net::ip::address& host, const QtmStage& stage)
      : socket_(std::move(socket)),
        datagrams_(socket_.get_executor()),
        host_(host),
        stage_(stage),
        dialogue_(host.to_string()) {
    NetError ignored;
    std::ignore = socket_.set_option(net::ip::tcp::no_delay(true), ignored);
    std::ignore = socket_.set_option(net::ip::tcp::socket::keep_alive(true), ignored);
    platform::tune_for_streaming(socket_.native_handle());
    std::ignore = datagrams_.open(net::ip::udp::endpoint(host, 0).protocol(), ignored);
    std::ignore = datagrams_.non_blocking(true, ignored);
    for (const int handle : {socket_.native_handle(), datagrams_.native_handle()})
      platform::keep_from_children(handle);
  }

  void start() {
    replies_ = QtmDialogue::greeting();
    go_on();
  }

  // One that is not reading gets only the newest.
  void offer_frame() {
    std::string packet = dialogue_.stream(*stage_.scene, *stage_.latest);
    if (packet.empty()) return;
    if (NetError lost; dialogue_.udp_port()) {
      datagrams_.send_to(net::buffer(packet), {host_, *dialogue_.udp_port()}, 0, lost);
    } else {
      frame_ = std::move(packet);
      go_on();
    }
  }

  void tell_of_change() {
    has_change_ = true;
    frame_.clear();
    go_on();
  }

 private:
  // A command is taken only once the last answer has gone, so answers cannot pile up.
  void go_on() {
    if (!socket_.is_open() || !sending_.empty()) return;
    try {
      while (replies_.empty()) {
        const std::optional<qtm::Packet> packet = qtm::take_packet(received_);
        if (!packet) break;
        replies_ =
            dialogue_.answer(*packet, *stage_.scene, stage_.latest ? &*stage_.latest : nullptr);
        if (replies_.empty()) frame_.clear();
      }
    } catch (const std::exception&) {
      hang_up();
      return;
    }
    if (replies_.empty() && !std::exchange(is_reading_, true)) read();
    sending_ = std::exchange(replies_, {});
    if (std::exchange(has_change_, false)) sending_ += QtmDialogue::change_of_scene();
    sending_ += std::exchange(frame_, {});
    if (sending_.empty()) return;
    net::async_write(socket_, net::buffer(sending_),
                     [self = shared_from_this()](NetError error, std::size_t) {
                       self->sending_.clear();
                       error ? self->hang_up() : self->go_on();
                     });
  }

  void read() {
    socket_.async_read_some(
        net::buffer(piece_), [self = shared_from_this()](NetError error, std::size_t count) {
          self->received_.append(self->piece_.data(), count);
          self->is_reading_ = false;
          error || self->received_.size() > kLongestQtmCommand ? self->hang_up() : self->go_on();
        });
  }

  void hang_up() {
    NetError ignored;
    std::ignore = socket_.close(ignored);
  }

  net::ip::tcp::socket socket_;
  net::ip::udp::socket datagrams_;
  net::ip::address host_;
  const QtmStage& stage_;
  QtmDialogue dialogue_;
  std::array<char, 4096> piece_{};
  std::string received_, replies_, frame_, sending_;
  bool has_change_ = false;
  bool is_reading_ = false;
};

class QtmServer final : public Output {
 public:
  explicit QtmServer(const QtmOutputSetup& setup)
      : characters_(setup.characters), allowed_(setup.allowed) {
    if (setup.allowed.empty() && !setup.address.is_loopback()) {
      throw std::invalid_argument(
          "--qtm-out " + setup.address.text() +
          " is not a loopback address, and the protocol has no passwords; name who may "
          "connect with --qtm-allow");
    }
    try {
      const std::string host =
          setup.address.host == "localhost" ? proto::Address().host : setup.address.host;
      const net::ip::tcp::endpoint place = *net::ip::tcp::resolver(context_)
                                                .resolve(host, std::to_string(setup.address.port))
                                                .begin();
      acceptor_ = net::ip::tcp::acceptor(context_, place);
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error("--qtm-out cannot listen on " + setup.address.text() + ": " +
                               error.code().message());
    }
    platform::keep_from_children(acceptor_.native_handle());
    spdlog::info("QTM's protocol is served on {}",
                 proto::Address{setup.address.host, acceptor_.local_endpoint().port()}.text());
    if (setup.discovery_port != 0) open_discovery(setup);
    accept();
    thread_ = std::thread([this] {
      platform::lower_priority(1);
      context_.run();
    });
  }

  ~QtmServer() override {
    context_.stop();
    thread_.join();
  }
  QtmServer(const QtmServer&) = delete;
  QtmServer& operator=(const QtmServer&) = delete;

  void set_scene(const proto::StreamScene& scene) override {
    next_ = std::make_shared<QtmScene>(scene, characters_);
  }

  void send(const proto::StreamFrame& frame) override {
    const int timecode_rate =
        frame.timecode ? std::lround(frame.timecode->rate.hz()) : next_->timecode_rate;
    if (timecode_rate != next_->timecode_rate) {
      auto changed = std::make_shared<QtmScene>(*next_);
      changed->timecode_rate = timecode_rate;
      next_ = std::move(changed);
    }
    if (on_the_way_ >= kMostFramesOnTheWay) return;
    ++on_the_way_;
    net::post(context_, [this, scene = next_, frame] {
      --on_the_way_;
      show(scene, frame);
    });
  }

 private:
  void show(const std::shared_ptr<const QtmScene>& scene, const proto::StreamFrame& frame) {
    // A new fit of the same actor is no reason to have an engine connect again.
    const bool is_other = scene != stage_.scene && scene->outline() != stage_.scene->outline();
    stage_ = {scene, frame};
    for (const std::weak_ptr<QtmClient>& seat : clients_) {
      const std::shared_ptr<QtmClient> client = seat.lock();
      if (client && is_other) client->tell_of_change();
      if (client) client->offer_frame();
    }
  }

  void accept() {
    acceptor_.async_accept(caller_, [this](NetError error, net::ip::tcp::socket socket) {
      std::erase_if(clients_, std::mem_fn(&std::weak_ptr<QtmClient>::expired));
      const net::ip::address host = plain_address(caller_.address());
      if (error) {
        // It is out of descriptors, and would spin.
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
      } else if (!allowed_.has(host)) {
        if (std::exchange(last_refused_, host) != host)
          spdlog::warn("{} asked for QTM's protocol, and is not in --qtm-allow", host.to_string());
      } else if (clients_.size() < kMostQtmClients) {
        const auto client = std::make_shared<QtmClient>(std::move(socket), host, stage_);
        clients_.push_back(client);
        client->start();
      }
      accept();
    });
  }

  // A broadcast reaches only a socket that is bound to every address.
  void open_discovery(const QtmOutputSetup& setup) {
    using net::ip::address_v4;
    const net::ip::udp::endpoint place(
        setup.address.is_loopback() ? address_v4::loopback() : address_v4::any(),
        setup.discovery_port);
    try {
      discovery_.open(place.protocol());
      platform::keep_from_children(discovery_.native_handle());
      discovery_.set_option(net::ip::udp::socket::reuse_address(true));
      discovery_.bind(place);
      discovery_.non_blocking(true);
      await_discovery();
    } catch (const boost::system::system_error& error) {
      spdlog::warn("QTM's clients cannot discover this server ({}); give them its address",
                   error.code().message());
    }
  }

  void await_discovery() {
    discovery_.async_receive_from(net::buffer(question_), seeker_,
                                  [this](NetError error, std::size_t size) {
                                    if (!error && allowed_.has(seeker_.address()))
                                      answer_discovery({question_.data(), size});
                                    await_discovery();
                                  });
  }

  // Its two ports are big-endian, unlike the rest.
  void answer_discovery(std::string_view question) {
    constexpr std::uint32_t kDiscover = 7;
    if (question.size() != 10 || !question.starts_with(qtm::packet(kDiscover, "..").substr(0, 8)))
      return;
    std::string body = platform::host_name() + ", Sinew, 0 cameras" + '\0';
    append_value(body, htons(acceptor_.local_endpoint().port() - 1));
    const std::uint16_t port = ntohs(PacketReader(question.substr(8)).read<std::uint16_t>());
    NetError lost;
    discovery_.send_to(net::buffer(qtm::packet(qtm::kCommand, body)), {seeker_.address(), port}, 0,
                       lost);
  }

  bool characters_;
  AllowedHosts allowed_;
  // For the output's thread.
  std::shared_ptr<const QtmScene> next_;
  std::atomic<int> on_the_way_ = 0;
  // The rest is for the server's.
  QtmStage stage_;
  net::io_context context_{1};
  net::ip::tcp::acceptor acceptor_{context_};
  net::ip::tcp::endpoint caller_;
  net::ip::address last_refused_;
  std::vector<std::weak_ptr<QtmClient>> clients_;
  net::ip::udp::socket discovery_{context_};
  net::ip::udp::endpoint seeker_;
  std::array<char, 16> question_{};
  std::thread thread_;
};

}  // namespace

std::unique_ptr<Output> open_qtm_output(const QtmOutputSetup& setup) {
  return std::make_unique<QtmServer>(setup);
}

}  // namespace sinew::server
