#include "core/scout/limb_search.hpp"

#include <algorithm>

#include "core/body/figure.hpp"
#include "core/math/rotation.hpp"
#include "core/solve/two_bone_ik.hpp"

namespace sinew {
namespace {

// A marker at a knee, elbow, ankle or wrist is at most this far along the limb from the joint.
constexpr double kAimSlack = 0.085;
constexpr double kAimSpacing = 0.06;
constexpr std::size_t kSettledAims = 5;
// A straight limb does not show which way it bends, nor does any show how its end is turned.
struct Twist {
  double upper;
  double end;
};
constexpr std::array<Twist, 4> kTwists{{{0, 0.3}, {0.7, 1.2}, {-0.7, -0.6}, {1.4, 0}}};

bool is_leg(BodyPart limb) { return human_figure()[root_of(limb)].parent == 0; }

void aim_limb(BodyPart limb, const Vec3& middle, const Vec3& end, Pose& pose) {
  const Skeleton& figure = human_figure();
  const JointIndex upper = root_of(limb);
  const Rigid3 trunk = world_from_joint(figure, pose, figure[upper].parent);
  // A limb that is nearly straight bends the usual way: knees forward, elbows back.
  const Vec3 bend = middle - (trunk * figure[upper].offset + end) / 2 +
                    trunk.rotation * Vec3(0, 0, is_leg(limb) ? 0.15 : -0.07);
  reach(figure, upper, end, bend, pose);
  pose.rotations[upper + 2].setIdentity();
  for (const JointIndex j : {upper, upper + 1}) figure[j].limits.clamp(pose.rotations[j]);
}

void twist_part(BodyPart part, const Twist& twist, Pose& pose) {
  const JointIndex upper = root_of(part);
  if (part == kHeadPart) {
    const Quat half = about(Vec3::UnitY(), twist.end / 3 * (twist.upper == 0 ? 0 : 1)) *
                      about(Vec3::UnitX(), twist.end == 0 ? 0.35 : 0);
    pose.rotations[upper] = pose.rotations[upper + 1] = half;
    return;
  }
  const Skeleton& figure = human_figure();
  // About the line to the wrist or ankle, which so stays where it is.
  const Vec3 line = pose.rotations[upper] *
                    (figure.bone(upper) + pose.rotations[upper + 1] * figure.bone(upper + 1));
  const double side = figure[upper].offset.x() > 0 ? 1 : -1;
  const double share = is_leg(part) ? 0.5 : 1;
  pose.rotations[upper] =
      about(line.normalized(), side * share * twist.upper) * pose.rotations[upper];
  figure[upper].limits.clamp(pose.rotations[upper]);
  pose.rotations[upper + 2] = about(Vec3::UnitX(), share * twist.end);
}

// Points that the trunk and head have not taken, and of those that are close together only one.
std::vector<Vec3> limb_aims(const Mannequin& mannequin, const Sighting& sighting) {
  std::vector<Sample> open(mannequin.frames().frame(0).begin(), mannequin.frames().frame(0).end());
  for (const BodyPart part : {kTrunkPart, kHeadPart}) {
    for (const std::size_t s : mannequin.sites_of(part)) {
      if (sighting.columns[s]) open[*sighting.columns[s]].reset();
    }
  }
  std::vector<Vec3> aims;
  for (const Vec3& point : seen_points(open)) {
    const Vec3 aim = point / sighting.size;
    const auto near = [&](const Vec3& other) { return (other - aim).norm() < kAimSpacing; };
    if (std::ranges::none_of(aims, near)) aims.push_back(aim);
  }
  return aims;
}

// The likeliest ways to lay a limb through two of the points.
std::vector<Sighting> aimed_limbs(Mannequin& mannequin, const Sighting& sighting, BodyPart limb) {
  const JointIndex upper = root_of(limb);
  const Vec3 root = world_from_joint(human_figure(), sighting.poses[0], upper).translation;
  const double first = human_figure().bone(upper).norm();
  const double second = human_figure().bone(upper + 1).norm();
  const std::vector<Vec3> aims = limb_aims(mannequin, sighting);
  std::vector<Sighting> aimed;
  for (const Vec3& toward_middle : aims) {
    // The joint's own marker may be hidden, so one halfway there will do.
    const double distance = (toward_middle - root).norm();
    if (distance < 0.45 * first || distance > first + kAimSlack) continue;
    const Vec3 middle = root + (toward_middle - root) * (first / distance);
    for (const Vec3& toward_end : aims) {
      const double span = (toward_end - middle).norm();
      if (std::abs(span - second) > kAimSlack) continue;
      Sighting& trial = aimed.emplace_back(sighting);
      aim_limb(limb, middle, middle + (toward_end - middle) * (second / span), trial.poses[0]);
      mannequin.match(trial, mannequin.sites_of(limb), 2.5);
      mannequin.score(trial, 2.5);
    }
  }
  std::vector<Sighting> best;
  while (best.size() < kSettledAims && !aimed.empty()) {
    best.push_back(*std::ranges::max_element(aimed, {}, &Sighting::score));
    std::erase_if(aimed,
                  [&](const Sighting& other) { return other.columns == best.back().columns; });
  }
  return best;
}

void find_part(Mannequin& mannequin, Sighting& sighting, BodyPart part) {
  if (mannequin.sites_of(part).empty()) return;
  for (const Sighting& start :
       part == kHeadPart ? std::vector{sighting} : aimed_limbs(mannequin, sighting, part)) {
    for (const Twist& twist : kTwists) {
      Sighting trial = start;
      twist_part(part, twist, trial.poses[0]);
      for (const double leeway : {2.0, 1.4, 1.0}) {
        mannequin.match(trial, mannequin.sites_of(part), leeway);
        mannequin.follow(trial, 2, leeway);
      }
      mannequin.score(trial);
      if (trial.score > sighting.score) sighting = std::move(trial);
    }
  }
}

Pose rigid_trunk_pose(const Mannequin& mannequin, const Sighting& sighting, std::size_t frame) {
  Pose pose = rest_pose(human_figure());
  std::vector<Vec3> from;
  std::vector<Vec3> to;
  for (BodyPart part = 0; part < kBodyParts && (part < kFirstLimb || from.size() < 3); ++part) {
    for (const std::size_t s : mannequin.sites_of(part)) {
      const Sample seen = mannequin.point(sighting, frame, s);
      if (!seen) continue;
      from.emplace_back(mannequin.at_rest(s) - pose.root_position);
      to.push_back(*seen);
    }
  }
  if (from.size() < 3) return pose;
  const Rigid3 world_from_root = fit_rigid(from, to);
  pose.rotations[0] = world_from_root.rotation;
  pose.root_position = world_from_root.translation;
  return pose;
}

// The point of the limb's site that is nearest to this joint, of those that the frame shows.
Sample point_near(const Mannequin& mannequin, const Sighting& sighting, std::size_t frame,
                  JointIndex joint) {
  const Vec3 place = human_figure().rest_position(joint);
  const auto distance = [&](std::size_t s) {
    return mannequin.point(sighting, frame, s) ? (mannequin.at_rest(s) - place).norm() : 1e9;
  };
  return mannequin.point(sighting, frame,
                         std::ranges::min(mannequin.sites_of(part_of(joint)), {}, distance));
}

}  // namespace

void find_limbs(Mannequin& mannequin, Sighting& sighting, bool left_first) {
  mannequin.score(sighting);
  find_part(mannequin, sighting, kHeadPart);
  for (BodyPart left = kFirstLimb; left < kBodyParts; left += 2) {
    find_part(mannequin, sighting, left_first ? left : left + 1);
    find_part(mannequin, sighting, left_first ? left + 1 : left);
  }
  for (int round = 0; round < 2; ++round) {
    mannequin.resize(sighting);
    mannequin.follow(sighting, 2, 1);
    mannequin.match_all(sighting, 1);
  }
  mannequin.score(sighting);
}

void pose_afresh(Mannequin& mannequin, Sighting& sighting) {
  sighting.poses.resize(mannequin.frames().frame_count);
  for (std::size_t f = 0; f < sighting.poses.size(); ++f) {
    Pose start = rigid_trunk_pose(mannequin, sighting, f);
    for (BodyPart limb = kFirstLimb; limb < kBodyParts; ++limb) {
      const Sample middle = point_near(mannequin, sighting, f, root_of(limb) + 1);
      const Sample end = point_near(mannequin, sighting, f, root_of(limb) + 2);
      if (middle && end) aim_limb(limb, *middle, *end, start);
    }
    // The limbs hardly bear on each other, so all try each twist at once and each keeps its best.
    Pose& pose = sighting.poses[f];
    std::array<double, kBodyParts> best{};
    for (std::size_t i = 0; i < 3; ++i) {
      Pose trial = start;
      for (BodyPart limb = kFirstLimb; limb < kBodyParts; ++limb)
        twist_part(limb, kTwists[i], trial);
      mannequin.follow(sighting, f, trial, 3, 4);
      mannequin.follow(sighting, f, trial, 3, 1.5);
      const auto scores = mannequin.part_scores(sighting, f, trial);
      if (i == 0) std::tie(pose, best) = std::tie(trial, scores);
      for (BodyPart limb = kFirstLimb; limb < kBodyParts; ++limb) {
        if (scores[limb] <= best[limb]) continue;
        best[limb] = scores[limb];
        std::copy_n(&trial.rotations[root_of(limb)], 3, &pose.rotations[root_of(limb)]);
      }
    }
    mannequin.follow(sighting, f, pose, 4, 1);
  }
}

}  // namespace sinew
