#include "dynamics/analysis.hpp"

#include <algorithm>

#include "core/physics/particle_system.hpp"

namespace sinew::dynamics {
namespace {

constexpr double kShortestWeighing = 0.25;
// Against the body's weight.
constexpr double kLargestResidual = 0.5;
constexpr double kShortestUnexplained = 0.1;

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
  for (const Leg& leg : legs_of(motion.skeleton)) {
    analysis.legs.push_back(leg_efforts(motion, analysis.frames, leg, chosen));
    std::ranges::replace(analysis.leg_names.emplace_back(leg.name), ' ', '_');
  }
  analysis.agreement = compare_with_plates(analysis.frames);
  analysis.flights = find_flights(motion);
  const std::vector<bool> borne = borne_beside_feet(motion);
  analysis.unexplained = ranges_where(motion.frames.size(), [&](std::size_t f) {
    const DynamicsFrame& frame = analysis.frames[f];
    return frame.tracked &&
           (borne[f] || frame.residual_force.norm() > kLargestResidual * analysis.weight_n());
  });
  std::erase_if(analysis.unexplained, [&](const FrameRange& range) {
    return range.size() < kShortestUnexplained * motion.rate;
  });
  return analysis;
}

}  // namespace sinew::dynamics
