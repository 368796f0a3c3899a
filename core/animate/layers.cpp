#include "core/animate/layers.hpp"

#include "core/animate/poses.hpp"
#include "core/animate/replant.hpp"
#include "core/retarget/turns.hpp"
#include "core/solve/foot_planter.hpp"

namespace sinew::animate {
namespace {

// A foot that leaves the ground comes under the layers within this time.
constexpr double kLiftOffS = 0.2;
// The floor stops a part gently, and lets it in this far at most.
constexpr double kFloorGiveM = 0.002;
// Flesh is only known roughly, and gives.
constexpr double kFirmShareOfFlesh = 0.6;

// 1 while a foot is held, and 0 once it is well away from that.
std::vector<double> groundedness(const Motion& motion, std::size_t side) {
  std::vector<double> near(motion.frames.size());
  const double step = 1 / (kLiftOffS * motion.rate);
  for (std::size_t f = 0; f < near.size(); ++f)
    near[f] =
        motion.frames[f].feet[side].hold != FootHold::kNone ? 1 : (f > 0 ? near[f - 1] : 0) - step;
  // Both ends of a short step count, so that there is no corner where they meet.
  double coming = 0;
  for (std::size_t f = near.size(); f-- > 0;) {
    coming = near[f] == 1 ? 1 : coming - step;
    near[f] = 1 - (1 - ease(near[f])) * (1 - ease(coming));
  }
  return near;
}

Rigid3 between(const Rigid3& from, const Rigid3& to, double share) {
  return {mix_turns(from.rotation, to.rotation, share),
          from.translation + share * (to.translation - from.translation)};
}

class Layerer {
 public:
  Layerer(Motion& motion, const Layering& layering, double scale)
      : motion_(motion),
        figure_(motion.skeleton),
        layering_(layering),
        scale_(scale),
        legs_(legs_of(figure_)),
        flesh_(flesh_of(figure_)),
        planter_(figure_, motion.rate),
        steady_{steady_foot(motion, 0), steady_foot(motion, 1)},
        grounded_{groundedness(motion, 0), groundedness(motion, 1)} {
    for (std::size_t side = 0; side < 2; ++side)
      std::ranges::transform(limb_names(false, side), arms_[side].begin(),
                             [&](const std::string& name) { return figure_.index_of(name); });
    std::erase_if(flesh_, [&](const Flesh& part) {
      return part.bone == legs_[0].ankle || part.bone == legs_[1].ankle ||
             figure_.is_below(part.bone, arms_[0][1]) || figure_.is_below(part.bone, arms_[1][1]);
    });
  }

  void apply() {
    for (const Reach& reach : layering_.reaches)
      pins_.push_back(reach.pin_s ? pinned_place(reach) : Vec3::Zero());
    for (std::size_t f = 0; f < motion_.frames.size(); ++f) edit(f);
  }

 private:
  JointIndex end_of(const Reach& reach) const {
    return reach.is_foot ? legs_[reach.side].ankle : arms_[reach.side][2];
  }

  Vec3 pinned_place(const Reach& reach) const {
    const std::size_t f =
        std::clamp<double>(std::round(*reach.pin_s * motion_.rate), 0, motion_.frames.size() - 1);
    PoseFrame frame = motion_.frames[f];
    const std::array<Rigid3, 2> feet = add_layers(f, frame);
    return reach.is_foot ? feet[reach.side].translation
                         : world_from_joint(figure_, frame.pose, end_of(reach)).translation;
  }

  // Gives where the feet belong.
  std::array<Rigid3, 2> add_layers(std::size_t f, PoseFrame& frame) const {
    const double time_s = f / motion_.rate;
    Pose& pose = frame.pose;
    std::array<Rigid3, 2> feet;
    for (std::size_t side = 0; side < 2; ++side)
      feet[side] = world_from_joint(figure_, pose, legs_[side].ankle);
    std::array kept{grounded_[0][f], grounded_[1][f]};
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
      for (std::size_t side = 0; side < 2; ++side) {
        if (layer.keeps_feet || !figure_.is_below(legs_[side].ankle, layer.joint)) continue;
        kept[side] *= 1 - weight;
        frame.feet[side] = {};
      }
    }
    keep_limits(pose);
    for (std::size_t side = 0; side < 2; ++side) {
      const Rigid3 layered = steady_[side][f] * feet[side].inverse() *
                             world_from_joint(figure_, pose, legs_[side].ankle);
      feet[side] = between(layered, steady_[side][f], kept[side]);
    }
    return feet;
  }

  void keep_limits(Pose& pose) const {
    for (JointIndex j = 1; j < figure_.size(); ++j) figure_[j].limits.clamp(pose.rotations[j]);
  }

  void reach_with(bool feet_now, double time_s, PoseFrame& frame,
                  std::array<Rigid3, 2>& feet) const {
    for (const Reach& reach : layering_.reaches) {
      const double weight = reach.is_foot == feet_now ? reach.weight.at(time_s) : 0;
      if (weight == 0) continue;
      const Vec3 place = feet_now
                             ? feet[reach.side].translation
                             : world_from_joint(figure_, frame.pose, end_of(reach)).translation;
      Vec3 goal = pins_[&reach - layering_.reaches.data()];
      if (reach.position) goal = reach.position->vector(time_s) / scale_;
      if (reach.offset) goal = place + reach.offset->vector(time_s) / scale_;
      if (feet_now) {
        feet[reach.side].translation += weight * (goal - place);
        frame.feet[reach.side] = {};
      } else {
        bend_limb(figure_, arms_[reach.side], elbow_axis(figure_, frame.pose, reach.side), goal,
                  weight, frame.pose);
      }
    }
  }

  void lift_foot(const Pose& pose, const Leg& leg, Rigid3& foot) const {
    const Vec3 tip = leg.ball + pose.rotations[leg.toes] * figure_.bone(leg.toes);
    const double lowest =
        std::min({(foot * leg.heel).y(), (foot * leg.ball).y(), (foot * tip).y()});
    foot.translation.y() += soft_excess(-lowest, kFloorGiveM);
  }

  bool lift_body(Pose& pose) {
    forward_kinematics(figure_, pose, world_);
    double sunk = 0;
    for (const auto& [bone, capsule] : flesh_) {
      const double lowest =
          std::min((world_[bone] * capsule.from).y(), (world_[bone] * capsule.to).y());
      sunk = std::max(sunk, kFirmShareOfFlesh * capsule.radius - lowest);
    }
    pose.root_position.y() += soft_excess(sunk, 5 * kFloorGiveM);
    return sunk > 0;
  }

  void lift_hand(Pose& pose, std::size_t side) const {
    const JointIndex wrist = arms_[side][2];
    const Rigid3 hand = world_from_joint(figure_, pose, wrist);
    const double sunk = 0.01 - std::min(hand.translation.y(), (hand * figure_.bone(wrist)).y());
    if (sunk <= 0) return;
    const Vec3 goal = hand.translation + soft_excess(sunk, kFloorGiveM) * Vec3::UnitY();
    bend_limb(figure_, arms_[side], elbow_axis(figure_, pose, side), goal, ease(sunk / 0.01), pose);
  }

  // A limb at its limits may not have got clear.
  void lift_what_is_left(Pose& pose) {
    forward_kinematics(figure_, pose, world_);
    double lowest = HUGE_VAL;
    for (JointIndex j = 0; j < figure_.size(); ++j)
      lowest = std::min({lowest, world_[j].position.y(),
                         (world_[j] * figure_[j].tip.value_or(Vec3::Zero())).y()});
    pose.root_position.y() += soft_excess(-lowest - kFloorGiveM, kFloorGiveM / 4);
  }

  void edit(std::size_t f) {
    PoseFrame& frame = motion_.frames[f];
    std::array<Rigid3, 2> feet = add_layers(f, frame);
    reach_with(true, f / motion_.rate, frame, feet);
    for (std::size_t side = 0; side < 2; ++side) lift_foot(frame.pose, legs_[side], feet[side]);
    planter_.place(frame, feet);
    for (int pass = 0; pass < 4 && lift_body(frame.pose); ++pass) planter_.place(frame, feet);
    reach_with(false, f / motion_.rate, frame, feet);
    for (std::size_t side = 0; side < 2; ++side) lift_hand(frame.pose, side);
    keep_limits(frame.pose);
    lift_what_is_left(frame.pose);
  }

  Motion& motion_;
  const Skeleton& figure_;
  const Layering& layering_;
  double scale_;
  std::array<Leg, 2> legs_;
  std::array<std::array<JointIndex, 3>, 2> arms_{};
  std::vector<Flesh> flesh_;
  FootPlanter planter_;
  std::array<std::vector<Rigid3>, 2> steady_;
  std::array<std::vector<double>, 2> grounded_;
  // One for each reach.
  std::vector<Vec3> pins_;
  std::vector<Placement> world_;
};

}  // namespace

std::array<std::string, 3> limb_names(bool is_foot, std::size_t side) {
  if (is_foot) return {sided(side, "UpLeg"), sided(side, "Leg"), sided(side, "Foot")};
  return {sided(side, "Arm"), sided(side, "ForeArm"), sided(side, "Hand")};
}

Vec3 elbow_axis(const Skeleton& figure, const Pose& pose, std::size_t side) {
  const Quat arm =
      world_from_joint(figure, pose, figure.index_of(side == 0 ? "LeftArm" : "RightArm")).rotation;
  return arm * Vec3(0, side == 0 ? -1 : 1, 0);
}

void apply_layers(Motion& motion, const Layering& layering, double scale) {
  Layerer(motion, layering, scale).apply();
}

}  // namespace sinew::animate
