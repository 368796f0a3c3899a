#include "formats/text/words.hpp"
#include "platform/steady_time.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/qtm_packets.hpp"
#include "server/net/sockets.hpp"

namespace sinew::server {
namespace {

constexpr double kQtmReplyS = 3;

class QtmFeed final : public MarkerFeed {
 public:
  explicit QtmFeed(const proto::Address& address) : connection_(address) {
    expect_reply(await_reply(), "QTM RT Interface connected");
    // The markers' components have not changed since the oldest of these, which has no timecode.
    // The newest tells the part of a frame of it.
    qtm::Packet reply;
    for (const char* version : {"1.27", "1.25", "1.19", "1.13"}) {
      command(std::string("Version ") + version);
      reply = await_reply();
      if (reply.type != qtm::kError) break;
    }
    expect_reply(reply, "Version set to");
    command(kAskForAxes);
    take_axes(await_reply());
    command(std::string("StreamFrames AllFrames 3D 3DNoLabels") +
            (reply.text().ends_with("1.13") ? "" : " Timecode"));
  }

  std::optional<UpAxis> up() const override { return up_; }
  UpAxis usual_up() const override { return UpAxis::kPlusZ; }

  std::optional<FedFrame> next() override {
    // Connected, capture started, playback started, cameras changed.
    constexpr std::string_view kEventsOfChange = "\x01\x03\x08\x0B";
    const std::optional<qtm::Packet> packet = receive();
    if (!packet) return std::nullopt;
    if (packet->type == qtm::kData) return qtm::decode_frame(packet->body);
    if (packet->type == qtm::kEvent && packet->body.find_first_of(kEventsOfChange) == 0)
      command(kAskForAxes);
    take_axes(*packet);
    return std::nullopt;
  }

 private:
  static constexpr const char* kAskForAxes = "GetParameters General 3D";

  void command(const std::string& text) {
    connection_.send(qtm::packet(qtm::kCommand, text + '\0'));
  }

  static void expect_reply(const qtm::Packet& reply, std::string_view words) {
    if (reply.text().find(words) == std::string::npos) {
      throw std::runtime_error("it refuses, or is no QTM: it says " +
                               formats::excerpt(reply.text()));
    }
  }

  void take_axes(const qtm::Packet& packet) {
    if (const auto up = qtm::up_axis_in(packet)) up_ = up;
  }

  // Events may come between a command and its reply.
  qtm::Packet await_reply() {
    for (const double deadline_s = platform::steady_seconds() + kQtmReplyS;
         platform::steady_seconds() < deadline_s;) {
      if (auto packet = receive(); packet && packet->type <= qtm::kXml) return std::move(*packet);
    }
    throw std::runtime_error("it does not answer; is this QTM's little-endian port?");
  }

  std::optional<qtm::Packet> receive() {
    if (auto packet = qtm::take_packet(received_)) return packet;
    connection_.receive(received_, std::chrono::milliseconds(100));
    return qtm::take_packet(received_);
  }

  TcpConnection connection_;
  std::string received_;
  std::optional<UpAxis> up_;
};

}  // namespace

std::unique_ptr<MarkerFeed> open_qtm(const proto::Address& address) {
  return std::make_unique<QtmFeed>(address);
}

}  // namespace sinew::server
