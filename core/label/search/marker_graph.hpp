#pragma once

#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "core/body/actor.hpp"
#include "core/label/labels.hpp"
#include "core/math/lanes.hpp"

namespace sinew::inline core {

// What holds among an actor's markers in any pose, so that they can be told apart without one.
class MarkerGraph {
 public:
  // How far another marker can be from this one.
  struct Link {
    std::size_t other = 0;
    float nearest_m = 0;
    float farthest_m = 0;
    // How far skin and odd poses take it out of that range, as a standard deviation.
    float slack_m = 0;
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
    float slack_m = 0;
  };

  MarkerGraph(const Actor& actor, double roughness_m);

  std::size_t size() const { return links_.size(); }
  // Both lists start with the most telling.
  const std::vector<Link>& links(std::size_t marker) const { return links_[marker]; }
  const std::vector<Side>& sides(std::size_t marker) const { return sides_[marker]; }

  // Whether a marker could be at this place, going by its closest ties to those that have points.
  bool allows(std::size_t marker, const Vec3& place, std::span<const Vec3> points,
              const Labels& labels) const;

  // How much it says that a point is allowed there: the sum over those ties.
  double evidence(std::size_t marker, const Labels& labels) const;

  // These markers in the order that ties each most tightly to those before it and to those not in
  // the list. A list of all markers keeps its first.
  MarkerList search_order(MarkerList markers) const;

 private:
  std::vector<std::vector<Link>> links_;
  std::vector<std::vector<Side>> sides_;
};

// Positive on the side from which a, b and c run anticlockwise.
inline float height_above(lanes::Vector point, lanes::Vector a, lanes::Vector b, lanes::Vector c) {
  const lanes::Vector normal = lanes::cross(b - a, c - a);
  // A sliver has no plane to speak of, so its heights shrink toward zero.
  constexpr float kSliverArea = 0.003F;
  return lanes::dot(normal, point - a) / (std::sqrt(lanes::dot(normal, normal)) + kSliverArea);
}

}  // namespace sinew::inline core
