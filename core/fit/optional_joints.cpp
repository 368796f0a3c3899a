#include "core/fit/optional_joints.hpp"

#include <algorithm>

#include "core/fit/carriers.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// The markers around a new joint must miss by less than this share, and by this much less in
// metres.
constexpr double kShareLeftByJoint = 0.7;
constexpr double kLeastGainByJoint = 0.001;
constexpr std::size_t kJointTrialFrames = 30;
// A marker of the next bone that is this near its joint may ride on the end of this one.
constexpr double kAtNextJoint = 0.015;
constexpr double kHalfChest = 0.09;

using Markers = std::vector<std::size_t>;

// The markers on this bone that lie between two distances along `base`, from its joint.
Markers markers_between(const Actor& actor, JointIndex bone, JointIndex base, double from,
                        double to = HUGE_VAL) {
  const Skeleton& skeleton = actor.skeleton;
  Markers chosen;
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    if (actor.markers[m].bone != bone) continue;
    const double along =
        (skeleton.rest_position(bone) - skeleton.rest_position(base) + actor.markers[m].offset)
            .dot(skeleton.bone(base).normalized());
    if (along > from && along <= to) chosen.push_back(m);
  }
  return chosen;
}

// Those that move more with the bone's furthest marker than with its nearest. Each piece needs
// enough to be posed by.
std::vector<Markers> markers_past_division(const Actor& actor, JointIndex base,
                                           const MarkerTake& samples) {
  const Skeleton& skeleton = actor.skeleton;
  const auto place = [&](std::size_t m) -> Vec3 {
    return skeleton.rest_position(actor.markers[m].bone) - skeleton.rest_position(base) +
           actor.markers[m].offset;
  };
  Markers own;
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    const JointIndex bone = actor.markers[m].bone;
    // Clavicles are free to follow the markers of an upper chest.
    if (bone == base ||
        (skeleton[bone].parent == base && role_of(skeleton, bone) == SegmentRole::kClavicle &&
         std::abs(place(m).x()) < kHalfChest * body_scale(skeleton)))
      own.push_back(m);
  }
  if (own.empty()) return {};
  const auto ends = std::ranges::minmax(
      own, {}, [&](std::size_t m) { return place(m).dot(skeleton.bone(base)); });
  const PairDistances distances(samples);
  const std::size_t before = std::erase_if(own, [&](std::size_t m) {
    return distances(m, ends.min).deviation() < distances(m, ends.max).deviation();
  });
  return own.size() >= 3 && before >= 3 ? std::vector<Markers>{own} : std::vector<Markers>();
}

// The choices of markers that could show the joint.
std::vector<Markers> markers_to_try(const Actor& actor, const OptionalJoints& option,
                                    const MarkerTake& samples) {
  const Skeleton& skeleton = actor.skeleton;
  const JointIndex base = skeleton.index_of(option.base);
  const double at =
      body_scale(skeleton) * option.joints[0].offset.dot(skeleton.bone(base).normalized());
  if (option.divides) return markers_past_division(actor, base, samples);
  const Markers past_joint = markers_between(actor, base, base, at);
  std::vector<Markers> choices;
  const JointIndex next = skeleton.next_joint(base).value_or(base);
  const double end = skeleton.bone(base).norm() + kAtNextJoint;
  if (markers_between(actor, next, base, end).size() >= 2)
    choices.push_back(markers_between(actor, next, base, -HUGE_VAL, end));
  choices.push_back(markers_between(actor, base, base, at / 2));
  if (past_joint != choices.back()) choices.push_back(past_joint);
  std::erase_if(choices, [](const Markers& markers) { return markers.size() < 2; });
  return choices;
}

ActorFit with_joint(ActorFit fit, const OptionalJoints& option, const Markers& moved) {
  Actor& actor = fit.actor;
  add_joints(actor, option);
  const Skeleton usual = scaled_template(actor.skeleton);
  const JointIndex joint = actor.skeleton.index_of(option.joints[0].name);
  for (Pose& pose : fit.poses) {
    pose.rotations.insert(pose.rotations.begin() + static_cast<std::ptrdiff_t>(joint),
                          option.joints.size(), Quat::Identity());
  }
  for (const std::size_t m : moved) {
    WornMarker& marker = actor.markers[m];
    marker.offset +=
        actor.skeleton.rest_position(marker.bone) - actor.skeleton.rest_position(joint);
    if (MarkerPlace& place = fit.places[m])
      *place += usual.rest_position(marker.bone) - usual.rest_position(joint);
    marker.bone = joint;
  }
  free_marked_joints(actor);
  return fit;
}

// Over the markers that the bone and its children carry, and on a limb its parent, in `fit`, as
// they are in `trial`.
double scatter_near(const ActorFit& fit, const std::string& bone, const ActorFit& trial,
                    const MarkerTake& samples) {
  const JointIndex base = fit.actor.skeleton.index_of(bone);
  const PosedBody body(trial.actor.skeleton, trial.poses);
  Spread scatter;
  for (std::size_t m = 0; m < fit.actor.markers.size(); ++m) {
    const JointIndex own = fit.actor.markers[m].bone;
    const bool is_above =
        own == fit.actor.skeleton[base].parent && part_of(fit.actor.skeleton, own) != kTrunk;
    if (own == base || fit.actor.skeleton[own].parent == base || is_above)
      scatter.add(body.carrier(samples, m, trial.actor.markers[m].bone).scatter);
  }
  return scatter.mean();
}

}  // namespace

void add_shown_joints(ActorFit& fit, const MarkerTake& samples) {
  const std::vector<std::size_t> frames = spaced_indices(samples.frame_count, kJointTrialFrames);
  const MarkerTake some = select_frames(samples, frames);
  const std::shared_ptr<const SkeletonTemplate> usual = fit.actor.skeleton.made_from;
  bool added = false;
  for (const OptionalJoints& option : usual->options) {
    if (option.are_fingers() || fit.actor.skeleton.find(option.joints[0].name)) continue;
    ActorFit brief{fit.actor, fit.places, {}, fit.mean_residual_m};
    for (const std::size_t f : frames) brief.poses.push_back(fit.poses[f]);
    const double without = scatter_near(brief, option.base, brief, some);
    double least = std::min(kShareLeftByJoint * without, without - kLeastGainByJoint);
    std::optional<Markers> best;
    for (const Markers& moved :
         least > 0 ? markers_to_try(fit.actor, option, samples) : std::vector<Markers>()) {
      ActorFit trial = with_joint(brief, option, moved);
      refine_actor(trial, some, 5);
      const double scatter = scatter_near(brief, option.base, trial, some);
      if (scatter < least) std::tie(least, best) = std::pair(scatter, moved);
    }
    if (best) fit = with_joint(std::move(fit), option, *best);
    added = added || best;
  }
  if (added) refine_actor(fit, samples, 6);
}

}  // namespace sinew::inline core
