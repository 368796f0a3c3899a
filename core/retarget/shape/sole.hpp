#pragma once

#include <span>
#include <vector>

#include "core/retarget/shape/anatomy.hpp"

namespace sinew::inline core {

// The outside of one foot: the few points of its skin that can be the lowest. Without a skin, it is
// a heel, a ball and a tip on the floor that the skeleton rests on.
class Sole {
 public:
  Sole() = default;
  Sole(const Skeleton& skeleton, const Skin& skin, const Anatomy::Side& side,
       std::span<const Rigid3> straight);

  // How far below the ankle the lowest point is, with the bones turned so from the straight pose.
  double depth(const Quat& shin, const Quat& foot, const Quat& toes) const;

  // The same for a foot that stands flat.
  double ankle_height = 0;
  // What the foot rolls over, from the ankle.
  Vec3 heel = Vec3::Zero();
  Vec3 ball = Vec3::Zero();

 private:
  // From the ankle, split by the bone that carries each share.
  struct Point {
    Vec3 on_shin = Vec3::Zero();
    Vec3 on_foot = Vec3::Zero();
    Vec3 on_toes = Vec3::Zero();

    Vec3 whole() const { return on_shin + on_foot + on_toes; }
  };

  void keep_outermost(std::span<const Point> points);
  void find_pivots(bool has_toes);

  std::vector<Point> points_;
};

}  // namespace sinew::inline core
