#include "core/reconstruct/view.hpp"

#include <algorithm>

namespace sinew::inline core {
namespace {

// One lamp must not make every look-up wide.
constexpr float kWidestSlackPx = 12;
constexpr float kWidestCoverPx = 24;

Eigen::AlignedBox2f ideal_bounds(const Lens& lens) {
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
  const double focal_px = lens.focal.mean();
  return {(focal_px * bounds.min()).cast<float>(), (focal_px * bounds.max()).cast<float>()};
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
}

[[gnu::flatten]] void View::prepare() {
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
}

[[gnu::flatten]] void View::cover(const Vec3& world) {
  const std::optional<Image> image = image_of(world);
  if (!image) return;
  points_passed_over += 1;
  index_.for_each_near(image->pixel, largest_extent_px_, [&](int i, float squared) {
    if (squared < square(observations_[i].extent_px)) observations_[i].covered = true;
  });
}

}  // namespace sinew::inline core
