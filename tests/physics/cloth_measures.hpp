#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/body/character.hpp"
#include "tests/support/namespaces.hpp"

// Judges a cloth from its points alone, and against the character's skin instead of its capsules.
namespace sinew::test {

using ClothPoints = std::vector<Eigen::Vector3f>;

// The most that any one edge of the lattice is longer than it was cut, as a share.
inline double worst_stretch(const ClothPoints& now, const ClothPoints& cut, std::size_t columns) {
  double worst = 0;
  const auto measure = [&](std::size_t a, std::size_t b) {
    worst = std::max<double>(worst, (now[a] - now[b]).norm() / (cut[a] - cut[b]).norm() - 1);
  };
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (i % columns > 0) measure(i - 1, i);
    if (i >= columns) measure(i - columns, i);
  }
  return worst;
}

// The particles, and the middle of each mesh between them.
inline std::vector<Vec3> cloth_samples(const ClothPoints& points, std::size_t columns) {
  std::vector<Vec3> samples;
  for (std::size_t i = 0; i < points.size(); ++i) {
    samples.emplace_back(points[i].cast<double>());
    if (i < columns || i % columns == 0) continue;
    const Eigen::Vector3f sum =
        points[i] + points[i - 1] + points[i - columns] + points[i - columns - 1];
    samples.emplace_back(sum.cast<double>() / 4);
  }
  return samples;
}

inline std::vector<Vec3> skin_in_pose(const Character& character, const Pose& pose) {
  const auto places = forward_kinematics(character.skeleton, pose);
  const auto rest = forward_kinematics(character.skeleton, rest_pose(character.skeleton));
  std::vector<Vec3> skin;
  for (const Skin::Vertex& vertex : character.skin.vertices) {
    Vec3& sum = skin.emplace_back(Vec3::Zero());
    for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
      const JointIndex joint = vertex.joints[i];
      sum += vertex.weights[i] * (places[joint] * Vec3(vertex.position - rest[joint].position));
    }
  }
  return skin;
}

// A point is inside a closed skin if a ray up from it leaves more often than it enters.
inline std::size_t count_inside(std::vector<Vec3> points, const Character& character,
                                const Pose& pose) {
  const std::vector<Vec3> skin = skin_in_pose(character, pose);
  const auto x_of = [](const Vec3& point) { return point.x(); };
  std::ranges::sort(points, {}, x_of);
  std::vector<int> exits(points.size());
  for (const auto& triangle : character.skin.triangles) {
    const std::array corners{skin[triangle[0]], skin[triangle[1]], skin[triangle[2]]};
    const auto [left, right] = std::minmax({corners[0].x(), corners[1].x(), corners[2].x()});
    const auto [back, front] = std::minmax({corners[0].z(), corners[1].z(), corners[2].z()});
    for (auto point = std::ranges::lower_bound(points, left, {}, x_of);
         point != points.end() && point->x() <= right; ++point) {
      if (point->z() < back || point->z() > front) continue;
      Vec3 areas;
      for (int i = 0; i < 3; ++i) {
        const Vec3& a = corners[(i + 1) % 3];
        const Vec3& b = corners[(i + 2) % 3];
        areas[i] = (a.z() - point->z()) * (b.x() - point->x()) -
                   (a.x() - point->x()) * (b.z() - point->z());
      }
      if (areas.minCoeff() <= 0 && areas.maxCoeff() >= 0) continue;
      const Vec3 heights(corners[0].y(), corners[1].y(), corners[2].y());
      if (areas.dot(heights) / areas.sum() > point->y()) {
        exits[point - points.begin()] += areas[0] > 0 ? 1 : -1;
      }
    }
  }
  return std::ranges::count_if(exits, [](int count) { return count > 0; });
}

}  // namespace sinew::test
