#include "core/retarget/travel.hpp"

#include <algorithm>
#include <cmath>

#include "core/curves/smoothing_spline.hpp"
#include "core/math/rotation.hpp"
#include "core/math/statistics.hpp"
#include "core/retarget/rig_pose.hpp"
#include "core/retarget/rotations.hpp"
#include "core/retarget/shape/physique.hpp"

namespace sinew::inline core {
namespace {

// Faster sway stays in the hips.
constexpr double kTravelCutoffHz = 1;
// That filter has forgotten its ends after this time.
constexpr double kTravelMemoryS = 4;
// A cycle that turns less goes straight, and one that covers less of its hips' height stands still.
constexpr double kStraightLapTurn = radians(0.5);
constexpr double kStandingLapShare = 0.05;
// A cycle that faces this near to along or across its way is meant to.
constexpr double kMostCrabbing = radians(20);
// For an adult: soles this near the floor are on it, and a step is climbed in this time.
constexpr double kLowestStepM = 0.04;
constexpr double kClimbS = 0.5;

double yaw_of(const Quat& rotation) { return 2 * std::atan2(rotation.y(), rotation.w()); }

struct PathPoint {
  Vec3 place = Vec3::Zero();
  // It counts on past a whole turn.
  double heading = 0;
};

std::vector<PathPoint> smoothed_path(const std::vector<Rigid3>& pelvis, double rate) {
  const std::size_t count = pelvis.size();
  std::vector<SmoothingSpline::Value> places(count);
  std::vector<SmoothingSpline::Value> headings(count);
  std::vector<double> weights(count);
  double heading = 0;
  for (std::size_t f = 0; f < count; ++f) {
    const Quat& rotation = pelvis[f].rotation;
    // Upside down there is no heading.
    weights[f] = 1e-6 + square(square(rotation.w()) + square(rotation.y()));
    if (weights[f] > 0.05) heading += std::remainder(yaw_of(rotation) - heading, 2 * kPi);
    places[f] << level_part(pelvis[f].translation), 0;
    headings[f] << heading, 0, 0, 0;
  }
  const double stiffness =
      SmoothingSpline::stiffness_for_cutoff(std::min(0.2, kTravelCutoffHz / rate));
  SmoothingSpline turning;
  turning.prepare(weights, stiffness);
  turning.fit(headings);
  SmoothingSpline way;
  way.prepare(std::vector(count, 1.0), stiffness);
  way.fit(places);
  std::vector<PathPoint> path(count);
  for (std::size_t f = 0; f < count; ++f)
    path[f] = {way.at(static_cast<double>(f)).head<3>(), turning.at(static_cast<double>(f))[0]};
  return path;
}

// A game steers the root, so it must not weave or nod with the steps.
void straighten_path(std::vector<PathPoint>& path, double turn, double hips_height) {
  const auto steps = static_cast<double>(path.size() - 1);
  const Vec3 chord = path.back().place - path[0].place;
  PathPoint middle;
  for (const PathPoint& point : std::span(path).subspan(1)) {
    middle.place += point.place / steps;
    middle.heading += point.heading / steps;
  }
  const bool stands = chord.norm() < kStandingLapShare * hips_height;
  const double crabbing =
      std::remainder(middle.heading - std::atan2(chord.x(), chord.z()), kPi / 2);
  if (!stands && std::abs(crabbing) < kMostCrabbing) middle.heading -= crabbing;
  for (std::size_t f = 0; f < path.size(); ++f) {
    const double share = static_cast<double>(f) / steps;
    const double along =
        stands ? share - 0.5 : (path[f].place - middle.place).dot(chord) / chord.squaredNorm();
    path[f] = {middle.place + along * chord, middle.heading + share * turn};
  }
}

// For each frame, the mean height of the soles that touch anything, joined by lines.
std::vector<double> heights_stood_on(const Motion& motion, const Physique& body) {
  std::vector<double> heights(motion.frames.size());
  std::optional<std::size_t> known;
  Stance stance;
  for (std::size_t f = 0; f < heights.size(); ++f) {
    body.read(motion.frames[f].pose, stance);
    std::vector<double> soles;
    for (std::size_t side = 0; side < body.sides.size(); ++side) {
      const Rigid3& ankle = stance[body.sides[side].leg.end];
      const double sole =
          ankle.translation.y() - body.ankle_over_sole(stance, side, ankle.rotation);
      if (motion.frames[f].feet[side].any())
        soles.push_back(std::abs(sole) < kLowestStepM * body.size() ? 0 : sole);
    }
    if (soles.empty()) {
      heights[f] = known ? heights[*known] : 0;
      continue;
    }
    heights[f] = mean(soles);
    for (std::size_t g = known ? *known + 1 : 0; g < f; ++g) {
      heights[g] =
          known ? std::lerp(heights[*known], heights[f],
                            static_cast<double>(g - *known) / static_cast<double>(f - *known))
                : heights[f];
    }
    known = f;
  }
  return heights;
}

// A spline would dip under the floor before the first step, which an average cannot.
void add_climb(std::vector<Rigid3>& path, const Motion& motion, const Character& character) {
  const std::vector<double> heights = heights_stood_on(motion, Physique(character));
  const auto reach = static_cast<std::ptrdiff_t>(std::ceil(kClimbS * motion.rate));
  const std::ptrdiff_t last = std::ssize(heights) - 1;
  for (std::ptrdiff_t f = 0; f <= last; ++f) {
    double sum = 0;
    for (std::ptrdiff_t k = -reach; k <= reach; ++k) {
      const std::ptrdiff_t at = motion.is_cycle ? ((f + k) % last + last) % last
                                                : std::clamp<std::ptrdiff_t>(f + k, 0, last);
      sum += static_cast<double>(reach - std::abs(k)) * heights[at];
    }
    path[f].translation.y() = sum / static_cast<double>(reach * reach);
  }
}

bool ever_moves(const Motion& motion, JointIndex joint) {
  const Rigid3 first = world_from_joint(motion.skeleton, motion.frames[0].pose, joint);
  return std::ranges::any_of(motion.frames, [&](const PoseFrame& frame) {
    const Rigid3 place = world_from_joint(motion.skeleton, frame.pose, joint);
    return !place.translation.isApprox(first.translation) ||
           !place.rotation.isApprox(first.rotation);
  });
}

}  // namespace

JointIndex root_bone(const Character& character) {
  const Skeleton& skeleton = character.skeleton;
  const JointIndex hips = pelvis_of(character);
  const double low = 0.25 * skeleton.rest_position(hips).y();
  JointIndex joint = skeleton[hips].parent;
  while (joint != kNoJoint && joint > 0 && skeleton.rest_position(joint).y() > low)
    joint = skeleton[joint].parent;
  return joint;
}

Rigid3 lap_of(const Motion& motion, JointIndex hips) {
  const Rigid3 first = world_from_joint(motion.skeleton, motion.frames.front().pose, hips);
  const Rigid3 last = world_from_joint(motion.skeleton, motion.frames.back().pose, hips);
  const Quat turn = about(Vec3::UnitY(), yaw_of(last.rotation * first.rotation.conjugate()));
  return {turn, level_part(last.translation - turn * first.translation)};
}

std::vector<Rigid3> travel_of(const Motion& motion, JointIndex hips) {
  const std::size_t count = motion.frames.size();
  const std::size_t margin = motion.is_cycle ? std::ceil(kTravelMemoryS * motion.rate) : 0;
  std::vector<Rigid3> pelvis(count + 2 * margin);
  for (std::size_t f = 0; f < count; ++f)
    pelvis[margin + f] = world_from_joint(motion.skeleton, motion.frames[f].pose, hips);
  const Rigid3 lap = lap_of(motion, hips);
  for (std::size_t k = 0; k < margin; ++k) {
    pelvis[margin + count + k] = lap * pelvis[margin + k + 1];
    pelvis[margin - 1 - k] = lap.inverse() * pelvis[margin + count - 2 - k];
  }
  std::vector<PathPoint> path = smoothed_path(pelvis, motion.rate);
  keep_frames(path, {margin, margin + count});
  const Vec3 at_rest = motion.skeleton.rest_position(hips);
  const double turn = std::remainder(yaw_of(lap.rotation), 2 * kPi);
  // A spin on the spot ends as it began, but its heading has gone round.
  if (motion.is_cycle && std::abs(path.back().heading - path[0].heading) < kStraightLapTurn)
    straighten_path(path, turn, at_rest.y());
  std::vector<Rigid3> travel(count);
  for (std::size_t f = 0; f < count; ++f) {
    travel[f].rotation = about(Vec3::UnitY(), path[f].heading);
    travel[f].translation = path[f].place - travel[f].rotation * level_part(at_rest);
  }
  return travel;
}

std::vector<Rigid3> move_travel(Motion& motion, const Character& character,
                                const TravelOptions& options, std::span<const Rigid3> along) {
  const auto [travel, at_origin, climbs] = options;
  const JointIndex root = root_bone(character);
  const bool on_root = travel == Travel::kOnRoot && root != kNoJoint;
  const bool is_moved = travel == Travel::kRemoved || at_origin;
  if (!on_root && !is_moved) return {};
  const Skeleton& skeleton = motion.skeleton;
  const JointIndex hips = pelvis_of(character);
  std::vector<Rigid3> path = travel_of(motion, hips);
  if (climbs && !character.bones.empty()) add_climb(path, motion, character);
  std::vector<Rigid3> moves(along.begin(), along.end());
  for (std::size_t f = 0; is_moved && along.empty() && f < path.size(); ++f)
    moves.push_back(path[travel == Travel::kRemoved ? f : 0].inverse());
  // A clip that came with root motion keeps it.
  const bool keeps_root =
      root == kNoJoint || (travel == Travel::kOnHips && ever_moves(motion, root));
  Rigid3 resting_root{.translation = skeleton.rest_position(root)};
  if (on_root && std::abs(resting_root.translation.y()) > 0.25 * skeleton.rest_position(hips).y())
    resting_root.translation.y() = 0;
  std::vector<Rigid3> world;
  std::vector<Drive> drives;
  for (std::size_t f = 0; f < path.size(); ++f) {
    Pose& pose = motion.frames[f].pose;
    const Rigid3 move = is_moved ? moves[f] : Rigid3();
    drives.assign(skeleton.size(), Drive::kRides);
    drives[hips] = Drive::kMoves;
    for (const Shift& shift : pose.shifts) drives[shift.joint] = Drive::kMoves;
    place_joints(skeleton, pose, world);
    for (Rigid3& joint : world) joint = move * joint;
    if (root != kNoJoint) drives[root] = Drive::kMoves;
    if (!keeps_root) world[root] = on_root ? move * path[f] * resting_root : resting_root;
    drive_joints(skeleton, drives, world, pose);
  }
  return moves;
}

}  // namespace sinew::inline core
