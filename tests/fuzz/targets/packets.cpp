#include "proto/stream.hpp"
#include "server/inputs/ingest.hpp"
#include "server/inputs/qtm_packets.hpp"
#include "server/outputs/qtm/qtm_dialogue.hpp"
#include "server/shoot/capture_trigger.hpp"
#include "server/vmc/messages.hpp"
#include "tests/fuzz/targets/targets.hpp"
#include "tests/support/feed_packets.hpp"
#include "tests/support/kept.hpp"

namespace sinew::test {
namespace {

template <class Refusal>
FuzzTarget refusing_with(std::vector<std::string> seeds,
                         const std::function<bool(const std::string&)>& decode) {
  return {std::move(seeds), [decode](const std::string& bytes) {
            try {
              return decode(bytes);
            } catch (const Refusal&) {
              return false;
            }
          }};
}

void check_fed(const FedFrame& frame) {
  insist(std::isfinite(frame.time_s), "a frame has no time");
  for (const Vec3& point : frame.points) insist(point.allFinite(), "a point is nowhere");
}

// An input's first two bytes are the version.
FuzzTarget natnet_target() {
  const std::vector<Vec3> points{{0, 1, 2}, {1, 2, 3}};
  const std::string info = natnet::packet(natnet::Message::kServerInfo, std::string(279, '\4'));
  return refusing_with<std::invalid_argument>(
      {"\3\1" + natnet_frame(1, points, {3, 1}), "\4\1" + natnet_frame(2, points, {4, 1}),
       "\4\1" + info},
      [](const std::string& bytes) {
        PacketReader reader(bytes);
        const natnet::Version version{reader.read<std::uint8_t>(), reader.read<std::uint8_t>()};
        const std::string_view packet = reader.take(bytes.size() - 2);
        const auto frame = payload_of(packet, natnet::Message::kFrame);
        const auto server = payload_of(packet, natnet::Message::kServerInfo);
        if (frame) check_fed(decode_frame(*frame, version));
        if (server) natnet::decode_server_info(*server);
        return frame || server;
      });
}

FuzzTarget qtm_target() {
  const std::string point = packed_point({1, 2, 3});
  const std::string frame = packed<std::int64_t, int, int>(1000, 1, 2) +
                            qtm_packet(1, packed(1, 0) + point) +
                            qtm_packet(10, packed(1, 0) + point + packed(7, 0.5F));
  return refusing_with<std::invalid_argument>(
      {qtm_packet(qtm::kXml, "<a><The_3D><AxisUpwards>+X</AxisUpwards></The_3D></a>") +
       qtm_packet(qtm::kData, frame)},
      [](std::string bytes) {
        try {
          while (const std::optional<qtm::Packet> packet = qtm::take_packet(bytes)) {
            qtm::up_axis_in(*packet);
            if (packet->type == qtm::kData) check_fed(qtm::decode_frame(packet->body));
          }
        } catch (const std::runtime_error&) {
          return false;
        }
        return bytes.empty();
      });
}

// What an engine sends to --qtm-out.
FuzzTarget qtm_commands_target() {
  StreamDecoder decoder;
  const QtmScene scene(std::get<StreamScene>(decoder.decode(kept_bytes("scene.bin"))), false);
  const auto frame = std::get<StreamFrame>(decoder.decode(kept_bytes("frame.bin")));
  std::string seed;
  for (const std::string command :
       {"Version 1.25", "GetParameters All Skeleton:global", "GetState", "GetCurrentFrame 6DEuler",
        "StreamFrames Frequency:60 UDP:127.0.0.1:9 3DRes 6D Timecode Skeleton",
        "StreamFrames Stop"})
    seed += qtm_packet(qtm::kCommand, command + '\0');
  return refusing_with<std::runtime_error>({seed}, [=](std::string bytes) {
    QtmDialogue dialogue("127.0.0.1");
    while (const std::optional<qtm::Packet> packet = qtm::take_packet(bytes)) {
      std::string sent = dialogue.answer(*packet, scene, &frame);
      sent += dialogue.stream(scene, frame);
      while (qtm::take_packet(sent)) continue;
      insist(sent.empty(), "an answer is no whole packet");
    }
    return bytes.empty();
  });
}

FuzzTarget triggers_target() {
  const auto pass_on = [](const std::string& bytes) {
    const std::optional<CaptureTrigger> trigger = read_capture_trigger(bytes);
    if (!trigger) return false;
    insist(trigger->delay_s >= 0 && trigger->delay_s <= 5, "it would wait for long");
    const auto again = read_capture_trigger(capture_trigger_datagram(*trigger));
    insist(again && again->kind == trigger->kind, "what was written is refused");
    return true;
  };
  return {{capture_trigger_datagram({CaptureTrigger::Kind::kStart, "a&b", "c", "10:00:00:00"}),
           R"(<CaptureStop><Name VALUE="6" high"/><Delay VALUE="33"/></CaptureStop>)"},
          pass_on};
}

// What a camera node sends to a server.
FuzzTarget nodes_target() {
  const auto converse = [](const std::string& bytes) {
    Camera camera{"door", {640, 480, {500, 500}, {320, 240}}};
    camera.source = "node";
    const auto board = std::make_shared<CameraBoard>(Rig{{camera}}, 60);
    board->listen([](std::size_t, const Exposure& exposure) {
      insist(std::isfinite(exposure.time_s), "an image has no time");
      for (const Centroid& blob : exposure.centroids) insist(blob.pixel.allFinite(), "no pixel");
    });
    const IncomingRoute::Receiver receive = ingest_route(board).admit();
    std::string reply;
    for (const std::string& message : messages_in(bytes)) {
      if (receive(message, reply)) return false;
    }
    board->take_notices();
    return true;
  };
  return {{joined({kept_bytes("node-hello.bin"), kept_bytes("node-opened.bin"),
                   kept_bytes("node-image.bin"), kept_bytes("node-image.bin")})},
          converse};
}

// What a server sends to a viewer or a gateway.
FuzzTarget stream_target() {
  return refusing_with<StreamError>(
      {joined({kept_bytes("scene.bin"), kept_bytes("frame.bin"), kept_bytes("status.bin")})},
      [](const std::string& bytes) {
        StreamDecoder decoder;
        for (const std::string& message : messages_in(bytes)) {
          decoder.decode(message);
          lean_update(message);
        }
        return true;
      });
}

FuzzTarget vmc_target() {
  const auto read = [](std::string bytes) {
    VmcExtras extras;
    return read_vmc(bytes, extras);
  };
  return {vmc_datagrams({{}, {{"Blink", 0.5F}}, true, 1}), read};
}

}  // namespace

FuzzTargets packet_targets() {
  return {{"natnet", natnet_target},
          {"qtm", qtm_target},
          {"qtm_commands", qtm_commands_target},
          {"triggers", triggers_target},
          {"nodes", nodes_target},
          {"stream", stream_target},
          {"vmc", vmc_target}};
}

}  // namespace sinew::test
