#include <cmath>

#include "core/body/skeleton_template.hpp"
#include "core/fingers/hand_model.hpp"
#include "core/fingers/hand_shape.hpp"
#include "core/math/random.hpp"
#include "sim/performer.hpp"

namespace sinew::sim {
namespace {

Skeleton varied_skeleton(const Skeleton& usual, const ActorOptions& options, Random& random) {
  Skeleton skeleton = scaled_template(usual, options.scale);
  const JointIndex ankle = legs_of(skeleton)[0].ankle;
  const double ankle_height = skeleton.rest_position(ankle).y();
  std::vector<double> stretch(skeleton.size(), 1);
  for (JointIndex joint = 1; joint < skeleton.size(); ++joint) {
    const JointIndex twin = template_of(skeleton).segments[joint].twin;
    stretch[joint] =
        twin < joint ? stretch[twin] : 1 + options.proportion_variation * random.uniform(-1, 1);
    skeleton.joints[joint].offset *= stretch[joint];
  }
  skeleton.joints[0].offset.y() += ankle_height - skeleton.rest_position(ankle).y();
  return skeleton;
}

void add_finger_markers(Actor& actor, int count, Random& random) {
  actor.skeleton = with_fingers(actor.skeleton);
  for (const HandModel& hand : hands_of(actor)) {
    const char* side = template_of(actor.skeleton).segments[hand.hand].side > 0 ? "L" : "R";
    // In the template's order.
    constexpr std::array kFingers{"MID", "IDX", "RNG", "PNK", "THM"};
    for (const HandModel::Bone& bone : hand.bones) {
      const bool is_last = actor.skeleton[bone.joint].tip.has_value();
      const bool is_between = bone.finger == 0 || bone.finger == 2;
      if (is_last ? count == 3 && is_between : count < 10 || bone.parent != kNoJoint) continue;
      actor.markers.push_back(
          {std::string(side).append(kFingers.at(bone.finger)).append(is_last ? "6" : "3"),
           bone.joint,
           finger_place(actor.skeleton, bone.joint, random.uniform(0.5, 0.8)) +
               random.normal3(0.001)});
    }
  }
}

}  // namespace

Actor make_actor(const MarkerSet& set, const ActorOptions& options) {
  Random random(options.seed);
  Actor actor{"Performer", varied_skeleton(set.skeleton, options, random), set.markers};
  for (WornMarker& marker : actor.markers) {
    // A marker keeps its share of the way along its bone.
    const Vec3 usual_bone = options.scale * set.skeleton.bone(marker.bone);
    marker.offset *= options.scale;
    marker.offset += (actor.skeleton.bone(marker.bone) - usual_bone) *
                     (marker.offset.dot(usual_bone) / usual_bone.squaredNorm());
    const double distance = options.misplacement_m * std::cbrt(random.uniform());
    marker.offset += distance * random.direction();
  }
  if (options.finger_markers > 0) add_finger_markers(actor, options.finger_markers, random);
  free_marked_joints(actor);
  return actor;
}

MarkerTake record_markers(const Actor& actor, const Motion& motion, double noise_m,
                          std::uint64_t seed) {
  Random random(seed);
  MarkerTake take{.rate = motion.rate, .frame_count = motion.frames.size()};
  for (const WornMarker& marker : actor.markers) take.names.push_back(marker.name);
  take.samples.reserve(take.frame_count * take.names.size());
  for (const PoseFrame& frame : motion.frames) {
    for (const Vec3& position : marker_positions(actor, frame.pose)) {
      take.samples.emplace_back(position + random.normal3(noise_m));
    }
  }
  return take;
}

}  // namespace sinew::sim
