#include "core/retarget/shape/sole.hpp"

#include <algorithm>
#include <limits>
#include <set>

#include "core/retarget/shape/skin_points.hpp"

namespace sinew::inline core {
namespace {

// An average foot: the ball's distance ahead of the ankle against the shin's length, and the heel's
// and the toes' lengths and half the width against that.
constexpr double kBallPerShin = 0.33;
constexpr double kHeelPerBall = 0.38;
constexpr double kToesPerBall = 0.45;
constexpr double kHalfWidthPerBall = 0.28;

// Mostly downward, since a foot is mostly near level.
std::vector<Vec3> sole_directions() {
  std::vector<Vec3> directions = even_directions(96);
  for (const Vec3& direction : even_directions(64))
    directions.emplace_back(direction - 4 * Vec3::UnitY());
  return directions;
}

}  // namespace

Sole::Sole(const Skeleton& skeleton, const Skin& skin, const Anatomy::Side& side,
           std::span<const Rigid3> straight) {
  const std::vector<Vec3> rest = rest_positions(skeleton);
  const JointIndex ankle = side.leg.end;
  const bool has_toes = side.toes != kNoJoint;
  const Quat& foot = straight[ankle].rotation;
  const double floor = -rest[ankle].y();
  ball = has_toes ? Vec3(foot * (rest[side.toes] - rest[ankle]))
                  : Vec3(0, floor, kBallPerShin * (rest[ankle] - rest[side.leg.lower]).norm());

  const auto in_toes = [&](JointIndex j) { return has_toes && skeleton.is_below(j, side.toes); };
  const auto in_foot = [&](JointIndex j) { return in_toes(j) || skeleton.is_below(j, ankle); };
  // Bent toes have an outside of their own.
  std::array<std::vector<Point>, 2> foot_and_toes;
  for (const Skin::Vertex& vertex : skin.vertices) {
    const JointIndex owner = heaviest_joint(vertex);
    if (!in_foot(owner)) continue;
    const Vec3 from_ankle = vertex.position - rest[ankle];
    Point& point = foot_and_toes[in_toes(owner) ? 1 : 0].emplace_back();
    for (std::size_t i = 0; i < 4; ++i) {
      const double weight = vertex.weights[i];
      if (weight == 0) continue;
      if (in_toes(vertex.joints[i])) {
        point.on_foot += weight * ball;
        point.on_toes += weight * (foot * from_ankle - ball);
      } else if (in_foot(vertex.joints[i])) {
        point.on_foot += weight * (foot * from_ankle);
      } else {
        point.on_shin += weight * (straight[side.leg.lower].rotation * from_ankle);
      }
    }
  }
  for (const std::vector<Point>& points : foot_and_toes) keep_outermost(points);
  const bool skinned = !points_.empty();
  if (!skinned) {
    heel = {0, floor, -kHeelPerBall * ball.z()};
    const Vec3 under_ball(0, floor - ball.y(), 0);
    const Vec3 aside(kHalfWidthPerBall * ball.z(), 0, 0);
    points_ = {{.on_foot = heel},
               {.on_foot = ball + aside, .on_toes = under_ball},
               {.on_foot = ball - aside, .on_toes = under_ball},
               {.on_foot = ball, .on_toes = under_ball + Vec3(0, 0, kToesPerBall * ball.z())}};
  }
  ankle_height = depth(Quat::Identity(), Quat::Identity(), Quat::Identity());
  if (skinned) find_pivots(has_toes);
}

void Sole::keep_outermost(std::span<const Point> points) {
  if (points.empty()) return;
  std::set<std::size_t> outermost;
  for (const Vec3& direction : sole_directions()) {
    const auto along = [&](const Point& point) { return direction.dot(point.whole()); };
    outermost.insert(std::ranges::max_element(points, {}, along) - points.begin());
  }
  for (const std::size_t i : outermost) points_.push_back(points[i]);
}

void Sole::find_pivots(bool has_toes) {
  const auto lowest_when_tilted = [&](double toward_z) {
    const auto along = [&](const Point& point) { return point.whole().dot(Vec3(0, -1, toward_z)); };
    return Vec3(0, -ankle_height, std::ranges::max(points_, {}, along).whole().z());
  };
  heel = lowest_when_tilted(-0.25);
  if (!has_toes) ball = lowest_when_tilted(0.4);
}

[[gnu::flatten]] double Sole::depth(const Quat& shin, const Quat& foot, const Quat& toes) const {
  const Vec3 shin_up = shin.conjugate() * Vec3::UnitY();
  const Vec3 foot_up = foot.conjugate() * Vec3::UnitY();
  const Vec3 toes_up = toes.conjugate() * Vec3::UnitY();
  double lowest = std::numeric_limits<double>::infinity();
  for (const Point& point : points_) {
    lowest = std::min(lowest, shin_up.dot(point.on_shin) + foot_up.dot(point.on_foot) +
                                  toes_up.dot(point.on_toes));
  }
  return -lowest;
}

}  // namespace sinew::inline core
