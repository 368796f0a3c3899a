#include "core/retarget/key_reduction.hpp"

#include <algorithm>

#include "core/curves/hermite_fit.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"

// Joints are fitted from the root outward, each on its parent as that was fitted. So a joint takes
// back its parent's error of rotation, and what adds up along a chain is only where joints are.
namespace sinew::inline core {
namespace {

// The rest is for files' single precision.
constexpr double kUsedTolerance = 0.98;
// Errors along a chain seldom line up, so each joint gets more than an even share.
constexpr double kErrorPower = 1.5;

// A planted foot may be off by as much as it would slide in a frame at this speed. Its error
// changes far more slowly than that.
constexpr double kPlantedErrorSpeed = 0.0006;

using KeyCurve = std::vector<HermiteValue>;

HermiteValue padded(const Vec3& value) { return {value.x(), value.y(), value.z(), 0}; }
void unpack(const HermiteValue& from, Vec3& to) { to = from.head<3>(); }
void unpack(const HermiteValue& from, Quat& to) { to.coeffs() = from; }

template <class Value>
Keys<Value> keys_of(const std::vector<HermiteKey>& fitted, double rate) {
  Keys<Value> keys;
  for (const HermiteKey& key : fitted) {
    keys.times.push_back(static_cast<double>(key.sample) / rate);
    unpack(key.value, keys.values.emplace_back());
    unpack(rate * key.slope_in, keys.slopes_in.emplace_back());
    unpack(rate * key.slope_out, keys.slopes_out.emplace_back());
  }
  return keys;
}

Vec3 keyed_place(const Skeleton& skeleton, const Pose& pose, JointIndex joint) {
  if (joint == 0) return pose.root_position;
  const auto shift = std::ranges::find(pose.shifts, joint, &Shift::joint);
  return skeleton[joint].offset + (shift == pose.shifts.end() ? Vec3::Zero() : shift->by);
}

class KeyReducer {
 public:
  KeyReducer(const Motion& motion, const KeyTolerance& tolerance)
      : motion_(motion),
        shares_(tolerance),
        tolerance_(kUsedTolerance * tolerance.metres()),
        joints_(motion.skeleton.size()),
        clip_{.rate = motion.rate, .frame_count = motion.frames.size(), .start = motion.start} {
    clip_.tracks.resize(joints_.size());
    for (JointIndex j = 0; j < joints_.size(); ++j) find_what_moves(j);
    for (JointIndex j = joints_.size(); j-- > 1;) tell_parent(j);
  }

  Clip reduce() {
    const std::vector<Rigid3> world(motion_.frames.size());
    reduce_from(0, world, world);
    clip_.morphs = morph_curves(motion_);
    return std::move(clip_);
  }

 private:
  // A point that a joint's rotation carries, in its frame.
  struct Probe {
    Vec3 point;
    // A joint that has a curve of its own, and so only its place to keep; or else kNoJoint.
    JointIndex keyed = kNoJoint;
  };
  struct Reduced {
    bool slides = false;
    bool rotations = false;
    Rigid3 first;
    std::vector<JointIndex> children;
    std::vector<Probe> probes{{Vec3::Zero()}};
    // The most curves in a chain from here on that add up their errors, and that chain's length.
    int curves_below = 0;
    double reach = 0;
    // How far the joint itself may stray.
    double allowed = 0;
  };

  Rigid3 local(JointIndex joint, std::size_t f) const {
    const Pose& pose = motion_.frames[f].pose;
    return {pose.rotations[joint], keyed_place(motion_.skeleton, pose, joint)};
  }

  void find_what_moves(JointIndex j) {
    Reduced& joint = joints_[j];
    joint.first = local(j, 0);
    for (std::size_t f = 1; f < motion_.frames.size() && !joint.slides; ++f) {
      const Rigid3 now = local(j, f);
      joint.slides = (now.translation - joint.first.translation).norm() > 1e-4 * tolerance_;
      joint.rotations =
          joint.rotations || joint.slides ||
          small_rotation_vector(now.rotation * joint.first.rotation.conjugate()).norm() >
              1e-4 * tolerance_;
    }
  }

  void tell_parent(JointIndex j) {
    const Reduced& joint = joints_[j];
    Reduced& parent = joints_[motion_.skeleton[j].parent];
    parent.children.push_back(j);
    if (joint.slides) return;
    parent.curves_below =
        std::max(parent.curves_below, joint.curves_below + (joint.rotations ? 1 : 0));
    parent.reach = std::max(parent.reach, joint.reach + joint.first.translation.norm());
    if (joint.rotations) {
      parent.probes.push_back({joint.first.translation, j});
    } else {
      for (const Probe& probe : joint.probes)
        parent.probes.push_back({joint.first * probe.point, probe.keyed});
    }
  }

  // What a joint may stray, if the curve before it starts from an error of `inherited`.
  double allowance(double inherited, const Reduced& joint) const {
    const double spent = std::pow(inherited / tolerance_, kErrorPower);
    return tolerance_ * std::pow(spent + (1 - spent) / (joint.curves_below + 2), 1 / kErrorPower);
  }

  void fit_position(JointIndex j, std::span<const Rigid3> parent, std::span<const Rigid3> truth,
                    std::span<Rigid3> fitted) {
    const double allowed = joints_[j].allowed = allowance(0, joints_[j]);
    KeyCurve curve(truth.size());
    for (std::size_t f = 0; f < curve.size(); ++f)
      curve[f] = padded(parent[f].inverse() * truth[f].translation);
    const auto keys = fit_hermite(curve, [&](std::size_t f, const HermiteValue& value) {
      return (value - curve[f]).squaredNorm() <= square(shares_.share(j, f) * allowed);
    });
    clip_.tracks[j].position = keys_of<Vec3>(keys, motion_.rate);
    curve = evaluate_hermite(keys);
    for (std::size_t f = 0; f < curve.size(); ++f)
      fitted[f].translation = parent[f] * Vec3(curve[f].head<3>());
  }

  void fit_rotation(JointIndex j, std::span<const Rigid3> parent, std::span<const Rigid3> truth,
                    std::span<Rigid3> fitted) {
    const Reduced& joint = joints_[j];
    for (const Probe& probe : joint.probes) {
      if (probe.keyed != kNoJoint)
        joints_[probe.keyed].allowed = allowance(joint.allowed, joints_[probe.keyed]);
    }
    KeyCurve curve(truth.size());
    std::vector<Vec3> astray(truth.size());
    for (std::size_t f = 0; f < curve.size(); ++f) {
      curve[f] = (parent[f].rotation.conjugate() * truth[f].rotation).coeffs().normalized();
      if (f > 0 && curve[f].dot(curve[f - 1]) < 0) curve[f] *= -1;
      astray[f] = truth[f].rotation.conjugate() * (fitted[f].translation - truth[f].translation);
    }
    const auto fits = [&](std::size_t f, const HermiteValue& value) {
      const Vec3 rotation =
          small_rotation_vector(Quat(curve[f]).conjugate() * Quat(value.normalized()));
      const double angle = rotation.norm();
      const double share = shares_.share(j, f);
      const auto holds = [&](const Probe& probe) {
        const double limit = probe.keyed == kNoJoint ? share * tolerance_ - kSkinDistance * angle
                                                     : share * joints_[probe.keyed].allowed;
        // The last term bounds what the cross product leaves out.
        return (astray[f] + rotation.cross(probe.point)).norm() + square(angle) * joint.reach <=
               limit;
      };
      return std::ranges::all_of(joint.probes, holds);
    };
    const auto keys = fit_hermite(
        curve, fits, [](const HermiteValue& a, const HermiteValue& b) { return a.dot(b) > 0.1; });
    clip_.tracks[j].rotation = keys_of<Quat>(keys, motion_.rate);
    curve = evaluate_hermite(keys);
    for (std::size_t f = 0; f < curve.size(); ++f)
      fitted[f].rotation = parent[f].rotation * Quat(curve[f].normalized());
  }

  void key_what_is_still(JointIndex j) {
    const Reduced& joint = joints_[j];
    if (!joint.rotations && joint.first.rotation.vec().norm() > 1e-4 * tolerance_)
      clip_.tracks[j].rotation = {{0}, {joint.first.rotation}};
    if (!joint.slides &&
        (joint.first.translation - motion_.skeleton[j].offset).norm() > 1e-4 * tolerance_)
      clip_.tracks[j].position = {{0}, {joint.first.translation}};
  }

  // Each is the parent's world_from_joint in every frame.
  void reduce_from(JointIndex j, std::span<const Rigid3> true_parent,
                   std::span<const Rigid3> fitted_parent) {
    const Reduced& joint = joints_[j];
    key_what_is_still(j);
    if (!joint.rotations && joint.children.empty()) return;
    std::vector<Rigid3> truth(true_parent.size());
    std::vector<Rigid3> fitted(true_parent.size());
    for (std::size_t f = 0; f < truth.size(); ++f) {
      truth[f] = true_parent[f] * local(j, f);
      fitted[f] = fitted_parent[f] * joint.first;
    }
    if (joint.slides) fit_position(j, fitted_parent, truth, fitted);
    if (joint.rotations) fit_rotation(j, fitted_parent, truth, fitted);
    for (const JointIndex child : joint.children) reduce_from(child, truth, fitted);
  }

  const Motion& motion_;
  const KeyTolerance& shares_;
  double tolerance_;
  std::vector<Reduced> joints_;
  Clip clip_;
};

}  // namespace

KeyTolerance::KeyTolerance(double metres, const Motion& motion, const BoneMap& bones)
    : metres_(metres),
      planted_share_(metres > 0 ? std::min(1.0, kPlantedErrorSpeed / motion.rate / metres) : 1),
      ankles_(ankles_of(bones)),
      feet_carried_(motion.skeleton.size()),
      feet_held_(motion.frames.size()),
      feet_resting_(motion.frames.size()) {
  const Skeleton& skeleton = motion.skeleton;
  for (std::size_t foot = 0; foot < ankles_.size(); ++foot) {
    const std::uint8_t bit = 1U << foot;
    const JointIndex ankle = ankles_[foot];
    feet_carried_[ankle] |= bit;
    for (JointIndex j = ankle + 1; j < skeleton.size(); ++j)
      feet_carried_[j] |= feet_carried_[skeleton[j].parent] & bit;
    for (JointIndex j = ankle; j != kNoJoint; j = skeleton[j].parent) feet_carried_[j] |= bit;
    for (std::size_t f = 0; f < motion.frames.size(); ++f) {
      const FootHold hold = motion.frames[f].feet[foot].hold;
      if (hold != FootHold::kNone) feet_held_[f] |= bit;
      if (hold == FootHold::kWhole) feet_resting_[f] |= bit;
    }
  }
}

bool KeyTolerance::rests(JointIndex joint, std::size_t frame) const {
  const auto ankle = std::ranges::find(ankles_, joint);
  return frame > 0 && ankle != ankles_.end() &&
         (feet_resting_[frame - 1] & feet_resting_[frame] & feet_carried_[joint]) != 0;
}

Clip to_reduced_clip(const Motion& motion, const KeyTolerance& tolerance) {
  return motion.frames.size() < 2 ? to_clip(motion) : KeyReducer(motion, tolerance).reduce();
}

KeyStray measure_stray(const Clip& clip, const Motion& motion, const KeyTolerance& tolerance) {
  const Skeleton& skeleton = motion.skeleton;
  double worst = 0;
  Spread slides;
  std::vector<Rigid3> truth;
  std::vector<Rigid3> shown;
  std::vector<Vec3> errors(skeleton.size(), Vec3::Zero());
  for (std::size_t f = 0; f < motion.frames.size(); ++f) {
    place_joints(skeleton, motion.frames[f].pose, truth);
    place_joints(skeleton, sample(clip, skeleton, static_cast<double>(f) / motion.rate), shown);
    for (JointIndex j = 0; j < truth.size(); ++j) {
      const double angle =
          small_rotation_vector(truth[j].rotation.conjugate() * shown[j].rotation).norm();
      const Vec3 error = truth[j].translation - shown[j].translation;
      worst = std::max(worst, error.norm() + kSkinDistance * angle);
      if (tolerance.rests(j, f)) slides.add((error - errors[j]).norm() * motion.rate);
      errors[j] = error;
    }
  }
  return {worst, slides.mean()};
}

std::size_t key_count(const Clip& clip) {
  std::size_t count = 0;
  for (const Clip::Track& track : clip.tracks)
    count += track.rotation.times.size() + track.position.times.size();
  return count;
}

}  // namespace sinew::inline core
