#include "core/fit/body_extent.hpp"

#include <algorithm>

#include "core/math/statistics.hpp"

namespace sinew::inline core {

BodyExtent::BodyExtent(const Skeleton& usual) : usual_(&usual) {
  for (const BodyPart& part : parts()) limbs_.push_back(part.is_limb());
}

std::vector<BodyExtent> BodyExtent::usual_parts(const Skeleton& usual) {
  struct Choice {
    bool arms, legs, chest;
    int side;
  };
  const BodyExtent whole(usual);
  std::vector<BodyExtent> extents;
  if (!whole.has_limb(true) || !whole.has_limb(false)) return extents;
  for (const auto& [arms, legs, chest, side] :
       std::initializer_list<Choice>{{false, true, false, 0},
                                     {false, true, true, 0},
                                     {true, false, true, 0},
                                     {true, true, true, 1},
                                     {true, true, true, -1},
                                     {true, false, true, 1},
                                     {true, false, true, -1},
                                     {false, true, false, 1},
                                     {false, true, false, -1}}) {
    BodyExtent& extent = extents.emplace_back(whole);
    extent.chest_ = chest;
    for (std::size_t p = 0; p < extent.limbs_.size(); ++p) {
      const BodyPart& part = whole.parts()[p];
      extent.limbs_[p] = part.is_limb() && (part.is_leg ? legs : arms) &&
                         side * template_of(usual).segments[part.root].side >= 0;
    }
  }
  return extents;
}

std::vector<BodyExtent> BodyExtent::with_one_piece_less() const {
  std::vector<BodyExtent> extents;
  for (std::size_t p = 0; p < limbs_.size() && limb_count() > 1; ++p) {
    if (limbs_[p]) extents.emplace_back(*this).limbs_[p] = false;
  }
  if (chest_ && is_upright() && has_limb(true) && !has_limb(false))
    extents.emplace_back(*this).chest_ = false;
  return extents;
}

Skeleton BodyExtent::skeleton(double size) const {
  Skeleton skeleton = scaled_template(*usual_, size);
  for (JointIndex j = 1; j < skeleton.size(); ++j) {
    const Segment& segment = template_of(skeleton).segments[j];
    const bool in_trunk = chest_ && (segment.side == 0 || has_limb(true, segment.side) ||
                                     has_limb(false, segment.side) || limb_count() == 0);
    if (!(parts()[segment.part].is_limb() ? limbs_[segment.part] : in_trunk))
      skeleton.joints[j].kind = JointKind::kFixed;
  }
  return skeleton;
}

std::size_t BodyExtent::limb_count() const { return std::ranges::count(limbs_, true); }

bool BodyExtent::is_whole() const {
  return chest_ && std::cmp_equal(limb_count(), std::ranges::count_if(parts(), &BodyPart::is_limb));
}

bool BodyExtent::has_feet() const {
  return has_limb(true) || std::ranges::none_of(parts(), &BodyPart::is_leg);
}

bool BodyExtent::is_upright() const {
  const JointIndex neck = find_role(*usual_, SegmentRole::kNeck).value_or(0);
  return (usual_->rest_position(neck) - usual_->rest_position(0)).normalized().y() > 0.8;
}

double BodyExtent::share() const {
  const auto all = static_cast<double>(std::ranges::count_if(parts(), &BodyPart::is_limb));
  return all < 2 ? 1 : 0.5 + 0.5 * (static_cast<double>(limb_count()) - 1) / (all - 1);
}

std::vector<double> BodyExtent::highest_markers() const {
  if (chest_) return template_of(*usual_).highest_markers;
  double above_root = 0;
  for (const Segment::Landmark& landmark : template_of(*usual_).segments[0].landmarks)
    above_root = std::max(above_root, landmark.offset.y());
  return {(*usual_)[0].offset.y() + above_root};
}

Vec3 BodyExtent::middle() const {
  Vec3 sum = Vec3::Zero();
  for (std::size_t p = 0; p < parts().size(); ++p) {
    if (limbs_[p] || (limb_count() == 0 && p > 0))
      sum += usual_->rest_position(parts()[p].root) - usual_->rest_position(0);
  }
  const std::size_t count = limb_count() > 0 ? limb_count() : parts().size();
  // The trunk's own markers draw it back toward the centre line.
  return sum.cwiseProduct(Vec3(0.5, 0, 1)) / static_cast<double>(count);
}

bool BodyExtent::has_limb(bool leg, int side) const {
  for (std::size_t p = 0; p < parts().size(); ++p) {
    if (limbs_[p] && parts()[p].is_leg == leg &&
        side * template_of(*usual_).segments[parts()[p].root].side >= 0)
      return true;
  }
  return false;
}

}  // namespace sinew::inline core
