#include <oscpack/osc/OscReceivedElements.h>

#include <future>
#include <list>
#include <pugixml.hpp>

#include "core/math/rotation.hpp"
#include "server/inputs/feeds.hpp"
#include "server/inputs/qtm_packets.hpp"
#include "server/outputs/osc_outputs.hpp"
#include "server/outputs/qtm/qtm_server.hpp"
#include "sim/characters.hpp"
#include "tests/shoot/shoot.hpp"
#include "tests/support/feed_packets.hpp"

namespace sinew::test {
namespace {

// One frame of an actor in mid-stride, and a prop.
class Engines : public testing::Test {
 protected:
  Engines() {
    scene.actors = {{1, "Anna", take.markers.names, take.actor.skeleton,
                     std::make_shared<Character>(*built_in_character("sprinter"))}};
    scene.props = {{"Sword", {"a", "b", "c"}, {{0, 0, 0}, {0.1, 0, 0}, {0, 0.5, 0}}}};
    const auto markers = take.markers.frame(100);
    frame.actors = {{1,
                     true,
                     {markers.begin(), markers.end()},
                     pose,
                     rest_pose(scene.actors[0].character->skeleton)}};
    frame.props = {{Rigid3{about(Vec3::UnitY(), kPi / 2), {1, 2, 3}}, true}};
    frame.timecode = Timecode::from_digits({10, 4, 31, 12}, 24).after(0.02);
  }

  // It sends the frame until the test ends.
  void serve_qtm(const std::vector<std::string>& allowed = {}) {
    qtm = open_qtm_output({address, allowed, false, discovery.port});
    qtm->set_scene(scene);
    sender = std::jthread([this](const std::stop_token& stop) {
      for (StreamFrame sent = frame; !stop.stop_requested(); std::this_thread::sleep_for(4ms)) {
        sent.time_s = ++sent.stamp.index / 120.0;
        qtm->send(sent);
      }
    });
  }

  // The numbers of each path that the output sends, with any name added to the path.
  std::map<std::string, std::vector<double>> heard_from(
      const std::function<std::unique_ptr<Output>(std::vector<ActorPeer>)>& open) const {
    UdpSocket program(discovery, UdpSocket::Role::kReceive);
    const std::unique_ptr<Output> output = open({{"", discovery}});
    output->set_scene(scene);
    output->send(frame);
    std::map<std::string, std::vector<double>> heard;
    const auto hear = [&](const osc::ReceivedMessage& message) {
      std::string path = message.AddressPattern();
      for (auto one = message.ArgumentsBegin(); one != message.ArgumentsEnd(); ++one) {
        if (one->IsString()) path += std::string(" ") + one->AsString();
        if (one->IsFloat()) heard[path].push_back(one->AsFloat());
      }
    };
    while (const auto datagram = program.receive()) {
      const osc::ReceivedPacket packet(datagram->bytes.data(), datagram->bytes.size());
      if (packet.IsMessage()) {
        hear(osc::ReceivedMessage(packet));
        continue;
      }
      const osc::ReceivedBundle bundle(packet);
      for (auto one = bundle.ElementsBegin(); one != bundle.ElementsEnd(); ++one)
        hear(osc::ReceivedMessage(*one));
    }
    return heard;
  }

  Rigid3 joint(const std::string& name) const {
    return world_from_joint(take.actor.skeleton, pose, take.actor.skeleton.index_of(name));
  }
  static Vec3 in_qtm(const Vec3& point) { return 1000 * Vec3(point.x(), -point.z(), point.y()); }

  SyntheticTake take{1, 120};
  Pose pose = take.motion.frames[100].pose;
  StreamScene scene{.rate = 120, .character_scale = 0.5};
  StreamFrame frame;
  Address address = free_port(SOCK_STREAM);
  Address discovery = free_port(SOCK_DGRAM);
  std::unique_ptr<Output> qtm;
  std::jthread sender;
};

class QtmCaller {
 public:
  explicit QtmCaller(const Address& address) : connection_(address) {}

  void say(const std::string& command) { connection_.send(qtm_packet(1, command + '\0')); }
  qtm::Packet next(bool with_events = false) {
    std::optional<qtm::Packet> packet;
    eventually([&] {
      connection_.receive(bytes_, 1ms);
      packet = qtm::take_packet(bytes_);
      return packet && (with_events || packet->type != qtm::kEvent);
    });
    return packet.value();
  }
  std::string ask(const std::string& command) {
    say(command);
    return next().text();
  }

 private:
  TcpConnection connection_;
  std::string bytes_;
};

std::map<int, std::string> components_of(const std::string& packet) {
  std::string rest = packet.substr(16);
  std::map<int, std::string> components;
  while (const auto one = qtm::take_packet(rest)) components[one->type] = one->body;
  return components;
}

Vec3 read_floats(PacketReader& reader) {
  return {reader.read<float>(), reader.read<float>(), reader.read<float>()};
}

TEST_F(Engines, TheUnrealPlugInsConversationGivesThePoseThePropAndTheTimecodeOverUdp) {
  serve_qtm();
  QtmCaller unreal(address);
  EXPECT_EQ(unreal.next().text(), "QTM RT Interface connected");
  EXPECT_EQ(unreal.ask("Version 1.99"), "Version NOT supported");
  EXPECT_EQ(unreal.ask("Version 1.25"), "Version set to 1.25");
  unreal.say("GetState");
  EXPECT_EQ(unreal.next(true).body, "\1");
  pugi::xml_document general;
  ASSERT_TRUE(eventually([&] {
    general.load_string(unreal.ask("GetParameters General").c_str());
    return general.select_node("/*/General/Frequency").node().text().as_int() == 120;
  }));
  EXPECT_EQ(general.select_node("//Frequency_Multiplier").node().text().as_int(), 5);
  EXPECT_THAT(unreal.ask("GetParameters 3D"), HasSubstr("<AxisUpwards>+Z"));
  EXPECT_THAT(unreal.ask("GetParameters 6D"), HasSubstr("<Name>Sword</Name>"));
  pugi::xml_document skeleton;
  ASSERT_TRUE(skeleton.load_string(unreal.ask("GetParameters Skeleton").c_str()));
  EXPECT_THAT(unreal.ask("TakeControl"), HasSubstr("takes no commands"));
  EXPECT_THAT(unreal.ask("StreamFrames AllFrames UDP:127.0.0.2:9 3D"), HasSubstr("only to the"));

  const Address port = free_port(SOCK_DGRAM);
  UdpSocket frames(port, UdpSocket::Role::kReceive);
  unreal.say("StreamFrames AllFrames UDP:" + std::to_string(port.port) +
             " 3D 6D Timecode Skeleton");
  const std::map<int, std::string> parts = components_of(next_datagram(frames).substr(8));
  EXPECT_EQ(parts.at(17), packed(1, 0, 0, 10 | 4 << 5 | 31 << 11 | 12 << 17));
  PacketReader body(parts.at(5));
  body.take(8);
  EXPECT_LT((read_floats(body) - Vec3(1000, -3000, 2000)).norm(), 0.01);
  EXPECT_LT((read_floats(body) - Vec3::UnitY()).norm(), 1e-5) << "its X axis has turned left";

  PacketReader segments(parts.at(18));
  ASSERT_EQ(segments.read<int>(), 1);
  std::map<int, Rigid3> world{{0, {}}};
  for (int count = segments.read<int>(); count > 0; --count) {
    const int id = segments.read<int>();
    const pugi::xml_node node =
        skeleton.select_node(("//Segment[@ID=" + std::to_string(id) + "]").c_str()).node();
    Rigid3 own{.translation = read_floats(segments)};
    own.rotation.vec() = read_floats(segments);
    own.rotation.w() = segments.read<float>();
    world[id] = world.at(node.parent().attribute("ID").as_int()) * own;
    const std::string name = node.attribute("Name").value();
    EXPECT_LT((world[id].translation - in_qtm(joint(name).translation)).norm(), 0.01) << name;
  }
  EXPECT_EQ(world.size(), take.actor.skeleton.size() + 1);
  const auto offset_of = [&](const std::string& name, const char* axis) {
    const std::string query = "//Segment[@Name='" + name + "']/DefaultTransform/Position";
    return skeleton.select_node(query.c_str()).node().attribute(axis).as_double();
  };
  EXPECT_GT(offset_of("LeftToeBase", "Y"), 50) << "the T-pose faces +Y";
  EXPECT_LT(offset_of("LeftHand", "X"), -150);
}

TEST_F(Engines, QualisyssNodeClientFindsTheServerAndSinewsOwnReaderFollowsIt) {
  serve_qtm();
  // One that never reads holds nobody up.
  QtmCaller stalled(address);
  stalled.say("StreamFrames AllFrames All");
  UdpSocket seeker(discovery, UdpSocket::Role::kSend);
  const Address reply = free_port(SOCK_DGRAM);
  UdpSocket replies(reply, UdpSocket::Role::kReceive);
  seeker.send(qtm_packet(7, packed(htons(reply.port))));
  EXPECT_THAT(next_datagram(replies), testing::EndsWith(packed(htons(address.port - 1))));

  const Outcome outcome = Process({"node", SINEW_SOURCE_DIR "/tests/exports/qtm_client.js",
                                   std::to_string(address.port)})
                              .wait();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const nlohmann::json seen = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(seen["labels"][0], "annaC7") << "that client changes their case";
  EXPECT_NEAR(seen["markers"][0]["z"], 1000 * take.markers.at(100, 0)->y(), 0.01);
  EXPECT_NEAR(seen["bodies"][0]["y"], -3000, 0.01);

  const std::unique_ptr<MarkerFeed> feed = open_qtm(address);
  std::optional<FedFrame> fed;
  ASSERT_TRUE(eventually([&] { return (fed = feed->next()).has_value(); }));
  EXPECT_EQ(feed->up(), UpAxis::kPlusZ);
  ASSERT_EQ(fed->points.size(), take.markers.names.size());
  EXPECT_LT((1000 * fed->points[5] - in_qtm(*take.markers.at(100, 5))).norm(), 0.01);
  EXPECT_EQ(fed->timecode, (Timecode::Digits{10, 4, 31, 12}));
}

TEST_F(Engines, QtmIsServedOnlyToThoseWhoAreListed) {
  EXPECT_THAT([] { open_qtm_output({{"0.0.0.0", 0}}); },
              ThrowsMessage<std::invalid_argument>(HasSubstr("--qtm-allow")));
  serve_qtm({"127.0.1.0/24"});
  for (const auto& [host, is_greeted] : {std::pair{"127.0.1.7", true}, {"127.0.2.7", false}}) {
    const Ipv4Socket caller(SOCK_STREAM);
    const sockaddr_in own = ipv4_of({host, 0});
    ASSERT_EQ(bind(caller.descriptor(), reinterpret_cast<const sockaddr*>(&own), sizeof(own)), 0);
    caller.connect_and_send(address, "");
    char first = 0;
    EXPECT_EQ(recv(caller.descriptor(), &first, 1, 0) == 1, is_greeted) << host;
  }
}

TEST_F(Engines, QtmTurnsAwayAnEndlessCommandAndTheThirtyThirdClient) {
  serve_qtm();
  std::array<char, 4096> bytes{};
  const auto hears = [&](const Ipv4Socket& caller) {
    return recv(caller.descriptor(), bytes.data(), bytes.size(), 0) > 0;
  };
  std::list<Ipv4Socket> callers;
  for (int count = 1; count <= 33; ++count) {
    callers.emplace_back(SOCK_STREAM).connect_and_send(address, "");
    EXPECT_EQ(hears(callers.back()), count <= 32) << count;
  }
  const std::string command = qtm_packet(1, std::string(1'000'000, 'a')).substr(0, 70'000);
  send(callers.front().descriptor(), command.data(), command.size(), MSG_NOSIGNAL);
  EXPECT_TRUE(eventually([&] { return callers.front().wait(1) && !hears(callers.front()); }));
  // Its place is free again.
  EXPECT_TRUE(eventually([&] {
    callers.emplace_back(SOCK_STREAM).connect_and_send(address, "");
    return hears(callers.back());
  }));
}

TEST_F(Engines, VmcCarriesPropsAndVrchatGetsTrackersInUnitysAxes) {
  const auto near = [](const std::vector<double>& values) {
    return testing::Pointwise(testing::DoubleNear(1e-4), values);
  };
  const auto vmc = heard_from([](auto peers) { return open_vmc_output(std::move(peers), false); });
  EXPECT_THAT(vmc.at("/VMC/Ext/Tra/Pos Sword"), near({-0.5, 1, 1.5, 0, -M_SQRT1_2, 0, M_SQRT1_2}));
  const auto vrchat =
      heard_from([](auto peers) { return open_vrchat_output(std::move(peers), {"feet"}); });
  EXPECT_EQ(vrchat.size(), 4);
  const Rigid3 foot = joint("LeftFoot");
  const Vec3 mirror(-1, 1, 1);
  const Vec3 place = foot.translation.cwiseProduct(mirror);
  EXPECT_THAT(vrchat.at("/tracking/trackers/2/position"), near({place.begin(), place.end()}));
  const Vec3 angles = radians(1) * Vec3(vrchat.at("/tracking/trackers/2/rotation").data());
  const Quat turn = about(Vec3::UnitY(), angles.y()) * about(Vec3::UnitX(), angles.x()) *
                    about(Vec3::UnitZ(), angles.z());
  for (const Vec3 axis : {Vec3::UnitY(), Vec3::UnitZ()})
    EXPECT_LT((turn * axis - (foot.rotation * axis).cwiseProduct(mirror)).norm(), 1e-4);
}

TEST_F(Engines, AnOutputThatHangsHoldsUpNeitherTheStageNorAnother) {
  struct Counting final : Output {
    Counting(std::atomic<int>& index, std::shared_future<void> opening)
        : last(index), gate(std::move(opening)) {}
    void set_scene(const StreamScene& /*scene*/) override {}
    void send(const StreamFrame& sent) override {
      if (gate.valid()) gate.wait();
      last = sent.stamp.index;
    }
    std::atomic<int>& last;
    std::shared_future<void> gate;
  };
  std::array<std::atomic<int>, 2> last{};
  std::promise<void> opened;
  std::vector<std::unique_ptr<Output>> both;
  both.push_back(std::make_unique<Counting>(last[0], opened.get_future().share()));
  both.push_back(std::make_unique<Counting>(last[1], std::shared_future<void>()));
  Outputs outputs(std::move(both));
  const auto shared = std::make_shared<StreamScene>(scene);
  for (frame.stamp.index = 1; frame.stamp.index <= 500; ++frame.stamp.index)
    outputs.publish(shared, frame);
  EXPECT_TRUE(eventually([&] { return last[1] == 500; }));
  EXPECT_EQ(last[0], 0);
  opened.set_value();
  EXPECT_TRUE(eventually([&] { return last[0] == 500; }));
}

}  // namespace
}  // namespace sinew::test
