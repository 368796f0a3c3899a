#pragma once

#include <array>
#include <span>

#include "core/retarget/footing.hpp"
#include "core/retarget/pairing.hpp"

namespace sinew::inline core {

// Arms point as the source's do, until they would enter the body or lose what they touch.
class ArmSolver {
 public:
  explicit ArmSolver(double rate) : rate_(rate) {}

  // Before the legs: notes which hands are on the floor or a prop, and leans and lowers the trunk
  // until they can reach it. `floor` and `prop_points` are in the source's world.
  void prepare(Pairing& pair, const std::array<Footing, 2>& feet, double floor,
               std::span<const Vec3> prop_points, bool cut);

  // After the legs.
  void solve(Pairing& pair, bool cut);

  // From 0 to 1: how much the hand lies on the floor.
  double on_floor(std::size_t side) const { return touches_[side].pressed; }

 private:
  // Follows a value a moment behind, and without a jump or a corner where that has one.
  struct Lag {
    Vec3 follow(const Vec3& value, double step) {
      first += step * (value - first);
      second += step * (first - second);
      // It ends, rather than linger in ever smaller numbers.
      if (first.squaredNorm() + second.squaredNorm() < 1e-18) *this = {};
      return second;
    }

    Vec3 first = Vec3::Zero();
    Vec3 second = Vec3::Zero();
  };
  // An arm that is deep in a body can find the nearest way out on another side from frame to frame.
  struct Pushes {
    Lag swing, wrist, swivel;
  };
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
  // The rotation of the trunk, and then the move of the hips, that bring the touches within reach.
  Vec3 lean_to_reach(const Pairing& pair) const;
  Vec3 drop_to_reach(const Pairing& pair) const;
  double step_for(double seconds, bool cut) const;

  double rate_;
  double floor_ = 0;
  std::array<Touch, 2> touches_;
  std::array<Pushes, 2> pushes_;
  Lag joined_push_, lean_, drop_;
};

}  // namespace sinew::inline core
