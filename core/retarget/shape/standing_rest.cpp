#include "core/retarget/shape/standing_rest.hpp"

#include <algorithm>

#include "core/math/statistics.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core {
namespace {

constexpr std::size_t kRestSamples = 1500;
// Joints are mostly built along axes, so an estimate this near to that is taken to be that.
constexpr double kAxisSnap = radians(15);
// The mean sine of a limb's bend from which its hinge is believed.
constexpr double kTellingBend = 0.15;
// A foot that stands further than this from how its zero pose has it is on tiptoe.
constexpr double kMostFootTilt = radians(22);
// In leg lengths: a standing ankle's speed, and how far the sole is below the toes and the ankle.
constexpr double kRestingFootSpeed = 0.12;
constexpr double kToeThickness = 0.024;
constexpr double kAnkleHeight = 0.09;

// The frame whose Y is along `y`, with X as near to `x` as it can be.
Quat frame_with(const Vec3& x, const Vec3& y) {
  const Quat upright = shortest_arc(Vec3::UnitY(), y);
  const Vec3 local = upright.conjugate() * x;
  return upright * about(Vec3::UnitY(), std::atan2(-local.z(), local.x()));
}

Quat snapped_to_axes(const Quat& rotation, double within) {
  const auto nearest = [](const Vec3& vector) {
    Eigen::Index axis = 0;
    vector.cwiseAbs().maxCoeff(&axis);
    return Vec3(std::copysign(1.0, vector[axis]) * Vec3::Unit(axis));
  };
  const Quat snapped =
      frame_with(nearest(rotation * Vec3::UnitX()), nearest(rotation * Vec3::UnitY()));
  return snapped.angularDistance(rotation) < within ? snapped : rotation;
}

// Finds each joint's rotation in the world when the body stands in a T-pose.
class RestFinder {
 public:
  RestFinder(const Motion& motion, const Anatomy& body)
      : motion_(motion), body_(body), rotations_(motion.skeleton.size(), Quat::Identity()) {
    frames_ = spaced_indices(motion.frames.size(), kRestSamples);
    for (const std::size_t f : frames_)
      place_joints(motion.skeleton, motion.frames[f].pose, poses_.emplace_back());
  }

  std::vector<Quat> find() {
    std::vector<Rigid3> zero;
    place_joints(motion_.skeleton, rest_pose(motion_.skeleton), zero);
    const Quat standing = snapped_to_axes(trunk_frame(zero), radians(25)).conjugate();
    zero_stands_ = stands(standing);
    for (const JointIndex j : body_.order)
      rotations_[j] = zero_stands_ ? standing : mean_rotation(j);
    for (std::size_t side = 0; side < 2; ++side) {
      find_arm(side);
      find_leg(body_.sides[side]);
    }
    for (JointIndex j = 1; j < rotations_.size(); ++j) {
      if (!body_.has(j)) rotations_[j] = rotations_[motion_.skeleton[j].parent];
    }
    return std::move(rotations_);
  }

 private:
  using World = std::vector<Rigid3>;

  Quat trunk_frame(const World& pose) const {
    const auto at = [&](std::size_t side, LimbJoints Anatomy::Side::* limb) {
      return pose[(body_.sides[side].*limb).upper].translation;
    };
    const auto arm = &Anatomy::Side::arm;
    const auto leg = &Anatomy::Side::leg;
    return frame_with(at(0, leg) - at(1, leg), at(0, arm) + at(1, arm) - at(0, leg) - at(1, leg));
  }

  // Whether the zero pose, turned so, is someone standing.
  bool stands(const Quat& rotation) const {
    const auto along = [&](JointIndex joint, const Vec3& line, double slack_degrees) {
      return radians_apart(rotation * body_.rest_offset[joint], line) < radians(slack_degrees);
    };
    for (std::size_t side = 0; side < 2; ++side) {
      const auto& [arm, leg, clavicle, toes, fingers, twists] = body_.sides[side];
      if (!along(leg.lower, -Vec3::UnitY(), 40) || !along(leg.end, -Vec3::UnitY(), 40) ||
          !along(arm.lower, outward(side) - 0.7 * Vec3::UnitY(), 70) ||
          (toes != kNoJoint && !along(toes, Vec3(0, -0.5, 1), 50)))
        return false;
    }
    return along(body_.head(), Vec3::UnitY(), 60);
  }

  template <class Reference>
  Quat mean_against(JointIndex joint, std::span<const World> poses, Reference reference) const {
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    for (const World& pose : poses) {
      const Quat rotation = reference(pose).conjugate() * pose[joint].rotation;
      sum += std::copysign(1.0, sum.dot(rotation.coeffs())) * rotation.coeffs();
    }
    return Quat(sum).normalized();
  }

  // A joint's usual pose is taken as its rest: against the trunk, or against the part above it.
  Quat mean_rotation(JointIndex joint) const {
    const auto trunk = [&](const World& pose) { return trunk_frame(pose); };
    return snapped_to_axes(mean_against(joint, poses_, trunk), kAxisSnap);
  }
  Quat mean_on_leader(JointIndex joint, std::span<const World> poses) const {
    const JointIndex leader = body_.leader[joint];
    return mean_against(joint, poses, [&](const World& pose) {
      return pose[leader].rotation * rotations_[leader].conjugate();
    });
  }

  // Lays the bone that ends at `next` along `line`, and rolls it so that the limb folds about
  // `hinge`.
  void lay_bone(const LimbJoints& limb, JointIndex next, const Vec3& line, const Vec3& hinge) {
    const JointIndex joint = body_.leader[next];
    Vec3 bone = Vec3::Zero();
    Vec3 folds = Vec3::Zero();
    for (const World& pose : poses_) {
      const auto to = [&](JointIndex end) -> Vec3 {
        return (pose[end].translation - pose[body_.leader[end]].translation).normalized();
      };
      const Vec3 fold = to(limb.lower).cross(to(limb.end));
      bone += pose[joint].rotation.conjugate() * to(next);
      folds += pose[joint].rotation.conjugate() * fold * fold.norm();
    }
    if (folds.norm() > square(kTellingBend) * static_cast<double>(poses_.size())) {
      rotations_[joint] = frame_with(hinge, line) * frame_with(folds, bone).conjugate();
    } else {
      rotations_[joint] = shortest_arc(rotations_[joint] * bone, line) * rotations_[joint];
    }
  }

  void find_arm(std::size_t index) {
    const Anatomy::Side& side = body_.sides[index];
    const Vec3 out = outward(index);
    const auto laid = [&](const Quat& rotation, JointIndex next) {
      return shortest_arc(rotation * body_.rest_offset[next], out) * rotation;
    };
    const Quat unrolled = laid(rotations_[side.arm.upper], side.arm.lower);
    for (const JointIndex next : {side.arm.lower, side.arm.end})
      lay_bone(side.arm, next, out, out.cross(Vec3::UnitZ()));
    Quat& hand = rotations_[side.arm.end];
    if (!zero_stands_) {
      hand = snapped_to_axes(mean_on_leader(side.arm.end, poses_), kAxisSnap);
    } else {
      // An elbow that folds upward belongs to a palm that faces forward.
      const bool rolled = unrolled.angularDistance(rotations_[side.arm.upper]) > radians(50);
      hand = laid(rolled ? rotations_[side.arm.upper] : unrolled, side.arm.end);
    }
    for (const Anatomy::Twist& twist : side.twists)
      rotations_[twist.joint] = rotations_[side.arm.lower];
    for (const Anatomy::Finger& finger : side.fingers) {
      for (const JointIndex joint : finger) {
        if (joint != kNoJoint) rotations_[joint] = hand;
      }
    }
  }

  std::vector<World> standing_on(const LimbJoints& leg) const {
    const double length = body_.rest_offset[leg.lower].norm() + body_.rest_offset[leg.end].norm();
    const auto span = static_cast<std::size_t>(std::ceil(0.04 * motion_.rate));
    const auto ankle = [&](std::size_t f) {
      const Pose& pose = motion_.frames[std::min(f, motion_.frames.size() - 1)].pose;
      return world_from_joint(motion_.skeleton, pose, leg.end).translation;
    };
    std::vector<World> standing;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      const std::size_t f = frames_[i];
      const double speed = (ankle(f + span) - ankle(f - std::min(f, span))).norm() * motion_.rate /
                           static_cast<double>(2 * span);
      const Vec3 shin = poses_[i][leg.lower].translation - poses_[i][leg.end].translation;
      if (speed < kRestingFootSpeed * length && radians_apart(shin, Vec3::UnitY()) < radians(40))
        standing.push_back(poses_[i]);
    }
    return standing;
  }

  void find_leg(const Anatomy::Side& side) {
    const LimbJoints& leg = side.leg;
    for (const JointIndex next : {leg.lower, leg.end})
      lay_bone(leg, next, -Vec3::UnitY(), Vec3::UnitX());
    Quat& foot = rotations_[leg.end];
    if (zero_stands_) {
      // Legs that are splayed far have taken their feet with them.
      const Vec3 whole = foot * (body_.rest_offset[leg.lower] + body_.rest_offset[leg.end]);
      if (radians_apart(whole, -Vec3::UnitY()) > radians(14))
        foot = shortest_arc(whole, -Vec3::UnitY()) * foot;
    } else {
      foot = mean_on_leader(leg.end, poses_);
    }
    const std::vector<World> standing = standing_on(leg);
    Vec3 up;
    for (int axis = 0; axis < 3; ++axis) {
      std::vector<double> parts;
      parts.reserve(standing.size());
      for (const World& pose : standing)
        parts.push_back((foot * (pose[leg.end].rotation.conjugate() * Vec3::UnitY()))[axis]);
      up[axis] = median(parts);
    }
    if (!zero_stands_ || radians_apart(up, Vec3::UnitY()) < kMostFootTilt)
      foot = shortest_arc(up, Vec3::UnitY()) * foot;
    if (side.toes == kNoJoint) return;
    if (!zero_stands_)
      foot = shortest_arc(level_part(foot * body_.rest_offset[side.toes]), Vec3::UnitZ()) * foot;
    rotations_[side.toes] =
        zero_stands_ ? foot : mean_on_leader(side.toes, standing.empty() ? poses_ : standing);
  }

  const Motion& motion_;
  const Anatomy& body_;
  std::vector<std::size_t> frames_;
  std::vector<World> poses_;
  bool zero_stands_ = false;
  std::vector<Quat> rotations_;
};

void stand_at_origin(Skeleton& skeleton, const Anatomy& body) {
  const std::vector<Vec3> rest = rest_positions(skeleton);
  const auto& [hip, knee, ankle] = body.sides[0].leg;
  const double leg = (rest[hip] - rest[knee]).norm() + (rest[knee] - rest[ankle]).norm();
  const JointIndex toes = body.sides[0].toes;
  const double sole = toes == kNoJoint
                          ? rest[ankle].y() - kAnkleHeight * leg
                          : std::min(rest[toes].y(), rest[ankle].y()) - kToeThickness * leg;
  skeleton.joints[0].offset -= Vec3(rest[body.hips()].x(), sole, rest[body.hips()].z());
}

}  // namespace

void rest_in_t_pose(Motion& motion, const BoneMap& bones) {
  Skeleton& skeleton = motion.skeleton;
  const Anatomy body(Character{.skeleton = skeleton, .bones = bones});
  const std::vector<Quat> to_rest = RestFinder(motion, body).find();
  const auto above = [&](JointIndex j) {
    return j == 0 ? Quat::Identity() : to_rest[skeleton[j].parent];
  };
  for (PoseFrame& frame : motion.frames) {
    std::vector<Quat>& rotations = frame.pose.rotations;
    for (JointIndex j = 0; j < skeleton.size(); ++j)
      rotations[j] = above(j) * rotations[j] * to_rest[j].conjugate();
    for (Shift& shift : frame.pose.shifts) shift.by = above(shift.joint) * shift.by;
  }
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    Joint& joint = skeleton.joints[j];
    joint.offset = above(j) * joint.offset;
    if (joint.tip) joint.tip = to_rest[j] * *joint.tip;
  }
  stand_at_origin(skeleton, body);
}

}  // namespace sinew::inline core
