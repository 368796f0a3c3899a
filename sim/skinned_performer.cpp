#include "sim/skinned_performer.hpp"

#include <algorithm>
#include <cmath>

#include "core/body/skeleton_template.hpp"
#include "core/math/random.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/skin_points.hpp"
#include "sim/characters.hpp"
#include "sim/performer.hpp"

namespace sinew::sim {
namespace {

constexpr double kMarkerStandOff = 0.01;
// Flesh is a damped spring on its bone.
constexpr double kFleshHz = 9;
constexpr double kFleshDamping = 0.3;
// How far skin that is soft through and through slides along a limb, for each radian of its hinge.
constexpr double kSlidePerRadian = 0.006;

struct GluedMarker {
  // At rest, in the world.
  Vec3 place;
  // By the true skeleton's joints.
  std::vector<std::pair<JointIndex, double>> weights;
  double softness = 0;
  // The hinge that it slides with, and the way at rest; kNoJoint for none.
  JointIndex hinge = kNoJoint;
  Vec3 slide = Vec3::Zero();
};

Skeleton with_every_joint(Skeleton skeleton) {
  const std::shared_ptr<const SkeletonTemplate> usual = skeleton.made_from;
  for (const OptionalJoints& option : usual->options) {
    if (!option.are_fingers()) skeleton = with_joints(skeleton, option);
  }
  return skeleton;
}

// The chest's bend is shared with the joint above it, and a forearm takes most of its hand's twist.
Pose true_pose(const Skeleton& simple, const Pose& pose, const Skeleton& skeleton) {
  Pose made = rest_pose(skeleton);
  made.root_position = pose.root_position;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const JointIndex parent = skeleton[j].parent;
    if (const auto own = simple.find(skeleton[j].name)) {
      made.rotations[j] = pose.rotations[*own];
    } else if (role_of(skeleton, j) == SegmentRole::kTwist) {
      const JointIndex hand = template_of(skeleton).parts[part_of(skeleton, j)].end;
      made.rotations[j] = about(Vec3::UnitX(), 0.8 * twist_about_x(made.rotations[hand]));
    } else {
      made.rotations[j] = made.rotations[parent] =
          Quat::Identity().slerp(0.5, made.rotations[parent]);
    }
  }
  return made;
}

// A bone that the mesh has whole gives its far end to the joint that is added on it.
void add_weight(const Skeleton& skeleton, JointIndex bone, double weight, GluedMarker& marker) {
  for (JointIndex j = bone + 1; j < skeleton.size(); ++j) {
    const bool is_added = role_of(skeleton, j) == SegmentRole::kTwist ||
                          role_of(skeleton, j) == role_of(skeleton, bone);
    if (skeleton[j].parent != bone || !is_added) continue;
    const Vec3& offset = skeleton[j].offset;
    const double share = weight * ease((marker.place - skeleton.rest_position(bone)).dot(offset) /
                                           offset.squaredNorm() -
                                       0.4);
    marker.weights.emplace_back(j, share);
    weight -= share;
  }
  marker.weights.emplace_back(bone, weight);
}

GluedMarker glue(const WornMarker& worn, const Character& body, const Skeleton& skeleton) {
  using enum SegmentRole;
  const Skeleton& simple = body.skeleton;
  const Vec3 wanted = simple.rest_position(worn.bone) + worn.offset;
  const Vec3 outward = (wanted - Capsule{simple.rest_position(worn.bone),
                                         simple.rest_position(worn.bone) + simple.bone(worn.bone)}
                                     .nearest_on_axis(wanted))
                           .normalized();
  const Skin::Vertex& vertex =
      *std::ranges::min_element(body.skin.vertices, {}, [&](const Skin::Vertex& one) {
        const Vec3 apart = one.position - wanted;
        const bool is_own = heaviest_joint(one) == worn.bone ||
                            part_of(simple, heaviest_joint(one)) == part_of(simple, worn.bone);
        return apart.cross(outward).norm() + 0.3 * std::abs(apart.dot(outward)) +
               (is_own ? 0 : 0.02);
      });
  GluedMarker marker{wanted +
                     ((vertex.position - wanted).dot(outward) + kMarkerStandOff) * outward};
  for (std::size_t i = 0; i < vertex.joints.size(); ++i) {
    JointIndex joint = vertex.joints[i];
    while (role_of(simple, joint) == kFinger) joint = simple[joint].parent;
    if (vertex.weights[i] > 0)
      add_weight(skeleton, skeleton.index_of(simple[joint].name), vertex.weights[i], marker);
  }
  // Limbs are softest in the middle of their bones.
  const SegmentRole role = role_of(simple, worn.bone);
  const double along = std::clamp(
      worn.offset.dot(simple.bone(worn.bone)) / simple.bone(worn.bone).squaredNorm(), 0.0, 1.0);
  const BodyPart& part = template_of(skeleton).parts[part_of(simple, worn.bone)];
  marker.softness = role == kHead || role == kFoot || role == kHand ? 0.05 : 0.25;
  if (role == kThigh || role == kUpperArm || role == kShank || role == kForearm) {
    marker.softness += (role == kThigh ? 3 : 1.5) * along * (1 - along);
    marker.hinge = part.middle;
    marker.slide = marker.softness * kSlidePerRadian * simple.bone(worn.bone).normalized();
  }
  return marker;
}

// By implicit Euler steps, which are stable at any rate.
void add_wobble(double softness, double rate, std::vector<Vec3>& path) {
  const double stiffness = square(2 * kPi * kFleshHz / rate);
  const double damping = 2 * kFleshDamping * std::sqrt(stiffness);
  const std::vector<Vec3> bone = path;
  Vec3 lag = Vec3::Zero();
  Vec3 speed = Vec3::Zero();
  for (std::size_t f = 2; f < path.size(); ++f) {
    speed = (speed - (bone[f] - 2 * bone[f - 1] + bone[f - 2]) - stiffness * lag) /
            (1 + damping + stiffness);
    lag += speed;
    path[f] += softness * lag;
  }
}

}  // namespace

SkinnedTake perform_under_skin(const MarkerSet& set, const SkinnedOptions& options) {
  Random random(options.seed);
  const Character body = built_in_character("sprinter").value();
  const Skeleton simple = without_fingers(body.skeleton);
  SkinnedTake take{perform(simple, options.rate, options.seed)};
  const Skeleton& skeleton = take.truth.skeleton = with_every_joint(simple);
  std::vector<std::vector<Placement>> worlds;
  for (PoseFrame& frame : take.truth.frames) {
    frame.pose = true_pose(simple, frame.pose, skeleton);
    worlds.push_back(forward_kinematics(skeleton, frame.pose));
  }
  take.markers = {.rate = options.rate,
                  .names = std::vector<std::string>(set.markers.size()),
                  .frame_count = worlds.size()};
  take.markers.samples.resize(worlds.size() * set.markers.size());
  for (std::size_t m = 0; m < set.markers.size(); ++m) {
    WornMarker worn = set.markers[m];
    take.markers.names[m] = worn.name;
    // It keeps its share of the way along its bone.
    const Vec3 usual = set.skeleton.bone(worn.bone);
    worn.offset +=
        (simple.bone(worn.bone) - usual) * (worn.offset.dot(usual) / usual.squaredNorm());
    worn.offset += options.misplacement_m * std::cbrt(random.uniform()) * random.direction();
    const GluedMarker marker = glue(worn, body, skeleton);
    std::vector<Vec3> path(worlds.size(), Vec3::Zero());
    for (std::size_t f = 0; f < path.size(); ++f) {
      const double bend =
          marker.hinge == kNoJoint
              ? 0
              : log_rotation(take.truth.frames[f].pose.rotations[marker.hinge]).norm();
      const Vec3 place = marker.place + options.softness * bend * marker.slide;
      for (const auto& [joint, weight] : marker.weights)
        path[f] += weight * (worlds[f][joint] * (place - skeleton.rest_position(joint)));
    }
    add_wobble(options.softness * marker.softness, options.rate, path);
    for (std::size_t f = 0; f < path.size(); ++f)
      take.markers.at(f, m) = path[f] + random.normal3(options.noise_m);
  }
  return take;
}

}  // namespace sinew::sim
