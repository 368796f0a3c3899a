#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/math/capsule.hpp"
#include "core/math/lanes.hpp"

namespace sinew::inline core {

// Capsules on their way from one place to another during a step.
class Obstacles {
 public:
  struct Touch {
    // Out of the capsule.
    lanes::Vector normal{};
    // Negative inside.
    float gap = 0;
    // How far the surface there moves in the whole step.
    lanes::Vector travel{};
  };

  // Begins a step that ends with the capsules here. The first has them here all along.
  void head_for(std::span<const Capsule> capsules);
  // Puts them at this share of the step.
  void move_to(float share);

  // The furthest that any point of them moves in the step.
  float travel() const { return travel_; }

  // Of the capsule that the point is nearest to, or deepest in. Far away if there is none.
  Touch nearest(lanes::Vector point) const;

 private:
  struct Course {
    lanes::Vector from{}, along{}, from_travel{}, along_travel{};
    float radius = 0;
  };
  // Four capsules, a lane each.
  struct Four {
    std::array<lanes::Vector, 3> from{}, along{};
    lanes::Vector per_square_length{}, radius{};
  };

  std::vector<Course> courses_;
  std::vector<Four> now_;
  float travel_ = 0;
};

}  // namespace sinew::inline core
