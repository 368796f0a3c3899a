#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/body/contact.hpp"
#include "core/math/capsule.hpp"
#include "core/retarget/shape/skin_points.hpp"

namespace sinew::inline core {

struct Physique;

// A vertex of the skin that can be the first to meet the ground.
struct SkinProbe {
  // The two parts that weigh most on it, and its place on each in a Stance.
  std::array<JointIndex, 2> parts{};
  std::array<Vec3, 2> places;
  double first_share = 1;

  Vec3 place(std::span<const Rigid3> stance) const {
    return first_share * (stance[parts[0]] * places[0]) +
           (1 - first_share) * (stance[parts[1]] * places[1]);
  }
};

// A short, roughly convex part of a humanoid, in its joint's frame in a Stance. Without a skin it
// is the capsule of an average build.
struct BodyPiece {
  bool is_skinned() const { return outlines[0].cols() > 0 && outlines[1].cols() > 0; }
  // How far the skin reaches in a unit direction, from a share of the way along the axis.
  double extent(double share, const Vec3& direction) const;

  BodyPlace place;
  JointIndex joint = 0;
  Capsule capsule;
  // No skin is further than this from the axis, nor than `reach` from its middle.
  double widest = 0;
  double reach = 0;
  // For the half at each end of the axis: the outermost skin, from the axis; and its probes.
  std::array<Eigen::Matrix3Xf, 2> outlines;
  std::array<std::vector<SkinProbe>, 2> probes;
};

// `body` has all but its pieces. `surface` samples the skin, and `carried` says which joints' skin
// is no part of the body.
std::vector<BodyPiece> measure_pieces(const Physique& body, const Skin& skin,
                                      std::span<const SkinPoint> surface,
                                      const std::vector<bool>& carried);

}  // namespace sinew::inline core
