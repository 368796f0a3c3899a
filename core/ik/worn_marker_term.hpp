#pragma once

#include <span>
#include <vector>

#include "core/ik/losses.hpp"
#include "core/ik/terms.hpp"

namespace sinew::inline core {

// An actor's markers on skin that moves, toward the places or the rays that they were seen on.
// A step takes each marker's slide as it stands.
class WornMarkerTerm : public MarkerTerm<SoftL1Loss> {
 public:
  explicit WornMarkerTerm(const Actor& actor);

  // Places each marker as marker_position() does.
  void measure(const TreeSolver& solver, const Pose& pose);
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): terms are called by their type.
  double add_to(TreeSolver& solver, const Pose& /*pose*/) const {
    add_pulls(solver);
    double cost = 0;
    for (std::size_t m = 0; m < seen.size() && m < weights.size(); ++m)
      cost += seen[m] ? weights[m] * loss.cost(square(residuals[m])) : 0;
    return cost;
  }

  // Empty, or for each marker: zero, or the unit direction along which its place is unknown.
  std::span<const Vec3> rays;

 private:
  // The skin's links, laid out for speed. Each `arm` is from measure(): in the world, from the
  // bone's joint to the point at which that bone carries the marker.
  struct Slide {
    lanes::WideMatrix by_vector;
    JointIndex joint = 0;
  };
  struct alignas(32) Share {
    lanes::Wide lever{};
    lanes::Vector arm{};
    JointIndex joint = 0;
    JointIndex bone = 0;
    double share = 0;
  };
  struct alignas(32) Binding {
    lanes::Wide offset{}, wanted{};
    lanes::Vector arm{};
    double own_share = 1;
    // Where its own end.
    std::size_t slides_end = 0;
    std::size_t shares_end = 0;
  };

  bool is_on_ray(std::size_t m) const { return !rays.empty() && !rays[m].isZero(0); }
  void add_pulls(TreeSolver& solver) const;
  void add_ray(TreeSolver& solver, std::size_t m, std::span<const Share> shares) const;

  std::vector<Binding> bindings_;
  std::vector<Slide> slides_;
  std::vector<Share> shares_;
};

}  // namespace sinew::inline core
