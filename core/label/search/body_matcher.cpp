#include "core/label/search/body_matcher.hpp"

#include "core/ik/cold_start.hpp"
#include "core/math/rotation.hpp"

namespace sinew::inline core {
namespace {

// The scale of residuals for an actor of whom nothing is known yet.
constexpr double kUnknownResidualScale = 0.018;
constexpr double kScalePerRoughness = 1.2;
constexpr double kLossScalePerScale = 1.3;
constexpr double kReachLossScale = 0.12;
// What a joint's stiffness costs per square radian. A hand's markers fit nearly as well turned
// over.
constexpr double kPoseCostPerStiffness = 25000;
// So wide turns cost more still.
constexpr double kWideRotationCost = 0.7;
// A marker that costs more than this makes another pose worth trying.
constexpr double kOddCost = 2.5;
// Another pose for the same labels must be this much better, since it may be no nearer the truth.
constexpr double kBetterPose = 1.5;
constexpr BeamOptions kQuickBeam{
    .first_width = 12, .width = 12, .answers = 3, .margin = 2.5F, .hidden_cost = 0.5F};
constexpr BeamOptions kThoroughBeam{.first_width = 50,
                                    .width = 50,
                                    .answers = 6,
                                    .difference = 2,
                                    .margin = 6,
                                    .hidden_cost = 0.5F};

}  // namespace

BodyMatcher::BodyMatcher(const BodyPlan& plan)
    : plan_(&plan),
      residual_cost_(std::hypot(kUnknownResidualScale, kScalePerRoughness * plan.roughness_m)),
      whole_(plan.actor, plan.whole, std::nullopt) {
  for (const WornMarker& marker : plan.actor.markers) offsets_.push_back(marker.offset);
  for (const BodyLimb& limb : plan.limbs)
    limbs_.emplace_back(plan.actor, limb.chain(), limb.base());
}

void BodyMatcher::score(const MarkerList& markers, std::span<const Vec3> points,
                        BodyMatch& match) const {
  for (const std::size_t m : markers) {
    const PointIndex point = match.labels[m];
    match.costs[m] = point == kNoPoint
                         ? residual_cost_.hidden()
                         : residual_cost_((points[point] - match.modelled[m]).squaredNorm());
  }
}

double BodyMatcher::chain_cost(const BodyChain& chain, const BodyMatch& match) const {
  double cost = 0;
  for (const std::size_t m : chain.markers) cost += match.costs[m];
  for (const JointIndex j : chain.joints) {
    const double rotation = small_rotation_vector(match.pose.rotations[j]).squaredNorm();
    cost += kPoseCostPerStiffness * plan_->actor.skeleton[j].stiffness * rotation *
            (1 + kWideRotationCost * rotation);
  }
  return cost;
}

double BodyMatcher::part_cost(const RelabelGroup& part, const BodyMatch& match) const {
  if (part.limbs.empty()) return cost(match);
  double sum = 0;
  for (const std::size_t limb : part.limbs) sum += chain_cost(plan_->limbs[limb].chain(), match);
  return sum;
}

void BodyMatcher::follow(std::span<const Vec3> points, BodyMatch& match) {
  work_ += whole_.fit(points, offsets_, match,
                      {.most_steps = 4,
                       .loss_scale_m = kLossScalePerScale * residual_cost_.scale_m(),
                       .continued = true});
  score(plan_->whole.markers, points, match);
}

void BodyMatcher::reach(std::span<const Vec3> points, BodyMatch& match) {
  match.world.resize(plan_->actor.skeleton.size());
  match.modelled.resize(plan_->size());
  match.costs.resize(plan_->size());
  const double loss_scale = kLossScalePerScale * residual_cost_.scale_m();
  work_ += whole_.fit(
      points, offsets_, match,
      {.most_steps = 5, .first_loss_scale_m = 4 * loss_scale, .loss_scale_m = loss_scale});
  score(plan_->whole.markers, points, match);
}

void BodyMatcher::find_pose(std::span<const Vec3> points, BodyMatch& match) {
  const Actor& actor = plan_->actor;
  std::vector<Sample> seen;
  for (const PointIndex point : match.labels)
    seen.push_back(point == kNoPoint ? Sample() : points[point]);
  match.pose = lay_on_trunk(actor.skeleton, segment_points(actor.markers), seen);
  Labels labels(plan_->size(), kNoPoint);
  for (const std::size_t m : plan_->trunk) labels[m] = match.labels[m];
  if (count_named(labels) < kFewestTrunkMarkers) labels = match.labels;
  match.labels.swap(labels);
  reach(points, match);
  match.labels.swap(labels);
  for (std::size_t limb = 0; limb < limbs_.size(); ++limb) {
    const BodyLimb& plan = plan_->limbs[limb];
    plan.pose_roughly(match.world[plan.base()], points, match.labels, match.pose);
    reach_limb(limb, points, match);
  }
  reach(points, match);
}

bool BodyMatcher::settle(const MarkerList& markers, std::span<const Vec3> points,
                         std::span<const PointIndex> free, BodyMatch& match) {
  assignment_.begin(free.size());
  for (const std::size_t m : markers) {
    assignment_.add_claimant();
    for (std::size_t i = 0; i < free.size(); ++i) {
      const double squared = (points[free[i]] - match.modelled[m]).squaredNorm();
      if (squared > square(residual_cost_.gate_m())) continue;
      assignment_.offer(static_cast<PointIndex>(i),
                        residual_cost_.hidden() - residual_cost_(squared));
    }
  }
  const Labels& chosen = assignment_.solve();
  bool changed = false;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    const PointIndex point = chosen[i] == kNoPoint ? kNoPoint : free[chosen[i]];
    changed |= std::exchange(match.labels[markers[i]], point) != point;
  }
  work_ += static_cast<double>(markers.size()) * (0.08 + 0.002 * static_cast<double>(free.size()));
  return changed;
}

void BodyMatcher::reach_limb(std::size_t limb, std::span<const Vec3> points, BodyMatch& match) {
  work_ += limbs_[limb].fit(points, offsets_, match,
                            {.most_steps = 8,
                             .first_loss_scale_m = kReachLossScale,
                             .loss_scale_m = kLossScalePerScale * residual_cost_.scale_m()});
  score(plan_->limbs[limb].chain().markers, points, match);
}

// A limb that fits badly may be caught against a joint limit, so it gets a try from elsewhere.
void BodyMatcher::restart_limb(std::size_t limb, std::span<const Vec3> points, BodyMatch& match) {
  const BodyLimb& plan = plan_->limbs[limb];
  if (match.strain(plan.chain().markers) < kOddCost) return;
  restarted_ = match;
  plan.pose_roughly(match.world[plan.base()], points, match.labels, restarted_.pose);
  reach_limb(limb, points, restarted_);
  work_ += 2;
  if (chain_cost(plan.chain(), restarted_) < chain_cost(plan.chain(), match) - kBetterPose) {
    std::swap(match, restarted_);
  }
}

// Fits those of the part's limbs whose labels are no longer the `posed` ones.
void BodyMatcher::pose_part(const RelabelGroup& part, std::span<const Vec3> points,
                            const Labels& posed, BodyMatch& match) {
  if (part.limbs.empty()) reach(points, match);
  for (const std::size_t limb : part.limbs) {
    const auto is_posed = [&](std::size_t m) { return match.labels[m] == posed[m]; };
    if (std::ranges::all_of(plan_->limbs[limb].chain().markers, is_posed)) continue;
    reach_limb(limb, points, match);
    restart_limb(limb, points, match);
  }
}

double BodyMatcher::improve(const RelabelGroup& part, std::span<const Vec3> points,
                            std::span<const PointIndex> free, const BodyMatch& match, Effort effort,
                            const Surcharge& surcharge, const MarkerList& suspects) {
  const double present = part_cost(part, match);
  double best_gain = 0;
  const auto judge = [&] {
    double gain = present - part_cost(part, trial_);
    if (trial_.labels == match.labels) {
      gain -= kBetterPose;
    } else if (surcharge) {
      gain -= surcharge(trial_.labels);
    }
    if (gain <= best_gain) return;
    best_gain = gain;
    improved_ = trial_;
  };
  const auto judge_and_settle = [&] {
    judge();
    unsettled_ = trial_.labels;
    if (!settle(part.order, points, free, trial_) || trial_.labels == match.labels) return;
    pose_part(part, points, unsettled_, trial_);
    judge();
  };

  trial_ = match;
  if (part.limbs.size() == 1) restart_limb(part.limbs.front(), points, trial_);
  judge_and_settle();

  for (const std::size_t m : suspects) {
    trial_ = match;
    trial_.labels[m] = kNoPoint;
    pose_part(part, points, match.labels, trial_);
    judge();
  }

  beam_.begin(plan_->graph, points, match.labels, free, part.order,
              effort == Effort::kQuick ? kQuickBeam : kThoroughBeam);
  while (!beam_.done()) work_ += beam_.step();
  for (const Labels& labels : beam_.answers()) {
    if (labels == match.labels) continue;
    trial_ = match;
    trial_.labels = labels;
    pose_part(part, points, match.labels, trial_);
    judge_and_settle();
  }
  work_ += 2;
  return best_gain;
}

}  // namespace sinew::inline core
