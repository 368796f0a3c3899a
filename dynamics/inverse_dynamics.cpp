#include "dynamics/inverse_dynamics.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/body/skeleton_template.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/physics/particle_system.hpp"
#include "dynamics/foot_loads.hpp"
#include "dynamics/low_pass.hpp"

namespace sinew::dynamics {
namespace {

// In each frame, what must act on a segment, beside gravity, for it to move as it does.
std::vector<Wrench> needs_of(const BodySegment& segment, const Motion& motion,
                             std::span<const std::size_t> footfalls, LowPass& low_pass) {
  LowPass::Signal path;
  LowPass::Signal rotations;
  for (const PoseFrame& frame : motion.frames) {
    const Rigid3 place = world_from_joint(motion.skeleton, frame.pose, segment.bone);
    path.push_back(LowPass::padded(place * segment.centre));
    const bool flipped = !rotations.empty() && rotations.back().dot(place.rotation.coeffs()) < 0;
    rotations.emplace_back((flipped ? -1 : 1) * place.rotation.coeffs());
  }
  path = low_pass.smooth(path, footfalls);
  rotations = low_pass.smooth(std::move(rotations));
  for (Eigen::Vector4d& rotation : rotations) rotation.normalize();

  std::vector<Wrench> needs;
  for (std::size_t f = 0; f < path.size(); ++f) {
    const Quat rotation(rotations[f]);
    const Vec3 spin = 2 * (rotation.conjugate() * Quat(low_pass.slope(rotations, f))).vec();
    const Vec3 spin_rate = 2 * (rotation.conjugate() * Quat(low_pass.bend(rotations, f))).vec();
    needs.push_back(Wrench::at(
        path[f].head<3>(),
        segment.mass_kg * (low_pass.bend(path, f).head<3>() + kGravity * Vec3::UnitY()),
        rotation * Vec3(segment.inertia * spin_rate + spin.cross(segment.inertia * spin))));
  }
  return needs;
}

std::vector<std::size_t> footfalls_in(std::span<const SolePatches> soles) {
  std::vector<std::size_t> frames;
  for (std::size_t f = 1; f < soles.size(); ++f) {
    const auto does_not_land = [](const SolePatch& before, const SolePatch& now) {
      return before.loaded || !now.loaded;
    };
    if (!std::ranges::equal(soles[f - 1], soles[f], does_not_land)) frames.push_back(f);
  }
  return frames;
}

// From the leaves inward, each joint carries all that is beyond it.
void find_torques(const Skeleton& skeleton, std::span<const Placement> places,
                  std::vector<Wrench>& carried, DynamicsFrame& out) {
  const auto legs = legs_of(skeleton);
  for (std::size_t i = 0; i < legs.size(); ++i) carried[legs[i].ankle] += out.feet[i].reaction * -1;
  out.torques.assign(skeleton.size(), Vec3::Zero());
  for (JointIndex j = skeleton.size() - 1; j > 0; --j) {
    const JointIndex parent = skeleton[j].parent;
    out.torques[j] =
        places[parent].rotation.transpose() * carried[j].moment_about(places[j].position);
    carried[parent] += carried[j];
  }
  out.residual_force = carried[0].force;
  out.residual_torque = carried[0].moment_about(places[0].position);
}

}  // namespace

double fitting_cutoff_hz(const Motion& motion) {
  // A walk turns the thighs at about 3 radians a second, a run at 6 and a sprint at 16.
  constexpr double kHertzPerSpin = 1.25;
  const std::size_t span = std::max(1L, std::lround(0.04 * motion.rate));
  double fastest = 0;
  for (const BodyPart& part : template_of(motion.skeleton).parts) {
    if (!part.is_limb()) continue;
    const JointIndex bone = part.root;
    const auto rotation = [&](std::size_t f) {
      return world_from_joint(motion.skeleton, motion.frames[f].pose, bone).rotation;
    };
    std::vector<double> spins;
    for (std::size_t f = span; f < motion.frames.size(); ++f) {
      spins.push_back(log_rotation(rotation(f) * rotation(f - span).conjugate()).norm() *
                      motion.rate / span);
    }
    fastest = std::max(fastest, quantile(std::move(spins), 0.99));
  }
  return std::clamp(std::round(kHertzPerSpin * fastest), 4.0, 15.0);
}

std::vector<DynamicsFrame> inverse_dynamics(const Motion& motion, const DynamicsOptions& options) {
  const std::size_t count = motion.frames.size();
  std::vector<double> weights;
  for (const PoseFrame& frame : motion.frames) weights.push_back(frame.tracked ? 1 : 0);
  if (std::ranges::count(weights, 1) < kFewestDynamicsFrames) {
    throw std::invalid_argument("the actor is seen in fewer than 5 frames, which show no forces");
  }
  LowPass low_pass(weights, motion.rate, options.cutoff_hz);
  const std::vector<BodySegment> segments = body_segments(motion.skeleton, options.mass_kg);
  const std::vector<SolePatches> soles = find_sole_patches(motion);
  const std::vector<std::size_t> footfalls = footfalls_in(soles);
  std::vector<std::vector<Wrench>> needs;
  std::vector<Wrench> needed(count);
  for (const BodySegment& segment : segments) {
    needs.push_back(needs_of(segment, motion, footfalls, low_pass));
    for (std::size_t f = 0; f < count; ++f) needed[f] += needs.back()[f];
  }

  const std::vector<Support> supports =
      find_support(motion, soles, needed, options.mass_kg * kGravity);
  std::vector<DynamicsFrame> frames(count);
  std::vector<Placement> places;
  for (std::size_t f = 0; f < count; ++f) {
    forward_kinematics(motion.skeleton, motion.frames[f].pose, places);
    frames[f] = {motion.frames[f].tracked, centre_of_mass(segments, places), needed[f].force};
    frames[f].support = supports[f];
  }
  load_feet(soles, motion.rate, needed, options.plates, frames);
  std::vector<Wrench> carried;
  for (std::size_t f = 0; f < count; ++f) {
    forward_kinematics(motion.skeleton, motion.frames[f].pose, places);
    carried.assign(places.size(), {});
    for (std::size_t s = 0; s < segments.size(); ++s) carried[segments[s].bone] = needs[s][f];
    find_torques(motion.skeleton, places, carried, frames[f]);
  }
  return frames;
}

PlateAgreement compare_with_plates(std::span<const DynamicsFrame> frames) {
  PlateAgreement agreement;
  Vec3 squares = Vec3::Zero();
  double measured = 0;
  double needed = 0;
  for (const DynamicsFrame& frame : frames) {
    if (!frame.plate_force || !frame.tracked || frame.support != Support::kFeet) continue;
    ++agreement.frames;
    squares += (frame.needed_force - *frame.plate_force).cwiseAbs2();
    measured += frame.plate_force->y();
    needed += frame.needed_force.y();
  }
  if (agreement.frames == 0) return agreement;
  agreement.rms_error = (squares / static_cast<double>(agreement.frames)).cwiseSqrt();
  agreement.impulse_ratio = measured / needed;
  return agreement;
}

}  // namespace sinew::dynamics
