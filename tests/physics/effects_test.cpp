#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "core/physics/body_capsules.hpp"
#include "core/physics/cloth.hpp"
#include "core/physics/secondary_motion.hpp"
#include "core/retarget/shape/anatomy.hpp"
#include "pipeline/load_character.hpp"
#include "pipeline/offline/retarget_take.hpp"
#include "pipeline/offline/solve_take.hpp"
#include "pipeline/offline/take.hpp"
#include "sim/characters.hpp"
#include "tests/physics/cloth_measures.hpp"
#include "tests/support/files.hpp"

namespace sinew::test {
namespace {

Vec3 middle_of(const ClothPoints& points) {
  Vec3 sum = Vec3::Zero();
  for (const Eigen::Vector3f& point : points) sum += point.cast<double>();
  return sum / static_cast<double>(points.size());
}

double size_of(const ClothPoints& points) {
  const Vec3 middle = middle_of(points);
  double sum = 0;
  for (const Eigen::Vector3f& point : points) sum += (point.cast<double>() - middle).norm();
  return sum / static_cast<double>(points.size());
}

// The mannequin, and a torch that flies along +X at 2 m/s.
class CharacterEffects : public testing::Test {
 protected:
  void start() {
    physics.emplace(character, effects, std::array{std::string("torch")});
    time_s = 0;
    step(0);
  }
  void step(double dt_s) {
    time_s += dt_s;
    shown = frame;
    out = {};
    physics->step(dt_s, shown, std::array{Rigid3{.translation = {2 * time_s, 5, 3}}}, out,
                  strengths);
  }
  void run(double seconds, double rate = 60) {
    for (auto left = std::lround(seconds * rate); left > 0; --left) step(1 / rate);
  }
  EmitterEffect& add_torch() {
    return effects.emitters.emplace_back(
        EmitterEffect{.object = "torch", .spread_m_s = 0, .gravity = 0, .drag_per_s = 0});
  }

  Character character = built_in_character();
  Effects effects;
  PoseFrame frame{.pose = rest_pose(character.skeleton)};
  std::vector<double> strengths;
  std::optional<SecondaryMotion> physics;
  double time_s = 0;
  PoseFrame shown;
  SceneryFrame out;
};

TEST_F(CharacterEffects, ParticlesInheritVelocityAndLiveTheirLife) {
  add_torch();
  add_torch().inherit = 0;
  add_torch();
  strengths = {1, 1, 0.25};
  for (const double rate : {24, 1000}) {
    start();
    run(2, rate);
    EXPECT_NEAR(out.particles[0].points.size(), 300, 1);
    EXPECT_NEAR(out.particles[2].points.size(), 75, 1);
    EXPECT_LT((middle_of(out.particles[0].points) - Vec3(4, 5, 3)).norm(), 0.001);
    EXPECT_LT((middle_of(out.particles[1].points) - Vec3(2.5, 5, 3)).norm(), 0.011);
    EXPECT_LT(out.particles[0].life.front(), 3);
    EXPECT_GT(out.particles[0].life.back(), 252);
  }
}

TEST_F(CharacterEffects, ParticlesLeaveTheBodyFreelyAndThenBounceOffIt) {
  effects.emitters.push_back({.bone = "Head",
                              .life_s = 2,
                              .velocity = {0, 4, 0},
                              .spread_m_s = 0,
                              .drag_per_s = 0,
                              .restitution = 0});
  start();
  run(0.6);
  const double head = character.skeleton.rest_position(character.bones.at("Head")).y();
  const auto height = [&] { return out.particles[0].points[0].y(); };
  EXPECT_NEAR(height(), head + 4 * 0.595 - kGravity * square(0.595) / 2, 0.002);
  run(0.25);
  EXPECT_GT(height(), head + 0.05);
}

TEST_F(CharacterEffects, AttractionAndFlockingKeepACloudTogether) {
  for (int i = 0; i < 3; ++i) add_torch().spread_m_s = 1;
  effects.emitters[1].attraction_m_s2 = 6;
  effects.emitters[2].flocking = 1;
  start();
  run(2);
  EXPECT_LT(size_of(out.particles[1].points), 0.3 * size_of(out.particles[0].points));
  EXPECT_LT(size_of(out.particles[2].points), 0.7 * size_of(out.particles[0].points));
}

TEST_F(CharacterEffects, AFootfallSetsOffOneBurstUnderThatFoot) {
  effects.emitters.push_back({.footfall = true, .per_footfall = 40, .spread_m_s = 0});
  frame.feet[1].heel = true;
  start();
  run(0.3);
  EXPECT_EQ(out.particles[0].points.size(), 0);
  frame.feet[0].heel = true;
  run(0.3);
  ASSERT_EQ(out.particles[0].points.size(), 40);
  const Vec3 ankle = character.skeleton.rest_position(character.bones.at("LeftFoot"));
  EXPECT_LT((middle_of(out.particles[0].points) - Vec3(ankle.x(), 0, ankle.z())).norm(), 0.09);
}

TEST_F(CharacterEffects, TimeCanFreezeAndACutStartsTheSameShowAgain) {
  effects.cloths.emplace_back();
  add_torch().spread_m_s = 1;
  effects.wind.velocity = {2, 0, -3};
  start();
  run(0.5);
  const SceneryFrame first = out;
  step(0);
  EXPECT_EQ(out.cloths, first.cloths);
  EXPECT_EQ(out.particles[0].points, first.particles[0].points);

  // Slowing down must not jolt it: it moves no faster than the wind.
  run(0.01, 6000);
  for (std::size_t i = 0; i < first.cloths[0].size(); ++i) {
    ASSERT_LT((out.cloths[0][i] - first.cloths[0][i]).norm(), 0.036);
  }
  EXPECT_NE(out.cloths, first.cloths);

  frame.stamp.cut = true;
  time_s = 0;
  step(0);
  EXPECT_EQ(out.particles[0].points.size(), 0);
  frame.stamp.cut = false;
  run(0.5);
  EXPECT_EQ(out.cloths, first.cloths);
  EXPECT_EQ(out.particles[0].points, first.particles[0].points);
}

TEST_F(CharacterEffects, WindLiftsACape) {
  effects.cloths.emplace_back();
  start();
  const Vec3 hanging = middle_of(out.cloths[0]);
  effects.wind.velocity = {0, 0, -8};
  start();
  EXPECT_GT(middle_of(out.cloths[0]).y(), hanging.y() + 0.1);
  EXPECT_LT(middle_of(out.cloths[0]).z(), hanging.z() - 0.15);
}

TEST_F(CharacterEffects, AClothThatIsLoweredFoldsOnTheFloorAndOnItself) {
  effects.cloths.push_back({.pins = {{"Hips", {-0.3, 0.3, 1}}, {"Hips", {0.3, 0.3, 1}}},
                            .length_m = 1.2,
                            .flare = 1,
                            .columns = 16});
  start();
  for (int f = 0; f < 120; ++f) {
    frame.pose.root_position += Vec3(0, -0.007, f < 60 ? 0.004 : -0.008);
    step(1.0 / 60);
  }
  const ClothPoints& points = out.cloths[0];
  double nearest = 1;
  for (std::size_t a = 0; a < points.size(); ++a) {
    ASSERT_GT(points[a].y(), 0);
    for (std::size_t b = a + 48; b < points.size(); ++b)
      nearest = std::min<double>(nearest, (points[a] - points[b]).norm());
  }
  EXPECT_LT(nearest, 0.04);
  EXPECT_GT(nearest, 0.02);
}

TEST_F(CharacterEffects, ANamedChainHangsAgainstTheBody) {
  const JointIndex tail = character.skeleton.size();
  character.skeleton.joints.push_back({.name = "Tail",
                                       .parent = character.bones.at("Spine1"),
                                       .offset = {0, 0.2, -0.1},
                                       .tip = Vec3(0, 0, -0.25)});
  frame.pose = rest_pose(character.skeleton);
  const auto tip_depth = [&](bool collide) {
    effects.springs = {{.bones = {"Tail"}, .feel = {0, {0, -2, 1}, 0.4, 0.02}, .collide = collide}};
    start();
    const Vec3 tip = world_from_joint(character.skeleton, shown.pose, tail) * Vec3(0, 0, -0.25);
    EXPECT_LT(tip.y(), character.skeleton.rest_position(tail).y() - 0.2);
    return count_inside({tip}, character, frame.pose);
  };
  EXPECT_EQ(tip_depth(false), 1);
  EXPECT_EQ(tip_depth(true), 0);
}

TEST_F(CharacterEffects, WhatIsNotThereIsRefusedWithItsPlace) {
  auto& torch = add_torch();
  torch.file = "show.toml";
  torch.line = 4;
  effects.emitters[0].object = "lamp";
  EXPECT_THAT([&] { start(); }, testing::ThrowsMessage<std::invalid_argument>(
                                    "show.toml: line 4: there is no object named lamp"));
}

TEST(Cape, KeepsItsSizeAndStaysOutOfTheSkinThroughATwistingJump) {
  SKIP_WITHOUT_DATA();
  const Performance jump =
      load_take(data_file("takes/cmu-85_02-jump-twist.c3d")).performances.at(0);
  const Motion solved = solve_take(jump.actor, jump.markers).motion;
  for (const std::string& name :
       {std::string("mannequin"), data_file("characters/ue-male.glb").string()}) {
    const Character character = load_character(name).character;
    Motion motion = retarget_take({named_character(solved.skeleton), solved}, character).motion;
    const Effects cape{.cloths = {{}}};
    const ClothPoints cut =
        HangingCloth(cape.cloths[0], character, body_capsules(character)).pattern();
    SecondaryMotion physics(character, cape);
    double stretch = 0;
    std::size_t inside = 0;
    for (PoseFrame& frame : motion.frames) {
      SceneryFrame out;
      physics.step(1 / motion.rate, frame, {}, out);
      stretch = std::max(stretch, worst_stretch(out.cloths[0], cut, 32));
      inside += count_inside(cloth_samples(out.cloths[0], 32), character, frame.pose);
    }
    EXPECT_LT(stretch, 0.05) << name;
    // For a frame or two, a hand that lies on a thigh pinches the hem.
    EXPECT_LE(inside, 10) << name;
  }
}

}  // namespace
}  // namespace sinew::test
