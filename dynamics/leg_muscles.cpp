#include "dynamics/leg_muscles.hpp"

#include <Eigen/LU>
#include <algorithm>

#include "core/body/skeleton_template.hpp"
#include "dynamics/hill_muscle.hpp"
#include "dynamics/low_pass.hpp"

namespace sinew::dynamics {
namespace {

constexpr std::size_t kMuscleCount = kLegMuscles.size();
using MuscleValues = Eigen::Matrix<double, kMuscleCount, 1>;

struct LegMuscle {
  HillMuscle hill;
  // At the hip, knee and ankle, with the signs of LegEffort::torques.
  Vec3 lever_m;
  // The joints' angles at which the fibre has its best length and the tendon is just slack.
  Vec3 best_degrees;
  // The share of a change in length that reaches the fibres, which lie at an angle.
  double pennation;

  double length_at(const Vec3& angles) const {
    return hill.best_length_m + hill.tendon_slack_m -
           pennation * lever_m.dot(angles - radians(1) * best_degrees);
  }
};

// Geyer and Herr's, with a short flexor of the knee. They are for 80 kg and with constant levers,
// resized for this actor.
std::array<LegMuscle, kMuscleCount> muscles_for(double mass_kg, double size) {
  std::array<LegMuscle, kMuscleCount> muscles{{
      {{2000, 0.11, 0.10}, {-0.10, 0, 0}, {0, 0, 0}, 0.5},
      {{1500, 0.11, 0.13}, {0.10, 0, 0}, {-30, 0, 0}, 0.5},
      {{3000, 0.10, 0.31}, {0.08, 0.05, 0}, {-25, 0, 0}, 0.7},
      {{6000, 0.08, 0.23}, {0, -0.06, 0}, {0, 55, 0}, 0.7},
      {{1500, 0.05, 0.40}, {0, 0.05, 0.05}, {0, 15, -10}, 0.7},
      {{4000, 0.04, 0.26, 6}, {0, 0, 0.05}, {0, 0, -10}, 0.5},
      {{800, 0.06, 0.24}, {0, 0, -0.04}, {0, 0, 20}, 0.7},
      {{350, 0.12, 0.10}, {0, 0.04, 0}, {0, 20, 0}, 0.7},
  }};
  for (LegMuscle& muscle : muscles) {
    muscle.hill.max_force_n *= mass_kg / 80;
    muscle.hill.best_length_m *= size;
    muscle.hill.tendon_slack_m *= size;
    muscle.lever_m *= size;
  }
  return muscles;
}

// The least sum of squares, none negative, that makes the torques. That is the set of pullers which
// all want to pull while no other does. `pullers`, a bit for each, is the last frame's and is tried
// first.
MuscleValues least_effort(const Eigen::Matrix<double, 3, kMuscleCount>& torque_per_effort,
                          const Vec3& torques, unsigned& pullers) {
  // In N m: the strength of a reserve at each joint, for where every muscle is slack.
  constexpr double kReserve = 1;
  for (unsigned changed = 0; changed < 1U << kMuscleCount; ++changed) {
    const auto pulls = [&](std::size_t m) { return (((pullers ^ changed) >> m) & 1U) != 0; };
    Mat3 reach = square(kReserve) * Mat3::Identity();
    for (std::size_t m = 0; m < kMuscleCount; ++m) {
      if (pulls(m)) reach += torque_per_effort.col(m) * torque_per_effort.col(m).transpose();
    }
    const MuscleValues wanted = torque_per_effort.transpose() * (reach.inverse() * torques);
    std::size_t m = 0;
    while (m < kMuscleCount && (pulls(m) ? wanted[m] : -wanted[m]) > -1e-9) ++m;
    if (m < kMuscleCount) continue;
    pullers ^= changed;
    return wanted.cwiseMax(0);
  }
  return MuscleValues::Constant(NAN);
}

// About the parent's X axis, from where the bone points.
double pitch_of(const Quat& rotation, const Vec3& bone) {
  const Vec3 now = rotation * bone;
  return std::atan2(bone.cross(now).x(), bone.tail<2>().dot(now.tail<2>()));
}

}  // namespace

std::vector<LegEffort> leg_efforts(const Motion& motion, std::span<const DynamicsFrame> frames,
                                   const Leg& leg, const DynamicsOptions& options) {
  const auto muscles = muscles_for(options.mass_kg, body_scale(motion.skeleton));
  std::vector<LegEffort> efforts(frames.size());
  // A muscle is too slow to make a heel strike's jolt.
  LowPass low_pass(std::vector(frames.size(), 1.0), motion.rate, options.cutoff_hz);
  LowPass::Signal demands;
  for (std::size_t f = 0; f < frames.size(); ++f) {
    const std::vector<Vec3>& torques = frames[f].torques;
    efforts[f].torques = {torques[leg.hip].x(), torques[leg.knee].x(), torques[leg.ankle].x()};
    demands.push_back(LowPass::padded(efforts[f].torques));
  }
  demands = low_pass.smooth(std::move(demands));

  std::array<LowPass::Signal, kMuscleCount> fibres;
  unsigned pullers = 0;
  for (std::size_t f = 0; f < frames.size(); ++f) {
    const std::vector<Quat>& rotations = motion.frames[f].pose.rotations;
    const Vec3 angles(pitch_of(rotations[leg.hip], -Vec3::UnitY()),
                      pitch_of(rotations[leg.knee], -Vec3::UnitY()),
                      pitch_of(rotations[leg.ankle], Vec3::UnitZ()));
    Eigen::Matrix<double, 3, kMuscleCount> torque_per_effort;
    MuscleValues strengths;
    for (std::size_t m = 0; m < kMuscleCount; ++m) {
      const HillMuscle& hill = muscles.at(m).hill;
      const double fibre =
          muscles.at(m).length_at(angles) - hill.tendon_length(0.1 * hill.max_force_n);
      strengths[m] = hill.max_force_n * std::max(0.01, hill.force_length(fibre));
      torque_per_effort.col(m) = strengths[m] * muscles.at(m).lever_m;
    }
    const MuscleValues forces =
        least_effort(torque_per_effort, demands[f].head<3>(), pullers).cwiseProduct(strengths);
    for (std::size_t m = 0; m < kMuscleCount; ++m) {
      // The force stretches the tendon, and the fibre takes up the rest of the length.
      const LegMuscle& muscle = muscles.at(m);
      efforts[f].forces_n.at(m) = forces[m];
      fibres.at(m).emplace_back(muscle.length_at(angles) - muscle.hill.tendon_length(forces[m]), 0,
                                0, 0);
    }
  }
  for (std::size_t m = 0; m < kMuscleCount; ++m) {
    const LowPass::Signal fibre = low_pass.smooth(std::move(fibres.at(m)));
    for (std::size_t f = 0; f < frames.size(); ++f) {
      const double needed = muscles.at(m).hill.activation_for(
          efforts[f].forces_n.at(m), fibre[f][0], low_pass.slope(fibre, f)[0]);
      efforts[f].activations.at(m) = std::min(needed, 1.0);
      efforts[f].too_weak = efforts[f].too_weak || needed > 1;
    }
  }
  return efforts;
}

}  // namespace sinew::dynamics
