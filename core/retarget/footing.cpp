#include "core/retarget/footing.hpp"

#include <algorithm>

#include "core/contact/contacts.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

// Lengths are for an adult, and scale with the source.
// A foot that rests this near the floor stands on it; any higher, it is on a step.
constexpr double kOnFloorHeight = 0.055;
// Up to these heights a foot minds the floor, and a slow one gets ready to grip it.
constexpr double kMindsFloorHeight = 0.3;
constexpr double kGripHeight = 0.1;
constexpr double kGripSpeed = 2.5;
// A resting sole that tilts less than this is flat.
constexpr double kFlatSoleTilt = radians(6);
// A foot that only rolls over heel or ball is not worth pulling the whole body down for.
constexpr double kRollingGrip = 0.65;
constexpr double kGripSeconds = 0.15;
constexpr double kLiveGripSeconds = 0.05;
constexpr double kLiveSettleSeconds = 0.015;

Leg rolling_points(const Physique& source, std::size_t side) {
  return {.heel = source.soles[side].heel, .ball = source.soles[side].ball};
}

// In the foot's own frame, where the error of a solve stays much the same from step to step.
Vec3 levelling_of(const Quat& foot) {
  const Vec3 rotation =
      small_rotation_vector(shortest_arc(Vec3::UnitY(), foot.conjugate() * Vec3::UnitY()));
  return rotation * closeness(rotation.norm(), kFlatSoleTilt, 2 * kFlatSoleTilt);
}

// `resting` and `touching` rise to 1 around the frames in which the foot does so.
void weigh(Footing& footing, double size, double speed, double resting, double touching) {
  double& height = footing.sole_height;
  // A sole that dips is in the floor by mistake. One that is far below has gone downstairs.
  if (height < 0) height = std::min(0.0, height + kOnFloorHeight * size);
  const double near = closeness(height / size, 0.03, kMindsFloorHeight);
  const double ready =
      closeness(height / size, 0.02, kGripHeight) * closeness(speed / size, 0.3, kGripSpeed);
  footing.support = 1 - (1 - near) * (1 - ease(touching));
  const double rolling = 1 - (1 - ready) * (1 - ease(touching));
  footing.grip = 1 - (1 - kRollingGrip * rolling) * (1 - ease(resting));
}

// Fills the frames between those that are known, and holds the value before and after them.
template <class Value>
void ease_between(std::vector<Value>& values, const std::vector<bool>& known) {
  const std::size_t count = values.size();
  for (const FrameRange& gap : ranges_where(count, [&](std::size_t f) { return !known[f]; })) {
    if (gap.size() == count) return;
    const Value before = values[gap.begin > 0 ? gap.begin - 1 : gap.end];
    const Value after = values[gap.end < count ? gap.end : gap.begin - 1];
    for (std::size_t f = gap.begin; f < gap.end; ++f) {
      const double share =
          static_cast<double>(f + 1 - gap.begin) / static_cast<double>(gap.size() + 1);
      values[f] = before + ease(share) * (after - before);
    }
  }
}

// 1 where `holds`, and falling by `step` a frame to either side.
template <class Predicate>
std::vector<double> ramps_around(std::size_t count, double step, Predicate holds) {
  std::vector<double> ramps(count);
  double level = 0;
  for (std::size_t f = 0; f < count; ++f) ramps[f] = level = holds(f) ? 1 : level - step;
  for (std::size_t f = count; f-- > 0;) ramps[f] = level = std::max(ramps[f], level - step);
  return ramps;
}

void lay_flat(std::vector<Rigid3>& feet, std::span<const FootHold> holds) {
  std::vector<Vec3> levelling(feet.size(), Vec3::Zero());
  std::vector<bool> known(feet.size());
  for (std::size_t f = 0; f < feet.size(); ++f) {
    known[f] = holds[f] == FootHold::kWhole;
    if (known[f]) levelling[f] = levelling_of(feet[f].rotation);
  }
  ease_between(levelling, known);
  for (std::size_t f = 0; f < feet.size(); ++f) feet[f].rotation *= small_rotation(levelling[f]);
}

void put_on_floor(std::vector<Footing>& plan, double size) {
  std::vector<double> ground(plan.size());
  std::vector<bool> known(plan.size());
  for (std::size_t f = 0; f < plan.size(); ++f) known[f] = plan[f].held;
  for (const FrameRange& rest : ranges_where(plan.size(), [&](auto f) { return plan[f].held; })) {
    std::vector<double> heights;
    for (std::size_t f = rest.begin; f < rest.end; ++f) heights.push_back(plan[f].sole_height);
    if (std::abs(median(heights)) < kOnFloorHeight * size)
      std::ranges::copy(heights, ground.begin() + rest.begin);
  }
  ease_between(ground, known);
  for (std::size_t f = 0; f < plan.size(); ++f) plan[f].sole_height -= ground[f];
}

}  // namespace

FootingTracker::FootingTracker(const Physique& source, std::size_t side, double rate)
    : side_(side), rate_(rate), lock_(rolling_points(source, side), rate) {}

Footing FootingTracker::next(const Physique& source, const Stance& stance,
                             const FootContact& contact, bool cut) {
  const Rigid3& posed = stance[source.sides[side_].leg.end];
  if (cut) {
    *this = FootingTracker(source, side_, rate_);
    lock_.restart(posed, posed);
    last_ankle_ = posed.translation;
  }
  const double settle = cut ? 1 : 1 - std::exp(-1 / (kLiveSettleSeconds * rate_));
  speed_ += settle * ((posed.translation - last_ankle_).norm() * rate_ - speed_);
  last_ankle_ = posed.translation;

  Footing footing{.foot = lock_.next(posed, contact.hold), .held = contact.hold != FootHold::kNone};
  Quat& rotation = footing.foot.rotation;
  if (contact.hold == FootHold::kWhole)
    levelling_ += settle * (levelling_of(rotation) - levelling_);
  rotation *= small_rotation(levelling_);

  const double height =
      footing.foot.translation.y() - source.ankle_over_sole(stance, side_, rotation);
  if (footing.held) {
    const double limit = (was_held_ && on_floor_ ? 1.5 : 1) * kOnFloorHeight * source.size();
    on_floor_ = std::abs(height) < limit;
    ground_ += settle * ((on_floor_ ? height : 0) - ground_);
    if (contact.hold == FootHold::kWhole) flat_ground_ = ground_;
  } else {
    ground_ += std::min(1.0, 1 / (kLiveGripSeconds * rate_)) * (flat_ground_ - ground_);
  }
  was_held_ = footing.held;
  footing.sole_height = height - ground_;

  const auto ramp = [&](double& level, bool on) {
    const double step = cut ? 1 : 1 / (rate_ * (on ? kLiveGripSeconds : kGripSeconds));
    return level = std::clamp(level + (on ? step : -step), 0.0, 1.0);
  };
  weigh(footing, source.size(), speed_, ramp(resting_, contact.hold == FootHold::kWhole),
        ramp(touching_, contact.any()));
  return footing;
}

std::vector<Footing> plan_footing(const Physique& source, const Motion& motion, std::size_t side) {
  const std::size_t count = motion.frames.size();
  std::vector<Rigid3> feet(count);
  std::vector<FootHold> holds(count);
  Stance stance;
  for (std::size_t f = 0; f < count; ++f) {
    source.read(motion.frames[f].pose, stance);
    feet[f] = stance[source.sides[side].leg.end];
    holds[f] = motion.frames[f].feet[side].hold;
  }
  feet = plan_foot(feet, holds, rolling_points(source, side), motion.rate);
  lay_flat(feet, holds);

  const auto contact = [&](std::size_t f) { return motion.frames[f].feet[side]; };
  std::vector<Footing> plan(count);
  for (std::size_t f = 0; f < count; ++f) {
    source.read(motion.frames[f].pose, stance);
    plan[f] = {.foot = feet[f],
               .sole_height =
                   feet[f].translation.y() - source.ankle_over_sole(stance, side, feet[f].rotation),
               .held = contact(f).hold != FootHold::kNone};
  }
  put_on_floor(plan, source.size());

  const double step = 1 / (kGripSeconds * motion.rate);
  const auto resting =
      ramps_around(count, step, [&](std::size_t f) { return contact(f).hold == FootHold::kWhole; });
  const auto touching = ramps_around(count, step, [&](std::size_t f) { return contact(f).any(); });
  for (std::size_t f = 0; f < count; ++f) {
    const Vec3 travel =
        feet[std::min(f + 1, count - 1)].translation - feet[f > 0 ? f - 1 : 0].translation;
    weigh(plan[f], source.size(), travel.norm() * motion.rate / 2, resting[f], touching[f]);
  }
  return plan;
}

}  // namespace sinew::inline core
