#include "server/inputs/qtm_packets.hpp"

#include <pugixml.hpp>

#include "formats/text/words.hpp"
#include "server/inputs/packet_reader.hpp"

namespace sinew::server::qtm {
namespace {

constexpr std::size_t kHeaderBytes = 8;
constexpr std::size_t kLargestPacket = 16U << 20U;

constexpr std::size_t kTimecodeComponent = 17;

// The other kinds are IRIG's and the cameras' own time.
void read_timecodes(PacketReader& component, FedFrame& frame) {
  for (std::size_t left = component.count(); left > 0; --left) {
    const auto [kind, high, low] = component.read<std::array<std::int32_t, 3>>();
    if (kind != 0) continue;
    frame.timecode = {low & 31, low >> 5 & 63, low >> 11 & 63, low >> 17 & 31};
    frame.subframe = low >> 22 & 511;
  }
}

}  // namespace

std::string packet(std::uint32_t type, std::string_view body) {
  std::string bytes;
  append_value<std::uint32_t>(bytes, kHeaderBytes + body.size());
  append_value(bytes, type);
  return bytes.append(body);
}

std::optional<Packet> take_packet(std::string& received) {
  if (received.size() < kHeaderBytes) return std::nullopt;
  PacketReader header(received);
  const std::size_t size = header.count();
  if (size < kHeaderBytes || size > kLargestPacket) {
    throw std::runtime_error("it sends no QTM packets; is this QTM's little-endian port?");
  }
  if (received.size() < size) return std::nullopt;
  Packet taken{header.read<std::uint32_t>(), std::string(header.take(size - kHeaderBytes))};
  received.erase(0, size);
  return taken;
}

FedFrame decode_frame(std::string_view body) {
  // The bytes of a marker in the components 3D, 3DNoLabels, 3DRes and 3DNoLabelsRes.
  const std::map<std::size_t, std::size_t> marker_bytes{{1, 12}, {2, 16}, {9, 16}, {10, 20}};
  PacketReader reader(body);
  FedFrame frame{.time_s = 1e-6 * reader.read<std::int64_t>()};
  frame.number = reader.count();
  for (std::size_t components = reader.count(); components > 0; --components) {
    const std::size_t size = reader.count();
    const std::size_t type = reader.count();
    const auto known = marker_bytes.find(type);
    PacketReader component(reader.take(size - kHeaderBytes));
    if (type == kTimecodeComponent) read_timecodes(component, frame);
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

std::optional<UpAxis> up_axis_in(const Packet& packet) {
  pugi::xml_document parameters;
  if (packet.type != kXml || !parameters.load_string(packet.text().c_str())) return std::nullopt;
  return parse_up_axis(
      formats::trimmed(parameters.first_child().child("The_3D").child_value("AxisUpwards")));
}

}  // namespace sinew::server::qtm
