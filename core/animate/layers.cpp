#include "core/animate/layers.hpp"

#include "core/animate/carry.hpp"
#include "core/animate/cycle.hpp"
#include "core/animate/poses.hpp"
#include "core/animate/replant.hpp"
#include "core/contact/foot_planter.hpp"
#include "core/ik/two_bone_ik.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/travel.hpp"

namespace sinew::inline core::animate {
namespace {

// A foot that leaves the ground comes under the layers within this time.
constexpr double kLiftOffS = 0.2;
// The floor stops a part gently, and lets it in this far at most.
constexpr double kFloorGiveM = 0.002;
// Flesh is only known roughly, and gives.
constexpr double kFirmShareOfCapsule = 0.6;
// A knee or an elbow this near the line between its limb's ends is all but straight.
constexpr double kStraightLimbM = 0.02;
// The foot planter has forgotten a cycle's ends after this time.
constexpr double kLayerRunUpS = 0.5;

// 1 while a foot is held, and 0 once it is well away from that.
std::vector<double> groundedness(const Motion& motion, std::size_t foot) {
  std::vector<double> near(motion.frames.size());
  const double step = 1 / (kLiftOffS * motion.rate);
  for (std::size_t f = 0; f < near.size(); ++f)
    near[f] =
        motion.frames[f].feet[foot].hold != FootHold::kNone ? 1 : (f > 0 ? near[f - 1] : 0) - step;
  // Both ends of a short step count, so that there is no corner where they meet.
  double coming = 0;
  for (std::size_t f = near.size(); f-- > 0;) {
    coming = near[f] == 1 ? 1 : coming - step;
    near[f] = 1 - (1 - ease(near[f])) * (1 - ease(coming));
  }
  return near;
}

Rigid3 between(const Rigid3& from, const Rigid3& to, double share) {
  return {mix_rotations(from.rotation, to.rotation, share),
          from.translation + share * (to.translation - from.translation)};
}

using FootPlaces = std::array<Rigid3, kMostFeet>;

class Layerer {
 public:
  // A cycle has `margin` frames of other laps at each end.
  Layerer(Motion& motion, const Layering& layering, double scale, std::size_t margin)
      : motion_(motion),
        margin_(margin),
        skeleton_(motion.skeleton),
        layering_(layering),
        scale_(scale),
        legs_(legs_of(skeleton_)),
        capsules_(capsules_of(skeleton_)),
        planter_(skeleton_, motion.rate) {
    for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
      steady_.push_back(steady_foot(motion, foot));
      grounded_.push_back(groundedness(motion, foot));
    }
    std::erase_if(capsules_, [&](const SegmentCapsule& part) {
      using enum SegmentRole;
      return std::ranges::count(std::array{kFoot, kForearm, kHand}, role_of(skeleton_, part.bone)) >
             0;
    });
  }

  void apply(std::span<const Prop> props) {
    for (const Reach& reach : layering_.reaches)
      pins_.push_back(reach.pin_s ? pinned_place(reach) : Vec3::Zero());
    for (std::size_t f = 0; f < motion_.frames.size(); ++f) {
      const Pose before = props.empty() ? Pose() : motion_.frames[f].pose;
      edit(f);
      carry_props(skeleton_, before, props, motion_.frames[f]);
    }
  }

 private:
  double time_of(std::size_t f) const {
    const auto steps = static_cast<double>(motion_.frames.size() - 2 * margin_ - 1);
    const double frame = static_cast<double>(f) - static_cast<double>(margin_);
    return (frame < 0 || frame > steps ? frame - steps * std::floor(frame / steps) : frame) /
           motion_.rate;
  }

  const BodyPart& limb_of(const Reach& reach) const {
    return template_of(skeleton_).parts[reach.limb];
  }
  std::size_t foot_of(const Reach& reach) const {
    return std::ranges::find(legs_, limb_of(reach).end, &Leg::ankle) - legs_.begin();
  }

  void bend(const BodyPart& limb, const Vec3& goal, double weight, Pose& pose) const {
    bend_limb(skeleton_, {limb.root, limb.middle, limb.end}, hinge_axis(skeleton_, pose, limb),
              goal, weight, pose);
  }

  Vec3 pinned_place(const Reach& reach) const {
    const std::size_t f = std::clamp<double>(std::round(*reach.pin_s * motion_.rate), 0,
                                             motion_.frames.size() - 2 * margin_ - 1) +
                          margin_;
    PoseFrame frame = motion_.frames[f];
    const FootPlaces feet = add_layers(f, frame);
    if (reach.swivels)
      return world_from_joint(skeleton_, frame.pose, limb_of(reach).middle).translation;
    return limb_of(reach).is_leg
               ? feet[foot_of(reach)].translation
               : world_from_joint(skeleton_, frame.pose, limb_of(reach).end).translation;
  }

  // Gives where the feet belong.
  FootPlaces add_layers(std::size_t f, PoseFrame& frame) const {
    const double time_s = time_of(f);
    Pose& pose = frame.pose;
    FootPlaces feet;
    std::array<double, kMostFeet> kept{};
    for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
      feet[foot] = world_from_joint(skeleton_, pose, legs_[foot].ankle);
      kept[foot] = grounded_[foot][f];
    }
    for (const Layer& layer : layering_.layers) {
      const double weight = layer.weight.at(time_s);
      if (weight == 0) continue;
      Quat& rotation = pose.rotations[layer.joint];
      if (layer.rotation) {
        const Quat keyed = layer.rotation->rotation(time_s);
        rotation = layer.replaces ? rotation.slerp(weight, keyed)
                                  : exp_rotation(weight * log_rotation(keyed)) * rotation;
      }
      if (layer.position)
        pose.root_position += weight * (layer.position->vector(time_s) / scale_ -
                                        (layer.replaces ? 1 : 0) * pose.root_position);
      for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
        if (layer.keeps_feet || !skeleton_.is_below(legs_[foot].ankle, layer.joint)) continue;
        kept[foot] *= 1 - weight;
        frame.feet[foot] = {};
      }
    }
    keep_limits(pose);
    for (std::size_t foot = 0; foot < legs_.size(); ++foot) {
      const Rigid3 layered = steady_[foot][f] * feet[foot].inverse() *
                             world_from_joint(skeleton_, pose, legs_[foot].ankle);
      feet[foot] = between(layered, steady_[foot][f], kept[foot]);
    }
    return feet;
  }

  void keep_limits(Pose& pose) const {
    for (JointIndex j = 1; j < skeleton_.size(); ++j) skeleton_[j].limits.clamp(pose.rotations[j]);
  }

  Vec3 goal_of(const Reach& reach, const Vec3& place, double time_s) const {
    if (reach.position) return reach.position->vector(time_s) / scale_;
    if (reach.offset) return place + reach.offset->vector(time_s) / scale_;
    return pins_[&reach - layering_.reaches.data()];
  }

  // As far as the limits of the limb's two ends allow, since a clamp would move its end.
  void swivel(const Reach& reach, double time_s, Pose& pose) const {
    const double weight = reach.weight.at(time_s);
    if (weight == 0) return;
    keep_limits(pose);
    const BodyPart& limb = limb_of(reach);
    const Rigid3 root = world_from_joint(skeleton_, pose, limb.root);
    const Rigid3 end = world_from_joint(skeleton_, pose, limb.end);
    const Vec3 middle = world_from_joint(skeleton_, pose, limb.middle).translation;
    const Vec3 axis = (end.translation - root.translation).normalized();
    const auto across = [&](const Vec3& point) { return axis.cross(point - root.translation); };
    const Vec3 from = across(middle);
    const Vec3 to = across(goal_of(reach, middle, time_s));
    // A straight limb points its knee nowhere, so the turn fades out there.
    const double angle = weight * ease(from.norm() / kStraightLimbM) *
                         std::atan2(axis.dot(from.cross(to)), from.dot(to));
    const std::array was{pose.rotations[limb.root], pose.rotations[limb.end]};
    const auto turn_by = [&](double share) {
      pose.rotations[limb.root] = was[0] * about(root.rotation.conjugate() * axis, share * angle);
      pose.rotations[limb.end] = was[1] * about(end.rotation.conjugate() * axis, -share * angle);
      return std::ranges::all_of(std::array{limb.root, limb.end}, [&](JointIndex j) {
        Quat clamped = pose.rotations[j];
        skeleton_[j].limits.clamp(clamped);
        return clamped.angularDistance(pose.rotations[j]) < 1e-4;
      });
    };
    if (turn_by(1)) return;
    double allowed = 0;
    for (int halving = 1; halving <= 10; ++halving) {
      if (turn_by(allowed + std::ldexp(1, -halving))) allowed += std::ldexp(1, -halving);
    }
    turn_by(allowed);
  }

  void reach_with(bool feet_now, double time_s, PoseFrame& frame, FootPlaces& feet) const {
    for (const Reach& reach : layering_.reaches) {
      const double weight = limb_of(reach).is_leg == feet_now ? reach.weight.at(time_s) : 0;
      if (weight == 0 || reach.swivels) continue;
      const Vec3 place =
          feet_now ? feet[foot_of(reach)].translation
                   : world_from_joint(skeleton_, frame.pose, limb_of(reach).end).translation;
      const Vec3 goal = goal_of(reach, place, time_s);
      if (feet_now) {
        feet[foot_of(reach)].translation += weight * (goal - place);
        frame.feet[foot_of(reach)] = {};
      } else {
        bend(limb_of(reach), goal, weight, frame.pose);
      }
    }
  }

  void lift_foot(const Pose& pose, const Leg& leg, Rigid3& foot) const {
    const Vec3 tip = leg.ball + pose.rotations[leg.toes] * skeleton_.bone(leg.toes);
    const double lowest =
        std::min({(foot * leg.heel).y(), (foot * leg.ball).y(), (foot * tip).y()});
    foot.translation.y() += soft_excess(-lowest, kFloorGiveM);
  }

  bool lift_body(Pose& pose) {
    forward_kinematics(skeleton_, pose, world_);
    double sunk = 0;
    for (const auto& [bone, capsule] : capsules_) {
      const double lowest =
          std::min((world_[bone] * capsule.from).y(), (world_[bone] * capsule.to).y());
      sunk = std::max(sunk, kFirmShareOfCapsule * capsule.radius - lowest);
    }
    pose.root_position.y() += soft_excess(sunk, 5 * kFloorGiveM);
    return sunk > 0;
  }

  void lift_hand(Pose& pose, const BodyPart& arm) const {
    const JointIndex wrist = arm.end;
    const Rigid3 hand = world_from_joint(skeleton_, pose, wrist);
    const double sunk = 0.01 - std::min(hand.translation.y(), (hand * skeleton_.bone(wrist)).y());
    if (sunk <= 0) return;
    const Vec3 goal = hand.translation + soft_excess(sunk, kFloorGiveM) * Vec3::UnitY();
    bend(arm, goal, ease(sunk / 0.01), pose);
  }

  // A limb at its limits may not have got clear.
  void lift_what_is_left(Pose& pose) {
    forward_kinematics(skeleton_, pose, world_);
    double lowest = HUGE_VAL;
    for (JointIndex j = 0; j < skeleton_.size(); ++j)
      lowest = std::min({lowest, world_[j].position.y(),
                         (world_[j] * skeleton_[j].tip.value_or(Vec3::Zero())).y()});
    pose.root_position.y() += soft_excess(-lowest - kFloorGiveM, kFloorGiveM / 4);
  }

  void edit(std::size_t f) {
    PoseFrame& frame = motion_.frames[f];
    FootPlaces feet = add_layers(f, frame);
    reach_with(true, time_of(f), frame, feet);
    for (std::size_t foot = 0; foot < legs_.size(); ++foot)
      lift_foot(frame.pose, legs_[foot], feet[foot]);
    planter_.place(frame, feet);
    for (int pass = 0; pass < 4 && lift_body(frame.pose); ++pass) planter_.place(frame, feet);
    reach_with(false, time_of(f), frame, feet);
    for (const Reach& reach : layering_.reaches) {
      if (reach.swivels) swivel(reach, time_of(f), frame.pose);
    }
    for (const BodyPart& part : template_of(skeleton_).parts) {
      if (part.is_limb() && !part.is_leg) lift_hand(frame.pose, part);
    }
    keep_limits(frame.pose);
    lift_what_is_left(frame.pose);
  }

  Motion& motion_;
  std::size_t margin_;
  const Skeleton& skeleton_;
  const Layering& layering_;
  double scale_;
  std::vector<Leg> legs_;
  std::vector<SegmentCapsule> capsules_;
  FootPlanter planter_;
  std::vector<std::vector<Rigid3>> steady_;
  std::vector<std::vector<double>> grounded_;
  // One for each reach.
  std::vector<Vec3> pins_;
  std::vector<Placement> world_;
};

}  // namespace

Vec3 hinge_axis(const Skeleton& skeleton, const Pose& pose, const BodyPart& limb) {
  return world_from_joint(skeleton, pose, limb.root).rotation * flexion_axis(skeleton[limb.middle]);
}

void apply_layers(Motion& motion, const Layering& layering, double scale,
                  std::span<const Prop> props) {
  const std::size_t margin = motion.is_cycle ? std::ceil(kLayerRunUpS * motion.rate) : 0;
  if (margin > 0) motion = with_laps(motion, lap_of(motion, 0), margin);
  Layerer(motion, layering, scale, margin).apply(props);
  if (margin > 0) drop_laps(motion, margin);
}

}  // namespace sinew::inline core::animate
