#include "dynamics/analysis.hpp"

#include <algorithm>
#include <utility>

#include "core/physics/particle_system.hpp"

namespace sinew::dynamics {
namespace {

constexpr double kShortestWeighing = 0.25;
// Against the body's weight.
constexpr double kLargestResidual = 0.5;
constexpr double kShortestUnexplained = 0.1;

// Another support may act anywhere, so only a foot on plates and the joints next to it are known.
void drop_estimates(std::span<const Leg> legs, std::size_t f, DynamicsAnalysis& analysis) {
  const Vec3 unknown = Vec3::Constant(NAN);
  DynamicsFrame& frame = analysis.frames[f];
  const std::vector<Vec3> torques =
      std::exchange(frame.torques, std::vector(frame.torques.size(), unknown));
  frame.residual_force = frame.residual_torque = unknown;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const Leg& leg = legs[i];
    if (frame.feet[i].measured) {
      frame.torques[leg.ankle] = torques[leg.ankle];
      // The shank itself may be on the floor.
      if (frame.support != Support::kFloor) frame.torques[leg.knee] = torques[leg.knee];
    } else {
      frame.feet[i] = {{unknown, unknown}, unknown};
    }
    LegEffort& effort = analysis.legs[i][f];
    effort = {{NAN, frame.torques[leg.knee].x(), frame.torques[leg.ankle].x()}};
    effort.forces_n.fill(NAN);
    effort.activations.fill(NAN);
  }
}

}  // namespace

double DynamicsAnalysis::weight_n() const { return mass_kg * kGravity; }

DynamicsAnalysis analyse_dynamics(const Motion& motion, const AnalysisOptions& options) {
  const double cutoff_hz = options.cutoff_hz ? *options.cutoff_hz : fitting_cutoff_hz(motion);
  DynamicsAnalysis analysis{typical_mass_kg(motion.skeleton), MassSource::kSize};
  if (options.given_mass_kg) {
    analysis = {*options.given_mass_kg, MassSource::kGiven};
  } else if (options.stated_mass_kg) {
    analysis = {*options.stated_mass_kg, MassSource::kFile};
  } else if (!options.plates.empty()) {
    const PlateAgreement weighing = compare_with_plates(
        inverse_dynamics(motion, {analysis.mass_kg, cutoff_hz, options.plates}));
    if (weighing.frames >= kShortestWeighing * motion.rate && weighing.impulse_ratio > 0.4 &&
        weighing.impulse_ratio < 2.5) {
      analysis = {analysis.mass_kg * weighing.impulse_ratio, MassSource::kPlates};
    }
  }
  const DynamicsOptions chosen{analysis.mass_kg, cutoff_hz, options.plates};
  analysis.cutoff_hz = cutoff_hz;
  analysis.frames = inverse_dynamics(motion, chosen);
  const std::vector<Leg> legs = legs_of(motion.skeleton);
  for (const Leg& leg : legs) {
    analysis.legs.push_back(leg_efforts(motion, analysis.frames, leg, chosen));
    std::ranges::replace(analysis.leg_names.emplace_back(leg.name), ' ', '_');
  }
  analysis.agreement = compare_with_plates(analysis.frames);
  analysis.flights = find_flights(motion);
  analysis.unexplained = ranges_where(motion.frames.size(), [&](std::size_t f) {
    const DynamicsFrame& frame = analysis.frames[f];
    return frame.tracked && (frame.support != Support::kFeet ||
                             frame.residual_force.norm() > kLargestResidual * analysis.weight_n());
  });
  std::erase_if(analysis.unexplained, [&](const FrameRange& range) {
    return range.size() < kShortestUnexplained * motion.rate;
  });
  for (const FrameRange& range : analysis.unexplained) {
    for (std::size_t f = range.begin; f < range.end; ++f) drop_estimates(legs, f, analysis);
  }
  return analysis;
}

}  // namespace sinew::dynamics
