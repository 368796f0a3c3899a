#include "core/body/shapes.hpp"

namespace sinew::inline core {
namespace {

using Eigen::Vector2f;
using Eigen::Vector3f;

// Adds a patch whose `point(column, row)` gives a position and a normal.
template <class Point>
void add_patch(ShapeMesh& mesh, int columns, int rows, const Point& point) {
  const auto first = static_cast<std::uint32_t>(mesh.positions.size());
  for (int i = 0; i < columns * rows; ++i) {
    const auto [position, normal] = point(i % columns, i / columns);
    mesh.positions.push_back(position);
    mesh.normals.push_back(normal);
  }
  for (const auto& [a, b, c] : lattice_triangles(columns, rows)) {
    const auto& at = mesh.positions;
    if ((at[first + b] - at[first + a]).cross(at[first + c] - at[first + a]).norm() > 1e-6)
      mesh.triangles.push_back({first + a, first + b, first + c});
  }
}

// From a point of an outline, as its radius and height, once round the vertical.
Vector3f turned_round(const Vector2f& outline, int step, int segments) {
  const float angle = 2 * kPi * step / segments;
  return {outline.x() * std::sin(angle), outline.y(), outline.x() * std::cos(angle)};
}

}  // namespace

std::vector<std::array<std::uint32_t, 3>> lattice_triangles(std::size_t columns, std::size_t rows) {
  std::vector<std::array<std::uint32_t, 3>> triangles;
  for (std::uint32_t here = 0; here + columns < columns * rows; ++here) {
    const auto below = static_cast<std::uint32_t>(here + columns);
    if ((here + 1) % columns != 0)
      triangles.insert(triangles.end(), {{here, below, below + 1}, {here, below + 1, here + 1}});
  }
  return triangles;
}

std::vector<Vector3f> smooth_normals(const std::vector<Vector3f>& positions,
                                     const std::vector<std::array<std::uint32_t, 3>>& triangles) {
  std::vector<Vector3f> normals(positions.size(), Vector3f::Zero());
  for (const auto& [a, b, c] : triangles) {
    const Vector3f area = (positions[b] - positions[a]).cross(positions[c] - positions[a]);
    for (const std::uint32_t corner : {a, b, c}) normals[corner] += area;
  }
  for (Vector3f& normal : normals)
    normal = normal.squaredNorm() > 0 ? normal.normalized() : Vector3f::UnitY();
  return normals;
}

ShapeMesh unit_shape(ObjectKind kind, int segments) {
  ShapeMesh mesh;
  if (kind == ObjectKind::kBox) {
    for (int face = 0; face < 6; ++face) {
      const Vector3f normal = (face < 3 ? 1.0F : -1.0F) * Vector3f::Unit(face % 3);
      const Vector3f right = Vector3f::Unit((face + 1) % 3);
      add_patch(mesh, 2, 2, [&](int column, int row) {
        return std::pair(
            Vector3f(normal / 2 + (column - 0.5F) * right + (0.5F - row) * normal.cross(right)),
            normal);
      });
    }
  } else if (kind == ObjectKind::kSphere) {
    add_patch(mesh, segments + 1, segments / 2 + 1, [&](int column, int row) {
      const float from_top = 2 * kPi * row / segments;
      const Vector3f normal =
          turned_round({std::sin(from_top), std::cos(from_top)}, column, segments);
      return std::pair(Vector3f(normal / 2), normal);
    });
  } else {
    const std::array<Vector2f, 4> outline{
        {{0, 0.5}, {kind == ObjectKind::kCone ? 0 : 0.5, 0.5}, {0.5, -0.5}, {0, -0.5}}};
    for (std::size_t band = kind == ObjectKind::kCone ? 1 : 0; band < 3; ++band) {
      const Vector2f along = (outline[band + 1] - outline[band]).normalized();
      add_patch(mesh, segments + 1, 2, [&](int column, int row) {
        return std::pair(turned_round(outline[band + row], column, segments),
                         turned_round({-along.y(), along.x()}, column, segments));
      });
    }
  }
  return mesh;
}

}  // namespace sinew::inline core
