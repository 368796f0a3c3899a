#pragma once

#include <array>
#include <vector>

#include "core/body/actor.hpp"
#include "core/label/labels.hpp"
#include "core/math/random.hpp"

namespace sinew {

// What holds among an actor's markers in any pose, so that they can be told apart without one.
class MarkerGraph {
 public:
  // How far another marker can be from this one.
  struct Link {
    std::size_t other = 0;
    float nearest_m = 0;
    float farthest_m = 0;
    // The log of how much likelier a marker is in this range than a point at random.
    float evidence = 0;
  };

  // This marker stays on one side of the plane through three others. Distances alone cannot tell a
  // body from its mirror image.
  struct Side {
    std::array<std::size_t, 3> plane{};
    // Of height_above(). Both have the same sign.
    float lowest_m = 0;
    float highest_m = 0;
  };

  // How far skin takes a marker out of its range, as a standard deviation.
  static constexpr float kSlack = 0.011F;

  explicit MarkerGraph(const Actor& actor);

  std::size_t size() const { return links_.size(); }
  // Both lists start with the most telling.
  const std::vector<Link>& links(std::size_t marker) const { return links_[marker]; }
  const std::vector<Side>& sides(std::size_t marker) const { return sides_[marker]; }

  // These markers in the order that ties each most tightly to those before it and to those not in
  // the list. A list of all markers keeps its first.
  MarkerList search_order(MarkerList markers) const;

 private:
  std::vector<std::vector<Link>> links_;
  std::vector<std::vector<Side>> sides_;
};

// Positive on the side from which a, b and c run anticlockwise.
double height_above(const Vec3& point, const Vec3& a, const Vec3& b, const Vec3& c);

// A rotation of a joint below the root, as people might hold it.
Quat likely_rotation(const Joint& joint, Random& random);

}  // namespace sinew
