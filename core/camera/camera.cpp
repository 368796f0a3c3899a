#include "core/camera/camera.hpp"

#include <algorithm>
#include <cmath>

#include "core/camera/distortion.hpp"

namespace sinew::inline core {
namespace {

// Beyond it, the terms give pixels that mean nothing.
bool is_before_pole(const Lens& lens, const Vec2& p) {
  const auto& k = lens.distortion;
  const double r2 = p.squaredNorm();
  return 1 + r2 * (k[5] + r2 * (k[6] + r2 * k[7])) > 0;
}

}  // namespace

[[gnu::flatten]] Vec2 Lens::to_pixel(const Vec2& ideal) const {
  return focal.cwiseProduct(distort(*this, ideal)) + centre;
}

[[gnu::noinline]] Vec2 Lens::to_ideal(const Vec2& pixel) const {
  // Newton's method: the usual fixed-point iteration is slow in the corners of wide lenses.
  constexpr double kStep = 1e-6;
  const Vec2 wanted = (pixel - centre).cwiseQuotient(focal);
  Vec2 ideal = Vec2::Zero();
  Vec2 at = Vec2::Zero();
  Vec2 step = wanted;
  for (int iteration = 0; iteration < 40; ++iteration) {
    // A lens that stretches its corners may have a pole just outside them. A step that passes it,
    // or gets no nearer, is halved.
    const Vec2 tried = distort(*this, ideal + step);
    if (!is_before_pole(*this, ideal + step) ||
        !((tried - wanted).squaredNorm() <= (at - wanted).squaredNorm())) {
      step /= 2;
      continue;
    }
    ideal += step;
    at = tried;
    if ((at - wanted).squaredNorm() < 1e-16) break;
    Eigen::Matrix2d slope;
    slope << distort(*this, ideal + Vec2(kStep, 0)) - at,
        distort(*this, ideal + Vec2(0, kStep)) - at;
    step = kStep * (slope.inverse() * (wanted - at));
  }
  return ideal;
}

std::optional<Vec2> Camera::project(const Vec3& world) const {
  const Vec3 local = camera_from_world * world;
  if (local.z() < 1e-6) return std::nullopt;
  const Vec2 ideal = local.head<2>() / local.z();
  Vec2 pixel = lens.to_pixel(ideal);
  const bool inside = pixel.x() > -0.5 && pixel.y() > -0.5 && pixel.x() < lens.width - 0.5 &&
                      pixel.y() < lens.height - 0.5;
  // Far outside the view, the distortion polynomial folds back into the image.
  if (!inside || !((lens.to_ideal(pixel) - ideal).norm() < 1e-4)) return std::nullopt;
  return pixel;
}

bool has_rolling_shutter(const Rig& rig) {
  return std::ranges::any_of(rig.cameras,
                             [](const Camera& one) { return !one.readout_s.isZero(0); });
}

double rate_of_rig(std::span<const double> rates) {
  std::vector<double> falling(rates.begin(), rates.end());
  std::ranges::sort(falling, std::greater());
  const double second = falling.at(std::min<std::size_t>(1, falling.size() - 1));
  return *std::ranges::find_if(rates,
                               [&](double rate) { return std::abs(rate / second - 1) < 0.02; });
}

UpAxis up_axis_of(const Rig& rig) {
  if (rig.up) return *rig.up;
  // Cameras round a volume look inward and down, so both sums point up and the rest cancels.
  Vec3 up = Vec3::Zero();
  for (const Camera& camera : rig.cameras) {
    up += camera.camera_from_world.rotation.conjugate() * Vec3(0, -1, -0.3);
  }
  return std::ranges::max(kUpAxes, {}, [&](UpAxis axis) { return direction(axis).dot(up); });
}

Rig to_y_up(Rig rig) {
  const Rigid3 file_from_world{world_from_file(up_axis_of(rig)).conjugate(), Vec3::Zero()};
  for (Camera& camera : rig.cameras) {
    camera.camera_from_world = camera.camera_from_world * file_from_world;
  }
  rig.up = UpAxis::kPlusY;
  return rig;
}

}  // namespace sinew::inline core
