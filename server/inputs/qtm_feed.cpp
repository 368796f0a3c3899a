#include <netinet/tcp.h>

#include <pugixml.hpp>

#include "formats/text/words.hpp"
#include "server/inputs/feed_socket.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/packet_reader.hpp"
#include "vision/steady_time.hpp"

namespace sinew {
namespace {

enum QtmType : std::uint8_t {
  kQtmError = 0,
  kQtmCommand = 1,
  kQtmXml = 2,
  kQtmData = 3,
  kQtmEvent = 6
};

constexpr std::size_t kQtmHeaderBytes = 8;
constexpr std::size_t kLargestQtmPacket = 16U << 20U;
constexpr double kQtmReplyS = 3;

struct QtmPacket {
  std::uint32_t type = 0;
  std::string body;

  std::string text() const { return body.substr(0, body.find('\0')); }
};

FedFrame decode_qtm_frame(std::string_view body) {
  // The bytes of a marker in the components 3D, 3DNoLabels, 3DRes and 3DNoLabelsRes.
  const std::map<std::size_t, std::size_t> marker_bytes{{1, 12}, {2, 16}, {9, 16}, {10, 20}};
  PacketReader reader(body);
  FedFrame frame{.time_s = 1e-6 * reader.read<std::int64_t>()};
  frame.number = reader.count();
  for (std::size_t components = reader.count(); components > 0; --components) {
    const std::size_t size = reader.count();
    const auto known = marker_bytes.find(reader.count());
    PacketReader component(reader.take(size - kQtmHeaderBytes));
    if (known == marker_bytes.end()) continue;
    std::size_t markers = component.count();
    component.take(4);  // Rates of dropped and late frames.
    for (; markers > 0; --markers) {
      const Vec3 millimetres = PacketReader(component.take(known->second)).point();
      if (millimetres.allFinite()) frame.points.emplace_back(millimetres / 1000);
    }
  }
  return frame;
}

class QtmFeed final : public MarkerFeed {
 public:
  explicit QtmFeed(const Address& qtm) {
    socket_.connect_to(resolve_ipv4(qtm));
    const int yes = 1;
    setsockopt(socket_.descriptor(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof(yes));
    expect_reply(await_reply(), "QTM RT Interface connected");
    // The markers' components have not changed since the oldest of these.
    QtmPacket reply;
    for (const char* version : {"1.25", "1.19", "1.13"}) {
      command(std::string("Version ") + version);
      reply = await_reply();
      if (reply.type != kQtmError) break;
    }
    expect_reply(reply, "Version set to");
    command(kAskForAxes);
    take_axes(await_reply());
    command("StreamFrames AllFrames 3D 3DNoLabels");
  }

  UpAxis up() const override { return up_; }

  std::optional<FedFrame> next() override {
    // Connected, capture started, playback started, cameras changed.
    constexpr std::string_view kEventsOfChange = "\x01\x03\x08\x0B";
    const std::optional<QtmPacket> packet = receive();
    if (!packet) return std::nullopt;
    if (packet->type == kQtmData) return decode_qtm_frame(packet->body);
    if (packet->type == kQtmEvent && packet->body.find_first_of(kEventsOfChange) == 0)
      command(kAskForAxes);
    take_axes(*packet);
    return std::nullopt;
  }

 private:
  static constexpr const char* kAskForAxes = "GetParameters General 3D";

  void command(const std::string& text) const {
    std::string packet;
    append_value<std::uint32_t>(packet, kQtmHeaderBytes + text.size() + 1);
    append_value<std::uint32_t>(packet, kQtmCommand);
    socket_.send_all(packet + text + '\0');
  }

  static void expect_reply(const QtmPacket& reply, std::string_view words) {
    if (reply.text().find(words) == std::string::npos) {
      throw std::runtime_error("it refuses, or is no QTM: it says " + excerpt(reply.text()));
    }
  }

  void take_axes(const QtmPacket& packet) {
    pugi::xml_document parameters;
    if (packet.type != kQtmXml || !parameters.load_string(packet.text().c_str())) return;
    const char* const axis = parameters.first_child().child("The_3D").child_value("AxisUpwards");
    up_ = parse_up_axis(trimmed(axis)).value_or(up_);
  }

  // Events may come between a command and its reply.
  QtmPacket await_reply() {
    for (const double deadline_s = steady_seconds() + kQtmReplyS; steady_seconds() < deadline_s;) {
      if (auto packet = receive(); packet && packet->type <= kQtmXml) return std::move(*packet);
    }
    throw std::runtime_error("it does not answer; is this QTM's little-endian port?");
  }

  std::optional<QtmPacket> take_packet() {
    if (received_.size() < kQtmHeaderBytes) return std::nullopt;
    PacketReader header(received_);
    const std::size_t size = header.count();
    if (size < kQtmHeaderBytes || size > kLargestQtmPacket) {
      throw std::runtime_error("it sends no QTM packets; is this QTM's little-endian port?");
    }
    if (received_.size() < size) return std::nullopt;
    QtmPacket packet{header.read<std::uint32_t>(),
                     std::string(header.take(size - kQtmHeaderBytes))};
    received_.erase(0, size);
    return packet;
  }

  std::optional<QtmPacket> receive() {
    if (auto packet = take_packet()) return packet;
    if (!socket_.wait(100)) return std::nullopt;
    std::array<char, 16384> chunk{};
    const ssize_t count = recv(socket_.descriptor(), chunk.data(), chunk.size(), 0);
    check_socket_call(count, "the connection broke");
    if (count == 0) throw std::runtime_error("it closed the connection");
    received_.append(chunk.data(), count);
    return take_packet();
  }

  FeedSocket socket_{SOCK_STREAM};
  std::string received_;
  UpAxis up_ = UpAxis::kPlusZ;
};

}  // namespace

std::unique_ptr<MarkerFeed> open_qtm(const Address& qtm) { return std::make_unique<QtmFeed>(qtm); }

}  // namespace sinew
