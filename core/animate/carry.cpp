#include "core/animate/carry.hpp"

#include <Eigen/Eigenvalues>

#include "core/body/skeleton_template.hpp"
#include "core/math/capsule.hpp"
#include "core/math/rotation.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core::animate {
namespace {

// A palm holds a prop within the first distance of a line between two of its markers, and not at
// all past the second.
constexpr double kPalmHoldsM = 0.12;
constexpr double kPalmFreeM = 0.22;

double firmness(const Vec3& palm_on_prop, const Prop& prop) {
  double distance = HUGE_VAL;
  for (const Vec3& from : prop.offsets) {
    for (const Vec3& to : prop.offsets)
      distance = std::min(distance,
                          (Capsule{from, to}.nearest_on_axis(palm_on_prop) - palm_on_prop).norm());
  }
  return closeness(distance, kPalmHoldsM, kPalmFreeM);
}

struct PropGrip {
  JointIndex hand = 0;
  Rigid3 world_from_hand;
  double firmness = 0;
};

std::vector<PropGrip> grips_on(const Skeleton& skeleton, const Pose& pose, const Prop& prop,
                               const Rigid3& world_from_prop) {
  std::vector<PropGrip> grips;
  for (const BodyPart& part : template_of(skeleton).parts) {
    if (!part.is_limb() || part.is_leg) continue;
    const Rigid3 hand = world_from_joint(skeleton, pose, part.end);
    const Vec3 palm = hand * Vec3(0.3 * skeleton[part.end].offset);
    const double held = firmness(world_from_prop.inverse() * palm, prop);
    if (held > 0) grips.push_back({part.end, hand, held});
  }
  return grips;
}

Rigid3 carried(const Skeleton& skeleton, std::span<const PropGrip> grips, const Pose& pose,
               const Rigid3& was) {
  double total = 0;
  for (const PropGrip& grip : grips) total += grip.firmness;
  Vec3 shift = Vec3::Zero();
  Vec3 turn = Vec3::Zero();
  for (const auto& [hand, before, held] : grips) {
    const Rigid3 place = world_from_joint(skeleton, pose, hand) * before.inverse() * was;
    const double share = held / std::max(total, 1.0);
    shift += share * (place.translation - was.translation);
    turn += share * log_rotation(place.rotation * was.rotation.conjugate());
  }
  return {exp_rotation(turn) * was.rotation, was.translation + shift};
}

}  // namespace

std::vector<Motion> prop_motions(const Motion& motion, std::span<const Prop> props) {
  std::vector<Motion> motions;
  for (std::size_t p = 0; p < props.size(); ++p) {
    Motion& own = motions.emplace_back(
        Motion{.rate = motion.rate, .start = motion.start, .is_cycle = motion.is_cycle});
    own.skeleton.joints.push_back({.name = props[p].name, .tip = props[p].offsets[0]});
    for (const PoseFrame& frame : motion.frames) {
      const Rigid3 place = frame.props[p].value_or(Rigid3());
      own.frames.push_back({.pose = {place.translation, {place.rotation}}});
    }
  }
  return motions;
}

void attach_props(std::span<const Motion> props, Motion& motion) {
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    motion.frames[f].props.clear();
    for (const Motion& prop : props) {
      const Pose& pose = prop.frames[std::min(f, prop.frames.size() - 1)].pose;
      motion.frames[f].props.emplace_back(Rigid3{pose.rotations[0], pose.root_position});
    }
  }
}

void carry_props(const Skeleton& skeleton, const Pose& before, std::span<const Prop> props,
                 PoseFrame& frame) {
  for (std::size_t p = 0; p < props.size(); ++p) {
    if (std::optional<Rigid3>& place = frame.props[p])
      place = carried(skeleton, grips_on(skeleton, before, props[p], *place), frame.pose, *place);
  }
}

void fill_props(Motion& motion, std::span<const Prop> props) {
  std::vector<PoseFrame>& frames = motion.frames;
  for (std::size_t p = 0; p < props.size(); ++p) {
    for (const FrameRange& gap :
         ranges_where(frames.size(), [&](std::size_t f) { return !frames[f].props[p]; })) {
      if (gap.size() == frames.size()) break;
      const PoseFrame& known = frames[gap.begin > 0 ? gap.begin - 1 : gap.end];
      std::vector<PropGrip> grips =
          grips_on(motion.skeleton, known.pose, props[p], *known.props[p]);
      // Two hands go different ways, so one keeps it.
      std::ranges::sort(grips, std::greater(), &PropGrip::firmness);
      grips.resize(!grips.empty() && grips[0].firmness > 0.5 ? 1 : 0);
      for (PropGrip& grip : grips) grip.firmness = 1;
      for (std::size_t f = gap.begin; f < gap.end; ++f)
        frames[f].props[p] = carried(motion.skeleton, grips, frames[f].pose, *known.props[p]);
    }
  }
}

double share_held(const Motion& motion, std::span<const Prop> props, std::size_t prop) {
  double sum = 0;
  for (const PoseFrame& frame : motion.frames) {
    for (const PropGrip& grip :
         grips_on(motion.skeleton, frame.pose, props[prop], frame.props[prop].value_or(Rigid3())))
      sum += grip.firmness;
  }
  return sum / static_cast<double>(motion.frames.size());
}

void turn_mirrored_props(Motion& motion, std::span<const Prop> props) {
  for (std::size_t p = 0; p < props.size(); ++p) {
    Mat3 spread = Mat3::Zero();
    for (const Vec3& offset : props[p].offsets) spread += offset * offset.transpose();
    Eigen::SelfAdjointEigenSolver<Mat3> axes;
    const Vec3 thinnest = axes.computeDirect(spread).eigenvectors().col(0);
    const Quat turn(Mat3(Vec3(-1, 1, 1).asDiagonal() *
                         (Mat3::Identity() - 2 * thinnest * thinnest.transpose())));
    for (PoseFrame& frame : motion.frames) {
      if (frame.props[p]) frame.props[p]->rotation *= turn;
    }
  }
}

}  // namespace sinew::inline core::animate
