#include "core/solve/foot_sensor.hpp"

#include <algorithm>
#include <cmath>

namespace sinew {

std::size_t FootSensor::delay_frames(double rate) {
  // Long enough that half a millimetre of noise stays well below the speed of a resting foot.
  constexpr double kHalfSpanSeconds = 0.018;
  return static_cast<std::size_t>(std::max(1.0, std::round(kHalfSpanSeconds * rate)));
}

FootSensor::FootSensor(const Actor& actor, double rate)
    : legs_(legs_of(actor.skeleton)), rate_(rate), history_(2 * delay_frames(rate) + 1) {
  for (std::size_t side = 0; side < 2; ++side) {
    tips_[side] = actor.skeleton.bone(legs_[side].toes);
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      if (actor.skeleton.is_below(actor.markers[m].bone, legs_[side].ankle))
        worn_.emplace_back(m, side);
    }
  }
  for (Moment& moment : history_) moment.markers.resize(worn_.size());
}

void FootSensor::reset() { count_ = 0; }

FeetReading FootSensor::read(std::span<const Sample> markers, const std::vector<Placement>& world,
                             std::int64_t elapsed) {
  time_ += static_cast<double>(elapsed) / rate_;
  Moment& now = history_[count_ % history_.size()];
  ++count_;
  const Moment& then = history_[count_ < history_.size() ? 0 : count_ % history_.size()];
  now.time = time_;
  const double per_second = count_ > 1 ? 1 / (now.time - then.time) : 0;

  FeetReading feet;
  for (std::size_t i = 0; i < worn_.size(); ++i) {
    now.markers[i] = markers[worn_[i].first];
    if (!now.markers[i] || !then.markers[i]) continue;
    FootReading& foot = feet[worn_[i].second];
    foot.speed =
        std::max<float>(foot.speed, (*now.markers[i] - *then.markers[i]).norm() * per_second);
    foot.known = count_ > 1;
  }
  for (std::size_t side = 0; side < 2; ++side) {
    const Leg& leg = legs_[side];
    now.heel[side] = world[leg.ankle] * leg.heel;
    now.ball[side] = world[leg.toes].position;
    const Vec3 to_sole(0, leg.heel.y() - leg.ball.y(), 0);
    FootReading& foot = feet[side];
    foot.heel_speed = (now.heel[side] - then.heel[side]).norm() * per_second;
    foot.ball_speed = (now.ball[side] - then.ball[side]).norm() * per_second;
    foot.heel_height = now.heel[side].y();
    foot.toe_height =
        std::min((world[leg.toes] * to_sole).y(), (world[leg.toes] * (to_sole + tips_[side])).y());
  }
  return feet;
}

}  // namespace sinew
