#include "core/fit/fit_checks.hpp"

#include <algorithm>

#include "core/fit/carriers.hpp"
#include "core/fit/pair_distances.hpp"
#include "core/fit/triage.hpp"
#include "core/ik/terms.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

// In metres: a marker that stays this near the skin of a bone, and this steady there, could be its
// own.
constexpr double kOnSkin = 0.05;
constexpr double kOnBone = 0.03;
// The named markers of one bone miss their places by this much on average, or hold it this many
// sigmas from its usual pose.
constexpr double kTornEnd = 0.02;
constexpr double kTwistedEnd = 3.5;
// Two markers that keep a distance under the first to within the second ride on one bone.
constexpr double kLongestBond = 0.3;
constexpr double kFirmBond = 0.012;
constexpr double kFarFromFoot = 0.07;

// Sets are alike on both sides, if they have both.
bool is_far_barer_than_twin(const Actor& actor, std::size_t part) {
  const auto count = [&](std::size_t of) {
    return std::ranges::count_if(actor.markers, [&](const WornMarker& marker) {
      return part_of(actor.skeleton, marker.bone) == of;
    });
  };
  return count(part) > 0 && 2 * count(part) <= count(template_of(actor.skeleton).parts[part].twin);
}

bool is_bonded_to_other_part(const Actor& actor, const PairDistances& distances, std::size_t m) {
  for (std::size_t other = 0; other < actor.markers.size(); ++other) {
    const Spread& distance = distances(m, other);
    if (part_of(actor.skeleton, actor.markers[other].bone) !=
            part_of(actor.skeleton, actor.markers[m].bone) &&
        distance.count() > 0 && distance.mean() < kLongestBond && distance.deviation() < kFirmBond)
      return true;
  }
  return false;
}

bool is_misnamed(const ActorFit& fit, const PosedBody& body, const MarkerTake& samples,
                 JointIndex bone) {
  Spread miss;
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (!fit.places[m] || fit.actor.markers[m].bone != bone) continue;
    const Carrier carrier = body.carrier(samples, m, bone);
    miss.add((carrier.offset - fit.actor.markers[m].offset).norm());
  }
  std::vector<double> sigmas;
  sigmas.reserve(fit.poses.size());
  for (const Pose& pose : fit.poses)
    sigmas.push_back(
        prior_residual(template_of(fit.actor.skeleton).segments[bone].prior, pose.rotations[bone])
            .norm());
  return miss.count() > 1 && (miss.mean() > kTornEnd || quantile(sigmas, 0.3) > kTwistedEnd);
}

}  // namespace

std::vector<bool> markers_of_needless_limbs(const ActorFit& fit, const MarkerTake& samples) {
  const std::vector<WornMarker>& markers = fit.actor.markers;
  const std::vector<BodyPart>& parts = template_of(fit.actor.skeleton).parts;
  const PairDistances distances(samples);
  std::vector<bool> needless(markers.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (!parts[part].is_limb() || fit.actor.skeleton[parts[part].root].kind == JointKind::kFixed)
      continue;
    Skeleton without = fit.actor.skeleton;
    for (JointIndex j = 0; j < without.size(); ++j) {
      if (part_of(without, j) == part) without.joints[j].kind = JointKind::kFixed;
    }
    const PosedBody rest(without, fit.poses);
    std::vector<std::size_t> own;
    for (std::size_t m = 0; m < markers.size(); ++m) {
      if (part_of(without, markers[m].bone) == part) own.push_back(m);
    }
    const bool is_suspect = is_far_barer_than_twin(fit.actor, part);
    const auto fits_elsewhere = [&](std::size_t m) {
      if (fit.places[m]) return false;
      if (is_suspect && is_bonded_to_other_part(fit.actor, distances, m)) return true;
      const Carrier carrier = rest.best_carrier(samples, m);
      return carrier.height < kOnSkin && carrier.scatter < kOnBone;
    };
    if (!std::ranges::all_of(own, fits_elsewhere)) continue;
    for (const std::size_t m : own) needless[m] = true;
  }
  return needless;
}

bool release_misnamed_ends(ActorFit& fit, const MarkerTake& samples) {
  using enum SegmentRole;
  const Skeleton& skeleton = fit.actor.skeleton;
  const PosedBody body(skeleton, fit.poses);
  bool released = false;
  for (JointIndex j = 0; j < skeleton.size(); ++j) {
    const SegmentRole role = role_of(skeleton, j);
    if ((role != kHead && role != kHand && role != kFoot) || !is_misnamed(fit, body, samples, j))
      continue;
    released = true;
    for (const JointIndex joint : {j, role == kHead ? skeleton[j].parent : j}) {
      for (Pose& pose : fit.poses)
        pose.rotations[joint] = exp_rotation(template_of(skeleton).segments[joint].prior.mean);
    }
    const PosedBody usual(skeleton, fit.poses);
    for (std::size_t m = 0; m < fit.places.size(); ++m) {
      if (fit.actor.markers[m].bone != j) continue;
      fit.places[m].reset();
      fit.actor.markers[m].offset = usual.carrier(samples, m, j).offset;
    }
  }
  return released;
}

bool looks_misplaced(const ActorFit& fit, const MarkerTake& samples) {
  const std::vector<BodyPart>& parts = template_of(fit.actor.skeleton).parts;
  const auto is_bare = [&](const BodyPart& part) {
    return part.is_limb() && fit.actor.skeleton[part.root].kind == JointKind::kFixed;
  };
  if (std::ranges::any_of(parts, is_bare) && !is_articulated(samples)) return true;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    if (parts[part].is_leg && is_far_barer_than_twin(fit.actor, part)) return true;
  }
  const PosedBody body(fit.actor.skeleton, fit.poses);
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    const JointIndex bone = fit.actor.markers[m].bone;
    if (!fit.places[m] && role_of(fit.actor.skeleton, bone) == SegmentRole::kFoot &&
        body.carrier(samples, m, bone).height > kFarFromFoot)
      return true;
  }
  return false;
}

}  // namespace sinew::inline core
