#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/math/rotation.hpp"
#include "core/physics/particle_system.hpp"
#include "dynamics/analysis.hpp"
#include "dynamics/hill_muscle.hpp"
#include "formats/template_file.hpp"
#include "tests/dynamics/motions.hpp"

namespace sinew::test {
namespace {

JointIndex joint(const char* name) { return human_skeleton().index_of(name); }

void stand(PoseFrame& frame, double /*time_s*/) { frame.feet = {kFlatFoot, kFlatFoot}; }

// By hand from de Leva's table, for 70 kg: the forearm and the hand, with their centres' distances
// from the elbow, and the upper arm. The table's masses add up to 99.995%.
constexpr double kTableKg = 70 / 0.99995;
constexpr double kForearmKg = kTableKg * 0.015;
constexpr double kHandKg = kTableKg * 0.00585;
constexpr double kUpperArmKg = kTableKg * 0.0263;
constexpr double kToForearm = 0.45665 * 0.255;
constexpr double kToHand = 0.255 + 0.35255 * 0.18;

TEST(InverseDynamics, AHeldPoseNeedsTheMomentsOfItsWeights) {
  const DynamicsFrame frame = inverse_dynamics(figure_motion(0.5, stand), {.mass_kg = 70})[25];
  const double elbow = kGravity * (kForearmKg * kToForearm + kHandKg * kToHand);
  const double shoulder = elbow + kGravity * 0.29 * (kForearmKg + kHandKg + 0.5763 * kUpperArmKg);
  EXPECT_LT((frame.torques[joint("LeftForeArm")] - Vec3(0, 0, elbow)).norm(), 1e-4);
  EXPECT_LT((frame.torques[joint("RightArm")] - Vec3(0, 0, -shoulder)).norm(), 1e-4);
  for (const FootLoad& foot : frame.feet) {
    EXPECT_NEAR(foot.reaction.force.y(), 35 * kGravity, 0.05);
    EXPECT_NEAR(foot.point.z(), frame.centre_of_mass.z(), 1e-6);
  }
  EXPECT_LT(frame.residual_force.norm() + frame.residual_torque.norm(), 1e-3);
  EXPECT_NEAR(frame.centre_of_mass.y() / 1.75, 0.58, 0.02);
}

TEST(InverseDynamics, ASwingingForearmNeedsItsInertiaTimesItsAcceleration) {
  const Motion motion = figure_motion(2, [](PoseFrame& frame, double t) {
    frame.pose.rotations[joint("LeftForeArm")] =
        about(Vec3::UnitY(), -1 + 0.5 * std::cos(2 * kPi * t));
  });
  const double inertia = kForearmKg * (square(kToForearm) + square(0.261 * 0.255)) +
                         kHandKg * (square(kToHand) + square(0.2215 * 0.18));
  const double torque =
      inverse_dynamics(motion, {.mass_kg = 70})[100].torques[joint("LeftForeArm")].y();
  EXPECT_NEAR(torque, -inertia * 0.5 * square(2 * kPi), 0.01 * std::abs(torque));
}

TEST(InverseDynamics, TheGroundGivesWeightPlusMassTimesAcceleration) {
  const Motion motion = figure_motion(2, [](PoseFrame& frame, double t) {
    frame.feet[0] = kFlatFoot;
    frame.pose.root_position.y() -= 0.05 * std::cos(2 * kPi * t);
  });
  const DynamicsFrame frame = inverse_dynamics(motion, {.mass_kg = 60})[100];
  EXPECT_NEAR(frame.feet[0].reaction.force.y(), 60 * (kGravity + 0.05 * square(2 * kPi)), 0.5);
  EXPECT_EQ(frame.feet[1].reaction.force, Vec3::Zero());
}

TEST(InverseDynamics, AFootOnAPlateGetsItsReactionAndTheOtherTheRest) {
  const Motion motion = figure_motion(0.5, stand);
  const Vec3 ball(0.09, 0, 0.12);
  const std::array plates{ForcePlate{1,
                                     {Vec3(0, 0, -0.3), {0.5, 0, -0.3}, {0.5, 0, 0.3}, {0, 0, 0.3}},
                                     std::vector(50, Wrench::at(ball, {0, 500, 0}))}};
  const DynamicsAnalysis analysis =
      analyse_dynamics(motion, {.given_mass_kg = 70, .plates = plates});
  const DynamicsFrame& frame = analysis.frames[25];
  EXPECT_TRUE(frame.feet[0].measured);
  EXPECT_LT((frame.feet[0].point - ball).norm(), 1e-9);
  EXPECT_NEAR(frame.feet[1].reaction.force.y(), 70 * kGravity - 500, 0.1);
  EXPECT_FALSE(frame.plate_force);

  // The calf holds the ankle, less the foot's own weight, and the shin's muscle is idle.
  const LegEffort& effort = analysis.legs[0][25];
  EXPECT_NEAR(effort.torques.z(), 500 * 0.12 - 0.5, 0.1);
  EXPECT_NEAR(0.05 * (effort.forces_n[4] + effort.forces_n[5]), effort.torques.z(), 0.3);
  EXPECT_GT(effort.activations[5], 0.1);
  EXPECT_LT(effort.activations[5], 0.7);
  EXPECT_EQ(effort.activations[6], 0);
}

TEST(InverseDynamics, PlatesUnderBothFeetWeighTheActor) {
  const std::array plates{ForcePlate{1,
                                     {Vec3(-1, 0, -1), {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}},
                                     std::vector(50, Wrench{{0, 82 * kGravity, 0}})}};
  const DynamicsAnalysis analysis = analyse_dynamics(figure_motion(0.5, stand), {.plates = plates});
  EXPECT_EQ(analysis.mass_source, MassSource::kPlates);
  EXPECT_NEAR(analysis.mass_kg, 82, 0.02);
}

// With the thighs at this angle from upright, the shanks upright and the feet on the floor.
Motion held_over_the_heels(double thigh_deg) {
  return figure_motion(1, [=](PoseFrame& frame, double t) {
    stand(frame, t);
    for (const Leg& leg : legs_of(human_skeleton())) {
      frame.pose.rotations[leg.hip] = about(Vec3::UnitX(), -radians(thigh_deg));
      frame.pose.rotations[leg.knee] = about(Vec3::UnitX(), radians(thigh_deg));
    }
    frame.pose.root_position -=
        0.42 * Vec3(0, 1 - std::cos(radians(thigh_deg)), std::sin(radians(thigh_deg)));
  });
}

TEST(OtherSupport, OnASeatNothingIsEstimatedButABalancedCrouchIs) {
  const DynamicsAnalysis seated = analyse_dynamics(held_over_the_heels(90));
  EXPECT_THAT(seated.unexplained, testing::ElementsAre(FrameRange{0, 100}));
  EXPECT_TRUE(seated.frames[50].feet[0].reaction.force.hasNaN());
  EXPECT_TRUE(seated.frames[50].torques[joint("LeftLeg")].hasNaN());
  EXPECT_TRUE(std::isnan(seated.legs[1][50].activations[3]));
  EXPECT_NEAR(seated.frames[50].needed_force.y(), seated.weight_n(), 0.01);
  EXPECT_TRUE(analyse_dynamics(held_over_the_heels(10)).unexplained.empty());
}

TEST(OtherSupport, PlatesBeforeASeatGiveTheKneesTorqueAndWeighNobody) {
  std::vector<ForcePlate> plates;
  for (const double x : {0.09, -0.09}) {
    plates.push_back({plates.size() + 1,
                      {Vec3(0, 0, -0.3), {5 * x, 0, -0.3}, {5 * x, 0, 0.3}, {0, 0, 0.3}},
                      std::vector(100, Wrench::at({x, 0, 0.1}, {0, 200, 0}))});
  }
  const DynamicsAnalysis seated = analyse_dynamics(held_over_the_heels(90), {.plates = plates});
  EXPECT_EQ(seated.mass_source, MassSource::kSize);
  EXPECT_EQ(seated.frames[50].feet[0].reaction.force.y(), 200);
  EXPECT_NEAR(seated.legs[0][50].torques.y(), 200 * 0.1 - 0.5, 0.1);
  EXPECT_TRUE(std::isnan(seated.legs[0][50].torques.x()));
}

// Four legs, of which the front ones are first, and no arms or head.
Skeleton four_legs() {
  std::string text =
      "version = 1\nname = 'dog'\n[[joint]]\nname = 'Rump'\nrole = 'pelvis'\noffset = [0, 0.6, "
      "0]\n";
  const auto add = [&](const std::string& name, const std::string& parent,
                       const std::string& more) {
    text += fmt::format("[[joint]]\nname = '{}'\nparent = '{}'\n{}\n", name, parent, more);
  };
  add("Withers", "Rump", "role = 'chest'\noffset = [0, 0, 0.5]\ngives_size = true");
  for (const auto& [end, parent] : {std::pair{"front", "Withers"}, {"hind", "Rump"}}) {
    const auto leg = [name = end](int joint) { return fmt::format("Left_{}{}", name, joint); };
    add(leg(1), parent,
        fmt::format("role = 'thigh'\npart = '{} leg'\noffset = [0.1, -0.04, 0]", end));
    add(leg(2), leg(1),
        "role = 'shank'\noffset = [0, -0.25, 0]\ntwist = { axis = [1, 0, 0], range = [-5, 150] }");
    add(leg(3), leg(2), "role = 'foot'\noffset = [0, -0.25, 0]\nheel = 0.4");
    add(leg(4), leg(3), "role = 'toes'\noffset = [0, -0.05, 0.06]\ntip = [0, 0, 0.03]");
  }
  return parse_template(text, "dog.toml");
}

TEST(InverseDynamics, FourFeetShareTheWeightByTheLeverRule) {
  Motion motion{four_legs(), 100};
  motion.frames.resize(50, {.pose = rest_pose(motion.skeleton),
                            .feet = {kFlatFoot, kFlatFoot, kFlatFoot, kFlatFoot}});
  const DynamicsAnalysis analysis = analyse_dynamics(motion, {.given_mass_kg = 30});
  EXPECT_THAT(analysis.leg_names,
              testing::ElementsAre("left_front", "right_front", "left_hind", "right_hind"));
  const DynamicsFrame& frame = analysis.frames[25];
  // The middles of the hind soles are 33 mm ahead of the hips, and the front ones 0.5 m further.
  const double front = (frame.centre_of_mass.z() - 0.033) / 0.5;
  for (std::size_t foot = 0; foot < 4; ++foot) {
    EXPECT_NEAR(frame.feet.at(foot).reaction.force.y(),
                15 * kGravity * (foot < 2 ? front : 1 - front), 0.01);
  }
  EXPECT_LT(frame.residual_force.norm() + frame.residual_torque.norm(), 1e-3);
  EXPECT_TRUE(analysis.unexplained.empty());
}

TEST(HillMuscle, HasTheCurvesOfItsThreeElements) {
  const HillMuscle muscle{
      .max_force_n = 1000, .best_length_m = 0.1, .tendon_slack_m = 0.2, .max_speed = 10};
  EXPECT_DOUBLE_EQ(muscle.force(1, 0.1, 0), 1000);
  EXPECT_NEAR(muscle.force(1, 0.044, 0), 50, 1e-6);
  EXPECT_NEAR(muscle.force(0, 0.156, 0), 1000, 1e-6);
  EXPECT_EQ(muscle.force(0, 0.09, 0), 0);
  // Hill's equation: (F + a)(v + b) = (F0 + a) b, with a = F0 / 5 and b = vmax / 5.
  for (const double speed : {0.1, 0.3, 0.7, 1.0}) {
    EXPECT_NEAR((muscle.force(1, 0.1, -speed) + 200) * (speed + 0.2), 1200 * 0.2, 1e-6);
  }
  EXPECT_NEAR(muscle.force(1, 0.1, 1), 1500, 1e-6);
  EXPECT_NEAR(muscle.tendon_length(1000), 0.208, 1e-9);
  EXPECT_NEAR(muscle.activation_for(muscle.force(0.3, 0.12, -0.2), 0.12, -0.2), 0.3, 1e-9);
}

Motion leap(double gravity) {
  return figure_motion(1.4, [=](PoseFrame& frame, double t) {
    const double aloft = std::clamp(t - 0.3, 0.0, 0.8);
    frame.pose.root_position += Vec3(0, gravity * aloft * (0.8 - aloft) / 2, 2 * aloft);
    if (aloft == 0 || aloft == 0.8) stand(frame, t);
  });
}

TEST(Flight, IsFlaggedUnlessItIsFreeFall) {
  const std::vector<Flight> flights = find_flights(leap(kGravity));
  ASSERT_EQ(flights.size(), 1);
  EXPECT_NEAR(flights[0].fall_m_s2, kGravity, 1e-6);
  EXPECT_TRUE(unballistic_flights(leap(kGravity)).empty());

  const std::vector<Flight> on_wires = unballistic_flights(leap(7));
  ASSERT_EQ(on_wires.size(), 1);
  EXPECT_NEAR(on_wires[0].fall_m_s2, 7, 1e-6);
  EXPECT_NEAR(on_wires[0].frames.begin, 32, 1);
  EXPECT_FALSE(analyse_dynamics(figure_motion(1, [](PoseFrame&, double) {})).unexplained.empty());
}

}  // namespace
}  // namespace sinew::test
