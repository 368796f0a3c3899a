#include "server/inputs/natnet_packets.hpp"

#include <algorithm>

#include "server/inputs/packet_reader.hpp"

namespace sinew::server::natnet {
namespace {

constexpr std::size_t kNameBytes = 256;
constexpr std::size_t kRigidBodyBytes = 38;
constexpr std::uint16_t kOccluded = 0x01;
constexpr std::uint16_t kFilledIn = 0x04;
// From here on each section says how long it is.
constexpr Version kSizedSections{4, 1};
// From the timecode to the end of such a frame.
constexpr std::size_t kTailBytes = 54;

// A frame may list one marker in several sections, each time with the same bits.
void add_new_point(const Vec3& point, std::vector<Vec3>& points) {
  if (point.allFinite() && !point.isZero(0) && std::ranges::find(points, point) == points.end())
    points.push_back(point);
}

class FrameDecoder {
 public:
  FrameDecoder(std::string_view payload, Version version)
      : reader_(payload),
        sized_(version >= kSizedSections),
        extended_(version > kSizedSections),
        has_sensors_(version >= Version{4, 5}) {}

  FedFrame decode() {
    FedFrame frame{reader_.read<std::int32_t>()};
    std::vector<Vec3> in_sets;
    std::vector<Vec3> others;
    section([&](PacketReader& set) {
      set.text();
      for (std::size_t left = set.count(); left > 0; --left) in_sets.push_back(set.point());
    });
    section([&](PacketReader& marker) { others.push_back(marker.point()); });
    section([](PacketReader& body) { body.take(kRigidBodyBytes); });
    section([](PacketReader& skeleton) {
      skeleton.count();
      skeleton.take(skeleton.count() * kRigidBodyBytes);
    });
    if (sized_) skip_sized();
    std::vector<Vec3> unmeasured;
    section([&](PacketReader& marker) {
      marker.count();
      const Vec3 point = marker.point();
      marker.read<float>();
      const bool is_measured = (marker.read<std::uint16_t>() & (kOccluded | kFilledIn)) == 0;
      marker.read<float>();
      add_new_point(point, is_measured ? frame.points : unmeasured);
    });
    // Marker sets have no flags, so they serve only where Motive sends nothing better.
    if (frame.points.empty() && unmeasured.empty())
      others.insert(others.end(), in_sets.begin(), in_sets.end());
    for (const Vec3& point : others) {
      if (std::ranges::count(unmeasured, point) == 0) add_new_point(point, frame.points);
    }
    skip_analog();
    skip_analog();
    if (has_sensors_) {
      skip_sized();  // IMUs.
      skip_sized();  // GPIO.
    }
    // Each new kind of data has so far come as a sized section before the tail.
    while (extended_ && reader_.left() > kTailBytes) skip_sized();
    // From the frames to the hours. Without timecode they stay 0.
    const auto digits = reader_.read<std::array<std::uint8_t, 4>>();
    frame.timecode = {digits[3], digits[2], digits[1], digits[0]};
    frame.subframe = static_cast<int>(std::min<std::size_t>(reader_.count(), 1000));
    frame.time_s = reader_.read<double>();
    if (!std::isfinite(frame.time_s)) throw std::invalid_argument("a frame's time is no number");
    return frame;
  }

 private:
  template <class ReadItem>
  void section(const ReadItem& read_item) {
    std::size_t left = reader_.count();
    PacketReader own(sized_ ? reader_.take(reader_.count()) : "");
    for (; left > 0; --left) read_item(sized_ ? own : reader_);
  }

  void skip_sized() {
    reader_.count();
    reader_.take(reader_.count());
  }

  // Force plates, or devices.
  void skip_analog() {
    section([](PacketReader& device) {
      device.count();
      for (std::size_t channels = device.count(); channels > 0; --channels)
        device.take(4 * device.count());
    });
  }

  PacketReader reader_;
  bool sized_;
  bool extended_;
  bool has_sensors_;
};

}  // namespace

std::string packet(Message message, std::string_view payload) {
  std::string bytes;
  append_value<std::uint16_t>(bytes, static_cast<std::uint16_t>(message));
  append_value<std::uint16_t>(bytes, payload.size());
  return bytes.append(payload);
}

std::string connect_packet() {
  std::string payload = "Sinew";
  payload.resize(kNameBytes);
  // The application's version, and NatNet's. Motive sends its own whatever is said here.
  payload.append({0, 1, 0, 0, 4, 1, 0, 0});
  return packet(Message::kConnect, payload);
}

std::array<std::string, 2> coordinate_requests() {
  return {packet(Message::kRequest, std::string("UpAxis") + '\0'),
          packet(Message::kRequest, std::string("UnitsToMillimeters") + '\0')};
}

// A response does not name its request, and either may be lost or late. But the axis is an integer,
// 1 or 2, and the unit a float, so their bits cannot be confused.
void read_response(std::string_view payload, Coordinates& coordinates) {
  if (payload.size() != 4) return;
  const auto axis = PacketReader(payload).read<std::int32_t>();
  const auto millimetres = PacketReader(payload).read<float>();
  if (axis == 1 || axis == 2) coordinates.up = axis == 2 ? UpAxis::kPlusZ : UpAxis::kPlusY;
  if (millimetres > 1e-3F && millimetres < 1e6F) coordinates.metres_per_unit = millimetres / 1000.0;
}

std::optional<std::string_view> payload_of(std::string_view packet, Message message) {
  PacketReader reader(packet);
  if (reader.read<std::uint16_t>() != static_cast<std::uint16_t>(message)) return std::nullopt;
  return reader.take(reader.read<std::uint16_t>());
}

ServerInfo decode_server_info(std::string_view payload) {
  PacketReader reader(payload);
  const std::string_view name = reader.take(kNameBytes);
  ServerInfo info{std::string(name.substr(0, name.find('\0')))};
  reader.take(4);
  info.version = {reader.read<std::uint8_t>(), reader.read<std::uint8_t>()};
  // An older one's ends here.
  if (info.version.major < 3) return info;
  reader.take(2 + 8);
  info.data_port = reader.read<std::uint16_t>();
  if (reader.read<std::uint8_t>() != 0) info.group = reader.read<std::array<unsigned char, 4>>();
  return info;
}

FedFrame decode_frame(std::string_view payload, Version version) {
  return FrameDecoder(payload, version).decode();
}

}  // namespace sinew::server::natnet
