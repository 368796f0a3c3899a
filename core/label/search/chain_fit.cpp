#include "core/label/search/chain_fit.hpp"

namespace sinew::inline core {
namespace {

// No further step follows one that turned every joint by less than this, in radians.
constexpr double kSmallStep = 0.08;
// Weights against a marker's 1. Those of rotations are in square metres.
constexpr double kBaseWeight = 30;
constexpr double kChainRootWeight = 1e-3;
constexpr double kFollowDamping = 4e-5;
constexpr double kReachDamping = 5e-5;
// A joint that follows is held where it was this much more firmly than it is drawn to rest.
constexpr double kHoldPerStiffness = 6;

std::vector<JointIndex> with_base(const BodyChain& chain, std::optional<JointIndex> base) {
  std::vector<JointIndex> joints = chain.joints;
  if (base) joints.insert(joints.begin(), *base);
  return joints;
}

}  // namespace

ChainFit::ChainFit(const Actor& actor, const BodyChain& chain, std::optional<JointIndex> base)
    : hanging_(base.has_value()),
      joints_(with_base(chain, base)),
      carried_(chain.markers),
      tree_(sub_skeleton(actor.skeleton, joints_)),
      markers_(std::vector<SegmentPoint>(carried_.size())),
      seen_(carried_.size()),
      pose_(rest_pose(tree_.skeleton())),
      stiffness_(joints_.size()),
      hold_(joints_.size()) {
  for (std::size_t i = 0; i < carried_.size(); ++i)
    markers_.markers[i].bone =
        std::ranges::find(joints_, actor.markers[carried_[i]].bone) - joints_.begin();
  for (JointIndex j = 1; j < joints_.size(); ++j)
    hold_[j] = kFollowDamping + kHoldPerStiffness * tree_.skeleton()[j].stiffness;
}

void ChainFit::take_up(std::span<const Vec3> points, std::span<const Vec3> offsets,
                       const BodyMatch& match) {
  for (JointIndex j = 0; j < joints_.size(); ++j)
    pose_.rotations[j] = match.pose.rotations[joints_[j]];
  pose_.root_position = hanging_ ? match.world[joints_[0]].position : match.pose.root_position;
  if (hanging_) pose_.rotations[0] = Quat(match.world[joints_[0]].rotation);
  start_ = pose_.rotations;
  // Only a joint with a labelled marker at or below it is drawn to rest.
  std::ranges::fill(stiffness_, 0);
  for (std::size_t i = 0; i < carried_.size(); ++i) {
    const PointIndex point = match.labels[carried_[i]];
    markers_.markers[i].offset = offsets[carried_[i]];
    seen_[i] = point == kNoPoint ? Sample() : points[point];
    if (point != kNoPoint) stiffness_[markers_.markers[i].bone] = 1;
  }
  for (JointIndex j = joints_.size() - 1; j > 0; --j) {
    if (stiffness_[j] != 0) stiffness_[tree_.skeleton()[j].parent] = 1;
    stiffness_[j] *= tree_.skeleton()[j].stiffness;
  }
  stiffness_[0] = 0;
  markers_.seen = seen_;
}

[[gnu::flatten]] Work ChainFit::fit(std::span<const Vec3> points, std::span<const Vec3> offsets,
                                    BodyMatch& match, const ChainFitOptions& options) {
  take_up(points, offsets, match);
  if (!options.continued) tree_.forget_limits();
  const auto scale_at = [&](int step) {
    return std::max(
        options.first_loss_scale_m / static_cast<double>(1U << static_cast<unsigned>(step)),
        options.loss_scale_m);
  };
  IkStop stop{options.most_steps, kSmallStep};
  while (scale_at(stop.min_steps - 1) > options.loss_scale_m) ++stop.min_steps;
  const double root_weight = hanging_ ? kBaseWeight : kChainRootWeight;
  const auto anneal = [&](int step) {
    markers_.loss = {scale_at(step)};
    markers_.measure(tree_);
  };
  const int steps =
      solve_ik(tree_, pose_, stop, anneal, markers_, RotationTerm{stiffness_},
               RotationTerm{std::span(hold_).first(options.continued ? hold_.size() : 0), start_},
               StepDamping{root_weight, root_weight / 10, options.continued ? 0 : kReachDamping});

  tree_.begin(pose_);
  for (std::size_t i = 0; i < carried_.size(); ++i)
    match.modelled[carried_[i]] =
        tree_.world()[markers_.markers[i].bone] * markers_.markers[i].offset;
  for (JointIndex j = hanging_ ? 1 : 0; j < joints_.size(); ++j) {
    match.pose.rotations[joints_[j]] = pose_.rotations[j];
    match.world[joints_[j]] = tree_.world()[j];
  }
  if (!hanging_) match.pose.root_position = pose_.root_position;
  return (steps + 0.5) *
         (0.15 * static_cast<double>(joints_.size()) + 0.02 * static_cast<double>(carried_.size()));
}

}  // namespace sinew::inline core
