#pragma once

#include <memory>
#include <vector>

#include "core/body/skeleton.hpp"
#include "core/math/capsule.hpp"

namespace sinew::inline core {

// What a segment is, whatever its joint is called. An animal's front legs have a leg's roles.
enum class SegmentRole : std::uint8_t {
  kOther,
  kPelvis,
  kSpine,
  kChest,
  kNeck,
  kHead,
  kClavicle,
  kUpperArm,
  kForearm,
  kHand,
  kThigh,
  kShank,
  kFoot,
  kToes,
  kTwist,
  kFinger
};

// How a joint is usually held: a normal distribution of small_rotation_vector() about its parent's
// axes.
struct PosePrior {
  Vec3 mean = Vec3::Zero();
  Vec3 sigma = Vec3::Constant(1e3);
};

// What a template knows of a segment beyond its joint. Lengths are at the template's own size.
struct Segment {
  // Each end is a share of the way along the bone, plus a shift.
  struct CapsuleShape {
    Vec2 along = Vec2::Zero();
    Vec3 from = Vec3::Zero();
    Vec3 to = Vec3::Zero();
    double radius = 0;
  };
  // A place that nearly every marker set has a marker within `reach` of.
  struct Landmark {
    Vec3 offset = Vec3::Zero();
    double reach = 0;
    double weight = 0;
  };

  // What markers on it tend to be called.
  struct MarkerName {
    // A regular expression for the name in capitals, without its side and its punctuation.
    std::string pattern;
    Vec3 offset = Vec3::Zero();
    // False if the name says only which segment it is on.
    bool exact = true;
  };
  // One of a finger joint's rotations, which are made in order.
  struct Angle {
    Vec3 axis = Vec3::UnitX();
    AngleRange range;
    double mean = 0;
    // Of what is left once the couplings are taken out.
    double sigma = 1;
    // Earlier angles of the same hand, and the share of each one's excursion that this one follows.
    std::vector<std::pair<std::size_t, double>> couplings;
  };

  SegmentRole role = SegmentRole::kOther;
  // 1 on the left, -1 on the right, and 0 on the centre line, where it is its own twin.
  int side = 0;
  JointIndex twin = kNoJoint;
  // Into SkeletonTemplate::parts.
  std::size_t part = 0;
  PosePrior prior;
  // Keeps it in line with its parent while an actor is fitted, in square metres.
  double bend_stiffness = 0;
  // Whether the length of its joint's offset counts toward body_scale().
  bool gives_size = false;
  // Of a foot: how far the heel lies behind the ankle, as a share of how far the ball lies ahead.
  double heel = 0;
  std::vector<CapsuleShape> capsules;
  std::vector<Landmark> landmarks;
  std::vector<MarkerName> marker_names;
  // What it holds while it has no markers.
  Quat standing = Quat::Identity();
  Quat seated = Quat::Identity();
  // Of a finger: its freedoms, and where a marker on its back lies from the bone's axis.
  std::vector<Angle> angles;
  Vec3 back = Vec3::Zero();
};

// Joints that an actor has only where markers show them, such as the fingers of one hand.
struct OptionalJoints {
  // The joint that they hang from.
  std::string base;
  // A parent is one of these, or kNoJoint for the base.
  std::vector<Joint> joints;
  std::vector<Segment> segments;

  // A single joint with its base's role divides that bone, and takes over its children.
  bool divides = false;
  bool are_fingers() const { return segments.front().role == SegmentRole::kFinger; }
};

// The trunk, or something that hangs from it by one joint.
struct BodyPart {
  // As in "left arm".
  std::string name;
  JointIndex root = 0;
  // The root, or the clavicle above it.
  JointIndex girdle = 0;
  // Of a limb: its hinge, and the joint after that. Otherwise kNoJoint.
  JointIndex middle = kNoJoint;
  JointIndex end = kNoJoint;
  bool is_leg = false;
  std::size_t twin = 0;

  bool is_limb() const { return middle != kNoJoint; }
};

inline constexpr std::size_t kTrunk = 0;

// A kind of body. It never changes once it is read, and every actor is a resizing of one.
struct SkeletonTemplate {
  std::string name;
  // At its usual size. Its toes are fixed until an actor wears markers on them.
  std::vector<Joint> joints;
  // One for each joint.
  std::vector<Segment> segments;
  // The trunk, and then the others in the order of their joints.
  std::vector<BodyPart> parts;

  // For finding it among points without names; all at rest, above the floor.
  double lowest_marker = 0;
  std::vector<double> highest_markers;
  // Each has a left corner, its right twin, and one at the trunk's other end.
  std::vector<std::array<Vec3, 3>> trunk_triangles;

  // With fingers last, as they are in `joints` too.
  std::vector<OptionalJoints> options;
  // This template without its fingers; null if it has none.
  std::shared_ptr<const SkeletonTemplate> body;
  // What it was read from. Empty for the built-in one.
  std::string text;
};

// The template at its usual size.
Skeleton skeleton_of(std::shared_ptr<const SkeletonTemplate> made_from);

// All that follows is for a skeleton that was made from a template. For any other, such as a
// character's, it throws std::invalid_argument.
const SkeletonTemplate& template_of(const Skeleton& skeleton);

inline SegmentRole role_of(const Skeleton& skeleton, JointIndex joint) {
  return template_of(skeleton).segments[joint].role;
}
inline std::size_t part_of(const Skeleton& skeleton, JointIndex joint) {
  return template_of(skeleton).segments[joint].part;
}
// The first with that role, and on that side if one is given.
std::optional<JointIndex> find_role(const Skeleton& skeleton, SegmentRole role,
                                    std::optional<int> side = std::nullopt);

// Its size against its template's, from its limbs and spine.
double body_scale(const Skeleton& skeleton);
// Its template at that size.
Skeleton scaled_template(const Skeleton& skeleton, double scale = 1);

// The skeleton with these joints of its template added, at its own size. Fingers are added last.
Skeleton with_joints(const Skeleton& skeleton, const OptionalJoints& option);
// With all that are fingers.
Skeleton with_fingers(Skeleton skeleton);
Skeleton without_fingers(const Skeleton& skeleton);

// A rounded part of a body, in the frame of its bone.
struct SegmentCapsule {
  JointIndex bone = 0;
  Capsule capsule;
};

// An average build on the skeleton's bones. It is rough: good to about 2 cm.
std::vector<SegmentCapsule> capsules_of(const Skeleton& skeleton);

// One leg's joints, and the points of its foot in the foot's frame.
struct Leg {
  JointIndex hip, knee, ankle, toes;
  // On the sole, under the heel.
  Vec3 heel;
  // The joint of the toes, which the foot rolls over.
  Vec3 ball;
  // Which it is, as in "left" or "left front".
  std::string name;
};

// In the order of PoseFrame::feet.
std::vector<Leg> legs_of(const Skeleton& skeleton);

}  // namespace sinew::inline core
