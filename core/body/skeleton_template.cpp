#include "core/body/skeleton_template.hpp"

#include <stdexcept>

namespace sinew::inline core {

Skeleton skeleton_of(std::shared_ptr<const SkeletonTemplate> made_from) {
  return {made_from->joints, std::move(made_from)};
}

const SkeletonTemplate& template_of(const Skeleton& skeleton) {
  if (!skeleton.made_from) throw std::invalid_argument("this needs an actor's skeleton");
  return *skeleton.made_from;
}

std::optional<JointIndex> find_role(const Skeleton& skeleton, SegmentRole role,
                                    std::optional<int> side) {
  const std::vector<Segment>& segments = template_of(skeleton).segments;
  for (JointIndex j = 0; j < segments.size(); ++j) {
    if (segments[j].role == role && side.value_or(segments[j].side) == segments[j].side) return j;
  }
  return std::nullopt;
}

double body_scale(const Skeleton& skeleton) {
  const SkeletonTemplate& usual = template_of(skeleton);
  double size = 0;
  double usual_size = 0;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    if (!usual.segments[j].gives_size) continue;
    size += skeleton[j].offset.norm();
    usual_size += usual.joints[j].offset.norm();
  }
  return size / usual_size;
}

Skeleton scaled_template(const Skeleton& skeleton, double scale) {
  Skeleton scaled{template_of(skeleton).joints, skeleton.made_from};
  for (Joint& joint : scaled.joints) {
    joint.offset *= scale;
    if (joint.tip) *joint.tip *= scale;
  }
  return scaled;
}

std::vector<SegmentCapsule> capsules_of(const Skeleton& skeleton) {
  const double scale = body_scale(skeleton);
  std::vector<SegmentCapsule> capsules;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const Vec3 bone = skeleton.bone(j);
    for (const auto& [along, from, to, radius] : template_of(skeleton).segments[j].capsules) {
      capsules.push_back(
          {j, {along[0] * bone + scale * from, along[1] * bone + scale * to, scale * radius}});
    }
  }
  return capsules;
}

std::vector<Leg> legs_of(const Skeleton& skeleton) {
  const SkeletonTemplate& usual = template_of(skeleton);
  std::vector<Leg> legs;
  for (const BodyPart& part : usual.parts) {
    if (!part.is_leg) continue;
    const JointIndex toes = skeleton.next_joint(part.end).value();
    const Vec3& ball = skeleton[toes].offset;
    const Vec3 heel(0, -skeleton.rest_position(part.end).y(),
                    -usual.segments[part.end].heel * ball.z());
    legs.push_back({part.root, part.middle, part.end, toes, heel, ball,
                    part.name.substr(0, part.name.rfind(' '))});
  }
  return legs;
}

}  // namespace sinew::inline core
