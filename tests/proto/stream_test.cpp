#include "proto/stream.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "core/math/rotation.hpp"
#include "formats/template_file.hpp"
#include "proto/body_messages.hpp"
#include "sinew/v1/watch.pb.h"
#include "tests/support/namespaces.hpp"

namespace sinew::test {
namespace {

// Any rotation is as likely as any other, which is far worse for size than a body's are.
Pose tumbled_pose(std::size_t joints, std::uint32_t seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  Pose pose{{1.5, 0.875, -2.25}, std::vector<Quat>(joints)};
  for (Quat& rotation : pose.rotations) {
    for (double& part : rotation.coeffs()) part = normal(random);
    rotation.normalize();
  }
  return pose;
}

StreamScene two_actors() {
  const Character::Part part{3, {0, 1, 0}, {0, 2, 0}, 0.5, 0.25, {1, 2, 3}, {1, 0.5, 0}};
  Character robot{"Robot", scaled_template(human_skeleton(), 2), {part}, {{"LeftHand", 8}}};
  robot.skin = {{{}, {Vec3(1, 2, 3), {4, 5}, {0.25, 0.75}, Vec3(1, 0.2, 0)}, {}}, {{2, 1, 0}}};
  const auto character = std::make_shared<Character>(robot);
  const Prop sword{"Sword", {"A", "B", "C"}, {Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(0, 1, 0)}};
  const Camera camera{
      "north", {640, 480, {500, 510}}, {about(Vec3::UnitY(), 0.5), Vec3(1, 2, 3)}, "secret.avi"};
  return {
      "take",
      120,
      0.0125,
      {camera},
      {{7, "Anna", {"A", "B", "C"}, human_skeleton(), character}, {9, "Ben", {}, {}, character}},
      {sword, sword}};
}

StreamFrame frame_of_anna() {
  const std::size_t joints = human_skeleton().size();
  const StreamFrame::Actor anna{7,
                                true,
                                {Vec3::Zero(), std::nullopt, Vec3(1, 2, 3)},
                                tumbled_pose(joints, 1),
                                tumbled_pose(joints, 2),
                                {FootContact{true, false}, FootContact{false, true}}};
  return {{240, true}, 2, 0.25, {anna}, {Vec3(4, 5, 6)}};
}

StreamFrame decoded(const std::string& frame) {
  StreamDecoder decoder;
  decoder.decode(encode(two_actors()));
  return std::get<StreamFrame>(decoder.decode(frame));
}

TEST(Stream, ASceneComesBack) {
  const StreamScene sent = two_actors();
  const auto scene = std::get<StreamScene>(StreamDecoder().decode(encode(sent)));
  EXPECT_EQ(scene.rate, 120);
  EXPECT_EQ(scene.smoothing_delay_s, 0.0125);
  const Vec3 point(0.3, 0.2, 4);
  EXPECT_TRUE((scene.cameras.at(0).camera_from_world * point)
                  .isApprox(sent.cameras[0].camera_from_world * point, 1e-6));
  EXPECT_EQ(scene.find(7)->marker_names, sent.actors[0].marker_names);
  EXPECT_EQ(scene.find(9)->skeleton.size(), 0);
  const Character& character = *scene.find(9)->character;
  const JointIndex hand = character.skeleton.index_of("LeftHand");
  EXPECT_TRUE(character.skeleton.rest_position(hand).isApprox(
      2 * human_skeleton().rest_position(hand), 1e-6));
  EXPECT_TRUE(character.skeleton[hand].tip);
  EXPECT_EQ(character.parts.at(0).scale, Vec3(1, 2, 3));
  EXPECT_EQ(character.parts[0].to_radius, 0.25);
}

TEST(Stream, ASkinIsSentOnlyWhenAskedFor) {
  const auto skin_in = [](bool asked) {
    const auto scene = StreamDecoder().decode(encode(two_actors(), asked));
    return std::get<StreamScene>(scene).actors[0].character->skin;
  };
  EXPECT_TRUE(skin_in(false).vertices.empty());
  const Skin skin = skin_in(true);
  EXPECT_EQ(skin.vertices.at(1).position, Vec3(1, 2, 3));
  EXPECT_EQ(skin.vertices[1].joints[1], 5);
  EXPECT_EQ(skin.vertices[1].weights[1], 0.75);
  EXPECT_EQ(skin.vertices[1].colour, Vec3(1, 0.2, 0));
  EXPECT_THAT(skin.triangles.at(0), testing::ElementsAre(2, 1, 0));
}

TEST(Stream, PropsShiftsAndExpressionsComeBack) {
  StreamFrame sent = frame_of_anna();
  sent.props = {{}, {Rigid3{about(Vec3::UnitY(), kPi / 2), Vec3(1, 2, 3)}, true}};
  sent.actors[0].character_pose->shifts = {{2, Vec3(0, 0.5, 0)}};
  sent.actors[0].expressions = {{"Joy", 0.5}};
  const StreamFrame frame = decoded(encode(sent));
  EXPECT_FALSE(frame.props.at(0).world_from_prop);
  EXPECT_TRUE(frame.props.at(1).tracked);
  EXPECT_TRUE((*frame.props[1].world_from_prop * Vec3(0, 0, 1)).isApprox(Vec3(2, 2, 3), 1e-6));
  EXPECT_EQ(frame.actors[0].character_pose->shifts.at(0).by, Vec3(0, 0.5, 0));
  EXPECT_EQ(frame.actors[0].expressions, sent.actors[0].expressions);
}

TEST(Stream, ACamerasSourceStaysOnTheServer) {
  EXPECT_EQ(encode(two_actors()).find("secret"), std::string::npos);
}

TEST(Stream, AFrameComesBackWithJointsWithinAThirdOfAMillimetre) {
  const StreamFrame sent = frame_of_anna();
  const StreamFrame frame = decoded(encode(sent));
  EXPECT_EQ(frame.stamp.index, 240);
  EXPECT_TRUE(frame.stamp.cut);
  EXPECT_EQ(frame.points, sent.points);
  const StreamFrame::Actor& anna = frame.actors.at(0);
  EXPECT_EQ(anna.markers, sent.actors[0].markers);
  EXPECT_EQ(anna.feet, sent.actors[0].feet);
  const auto truth = forward_kinematics(human_skeleton(), *sent.actors[0].pose);
  const auto joints = forward_kinematics(human_skeleton(), *anna.pose);
  for (JointIndex j = 0; j < truth.size(); ++j) {
    EXPECT_LT((joints[j].position - truth[j].position).norm(), 0.00033);
  }
}

TEST(Stream, AnyNumberOfFeetComesBackAndAFrameWithOnlyLeftAndRightStillHasThose) {
  StreamScene scene = two_actors();
  const auto ankles = [&] {
    return std::get<StreamScene>(StreamDecoder().decode(encode(scene))).actors[0].ankles;
  };
  const Skeleton& person = human_skeleton();
  EXPECT_THAT(ankles(),
              testing::ElementsAre(person.index_of("LeftFoot"), person.index_of("RightFoot")));
  scene.actors[0].ankles = {3, 5, 7, 9};
  EXPECT_EQ(ankles(), scene.actors[0].ankles);
  scene.actors[0].ankles.push_back(person.size());
  EXPECT_THROW(ankles(), StreamError);

  StreamFrame sent = frame_of_anna();
  const FootContacts two = sent.actors[0].feet;
  sent.actors[0].feet[3].toe = true;
  EXPECT_EQ(decoded(encode(sent)).actors[0].feet, sent.actors[0].feet);
  v1::Update update;
  ASSERT_TRUE(update.ParseFromString(encode(sent)));
  v1::ActorFrame& anna = *update.mutable_frame()->mutable_actors(0);
  anna.clear_feet();
  EXPECT_EQ(decoded(update.SerializeAsString()).actors[0].feet, two);
  for (std::size_t i = 0; i <= kMostFeet; ++i) anna.add_feet();
  EXPECT_THROW(decoded(update.SerializeAsString()), StreamError);
}

TEST(Stream, APoseOf65JointsIsUnder500Bytes) {
  for (std::uint32_t seed = 0; seed < 100; ++seed) {
    v1::Pose message;
    pack(tumbled_pose(65, seed), message);
    EXPECT_LT(message.ByteSizeLong(), 500);
  }
}

TEST(Stream, JsonHasPlainNumbersAndLeavesOutAMissingMarker) {
  StreamFrame frame = frame_of_anna();
  frame.actors[0].pose->rotations[0] = about(Vec3::UnitY(), radians(90));
  const auto json = nlohmann::json::parse(update_as_json(encode(frame))).at("frame");
  EXPECT_EQ(json.at("index"), 240);
  const auto& anna = json.at("actors").at(0);
  EXPECT_EQ(anna.at("markers"), R"([{"index": 0, "position": {"x": 0, "y": 0, "z": 0}},
                                    {"index": 2, "position": {"x": 1, "y": 2, "z": 3}}])"_json);
  EXPECT_EQ(anna.at("pose").at("rotations").at(1), 9000);
  EXPECT_EQ(anna.at("left_foot"), R"({"heel": true, "toe": false})"_json);
}

TEST(Stream, NamesThatAreNotUtf8AreReadAsLatin1) {
  StreamScene scene = two_actors();
  scene.actors[0].marker_names = {"Fu\xDF", "\xED\xA0\x80", "\xC0\xA1", "足"};
  const auto json = nlohmann::json::parse(update_as_json(encode(scene)));
  EXPECT_EQ(json["scene"]["actors"][0]["marker_names"],
            nlohmann::json({"Fuß", "í\u00A0\u0080", "À¡", "足"}));
}

TEST(Stream, WhatIsNotKnownIsSkipped) {
  const std::string field_15 = "\x7A\x03new";
  EXPECT_EQ(StreamDecoder().decode(field_15).index(), 0);
  EXPECT_EQ(decoded(encode(frame_of_anna()) + field_15).stamp.index, 240);
}

TEST(Stream, ALaterVersionIsRefused) {
  EXPECT_THAT([] { StreamDecoder().decode("\x0A\x02\x08\x02"); },
              testing::ThrowsMessage<StreamError>(testing::HasSubstr("version 2")));
}

TEST(Stream, AFrameThatContradictsItsSceneIsRefused) {
  EXPECT_THROW(StreamDecoder().decode(encode(frame_of_anna())), StreamError);
  const std::vector<void (*)(StreamFrame::Actor&)> faults{
      [](StreamFrame::Actor& actor) { actor.id = 8; },
      [](StreamFrame::Actor& actor) { actor.markers.emplace_back(Vec3::Ones()); },
      [](StreamFrame::Actor& actor) { actor.markers[0]->x() = NAN; },
      [](StreamFrame::Actor& actor) { actor.pose->rotations.pop_back(); }};
  for (const auto spoil : faults) {
    StreamFrame frame = frame_of_anna();
    spoil(frame.actors[0]);
    EXPECT_THROW(decoded(encode(frame)), StreamError);
  }
}

TEST(Stream, ASceneThatCannotBeDrawnIsRefused) {
  StreamScene loop = two_actors();
  loop.actors[0].skeleton.joints[2].parent = 2;
  EXPECT_THROW(StreamDecoder().decode(encode(loop)), StreamError);
  StreamScene loose_part = two_actors();
  const std::vector<void (*)(Character&)> faults{
      [](Character& character) { character.parts[0].bone = 500; },
      [](Character& character) { character.bones["Head"] = 500; },
      [](Character& character) { character.skin.vertices[0].joints[3] = 500; },
      [](Character& character) { character.skin.triangles[0][1] = 3; }};
  for (const auto spoil : faults) {
    Character spoilt = *two_actors().actors[0].character;
    spoil(spoilt);
    loose_part.actors[0].character = std::make_shared<Character>(spoilt);
    EXPECT_THROW(StreamDecoder().decode(encode(loose_part, true)), StreamError);
  }
  EXPECT_THROW(StreamDecoder().decode(encode(two_actors()).substr(0, 100)), StreamError);
}

}  // namespace
}  // namespace sinew::test
