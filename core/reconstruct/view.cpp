#include "core/reconstruct/view.hpp"

#include <algorithm>

#include "core/math/vectorised.hpp"

namespace sinew::inline core {
namespace {

// One lamp must not make every look-up wide.
constexpr float kWidestSlackPx = 12;
constexpr float kWidestCoverPx = 24;

lanes::Vector ideal_bounds(const Lens& lens) {
  constexpr double kMarginPx = 8;
  constexpr double kUnbounded = 50;
  Eigen::AlignedBox2d bounds;
  for (const double x : {-kMarginPx, lens.centre.x(), lens.width + kMarginPx}) {
    for (const double y : {-kMarginPx, lens.centre.y(), lens.height + kMarginPx}) {
      const Vec2 ideal = lens.to_ideal({x, y});
      // A fisheye's corners may look sideways or back, where no ideal image reaches.
      if ((lens.to_pixel(ideal) - Vec2(x, y)).norm() < 0.1) {
        bounds.extend(ideal);
      } else {
        bounds.extend(kUnbounded * (Vec2(x, y) - lens.centre).cwiseSign());
      }
    }
  }
  return lanes::narrow(lens.focal.mean() * lanes::Wide{bounds.min().x(), bounds.min().y(),
                                                       -bounds.max().x(), -bounds.max().y()});
}

}  // namespace

View::View(const Camera& camera)
    : focal_px_(camera.lens.focal.mean()), bounds_(ideal_bounds(camera.lens)) {
  set_pose(camera.camera_from_world);
}

void View::set_pose(const Rigid3& camera_from_world) {
  camera_from_world_ = camera_from_world;
  world_from_camera_ = camera_from_world.rotation.conjugate().toRotationMatrix();
  position_ = camera_from_world.inverse().translation;
  const Mat3 scaled = Vec3(focal_px_, focal_px_, 1).asDiagonal() * world_from_camera_.transpose();
  projection_ = {lanes::widen(scaled, 1),
                 lanes::widen(Vec3(-scaled * position_)) + lanes::Wide{0, 0, 0, focal_px_}};
}

void View::prepare() {
  vectorised([&] {
    most_slack_px_ = largest_extent_px_ = 0;
    points_passed_over = 0;
    for (Observation& observation : observations_) {
      observation.ray = ray_through(observation.pixel);
      observation.owner = Observation::kFree;
      observation.covered = false;
      observation.slack_px = std::min(kWidestSlackPx, observation.slack_px);
      most_slack_px_ = std::max(most_slack_px_, observation.slack_px);
      largest_extent_px_ =
          std::max(largest_extent_px_, std::min(kWidestCoverPx, observation.extent_px));
    }
    index_.build(observations_);
  });
}

void View::cover(const Vec3& world) {
  const std::optional<Image> image = image_of(world);
  if (!image) return;
  points_passed_over += 1;
  if (index_.nearest(image->pixel, largest_extent_px_) == PixelIndex::kNone) return;
  index_.for_each_near(image->pixel, largest_extent_px_, [&](int i, float squared) {
    if (squared < square(observations_[i].extent_px)) observations_[i].covered = true;
  });
}

}  // namespace sinew::inline core
