#pragma once

#include "server/inputs/natnet_packets.hpp"
#include "server/inputs/packet_reader.hpp"
#include "tests/support/namespaces.hpp"

// What Motive and QTM send.
namespace sinew::test {

template <class... Values>
std::string packed(Values... values) {
  std::string bytes;
  (append_value(bytes, values), ...);
  return bytes;
}

inline std::string packed_point(const Vec3& point) {
  return packed<float, float, float>(point.x(), point.y(), point.z());
}

// With one of everything, a marker that is only modelled, and the last point unlabelled.
inline std::string natnet_frame(int number, const std::vector<Vec3>& points,
                                natnet::Version version) {
  const bool sized = version >= natnet::Version{4, 1};
  const auto section = [&](int count, const std::string& items) {
    return packed(count) + (sized ? packed<int>(items.size()) : "") + items;
  };
  const auto marker = [](const Vec3& point, std::uint16_t flags) {
    return packed(1) + packed_point(point) + packed(0.014F, flags, 0.F);
  };
  const std::string body(38, '\1');
  std::string labelled = marker(Vec3(9, 9, 9), 0x05);
  for (const Vec3& point : points) labelled += marker(point, 0x0A);
  const std::string plate = packed(1, 1, 2, 0.F, 0.F);
  return natnet::packet(
      natnet::Message::kFrame,
      packed(number) +
          section(1, std::string("all\0", 4) + packed(1) + packed_point(Vec3(9, 9, 9))) +
          section(1, packed_point(points.back())) + section(1, body) +
          section(1, packed(1, 1) + body) +
          (sized ? section(1, packed(1, 1) + body + packed(0)) : "") +
          section(points.size() + 1, labelled) + section(1, plate) + section(1, plate) +
          (version >= natnet::Version{4, 5} ? section(1, std::string(70, '\2')) + section(0, "")
                                            : "") +
          packed(0, 0, number / 120.0) + std::string(sized ? 38 : 30, '\0'));
}

inline std::string qtm_packet(int type, const std::string& body) {
  return packed<int, int>(8 + body.size(), type) + body;
}

}  // namespace sinew::test
