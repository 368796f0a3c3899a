#include "calibration/scale.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/camera/posed.hpp"
#include "core/math/statistics.hpp"

namespace sinew::calibration {

void judge_scale(const Rig& earlier, const Rig& found, Verdict& verdict) {
  // Two sound calibrations differ by less.
  constexpr double kLargestScaleChange = 0.004;
  // Fewer distances cannot tell a change of scale from a camera that was moved.
  constexpr std::ptrdiff_t kFewestDistances = 3;
  if (verdict.refused() || !has_poses(earlier)) return;
  std::vector<std::pair<Vec3, Vec3>> places;
  std::vector<double> changes;
  for (const Camera& camera : found.cameras) {
    const auto before = std::ranges::find(earlier.cameras, camera.name, &Camera::name);
    if (before == earlier.cameras.end()) continue;
    for (const auto& [was, is] : places)
      changes.push_back((camera.position() - is).norm() / (before->position() - was).norm() - 1);
    places.emplace_back(before->position(), camera.position());
  }
  const double change = median(changes);
  const std::ptrdiff_t alike = std::ranges::count_if(changes, [&](double one) {
    return std::abs(one - change) < std::min(std::abs(change) / 4, 0.01 * (1 + change));
  });
  if (std::abs(change) < kLargestScaleChange || alike < kFewestDistances ||
      2 * alike < std::ssize(changes))
    return;
  verdict.warnings.push_back(
      {"scale_changed", "",
       fmt::format(
           "the cameras stand as in the rig's last calibration, but {:.1f}% {}, so a length "
           "was misstated then or now; measure it again",
           100 * std::abs(change), change > 0 ? "further apart" : "closer together")});
}

}  // namespace sinew::calibration
