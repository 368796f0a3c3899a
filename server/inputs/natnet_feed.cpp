#include <fmt/core.h>

#include "platform/steady_time.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/natnet_packets.hpp"
#include "server/net/sockets.hpp"

namespace sinew::server {
namespace {

class NatNetFeed final : public MarkerFeed {
 public:
  explicit NatNetFeed(const proto::Address& motive) : commands_(motive, UdpSocket::Role::kSend) {
    constexpr int kAttempts = 6;
    commands_.set_buffer_size(kBufferBytes);
    for (int attempt = 0; info_.version.major == 0; ++attempt) {
      if (attempt == kAttempts) {
        throw std::runtime_error(
            "it does not answer; turn on streaming in Motive, on this network's interface");
      }
      commands_.send(natnet::connect_packet());
      await_server_info(platform::steady_seconds() + 0.5);
    }
    if (info_.version.major < 3 || info_.version.major > 4) {
      throw std::runtime_error(fmt::format("it speaks NatNet {}.{}, and Sinew reads 3.0 to 4.5",
                                           info_.version.major, info_.version.minor));
    }
    for (int attempt = 0; attempt < kAttempts && !knows_coordinates(); ++attempt) {
      ask_for_coordinates();
      const double deadline_s = platform::steady_seconds() + 0.1;
      while (!knows_coordinates() && platform::steady_seconds() < deadline_s) read_commands(20);
    }
    if (info_.group)
      group_.emplace(motive, *info_.group, info_.data_port).set_buffer_size(kBufferBytes);
  }
  ~NatNetFeed() override { commands_.send(natnet::packet(natnet::Message::kDisconnect)); }
  NatNetFeed(const NatNetFeed&) = delete;
  NatNetFeed& operator=(const NatNetFeed&) = delete;

  std::optional<UpAxis> up() const override { return coordinates_.up; }
  std::optional<double> metres_per_unit() const override { return coordinates_.metres_per_unit; }

  std::optional<FedFrame> next() override {
    if (platform::steady_seconds() > asked_s_ + 1) {
      if (!group_) commands_.send(natnet::packet(natnet::Message::kKeepAlive));
      // They can be changed in Motive while it streams.
      ask_for_coordinates();
    }
    std::optional<std::string_view> packet = read_commands(group_ ? 0 : 100);
    if (group_) packet = receive(*group_, 100);
    const auto payload =
        packet ? natnet::payload_of(*packet, natnet::Message::kFrame) : std::nullopt;
    if (!payload) return std::nullopt;
    try {
      return natnet::decode_frame(*payload, info_.version);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{} (it speaks NatNet {}.{}; Sinew reads 3.0 to 4.5)",
                                              error.what(), info_.version.major,
                                              info_.version.minor));
    }
  }

 private:
  // The usual size holds only a few frames of a full volume, and the rest would be dropped.
  static constexpr int kBufferBytes = 4'000'000;

  bool knows_coordinates() const { return coordinates_.up && coordinates_.metres_per_unit; }

  void ask_for_coordinates() {
    for (const std::string& request : natnet::coordinate_requests()) commands_.send(request);
    asked_s_ = platform::steady_seconds();
  }

  // Gives the packet too, which by unicast may be a frame.
  std::optional<std::string_view> read_commands(int milliseconds) {
    const auto packet = receive(commands_, milliseconds);
    const auto response =
        packet ? natnet::payload_of(*packet, natnet::Message::kResponse) : std::nullopt;
    if (response) natnet::read_response(*response, coordinates_);
    return packet;
  }

  // Unicast frames come from another port than the answers, and a group may have other senders.
  static std::optional<std::string_view> receive(UdpSocket& socket, int milliseconds) {
    const auto datagram = socket.receive(std::chrono::milliseconds(milliseconds));
    if (!datagram || !datagram->from_peer) return std::nullopt;
    return std::string_view(datagram->bytes.data(), datagram->bytes.size());
  }

  void await_server_info(double deadline_s) {
    while (info_.version.major == 0 && platform::steady_seconds() < deadline_s) {
      const auto packet = receive(commands_, 50);
      const auto payload =
          packet ? natnet::payload_of(*packet, natnet::Message::kServerInfo) : std::nullopt;
      if (payload) info_ = natnet::decode_server_info(*payload);
    }
  }

  UdpSocket commands_;
  std::optional<UdpSocket> group_;
  natnet::ServerInfo info_;
  natnet::Coordinates coordinates_;
  double asked_s_ = 0;
};

}  // namespace

std::unique_ptr<MarkerFeed> open_natnet(const proto::Address& motive) {
  return std::make_unique<NatNetFeed>(motive);
}

}  // namespace sinew::server
