#include "core/animate/poses.hpp"

#include <complex>

#include "core/body/skeleton_template.hpp"
#include "core/curves/cubic.hpp"
#include "core/retarget/rotations.hpp"

namespace sinew::inline core::animate {
namespace {

// A limb straightens gently over this share of its length, where it would otherwise snap.
constexpr double kSoftReach = 0.01;

std::optional<Rigid3> prop_between(const std::optional<Rigid3>& from,
                                   const std::optional<Rigid3>& to, double share) {
  if (!from || !to) return from ? from : to;
  return Rigid3{mix_rotations(from->rotation, to->rotation, share),
                from->translation + share * (to->translation - from->translation)};
}

// The four frames round a place. Past an end, the motion goes straight on.
class FourPoses {
 public:
  FourPoses(const Motion& motion, double frame) {
    const std::size_t last = motion.frames.size() - 1;
    frame = std::clamp<double>(frame, 0, last);
    const std::size_t before = std::min<std::size_t>(frame + 1e-7, last);
    t_ = frame - before;
    at_start_ = before == 0;
    at_end_ = before + 2 > last;
    for (std::size_t i = 0; i < 4; ++i)
      frames_[i] = &motion.frames[std::min(std::max<std::size_t>(before + i, 1) - 1, last)];
  }

  bool is_on_a_frame() const { return t_ < 1e-7; }
  const PoseFrame& nearest() const { return *frames_[t_ < 0.5 ? 1 : 2]; }

  template <class Value, class Part>
  Value blend(const Part& part) const {
    const Value from = part(frames_[1]->pose);
    const Value to = part(frames_[2]->pose);
    return catmull_rom<Value>(at_start_ ? Value(2 * from - to) : part(frames_[0]->pose), from, to,
                              at_end_ ? Value(2 * to - from) : part(frames_[3]->pose), t_);
  }
  Quat rotation(JointIndex joint) const {
    const Quat& near = frames_[1]->pose.rotations[joint];
    return Quat(blend<Eigen::Vector4d>([&](const Pose& pose) -> Eigen::Vector4d {
             return std::copysign(1.0, near.dot(pose.rotations[joint])) *
                    pose.rotations[joint].coeffs();
           }))
        .normalized();
  }
  Vec3 shift(JointIndex joint) const {
    return blend<Vec3>([&](const Pose& pose) -> Vec3 {
      const auto found = std::ranges::find(pose.shifts, joint, &Shift::joint);
      return found == pose.shifts.end() ? Vec3::Zero() : found->by;
    });
  }
  std::optional<Rigid3> prop(std::size_t index) const {
    return prop_between(frames_[1]->props[index], frames_[2]->props[index], t_);
  }

  float morph(std::size_t index) const {
    const auto weight = [&](const PoseFrame* frame) {
      return index < frame->morphs.size() ? frame->morphs[index] : 0;
    };
    return std::lerp(weight(frames_[1]), weight(frames_[2]), static_cast<float>(t_));
  }

  Vec3 root_position() const {
    return blend<Vec3>([](const Pose& pose) { return pose.root_position; });
  }

 private:
  std::array<const PoseFrame*, 4> frames_{};
  double t_;
  bool at_start_, at_end_;
};

}  // namespace

PoseFrame frame_at(const Motion& motion, double frame) {
  const FourPoses poses(motion, frame);
  const PoseFrame& nearest = poses.nearest();
  PoseFrame result{{},
                   nearest.pose,
                   nearest.feet,
                   {},
                   nearest.tracked,
                   nearest.contacts,
                   nearest.morphs,
                   nearest.props};
  if (poses.is_on_a_frame()) return result;
  result.pose.root_position = poses.root_position();
  for (JointIndex j = 0; j < result.pose.rotations.size(); ++j)
    result.pose.rotations[j] = poses.rotation(j);
  for (Shift& shift : result.pose.shifts) shift.by = poses.shift(shift.joint);
  for (std::size_t p = 0; p < result.props.size(); ++p) result.props[p] = poses.prop(p);
  for (std::size_t m = 0; m < result.morphs.size(); ++m) result.morphs[m] = poses.morph(m);
  return result;
}

Rigid3 joint_at(const Motion& motion, JointIndex joint, double frame) {
  const FourPoses poses(motion, frame);
  Rigid3 place;
  for (JointIndex j = joint; j != 0; j = motion.skeleton[j].parent)
    place = Rigid3{poses.rotation(j), motion.skeleton[j].offset + poses.shift(j)} * place;
  return Rigid3{poses.rotation(0), poses.root_position()} * place;
}

void move(Pose& pose, const Rigid3& new_from_old) {
  pose.root_position = new_from_old * pose.root_position;
  pose.rotations[0] = (new_from_old.rotation * pose.rotations[0]).normalized();
}

void move(PoseFrame& frame, const Rigid3& new_from_old) {
  move(frame.pose, new_from_old);
  for (std::optional<Rigid3>& prop : frame.props) {
    if (prop) prop = new_from_old * *prop;
  }
}

void mirror(Motion& motion) {
  const Skeleton& skeleton = motion.skeleton;
  std::vector<JointIndex> twins;
  for (const Segment& segment : template_of(skeleton).segments) {
    // Optional joints are their own twins. One that the other side lacks stays as it is.
    const JointIndex j = twins.size();
    const bool is_optional = segment.twin == j && segment.side != 0;
    twins.push_back(is_optional ? skeleton.find(twin_name(skeleton[j].name)).value_or(kNoJoint)
                                : segment.twin);
  }
  const std::vector<Leg> legs = legs_of(skeleton);
  for (PoseFrame& frame : motion.frames) {
    std::vector<Quat>& rotations = frame.pose.rotations;
    for (JointIndex j = 0; j < twins.size(); ++j) {
      if (twins[j] == kNoJoint) continue;
      if (j < twins[j]) std::swap(rotations[j], rotations[twins[j]]);
      rotations[j].vec().tail<2>() *= -1;
    }
    frame.pose.root_position.x() *= -1;
    for (std::optional<Rigid3>& prop : frame.props) {
      if (!prop) continue;
      prop->translation.x() *= -1;
      prop->rotation.vec().tail<2>() *= -1;
    }
    const FootContacts feet = frame.feet;
    for (std::size_t foot = 0; foot < legs.size(); ++foot)
      frame.feet[foot] =
          feet[std::ranges::find(legs, twins[legs[foot].ankle], &Leg::ankle) - legs.begin()];
  }
}

Quat heading_rotation(double heading) { return about(Vec3::UnitY(), heading); }

double heading_of(const Quat& rotation) {
  return std::remainder(2 * std::atan2(rotation.y(), rotation.w()), 2 * kPi);
}

Rigid3 stance_of(const Pose& pose) {
  return {heading_rotation(heading_of(pose.rotations[0])), level_part(pose.root_position)};
}

PoseFrame mixed(const PoseFrame& from, const PoseFrame& to, double share) {
  PoseFrame frame = share < 0.5 ? from : to;
  frame.pose.root_position =
      from.pose.root_position + share * (to.pose.root_position - from.pose.root_position);
  for (JointIndex j = 0; j < frame.pose.rotations.size(); ++j)
    frame.pose.rotations[j] = mix_rotations(from.pose.rotations[j], to.pose.rotations[j], share);
  for (std::size_t p = 0; p < frame.props.size(); ++p)
    frame.props[p] = prop_between(from.props[p], to.props[p], share);
  for (std::size_t m = 0; m < frame.morphs.size(); ++m)
    frame.morphs[m] = std::lerp(from.morphs[m], to.morphs[m], static_cast<float>(share));
  return frame;
}

Rigid3 best_overlay(const Skeleton& skeleton, std::span<const PoseFrame> still,
                    std::span<const PoseFrame> moved) {
  constexpr double kHeldFootWeight = 30;
  const std::vector<Leg> legs = legs_of(skeleton);
  // On the floor, a point is a complex number and a rotation is a product.
  std::complex<double> mean_a;
  std::complex<double> mean_b;
  std::complex<double> product;
  double total = 0;
  std::vector<Placement> a;
  std::vector<Placement> b;
  for (std::size_t f = 0; f < still.size(); ++f) {
    forward_kinematics(skeleton, still[f].pose, a);
    forward_kinematics(skeleton, moved[f].pose, b);
    for (JointIndex j = 0; j < skeleton.size(); ++j) {
      const std::complex<double> on_a(a[j].position.z(), a[j].position.x());
      const std::complex<double> on_b(b[j].position.z(), b[j].position.x());
      double weight = 1;
      for (std::size_t foot = 0; foot < legs.size(); ++foot) {
        if (j == legs[foot].ankle && still[f].feet[foot].any() && moved[f].feet[foot].any())
          weight = kHeldFootWeight;
      }
      total += weight;
      mean_a += weight * on_a;
      mean_b += weight * on_b;
      product += weight * on_a * std::conj(on_b);
    }
  }
  const double heading = std::arg(product - mean_a * std::conj(mean_b) / total);
  const std::complex<double> shift = (mean_a - std::polar(1.0, heading) * mean_b) / total;
  return {heading_rotation(heading), {shift.imag(), 0, shift.real()}};
}

void bend_limb(const Skeleton& skeleton, const std::array<JointIndex, 3>& limb,
               const Vec3& world_hinge, const Vec3& target, double weight, Pose& pose) {
  const Rigid3 upper = world_from_joint(skeleton, pose, limb[0]);
  const Rigid3 lower = world_from_joint(skeleton, pose, limb[1]);
  const Rigid3 end = world_from_joint(skeleton, pose, limb[2]);
  const Vec3 first = lower.translation - upper.translation;
  const Vec3 second = end.translation - lower.translation;
  // Turned by an angle, `second` has a dot product with `first` of along + reach * cos(angle -
  // straight).
  const double along = first.dot(world_hinge) * second.dot(world_hinge);
  const std::complex<double> across(first.dot(second) - along,
                                    first.dot(world_hinge.cross(second)));
  const double still = first.squaredNorm() + second.squaredNorm() + 2 * along;
  const double longest = std::sqrt(still + 2 * std::abs(across));
  const double margin = std::min(kSoftReach * longest, longest - (first + second).norm()) + 1e-9;
  const double asked = (target - upper.translation).norm();
  const double distance = asked - soft_excess(asked - longest + margin, margin);
  const double cosine = std::clamp((square(distance) - still) / (2 * std::abs(across)), -1.0, 1.0);
  const double flexion = std::arg(across) + std::acos(cosine);
  const Quat aim =
      shortest_arc(first + about(world_hinge, flexion) * second, target - upper.translation);
  const auto rotation = [&](JointIndex joint, const Quat& world_from_it, const Quat& by) {
    pose.rotations[joint] =
        (pose.rotations[joint] * world_from_it.conjugate() * by * world_from_it).normalized();
  };
  const Quat swing = Quat::Identity().slerp(weight, aim);
  const Quat bend = about(world_hinge, weight * flexion);
  rotation(limb[0], upper.rotation, swing);
  rotation(limb[1], lower.rotation, bend);
  rotation(limb[2], end.rotation, (swing * bend).conjugate());
}

}  // namespace sinew::inline core::animate
