#include "sim/footsteps.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/rotation.hpp"

namespace sinew::sim {
namespace {

// The heel rises this long before the toes leave, and the sole is flat this long after it lands.
constexpr double kHeelRiseS = 0.26;
constexpr double kSettleS = 0.13;

// Positive with the heel up.
double foot_pitch(const Footstep& step, double time_s) {
  const double push = step.vigour * radians(48);
  const double strike = step.vigour * radians(-17);
  const double highest_s = step.lift_s + 0.07;
  const double start_s = step.lift_s - kHeelRiseS;
  return push * ease((time_s - start_s) / (highest_s - start_s)) +
         (strike - push) * ease((time_s - highest_s) / (step.land_s - highest_s)) -
         strike * ease((time_s - step.land_s) / kSettleS);
}

FootContact contact_during(const Footstep& step, double time_s) {
  if (time_s <= step.lift_s - kHeelRiseS || time_s >= step.land_s + kSettleS) {
    return {true, true, FootHold::kWhole};
  }
  if (time_s <= step.lift_s) return {false, true, FootHold::kToe};
  if (time_s >= step.land_s) return {true, false, FootHold::kHeel};
  return {};
}

}  // namespace

FootState foot_at(const Leg& leg, const std::vector<Footstep>& steps, double time_s) {
  const Footstep& step = *std::find_if(steps.begin(), steps.end() - 1, [&](const Footstep& s) {
    return time_s < s.land_s + kSettleS;
  });
  const double swing = std::clamp((time_s - step.lift_s) / (step.land_s - step.lift_s), 0.0, 1.0);
  const double along = ease(swing);
  const Footprint print{step.from.position + along * (step.to.position - step.from.position),
                        std::lerp(step.from.heading, step.to.heading, along)};

  const double pitch = foot_pitch(step, time_s);
  const Quat heading = about(Vec3::UnitY(), print.heading);
  const Quat tilt = about(Vec3::UnitX(), pitch);
  const Vec3 pivot = leg.ball + along * (leg.heel - leg.ball);
  const double ankle_height = -leg.heel.y();
  const double clearance =
      ankle_height * (0.4 + 0.45 * step.vigour) * square(std::sin(kPi * swing));
  const Vec3 ankle = pivot - tilt * pivot + Vec3(0, ankle_height + clearance, 0);
  return {print,
          {heading * tilt, print.position + heading * ankle},
          -pitch * (1 - ease(2 * swing)),
          contact_during(step, time_s)};
}

}  // namespace sinew::sim
