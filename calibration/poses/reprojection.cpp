#include "calibration/poses/reprojection.hpp"

#include "core/math/rotation.hpp"

namespace sinew::calibration {

int target_terms(const Target& target) {
  if (target.kind == TargetKind::kPoint) return 3;
  return target.kind == TargetKind::kWand ? 5 : 6;
}

Rigid3 stepped(const Rigid3& world_from_target, const TargetStep& step) {
  return {world_from_target.rotation * small_rotation({step[5], step[3], step[4]}),
          world_from_target.translation + step.head<3>()};
}

std::optional<Vec2> Reprojection::error(const CameraStep& camera_step,
                                        const TargetStep& target_step, std::span<const int> terms,
                                        Slopes* slopes) const {
  constexpr double kNudge = 1e-7;
  CameraEstimate camera = *station;
  camera.take(camera_step);
  const Rigid3 world_from_target = stepped(moment->world_from_target, target_step);
  const Vec3 local = camera.camera_from_world * (world_from_target * point);
  if (!(local.z() > 1e-6)) return std::nullopt;
  const Vec2 ideal = local.hnormalized();
  const Vec2 pixel = camera.lens.to_pixel(ideal);
  const ImagePoint& seen = observation->glimpse;
  const Vec2 from_middle = station->lens.from_middle(seen.pixel);
  const double later_s = camera_step[kClockOffset] + camera_step[kClockDrift] * moment->time_s -
                         camera_step.segment<2>(kReadout).dot(from_middle);
  const double scale = 1 / station->noise_px;

  if (slopes != nullptr) {
    const double per_nudge = scale / kNudge;
    const Vec2 by_x = (camera.lens.to_pixel(ideal + Vec2(kNudge, 0)) - pixel) * per_nudge;
    const Vec2 by_y = (camera.lens.to_pixel(ideal + Vec2(0, kNudge)) - pixel) * per_nudge;
    Eigen::Matrix<double, 2, 3> by_local;
    by_local << by_x, by_y, -ideal.x() * by_x - ideal.y() * by_y;
    by_local /= local.z();
    const Eigen::Matrix<double, 2, 3> by_world =
        by_local * camera.camera_from_world.rotation.toRotationMatrix();
    const Eigen::Matrix<double, 2, 3> by_rotation =
        by_world * world_from_target.rotation.toRotationMatrix() * skew(-point);
    slopes->target << by_world, by_rotation.col(1), by_rotation.col(2), by_rotation.col(0);
    slopes->camera.middleCols<3>(kRotationX) = by_local * skew(-local);
    slopes->camera.middleCols<3>(kShiftX) = -by_world;
    slopes->camera.col(kClockOffset) = -scale * seen.velocity;
    slopes->camera.col(kClockDrift) = -scale * moment->time_s * seen.velocity;
    slopes->camera.middleCols<2>(kReadout) = scale * seen.velocity * from_middle.transpose();
    for (const int term : terms) {
      if (term < kFocal || term >= kReadout) continue;
      CameraStep nudged = camera_step;
      nudged[term] += kNudge;
      slopes->camera.col(term) =
          (changed_lens(station->lens, nudged).to_pixel(ideal) - pixel) * per_nudge;
    }
  }
  return scale * (pixel - seen.pixel - later_s * seen.velocity);
}

}  // namespace sinew::calibration
