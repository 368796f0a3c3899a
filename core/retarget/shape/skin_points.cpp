#include "core/retarget/shape/skin_points.hpp"

#include <algorithm>
#include <cmath>

namespace sinew::inline core {
namespace {

constexpr double kSkinSamples = 8000;

}  // namespace

std::vector<JointIndex> carrying_parts(const Skeleton& skeleton, const Anatomy& anatomy) {
  std::vector<JointIndex> parts(skeleton.size(), kNoJoint);
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (anatomy.has(j)) {
      parts[j] = j;
    } else if (j > 0) {
      parts[j] = parts[skeleton[j].parent];
    }
  }
  for (const Anatomy::Side& side : anatomy.sides) {
    for (const Anatomy::Twist& twist : side.twists) parts[twist.joint] = side.arm.lower;
  }
  return parts;
}

JointIndex heaviest_joint(const Skin::Vertex& vertex) {
  return vertex.joints[std::ranges::max_element(vertex.weights) - vertex.weights.begin()];
}

std::vector<SkinPoint> sample_skin(const Skin& skin, const Skeleton& skeleton,
                                   const Anatomy& anatomy) {
  const std::vector<JointIndex> parts = carrying_parts(skeleton, anatomy);
  std::vector<SkinPoint> points;
  const auto add = [&](const Vec3& position, const Skin::Vertex& nearest) {
    points.push_back({position, heaviest_joint(nearest), parts[heaviest_joint(nearest)]});
  };
  const auto corner = [&](const auto& triangle, std::size_t i) -> const Vec3& {
    return skin.vertices[triangle[i]].position;
  };
  const auto area = [&](const auto& triangle) {
    const Vec3& first = corner(triangle, 0);
    return (corner(triangle, 1) - first).cross(corner(triangle, 2) - first).norm();
  };
  double total = 0;
  for (const auto& triangle : skin.triangles) total += area(triangle);
  if (!std::isnormal(total)) {
    for (const Skin::Vertex& vertex : skin.vertices) add(vertex.position, vertex);
    return points;
  }
  double due = 0;
  for (const auto& triangle : skin.triangles) {
    due += kSkinSamples * area(triangle) / total;
    while (static_cast<double>(points.size()) < due) {
      // The R2 sequence, folded into the triangle.
      const auto n = static_cast<double>(points.size());
      Vec3 shares(0, std::fmod(0.7548776662 * n, 1.0), std::fmod(0.5698402910 * n, 1.0));
      if (shares.sum() > 1) shares = Vec3(0, 1, 1) - shares;
      shares[0] = 1 - shares.sum();
      Eigen::Index nearest = 0;
      shares.maxCoeff(&nearest);
      add(shares[0] * corner(triangle, 0) + shares[1] * corner(triangle, 1) +
              shares[2] * corner(triangle, 2),
          skin.vertices[triangle[nearest]]);
    }
  }
  return points;
}

Skin skin_of_parts(const Character& character) {
  Skin skin;
  const std::vector<Vec3> directions = even_directions(48);
  for (const Character::Part& part : character.parts) {
    const Vec3 from = character.skeleton.rest_position(part.bone) + part.from;
    for (const double along : {0.0, 0.5, 1.0}) {
      const Vec3 centre = from + along * (part.to - part.from);
      const Vec3 radii = std::lerp(part.from_radius, part.to_radius, along) * part.scale;
      for (const Vec3& direction : directions)
        skin.vertices.push_back({centre + radii.cwiseProduct(direction), {part.bone}, {1}});
    }
  }
  return skin;
}

std::vector<Vec3> even_directions(std::size_t count) {
  std::vector<Vec3> directions;
  for (std::size_t i = 0; i < count; ++i) {
    const double y = 2 * static_cast<double>(i) / static_cast<double>(count - 1) - 1;
    const double around = static_cast<double>(i) * kPi * (3 - std::sqrt(5.0));
    const double radius = std::sqrt(1 - square(y));
    directions.emplace_back(radius * std::cos(around), y, radius * std::sin(around));
  }
  return directions;
}

}  // namespace sinew::inline core
