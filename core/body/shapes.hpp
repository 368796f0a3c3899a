#pragma once

#include "core/body/scenery.hpp"

namespace sinew::inline core {

struct ShapeMesh {
  std::vector<Eigen::Vector3f> positions, normals;
  // Anticlockwise from outside.
  std::vector<std::array<std::uint32_t, 3>> triangles;
};

// Of a box, a sphere, a cylinder or a cone.
ShapeMesh unit_shape(ObjectKind kind, int segments = 32);

// Two for each cell of a cloth's lattice.
std::vector<std::array<std::uint32_t, 3>> lattice_triangles(std::size_t columns, std::size_t rows);

// Each is the mean of those of its triangles, by area.
std::vector<Eigen::Vector3f> smooth_normals(
    const std::vector<Eigen::Vector3f>& positions,
    const std::vector<std::array<std::uint32_t, 3>>& triangles);

}  // namespace sinew::inline core
