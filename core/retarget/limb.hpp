#pragma once

#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {

// An arm or leg as it is posed, about to be bent and aimed anew. Its hand or foot keeps its turn.
class PosedLimb {
 public:
  static PosedLimb arm(const Physique& body, std::size_t side, const Stance& stance);
  static PosedLimb leg(const Physique& body, std::size_t side, const Stance& stance);

  // Away from straight; below 0 for a joint that is bent backward.
  double bend() const { return bend_; }
  // From the upper joint to the end at another bend, and how fast that falls as the bend grows.
  double span(double bend) const;
  double shortening(double bend) const;

  // Bends the limb so and points it at `target`.
  void aim(double bend, const Vec3& target, Stance& stance) const;
  // Puts the end on `target`. Near full stretch it falls short a little rather than snap.
  void reach(const Vec3& target, Stance& stance) const;

 private:
  PosedLimb(const Physique& body, const LimbJoints& joints, const Vec3& rest_hinge,
            const Stance& stance);

  LimbJoints joints_;
  // In the world.
  Vec3 upper_, lower_, hinge_;
  double bend_ = 0;
  // The span's square is `squares_ + products_ * cos(bend)`.
  double squares_ = 0;
  double products_ = 0;
};

}  // namespace sinew::inline core
