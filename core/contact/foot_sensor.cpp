#include "core/contact/foot_sensor.hpp"

#include <algorithm>
#include <cmath>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {

std::size_t FootSensor::delay_frames(double rate) {
  // Long enough that half a millimetre of noise stays well below the speed of a resting foot.
  constexpr double kHalfSpanSeconds = 0.018;
  return static_cast<std::size_t>(std::max(1.0, std::round(kHalfSpanSeconds * rate)));
}

FootSensor::FootSensor(const Actor& actor, double rate)
    : legs_(legs_of(actor.skeleton)),
      readings_(legs_.size()),
      rate_(rate),
      history_(2 * delay_frames(rate) + 1) {
  for (std::size_t l = 0; l < legs_.size(); ++l) {
    tips_.push_back(actor.skeleton.bone(legs_[l].toes));
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      if (actor.skeleton.is_below(actor.markers[m].bone, legs_[l].ankle)) worn_.emplace_back(m, l);
    }
  }
  for (Moment& moment : history_) moment.markers.resize(worn_.size());
}

void FootSensor::reset() {
  count_ = 0;
  std::ranges::fill(readings_, FootReading());
}

std::span<const FootReading> FootSensor::read(std::span<const Sample> markers,
                                              const std::vector<Placement>& world,
                                              std::int64_t elapsed) {
  vectorised([&] {
    time_ += static_cast<double>(elapsed) / rate_;
    Moment& now = history_[count_ % history_.size()];
    ++count_;
    const Moment& then = history_[count_ < history_.size() ? 0 : count_ % history_.size()];
    now.time = time_;
    const double per_second = count_ > 1 ? 1 / (now.time - then.time) : 0;

    std::ranges::fill(readings_, FootReading());
    for (std::size_t i = 0; i < worn_.size(); ++i) {
      now.markers[i] = markers[worn_[i].first];
      if (!now.markers[i] || !then.markers[i]) continue;
      FootReading& foot = readings_[worn_[i].second];
      foot.speed =
          std::max<float>(foot.speed, (*now.markers[i] - *then.markers[i]).norm() * per_second);
      foot.known = count_ > 1;
    }
    for (std::size_t l = 0; l < legs_.size(); ++l) {
      const Leg& leg = legs_[l];
      now.heel[l] = world[leg.ankle] * leg.heel;
      now.ball[l] = world[leg.toes].position;
      const Vec3 to_sole(0, leg.heel.y() - leg.ball.y(), 0);
      FootReading& foot = readings_[l];
      foot.heel_speed = (now.heel[l] - then.heel[l]).norm() * per_second;
      foot.ball_speed = (now.ball[l] - then.ball[l]).norm() * per_second;
      foot.heel_height = now.heel[l].y();
      foot.toe_height =
          std::min((world[leg.toes] * to_sole).y(), (world[leg.toes] * (to_sole + tips_[l])).y());
    }
  });
  return readings_;
}

}  // namespace sinew::inline core
