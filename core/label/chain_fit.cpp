#include "core/label/chain_fit.hpp"

#include "core/math/rotation.hpp"

namespace sinew {
namespace {

// No further step follows one that turned every joint by less than this, in radians.
constexpr double kSmallTurn = 0.08;
// Weights against a marker's 1. Those of turns are in square metres.
constexpr double kBaseWeight = 30;
constexpr double kRootWeight = 1e-3;
constexpr double kFollowDamping = 4e-5;
constexpr double kReachDamping = 5e-5;
// A joint that follows is held where it was this much more firmly than it is drawn to rest.
constexpr double kHoldPerStiffness = 6;

std::vector<JointIndex> with_base(const BodyChain& chain, std::optional<JointIndex> base) {
  std::vector<JointIndex> joints = chain.joints;
  if (base) joints.insert(joints.begin(), *base);
  return joints;
}

JointIndex place_among(const std::vector<JointIndex>& joints, JointIndex joint) {
  return std::ranges::find(joints, joint) - joints.begin();
}

Skeleton skeleton_of(const Skeleton& figure, const std::vector<JointIndex>& joints) {
  Skeleton skeleton;
  for (const JointIndex j : joints) {
    Joint& joint = skeleton.joints.emplace_back(figure[j]);
    joint.parent = j == joints.front() ? kNoJoint : place_among(joints, joint.parent);
  }
  return skeleton;
}

}  // namespace

ChainFit::ChainFit(const Actor& actor, const BodyChain& chain, std::optional<JointIndex> base)
    : hanging_(base.has_value()),
      joints_(with_base(chain, base)),
      tree_(skeleton_of(actor.skeleton, joints_)),
      pose_(rest_pose(tree_.skeleton())),
      supported_(joints_.size()) {
  for (const std::size_t m : chain.markers) {
    carried_.push_back({m, place_among(joints_, actor.markers[m].bone)});
  }
}

void ChainFit::place(std::span<const Vec3> offsets, BodyMatch& match) {
  tree_.begin(pose_);
  for (const auto& [m, bone] : carried_) match.modelled[m] = tree_.world()[bone] * offsets[m];
}

void ChainFit::hold_joints(bool continued, bool moved) {
  const double root_weight = hanging_ ? kBaseWeight : kRootWeight;
  tree_.pull(0, pose_.root_position, Vec3::Zero(), root_weight);
  tree_.spin(0, Vec3::Zero(), root_weight / 10);
  for (JointIndex j = 1; j < joints_.size(); ++j) {
    const double stiffness = tree_.skeleton()[j].stiffness;
    const Quat& rotation = pose_.rotations[j];
    if (supported_[j] != 0) tree_.turn(j, -small_turn(rotation), stiffness);
    const Vec3 back =
        continued && moved ? small_turn(start_[j] * rotation.conjugate()) : Vec3::Zero();
    tree_.turn(j, back, continued ? kFollowDamping + kHoldPerStiffness * stiffness : kReachDamping);
  }
}

[[gnu::flatten]] Work ChainFit::fit(std::span<const Vec3> points, std::span<const Vec3> offsets,
                                    BodyMatch& match, const ChainFitOptions& options) {
  for (JointIndex j = 0; j < joints_.size(); ++j) {
    pose_.rotations[j] = match.pose.rotations[joints_[j]];
  }
  pose_.root_position = hanging_ ? match.world[joints_[0]].position : match.pose.root_position;
  if (hanging_) pose_.rotations[0] = Quat(match.world[joints_[0]].rotation);
  start_ = pose_.rotations;
  std::ranges::fill(supported_, 0);
  for (const auto& [m, bone] : carried_) {
    if (match.labels[m] != kNoPoint) supported_[bone] = 1;
  }
  for (JointIndex j = joints_.size() - 1; j > 0; --j) {
    if (supported_[j] != 0) supported_[tree_.skeleton()[j].parent] = 1;
  }
  if (!options.continued) tree_.forget_limits();

  place(offsets, match);
  int steps = 0;
  double knee = std::max(options.first_knee_m, options.knee_m);
  for (bool done = false; !done && steps < options.most_steps; ++steps) {
    for (const auto& [m, bone] : carried_) {
      if (match.labels[m] == kNoPoint) continue;
      const Vec3 miss = points[match.labels[m]] - match.modelled[m];
      tree_.pull(bone, match.modelled[m], miss, square(knee) / (square(knee) + miss.squaredNorm()));
    }
    hold_joints(options.continued, steps > 0);
    done = tree_.step(pose_) < kSmallTurn && !tree_.met_limit();
    done = done && knee == options.knee_m;
    knee = std::max(knee / 2, options.knee_m);
    place(offsets, match);
  }

  for (JointIndex j = hanging_ ? 1 : 0; j < joints_.size(); ++j) {
    match.pose.rotations[joints_[j]] = pose_.rotations[j];
    match.world[joints_[j]] = tree_.world()[j];
  }
  if (!hanging_) match.pose.root_position = pose_.root_position;
  return (steps + 0.5) *
         (0.15 * static_cast<double>(joints_.size()) + 0.02 * static_cast<double>(carried_.size()));
}

}  // namespace sinew
