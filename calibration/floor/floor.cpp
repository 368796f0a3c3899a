#include "calibration/floor/floor.hpp"

#include "core/math/statistics.hpp"

namespace sinew::calibration {

Vec3 mean_point(std::span<const Vec3> points) {
  Vec3 sum = Vec3::Zero();
  for (const Vec3& point : points) sum += point / static_cast<double>(points.size());
  return sum;
}

Rigid3 floor_frame(const Vec3& origin, const Vec3& up, const Vec3& forward) {
  const Vec3 y = up.normalized();
  const Vec3 across = y.cross(forward);
  const Vec3 x = across.norm() > 1e-6 ? across.normalized() : y.unitOrthogonal();
  Mat3 rig_from_floor;
  rig_from_floor << x, y, x.cross(y);
  return Rigid3{Quat(rig_from_floor), origin}.inverse();
}

Rigid3 guess_floor(const Rig& rig, std::span<const Vec3> points) {
  // Upright cameras have level rows of pixels, however far down they look.
  Mat3 rows = 0.02 * rig.cameras.size() * Mat3::Identity();
  Vec3 roughly = Vec3::Zero();
  for (const Camera& camera : rig.cameras) {
    const Quat world_from_camera = camera.camera_from_world.rotation.conjugate();
    const Vec3 row = world_from_camera * Vec3::UnitX();
    rows += row * row.transpose();
    roughly += world_from_camera * Vec3(0, -1, -0.3);
  }
  const Vec3 up = (rows.inverse() * roughly).normalized();
  const Vec3 middle = mean_point(points);
  std::vector<double> heights;
  for (const Vec3& point : points) heights.push_back(up.dot(point - middle));
  return floor_frame(middle + quantile(std::move(heights), 0.002) * up, up,
                     rig.cameras.front().position() - middle);
}

Rigid3 set_floor(Rig& rig, const Rigid3& floor_from_rig, UpAxis up) {
  Rigid3 new_from_old = Rigid3{world_from_file(up).conjugate()} * floor_from_rig;
  for (Camera& camera : rig.cameras) {
    camera.camera_from_world = camera.camera_from_world * new_from_old.inverse();
  }
  rig.up = up;
  return new_from_old;
}

}  // namespace sinew::calibration
