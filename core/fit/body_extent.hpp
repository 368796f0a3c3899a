#pragma once

#include <vector>

#include "core/body/skeleton_template.hpp"

namespace sinew::inline core {

// How much of a body has markers: a guess to try on points that have no names.
class BodyExtent {
 public:
  // All of it. The skeleton must outlive this.
  explicit BodyExtent(const Skeleton& usual);

  // What people mark short of that: no arms, no legs, one side, and so on.
  static std::vector<BodyExtent> usual_parts(const Skeleton& usual);
  // Without each limb in turn, and without the chest if no arm needs it.
  std::vector<BodyExtent> with_one_piece_less() const;

  // At that size, with the joints that have no markers fixed.
  Skeleton skeleton(double size) const;

  std::size_t limb_count() const;
  bool is_whole() const;
  bool has_chest() const { return chest_; }
  // True also for a template that does not say which its legs are.
  bool has_feet() const;
  // Whether the template's neck is above its root.
  bool is_upright() const;
  // From 0.5 for one limb to 1 for all.
  double share() const;
  // The heights that its highest marker may have, on the template.
  std::vector<double> highest_markers() const;
  // From the root to the middle of its markers, over the floor.
  Vec3 middle() const;

 private:
  const std::vector<BodyPart>& parts() const { return template_of(*usual_).parts; }
  bool has_limb(bool leg, int side = 0) const;

  const Skeleton* usual_;
  // By part. Those that are no limb go with the chest.
  std::vector<bool> limbs_;
  bool chest_ = true;
};

}  // namespace sinew::inline core
