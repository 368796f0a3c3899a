#include "client/desktop/media/plate.hpp"

#include <cmath>

#include "core/math/rotation.hpp"
#include "proto/body_messages.hpp"

namespace sinew::client {
namespace {

constexpr double kInsetShare = 0.3;
constexpr double kInsetMarginPx = 12;

// From a square grid of places, row after row from the image's top left.
std::vector<std::array<float, 4>> grid_triangles(const std::vector<Vec2>& places) {
  const auto side = static_cast<int>(std::sqrt(places.size()));
  std::vector<std::array<float, 4>> corners;
  for (int row = 0; row + 1 < side; ++row) {
    for (int column = 0; column + 1 < side; ++column) {
      for (const auto& [down, right] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}}) {
        const Eigen::Vector2f place = places[(row + down) * side + column + right].cast<float>();
        corners.push_back({place.x(), place.y(),
                           static_cast<float>(column + right) / static_cast<float>(side - 1),
                           static_cast<float>(row + down) / static_cast<float>(side - 1)});
      }
    }
  }
  return corners;
}

}  // namespace

Plate plate_of(const Reference& reference, Eye& eye) {
  const Vec2 view = eye.viewport.size;
  if (!reference.through) {
    const Vec2 image(reference.image->width, reference.image->height);
    const Vec2 size =
        2 * kInsetShare * view.cwiseQuotient(image).minCoeff() * image.cwiseQuotient(view);
    const Vec2 corner = Vec2::Ones() - 2 * kInsetMarginPx * view.cwiseInverse();
    return {reference.image, grid_triangles({corner - Vec2(size.x(), 0), corner, corner - size,
                                             corner - Vec2(0, size.y())})};
  }
  const Camera camera = proto::unpack(reference.through->camera());
  eye.world_from_eye = camera.camera_from_world.inverse() * Rigid3{about(Vec3::UnitX(), kPi)};
  const Vec2 spans = Vec2(camera.lens.width, camera.lens.height).cwiseQuotient(camera.lens.focal);
  eye.span = std::max(spans.y(), spans.x() * view.y() / view.x());
  std::vector<Vec2> places;
  const auto& rays = reference.through->rays();
  for (int i = 0; i + 1 < rays.size(); i += 2)
    places.emplace_back(2 / eye.span * Vec2(rays[i] * view.y() / view.x(), -rays[i + 1]));
  return {reference.image, grid_triangles(places), true};
}

}  // namespace sinew::client
