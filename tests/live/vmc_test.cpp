#include <gmock/gmock.h>
#include <oscpack/osc/OscOutboundPacketStream.h>
#include <oscpack/osc/OscReceivedElements.h>

#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "core/retarget/shape/t_pose.hpp"
#include "formats/template_file.hpp"
#include "server/net/sockets.hpp"
#include "server/outputs/osc_outputs.hpp"
#include "server/vmc/messages.hpp"
#include "server/vmc/vmc_inputs.hpp"
#include "sim/characters.hpp"
#include "tests/support/ipv4_socket.hpp"
#include "tests/support/raw_socket.hpp"

// oscpack reads and writes the other end, as it shares no code with liblo.
namespace sinew::test {
namespace {

// What an avatar program keeps of the messages, in Unity's axes.
struct Marionette {
  void take(std::span<const char> datagram) {
    EXPECT_LE(datagram.size(), 1472);
    const osc::ReceivedBundle bundle(osc::ReceivedPacket(datagram.data(), datagram.size()));
    for (auto element = bundle.ElementsBegin(); element != bundle.ElementsEnd(); ++element) {
      const osc::ReceivedMessage message(*element);
      const std::string path = message.AddressPattern();
      paths.push_back(path);
      auto arguments = message.ArgumentStream();
      const char* name = nullptr;
      if (path == "/VMC/Ext/Blend/Val") {
        arguments >> name;
        arguments >> weights[name];
      }
      if (path != "/VMC/Ext/Bone/Pos") continue;
      std::array<float, 7> v{};
      arguments >> name;
      for (float& value : v) arguments >> value;
      bones[name] = {{v[6], v[3], v[4], v[5]}, {v[0], v[1], v[2]}};
    }
  }

  Vec3 end_of(const std::vector<std::string>& chain) const {
    Rigid3 world;
    for (const std::string& name : chain) world = world * bones.at(name);
    return world.translation;
  }

  std::vector<std::string> paths;
  std::map<std::string, Rigid3> bones;
  std::map<std::string, float> weights;
};

const std::vector<std::string> kToLeftHand{
    "Hips", "Spine", "Chest", "LeftShoulder", "LeftUpperArm", "LeftLowerArm", "LeftHand"};

class Vmc : public testing::Test {
 protected:
  // One frame of the second of two actors, through real sockets.
  Marionette play(const Pose& pose, double time_s = 0) {
    const StreamScene scene{
        .actors = {{1, "Anna", {}, {}, character}, {2, "Ben", {}, {}, character}}};
    links.set_scene(scene);
    output->set_scene(scene);
    frame = {.time_s = time_s, .actors = {{1}, {2, true, {}, {}, pose}}};
    links.merge(frame);
    output->send(frame);
    Marionette marionette;
    while (const auto datagram = avatar_program.receive()) marionette.take(datagram->bytes);
    return marionette;
  }

  // While these TCP sockets hold their ports, no other test picks the same numbers.
  RawSocket out, in;
  UdpSocket avatar_program{parse_address(out.address()), UdpSocket::Role::kReceive};
  VmcInputs links{{.inputs = {{"Ben", parse_address(in.address())}}}};
  std::unique_ptr<Output> output = open_vmc_output({{"Ben", parse_address(out.address())}}, false);
  std::shared_ptr<Character> character =
      std::make_shared<Character>(*built_in_character("sprinter"));
  StreamFrame frame;
};

TEST_F(Vmc, ATPoseHasNoRotationAndItsLeftHandTowardsMinusX) {
  // The character is modelled with its arm hanging.
  const JointIndex elbow = character->skeleton.index_of("LeftForeArm");
  for (JointIndex j = 0; j < character->skeleton.size(); ++j) {
    Vec3& offset = character->skeleton.joints[j].offset;
    if (character->skeleton.is_below(j, elbow)) offset = about(Vec3::UnitZ(), -0.9) * offset;
  }
  const Marionette marionette = play(t_pose(*character));
  EXPECT_EQ(marionette.bones.size(), 51);
  for (const auto& [name, bone] : marionette.bones) {
    EXPECT_LT(bone.rotation.angularDistance(Quat::Identity()), 1e-5) << name;
  }
  EXPECT_NEAR(marionette.end_of(kToLeftHand).x(), -0.745, 1e-3);
  EXPECT_EQ(marionette.paths.front(), "/VMC/Ext/Root/Pos");
  EXPECT_EQ(std::ranges::count(marionette.paths, "/VMC/Ext/T"), 1);
  EXPECT_THAT(marionette.paths, testing::Contains("/VMC/Ext/OK"));
}

TEST_F(Vmc, AReceiverPutsTheHandWhereWeHaveItInEitherKindOfAxes) {
  Random random(2);
  Pose pose = rest_pose(character->skeleton);
  pose.root_position = {1, 2, 3};
  for (Quat& rotation : pose.rotations) rotation = random.rotation();
  const Vec3 hand =
      world_from_joint(character->skeleton, pose, character->bones.at("LeftHand")).translation;
  EXPECT_LT((play(pose).end_of(kToLeftHand) - Vec3(-hand.x(), hand.y(), hand.z())).norm(), 1e-5);
  character->own_axes.assign(pose.rotations.size(), about(Vec3::UnitZ(), kPi / 2));
  const Marionette marionette = play(pose);
  EXPECT_LT((marionette.end_of(kToLeftHand) - Vec3(-hand.x(), hand.y(), hand.z())).norm(), 1e-5);
  EXPECT_NEAR(marionette.bones.at("LeftHand").translation.y(), -0.265, 1e-5);
}

TEST_F(Vmc, AReceiverWithNodesThatAreNotSentPutsTheHandWhereWeHaveIt) {
  // The hips get a parent, 50 mm up in a file whose soles are 20 mm under the floor.
  std::vector<Joint>& joints = character->skeleton.joints;
  for (Joint& joint : joints) joint.parent = joint.parent == kNoJoint ? 0 : joint.parent + 1;
  joints.insert(joints.begin(), Joint{"Armature", kNoJoint, {0, 0.07, 0}});
  joints[1].offset.y() -= 0.07;
  for (auto& [name, joint] : character->bones) ++joint;
  character->skin = {};
  for (Character::Part& part : character->parts) ++part.bone;
  character->lift_m = 0.02;
  // The receiver leaves the shoulder at rest, as it is no humanoid bone.
  const Vec3 shoulder = joints[character->bones.at("LeftShoulder")].offset;
  character->bones.erase("LeftShoulder");

  Random random(3);
  Pose pose = rest_pose(character->skeleton);
  pose.root_position = {1, 2, 3};
  for (Quat& rotation : pose.rotations) rotation = random.rotation();
  const Vec3 hand =
      world_from_joint(character->skeleton, pose, character->bones.at("LeftHand")).translation;
  std::vector<std::string> chain = kToLeftHand;
  chain.insert(chain.begin(), "Armature");
  for (const double scale : {1.0, 0.01}) {
    if (scale != 1) character->own_axes.assign(joints.size(), Quat::Identity());
    if (scale != 1) character->own_scales.assign(joints.size(), scale);
    Marionette marionette = play(pose);
    for (auto& [name, bone] : marionette.bones) bone.translation *= scale;
    marionette.bones["Armature"].translation = {0, 0.05, 0};
    marionette.bones["LeftShoulder"].translation = {-shoulder.x(), shoulder.y(), shoulder.z()};
    EXPECT_LT((marionette.end_of(chain) - Vec3(-hand.x(), hand.y(), hand.z())).norm(), 1e-5);
  }
}

TEST_F(Vmc, FacesAndFingersThatArriveAreMergedAndPassedOnUntilTheyStop) {
  std::array<char, 1024> buffer{};
  osc::OutboundPacketStream packet(buffer.data(), buffer.size());
  // In Unity, a left finger curls about +Z.
  const Eigen::Vector4f curl = about(Vec3::UnitZ(), kPi / 2).coeffs().cast<float>();
  packet << osc::BeginBundleImmediate;
  for (const char* bone : {"LeftMiddleProximal", "Head"}) {
    packet << osc::BeginMessage("/VMC/Ext/Bone/Pos") << bone << 0.F << 0.F << 0.F << curl[0]
           << curl[1] << curl[2] << curl[3] << osc::EndMessage;
  }
  packet << osc::BeginMessage("/VMC/Ext/Blend/Val") << "Joy" << 0.75F << osc::EndMessage
         << osc::BeginMessage("/VMC/Ext/Blend/Val") << "Fun" << 1 << osc::EndMessage
         << osc::BeginMessage("/VMC/Ext/Blend/Apply") << osc::EndMessage << osc::EndBundle;
  UdpSocket(parse_address(in.address()), UdpSocket::Role::kSend)
      .send({packet.Data(), packet.Size()});

  const Pose rest = rest_pose(character->skeleton);
  const Marionette marionette = play(rest);
  const Pose& merged = *frame.actors[1].character_pose;
  const Quat& finger = merged.rotations[character->bones.at("LeftHandMiddle1")];
  EXPECT_LT((finger * Vec3::UnitX() + Vec3::UnitY()).norm(), 1e-5);
  EXPECT_TRUE(merged.rotations[character->bones.at("Head")].isApprox(Quat::Identity()));
  EXPECT_EQ(frame.actors[1].expressions, (Expressions{{"Joy", 0.75}}));
  EXPECT_EQ(marionette.weights, frame.actors[1].expressions);
  EXPECT_NEAR(marionette.bones.at("LeftMiddleProximal").rotation.z(), curl[2], 1e-5);

  const Marionette later = play(rest, 2);
  EXPECT_EQ(later.weights.at("Joy"), 0);
  EXPECT_NEAR(later.bones.at("LeftMiddleProximal").rotation.z(), 0, 1e-5);
}

TEST(VmcInput, HearsOnlyTheSendersThatAreNamedAndBeyondLoopbackNeedsSome) {
  EXPECT_THAT([] { const VmcInputs links({.inputs = {{"", Address{"0.0.0.0", 0}}}}); },
              testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr("--vmc-from")));
  const auto character = std::make_shared<Character>(named_character(human_skeleton()));
  for (const auto& [sender, heard] : {std::pair{"127.0.0.2", 0}, {"localhost", 1}, {"any", 1}}) {
    const Address address = Ipv4Socket(SOCK_DGRAM).bind_anywhere();
    VmcInputs links({.inputs = {{"", address}}, .senders = {sender}});
    links.set_scene({.actors = {{1, "Anna", {}, {}, character}}});
    UdpSocket(address, UdpSocket::Role::kSend).send(vmc_datagrams({{}, {{"Joy", 0.5}}}).at(0));
    StreamFrame frame{.actors = {{1}}};
    links.merge(frame);
    EXPECT_EQ(frame.actors[0].expressions.size(), heard) << sender;
  }
}

TEST(VmcMessages, DamagedDatagramsGiveNoUnsoundValue) {
  const std::vector<Avatar::Bone> bones{{"LeftRingDistal", {}}};
  const std::string whole = vmc_datagrams({bones, {{"A", 0.5}}}).at(0);
  Random random(1);
  VmcExtras extras;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<char> damaged(whole.begin(),
                              whole.end() - random.below(trial % 2 == 0 ? 1 : whole.size()));
    damaged[random.below(damaged.size())] = static_cast<char>(random.below(256));
    read_vmc(damaged, extras);
    for (const auto& [name, rotation] : extras.rotations) ASSERT_NEAR(rotation.norm(), 1, 1e-9);
  }
  EXPECT_TRUE(extras.rotations.contains("LeftRingDistal"));
  EXPECT_LE(extras.rotations.size(), 256);
}

}  // namespace
}  // namespace sinew::test
