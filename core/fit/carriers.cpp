#include "core/fit/carriers.hpp"

#include <algorithm>

#include "core/fit/pair_distances.hpp"
#include "core/ik/marker_ik.hpp"
#include "core/math/statistics.hpp"

namespace sinew::inline core {
namespace {

constexpr double kLooseFrame = 0.08;
constexpr double kRigidPair = 0.0025;
// Skin near a joint moves with either bone, up to this far past it.
constexpr double kSharedSkin = 0.025;
constexpr std::size_t kTrialFrames = 20;
// A move is tried if its place is no odder than this, and kept if it gains this much in all.
constexpr double kOddestTrial = 0.012;
constexpr double kLeastCarrierGain = 0.001;
// A bone's first marker brings freedoms that fit anything, and pays for them.
constexpr double kFirstMarkerCost = 0.003;

// An actor with its poses, in the few frames that moves are tried on.
struct Trial {
  Actor actor;
  std::vector<Pose> poses;
  double cost = 0;

  void settle(const MarkerTake& frames) {
    free_marked_joints(actor);
    for (int round = 0; round < 2; ++round) {
      MarkerIk ik(actor);
      for (std::size_t f = 0; f < poses.size(); ++f) {
        ik.refine(frames.frame(f), poses[f],
                  {.max_steps = 4, .loss_scale_m = 0.01, .outlier_m = 0.1, .collide = false});
      }
      const PosedBody body(actor.skeleton, poses);
      std::vector<bool> marked(actor.skeleton.size());
      cost = 0;
      for (std::size_t m = 0; m < actor.markers.size(); ++m) {
        const Carrier carrier = body.carrier(frames, m, actor.markers[m].bone);
        if (carrier.height < 1) actor.markers[m].offset = carrier.offset;
        cost += carrier.cost() + (marked[carrier.bone] ? 0 : kFirstMarkerCost);
        marked[carrier.bone] = true;
      }
    }
  }

  void try_move(const std::vector<std::size_t>& markers, JointIndex bone, const PosedBody& body,
                const MarkerTake& frames) {
    Trial trial = *this;
    for (const std::size_t m : markers) {
      trial.actor.markers[m].bone = bone;
      trial.actor.markers[m].offset = body.carrier(frames, m, bone).offset;
    }
    trial.settle(frames);
    if (trial.cost < cost - kLeastCarrierGain) *this = std::move(trial);
  }
};

// A limb that has no markers has no pose to judge by, and toes are given one only by trial.
bool could_carry(const Skeleton& skeleton, JointIndex bone) {
  const BodyPart& part = template_of(skeleton).parts[part_of(skeleton, bone)];
  return skeleton[bone].kind != JointKind::kFixed ||
         (role_of(skeleton, bone) != SegmentRole::kToes &&
          (!part.is_limb() || skeleton[part.root].kind != JointKind::kFixed));
}

bool adjacent(const Skeleton& skeleton, JointIndex a, JointIndex b) {
  const auto parent = [&](JointIndex j) {
    const JointIndex above = skeleton[j].parent;
    return above != kNoJoint && role_of(skeleton, above) == SegmentRole::kNeck
               ? skeleton[above].parent
               : above;
  };
  return parent(a) == b || parent(b) == a;
}

// The markers of this one's bone that keep their distance from it, itself included.
std::vector<std::size_t> plate_of(std::size_t marker, const Actor& actor,
                                  const PairDistances& distances) {
  std::vector<std::size_t> plate;
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    if (actor.markers[m].bone == actor.markers[marker].bone &&
        distances(m, marker).deviation() < kRigidPair)
      plate.push_back(m);
  }
  return plate;
}

// A chest with no markers of its own is free to follow some of a head that is tilted far back. They
// give themselves away by keeping their distance from the head's others while the head moves.
void unite_head(Actor& actor, const PairDistances& distances, const PosedBody& body,
                const MarkerTake& frames, const std::vector<MarkerPlace>& places) {
  const JointIndex head = find_role(actor.skeleton, SegmentRole::kHead).value_or(kNoJoint);
  const auto most_deviation = [&](std::size_t marker, JointIndex bone) {
    std::optional<double> most;
    for (std::size_t m = 0; m < actor.markers.size(); ++m) {
      if (actor.markers[m].bone == bone && distances(m, marker).count() > 0)
        most = std::max(most.value_or(0), distances(m, marker).deviation());
    }
    return most;
  };
  for (std::size_t m = 0; m < actor.markers.size(); ++m) {
    WornMarker& marker = actor.markers[m];
    if (places[m] || role_of(actor.skeleton, marker.bone) != SegmentRole::kChest ||
        most_deviation(m, head).value_or(1) > kRigidPair ||
        most_deviation(m, 0).value_or(0) < 8 * kRigidPair)
      continue;
    marker.bone = head;
    marker.offset = body.carrier(frames, m, head).offset;
  }
}

}  // namespace

PosedBody::PosedBody(const Skeleton& skeleton, std::span<const Pose> poses)
    : skeleton_(skeleton), capsules_(capsules_of(skeleton)) {
  for (const Pose& pose : poses) world_.push_back(forward_kinematics(skeleton, pose));
  for (const Leg& leg : legs_of(skeleton)) {
    const Vec3 tip = skeleton.bone(leg.toes);
    capsules_.push_back({leg.toes, {tip * 0.6, tip * 0.8, 0.02}});
  }
}

double PosedBody::oddness(const Carrier& carrier) const {
  using enum SegmentRole;
  const Segment& segment = template_of(skeleton_).segments[carrier.bone];
  // The neck is free enough to follow any marker near it, and would take the head along.
  if (segment.role == kNeck) return 1;
  const double off_skin = std::abs(carrier.height - kMarkerLift);
  double odd =
      0.05 * off_skin + 0.3 * std::max(0.0, off_skin - 0.04) + (segment.role == kSpine ? 0.002 : 0);
  // What lies below the skull is on the neck's base, and moves with the chest.
  if (segment.role == kHead) odd += 0.3 * std::max(0.0, -0.03 - carrier.offset.y());
  if (segment.side == 0 || segment.role == kFoot) return odd;
  const Vec3 bone = skeleton_.bone(carrier.bone);
  const double along = carrier.offset.dot(bone.normalized());
  // Only a marker well forward of the ball tells the toes from the foot.
  const double start = segment.role == kToes ? 0.02 : -kSharedSkin;
  odd += 0.3 * std::max(0.0, start - along);
  if (!skeleton_[carrier.bone].tip) odd += 0.3 * std::max(0.0, along - bone.norm() - kSharedSkin);
  return odd;
}

Carrier PosedBody::carrier(const MarkerTake& samples, std::size_t marker, JointIndex bone) const {
  std::vector<Vec3> places;
  places.reserve(world_.size());
  for (std::size_t f = 0; f < world_.size(); ++f) {
    if (const Sample& sample = samples.at(f, marker))
      places.push_back(world_[f][bone].to_local(*sample));
  }
  Carrier result{.bone = bone, .height = 1e3};
  if (places.empty()) return result;
  std::vector<double> values(places.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(places, values.begin(), [&](const Vec3& place) { return place[axis]; });
    result.offset[axis] = median(values);
  }
  std::ranges::transform(places, values.begin(), [&](const Vec3& place) {
    return std::min((place - result.offset).norm(), kLooseFrame);
  });
  result.scatter = mean(values);
  for (const SegmentCapsule& part : capsules_) {
    if (part.bone == bone)
      result.height = std::min(result.height, part.capsule.distance(result.offset));
  }
  result.oddness = oddness(result);
  return result;
}

Carrier PosedBody::best_carrier(const MarkerTake& samples, std::size_t marker) const {
  Carrier best = carrier(samples, marker, 0);
  for (JointIndex bone = 1; bone < skeleton_.size(); ++bone) {
    if (!could_carry(skeleton_, bone)) continue;
    Carrier other = carrier(samples, marker, bone);
    if (skeleton_[bone].kind == JointKind::kFixed) other.oddness += kFirstMarkerCost;
    if (other.cost() < best.cost()) best = other;
  }
  return best;
}

void try_other_bones(ActorFit& fit, const MarkerTake& samples) {
  if (std::ranges::all_of(fit.places, &MarkerPlace::has_value)) return;
  const Skeleton& skeleton = fit.actor.skeleton;
  const std::vector<std::size_t> indices = spaced_indices(samples.frame_count, kTrialFrames);
  const MarkerTake frames = select_frames(samples, indices);
  Trial best{.actor = fit.actor};
  for (const std::size_t f : indices) best.poses.push_back(fit.poses[f]);
  best.settle(frames);
  const PairDistances distances(samples);
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (fit.places[m]) continue;
    const PosedBody body(skeleton, best.poses);
    for (JointIndex bone = 0; bone < skeleton.size(); ++bone) {
      if (!adjacent(skeleton, bone, best.actor.markers[m].bone) ||
          (!could_carry(skeleton, bone) && !skeleton[bone].tip))
        continue;
      const Carrier carrier = body.carrier(frames, m, bone);
      if (carrier.oddness > kOddestTrial || carrier.height > 1) continue;
      // Markers that are rigid with each other may gain only by moving together.
      const std::vector<std::size_t> plate = plate_of(m, best.actor, distances);
      best.try_move({m}, bone, body, frames);
      if (plate.size() > 1 && plate[0] == m) best.try_move(plate, bone, body, frames);
    }
  }
  unite_head(best.actor, distances, PosedBody(skeleton, best.poses), frames, fit.places);
  for (std::size_t m = 0; m < fit.places.size(); ++m) {
    if (best.actor.markers[m].bone == fit.actor.markers[m].bone) continue;
    fit.actor.markers[m] = best.actor.markers[m];
    fit.places[m].reset();
  }
  free_marked_joints(fit.actor);
}

}  // namespace sinew::inline core
