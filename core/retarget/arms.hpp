#pragma once

#include <array>
#include <span>

#include "core/retarget/pairing.hpp"

namespace sinew {

// Arms point as the source's do, until they would enter the body or lose what they touch.
class ArmSolver {
 public:
  explicit ArmSolver(double rate) : rate_(rate) {}

  // Before the legs: notes which hands are on the floor or a prop, and leans and lowers the trunk
  // until they can reach it. `floor` and `prop_points` are in the source's world.
  void prepare(Pairing& pair, double floor, std::span<const Vec3> prop_points, bool cut);

  // After the legs.
  void solve(Pairing& pair) const;

  // From 0 to 1: how much the hand lies on the floor.
  double on_floor(std::size_t side) const { return touches_[side].pressed; }

 private:
  struct Touch {
    // Where the wrist belongs, and how much that counts.
    Vec3 wrist = Vec3::Zero();
    double weight = 0;
    double pressed = 0;
    // From the scaled source's palm to the target's, which stays put while the hand is down.
    Vec3 aside = Vec3::Zero();
    Vec3 last_palm = Vec3::Zero();
  };

  void find_touch(const Pairing& pair, std::size_t side, std::span<const Vec3> prop_points,
                  bool cut);
  // From the limit of the arm's reach to the touch; zero if it is within reach.
  Vec3 shortfall(const Pairing& pair, std::size_t side) const;
  void lean(Pairing& pair) const;
  void crouch(Pairing& pair) const;

  double rate_;
  double floor_ = 0;
  std::array<Touch, 2> touches_;
};

}  // namespace sinew
