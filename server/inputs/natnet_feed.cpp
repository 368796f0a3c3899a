#include <fmt/core.h>

#include "server/inputs/feed_socket.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/natnet_packets.hpp"
#include "vision/steady_time.hpp"

namespace sinew {
namespace {

class NatNetFeed final : public MarkerFeed {
 public:
  explicit NatNetFeed(const Address& motive) : motive_(resolve_ipv4(motive)) {
    constexpr int kAttempts = 6;
    enlarge_buffer(commands_);
    for (int attempt = 0; info_.version.major == 0; ++attempt) {
      if (attempt == kAttempts) {
        throw std::runtime_error(
            "it does not answer; turn on streaming in Motive, on this network's interface");
      }
      send(natnet::connect_packet());
      await_server_info(steady_seconds() + 0.5);
    }
    if (info_.version.major < 3 || info_.version.major > 4) {
      throw std::runtime_error(fmt::format("it speaks NatNet {}.{}, and Sinew reads 3.0 to 4.5",
                                           info_.version.major, info_.version.minor));
    }
    for (int attempt = 0; attempt < kAttempts && !knows_coordinates(); ++attempt) {
      ask_for_coordinates();
      const double deadline_s = steady_seconds() + 0.1;
      while (!knows_coordinates() && steady_seconds() < deadline_s) read_commands(20);
    }
    if (info_.group) join_group();
  }
  ~NatNetFeed() override { send(natnet::packet(natnet::Message::kDisconnect)); }
  NatNetFeed(const NatNetFeed&) = delete;
  NatNetFeed& operator=(const NatNetFeed&) = delete;

  std::optional<UpAxis> up() const override { return coordinates_.up; }

  std::optional<FedFrame> next() override {
    if (steady_seconds() > asked_s_ + 1) {
      if (!group_) send(natnet::packet(natnet::Message::kKeepAlive));
      // They can be changed in Motive while it streams.
      ask_for_coordinates();
    }
    std::optional<std::string_view> packet = read_commands(group_ ? 0 : 100);
    if (group_) packet = receive(*group_, 100);
    const auto payload =
        packet ? natnet::payload_of(*packet, natnet::Message::kFrame) : std::nullopt;
    if (!payload) return std::nullopt;
    try {
      FedFrame frame = natnet::decode_frame(*payload, info_.version);
      for (Vec3& point : frame.points) point *= coordinates_.metres_per_unit.value_or(1);
      return frame;
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(fmt::format("{} (it speaks NatNet {}.{}; Sinew reads 3.0 to 4.5)",
                                              error.what(), info_.version.major,
                                              info_.version.minor));
    }
  }

 private:
  // The usual size holds only a few frames of a full stage, and the rest would be dropped.
  static void enlarge_buffer(const FeedSocket& socket) {
    const int bytes = 4'000'000;
    setsockopt(socket.descriptor(), SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes));
  }

  bool knows_coordinates() const { return coordinates_.up && coordinates_.metres_per_unit; }

  void ask_for_coordinates() {
    for (const std::string& request : natnet::coordinate_requests()) send(request);
    asked_s_ = steady_seconds();
  }

  // Gives the packet too, which by unicast may be a frame.
  std::optional<std::string_view> read_commands(int milliseconds) {
    const auto packet = receive(commands_, milliseconds);
    const auto response =
        packet ? natnet::payload_of(*packet, natnet::Message::kResponse) : std::nullopt;
    if (response) natnet::read_response(*response, coordinates_);
    return packet;
  }

  void send(const std::string& packet) const {
    sendto(commands_.descriptor(), packet.data(), packet.size(), MSG_DONTWAIT,
           reinterpret_cast<const sockaddr*>(&motive_), sizeof(motive_));
  }

  // Unicast frames come from another port than the answers, and a group may have other senders.
  std::optional<std::string_view> receive(const FeedSocket& socket, int milliseconds) {
    if (!socket.wait(milliseconds)) return std::nullopt;
    sockaddr_in sender{};
    socklen_t size = sizeof(sender);
    const ssize_t count = recvfrom(socket.descriptor(), buffer_.data(), buffer_.size(),
                                   MSG_DONTWAIT, reinterpret_cast<sockaddr*>(&sender), &size);
    if (count < 0 || (sender.sin_addr.s_addr != motive_.sin_addr.s_addr && !is_on_this_machine())) {
      return std::nullopt;
    }
    return std::string_view(buffer_).substr(0, count);
  }

  // It may then send from any of the machine's addresses.
  bool is_on_this_machine() const {
    return ntohl(motive_.sin_addr.s_addr) >> 24U == IN_LOOPBACKNET;
  }

  void await_server_info(double deadline_s) {
    while (info_.version.major == 0 && steady_seconds() < deadline_s) {
      const auto packet = receive(commands_, 50);
      const auto payload =
          packet ? natnet::payload_of(*packet, natnet::Message::kServerInfo) : std::nullopt;
      if (payload) info_ = natnet::decode_server_info(*payload);
    }
  }

  // On the interface that leads to Motive.
  void join_group() {
    const FeedSocket probe(SOCK_DGRAM);
    probe.connect_to(motive_);
    sockaddr_in own{};
    socklen_t size = sizeof(own);
    getsockname(probe.descriptor(), reinterpret_cast<sockaddr*>(&own), &size);
    const int descriptor = group_.emplace(SOCK_DGRAM).descriptor();
    enlarge_buffer(*group_);
    const int yes = 1;
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
    const sockaddr_in place{AF_INET, htons(info_.data_port), {*info_.group}};
    const ip_mreq membership{{*info_.group}, own.sin_addr};
    check_socket_call(bind(descriptor, reinterpret_cast<const sockaddr*>(&place), sizeof(place)),
                      "cannot listen on its data port");
    check_socket_call(
        setsockopt(descriptor, IPPROTO_IP, IP_ADD_MEMBERSHIP, &membership, sizeof(membership)),
        "cannot join its multicast group; choose unicast in Motive");
  }

  sockaddr_in motive_;
  FeedSocket commands_{SOCK_DGRAM};
  std::optional<FeedSocket> group_;
  natnet::ServerInfo info_;
  natnet::Coordinates coordinates_;
  double asked_s_ = 0;
  std::string buffer_ = std::string(65536, '\0');
};

}  // namespace

std::unique_ptr<MarkerFeed> open_natnet(const Address& motive) {
  return std::make_unique<NatNetFeed>(motive);
}

}  // namespace sinew
