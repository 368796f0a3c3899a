#include "core/body/skeleton_template.hpp"

#include <stdexcept>
#include <utility>

namespace sinew::inline core {

namespace {

void shift_indices(SkeletonTemplate& usual, JointIndex from) {
  const auto shift = [&](JointIndex& joint) {
    joint += joint != kNoJoint && joint >= from ? 1 : 0;
  };
  for (Segment& segment : usual.segments) shift(segment.twin);
  for (BodyPart& part : usual.parts) {
    for (JointIndex* joint : {&part.root, &part.girdle, &part.middle, &part.end}) shift(*joint);
  }
}

void divide_bone(std::vector<Joint>& joints, JointIndex base, Joint joint) {
  for (Joint& other : joints) {
    if (other.parent == base) other.offset -= joint.offset;
    if (other.parent != kNoJoint && other.parent >= base) ++other.parent;
  }
  joint.parent = base;
  joints.insert(joints.begin() + static_cast<std::ptrdiff_t>(base) + 1, std::move(joint));
}

// Each capsule goes to the piece that has its middle.
void divide_capsules(Segment& lower, Segment& upper, double share) {
  for (Segment::CapsuleShape shape : std::exchange(lower.capsules, {})) {
    const bool above = shape.along.mean() > share;
    shape.along = above ? Vec2((shape.along.array() - share) / (1 - share)) : shape.along / share;
    (above ? upper : lower).capsules.push_back(shape);
  }
}

void append_joints(std::vector<Joint>& joints, JointIndex base, const OptionalJoints& option,
                   double scale) {
  const JointIndex first = joints.size();
  joints[base].tip.reset();
  for (Joint joint : option.joints) {
    joint.parent = joint.parent == kNoJoint ? base : first + joint.parent;
    joint.offset *= scale;
    if (joint.tip) *joint.tip *= scale;
    joints.push_back(std::move(joint));
  }
}

}  // namespace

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

Skeleton with_joints(const Skeleton& skeleton, const OptionalJoints& option) {
  SkeletonTemplate usual = template_of(skeleton);
  const JointIndex base = skeleton.index_of(option.base);
  const double scale = body_scale(skeleton);
  Skeleton grown{skeleton.joints};
  std::vector<Segment> segments = option.segments;
  for (Segment& segment : segments) segment.part = usual.segments[base].part;
  JointIndex first = skeleton.size();
  if (option.divides) {
    Joint joint = option.joints[0];
    const JointIndex next = skeleton.next_joint(base).value();
    divide_capsules(usual.segments[base], segments[0],
                    joint.offset.norm() / usual.joints[next].offset.norm());
    segments[0].gives_size = usual.segments[next].gives_size;
    divide_bone(usual.joints, base, joint);
    joint.offset *= scale;
    divide_bone(grown.joints, base, joint);
    shift_indices(usual, first = base + 1);
  } else {
    append_joints(usual.joints, base, option, 1);
    append_joints(grown.joints, base, option, scale);
  }
  // One side may have them without the other.
  for (std::size_t i = 0; i < segments.size(); ++i) segments[i].twin = first + i;
  usual.segments.insert(usual.segments.begin() + static_cast<std::ptrdiff_t>(first),
                        segments.begin(), segments.end());
  if (option.are_fingers() && !usual.body) usual.body = skeleton.made_from;
  grown.made_from = std::make_shared<const SkeletonTemplate>(std::move(usual));
  return grown;
}

Skeleton with_fingers(Skeleton skeleton) {
  const std::shared_ptr<const SkeletonTemplate> usual = skeleton.made_from;
  for (const OptionalJoints& option : usual->options) {
    if (option.are_fingers() && !skeleton.find(option.joints[0].name))
      skeleton = with_joints(skeleton, option);
  }
  return skeleton;
}

Skeleton without_fingers(const Skeleton& skeleton) {
  if (!skeleton.made_from || !skeleton.made_from->body) return skeleton;
  Skeleton body{skeleton.joints, skeleton.made_from->body};
  body.joints.resize(body.made_from->joints.size());
  const Skeleton usual = scaled_template(body, body_scale(body));
  for (JointIndex j = 0; j < body.size(); ++j) {
    if (!body[j].tip) body.joints[j].tip = usual[j].tip;
  }
  return body;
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
