#pragma once

#include <array>

#include "core/retarget/footing.hpp"
#include "core/retarget/pairing.hpp"

namespace sinew::inline core {

// Puts the target's feet where the source's footing says.
//
// Knees, pelvis and feet each give like a spring, and a knee is the stiffer the straighter it is.
// So a straight leg moves the pelvis a little, where a closed-form solve would snap the knee.
class LegSolver {
 public:
  void solve(Pairing& pair, const std::array<Footing, 2>& feet, bool cut);

 private:
  Vec3 widening(const Pairing& pair, const Footing& footing, std::size_t side, bool cut);

  // Wider hips take a wider stance: the shift of each foot, which changes only as the foot travels.
  std::array<Vec3, 2> wider_{Vec3::Zero(), Vec3::Zero()};
  std::array<Vec3, 2> last_ankle_{Vec3::Zero(), Vec3::Zero()};
};

}  // namespace sinew::inline core
