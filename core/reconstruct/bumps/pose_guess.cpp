#include "core/reconstruct/bumps/pose_guess.hpp"

#include <cmath>

namespace sinew::inline core {
namespace {

constexpr double kWidestRotation = radians(35);
// The camera has shifted too, which changes the angle between two points by up to this share.
constexpr double kParallaxShare = 0.03;
constexpr float kOnGlimpsePx = 8;
constexpr std::size_t kTestedPoints = 24;
// The unit is one test of two points; looking for a point in the image costs about ten.
constexpr std::ptrdiff_t kGuessWork = 40'000;

Mat3 frame_of_two(const Vec3& a, const Vec3& b) {
  const Vec3 middle = (a + b).normalized();
  const Vec3 across = (b - a).normalized();
  Mat3 frame;
  frame << middle, across, middle.cross(across);
  return frame;
}

double score_of_rotation(const View& view, const Mat3& rotation, std::span<const Vec3> directions) {
  double score = 0;
  const std::size_t stride = 1 + (directions.size() - 1) / kTestedPoints;
  for (std::size_t i = 0; i < directions.size(); i += stride) {
    const Vec3 rotated = rotation * directions[i];
    if (rotated.z() <= 0) continue;
    const Pixel pixel = (view.focal_px() * rotated.hnormalized()).cast<float>();
    const int at = view.index().nearest(pixel, kOnGlimpsePx);
    if (at == PixelIndex::kNone) continue;
    score += 1 - (view.observations()[at].pixel - pixel).norm() / kOnGlimpsePx;
  }
  return score;
}

}  // namespace

std::optional<Quat> guess_rotation(const View& view, std::span<const Vec3> points, Random& random) {
  const std::vector<Observation>& observations = view.observations();
  if (observations.size() < 2 || points.size() < 2) return std::nullopt;
  const auto drawn = [&](std::size_t at) {
    const Pixel& pixel = observations[at % observations.size()].pixel;
    return Vec3(pixel.x(), pixel.y(), view.focal_px()).normalized();
  };
  const std::size_t draw = random.below(observations.size());
  const Vec3 first = drawn(draw);
  const Vec3 second = drawn(draw + 1 + random.below(observations.size() - 1));
  const double chord = (second - first).norm();
  if (chord * view.focal_px() < kOnGlimpsePx) return std::nullopt;
  const Mat3 seen = frame_of_two(first, second);
  const double allowed = kParallaxShare * chord + 2 / view.focal_px();

  std::vector<Vec3> directions;
  directions.reserve(points.size());
  for (const Vec3& point : points) {
    directions.push_back((view.camera_from_world() * point).normalized());
  }
  std::optional<Quat> best;
  double best_score = 0;
  std::ptrdiff_t work = kGuessWork;
  const std::size_t start = random.below(points.size());
  for (std::size_t i = 0; i < points.size() && work > 0; ++i) {
    const Vec3& a = directions[(start + i) % points.size()];
    if (a.dot(first) < std::cos(kWidestRotation)) continue;
    work -= std::ssize(points);
    for (const Vec3& b : directions) {
      const Vec3 apart = b - a;
      if (apart.dot(second - first) < std::cos(kWidestRotation) * square(chord) ||
          std::abs(apart.norm() - chord) > allowed) {
        continue;
      }
      work -= 10 * kTestedPoints;
      const Mat3 rotation = seen * frame_of_two(a, b).transpose();
      const double score = score_of_rotation(view, rotation, directions);
      if (score <= best_score) continue;
      best_score = score;
      best = Quat(rotation);
    }
  }
  return best;
}

}  // namespace sinew::inline core
