#include "core/fit/carriers.hpp"

#include <algorithm>

#include "core/fit/shape_prior.hpp"
#include "core/math/statistics.hpp"

namespace sinew {

double Carrier::cost() const {
  const double off_skin = std::abs(height - kMarkerLift);
  return scatter + 0.05 * off_skin + 0.3 * std::max(0.0, off_skin - 0.04);
}

PosedBody::PosedBody(const Skeleton& figure, std::span<const Pose> poses)
    : figure_(figure), flesh_(flesh_of(figure)) {
  for (const Pose& pose : poses) world_.push_back(forward_kinematics(figure, pose));
  for (const Leg& leg : legs_of(figure)) {
    const Vec3 tip = figure.bone(leg.toes);
    flesh_.push_back({leg.toes, {tip * 0.6, tip * 0.8, 0.02}});
  }
}

Carrier PosedBody::carrier(const MarkerTake& samples, std::size_t marker, JointIndex bone) const {
  std::vector<Vec3> places;
  for (std::size_t f = 0; f < world_.size(); ++f) {
    if (const Sample& sample = samples.at(f, marker))
      places.push_back(world_[f][bone].to_local(*sample));
  }
  Carrier result{.bone = bone, .height = 1e3};
  if (places.empty()) return result;
  std::vector<double> values(places.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(places, values.begin(), [&](const Vec3& place) { return place[axis]; });
    result.offset[axis] = median(values);
  }
  std::ranges::transform(places, values.begin(),
                         [&](const Vec3& place) { return (place - result.offset).norm(); });
  result.scatter = mean(values);
  for (const Flesh& part : flesh_) {
    if (part.bone == bone)
      result.height = std::min(result.height, part.capsule.distance(result.offset));
  }
  return result;
}

Carrier PosedBody::best_carrier(const MarkerTake& samples, std::size_t marker, bool toes) const {
  Carrier best = carrier(samples, marker, 0);
  for (JointIndex bone = 1; bone < figure_.size(); ++bone) {
    if (!toes && figure_[bone].name.ends_with("ToeBase")) continue;
    if (const Carrier other = carrier(samples, marker, bone); other.cost() < best.cost())
      best = other;
  }
  return best;
}

}  // namespace sinew
