#pragma once

#include <memory>
#include <span>

#include "core/body/character.hpp"

namespace sinew::view {

// A skin in a pose, laid out as the vertex shader reads it.
struct Surface {
  struct Vertex {
    Eigen::Vector3f position, normal;
    // sRGB.
    Eigen::Vector3f colour;
  };

  std::vector<Vertex> vertices;
  // It has the triangles.
  std::shared_ptr<const Character> character;
};

// Poses one character's skin.
class Skinner {
 public:
  explicit Skinner(std::shared_ptr<const Character> character);

  Surface pose(std::span<const Placement> joints) const;

  const std::shared_ptr<const Character>& character() const { return rest_.character; }

 private:
  Surface rest_;
  std::vector<Vec3> rest_joints_;
};

}  // namespace sinew::view
